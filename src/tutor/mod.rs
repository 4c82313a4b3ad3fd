//! Tutors: Mealy machines that do a task on tapes, by answering each observation with one action.

mod ask;
mod benchmark;
mod built_in;
mod checking;
mod closed_loop;
mod decimal;
mod definition;
mod demonstrations;
mod difference;
mod episode;
mod file;
mod generator;
mod merging;
mod multiply;
mod outcome;
mod problem;
mod pushdown;
mod spelling;
mod split;
mod supervision;
#[cfg(test)]
mod tests;
mod transitions;
mod unfold;

pub(crate) use built_in::Operation;
pub(crate) use closed_loop::Controller;
pub(crate) use decimal::spell;
pub use definition::Tutor;
pub(crate) use demonstrations::Demonstrations;
pub(crate) use outcome::Mark;
pub(crate) use problem::Problem;
pub(crate) use split::{Split, digest};
pub use supervision::Supervision;
pub(crate) use supervision::TapeSupervision;
pub(crate) use transitions::Transitions;

pub(crate) use crate::tape::{Environment, Level};
