//! The result of extraction.

use std::ops::Deref;

use crate::machine::Machine;
use crate::word::Word;

/// A minimal machine, and how it was found. It has the methods of its [`Machine`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Extraction {
    /// The machine that describes the model best.
    pub machine: Machine,
    /// Its number of states before it was minimised.
    pub raw_states: usize,
    /// The number of words that were put to the model in choosing the machine.
    pub queries: usize,
    /// Whether the machine agreed with the model on every test word. If not, the budget ran out,
    /// or the model slips where a cycle is repeated.
    pub converged: bool,
    /// If it did not, a word on which the two differ.
    pub counterexample: Option<Word>,
}

impl Deref for Extraction {
    type Target = Machine;

    fn deref(&self) -> &Machine {
        &self.machine
    }
}

impl Extraction {
    pub(crate) fn spelled_counterexample(&self) -> Option<String> {
        let word = self.counterexample.as_ref()?;
        Some(self.machine.alphabet().spell(word))
    }

    /// A candidate that has not been tested yet.
    pub(super) fn new(raw: &Machine) -> Self {
        Self {
            machine: raw.minimised(),
            raw_states: raw.state_count(),
            queries: 0,
            converged: false,
            counterexample: None,
        }
    }
}
