//! Deterministic pushdown automata that read one symbol at every step.

mod automaton;

pub use automaton::Pushdown;
pub(crate) use automaton::{BOTTOM, Rule, StackAction, Top};
