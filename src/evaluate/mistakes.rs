//! The rows of a file that a model answers wrongly.

use serde::Serialize;

use crate::error::Result;
use crate::format::pairs::Pairs;
use crate::monitor::Progress;
use crate::transducer::Transducer;
use crate::word::{Word, uncut};

/// A word or problem to which a model does not give the answer.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Mistake {
    /// Its line in the file, from 1.
    pub line: usize,
    /// The problem, with spaces between its symbols.
    pub input: String,
    /// The file's answer.
    pub expected: String,
    /// The model's, if it halted.
    pub output: Option<String>,
    /// If it did not, what went wrong, at which step, and what was legal there.
    pub reason: Option<String>,
}

/// The pairs that `transducer` gets wrong, shortest first. An input with a symbol that it does not
/// know is a mistake like any other.
pub(crate) fn of_transducer(
    transducer: &Transducer,
    pairs: &Pairs,
    progress: &Progress,
) -> Result<Vec<Mistake>> {
    let mut rows = Vec::from_iter(&pairs.rows);
    rows.sort_by_key(|pair| pair.input.len());
    let mut mistakes = Vec::new();
    for pair in &rows {
        progress.check()?;
        let (input, expected) = (
            pairs.inputs.spell(&pair.input),
            pairs.outputs.spell(&pair.output),
        );
        // Another file may cut the same text into other tokens.
        let word = transducer.parse_spaced(&input);
        let word = word.or_else(|error| transducer.parse_spaced(&uncut(&input)).map_err(|_| error));
        let run = |word: Word| {
            transducer
                .run(&word)
                .map_err(|stuck| transducer.explain(stuck))
        };
        let output = word
            .and_then(run)
            .map(|answer| transducer.symbols.spell(&answer));
        let is_recut = !(pairs.outputs.has_long_name() && transducer.symbols.has_long_name());
        let is_right = |it: &String| *it == expected || is_recut && uncut(it) == uncut(&expected);
        if !output.as_ref().is_ok_and(is_right) {
            mistakes.push(Mistake {
                line: pair.line,
                reason: output.as_ref().err().map(ToString::to_string),
                output: output.ok(),
                input,
                expected,
            });
        }
    }
    Ok(mistakes)
}
