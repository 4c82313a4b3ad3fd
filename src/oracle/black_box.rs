//! A program or a function whose answers are remembered, and so can be held against a machine.

use super::Oracle;
use crate::error::Result;
use crate::machine::Machine;
use crate::word::{Symbol, Word};

/// The most symbols in a batch, once its words are padded to one length. Attention over more can
/// exhaust a model's memory.
const BATCH_SYMBOLS: usize = 1 << 15;

pub(crate) trait BlackBox: Oracle {
    /// Whether `word` would cost no query.
    fn is_known(&self, word: &[Symbol]) -> bool;

    /// The outputs known after the prefixes of `word`, the empty one first. It may end early.
    fn known_along(&self, word: &[Symbol]) -> Vec<Option<Symbol>>;

    /// Asks `word` afresh, and fails if its answer has changed.
    fn ask_again(&mut self, word: &Word) -> Result<()>;

    /// Drops all answers, to free their memory.
    fn forget(&mut self);

    /// Asks the words in batches, which are the smaller the longer the words are.
    fn ask_in_batches(&mut self, words: &[Word]) -> Result<Vec<Symbol>> {
        let longest = words.iter().map(Vec::len).fold(1, usize::max);
        let mut answers = Vec::with_capacity(words.len());
        for batch in words.chunks((BATCH_SYMBOLS / longest).max(1)) {
            answers.extend(self.ask(batch)?);
        }
        Ok(answers)
    }

    /// The length of the shortest prefix of `word` on which this is known to differ from `machine`,
    /// and its own output there. Outputs are matched by name.
    fn first_fault(&self, machine: &Machine, word: &[Symbol]) -> Option<(usize, Symbol)> {
        let mut pairs = machine.claims(word).zip(self.known_along(word)).enumerate();
        pairs.find_map(|(read, (claimed, given))| {
            let given = given?;
            let differs = machine.outputs().name(claimed?) != self.outputs().name(given);
            differs.then_some((read, given))
        })
    }
}
