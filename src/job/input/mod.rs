//! What a job is given: a built-in name, a file or an object. Only here is it settled which.

mod log;
mod pairs;

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::any_machine::AnyMachine;
#[cfg(feature = "train")]
use crate::backend::Device;
#[cfg(feature = "train")]
use crate::checkpoint::Checkpoint;
use crate::context::Context;
use crate::error::{Error, Result, error};
use crate::format::pairs::Pairs;
use crate::format::{self, Contents, InputFormat, Parsed, ReadOptions, Signature, file, words};
use crate::machine::{Machine, ParsedMachine};
use crate::prove::Certificate;
use crate::sample::{Log, Sample};
use crate::task::pairs::PairGenerator;
use crate::task::{Data, Grammar, Task};
#[cfg(feature = "train")]
use crate::train::Model;
use crate::tutor::{Level, Tutor};
use crate::word::Alphabet;

/// A task, machine, sample, model or certificate for a job.
///
/// Text is a built-in name if there is one such, and otherwise a path. A [`Path`] is always a file.
/// A machine, [`Grammar`], [`Sample`], `Model`, `Checkpoint` or [`Certificate`] is taken as it
/// is. The default is nothing, for a job whose settings give a regex or a program instead.
#[derive(Debug, Clone, Default)]
pub struct Input {
    /// What results and messages call it.
    name: String,
    origin: Origin,
}

#[derive(Debug, Clone, Default)]
enum Origin {
    #[default]
    Nothing,
    NameOrFile(String),
    File(PathBuf),
    /// What a file of a machine or of words would hold.
    Text(Arc<str>, Option<InputFormat>),
    Memory(Object),
    Tutor(Arc<Tutor>),
}

#[derive(Debug, Clone)]
pub(crate) enum Object {
    Grammar(Arc<Grammar>),
    Machine(AnyMachine),
    Sample(Arc<Sample>),
    Log(Arc<Log>),
    Pairs(Arc<Pairs>),
    Generator(PairGenerator),
    Certificate(Arc<Certificate>),
    #[cfg(feature = "train")]
    Checkpoint(Checkpoint),
}

/// What an input is, as far as can be told without reading all of it.
pub(crate) enum Identity<'a> {
    BuiltIn(Task),
    GrammarFile(&'a Path),
    /// A task on declared tapes, from a task file or from memory.
    Tutor(Box<Tutor>),
    /// A checkpoint or a certificate.
    WeightsFile(&'a Path),
    /// A machine, words or pairs, in a file or in memory. [`Input::contents`] tells which.
    Text,
    Memory(&'a Object),
}

impl Input {
    /// Sets the name that results, pictures and messages are to give this input.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..self
        }
    }

    /// What a file of a machine or of words would hold. It is read as that file would be, with the
    /// job's settings and with notes on what had to be guessed. Without a `format`, its content
    /// tells.
    pub fn from_text(text: &str, format: Option<InputFormat>) -> Self {
        Self {
            name: "text".to_owned(),
            origin: Origin::Text(file::with_line_feeds(text).into(), format),
        }
    }

    pub(super) fn in_memory(name: &str, object: Object) -> Self {
        Self {
            name: name.to_owned(),
            origin: Origin::Memory(object),
        }
    }

    pub(crate) fn is_nothing(&self) -> bool {
        matches!(self.origin, Origin::Nothing)
    }

    /// For the place in an error.
    pub(crate) fn place(&self) -> &Path {
        Path::new(&self.name)
    }

    /// What [`Self::from_text`] was given.
    pub(super) fn text(&self) -> Option<&str> {
        match &self.origin {
            Origin::Text(text, _) => Some(text),
            _ => None,
        }
    }

    pub(super) fn path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::NameOrFile(name) => Some(Path::new(name)),
            Origin::File(path) => Some(path),
            Origin::Nothing | Origin::Text(..) | Origin::Memory(_) | Origin::Tutor(_) => None,
        }
    }

    /// This input in a form that can be read twice. A pipe is read into memory.
    pub(crate) fn rereadable(&self) -> Result<Self> {
        let Some(pipe) = self
            .path()
            .filter(|it| it.exists() && !it.is_file() && !it.is_dir())
        else {
            return Ok(self.clone());
        };
        let format = |text: &str| Some(InputFormat::guess(pipe, text));
        file::parse_lines(pipe, |text| {
            Ok(Self::from_text(text, format(text)).named(&self.name))
        })
    }

    /// A suite's name stands for all its tasks.
    pub(crate) fn expanded(&self) -> Vec<Self> {
        match &self.origin {
            Origin::NameOrFile(name) => Task::expand(name).into_iter().map(Self::from).collect(),
            _ => vec![self.clone()],
        }
    }

    /// `level` is that of a built-in tape.
    pub(crate) fn identify(&self, level: Level, options: ReadOptions) -> Result<Identity<'_>> {
        let path = match &self.origin {
            Origin::Nothing => return Err(error!("the job was given no input")),
            Origin::Memory(object) => return Ok(Identity::Memory(object)),
            Origin::Tutor(tutor) => {
                tutor.files.iter().for_each(|path| file::note_input(path));
                return Ok(Identity::Tutor(Box::new(Tutor::clone(tutor))));
            }
            Origin::Text(..) => return Ok(Identity::Text),
            Origin::File(path) => path,
            Origin::NameOrFile(name) => match Task::builtin(name, level) {
                Some(task) => return task.map(Identity::BuiltIn),
                None => Path::new(name),
            },
        };
        let extension = file::extension(path);
        Ok(if extension == "toml" && options.format.is_none() {
            if Tutor::is_in(path) {
                Identity::Tutor(Box::new(Tutor::load(path)?))
            } else {
                Identity::GrammarFile(path)
            }
        } else if extension == "safetensors" || Signature::is_on_safetensors(path) {
            Identity::WeightsFile(path)
        } else {
            Identity::Text
        })
    }

    /// The machine, the words or the pairs of an [`Identity::Text`], and their format.
    pub(crate) fn contents(
        &self,
        options: ReadOptions,
        alphabet: Option<&Alphabet>,
    ) -> Result<(InputFormat, Contents)> {
        if let Origin::Text(text, format) = &self.origin {
            let options = ReadOptions {
                format: format.or(options.format),
                ..options
            };
            let read = format::read_text(Path::new(""), text, options, alphabet);
            return read.map_err(|error| error.in_file(self.place()));
        }
        format::read(
            self.path().ok_or_else(|| self.is_not("text"))?,
            options,
            alphabet,
        )
    }

    /// The error for an input in memory that is not `wanted`.
    pub(super) fn is_not(&self, wanted: &str) -> Error {
        let found = match &self.origin {
            Origin::Memory(Object::Grammar(_) | Object::Machine(AnyMachine::Finite(_))) => {
                "a machine"
            }
            Origin::Memory(Object::Machine(other)) => &format!("a {}", other.class().noun()),
            Origin::Memory(Object::Sample(_)) => "a sample",
            Origin::Memory(Object::Log(_)) => "a log",
            Origin::Memory(Object::Pairs(_)) => "a set of pairs",
            Origin::Memory(Object::Generator(_)) => "a generator",
            Origin::Memory(Object::Certificate(_)) => "a certificate",
            #[cfg(feature = "train")]
            Origin::Memory(Object::Checkpoint(_)) => "a model",
            Origin::Tutor(_) => "a tutor",
            Origin::Text(..) => "text",
            _ => "nothing",
        };
        error!("{wanted} is needed, and {found} was given")
    }

    /// `alphabet` is that of a file of words.
    pub(crate) fn task(
        &self,
        level: Level,
        alphabet: Option<&Alphabet>,
        context: &Context,
    ) -> Result<Task> {
        let grammar = |grammar| Task::Grammar(Box::new(grammar));
        match self.identify(level, ReadOptions::default())? {
            Identity::BuiltIn(task) => return Ok(task),
            Identity::Tutor(tutor) => return Ok(Task::Tutor(tutor)),
            Identity::GrammarFile(path) => return Task::load_grammar(path),
            Identity::Memory(Object::Grammar(given)) => return Ok(grammar(Grammar::clone(given))),
            Identity::Memory(Object::Machine(AnyMachine::Finite(machine))) => {
                return Task::new(&self.name, machine);
            }
            Identity::Memory(Object::Sample(_)) => {
                let sample = self.sample(ReadOptions::default(), alphabet, context)?;
                return data(&self.name, sample.into_owned());
            }
            Identity::Memory(_) => return Err(self.is_not("a task")),
            Identity::WeightsFile(_) | Identity::Text => {}
        }
        let path = self.place();
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let (task, notes) = match self.contents(ReadOptions::default(), alphabet)?.1 {
            Contents::Machine(parsed) => {
                let reading = parsed.finite().map_err(|error| error.in_file(path))?;
                (Task::new(&name, &reading.machine), reading.notes)
            }
            Contents::Words(words) => (data(&name, words.sample), words.notes),
            Contents::Pairs(_) => {
                let error = error!(
                    "these are inputs with answers to write, and not labelled words or traces"
                );
                let help = "`nerode learn` finds a machine that writes them, and `nerode run \
                            --supervision outcome` also trains a network on it";
                return Err(error.with_help(help).in_file(path));
            }
        };
        context.note_all(&notes, path);
        task.map_err(|error| error.in_file(path))
    }

    /// The machine of any kind that this gives, as it stands. A file is read once.
    pub(crate) fn parsed(&self, options: ReadOptions) -> Result<Parsed> {
        let machine = match self.identify(Level::default(), options)? {
            Identity::BuiltIn(task) => task.require_machine()?.clone(),
            Identity::GrammarFile(path) => Task::load_grammar(path)?.require_machine()?.clone(),
            Identity::Tutor(tutor) => tutor.machine,
            Identity::Memory(Object::Grammar(grammar)) => grammar.machine().clone(),
            Identity::Memory(Object::Machine(machine)) => return Ok(machine.clone().into()),
            Identity::Memory(_) => return Err(self.is_not("a machine")),
            Identity::WeightsFile(_) | Identity::Text => {
                if let Some(path) = self.path() {
                    return format::read_machine(path, options);
                }
                return match self.contents(options, None)?.1 {
                    Contents::Machine(parsed) => Ok(*parsed),
                    _ => Err(error!("a machine is needed, and words were given")),
                };
            }
        };
        Ok(Parsed::Finite(machine.into()))
    }

    /// The finite machine in `parsed`, which this gave, with a note of whatever had to be guessed
    /// or changed.
    pub(crate) fn finite(&self, parsed: Parsed, context: &Context) -> Result<ParsedMachine> {
        let reading = parsed
            .finite()
            .map_err(|error| error.in_file(self.place()))?;
        context.note_reading(&reading, self.place());
        Ok(reading)
    }

    /// The finite machine that this gives.
    pub(crate) fn machine(&self, options: ReadOptions, context: &Context) -> Result<Machine> {
        Ok(self.finite(self.parsed(options)?, context)?.machine)
    }

    pub(crate) fn sample(
        &self,
        options: ReadOptions,
        alphabet: Option<&Alphabet>,
        context: &Context,
    ) -> Result<Cow<'_, Sample>> {
        if let Origin::Memory(Object::Sample(sample)) = &self.origin {
            return match alphabet.filter(|&alphabet| *alphabet != sample.inputs) {
                Some(alphabet) => sample.over(alphabet).map(Cow::Owned),
                None => Ok(Cow::Borrowed(sample)),
            };
        }
        let words = match (self.path(), &self.origin) {
            (Some(path), _) => words::read(path, options, alphabet)?,
            (None, Origin::Text(text, format)) => {
                let options = ReadOptions {
                    format: format.or(options.format),
                    ..options
                };
                words::parse(text, options, alphabet)
                    .map_err(|error| error.in_file(self.place()))?
            }
            (None, _) => return Err(self.is_not("a sample")),
        };
        context.note_all(&words.notes, self.place());
        Ok(Cow::Owned(words.sample))
    }

    /// Inputs with their outputs, and no note of how they were read.
    pub(crate) fn read_pairs(&self) -> Result<Arc<Pairs>> {
        let pairs = match &self.origin {
            Origin::Memory(Object::Pairs(pairs)) => return Ok(pairs.clone()),
            Origin::Text(text, format) => words::read_pairs(Path::new(""), text, *format),
            _ => Pairs::load(self.path().ok_or_else(|| self.is_not("a file of pairs"))?),
        };
        Ok(Arc::new(
            pairs.map_err(|error| error.in_file(self.place()))?,
        ))
    }

    pub(crate) fn pairs(&self, context: &Context) -> Result<Arc<Pairs>> {
        let pairs = self.read_pairs()?;
        context.note_all(&pairs.notes, self.place());
        Ok(pairs)
    }

    pub(crate) fn certificate(&self) -> Result<Arc<Certificate>> {
        if let Origin::Memory(Object::Certificate(certificate)) = &self.origin {
            return Ok(certificate.clone());
        }
        let path = self.path().ok_or_else(|| self.is_not("a certificate"))?;
        Certificate::load(path).map(Arc::new)
    }

    /// `device` is asked only for a pretrained model in a file.
    #[cfg(feature = "train")]
    pub(crate) fn checkpoint(&self, device: &dyn Fn() -> Result<Device>) -> Result<Checkpoint> {
        if let Origin::Memory(Object::Checkpoint(checkpoint)) = &self.origin {
            return Ok(checkpoint.clone());
        }
        Checkpoint::load_on(self.path().ok_or_else(|| self.is_not("a model"))?, device)
    }

    /// An acceptor or a controller.
    #[cfg(feature = "train")]
    pub(crate) fn model(&self) -> Result<Arc<Model>> {
        match self.checkpoint(&|| Ok(Device::Cpu))? {
            Checkpoint::Model(model) => Ok(model),
            Checkpoint::Seq2Seq(_) => Err(crate::seq2seq::has_no_automaton().in_file(self.place())),
        }
    }
}

fn data(name: &str, sample: Sample) -> Result<Task> {
    sample.check_consistent()?;
    sample.check_both_labels()?;
    let name = name.to_owned();
    Ok(Task::Data(Box::new(Data { name, sample })))
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl From<String> for Input {
    fn from(name: String) -> Self {
        Self {
            origin: Origin::NameOrFile(name.clone()),
            name,
        }
    }
}

impl From<&str> for Input {
    fn from(name: &str) -> Self {
        name.to_owned().into()
    }
}

/// As a command line has it.
impl From<&OsStr> for Input {
    fn from(name: &OsStr) -> Self {
        name.to_str()
            .map_or_else(|| Path::new(name).into(), Self::from)
    }
}

impl From<PathBuf> for Input {
    fn from(path: PathBuf) -> Self {
        Self {
            name: path.display().to_string(),
            origin: Origin::File(path),
        }
    }
}

impl From<&Path> for Input {
    fn from(path: &Path) -> Self {
        path.to_owned().into()
    }
}

impl From<Grammar> for Input {
    fn from(grammar: Grammar) -> Self {
        let name = grammar.name().to_owned();
        Self::in_memory(&name, Object::Grammar(Arc::new(grammar)))
    }
}

impl From<Tutor> for Input {
    fn from(tutor: Tutor) -> Self {
        Self {
            name: tutor.name.clone(),
            origin: Origin::Tutor(Arc::new(tutor)),
        }
    }
}

/// Takes an [`AnyMachine`], or one kind of it.
impl<M: Into<AnyMachine>> From<M> for Input {
    fn from(machine: M) -> Self {
        let machine = machine.into();
        let name = match machine {
            AnyMachine::Probabilistic(_) => "automaton",
            _ => "machine",
        };
        Self::in_memory(name, Object::Machine(machine))
    }
}

impl From<Sample> for Input {
    fn from(sample: Sample) -> Self {
        Self::in_memory("sample", Object::Sample(Arc::new(sample)))
    }
}

impl From<Pairs> for Input {
    fn from(pairs: Pairs) -> Self {
        Self::in_memory("pairs", Object::Pairs(Arc::new(pairs)))
    }
}

impl From<Certificate> for Input {
    fn from(certificate: Certificate) -> Self {
        Self::in_memory("certificate", Object::Certificate(Arc::new(certificate)))
    }
}

#[cfg(feature = "train")]
impl From<Checkpoint> for Input {
    fn from(checkpoint: Checkpoint) -> Self {
        Self::in_memory("model", Object::Checkpoint(checkpoint))
    }
}

#[cfg(feature = "train")]
impl From<Model> for Input {
    fn from(model: Model) -> Self {
        Checkpoint::from(model).into()
    }
}
