//! The choices that make up a prompt format.

use serde::{Deserialize, Serialize};

use crate::choice::choices;
pub(crate) use crate::tutor::Operation;

choices! {
    /// What the model writes.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
    #[serde(rename_all = "lowercase")]
    #[non_exhaustive]
    pub enum Style {
        /// The answer only
        Plain = "plain",
        /// A sum's digits, least significant first
        Reversed = "reversed",
        /// A line for each column: the digits left, the result so far, the carry
        Scratchpad = "scratchpad",
        /// Every step of every column
        Fine = "fine",
        /// Steps that point to named digits
        Reference = "reference",
        /// Calls, which the runtime executes
        Calls = "calls",
        /// Actions on a tape
        Tutor = "tutor",
    }
}

choices! {
    /// Names before the digits. In a sum, the digits of one column share a name.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
    #[serde(rename_all = "lowercase")]
    #[non_exhaustive]
    pub enum Markers {
        /// The digits alone
        #[default]
        None = "none",
        /// Consecutive names: A 2 B 2 C 2
        Ordered = "ordered",
        /// Distinct names in any order: E 2 X 2 J 2
        Random = "random",
    }
}
