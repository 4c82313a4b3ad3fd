//! Tries 0, 1, 2… in turn. The guess lies on the output, where the tutor of brackets reads it in
//! place of `x`.

use super::brackets::{self, State::Operand, State::Value};
use super::program::Program;
use crate::tape::Tape;
use State::{Checking, Evaluating, Guessing, Rewinding, Substituting};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum State {
    Evaluating(brackets::State),
    Substituting(brackets::State),
    Checking(u8),
    Guessing,
    Rewinding,
}

impl Program for State {
    const FIRST: Self = Evaluating(brackets::State::FIRST);
    const OPENING: &str = "out=0,in?";
    const LONGEST: usize = 16;

    fn work_tape() -> Option<Tape> {
        Some(brackets::stack(&['+', '-']))
    }

    fn step(self, seen: &[&str]) -> Option<(Self, String)> {
        Some(match (self, seen[0]) {
            (Evaluating(operand @ Operand { .. }), "x") => (Substituting(operand), "out?".into()),
            (Evaluating(Value(value)), "=") => (Checking(value), "in>?".into()),
            (Evaluating(Value(_)), "_") => return None,
            (Evaluating(inner) | Substituting(inner), _) => {
                let (next, action) = inner.step(seen)?;
                (Evaluating(next), action)
            }
            (Checking(value), digit) if digit.parse::<u8>().ok()? == value => (self, "halt".into()),
            (Checking(_), _) => (Guessing, "out?".into()),
            (Guessing, guess) => {
                let next = guess.parse::<u8>().ok().filter(|&guess| guess < 4)? + 1;
                (Rewinding, format!("out={next},in<?"))
            }
            (Rewinding, "_") => (Self::FIRST, "in>?".into()),
            (Rewinding, _) => (Rewinding, "in<?".into()),
        })
    }
}
