//! Graphviz's DOT, in the dialects of the tools that store machines in it.

mod dialects;
pub(super) mod flat;
mod formula;
mod label;
pub(super) mod read;
mod transitions;
mod write;

pub(crate) use label::{escape, unescape};
pub use write::Dialect;
pub(crate) use write::{Dot, START, VERSION, node_id, write};
