//! What a model remembers of its training inputs, so that a test can leave them out.

use serde::{Deserialize, Serialize};

use crate::task::pairs::{digest, split_of};
use crate::tutor::Split;
use crate::word::{Alphabet, Symbol};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Seen {
    /// The digest of each input of a file that trained or validated it, in order.
    Digests(Vec<u32>),
    /// Any input of at most so many tokens.
    UpTo(usize),
    /// The same, but for those that are kept for tests.
    SplitUpTo(usize),
}

impl Seen {
    /// If not, it is certain that neither training nor validation saw `input`.
    pub(crate) fn may_hold(&self, tokens: &Alphabet, input: &[Symbol]) -> bool {
        match *self {
            Self::Digests(ref digests) => digests.binary_search(&digest(tokens, input)).is_ok(),
            Self::UpTo(longest) => input.len() <= longest,
            Self::SplitUpTo(longest) => {
                input.len() <= longest && split_of(tokens, input) != Split::Test
            }
        }
    }

    /// After a drawn input of this length.
    pub(super) fn extend_to(&mut self, length: usize) {
        if let Self::UpTo(longest) | Self::SplitUpTo(longest) = self {
            *longest = length.max(*longest);
        }
    }
}
