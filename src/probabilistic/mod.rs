//! Probabilistic automata, and how odd a session is to one.

mod automaton;
mod chain;
mod counts;
mod detector;
mod judge;
mod minimise;
mod predictor;
mod profiles;
mod tally;

pub use automaton::ProbabilisticAutomaton;
pub(crate) use automaton::{Branch, Row};
pub(crate) use chain::{MarkovChain, Meaning};
pub(crate) use counts::CountModel;
pub(crate) use detector::{Detector, MOST_FALSE_ALARMS, USUAL_FALSE_ALARMS};
pub(crate) use judge::{Judge, Verdict};
pub(crate) use tally::OddCount;
