//! The Transformer of `network::transformer` in candle, for training.

use candle_core::{D, Result, Tensor};
use candle_nn::ops::softmax;

use super::batch::Batch;
use super::plain::Packed;
use crate::network::Part;
use crate::network::transformer::{HEADS, NORM_FLOOR};
use crate::task::UNLABELLED;

/// A layer's weights, and its keys and values so far: lane × head × position × unit.
struct Block {
    qkv: Tensor,
    offsets: Tensor,
    project: Tensor,
    expand: Tensor,
    expand_bias: Tensor,
    contract: Tensor,
    window: usize,
    cache: Option<(Tensor, Tensor)>,
}

/// What the head reads: position × lane × unit.
pub(super) fn features(packed: &Packed, batch: &Batch) -> Result<Tensor> {
    let shape = packed.shape;
    let mut blocks = (0..shape.layers)
        .map(|layer| Block::new(packed, layer))
        .collect::<Result<Vec<_>>>()?;
    let mut run = |stream: Tensor| {
        normalised(
            &blocks
                .iter_mut()
                .try_fold(stream, |stream, block| block.forward(&stream))?,
        )
    };
    let embedded = embed(packed, batch)?;
    if !shape.carries {
        return run(embedded);
    }
    // Each position needs what the last one carries, so they go one at a time, through the cache.
    let (carry, centroids) = (packed.part(Part::Carry)?, packed.centroids()?);
    let (mut carried, mut features) = (None, Vec::new());
    for position in 0..batch.positions {
        let token = embedded.narrow(0, position, 1)?;
        let feature = run(carried.iter().try_fold(token, |token, carried: &Tensor| {
            token + carried.unsqueeze(0)?
        })?)?;
        let fresh = batch.shaken(linear(&feature, &carry)?.squeeze(0)?.tanh()?, position)?;
        carried = Some(packed.mixed(&fresh, centroids.as_ref())?);
        features.push(feature);
    }
    Tensor::cat(&features, 0)
}

/// A controller sees the tutor's last action here, and its own once it runs.
fn embed(packed: &Packed, batch: &Batch) -> Result<Tensor> {
    let (shape, lanes) = (packed.shape, batch.lanes);
    let (table, count) = (packed.part(Part::Embedding)?, batch.symbols.len());
    let delayed =
        |values: &[u32], first| [&vec![first; lanes][..], &values[..count - lanes]].concat();
    let rows = |rows: Vec<u32>| table.index_select(&Tensor::new(rows, table.device())?, 0);
    let mut embedded = rows(delayed(&batch.symbols, shape.symbols as u32))?;
    if shape.controller {
        let row = |action| {
            if action == UNLABELLED {
                (0, 0f32)
            } else {
                (shape.symbols as u32 + 1 + action, 1.0)
            }
        };
        let (actions, present): (Vec<_>, Vec<_>) = delayed(&batch.targets, UNLABELLED)
            .into_iter()
            .map(row)
            .unzip();
        embedded = (embedded
            + rows(actions)?.broadcast_mul(&Tensor::from_vec(
                present,
                (count, 1),
                table.device(),
            )?)?)?;
    }
    embedded.reshape((batch.positions, lanes, shape.hidden))
}

fn linear(values: &Tensor, weights: &Tensor) -> Result<Tensor> {
    let (positions, lanes, width) = values.dims3()?;
    values
        .reshape((positions * lanes, width))?
        .matmul(&weights.t()?)?
        .reshape((positions, lanes, ()))
}

/// candle's own `rms_norm` has no backward pass.
fn normalised(values: &Tensor) -> Result<Tensor> {
    values.broadcast_div(&(values.sqr()?.mean_keepdim(D::Minus1)? + f64::from(NORM_FLOOR))?.sqrt()?)
}

impl Block {
    fn new(packed: &Packed, layer: usize) -> Result<Self> {
        Ok(Self {
            qkv: packed.part(Part::Qkv(layer))?,
            offsets: packed.part(Part::Offsets(layer))?,
            project: packed.part(Part::Project(layer))?,
            expand: packed.part(Part::Expand(layer))?,
            expand_bias: packed.part(Part::ExpandBias(layer))?,
            contract: packed.part(Part::Contract(layer))?,
            window: if packed.shape.window == 0 {
                usize::MAX
            } else {
                packed.shape.window
            },
            cache: None,
        })
    }

    fn forward(&mut self, stream: &Tensor) -> Result<Tensor> {
        let stream = (stream + linear(&self.attend(&normalised(stream)?)?, &self.project)?)?;
        let wide = linear(&normalised(&stream)?, &self.expand)?
            .broadcast_add(&self.expand_bias)?
            .relu()?;
        stream + linear(&wide, &self.contract)?
    }

    fn attend(&mut self, values: &Tensor) -> Result<Tensor> {
        let (new, lanes, width) = values.dims3()?;
        let projected = linear(values, &self.qkv)?
            .reshape((new, lanes, 3, HEADS, ()))?
            .permute((2, 1, 3, 0, 4))?
            .contiguous()?;
        let (queries, mut keys, mut values) =
            (projected.get(0)?, projected.get(1)?, projected.get(2)?);
        if let Some((old_keys, old_values)) = &self.cache {
            keys = Tensor::cat(&[old_keys, &keys], 2)?.contiguous()?;
            values = Tensor::cat(&[old_values, &values], 2)?.contiguous()?;
        }
        let all = keys.dim(2)?;
        let kept = all.min(self.window - 1);
        if kept > 0 {
            self.cache = Some((
                keys.narrow(2, all - kept, kept)?,
                values.narrow(2, all - kept, kept)?,
            ));
        }
        let scores = (queries.matmul(&keys.t()?)? / ((width / HEADS) as f64).sqrt())?;
        let weights = softmax(&scores.broadcast_add(&self.biases(new, all)?)?, D::Minus1)?;
        weights
            .matmul(&values)?
            .permute((2, 0, 1, 3))?
            .reshape((new, lanes, width))
    }

    /// Head × query × key, for the last `new` of `all` positions; far below zero outside the window.
    fn biases(&self, new: usize, all: usize) -> Result<Tensor> {
        let (device, farthest) = (self.offsets.device(), self.offsets.dim(1)? - 1);
        let cell = |query: usize, key| match query
            .checked_sub(key)
            .filter(|&offset| offset < self.window)
        {
            Some(offset) => (offset.min(farthest) as u32, 0f32),
            None => (0, -1e9),
        };
        let (offsets, mask): (Vec<_>, Vec<_>) = (all - new..all)
            .flat_map(|query| (0..all).map(move |key| cell(query, key)))
            .unzip();
        let biases = self
            .offsets
            .index_select(&Tensor::new(offsets, device)?, 1)?;
        biases
            .broadcast_add(&Tensor::new(mask, device)?)?
            .reshape((HEADS, new, all))
    }
}
