//! An oracle that is asked no word beyond its longest input.

use super::Oracle;
use super::testable::{Divergence, Testable};
use crate::error::{Error, ErrorKind, Result, error};
use crate::machine::{Kind, Machine};
use crate::word::{Alphabet, Symbol, Word};

pub(crate) struct Limited<O> {
    oracle: O,
    longest: usize,
    /// Whether it has failed because a word was too long.
    pub(crate) has_refused: bool,
}

/// What a [`Limited`] oracle says to a word that is too long.
pub(crate) fn too_long(longest: usize) -> Error {
    error!("learning needs a word that is longer than the longest input, {longest}")
        .of_kind(ErrorKind::Budget)
}

impl<O: Oracle> Oracle for Limited<O> {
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
        self.check(words)?;
        self.oracle.ask(words)
    }
}

impl<O: Testable> Testable for Limited<O> {
    fn gives_traces(&self) -> bool {
        self.oracle.gives_traces()
    }

    fn faults(
        &mut self,
        machine: &Machine,
        words: &[Word],
        keeps: bool,
    ) -> Result<Vec<Option<Divergence>>> {
        self.check(words)?;
        self.oracle.faults(machine, words, keeps)
    }

    fn has_saved_answers(&self) -> bool {
        self.oracle.has_saved_answers()
    }

    fn confirm(&mut self, words: &[Word]) -> Result<()> {
        let mut words = words.to_vec();
        words.retain(|word| word.len() <= self.longest);
        self.oracle.confirm(&words)
    }
}

impl<O> Limited<O> {
    pub(crate) fn new(oracle: O, longest: usize) -> Self {
        Self {
            oracle,
            longest,
            has_refused: false,
        }
    }

    fn check(&mut self, words: &[Word]) -> Result<()> {
        if words.iter().any(|word| word.len() > self.longest) {
            self.has_refused = true;
            return Err(too_long(self.longest));
        }
        Ok(())
    }
}
