//! From a sample or an oracle to a machine. Nothing here needs a network.

pub(crate) mod active;
pub(crate) mod classes;
mod code;
mod passive;
mod search;
mod support;
pub(crate) mod transducer;

pub(crate) use active::known::confirmed_words;
#[cfg(any(test, feature = "bench"))]
pub use active::learner::learn_with_perfect_teacher;
pub use active::{LearnConfig, learn};
pub(crate) use active::{Learned, Passed};
pub use passive::Strategy;
pub(crate) use passive::{
    Fitted, PartialMachine, PassiveConfig, Stack, fit_pushdown, pushdown_if_deep,
};
pub(crate) use passive::{Folds, MergeTest, Merging, calibrated_on_itself, ngram_perplexities};
pub(crate) use support::{Support, thin_rules};
