//! How a file is to be read.

use std::fmt::Display;
use std::path::Path;

use super::InputFormat;
use crate::machine::Kind;

/// What the user says of a file, where it cannot be told or would be guessed wrong.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ReadOptions<'a> {
    pub(crate) format: Option<InputFormat>,
    pub(crate) kind: Option<Kind>,
    /// OpenFst's symbol tables. That of the inputs serves the outputs too, if they have none.
    pub(crate) input_symbols: Option<&'a Path>,
    pub(crate) output_symbols: Option<&'a Path>,
    /// The labels of a file that holds only words.
    pub(crate) labels: Option<&'a Path>,
    /// What stands between the cells of a table, by the name that `--separator` gives it.
    pub(crate) separator: Option<&'a str>,
    /// Whether the command has the flags that give these options, so that advice may name them.
    pub(crate) takes_flags: bool,
}

impl ReadOptions<'_> {
    /// What can be done in any command, and then what can be done with `flags`, if there are any.
    pub(super) fn advice(&self, anywhere: impl Display, flags: &str) -> String {
        if self.takes_flags {
            format!("{anywhere}; {flags}")
        } else {
            anywhere.to_string()
        }
    }

    /// The advice for a file that may be a log: what can be done in any command, and then with
    /// `flags`, which may be empty.
    pub(super) fn advice_or_log(&self, anywhere: impl Display, flags: &str) -> String {
        let flags = format!("{flags}; if this is a log, and has no labels, pass --unlabelled");
        self.advice(anywhere, flags.trim_start_matches("; "))
    }

    pub(super) fn format_of(&self, path: &Path, text: &str) -> InputFormat {
        let implied = self.labels.map(|_| InputFormat::Flare);
        self.format
            .or(implied)
            .unwrap_or_else(|| InputFormat::guess(path, text))
    }
}
