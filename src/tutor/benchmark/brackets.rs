//! Keeps one value in its state, and a cell of the tape `stack` for each open bracket. The cell is
//! blank until an operator comes, and then holds that and its left operand, such as `3*`.

use super::program::Program;
use crate::tape::Tape;
use State::{Closing, Operand, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum State {
    Operand { is_negated: bool },
    Value(u8),
    Closing(u8),
}

pub(super) fn stack(operators: &[char]) -> Tape {
    let cells = |operator| (0..5).map(move |left| format!("{left}{operator}"));
    Tape::work(
        "stack",
        &Vec::from_iter(operators.iter().flat_map(cells)).join(" "),
    )
}

impl Program for State {
    const FIRST: Self = Operand { is_negated: false };
    const LONGEST: usize = 20;

    fn work_tape() -> Option<Tape> {
        Some(stack(&['+', '-', '*']))
    }

    fn step(self, seen: &[&str]) -> Option<(Self, String)> {
        Some(match (self, seen[0]) {
            (Self::FIRST, "(") => (self, "stack>,in>?".into()),
            (Self::FIRST, "-") => (Operand { is_negated: true }, "in>?".into()),
            (Operand { is_negated }, digit) => {
                let sign = if is_negated { 4 } else { 1 };
                (Value(sign * digit.parse::<u8>().ok()? % 5), "in>?".into())
            }
            (Value(left), operator @ ("+" | "-" | "*")) => {
                (Self::FIRST, format!("stack={left}{operator},in>?"))
            }
            (Value(value), ")") => (Closing(value), "stack?".into()),
            (Value(value), "_") => (self, format!("out={value},halt")),
            (Value(_), _) => return None,
            (Closing(right), cell) => (Value(complete(cell, right)?), "stack=_<,in>?".into()),
        })
    }
}

/// The value of a bracket, from its cell on the stack and its last operand.
fn complete(cell: &str, right: u8) -> Option<u8> {
    let value = match *cell.as_bytes() {
        [b'_'] => right,
        [left, b'+'] => left - b'0' + right,
        [left, b'-'] => left - b'0' + 5 - right,
        [left, b'*'] => (left - b'0') * right,
        _ => return None,
    };
    Some(value % 5)
}
