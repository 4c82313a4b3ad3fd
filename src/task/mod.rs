//! Tasks: the ground truth, and examples drawn from it.

mod grammar;
mod lessons;
pub(crate) mod tape;
pub(crate) mod written;

use std::path::Path;

pub use grammar::Grammar;
pub use lessons::Labels;
pub(crate) use lessons::{Example, GrammarLessons, Lessons, UNLABELLED};

use crate::error::Result;
use crate::format::{self, Source, file};
use crate::machine::{Kind, Machine};
use tape::{Level, Tutor};

#[derive(Debug, Clone)]
pub(crate) enum Task {
    Grammar(Box<Grammar>),
    Tutor(Box<Tutor>),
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
        if let Some(task) = Self::builtin(argument, level) {
            return task;
        }
        let path = Path::new(argument);
        if file::extension(path) == "toml" {
            return Grammar::load(path).map(Box::new).map(Self::Grammar);
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Self::new(&name, &Machine::load(path)?).map_err(|error| error.in_file(path))
    }

    /// As [`Self::find`], but a machine file may be of any kind, and is left as it is.
    pub(crate) fn find_machine(argument: &str, format: Option<Source>) -> Result<Machine> {
        let path = Path::new(argument);
        if !Self::is_file(argument) || (format.is_none() && file::extension(path) == "toml") {
            return Ok(Self::find(argument, Level::default())?.machine().clone());
        }
        format::read_machine(path, format)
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
        }
    }

    pub(crate) fn machine(&self) -> &Machine {
        match self {
            Self::Grammar(grammar) => grammar.machine(),
            Self::Tutor(tutor) => &tutor.machine,
        }
    }
}
