//! Which problems are for training, which for validation and which for tests.

use std::convert::Infallible;
use std::ops::RangeInclusive;

use super::problem::Problem;
use crate::random::fingerprint;

/// Where there are fewer problems of a size than this, every split has all of them.
const FEWEST_PROBLEMS: u32 = 1000;
/// The draws after which a split is taken to have no problem of the kind asked for.
const ATTEMPTS: usize = 2000;

/// Of every 20 problems, one is for validation, two are for tests and the rest for training.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Split {
    Training,
    Validation,
    Test,
    /// All three together.
    Any,
    /// The problems that models of the first release were kept from.
    FormerTest,
}

impl Split {
    /// The split of a problem in any style: that of its plain text, such as `9 5 + 7`.
    pub(crate) fn of_problem(problem: &Problem) -> Self {
        let (first, second) = (problem.first(), problem.second());
        let text = |digit: &u8| b'0' + digit;
        let sign = (!second.is_empty()).then_some(b'+');
        let tokens = (first.iter().map(text).chain(sign)).chain(second.iter().map(text));
        match (fingerprint(tokens.flat_map(|token| [token, 0])) >> 32) % 20 {
            _ if problem.size() < 3 => Self::Any,
            0 => Self::Validation,
            1 | 2 => Self::Test,
            _ => Self::Training,
        }
    }

    /// A problem's split, which depends on no seed, style or task.
    fn of(problem: &Problem) -> Self {
        let size = u32::try_from(problem.size()).unwrap_or(u32::MAX);
        if u32::from(problem.radix).saturating_pow(size) < FEWEST_PROBLEMS {
            return Self::Any;
        }
        let others = problem.operands[1..].iter();
        let others = others.flat_map(|operand| [10].iter().chain(operand));
        match (fingerprint(problem.first().iter().chain(others).copied()) >> 32) % 20 {
            0 => Self::Validation,
            1 | 2 => Self::Test,
            _ => Self::Training,
        }
    }

    /// Whether some of these problems, drawn for this split alone, are not its own.
    pub(crate) fn shares_any(self, problems: &[Problem]) -> bool {
        let split = if self == Self::FormerTest {
            Self::Test
        } else {
            self
        };
        self != Self::Any && problems.iter().any(|problem| Self::of(problem) != split)
    }

    /// Whether training or validation may see it.
    pub(super) fn is_for_learning(problem: &Problem) -> bool {
        Self::of(problem) != Self::Test
    }

    pub(super) fn has(self, problem: &Problem) -> bool {
        self == Self::Any || [self, Self::Any].contains(&Self::of(problem))
    }

    /// The first of `draw`'s problems that this split has. The first draw settles the length, or
    /// the short problems that every split has would crowd out the rest.
    pub(crate) fn pick(
        self,
        lengths: RangeInclusive<usize>,
        mut draw: impl FnMut(RangeInclusive<usize>) -> Problem,
    ) -> Problem {
        let Ok(problem) = self.try_pick::<Infallible>(lengths, |lengths| Ok(draw(lengths)));
        problem
    }

    pub(super) fn try_pick<E>(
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
