//! Probabilistic automata in files: our JSON, and the Markov chains of AALpy and PRISM.

pub(crate) mod aalpy;
pub(crate) mod json;
pub(crate) mod prism;

use std::io::Read;
use std::path::Path;

use super::{InputFormat, file, text};
use crate::error::{Result, error};
use crate::machine::ParsedMachine;
use crate::probabilistic::ProbabilisticAutomaton;

/// How many bytes of a file show whether it holds a probabilistic automaton.
const HEAD_BYTES: usize = 1 << 20;

/// `None` if `text` holds no probabilistic automaton.
pub(crate) fn format_of(text: &str) -> Option<InputFormat> {
    if json::resembles(text) {
        Some(InputFormat::Json)
    } else if prism::resembles(text) {
        Some(InputFormat::Prism)
    } else {
        aalpy::resembles(text).then_some(InputFormat::Dot)
    }
}

/// The format of the probabilistic automaton in a plain file, or `None` if it holds none.
pub(crate) fn format_in(path: &Path) -> Option<InputFormat> {
    let mut head = Vec::new();
    text::decoded(&file::head(path, HEAD_BYTES)[..])
        .read_to_end(&mut head)
        .ok()?;
    format_of(&String::from_utf8_lossy(&head))
}

/// What stands for the automaton in `text` where a deterministic machine is needed.
pub(super) fn support(text: &str) -> Result<ParsedMachine> {
    let mut reading = ParsedMachine::from(ProbabilisticAutomaton::parse(text)?.support()?);
    let note = "this automaton is probabilistic, and is read as the DFA of the sessions that it \
                can draw";
    reading.notes.push(note.to_owned());
    Ok(reading)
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
