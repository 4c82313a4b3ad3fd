//! Transducers: finite machines that turn a string into another of any length.

mod arcs;
mod frame;
mod lookaround;
mod notation;
mod rule;
mod run;
mod text;

pub(crate) use frame::{Cell, Frame, Operands, Side};
pub(crate) use rule::{Action, Class, Condition, REACH, Rule, Step, Test, Write};
pub(crate) use run::Stuck;
pub use run::Transducer;
