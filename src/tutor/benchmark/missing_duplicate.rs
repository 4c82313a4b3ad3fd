//! Two copies of a string have an even number of 1s, so the hidden bit is the parity of the rest.

use super::program::Program;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct State {
    parity: u8,
}

impl Program for State {
    const FIRST: Self = Self { parity: 0 };

    fn step(self, seen: &[&str]) -> Option<(Self, String)> {
        let Self { parity } = self;
        Some(match seen[0] {
            "_" => (self, format!("out={parity},halt")),
            "1" => (Self { parity: 1 - parity }, "in>?".into()),
            _ => (self, "in>?".into()),
        })
    }
}
