//! Tasks: the ground truth, and examples drawn from it.

mod grammar;
mod lessons;

pub use grammar::Grammar;
pub use lessons::Labels;
pub(crate) use lessons::{Example, GrammarLessons, Lessons, UNLABELLED};
