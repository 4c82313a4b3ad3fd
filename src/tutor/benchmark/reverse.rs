//! Goes to the end, and copies on the way back.

use super::program::Program;
use State::{Copying, Seeking};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum State {
    Seeking,
    Copying,
}

impl Program for State {
    const FIRST: Self = Seeking;

    fn step(self, seen: &[&str]) -> Option<(Self, String)> {
        Some(match (self, seen[0]) {
            (Seeking, "_") => (Copying, "in<?".into()),
            (Seeking, _) => (Seeking, "in>?".into()),
            (Copying, "_") => (self, "halt".into()),
            (Copying, bit) => (Copying, format!("out={bit}>,in<?")),
        })
    }
}
