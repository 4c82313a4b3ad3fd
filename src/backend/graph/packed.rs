//! Packed weights in a tensor, cut into their parts.

use candle_core::{Result, Tensor};

use crate::network::{Part, Shape};
use crate::word::Symbol;

/// A network's weights in one vector.
pub(super) struct Packed<'a> {
    pub(super) shape: &'a Shape,
    pub(super) temperature: f32,
    pub(super) weights: &'a Tensor,
}

impl Packed<'_> {
    pub(super) fn part(&self, wanted: Part) -> Result<Tensor> {
        let range = self.shape.range(wanted);
        self.weights
            .narrow(0, range.start, range.len())?
            .reshape(self.shape.dimensions(wanted))
    }

    /// `weight × input + bias`, for each row of `inputs`.
    pub(super) fn affine(&self, inputs: &Tensor, weight: Part, bias: Part) -> Result<Tensor> {
        inputs
            .matmul(&self.part(weight)?.t()?)?
            .broadcast_add(&self.part(bias)?)
    }

    /// A row of `width` numbers for each of `symbols`, on the weights' device.
    pub(super) fn one_hot(&self, symbols: &[Symbol], width: usize) -> Result<Tensor> {
        let mut rows = vec![0f32; symbols.len() * width];
        for (row, &symbol) in rows.chunks_mut(width).zip(symbols) {
            row[symbol as usize] = 1.0;
        }
        Tensor::from_vec(rows, (symbols.len(), width), self.weights.device())
    }

    pub(super) fn centroids(&self) -> Result<Option<Tensor>> {
        (self.shape.centroids > 0)
            .then(|| self.part(Part::Centroids))
            .transpose()
    }
}
