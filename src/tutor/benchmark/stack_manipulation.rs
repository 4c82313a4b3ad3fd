//! The output is the stack, and grows to the left. Its head stays just past the top, on a cell
//! that the next action overwrites or erases. So one state is enough.

use super::program::Program;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct State;

impl Program for State {
    const FIRST: Self = Self;

    fn step(self, seen: &[&str]) -> Option<(Self, String)> {
        let action = match seen[0] {
            "0" | "push0" => "out=0<,in>?",
            "1" | "push1" => "out=1<,in>?",
            "pop" => "out=_>,in>?",
            _ => "out=_,halt",
        };
        Some((self, action.into()))
    }
}
