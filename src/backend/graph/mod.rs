//! Networks in ordinary candle operations: the fused kernels' test oracle, and what trains where
//! they do not apply.

mod linear;
mod packed;
mod recurrence;
pub(crate) mod transformer;

use candle_core::{D, Result, Tensor};
use candle_nn::ops::{log_softmax, sigmoid};

use super::batch::Batch;
use crate::dataset::UNLABELLED;
use crate::network::{Activation, Family, Part, Shape};
use packed::Packed;

/// The mean cross-entropy over the labelled positions.
pub(super) fn loss(
    shape: &Shape,
    temperature: f32,
    weights: &Tensor,
    batch: &Batch,
) -> Result<Tensor> {
    let logits = logits(shape, temperature, weights, batch)?;
    let classes = logits.narrow(1, 0, shape.classes)?.contiguous()?;
    let mut target_weights = vec![0f32; classes.elem_count()];
    for (row, &target) in target_weights.chunks_mut(shape.classes).zip(&batch.targets) {
        if target != UNLABELLED {
            row[target as usize] = -1.0 / batch.labelled as f32;
        }
    }
    let target_weights = Tensor::from_vec(target_weights, classes.shape(), weights.device())?;
    let loss = (log_softmax(&classes, D::Minus1)? * target_weights)?.sum_all()?;
    match shape.hints {
        0 => Ok(loss),
        hints => loss + logistic_loss(&logits.narrow(1, shape.classes, hints)?, batch)?,
    }
}

/// The loss on the hints: summed over them, and averaged over the labelled positions.
fn logistic_loss(logits: &Tensor, batch: &Batch) -> Result<Tensor> {
    let hints = batch.hints.as_ref();
    let hints = hints.expect("a network with hints is given them");
    let mut signs = vec![0f32; logits.elem_count()];
    for (row, &state) in signs.chunks_mut(hints.count()).zip(&batch.states) {
        for (hint, sign) in row.iter_mut().enumerate() {
            *sign = *hints.signs(hint).get(state as usize).unwrap_or(&0.0);
        }
    }
    let signs = Tensor::from_vec(signs, logits.shape(), logits.device())?;
    let wrong = (logits * &signs)?.neg()?;
    let softplus = (wrong.relu()? + (wrong.abs()?.neg()?.exp()? + 1.0)?.log()?)?;
    (softplus * signs.abs()?)?.sum_all()? / batch.labelled as f64
}

/// Position and lane × row of the head.
pub(super) fn logits(
    shape: &Shape,
    temperature: f32,
    weights: &Tensor,
    batch: &Batch,
) -> Result<Tensor> {
    let packed = Packed {
        shape,
        temperature,
        weights,
    };
    let mut features = match shape.cell.family() {
        Family::FirstOrder(_) | Family::SecondOrder => recurrence::features(&packed, batch)?,
        Family::Linear(_) => linear::features(&packed, batch)?,
        Family::Transformer => transformer::features(&packed, batch)?.flatten_to(1)?,
    };
    for (index, layer) in shape.head.iter().enumerate() {
        let weight = Part::HeadLayerWeight(index);
        let sums = packed.affine(&features, weight, Part::HeadLayerBias(index))?;
        features = match layer.activation {
            Activation::Relu => sums.relu()?,
            Activation::Tanh => sums.tanh()?,
            Activation::Sigmoid => sigmoid(&sums)?,
            Activation::Gelu => sums.gelu_erf()?,
            Activation::Identity => sums,
        };
    }
    packed.affine(&features, Part::HeadWeight, Part::HeadBias)
}
