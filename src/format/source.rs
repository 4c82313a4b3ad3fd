//! Which format a file is in.

use crate::choice::{Choice, choices};
use std::path::Path;

use super::table::json;
use super::text::is_markup;
use super::words::abbadingo;
use super::{att, file, kiss2};

choices! {
    /// A format that can be read.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum InputFormat {
        /// Graphviz's DOT
        Dot = "dot" | "gv",
        /// Our own machines, or automata-lib's
        Json = "json",
        /// JFLAP's XML
        Jflap = "jflap" | "jff",
        /// AT&T text
        Att = "att",
        /// The circuit benchmarks' Mealy machines
        Kiss2 = "kiss2" | "kiss",
        /// A Markov chain in PRISM's language
        Prism = "prism" | "pm",
        /// Words: CSV, TSV, or a word and its label on each line
        Table = "table" | "csv" | "tsv" | "mlregtest",
        /// Words: JSON Lines
        Jsonl = "jsonl" | "ndjson",
        /// Words: the Abbadingo competition's format
        Abbadingo = "abbadingo",
        /// Words: one on each line, with their labels in another file
        Flare = "flare" | "tok",
        /// A log: XES, as process-mining tools write it
        Xes = "xes",
    }
}

impl InputFormat {
    /// Goes by extension, then by content. Anything unknown is tried as a table.
    pub(crate) fn guess(path: &Path, text: &str) -> Self {
        let opening = text.trim_start();
        let has = |wanted: &str| {
            opening
                .as_bytes()
                .windows(wanted.len())
                .take(1 << 16)
                .any(|part| part.eq_ignore_ascii_case(wanted.as_bytes()))
        };
        let is_json = json::resembles(opening);
        let is_ours = has("\"format\"") || has("\"transitions\"") || has("\"input_symbols\"");
        match Self::named(&file::extension(path)) {
            Some(Self::Json) if is_json && !is_ours => Self::Jsonl,
            Some(named) => named,
            _ if is_json && is_ours => Self::Json,
            _ if is_json => Self::Jsonl,
            _ if opening.starts_with('<') && has("<structure") => Self::Jflap,
            _ if is_markup(opening) && has("<log") && (has("<trace") || has("xes")) => Self::Xes,
            _ if is_markup(opening) => Self::Table,
            _ if opening.lines().take(100).any(|line| line.trim() == "dtmc") => Self::Prism,
            _ if has("digraph") && has("{") => Self::Dot,
            _ if kiss2::resembles(text) => Self::Kiss2,
            _ if abbadingo::resembles(text) => Self::Abbadingo,
            _ if att::resembles(text) => Self::Att,
            _ => Self::Table,
        }
    }

    pub(crate) fn holds_words(self) -> bool {
        matches!(
            self,
            Self::Table | Self::Jsonl | Self::Abbadingo | Self::Flare | Self::Xes
        )
    }
}
