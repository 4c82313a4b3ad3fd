//! Copies, rewinds, and copies again.

use super::program::Program;
use State::{FirstCopy, Rewinding, SecondCopy};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum State {
    FirstCopy,
    Rewinding,
    SecondCopy,
}

impl Program for State {
    const FIRST: Self = FirstCopy;

    fn step(self, seen: &[&str]) -> Option<(Self, String)> {
        Some(match (self, seen[0]) {
            (FirstCopy, "_") => (Rewinding, "in<?".into()),
            (Rewinding, "_") => (SecondCopy, "in>?".into()),
            (SecondCopy, "_") => (self, "halt".into()),
            (Rewinding, _) => (Rewinding, "in<?".into()),
            (FirstCopy | SecondCopy, bit) => (self, format!("out={bit}>,in>?")),
        })
    }
}
