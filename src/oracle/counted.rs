//! An oracle whose queries are counted.

use super::Oracle;
use super::testable::Testable;
use crate::error::Result;
use crate::machine::Kind;
use crate::word::{Alphabet, Symbol, Word};

pub(crate) struct Counted<'a, O> {
    oracle: &'a mut O,
    asked: usize,
}

impl<'a, O> Counted<'a, O> {
    pub(crate) fn new(oracle: &'a mut O) -> Self {
        Self { oracle, asked: 0 }
    }

    pub(crate) fn asked(&self) -> usize {
        self.asked
    }
}

impl<O: Oracle> Testable for Counted<'_, O> {}

impl<O: Oracle> Oracle for Counted<'_, O> {
    fn kind(&self) -> Kind {
        self.oracle.kind()
    }

    fn inputs(&self) -> &Alphabet {
        self.oracle.inputs()
    }

    fn outputs(&self) -> &Alphabet {
        self.oracle.outputs()
    }

    fn ask(&mut self, words: &[Word]) -> Result<Vec<Symbol>> {
        self.asked += words.len();
        self.oracle.ask(words)
    }
}
