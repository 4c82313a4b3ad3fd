//! A task as a model with no tutor meets it: inputs and their answers, from a file or a rule.

mod rule;

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use rule::{Draw, PairGenerator, Rule};

use super::context_free::{ContextFree, StoredGrammar};
use super::regular::usual_lengths;
use super::text::PromptFormat;
use crate::choice::Choice;
use crate::error::Result;
use crate::format::json::Embedded;
use crate::format::pairs::Pairs;
use crate::machine::{Kind, Machine};
use crate::word::{Alphabet, Word, uncut};

#[derive(Debug, Clone)]
pub(crate) struct PairTask {
    pub(crate) name: String,
    pub(crate) source: PairSource,
    /// The lengths to train on, where the user gives none.
    pub(crate) lengths: RangeInclusive<usize>,
    /// `None` for what is only in memory.
    pub(crate) address: Option<StoredTask>,
}

/// Where a task's pairs come from.
#[derive(Debug, Clone)]
pub(crate) enum PairSource {
    File(Arc<Pairs>),
    Rule(Rule),
}

impl PairSource {
    /// The rule, if it labels every prefix of an input.
    pub(crate) fn classifier(&self) -> Option<&Rule> {
        match self {
            Self::Rule(rule) if rule.prefix_labels(&[]).is_some() => Some(rule),
            _ => None,
        }
    }

    pub(crate) fn prompt_format(&self) -> Option<&PromptFormat> {
        match self {
            Self::Rule(Rule::Style(format)) => Some(format),
            _ => None,
        }
    }
}

impl PairTask {
    pub(crate) fn new(name: String, source: PairSource, address: Option<StoredTask>) -> Self {
        let lengths = match &source {
            PairSource::File(pairs) => {
                let lengths = || pairs.rows.iter().map(|pair| pair.input.len());
                lengths().min().unwrap_or(0)..=lengths().max().unwrap_or(0)
            }
            // A Mealy machine's empty word has nothing to learn.
            PairSource::Rule(Rule::Machine(machine)) => {
                usize::from(machine.kind() == Kind::Mealy)..=*usual_lengths(machine).end()
            }
            PairSource::Rule(Rule::ContextFree(language)) => language.usual_lengths(),
            PairSource::Rule(Rule::Algorithm(_)) => 1..=40,
            PairSource::Rule(Rule::Tutor(tutor)) => tutor.lengths.clone(),
            PairSource::Rule(Rule::Style(_)) => 1..=5,
            PairSource::Rule(Rule::Generator(_)) => 1..=10,
        };
        Self {
            name,
            source,
            lengths,
            address,
        }
    }

    pub(crate) fn in_style(format: PromptFormat) -> Self {
        let name = format.operation.name().to_owned();
        Self::new(name, PairSource::Rule(Rule::Style(format)), None)
    }

    pub(crate) fn of_language(language: Arc<ContextFree>) -> Self {
        let (name, address) = (
            language.name().to_owned(),
            StoredTask::Grammar(language.stored()),
        );
        Self::new(
            name,
            PairSource::Rule(Rule::ContextFree(language)),
            Some(address),
        )
    }

    pub(crate) fn of_machine(name: String, machine: Machine) -> Self {
        let address = StoredTask::Machine(Box::new(Embedded(machine.clone())));
        let source = PairSource::Rule(Rule::Machine(Box::new(machine)));
        Self::new(name, source, Some(address))
    }
}

/// Reads spelled-out `text` as a model's `tokens`, even if its file was cut into shorter ones.
pub(crate) fn parse_tokens(tokens: &Alphabet, text: &str) -> Result<Word> {
    let joined = |error| tokens.parse(&uncut(text)).map_err(|_| error);
    tokens.parse(text).or_else(joined)
}

/// How a model finds its task again, to be tested on it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum StoredTask {
    /// A built-in name or a path, as it was given.
    Name(String),
    Machine(Box<Embedded>),
    Grammar(StoredGrammar),
}
