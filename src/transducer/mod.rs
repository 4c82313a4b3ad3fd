//! Transducers: finite machines that turn a string into another of any length.

mod arcs;
mod frame;
mod lookaround;
mod notation;
mod rule;
mod run;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod text;

pub(crate) use frame::{Cell, Frame, Operands, Side, Written};
pub(crate) use rule::{Action, Class, Condition, REACH, Rule, Step, Test, Write};
pub(crate) use run::Stuck;
pub use run::Transducer;
