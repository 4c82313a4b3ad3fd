//! Recurrent networks in candle, any number at once: the first dimension of every tensor is the network.

use candle_core::{D, DType, Result, Tensor};
use candle_nn::ops::{sigmoid, softmax};

use super::batch::Batch;
use super::plain::Packed;
use crate::network::{Cell, Part};

/// One network's batch, and how many of the shape's centroids it really has.
pub(super) type Member<'a> = (&'a Batch, usize);

/// What the heads read: network × position and lane × unit. Shorter batches are padded.
pub(super) fn features(packed: &Packed, members: &[Member], positions: usize) -> Result<Tensor> {
    let (shape, hidden_weight) = (packed.shape, packed.part(Part::HiddenWeight(0))?.t()?);
    let (device, lanes) = (hidden_weight.device(), members[0].0.lanes);
    let size = (members.len(), lanes, shape.hidden);
    let row = |part| packed.part(part)?.unsqueeze(1);
    let input_table = packed
        .part(Part::InputWeight(0))?
        .t()?
        .broadcast_add(&row(Part::InputBias(0))?)?
        .flatten_to(1)?;
    let hidden_bias = row(Part::HiddenBias(0))?;
    let peepholes = shape
        .peepholes
        .then(|| packed.part(Part::Peepholes))
        .transpose()?;
    let centroids = packed.centroids()?;
    let absent = members.iter().flat_map(|&(_, own)| {
        (0..shape.centroids).map(move |index| if index < own { 0.0 } else { -1e9f32 })
    });
    let absent = (shape.centroids > 0)
        .then(|| Tensor::from_iter(absent, device)?.reshape((members.len(), 1, ())))
        .transpose()?;

    let mut fresh = packed.part(Part::Start)?.broadcast_as(size)?.contiguous()?;
    let mut memory = Tensor::zeros(size, DType::F32, device)?;
    let mut features = Vec::new();
    for position in 0..positions {
        if members.iter().any(|(batch, _)| batch.noise.is_some()) {
            let noise: Vec<_> = members
                .iter()
                .map(|(batch, _)| batch.noise_at(position, shape.hidden))
                .collect();
            fresh = (fresh
                + Tensor::from_vec(noise.concat(), (size.0, size.2, size.1), device)?.t()?)?;
        }
        let mut hidden = fresh.clone();
        if let (Some(centroids), Some(absent)) = (&centroids, &absent) {
            let scores = (fresh.matmul(&centroids.t()?)? / f64::from(packed.temperature))?;
            hidden = softmax(&scores.broadcast_add(absent)?, D::Minus1)?.matmul(centroids)?;
        }
        features.push(if shape.controller {
            fresh.clone()
        } else {
            hidden.clone()
        });
        if position + 1 < positions {
            let rows = members.iter().enumerate().flat_map(|(index, (batch, _))| {
                (0..lanes).map(move |lane| {
                    (index * shape.symbols) as u32
                        + batch.symbols.get(position * lanes + lane).unwrap_or(&0)
                })
            });
            let input = input_table
                .index_select(&Tensor::from_iter(rows, device)?, 0)?
                .reshape((size.0, lanes, ()))?;
            let recurrent = hidden.matmul(&hidden_weight)?.broadcast_add(&hidden_bias)?;
            fresh = match shape.cell {
                Cell::Gru => gru(&input, &recurrent, &hidden)?,
                Cell::Lstm => lstm(&(input + recurrent)?, peepholes.as_ref(), &mut memory)?,
                Cell::Tanh => (input + recurrent)?.tanh()?,
                Cell::Relu | Cell::Attention => unreachable!("no such cell is trained"),
            };
        }
    }
    Tensor::cat(&features, 1)
}

fn gru(input: &Tensor, recurrent: &Tensor, hidden: &Tensor) -> Result<Tensor> {
    let (input, recurrent) = (input.chunk(3, 2)?, recurrent.chunk(3, 2)?);
    let reset = sigmoid(&(&input[0] + &recurrent[0])?)?;
    let keep = sigmoid(&(&input[1] + &recurrent[1])?)?;
    let candidate = (&input[2] + (reset * &recurrent[2])?)?.tanh()?;
    &candidate + (keep * (hidden - &candidate)?)?
}

fn lstm(sums: &Tensor, peepholes: Option<&Tensor>, memory: &mut Tensor) -> Result<Tensor> {
    let sums = sums.chunk(4, 2)?;
    let gate = |sum: &Tensor, peephole, memory: &Tensor| match peepholes {
        Some(peepholes) => {
            sigmoid(&(sum + memory.broadcast_mul(&peepholes.narrow(1, peephole, 1)?)?)?)
        }
        None => sigmoid(&sum.contiguous()?),
    };
    let (input, forget) = (gate(&sums[0], 0, memory)?, gate(&sums[1], 1, memory)?);
    *memory = ((forget * &*memory)? + (input * sums[2].tanh()?)?)?;
    gate(&sums[3], 2, memory)? * memory.tanh()?
}
