//! How well a model or a machine answers: at each length, on held-out words, and at each transition.

#[cfg(feature = "train")]
pub(crate) mod accuracy;
#[cfg(feature = "train")]
pub(crate) mod at_length;
#[cfg(feature = "train")]
pub(crate) mod by_length;
pub(crate) mod held_out;
#[cfg(feature = "train")]
pub(crate) mod pairs;
#[cfg(feature = "train")]
pub(crate) mod wrong_transitions;
