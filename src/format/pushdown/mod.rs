//! Pushdown automata in files: our JSON, JFLAP's XML, DOT, and context-free grammars.

mod aalpy;
pub(crate) mod dot;
mod draft;
pub(crate) mod grammar;
pub(crate) mod jflap;
pub(crate) mod json;
mod moves;
mod productions;
#[cfg(test)]
mod tests;
pub(crate) mod textbook;

use std::path::Path;

use super::{InputFormat, file};
use crate::error::{Result, error};
use crate::pushdown::Pushdown;

/// The format of the pushdown automaton in `text`, or `None` if it holds none.
pub(super) fn format_of(text: &str) -> Option<InputFormat> {
    (json::resembles(text).then_some(InputFormat::Json))
        .or_else(|| jflap::resembles(text).then_some(InputFormat::Jflap))
        .or_else(|| dot::resembles(text).then_some(InputFormat::Dot))
}

impl Pushdown {
    /// Reads our JSON or DOT, a pushdown automaton from JFLAP 6 or 7, or one of AALpy's visibly pushdown
    /// automata in DOT.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        file::parse_lines(path.as_ref(), Self::parse)
    }

    /// Reads text in memory, in any format that [`Self::load`] takes.
    ///
    /// ```
    /// let dyck = nerode::Pushdown::parse(
    ///     r#"digraph { __start0 -> q; q [shape=doublecircle]
    ///        q -> q [label="a / push(A)"]; q -> q [label="b / pop(A)"] }"#,
    /// )?;
    /// assert!(dyck.accepts(&dyck.alphabet().parse("aababb")?));
    /// assert!(!dyck.accepts(&dyck.alphabet().parse("aab")?));
    /// # Ok::<(), nerode::Error>(())
    /// ```
    pub fn parse(text: &str) -> Result<Self> {
        match format_of(text) {
            Some(InputFormat::Json) => json::parse(text),
            Some(InputFormat::Jflap) => jflap::parse(text),
            Some(_) => dot::parse(text),
            None => Err(error!("this is no pushdown automaton").with_help(
                "one is read from nerode's JSON or DOT, from JFLAP or from AALpy's DOT",
            )),
        }
    }
}
