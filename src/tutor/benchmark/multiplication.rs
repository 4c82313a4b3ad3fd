//! Shifts and adds. The first number is copied to the tape `factor`, and each 1 of the second adds
//! it to the output, whose head moves up one place for each bit.

use super::bits::{bit, trim};
use super::program::Program;
use crate::tape::Tape;
use State::{Adding, Choosing, Copying, Rewinding, Trimming};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum State {
    Copying,
    Rewinding,
    Choosing,
    Adding { carry: u8 },
    Trimming,
}

impl Program for State {
    const FIRST: Self = Copying;
    const LONGEST: usize = 12;

    fn work_tape() -> Option<Tape> {
        Some(Tape::work("factor", "0 1"))
    }

    fn step(self, seen: &[&str]) -> Option<(Self, String)> {
        Some(match (self, seen) {
            (Copying, ["*"]) => (Rewinding, "factor<?".into()),
            (Copying, [bit @ ("0" | "1")]) => (Copying, format!("factor={bit}>,in>?")),
            (Rewinding, ["_"]) => (Choosing, "factor>,in>?,out>?".into()),
            (Rewinding, _) => (Rewinding, "factor<?,out<".into()),
            (Choosing, ["0", total]) => (Choosing, format!("in>?,out={}>?", bit(total)?)),
            (Choosing, ["1", _]) => (Adding { carry: 0 }, "factor?,out?".into()),
            (Choosing, ["_", "_"]) => (Trimming, "out<?".into()),
            (Choosing, ["_", _]) => (Choosing, "in?,out>?".into()),
            // The output's head misses this one move to the left, which is the shift.
            (Adding { carry }, ["_", "_"]) => (Rewinding, format!("factor<?,out={carry}")),
            (Adding { carry }, [factor @ ("0" | "1"), total]) => {
                let sum = bit(factor)? + bit(total)? + carry;
                (
                    Adding { carry: sum / 2 },
                    format!("factor>?,out={}>?", sum % 2),
                )
            }
            (Trimming, [symbol]) => (Trimming, trim(symbol)),
            _ => return None,
        })
    }
}
