//! Packed weights on a device, and one step of gradient descent on them.

use candle_core::{Device, Tensor, Var};

use super::adam::Adam;
use super::batch::Batch;
use super::fused::Fused;
use super::hyperparameters::Hyperparameters;
use super::shrink::Shrink;
use super::{Member, graph};
use crate::error::{Error, Result, error};
use crate::network::Shape;

/// A network's weights while it is trained.
pub(crate) struct Optimiser {
    pub(crate) shape: Shape,
    weights: Var,
    pub(crate) adam: Adam,
    shrink: Option<Shrink>,
    /// `None` runs ordinary candle operations instead.
    pub(super) kernel: Option<Fused>,
}

pub(crate) fn failed(cause: candle_core::Error) -> Error {
    error!("training failed: {cause}")
}

impl Optimiser {
    pub(crate) fn new(shape: Shape, weights: &[f32], rate: f64, device: &Device) -> Result<Self> {
        let weights = Var::new(weights, device).map_err(failed)?;
        let adam = Adam::new(vec![weights.clone()], rate).map_err(failed)?;
        Ok(Self {
            shape,
            weights,
            adam,
            shrink: None,
            kernel: Fused::applies(&shape, device).then(Fused::default),
        })
    }

    /// With a `member`, makes the optimiser ask that member's population for its gradients.
    pub(crate) fn in_population(self, member: Option<Member>) -> Self {
        Self {
            kernel: member.map(Fused::Shared).or(self.kernel),
            ..self
        }
    }

    pub(crate) fn weights(&self) -> Result<Vec<f32>> {
        self.weights.to_vec1().map_err(failed)
    }

    /// Replaces the weights, and leaves Adam's moments as they are.
    pub(crate) fn set_weights(&mut self, weights: &[f32]) -> Result<()> {
        let weights = Tensor::new(weights, self.weights.device()).map_err(failed)?;
        self.weights.set(&weights).map_err(failed)
    }

    pub(crate) fn set_rate(&mut self, rate: f64) {
        self.adam.settings.lr = rate;
    }

    /// Makes every later step shrink the weights too.
    pub(crate) fn shrink_by(&mut self, rate: f32) -> Result<()> {
        let shrink = (rate > 0.0).then(|| Shrink::new(&self.shape, rate, self.weights.device()));
        self.shrink = shrink.transpose().map_err(failed)?;
        Ok(())
    }

    /// Returns the loss before the step, or `None` if the step is skipped.
    pub(crate) fn step(&mut self, batch: Batch) -> Result<Option<f32>> {
        self.try_step(batch).map_err(failed)
    }

    fn try_step(&mut self, batch: Batch) -> candle_core::Result<Option<f32>> {
        let shape = &self.shape;
        let temperature = Hyperparameters::of(shape.cell).temperature;
        let loss = match &self.kernel {
            Some(kernel) => {
                let (loss, gradient) = kernel.run(shape, temperature, &self.weights, batch)?;
                self.adam.follow(&loss, vec![gradient])?
            }
            None => {
                let loss = graph::loss(shape, temperature, &self.weights, &batch)?;
                self.adam.descend(&loss)?
            }
        };
        if let Some(shrink) = &self.shrink {
            shrink.apply(&self.weights)?;
        }
        Ok(loss)
    }
}
