//! What a model remembers of its training inputs, so that a test can leave them out.

use serde::{Deserialize, Serialize};

use crate::task::split::{digest, split_of};
use crate::tutor::{Problem, Split};
use crate::word::{Alphabet, Symbol};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Seen {
    /// The sorted digests of the inputs of a file that trained or validated it.
    Digests(Vec<u32>),
    /// Any input of at most so many tokens.
    UpTo(usize),
    /// Any input of at most so many tokens that is not kept for tests.
    SplitUpTo(usize),
    /// In a style, any problem of the training lengths that is not kept for tests.
    Problems,
    /// In a style, any problem of the training lengths that a controller could be trained on.
    /// Checkpoints of version 1, which name no split, had this one.
    #[default]
    ControllersProblems,
}

impl Seen {
    /// Whether a model with no style may have seen `input`. If not, it certainly did not.
    pub(crate) fn may_hold(&self, tokens: &Alphabet, input: &[Symbol]) -> bool {
        match *self {
            Self::Digests(ref digests) => digests.binary_search(&digest(tokens, input)).is_ok(),
            Self::UpTo(longest) => input.len() <= longest,
            Self::SplitUpTo(longest) => {
                input.len() <= longest && split_of(tokens, input) != Split::Test
            }
            Self::Problems | Self::ControllersProblems => true,
        }
    }

    /// Whether a model in a style may have seen `problem`, which is of a training length.
    pub(crate) fn may_hold_problem(&self, problem: &Problem) -> bool {
        match self {
            Self::Problems => Split::of_problem(problem) != Split::Test,
            Self::ControllersProblems => {
                Split::FormerTest.shares_any(std::slice::from_ref(problem))
            }
            Self::Digests(_) | Self::UpTo(_) | Self::SplitUpTo(_) => true,
        }
    }

    /// Records that training drew an input of this length.
    pub(super) fn extend_to(&mut self, length: usize) {
        if let Self::UpTo(longest) | Self::SplitUpTo(longest) = self {
            *longest = length.max(*longest);
        }
    }
}
