//! How well a model or a machine answers: at each length, on held-out words, and at each transition.

#[cfg(feature = "train")]
pub(crate) mod accuracy;
#[cfg(feature = "train")]
mod by_length;
#[cfg(feature = "train")]
mod classifier;
pub(crate) mod held_out;
pub(crate) mod mistakes;
#[cfg(feature = "train")]
mod pairs;
#[cfg(feature = "train")]
mod refute;
#[cfg(feature = "train")]
mod tally;
#[cfg(feature = "train")]
mod tapes;
#[cfg(feature = "train")]
mod truth;
#[cfg(feature = "train")]
mod words;
#[cfg(feature = "train")]
pub(crate) mod wrong_transitions;

#[cfg(feature = "train")]
pub(crate) use by_length::{Evaluator, TestPlan, black_box_scores};
#[cfg(feature = "train")]
pub(crate) use refute::{Refutation, refute_black_box, refute_network};
#[cfg(feature = "train")]
pub(crate) use truth::{OwnedTruth, Truth};
#[cfg(feature = "train")]
pub(crate) use words::first_failure;
