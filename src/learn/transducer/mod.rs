//! A transducer from pairs of an input and its answer.
//!
//! Four searches propose machines: [`arithmetic`] tries formulas, [`beam`] builds small machines a
//! transition at a time, and [`merging`] and [`context`] generalise from an [`alignment`]. The
//! machine with the shortest description wins, counting the pairs that it gets wrong.

mod alignment;
mod arithmetic;
mod beam;
mod contest;
mod context;
mod corpus;
mod exception;
mod grouping;
mod growth;
mod holes;
mod length;
mod merging;
mod schedule;
mod table;
#[cfg(test)]
mod tests;

use crate::error::Result;
use crate::monitor::Progress;
use crate::transducer::Transducer;
use crate::word::{Alphabet, Symbol, Word};
use corpus::Corpus;
pub(crate) use schedule::TransducerConfig;

pub(crate) struct Learned {
    pub(crate) transducer: Transducer,
    /// Its description length, with the pairs that it gets wrong.
    pub(crate) bits: f64,
    /// The places of those pairs, in ascending order.
    pub(crate) wrong: Vec<usize>,
    /// For each rule that no pair supports, an input that needs it. The shortest come first.
    pub(crate) holes: Vec<Word>,
}

impl TransducerConfig {
    /// Learns from `pairs`, whose words are over `inputs` and `outputs`. There must be a pair. If no
    /// machine fits, the error says what was searched.
    pub(crate) fn learn<'a>(
        &self,
        inputs: &Alphabet,
        outputs: &Alphabet,
        pairs: impl Iterator<Item = (&'a [Symbol], &'a [Symbol])>,
        progress: &Progress,
    ) -> Result<Learned> {
        let corpus = Corpus::new(inputs, outputs, pairs);
        let best = self.search(&corpus, progress)?;
        Ok(Learned {
            holes: best.holes(&corpus),
            transducer: best.transducer,
            bits: best.bits,
            wrong: best.wrong,
        })
    }
}
