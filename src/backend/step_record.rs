//! What is kept of each step of training.

use serde::Serialize;

/// One step of training.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StepRecord {
    /// The step's number, from 1, counted over all attempts.
    pub step: usize,
    /// The attempt that it belongs to, from 1.
    pub attempt: usize,
    /// `learning`, `hardening` or `regularizing`.
    pub phase: &'static str,
    /// The greatest length that its batch could have.
    pub length: usize,
    /// The loss on its batch, under any noise. A step that was skipped has none.
    pub loss: Option<f32>,
    /// The share of fresh words up to `length` with every label right, if that was measured.
    pub accuracy: Option<f64>,
    /// The share of validation examples with every label right, if that was measured.
    pub validation_accuracy: Option<f64>,
}
