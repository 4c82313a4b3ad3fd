//! How one network asks its population for a gradient.

use std::sync::mpsc::{Sender, SyncSender, sync_channel};

use candle_core::{Error, Result};

use crate::backend::batch::Batch;
use crate::network::Shape;

/// All that is needed to find one loss and its gradient.
pub(crate) struct GradientRequest {
    pub(crate) shape: Shape,
    pub(crate) weights: Vec<f32>,
    pub(crate) batch: Batch,
}

/// A loss and its gradient.
pub(crate) type LossAndGradient = (f32, Vec<f32>);

/// A request, and where its answer goes.
pub(super) type QueuedRequest = (GradientRequest, SyncSender<Result<LossAndGradient>>);

/// One network's place in a population, which it leaves when every copy is dropped.
#[derive(Clone)]
pub(crate) struct Member(pub(super) Sender<QueuedRequest>);

impl Member {
    /// Waits until the population has found the loss and its gradient.
    pub(crate) fn gradient(
        &self,
        shape: Shape,
        weights: &[f32],
        batch: Batch,
    ) -> Result<LossAndGradient> {
        let request = GradientRequest {
            shape,
            weights: weights.to_vec(),
            batch,
        };
        let (reply, answer) = sync_channel(1);
        // If it cannot be sent, `reply` is dropped with it, and the next line fails.
        _ = self.0.send((request, reply));
        answer.recv().map_err(Error::msg)?
    }
}
