//! Learning by queries alone, from anything that answers words.

pub(crate) mod conformance;
mod counters;
mod identifiers;
pub(crate) mod known;
pub(crate) mod learner;
mod refute;
mod rounds;
pub(crate) mod shrink;
mod suite;
mod test_run;
mod tester;

pub(crate) use counters::{Counters, Repeat, USUAL_COUNT};
pub(crate) use refute::{Findings, QueryBudget, refute, shorten_fault};
pub use rounds::{LearnConfig, learn};
pub(crate) use rounds::{Learned, Requirements, Stop, learn_knowing};
pub(crate) use suite::{Bound, Suite};
pub(crate) use test_run::{Mismatch, TestRun};
pub(crate) use tester::Passed;
