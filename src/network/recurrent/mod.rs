//! Recurrent networks: Elman's, the GRU and the LSTM, which are first-order; second-order ones;
//! and linear recurrences.
//!
//! A state-regularized network has centroids. After each step its hidden vector is replaced by a
//! mixture of them, whose weights are a softmax of their products with the cell's output.

pub(crate) mod by_word;
pub(crate) mod cell;
pub(super) mod first_order;
pub(crate) mod linear;
pub(super) mod linear_runner;
pub(super) mod padded_weights;
pub(super) mod prepared;
pub(super) mod second_order;
