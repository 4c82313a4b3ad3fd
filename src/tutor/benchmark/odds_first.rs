//! Two passes, each of which copies every second bit.

use super::program::Program;
use State::{Evens, Odds, Rewinding};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum State {
    Odds { copies: bool },
    Rewinding,
    Evens { copies: bool },
}

impl Program for State {
    const FIRST: Self = Odds { copies: true };

    fn step(self, seen: &[&str]) -> Option<(Self, String)> {
        let pass = |copies| match copies {
            true => format!("out={}>,in>?", seen[0]),
            false => "in>?".into(),
        };
        Some(match (self, seen[0]) {
            (Odds { .. }, "_") => (Rewinding, "in<?".into()),
            (Odds { copies }, _) => (Odds { copies: !copies }, pass(copies)),
            (Rewinding, "_") => (Evens { copies: false }, "in>?".into()),
            (Rewinding, _) => (Rewinding, "in<?".into()),
            (Evens { .. }, "_") => (self, "halt".into()),
            (Evens { copies }, _) => (Evens { copies: !copies }, pass(copies)),
        })
    }
}
