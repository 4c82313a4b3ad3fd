//! Things that answer a batch of words. One word per call is what makes extraction slow.

mod cache;

pub(crate) use cache::Cache;

use crate::error::Result;
use crate::machine::{Kind, Machine};
use crate::word::{Alphabet, Symbol, Word};

pub(crate) trait Oracle {
    fn kind(&self) -> Kind;

    fn inputs(&self) -> &Alphabet;

    fn outputs(&self) -> &Alphabet;

    /// The last output on each word. A Mealy oracle is never asked the empty word.
    fn ask(&mut self, words: &[Word]) -> Result<Vec<Symbol>>;
}

impl Oracle for &Machine {
    fn kind(&self) -> Kind {
        Machine::kind(self)
    }

    fn inputs(&self) -> &Alphabet {
        self.alphabet()
    }

    fn outputs(&self) -> &Alphabet {
        Machine::outputs(self)
    }

    fn ask(&mut self, words: &[Word]) -> Result<Vec<Symbol>> {
        Ok(words.iter().map(|word| self.label(word)).collect())
    }
}
