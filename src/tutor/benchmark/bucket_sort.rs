//! One pass for each digit, to and fro, which copies that digit alone.

use super::program::Program;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct State {
    wanted: u8,
}

impl Program for State {
    const FIRST: Self = Self { wanted: 0 };

    fn step(self, seen: &[&str]) -> Option<(Self, String)> {
        let Self { wanted } = self;
        let (onward, back) = match wanted % 2 {
            0 => ("in>?", "in<?"),
            _ => ("in<?", "in>?"),
        };
        Some(match seen[0] {
            "_" if wanted == 4 => (self, "halt".into()),
            "_" => (Self { wanted: wanted + 1 }, back.into()),
            digit if digit.parse() == Ok(wanted) => (self, format!("out={digit}>,{onward}")),
            _ => (self, onward.into()),
        })
    }
}
