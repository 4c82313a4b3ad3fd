//! A transducer's inputs and answers as text.

use super::run::{Stuck, Transducer};
use crate::error::{Error, Result, error};
use crate::word::{Alphabet, SPACE, Symbol, Word, uncut};

impl Transducer {
    /// The symbols that an input may have.
    pub fn alphabet(&self) -> &Alphabet {
        &self.inputs
    }

    /// The answer to `input`, which is written as in a file of pairs. It is an error if the input
    /// has a symbol that no pair had, or needs a rule that the machine lacks.
    pub fn answer(&self, input: &str) -> Result<String> {
        let answer = self.run(&self.parse(input)?);
        Ok(self.spell_like(&answer.map_err(|stuck| self.explain(stuck))?, input))
    }

    pub(crate) fn parse(&self, input: &str) -> Result<Word> {
        let word = self.inputs.parse(input);
        word.map_err(|error| {
            error.with_help("it knows only the symbols of the inputs that it was learned from")
        })
    }

    /// An input as it would be typed.
    pub(crate) fn spell_input(&self, input: &[Symbol]) -> String {
        let spelled = self.inputs.spell(input);
        if self.inputs.has_long_name() {
            spelled
        } else {
            uncut(&spelled)
        }
    }

    /// Writes `word` with spaces between its symbols if they need them, or if `typed` has them.
    pub(crate) fn spell_like(&self, word: &[Symbol], typed: &str) -> String {
        let parts = typed.split_whitespace();
        let is_spaced = parts.clone().nth(1).is_some()
            && parts.clone().all(|part| part.chars().count() == 1)
            && self.symbols.symbol(SPACE).is_none();
        let spelled = self.symbols.spell(word);
        match is_spaced || self.symbols.has_long_name() {
            true => spelled,
            false => uncut(&spelled),
        }
    }

    /// Why there is no answer, in words.
    pub(crate) fn explain(&self, stuck: Stuck) -> Error {
        match (stuck, self.frame.operands) {
            (Stuck::Operands, Some(operands)) => {
                let sign = self.symbols.name(operands.sign);
                let single = if operands.repeats {
                    ", where b is one symbol"
                } else {
                    ""
                };
                error!("an input is written a {sign} b{single}")
            }
            (Stuck::Hole(..), _) if self.formula.is_some() => {
                error!("the formula gives no answer in digits for this input")
            }
            (Stuck::Hole(state, cell), _) => {
                error!("state q{state} has no rule for {}", self.cell_name(cell))
                    .with_help("add this input and its answer to the pairs, and learn again")
            }
            _ => error!("on this input the machine does not halt"),
        }
    }
}
