//! The Transformer of `network::transformer` in ordinary candle operations.

use candle_core::{D, Device, Result, Tensor};
use candle_nn::ops::softmax;

use super::packed::Packed;
use crate::backend::batch::Batch;
use crate::network::transformer::decoder::Input;
use crate::network::transformer::positions::{deberta_rows, wave};
use crate::network::transformer::{HEADS, NORM_FLOOR};
use crate::network::{Part, Positions, Shape};

/// A layer's weights, and its keys and values so far: lane × head × position × unit.
struct CandleBlock {
    shape: Shape,
    qkv: Tensor,
    biases: Option<Tensor>,
    /// DeBERTa's queries and keys: 2 × head × row × unit.
    relative: Option<Tensor>,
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
        .map(|layer| CandleBlock::new(packed, layer))
        .collect::<Result<Vec<_>>>()?;
    let mut run = |mut residual: Tensor| {
        for block in &mut blocks {
            residual = block.forward(&residual)?;
        }
        normalised(&residual)
    };
    let embedded = embed(packed, batch)?;
    if !shape.carries {
        return run(embedded);
    }
    // Each position needs what the last one carries, so they go one at a time, through the cache.
    let carry = packed.part(Part::Carry)?;
    let centroids = packed.centroids()?;
    let mut carried: Option<Tensor> = None;
    let mut features = Vec::new();
    for position in 0..batch.positions {
        let mut token = embedded.narrow(0, position, 1)?;
        if let Some(carried) = &carried {
            token = (token + carried.unsqueeze(0)?)?;
        }
        let feature = run(token)?;
        let noise = Tensor::from_vec(
            batch.noise_at(position, 0, shape.hidden),
            ((), batch.lanes),
            carry.device(),
        )?;
        let mut cell_output = (linear(&feature, &carry)?.squeeze(0)?.tanh()? + noise.t()?)?;
        if let Some(centroids) = &centroids {
            let scores = (cell_output.matmul(&centroids.t()?)? / f64::from(packed.temperature))?;
            cell_output = softmax(&scores, D::Minus1)?.matmul(centroids)?;
        }
        carried = Some(cell_output);
        features.push(feature);
    }
    Tensor::cat(&features, 0)
}

fn embed(packed: &Packed, batch: &Batch) -> Result<Tensor> {
    let shape = packed.shape;
    let table = packed.part(Part::Embedding)?;
    let inputs: Vec<_> = (0..batch.positions)
        .flat_map(|position| (0..batch.lanes).map(move |lane| batch.input(shape, position, lane)))
        .collect();
    let rows = |table: &Tensor, row: &dyn Fn(&Input) -> u32| {
        table.index_select(
            &Tensor::from_iter(inputs.iter().map(row), table.device())?,
            0,
        )
    };
    let mut embedded = rows(&table, &|input| input.row)?;
    if shape.controller {
        let blank = table.narrow(0, 0, 1)?.zeros_like()?;
        let none = table.dim(0)? as u32;
        let table = Tensor::cat(&[&table, &blank], 0)?;
        embedded = (embedded + rows(&table, &|input| input.action_row.unwrap_or(none))?)?;
    }
    if shape.positions.has_table() {
        embedded = (embedded + rows(&packed.part(Part::Places)?, &|input| input.place)?)?;
    }
    let embedded = embedded.reshape((batch.positions, batch.lanes, shape.hidden))?;
    match shape.positions {
        Positions::Sinusoidal => embedded
            .broadcast_add(&waves(batch.positions, shape.hidden, table.device())?.unsqueeze(1)?),
        _ => Ok(embedded),
    }
}

fn waves(positions: usize, size: usize, device: &Device) -> Result<Tensor> {
    let waves = (0..positions).flat_map(|position| wave(position, size));
    Tensor::from_iter(waves, device)?.reshape((positions, size))
}

/// candle's own `rope` has no backward pass.
fn rotated(heads: &Tensor) -> Result<Tensor> {
    let (lanes, _, positions, size) = heads.dims4()?;
    let pairs = heads
        .reshape((lanes, HEADS, positions, (), 2))?
        .chunk(2, 4)?;
    let waves = waves(positions, size, heads.device())?
        .reshape((positions, (), 2))?
        .chunk(2, 2)?;
    let sine = &waves[0];
    let cosine = &waves[1];
    let x = (pairs[0].broadcast_mul(cosine)? - pairs[1].broadcast_mul(sine)?)?;
    let y = (pairs[0].broadcast_mul(sine)? + pairs[1].broadcast_mul(cosine)?)?;
    Tensor::cat(&[x, y], 4)?.reshape(heads.shape())
}

/// DeBERTa's content-to-position and position-to-content terms.
fn disentangled(queries: &Tensor, keys: &Tensor, relative: &Tensor) -> Result<Tensor> {
    let (lanes, _, count, _) = queries.dims4()?;
    let pick = |content: &Tensor, places: Tensor, row: &dyn Fn(usize, usize) -> usize| {
        let rows = (0..count * count).map(|cell| row(cell / count, cell % count) as u32);
        let rows = Tensor::from_iter(rows, content.device())?.reshape((count, count))?;
        let rows = rows
            .broadcast_as((lanes, HEADS, count, count))?
            .contiguous()?;
        content.broadcast_matmul(&places.t()?)?.gather(&rows, 3)
    };
    let rows = |query: usize, key| deberta_rows(query.saturating_sub(key));
    let to_place = pick(queries, relative.get(1)?, &|query, key| rows(query, key).0)?;
    // `gather` needs its gradient contiguous, which a transpose's is not.
    let from_place =
        pick(keys, relative.get(0)?, &|key, query| rows(query, key).1)?.affine(1.0, 0.0)?;
    to_place + from_place.t()?
}

fn linear(values: &Tensor, weights: &Tensor) -> Result<Tensor> {
    let (positions, lanes, width) = values.dims3()?;
    values
        .reshape((positions * lanes, width))?
        .matmul(&weights.t()?)?
        .reshape((positions, lanes, ()))
}

/// candle's own `rms_norm` has no backward pass.
pub(crate) fn rms_norm(values: &Tensor, floor: f64) -> Result<Tensor> {
    values.broadcast_div(&(values.sqr()?.mean_keepdim(D::Minus1)? + floor)?.sqrt()?)
}

pub(super) fn normalised(values: &Tensor) -> Result<Tensor> {
    rms_norm(values, NORM_FLOOR.into())
}

impl CandleBlock {
    fn new(packed: &Packed, layer: usize) -> Result<Self> {
        let relative = || {
            let rows = packed
                .part(Part::Relative)?
                .matmul(&packed.part(Part::RelativeQk(layer))?.t()?)?;
            rows.reshape((rows.dim(0)?, 2, HEADS, ()))?
                .permute((1, 2, 0, 3))?
                .contiguous()
        };
        Ok(Self {
            shape: *packed.shape,
            qkv: packed.part(Part::Qkv(layer))?,
            biases: packed
                .shape
                .biases(layer)
                .map(|part| packed.part(part))
                .transpose()?,
            relative: (packed.shape.positions == Positions::Deberta)
                .then(relative)
                .transpose()?,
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

    fn forward(&mut self, residual: &Tensor) -> Result<Tensor> {
        let residual = (residual + linear(&self.attend(&normalised(residual)?)?, &self.project)?)?;
        let expanded = linear(&normalised(&residual)?, &self.expand)?
            .broadcast_add(&self.expand_bias)?
            .relu()?;
        residual + linear(&expanded, &self.contract)?
    }

    fn attend(&mut self, values: &Tensor) -> Result<Tensor> {
        let (new, lanes, width) = values.dims3()?;
        let projected = linear(values, &self.qkv)?
            .reshape((new, lanes, 3, HEADS, ()))?
            .permute((2, 1, 3, 0, 4))?
            .contiguous()?;
        let mut queries = projected.get(0)?;
        let mut keys = projected.get(1)?;
        let mut values = projected.get(2)?;
        if self.shape.positions == Positions::Rotary {
            (queries, keys) = (rotated(&queries)?, rotated(&keys)?);
        }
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
        let mut scores = queries.matmul(&keys.t()?)?;
        if let Some(relative) = &self.relative {
            scores = (scores + disentangled(&queries, &keys, relative)?)?;
        }
        let scores = (scores / ((width / HEADS * self.shape.positions.terms()) as f64).sqrt())?;
        let weights = softmax(&scores.broadcast_add(&self.biases(new, all)?)?, D::Minus1)?;
        weights
            .matmul(&values)?
            .permute((2, 0, 1, 3))?
            .reshape((new, lanes, width))
    }

    /// Head × query × key, for the last `new` of `all` positions. Keys outside the window get a
    /// large negative bias.
    fn biases(&self, new: usize, all: usize) -> Result<Tensor> {
        let device = self.qkv.device();
        let columns = self.shape.bias_columns();
        let cell = |query: usize, key| match query
            .checked_sub(key)
            .filter(|&offset| offset < self.window)
        {
            Some(offset) => (columns[offset.min(columns.len() - 1)] as u32, 0f32),
            None => (0, -1e9),
        };
        let (offsets, mask): (Vec<_>, Vec<_>) = (all - new..all)
            .flat_map(|query| (0..all).map(move |key| cell(query, key)))
            .unzip();
        let mask = Tensor::from_vec(mask, (new, all), device)?;
        let Some(biases) = &self.biases else {
            return Ok(mask);
        };
        biases
            .index_select(&Tensor::new(offsets, device)?, 1)?
            .reshape((HEADS, new, all))?
            .broadcast_add(&mask)
    }
}
