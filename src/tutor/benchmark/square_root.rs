//! Digit by digit, as on paper. The input becomes the remainder, and the output is the root so far.
//!
//! Each round takes two more bits. Going right, it compares the remainder with the root followed by
//! `01`. If that fits, the root gains a 1 and the way back subtracts; if not, it gains a 0.

use std::cmp::Ordering::{self, Equal};

use super::bits::bit;
use super::program::Program;
use State::{Comparing, Counting, Deciding, Leading, Returning, Seeking, Subtracting};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum State {
    Seeking,
    Counting {
        is_odd: bool,
    },
    /// On the remainder's top bit, which lies one place above the root.
    Leading,
    Comparing(Ordering),
    /// On the last bit of the round.
    Deciding(Ordering),
    Subtracting {
        borrow: u8,
    },
    Returning,
}

impl Program for State {
    const FIRST: Self = Seeking;
    const LONGEST: usize = 10;

    fn step(self, seen: &[&str]) -> Option<(Self, String)> {
        let compare = |order: Ordering, ours, theirs| Some(order.then(bit(ours)?.cmp(&theirs)));
        Some(match (self, seen) {
            // Bits are taken in pairs, so an odd number of them gets a leading zero.
            (Seeking, ["_"]) => (Counting { is_odd: false }, "in<?".into()),
            (Seeking, _) => (Seeking, "in>?".into()),
            (Counting { is_odd: true }, ["_"]) => (Comparing(Equal), "in=0?,out?".into()),
            (Counting { is_odd: false }, ["_"]) => (Comparing(Equal), "in>?,out?".into()),
            (Counting { is_odd }, _) => (Counting { is_odd: !is_odd }, "in<?".into()),

            (Comparing(_), ["_", "_"]) => (self, "halt".into()),
            (Leading | Comparing(_) | Deciding(_), ["_", ..]) => return None,
            (Leading, [top]) => (Comparing(compare(Equal, top, 0)?), "in>?,out>?".into()),
            (Comparing(order), [ours, "_"]) => (Deciding(compare(order, ours, 0)?), "in>?".into()),
            (Comparing(order), [ours, root]) => (
                Comparing(compare(order, ours, bit(root)?)?),
                "in>?,out>?".into(),
            ),
            (Deciding(order), [last]) if compare(order, last, 1)?.is_lt() => {
                (Returning, "in<,out=0?".into())
            }
            (Deciding(_), [last]) => subtract(last, 1, "out=1"),

            (Returning, ["_"]) => (Leading, "in>?".into()),
            (Returning, _) => (Returning, "in<,out<?".into()),
            // A borrow from above the root clears the top bit, which is never read again.
            (Subtracting { borrow }, [top, "_"]) if bit(top)? == borrow => (Leading, "in>?".into()),
            (Subtracting { .. }, ["_", ..] | [_, "_"]) => return None,
            // The root is not read under the 0 of `01`.
            (Subtracting { borrow }, [ours]) => subtract(ours, borrow, "out<?"),
            (Subtracting { borrow }, [ours, root]) => subtract(ours, bit(root)? + borrow, "out<?"),
            _ => return None,
        })
    }
}

/// Takes `amount` from the remainder's bit, and goes left.
fn subtract(symbol: &str, amount: u8, on_root: &str) -> (State, String) {
    let difference = 2 + u8::from(symbol == "1") - amount;
    let borrow = 1 - difference / 2;
    (
        Subtracting { borrow },
        format!("in={}<?,{on_root}", difference % 2),
    )
}
