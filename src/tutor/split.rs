//! Which problems are for training, which for validation and which for tests.
//!
//! A hash of a problem's text decides, so no seed, style or kind of model changes it. Models of the
//! first release hashed a problem's cells, and that hash remains only to say what they never saw.

use std::ops::RangeInclusive;

use super::problem::Problem;
use crate::random::fingerprint;

/// Where there are fewer inputs of a size than this, every split has all of them.
const FEWEST_INPUTS: usize = 1000;
/// The draws after which a split is taken to have no problem of the kind asked for.
const ATTEMPTS: usize = 2000;

/// Of every 20 inputs, one is for validation, two are for tests and the rest for training.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Split {
    Training,
    Validation,
    Test,
    /// All three together.
    Any,
    /// What the first release kept for tests.
    FormerTest,
}

/// The hash by which inputs are split.
pub(crate) fn digest(bytes: impl Iterator<Item = u8>) -> u32 {
    (fingerprint(bytes) >> 32) as u32
}

impl Split {
    /// The split of the input with this digest. `alike` is how many inputs have its size.
    pub(crate) fn of_digest(digest: u32, alike: usize) -> Self {
        match digest % 20 {
            _ if alike < FEWEST_INPUTS => Self::Any,
            0 => Self::Validation,
            1 | 2 => Self::Test,
            _ => Self::Training,
        }
    }

    /// The split of a problem's plain text, such as `9 5 + 7`, in which a symbol is written as its
    /// number and every sign as a plus.
    pub(crate) fn of_problem(problem: &Problem) -> Self {
        let operands = problem.operands.iter().filter(|it| !it.is_empty());
        let tokens = operands.flat_map(|operand| {
            let digits = operand.iter().map(|cell| cell.wrapping_add(b'0'));
            [b'+'].into_iter().chain(digits)
        });
        let text = tokens.skip(1).flat_map(|token| [token, 0]);
        Self::of_digest(digest(text), problem.alike())
    }

    /// The split of `problem` by the hash that `self` belongs to.
    fn split_of(self, problem: &Problem) -> Self {
        if self != Self::FormerTest {
            return Self::of_problem(problem);
        }
        let cells = problem.operands.join(&10);
        match Self::of_digest(digest(cells.into_iter()), problem.alike()) {
            Self::Test => Self::FormerTest,
            other => other,
        }
    }

    /// Whether some of these problems, drawn for this split alone, are not its own.
    pub(crate) fn shares_any(self, problems: &[Problem]) -> bool {
        self != Self::Any && problems.iter().any(|it| self.split_of(it) != self)
    }

    /// Whether training or validation may see it.
    pub(super) fn is_for_learning(problem: &Problem) -> bool {
        Self::of_problem(problem) != Self::Test
    }

    pub(super) fn has(self, problem: &Problem) -> bool {
        self == Self::Any || [self, Self::Any].contains(&self.split_of(problem))
    }

    /// The first of `draw`'s problems that this split has. The first draw settles the length, or
    /// the short problems that every split has would crowd out the rest.
    pub(crate) fn pick<E>(
        self,
        lengths: RangeInclusive<usize>,
        mut draw: impl FnMut(RangeInclusive<usize>) -> Result<Problem, E>,
    ) -> Result<Problem, E> {
        let mut problem = draw(lengths)?;
        for _ in 0..ATTEMPTS {
            if self.has(&problem) {
                break;
            }
            problem = draw(problem.len()..=problem.len())?;
        }
        Ok(problem)
    }
}
