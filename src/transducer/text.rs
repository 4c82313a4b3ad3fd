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
        let answer = self.run(&self.parse_typed(input)?);
        Ok(self.spell_like(&answer.map_err(|stuck| self.explain(stuck))?, input))
    }

    /// Reads an input as a person types it. Where each character is a symbol, so is a space: always
    /// if the pairs had spaces, and otherwise where it parts words, as it cannot be padding there.
    pub(crate) fn parse_typed(&self, input: &str) -> Result<Word> {
        let parts = Vec::from_iter(input.split_whitespace());
        let parts_words = |[left, right]: &[&str; 2]| {
            let is_word = |part: &str| part.chars().filter(|c| c.is_alphanumeric()).count() > 1;
            let touch =
                left.ends_with(char::is_alphanumeric) && right.starts_with(char::is_alphanumeric);
            touch && (is_word(left) || is_word(right))
        };
        let has_spaces = !self.inputs.has_long_name()
            && !input.contains(SPACE)
            && (self.inputs.symbol(SPACE).is_some() || parts.array_windows().any(parts_words));
        match has_spaces {
            true => self.parse_spaced(&input.trim().replace(char::is_whitespace, SPACE)),
            false => self.parse_spaced(input),
        }
    }

    /// Reads symbols that spaces may part.
    pub(crate) fn parse_spaced(&self, input: &str) -> Result<Word> {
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
