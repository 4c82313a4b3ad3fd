//! An oracle that is asked no word twice.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Oracle;
use crate::error::Result;
use crate::machine::Kind;
use crate::word::{Alphabet, Symbol, Word};

pub(crate) struct Cache<O> {
    oracle: O,
    known: FxHashMap<Word, Symbol>,
}

impl<O> Cache<O> {
    pub(crate) fn new(oracle: O) -> Self {
        Self {
            oracle,
            known: FxHashMap::default(),
        }
    }

    /// How many words have been put to the oracle.
    pub(crate) fn queries(&self) -> usize {
        self.known.len()
    }
}

impl<O: Oracle> Oracle for Cache<O> {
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
        let mut seen = FxHashSet::default();
        let unknown = words.iter().filter(|&word| !self.known.contains_key(word));
        let new: Vec<Word> = unknown.filter(|&word| seen.insert(word)).cloned().collect();
        if !new.is_empty() {
            let answers = self.oracle.ask(&new)?;
            self.known.extend(new.into_iter().zip(answers));
        }
        Ok(words.iter().map(|word| self.known[word]).collect())
    }
}
