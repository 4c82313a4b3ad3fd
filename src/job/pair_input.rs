//! Whether what a model is to learn is a set of pairs. A file of two columns may also hold
//! labelled words or traces.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::context::Context;
use super::input::{Identity, Input, Object};
use crate::error::{Error, Result, error};
use crate::format::pairs::{Form, Pair, Pairs};
use crate::format::words::label;
use crate::format::{Contents, InputFormat, ReadOptions, file};
use crate::machine::Kind;
use crate::sample::Sample;
use crate::task::Task;
use crate::task::algorithms::Algorithm;
use crate::task::pairs::{Address, PairGenerator, PairTask, Rule, Source};
use crate::task::tape::{Level, Tutor};
use crate::word::{Alphabet, Word};

/// With more different outputs than this, they may be answers and not classes.
const MOST_CLASSES: usize = 20;
/// Where more than one row in so many has a token of its own, the vocabulary is simply large.
const ROWS_FOR_A_STRAY: usize = 50;

impl Input {
    /// A task that is given by a function. That takes a length and a seed, and returns an input of
    /// that length with its answer, each written as in a file of [`Pairs`]. The same arguments must
    /// give the same pair.
    ///
    /// ```
    /// use nerode::job::Input;
    ///
    /// let doubling = Input::from_generator(|length, seed| {
    ///     let digits = format!("{seed:020}");
    ///     let input = String::from_iter(digits.chars().rev().cycle().take(length));
    ///     Ok((input.clone(), input.repeat(2)))
    /// });
    /// assert_eq!(doubling.named("doubling").to_string(), "doubling");
    /// ```
    pub fn from_generator(
        generator: impl Fn(usize, u64) -> Result<(String, String)> + Send + Sync + 'static,
    ) -> Self {
        let generator = PairGenerator(Arc::new(generator));
        Self::in_memory("generator", Object::Generator(generator))
    }

    /// A generator, or pairs. If `is_plain`, also any file of examples, and a task that has a
    /// reference function.
    pub(crate) fn pair_task(&self, is_plain: bool, context: &Context) -> Result<Option<PairTask>> {
        let name = self.to_string();
        let address = self.address();
        if let Some(algorithm) = Algorithm::named(&name).filter(|_| is_plain && address.is_some()) {
            let source = Source::Rule(Rule::Algorithm(algorithm));
            return Ok(Some(PairTask::new(algorithm.name.into(), source, address)));
        }
        // Unfolding a tutor only to find that it is one would double the time that it takes.
        let is_no_text = |path: &Path| !path.exists() || file::extension(path) == "toml";
        if self.path().is_some_and(is_no_text) {
            return Ok(None);
        }
        let pairs = match self.identify(Level::default(), ReadOptions::default())? {
            Identity::Memory(Object::Generator(generator)) => {
                let source = Source::Rule(Rule::Generator(generator.clone()));
                return Ok(Some(PairTask::new(name, source, None)));
            }
            Identity::Memory(Object::Pairs(pairs)) => Some(pairs.clone()),
            Identity::Memory(Object::Sample(sample)) if is_plain => Some(as_pairs(sample)),
            Identity::Text => self.pairs_in_text(is_plain, context)?,
            _ => None,
        };
        let Some(pairs) = pairs else {
            return Ok(None);
        };
        context.note_all(&pairs.notes, self.place());
        let consistent = pairs.check_consistent();
        consistent.map_err(|error| error.in_file(self.place()))?;
        if let Some(warning) = stray_token(&pairs) {
            context.note_once(warning.in_file(self.place()));
        }
        let stem = self.path().and_then(|path| path.file_stem());
        let name = stem.map_or(name, |stem| stem.to_string_lossy().into_owned());
        Ok(Some(PairTask::new(name, Source::File(pairs), address)))
    }

    fn address(&self) -> Option<Address> {
        let path = self.path()?;
        let is_pipe = path.exists() && !path.is_file();
        (!is_pipe).then(|| Address::Name(path.to_string_lossy().into_owned()))
    }

    /// `task`, which this input gave, with its labels or answers and no other teaching.
    pub(crate) fn plainly(&self, task: Task) -> Result<PairTask> {
        let name = task.name().to_owned();
        let source = match task {
            Task::Tutor(tutor) if !tutor.pairs.is_empty() => Source::File(listed(&tutor)?),
            Task::Tutor(tutor) => Source::Rule(Rule::Tutor(tutor)),
            Task::Data(data) => Source::File(as_pairs(&data.sample)),
            _ => {
                let machine = task.machine().expect("all but data have a machine");
                return Ok(PairTask::of_machine(name, machine.clone()));
            }
        };
        Ok(PairTask::new(name, source, self.address()))
    }

    fn pairs_in_text(&self, is_plain: bool, context: &Context) -> Result<Option<Arc<Pairs>>> {
        if self.is_read_once() {
            return is_plain.then(|| self.read_pairs()).transpose();
        }
        let read = self.contents(ReadOptions::default(), None);
        self.pairs_instead(&read, is_plain, context)
    }

    /// As a pipe is.
    fn is_read_once(&self) -> bool {
        self.path().is_some_and(|path| !path.is_file())
    }

    /// The pairs in this text, if they suit it better than what was `read` of it.
    pub(super) fn pairs_instead(
        &self,
        read: &Result<(InputFormat, Contents)>,
        is_plain: bool,
        context: &Context,
    ) -> Result<Option<Arc<Pairs>>> {
        let sample = match read {
            _ if self.is_read_once() => return Ok(None),
            Ok((InputFormat::Abbadingo | InputFormat::Flare, Contents::Words(words))) => {
                return Ok(is_plain.then(|| as_pairs(&words.sample)));
            }
            Ok((_, Contents::Words(words))) if words.sample.kind != Kind::Dfa || is_plain => {
                Some(&words.sample)
            }
            Ok(_) => return Ok(None),
            Err(_) => None,
        };
        let pairs = match (self.read_pairs(), sample) {
            (Ok(pairs), _) => pairs,
            // Without a line, the fault is that the file is nothing like one of pairs.
            (Err(error), _) if error.has_line() && (is_plain || sample.is_none()) => {
                return Err(error);
            }
            (Err(_), Some(sample)) if is_plain => as_pairs(sample),
            (Err(_), _) => return Ok(None),
        };
        let classes = sample.filter(|sample| sample.kind == Kind::Moore);
        let classes = classes.map_or(0, |sample| sample.outputs.len());
        let are_pairs = match pairs.form {
            _ if is_plain => true,
            Form::Arrows => true,
            Form::Labelled => false,
            Form::Own => sample.is_none() || classes > MOST_CLASSES,
            Form::Shared if sample.is_none() => !has_slips(&pairs),
            Form::Shared => classes > MOST_CLASSES.max(pairs.len() / 2),
        };
        if !are_pairs && classes > MOST_CLASSES {
            let note = error!("each of the {classes} different outputs is taken for a class");
            let help = "to have the model write them token by token, pass --style plain";
            context.note_once(note.in_file(self.place()).with_help(help));
        }
        if are_pairs && !is_plain && classes > MOST_CLASSES {
            let note = error!("the {classes} different outputs are taken for answers to write");
            let help = "to have each taken for a class, call their column label";
            context.note_once(note.in_file(self.place()).with_help(help));
        }
        let conflicts = |sample: &Sample| sample.check_consistent().is_err();
        if !are_pairs && sample.is_some_and(conflicts) && pairs.check_consistent().is_ok() {
            let note = error!("the rows are taken for traces, with an output for each symbol");
            let help = "if each output is the answer to a whole input, train with --style plain";
            context.note_once(note.in_file(self.place()).with_help(help));
        }
        Ok(are_pairs.then_some(pairs))
    }
}

/// Whether a file that is no sample is so near to one that it was meant to be: of labelled words,
/// or of traces.
fn has_slips(pairs: &Pairs) -> bool {
    let nearly_all = 4 * pairs.len() / 5 + 1..pairs.len();
    let count = |holds: &dyn Fn(&&Pair) -> bool| pairs.rows.iter().filter(holds).count();
    let labels = count(&|pair| label(&pairs.output(pair).concat()).is_some());
    labels >= nearly_all.start
        || nearly_all.contains(&count(&|pair| pair.input.len() == pair.output.len()))
}

/// A note of a row whose token no other has, if such rows are rare: a total, say, or `n/a`.
fn stray_token(pairs: &Pairs) -> Option<Error> {
    let in_column = |tokens: &Alphabet, side: fn(&Pair) -> &Word| {
        let mut rows: Vec<Option<(usize, bool)>> = vec![None; tokens.len()];
        for pair in &pairs.rows {
            for &token in side(pair) {
                let (line, is_alone) = rows[token as usize].get_or_insert((pair.line, true));
                *is_alone &= *line == pair.line;
            }
        }
        let firsts = rows.into_iter().zip(tokens.names());
        let alone = firsts.filter_map(|(row, name)| Some((row.filter(|row| row.1)?.0, name)));
        let alone = BTreeMap::from_iter(alone);
        let (&line, name) = alone.first_key_value()?;
        let note = error!("no other row has the token {name:?} in that column");
        (alone.len() <= pairs.len() / ROWS_FOR_A_STRAY).then(|| note.on_line(line))
    };
    let note = in_column(&pairs.inputs, |pair| &pair.input)
        .or_else(|| in_column(&pairs.outputs, |pair| &pair.output))?;
    Some(note.with_help("remove the row if it is no pair of the task"))
}

/// The pairs that a task file names, in the tokens of its tapes.
fn listed(tutor: &Tutor) -> Result<Arc<Pairs>> {
    let spelled = tutor.pairs.iter().map(|(problem, answer)| {
        let answer = tutor.environment.spell_answer(problem, answer, " ");
        (tutor.spell(problem, " "), answer)
    });
    Pairs::new(spelled).map(Arc::new)
}

fn as_pairs(sample: &Sample) -> Arc<Pairs> {
    Arc::new(Pairs::of_sample(sample))
}
