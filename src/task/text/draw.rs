//! Random problems for a prompt format.

use rand::RngExt;

use super::prompt_format::{PromptFormat, TextExample};
use super::style::Operation;
use crate::random::Rng;
use crate::task::split::split_of_problem;
use crate::tutor::{Problem, Split};

/// The draws after which a length is taken to have no problem of the split that is asked for.
const ATTEMPTS: usize = 2000;

impl PromptFormat {
    /// A problem of this length, and of `split` if one is found. An addend has no leading zero.
    pub(crate) fn draw(&self, length: usize, alpha: f64, split: Split, rng: &mut Rng) -> Problem {
        let layout = self.operation.layout();
        let is_padded = |digits: &Vec<u8>| matches!(digits[..], [0, _, ..]);
        let mut misses = 0;
        loop {
            let problem = Problem::random(0, layout, length..=length, alpha, rng);
            if self.operation == Operation::Add && problem.operands.iter().any(is_padded) {
                continue;
            }
            let fits =
                split == Split::Any || [split, Split::Any].contains(&split_of_problem(&problem));
            if fits || misses == ATTEMPTS {
                return problem;
            }
            misses += 1;
        }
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
