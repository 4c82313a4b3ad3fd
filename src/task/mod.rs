//! Tasks: the ground truth, and examples drawn from it.

mod data;
mod grammar;
mod lessons;
pub(crate) mod tape;
pub(crate) mod written;

use std::path::Path;

pub(crate) use data::{Data, DataLessons};
pub use grammar::Grammar;
pub use lessons::Labels;
pub(crate) use lessons::{Example, GrammarLessons, Lessons, UNLABELLED};

use crate::error::Result;
use crate::format::words::{self, Words};
use crate::format::{self, Hints, Source, file};
use crate::machine::{Kind, Machine, Reading};
use crate::word::Alphabet;
use tape::{Level, Tutor};

#[derive(Debug, Clone)]
pub(crate) enum Task {
    Grammar(Box<Grammar>),
    Tutor(Box<Tutor>),
    /// Examples, with no ground truth behind them.
    Data(Box<Data>),
}

impl Task {
    pub(crate) fn new(name: &str, machine: &Machine) -> Result<Self> {
        match machine.kind() {
            Kind::Dfa => Grammar::new(name, machine).map(Box::new).map(Self::Grammar),
            _ => Ok(Self::Tutor(Box::new(Tutor::new(name, machine)?))),
        }
    }

    /// The task that a command-line argument names. A built-in name wins over a file.
    pub(crate) fn find(argument: &str, level: Level) -> Result<Self> {
        Ok(Self::read(argument, level, None)?.0)
    }

    /// As [`Self::find`], with notes on how a file was read. `alphabet` is that of a file of words.
    pub(crate) fn read(
        argument: &str,
        level: Level,
        alphabet: Option<&Alphabet>,
    ) -> Result<(Self, Vec<String>)> {
        if let Some(task) = Self::builtin(argument, level) {
            return Ok((task?, Vec::new()));
        }
        let path = Path::new(argument);
        if file::extension(path) == "toml" {
            return Ok((Self::Grammar(Box::new(Grammar::load(path)?)), Vec::new()));
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        file::parse_lines(path, |text| {
            let format = Source::guess(path, text);
            if !format.holds_words() {
                let reading = format::parse_machine(text, format, None)?;
                return Ok((Self::new(&name, &reading.machine)?, reading.notes));
            }
            let Words { sample, notes } = words::parse(text, format, alphabet)?;
            sample.check_consistent().and(sample.check_both_labels())?;
            Ok((
                Self::Data(Box::new(Data {
                    name: name.to_string(),
                    sample,
                })),
                notes,
            ))
        })
    }

    /// As [`Self::find`], but a machine file may be of any kind, and is left as it is.
    pub(crate) fn find_machine(argument: &str, hints: Hints) -> Result<Reading> {
        let path = Path::new(argument);
        if !Self::is_file(argument) || (hints.format.is_none() && file::extension(path) == "toml") {
            let task = Self::find(argument, Level::default())?;
            return Ok(task
                .machine()
                .expect("a name or a grammar is no data")
                .clone()
                .into());
        }
        format::read_machine(path, hints)
    }

    /// The name of the tutor that `argument` gave as `machine`; empty if it is no tutor.
    pub(crate) fn tutor_name(argument: &str, machine: &Machine) -> String {
        let stem = Path::new(argument)
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let tutor = Tutor::builtin(argument, Level::default())
            .unwrap_or_else(|| Tutor::new(&stem, machine));
        tutor.map(|tutor| tutor.name).unwrap_or_default()
    }

    /// `tomita` stands for all seven.
    pub(crate) fn expand(argument: &str) -> Vec<String> {
        match argument.eq_ignore_ascii_case("tomita") {
            true => (1..=7).map(|number| format!("tomita{number}")).collect(),
            false => vec![argument.to_owned()],
        }
    }

    pub(crate) fn is_file(argument: &str) -> bool {
        Self::builtin(argument, Level::default()).is_none()
    }

    /// `None` if `argument` is to be taken as a path.
    fn builtin(argument: &str, level: Level) -> Option<Result<Self>> {
        if let Some(tutor) = Tutor::builtin(argument, level) {
            return Some(tutor.map(|tutor| Self::Tutor(Box::new(tutor))));
        }
        let grammar = Grammar::builtin(argument).map(Box::new).map(Self::Grammar);
        let is_path = argument.contains(['.', '/', '\\']) || Path::new(argument).exists();
        (grammar.is_ok() || !is_path).then_some(grammar)
    }

    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Grammar(grammar) => grammar.name(),
            Self::Tutor(tutor) => &tutor.name,
            Self::Data(data) => &data.name,
        }
    }

    /// The ground truth, if there is one.
    pub(crate) fn machine(&self) -> Option<&Machine> {
        match self {
            Self::Grammar(grammar) => Some(grammar.machine()),
            Self::Tutor(tutor) => Some(&tutor.machine),
            Self::Data(_) => None,
        }
    }
}
