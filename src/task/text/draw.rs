//! Random problems for a prompt format.

use std::convert::Infallible;

use rand::RngExt;

use super::prompt_format::{PromptFormat, TextExample};
use super::style::Operation;
use crate::random::Rng;
use crate::tutor::{Problem, Split};

impl PromptFormat {
    /// A problem of this length, and of `split` if one is found. An addend has no leading zero.
    pub(crate) fn draw(&self, length: usize, alpha: f64, split: Split, rng: &mut Rng) -> Problem {
        let is_padded = |digits: &Vec<u8>| matches!(digits[..], [0, _, ..]);
        let Ok(problem) = split.pick::<Infallible>(length..=length, |lengths| {
            loop {
                let problem =
                    Problem::random(0, self.operation.arity(), lengths.clone(), alpha, rng);
                if self.operation != Operation::Add || !problem.operands.iter().any(is_padded) {
                    break Ok(problem);
                }
            }
        });
        problem
    }

    /// Problems from `split` of any of these lengths, written out.
    pub(crate) fn examples(
        &self,
        count: usize,
        lengths: (usize, usize),
        alpha: f64,
        split: Split,
        rng: &mut Rng,
    ) -> Vec<TextExample> {
        let example = |_| {
            let length = rng.random_range(lengths.0..=lengths.1);
            self.write(self.draw(length, alpha, split, rng), rng)
        };
        (0..count).map(example).collect()
    }
}
