//! The majority label of a set of words.

use std::cmp::Ordering;

use crate::word::Symbol;

/// The labels of the words that end at a node. Unlike ones cancel in pairs, as in Boyer and Moore's
/// vote, so a label that most words have is the one left, however many classes there are.
///
/// In a tree of sessions, `total` of them pass through the node, and `lead` of those end there.
#[derive(Clone, Copy, Default)]
pub(super) struct Votes {
    pub(super) label: Symbol,
    /// The votes for `label` that nothing has cancelled.
    pub(super) lead: u32,
    pub(super) total: u32,
}

impl Votes {
    pub(super) fn one(label: Symbol) -> Self {
        Self {
            label,
            lead: 1,
            total: 1,
        }
    }

    /// The two together, and how many pairs cancel.
    pub(super) fn joined(self, other: Self) -> (Self, u32) {
        let cancelled = if self.label == other.label {
            0
        } else {
            self.lead.min(other.lead)
        };
        let label = match self.lead.cmp(&other.lead) {
            Ordering::Greater => self.label,
            Ordering::Less => other.label,
            Ordering::Equal if self.total == 0 => other.label,
            Ordering::Equal => self.label.min(other.label),
        };
        let votes = Self {
            label,
            lead: self.lead + other.lead - 2 * cancelled,
            total: self.total + other.total,
        };
        (votes, cancelled)
    }
}
