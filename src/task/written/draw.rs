//! Random problems, split so that no test problem is ever trained on.

use rand::RngExt;

use super::{Notation, Operation};
use crate::random::{Rng, fingerprint};
use crate::task::tape::Problem;

/// Where there are fewer problems of a length than ten to this power, every split has all of them.
const FEWEST_DIGITS: usize = 3;
/// The draws after which a split is taken to have no problem of the kind asked for.
const ATTEMPTS: usize = 2000;

/// Of every 20 problems, one is for validation, two are for tests and the rest for training.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Split {
    Training,
    Validation,
    Test,
}

impl Split {
    /// The same whatever the seed, style or task. `None` for a problem that every split has.
    fn of(problem: &Problem) -> Option<Self> {
        let digits = problem.first.iter().chain(&[10]).chain(&problem.second);
        let split = match (fingerprint(digits.copied()) >> 32) % 20 {
            0 => Self::Validation,
            1 | 2 => Self::Test,
            _ => Self::Training,
        };
        (problem.first.len() + problem.second.len() >= FEWEST_DIGITS).then_some(split)
    }

    pub(crate) fn is_held_out(problem: &Problem) -> bool {
        Self::of(problem) == Some(Self::Test)
    }
}

impl Notation {
    /// A problem of this length, from `split` if one is given. An addend has no leading zero.
    pub(crate) fn draw(
        &self,
        length: usize,
        alpha: f64,
        split: Option<Split>,
        rng: &mut Rng,
    ) -> Problem {
        let mut draw = || loop {
            let problem = Problem::random(0, self.operation.layout(), length..=length, alpha, rng);
            let is_padded = |digits: &Vec<u8>| matches!(digits[..], [0, _, ..]);
            if self.operation != Operation::Add
                || ![&problem.first, &problem.second].into_iter().any(is_padded)
            {
                return problem;
            }
        };
        let fits = |problem: &Problem| {
            split
                .zip(Split::of(problem))
                .is_none_or(|(wanted, found)| wanted == found)
        };
        std::iter::repeat_with(&mut draw)
            .take(ATTEMPTS)
            .find(fits)
            .unwrap_or_else(draw)
    }

    /// Problems from `split` of any of these lengths, written out.
    pub(crate) fn sheets(
        &self,
        count: usize,
        lengths: (usize, usize),
        alpha: f64,
        split: Split,
        rng: &mut Rng,
    ) -> Vec<super::Sheet> {
        let sheet = |_| {
            let length = rng.random_range(lengths.0..=lengths.1);
            self.write(&self.draw(length, alpha, Some(split), rng), rng)
        };
        (0..count).map(sheet).collect()
    }
}
