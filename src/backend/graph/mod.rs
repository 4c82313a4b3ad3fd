//! Networks in ordinary candle operations: the fused kernels' test oracle, and what trains where
//! they do not apply.

mod packed;
mod recurrence;
pub(crate) mod transformer;

use candle_core::{D, Result, Tensor};
use candle_nn::ops::{log_softmax, sigmoid};

use super::batch::Batch;
use crate::dataset::UNLABELLED;
use crate::network::{Activation, Cell, Part, Shape};
use packed::Packed;
use recurrence::NetworkBatch;

/// The mean cross-entropy over the labelled positions.
pub(super) fn loss(
    shape: &Shape,
    temperature: f32,
    weights: &Tensor,
    batch: &Batch,
) -> Result<Tensor> {
    let members = [(batch, shape.centroids)];
    losses(shape, temperature, &weights.unsqueeze(0)?, &members)?.squeeze(0)
}

/// The same for several networks, with a row of `weights` each. Only recurrent ones may be several.
pub(super) fn losses(
    shape: &Shape,
    temperature: f32,
    weights: &Tensor,
    members: &[NetworkBatch],
) -> Result<Tensor> {
    let mut logits = logits(shape, temperature, weights, members)?;
    let mut hint_losses = None;
    if shape.hints > 0 {
        hint_losses = Some(logistic_losses(
            &logits.narrow(2, shape.classes, shape.hints)?,
            members,
        )?);
        logits = logits.narrow(2, 0, shape.classes)?.contiguous()?;
    }
    let mut target_weights = vec![0f32; logits.elem_count()];
    for (rows, (batch, _)) in target_weights
        .chunks_mut(logits.elem_count() / members.len())
        .zip(members)
    {
        for (row, &target) in rows.chunks_mut(shape.classes).zip(&batch.targets) {
            if target != UNLABELLED {
                row[target as usize] = -1.0 / batch.labelled as f32;
            }
        }
    }
    let target_weights = Tensor::from_vec(target_weights, logits.shape(), weights.device())?;
    let losses = (log_softmax(&logits, D::Minus1)? * target_weights)?.sum((1, 2))?;
    match hint_losses {
        Some(hint_losses) => losses + hint_losses,
        None => Ok(losses),
    }
}

/// Each network's loss on its hints: summed over them, and averaged over the labelled positions.
fn logistic_losses(logits: &Tensor, members: &[NetworkBatch]) -> Result<Tensor> {
    let (_, visits, count) = logits.dims3()?;
    let mut signs = vec![0f32; logits.elem_count()];
    for (rows, (batch, _)) in signs.chunks_mut(visits * count).zip(members) {
        let hints = batch
            .hints
            .as_ref()
            .expect("a network with hints is given them");
        for (row, &state) in rows.chunks_mut(count).zip(&batch.states) {
            for (hint, sign) in row.iter_mut().enumerate() {
                *sign = hints
                    .signs(hint)
                    .get(state as usize)
                    .copied()
                    .unwrap_or(0.0);
            }
        }
    }
    let signs = Tensor::from_vec(signs, logits.shape(), logits.device())?;
    let wrong = (logits * &signs)?.neg()?;
    let softplus = (wrong.relu()? + (wrong.abs()?.neg()?.exp()? + 1.0)?.log()?)?;
    let labelled = members.iter().map(|(batch, _)| batch.labelled as f32);
    (softplus * signs.abs()?)?.sum((1, 2))? / Tensor::from_iter(labelled, logits.device())?
}

/// Network × position and lane × row of the head.
pub(super) fn logits(
    shape: &Shape,
    temperature: f32,
    weights: &Tensor,
    members: &[NetworkBatch],
) -> Result<Tensor> {
    let packed = Packed {
        shape,
        temperature,
        weights,
    };
    let mut features = match shape.cell {
        Cell::Attention => {
            let alone = Packed {
                weights: &weights.squeeze(0)?,
                ..packed
            };
            let (batch, _) = members[0];
            transformer::features(&alone, batch)?
                .flatten_to(1)?
                .unsqueeze(0)?
        }
        _ => {
            let positions = members.iter().map(|(batch, _)| batch.positions).max();
            recurrence::features(&packed, members, positions.unwrap_or(1))?
        }
    };
    let linear = |inputs: &Tensor, weight, bias| {
        inputs
            .matmul(&packed.part(weight)?.t()?)?
            .broadcast_add(&packed.part(bias)?.unsqueeze(1)?)
    };
    for (index, layer) in shape.head.iter().enumerate() {
        let sums = linear(
            &features,
            Part::HeadLayerWeight(index),
            Part::HeadLayerBias(index),
        )?;
        features = match layer.activation {
            Activation::Relu => sums.relu()?,
            Activation::Tanh => sums.tanh()?,
            Activation::Sigmoid => sigmoid(&sums)?,
            Activation::Gelu => sums.gelu_erf()?,
            Activation::Identity => sums,
        };
    }
    linear(&features, Part::HeadWeight, Part::HeadBias)
}
