//! Things that answer a batch of words. One word per call is what makes extraction slow.

mod answers;
mod black_box;
mod cache;
mod child;
mod counted;
mod function;
mod journal;
mod lines;
mod program;
mod remembered;
mod source;
mod testable;
mod vote;

use std::sync::LazyLock;

pub(crate) use black_box::BlackBox;
pub(crate) use cache::{Cache, too_long};
pub(crate) use counted::Counted;
pub use function::Reply;
pub(crate) use function::{Closure, Function};
pub(crate) use program::{Copies, Launch, Program};
pub(crate) use source::{Response, Source};
pub(crate) use testable::Testable;
pub(crate) use vote::Voter;

use crate::error::Result;
use crate::machine::{Kind, Machine};
use crate::word::{Alphabet, Symbol, Word};

/// Something whose machine [`learn`](crate::learn()) can find. It must always give a word the same
/// answer.
pub trait Oracle {
    /// The symbols of the words that it is asked.
    fn inputs(&self) -> &Alphabet;

    /// The last output on each word: from an acceptor, 1 or 0. A Mealy oracle is never asked the
    /// empty word.
    fn ask(&mut self, words: &[Word]) -> Result<Vec<Symbol>>;

    /// The kind of machine that it is. By default a DFA.
    fn kind(&self) -> Kind {
        Kind::Dfa
    }

    /// The names of its outputs, to which it may add as it answers. By default `0` and `1`.
    fn outputs(&self) -> &Alphabet {
        static BINARY: LazyLock<Alphabet> = LazyLock::new(Alphabet::binary);
        &BINARY
    }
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
        words
            .iter()
            .map(|word| self.alphabet().check(word).map(|()| self.label(word)))
            .collect()
    }
}
