//! Tutors: Mealy machines that do a task on tapes, by answering each observation with one action.

mod ask;
mod benchmark;
mod built_in;
mod checking;
mod closed_loop;
mod demonstrations;
mod difference;
mod episode;
mod file;
mod merging;
mod multiply;
mod outcome;
mod problem;
mod source;
mod split;
mod supervision;
#[cfg(test)]
mod tests;
mod transitions;
mod tutor;
mod unfold;
mod written;

pub(crate) use closed_loop::Controller;
pub(crate) use demonstrations::Demonstrations;
pub(crate) use outcome::Mark;
pub(crate) use problem::{Problem, spell};
pub(crate) use split::Split;
pub use supervision::Supervision;
pub(crate) use supervision::TapeSupervision;
pub(crate) use transitions::Transitions;
pub use tutor::Tutor;

pub(crate) use crate::tape::{Decimal, Environment, Layout, Level};
