//! Tasks: the ground truth, and examples drawn from it.

pub(crate) mod context_free;
mod data;
mod extra_labels;
mod grammar;
pub(crate) mod pairs;
mod regular;
pub(crate) mod split;
mod suites;
pub(crate) mod text;
mod transducer;

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

pub(crate) use context_free::{ContextFree, StoredGrammar};
pub(crate) use data::{Data, SampleDataset};
pub(crate) use extra_labels::ExtraLabels;
pub use grammar::Grammar;
pub(crate) use regular::{RegularDataset, usual_lengths};

use crate::dataset::{Dataset, Labels};
use crate::error::{Result, error};
use crate::format::file;
use crate::machine::{Kind, Machine};
use crate::tutor::{Environment, Level, Operation, Tutor};
use context_free::ContextFreeDataset;
use grammar::{Language, has_no_machine};
use pairs::PairTask;
use transducer::Transducer;

#[derive(Debug, Clone)]
pub(crate) enum Task {
    Grammar(Box<Grammar>),
    Transducer(Box<Transducer>),
    ContextFree(Arc<ContextFree>),
    Tutor(Box<Tutor>),
    /// Examples, with no ground truth behind them.
    Data(Box<Data>),
}

impl Task {
    pub(crate) fn new(name: &str, machine: &Machine) -> Result<Self> {
        if machine.kind() == Kind::Mealy
            && Environment::is_meant_by(machine.alphabet(), machine.outputs())
        {
            return Ok(Self::Tutor(Box::new(Tutor::new(name, machine)?)));
        }
        let name = name.to_owned();
        let machine = machine.simplest();
        Ok(match machine.kind() {
            Kind::Dfa => Self::Grammar(Box::new(Grammar::new(name, &machine)?)),
            _ => Self::Transducer(Box::new(Transducer { name, machine })),
        })
    }

    /// A suite's name stands for all its tasks.
    pub(crate) fn expand(argument: &str) -> Vec<String> {
        if argument.eq_ignore_ascii_case("context-free") {
            return Language::context_free_names().map(str::to_owned).collect();
        }
        let suite = suites::SUITES
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(argument));
        let names = suite.map_or(std::slice::from_ref(&argument), |(_, names)| names);
        names.iter().map(|&name| name.to_owned()).collect()
    }

    /// `None` if `argument` is to be taken as a path.
    pub(crate) fn builtin(argument: &str, level: Level) -> Option<Result<Self>> {
        if let Some(tutor) = Tutor::builtin(argument, level) {
            return Some(tutor.map(|tutor| Self::Tutor(Box::new(tutor))));
        }
        let name = argument.to_lowercase();
        if let Some(machine) = suites::machine(&name) {
            return Some(Self::new(&name, &machine));
        }
        if let Some(language) = Language::builtin(argument) {
            return Some(language.map(Self::of_language));
        }
        let grammar = Grammar::builtin(argument).map(Box::new).map(Self::Grammar);
        let is_path = argument.contains(['.', '/', '\\']) || Path::new(argument).exists();
        (grammar.is_ok() || !is_path).then_some(grammar)
    }

    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Grammar(grammar) => grammar.name(),
            Self::Transducer(transducer) => &transducer.name,
            Self::ContextFree(language) => language.name(),
            Self::Tutor(tutor) => &tutor.name,
            Self::Data(data) => &data.name,
        }
    }

    /// The kind of machine that does it.
    pub(crate) fn kind(&self) -> Kind {
        match self {
            Self::Data(data) => data.sample.kind,
            Self::Tutor(_) => Kind::Mealy,
            _ => self.machine().map_or(Kind::Dfa, Machine::kind),
        }
    }

    /// The minimal machine of a task whose words are labelled by it alone, with no tape.
    pub(crate) fn regular(&self) -> Option<&Machine> {
        self.machine().filter(|_| !matches!(self, Self::Tutor(_)))
    }

    /// Reads a grammar file.
    pub(crate) fn load_grammar(path: &Path) -> Result<Self> {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        file::parse_text(path, |text| {
            Language::parse(text, &stem).map(Self::of_language)
        })
    }

    fn of_language(language: Language) -> Self {
        match language {
            Language::Regular(grammar) => Self::Grammar(grammar),
            Language::ContextFree(language) => Self::ContextFree(language),
        }
    }

    pub(crate) fn context_free(&self) -> Option<&Arc<ContextFree>> {
        match self {
            Self::ContextFree(language) => Some(language),
            _ => None,
        }
    }

    /// The examples of any task but a tutor. If `is_random`, a machine's words are drawn as tests
    /// draw them, and not so that they cover its transitions.
    pub(crate) fn dataset(
        &self,
        lengths: RangeInclusive<usize>,
        validation_length: usize,
        labels: Labels,
        is_random: bool,
        seed: u64,
    ) -> Result<Box<dyn Dataset + '_>> {
        if let Self::Data(data) = self {
            return Ok(Box::new(SampleDataset::new(data, seed)));
        }
        if let Self::ContextFree(language) = self {
            let dataset = ContextFreeDataset::new(language, lengths, validation_length, labels);
            return Ok(Box::new(dataset?));
        }
        let dataset =
            RegularDataset::new(self.require_machine()?, lengths, validation_length, labels)?;
        Ok(Box::new(match is_random {
            true => dataset.with_random_words()?,
            false => dataset,
        }))
    }

    /// The finite machine that is the ground truth, or an error that says that there is none.
    pub(crate) fn require_machine(&self) -> Result<&Machine> {
        let none = || match self {
            Self::ContextFree(language) => has_no_machine(language),
            _ => error!("{} has no finite machine", self.name()),
        };
        self.machine().ok_or_else(none)
    }

    /// The ground truth, if that is a finite machine.
    pub(crate) fn machine(&self) -> Option<&Machine> {
        match self {
            Self::Grammar(grammar) => Some(grammar.machine()),
            Self::Transducer(transducer) => Some(&transducer.machine),
            Self::Tutor(tutor) => tutor.is_given().then_some(&tutor.machine),
            Self::ContextFree(_) | Self::Data(_) => None,
        }
    }
}

impl Operation {
    /// A tutor counts by what it does, and not by its name.
    pub(crate) fn of(task: &Task) -> Result<Self> {
        let operation = match task {
            Task::Tutor(tutor) => tutor.operation(),
            _ => None,
        };
        operation.ok_or_else(|| {
            let name = task.name();
            error!(
                "only copy, reverse and add are written in styles, and {name} acts as none of them"
            )
        })
    }
}

impl PairTask {
    /// The words of a grammar or a machine, each with its answer.
    pub(crate) fn of_words(task: &Task) -> Result<Self> {
        Ok(match task {
            Task::ContextFree(language) => Self::of_language(language.clone()),
            _ => Self::of_machine(task.name().to_owned(), task.require_machine()?.clone()),
        })
    }
}
