//! The recurrence in ordinary candle operations: the GPU path, and the fused kernel's test oracle.

use candle_core::{D, DType, Result, Tensor};
use candle_nn::ops::{log_softmax, sigmoid, softmax};

use super::batch::Batch;
use crate::network::{Cell, Part, Shape};
use crate::task::UNLABELLED;

/// The mean cross-entropy over the labelled positions.
pub(super) fn loss(
    shape: &Shape,
    temperature: f32,
    weights: &Tensor,
    batch: &Batch,
) -> Result<Tensor> {
    let device = weights.device();
    let logits = logits(shape, temperature, weights, batch)?.flatten_to(1)?;
    let mut wanted = vec![0f32; batch.targets.len() * shape.classes];
    for (row, &target) in wanted.chunks_mut(shape.classes).zip(&batch.targets) {
        if target != UNLABELLED {
            row[target as usize] = -1.0 / batch.labelled as f32;
        }
    }
    let wanted = Tensor::from_vec(wanted, logits.shape(), device)?;
    (log_softmax(&logits, D::Minus1)? * wanted)?.sum_all()
}

/// Position × lane × class.
pub(super) fn logits(
    shape: &Shape,
    temperature: f32,
    weights: &Tensor,
    batch: &Batch,
) -> Result<Tensor> {
    let (device, lanes, units) = (weights.device(), batch.lanes, shape.hidden);
    let part = |part, columns: usize| {
        let range = shape.range(part);
        weights
            .narrow(0, range.start, range.len())?
            .reshape((range.len() / columns, columns))
    };
    let input_table = part(Part::InputWeight(0), shape.symbols)?
        .t()?
        .broadcast_add(&part(Part::InputBias(0), shape.gate_rows())?)?
        .contiguous()?;
    let hidden_weight = part(Part::HiddenWeight(0), units)?.t()?;
    let hidden_bias = part(Part::HiddenBias(0), shape.gate_rows())?;
    let peepholes = shape
        .peepholes
        .then(|| part(Part::Peepholes, units))
        .transpose()?;
    let centroids = (shape.centroids > 0)
        .then(|| part(Part::Centroids, units))
        .transpose()?;
    let symbols = Tensor::from_slice(&batch.symbols, (batch.positions, lanes), device)?;

    let mut fresh = part(Part::Start, units)?
        .broadcast_as((lanes, units))?
        .contiguous()?;
    let mut memory = Tensor::zeros((lanes, units), DType::F32, device)?;
    let mut states = Vec::new();
    for position in 0..batch.positions {
        if let Some(noise) = &batch.noise {
            let values = Tensor::from_slice(noise.at(position), (units, lanes), device)?.t()?;
            fresh = (fresh + (values * f64::from(noise.deviation))?)?;
        }
        let hidden = match &centroids {
            Some(centroids) => {
                let scores = (fresh.matmul(&centroids.t()?)? / f64::from(temperature))?;
                softmax(&scores, D::Minus1)?.matmul(centroids)?
            }
            None => fresh.clone(),
        };
        if position + 1 < batch.positions {
            let input = input_table.index_select(&symbols.get(position)?, 0)?;
            let recurrent = hidden.matmul(&hidden_weight)?.broadcast_add(&hidden_bias)?;
            fresh = match shape.cell {
                Cell::Gru => gru(&input, &recurrent, &hidden)?,
                Cell::Lstm => lstm(&(input + recurrent)?, peepholes.as_ref(), &mut memory)?,
                Cell::Tanh => (input + recurrent)?.tanh()?,
                Cell::Relu => (input + recurrent)?.relu()?,
            };
        }
        states.push(hidden);
    }
    Tensor::cat(&states, 0)?
        .matmul(&part(Part::HeadWeight, units)?.t()?)?
        .broadcast_add(&part(Part::HeadBias, shape.classes)?)?
        .reshape((batch.positions, lanes, shape.classes))
}

fn gru(input: &Tensor, recurrent: &Tensor, hidden: &Tensor) -> Result<Tensor> {
    let (input, recurrent) = (input.chunk(3, 1)?, recurrent.chunk(3, 1)?);
    let reset = sigmoid(&(&input[0] + &recurrent[0])?)?;
    let keep = sigmoid(&(&input[1] + &recurrent[1])?)?;
    let candidate = (&input[2] + (reset * &recurrent[2])?)?.tanh()?;
    &candidate + (keep * (hidden - &candidate)?)?
}

fn lstm(sums: &Tensor, peepholes: Option<&Tensor>, memory: &mut Tensor) -> Result<Tensor> {
    let sums = sums.chunk(4, 1)?;
    let gate = |sum: &Tensor, peephole, memory: &Tensor| match peepholes {
        Some(peepholes) => sigmoid(&(sum + memory.broadcast_mul(&peepholes.get(peephole)?)?)?),
        None => sigmoid(&sum.contiguous()?),
    };
    let (input, forget) = (gate(&sums[0], 0, memory)?, gate(&sums[1], 1, memory)?);
    *memory = ((forget * &*memory)? + (input * sums[2].tanh()?)?)?;
    gate(&sums[3], 2, memory)? * memory.tanh()?
}
