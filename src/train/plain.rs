//! Networks in ordinary candle operations: the GPU path, and the fused kernel's test oracle.

use candle_core::{D, DType, Result, Tensor};
use candle_nn::ops::{log_softmax, sigmoid, softmax};

use super::batch::Batch;
use super::transformer;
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
    let packed = Packed {
        shape,
        temperature,
        weights,
    };
    let features = match shape.cell {
        Cell::Attention => transformer::features(&packed, batch)?,
        _ => recurrence(&packed, batch)?,
    };
    features
        .flatten_to(1)?
        .matmul(&packed.part(Part::HeadWeight)?.t()?)?
        .broadcast_add(&packed.part(Part::HeadBias)?)?
        .reshape((batch.positions, batch.lanes, shape.classes))
}

/// A network's weights, in one vector.
pub(super) struct Packed<'a> {
    pub(super) shape: &'a Shape,
    temperature: f32,
    weights: &'a Tensor,
}

impl Packed<'_> {
    pub(super) fn part(&self, wanted: Part) -> Result<Tensor> {
        let range = self.shape.range(wanted);
        let (_, dimensions) = self
            .shape
            .parts()
            .find(|(part, _)| *part == wanted)
            .expect("a part that is present");
        self.weights
            .narrow(0, range.start, range.len())?
            .reshape(dimensions)
    }

    pub(super) fn centroids(&self) -> Result<Option<Tensor>> {
        (self.shape.centroids > 0)
            .then(|| self.part(Part::Centroids))
            .transpose()
    }

    pub(super) fn mixed(&self, fresh: &Tensor, centroids: Option<&Tensor>) -> Result<Tensor> {
        let Some(centroids) = centroids else {
            return Ok(fresh.clone());
        };
        let scores = (fresh.matmul(&centroids.t()?)? / f64::from(self.temperature))?;
        softmax(&scores, D::Minus1)?.matmul(centroids)
    }
}

impl Batch {
    /// `fresh`, lane × unit, with this position's noise.
    pub(super) fn shaken(&self, fresh: Tensor, position: usize) -> Result<Tensor> {
        let Some(noise) = &self.noise else {
            return Ok(fresh);
        };
        let values = Tensor::from_slice(noise.at(position), ((), self.lanes), fresh.device())?;
        fresh + (values.t()? * f64::from(noise.deviation))?
    }
}

/// What the head reads: position × lane × unit.
fn recurrence(packed: &Packed, batch: &Batch) -> Result<Tensor> {
    let (shape, device) = (packed.shape, packed.weights.device());
    let size = (batch.lanes, shape.hidden);
    let input_weight = packed.part(Part::InputWeight(0))?.t()?;
    let input_table = input_weight
        .broadcast_add(&packed.part(Part::InputBias(0))?)?
        .contiguous()?;
    let hidden_weight = packed.part(Part::HiddenWeight(0))?.t()?;
    let hidden_bias = packed.part(Part::HiddenBias(0))?;
    let peepholes = shape
        .peepholes
        .then(|| packed.part(Part::Peepholes))
        .transpose()?;
    let centroids = packed.centroids()?;
    let symbols = Tensor::from_slice(&batch.symbols, (batch.positions, batch.lanes), device)?;

    let mut fresh = packed.part(Part::Start)?.broadcast_as(size)?.contiguous()?;
    let mut memory = Tensor::zeros(size, DType::F32, device)?;
    let mut features = Vec::new();
    for position in 0..batch.positions {
        fresh = batch.shaken(fresh, position)?;
        let hidden = packed.mixed(&fresh, centroids.as_ref())?;
        features.push(if shape.controller {
            fresh.clone()
        } else {
            hidden.clone()
        });
        if position + 1 < batch.positions {
            let input = input_table.index_select(&symbols.get(position)?, 0)?;
            let recurrent = hidden.matmul(&hidden_weight)?.broadcast_add(&hidden_bias)?;
            fresh = match shape.cell {
                Cell::Gru => gru(&input, &recurrent, &hidden)?,
                Cell::Lstm => lstm(&(input + recurrent)?, peepholes.as_ref(), &mut memory)?,
                Cell::Tanh => (input + recurrent)?.tanh()?,
                Cell::Relu | Cell::Attention => unreachable!("no such cell is trained"),
            };
        }
    }
    Tensor::stack(&features, 0)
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
