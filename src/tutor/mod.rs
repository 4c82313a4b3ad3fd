//! Tutors: Mealy machines that do a task on tapes, by answering each observation with one action.

mod ask;
mod benchmark;
mod built_in;
mod checking;
mod closed_loop;
mod definition;
mod demonstrations;
mod difference;
mod episode;
mod file;
mod merging;
mod multiply;
mod operation;
mod outcome;
mod problem;
mod pushdown;
mod source;
mod spelling;
mod split;
mod supervision;
#[cfg(test)]
mod tests;
mod transitions;
mod unfold;

pub(crate) use closed_loop::Controller;
pub use definition::Tutor;
pub(crate) use demonstrations::Demonstrations;
pub(crate) use operation::Operation;
pub(crate) use outcome::Mark;
pub(crate) use problem::{Problem, spell};
pub(crate) use split::Split;
pub use supervision::Supervision;
pub(crate) use supervision::TapeSupervision;
pub(crate) use transitions::Transitions;

pub(crate) use crate::tape::{Decimal, Environment, Layout, Level};
