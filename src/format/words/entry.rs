//! Inputs and their answers as a file gives them, before symbols are told apart.

use crate::format::table::Field;
use crate::format::table::names::label;

pub(crate) struct Entry<'a> {
    pub(crate) line: usize,
    pub(crate) input: Field<'a>,
    pub(crate) answer: Field<'a>,
}

impl Entry<'_> {
    pub(super) fn label(&self) -> Option<bool> {
        label(self.answer.text()?)
    }
}

/// What a file's layout says of its answers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Answers {
    /// Their column is called `label`, `class` or the like.
    Labels,
    /// Their column is called `output` or the like, as that of traces is.
    Outputs,
    /// The column of the inputs is called `problem` or the like.
    OfProblems,
    /// They follow an arrow or `=`.
    AfterArrows,
    Unknown,
}

pub(super) struct Entries<'a> {
    pub(super) entries: Vec<Entry<'a>>,
    pub(super) answers: Answers,
    /// The names of the two columns, if each row is one step of the trace that a third names.
    pub(super) steps: Option<[String; 2]>,
    /// What the reader had to guess.
    pub(super) notes: Vec<String>,
}

impl<'a> Entries<'a> {
    pub(super) fn new(entries: Vec<Entry<'a>>, answers: Answers) -> Self {
        Self {
            entries,
            answers,
            steps: None,
            notes: Vec::new(),
        }
    }
}
