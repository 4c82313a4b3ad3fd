//! Probabilistic automata in files: our JSON, and the Markov chains of AALpy and PRISM.

pub(crate) mod aalpy;
pub(crate) mod json;
pub(crate) mod prism;

use std::path::Path;

use super::{InputFormat, file};
use crate::error::{Result, error};
use crate::probabilistic::ProbabilisticAutomaton;

/// `None` if `text` holds no probabilistic automaton.
pub(super) fn format_of(text: &str) -> Option<InputFormat> {
    if json::resembles(text) {
        Some(InputFormat::Json)
    } else if prism::resembles(text) {
        Some(InputFormat::Prism)
    } else {
        aalpy::resembles(text).then_some(InputFormat::Dot)
    }
}

impl ProbabilisticAutomaton {
    /// Reads our JSON, one of AALpy's Markov chains in DOT, or a flat `dtmc` in PRISM's language.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        file::parse_lines(path.as_ref(), Self::parse)
    }

    /// Reads text in memory, in any format that [`Self::load`] takes.
    pub fn parse(text: &str) -> Result<Self> {
        match format_of(text) {
            Some(InputFormat::Json) => json::parse(text),
            Some(InputFormat::Dot) => aalpy::parse(text)?.automaton(),
            None if !text.contains("endmodule") => {
                Err(error!("this is not a probabilistic automaton")
                    .with_help("`nerode learn --unlabelled` makes one of a log"))
            }
            _ => prism::parse(text)?.automaton(),
        }
    }
}
