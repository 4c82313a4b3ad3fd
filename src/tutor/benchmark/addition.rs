//! Copies the first number to the output, and adds the second to it there.

use super::bits::{bit, trim};
use super::program::Program;
use State::{Adding, Copying, Rewinding, Trimming};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum State {
    Copying,
    Rewinding,
    Adding { carry: u8 },
    Trimming,
}

impl Program for State {
    const FIRST: Self = Copying;
    const LONGEST: usize = 12;

    fn step(self, seen: &[&str]) -> Option<(Self, String)> {
        Some(match (self, seen) {
            (Copying, ["+"]) => (Rewinding, "out<?".into()),
            (Copying, [bit @ ("0" | "1")]) => (Copying, format!("out={bit}>,in>?")),
            (Rewinding, ["_"]) => (Adding { carry: 0 }, "in>?,out>?".into()),
            (Rewinding, _) => (Rewinding, "out<?".into()),
            (Adding { carry }, ["_", "_"]) => (Trimming, format!("out={carry}?")),
            (Adding { carry }, [second, first]) => {
                let sum = bit(first)? + bit(second)? + carry;
                (Adding { carry: sum / 2 }, format!("in>?,out={}>?", sum % 2))
            }
            (Trimming, [symbol]) => (Trimming, trim(symbol)),
            _ => return None,
        })
    }
}
