//! The linear recurrences of `network::recurrent::linear` in ordinary candle operations.
//!
//! Gates and readouts are found for all positions at once. Only the state goes step by step.

use candle_core::{D, Result, Tensor};
use candle_nn::ops::sigmoid;

use super::packed::Packed;
use super::transformer::normalised;
use crate::backend::batch::Batch;
use crate::network::recurrent::linear::{KEY_FLOOR, SYMBOL_GAIN, Update, span};
use crate::network::{HEAD_SIZE, Linear, Part, Shape};
use crate::word::Symbol;

/// What the head reads: position and lane × unit.
pub(super) fn features(packed: &Packed, batch: &Batch) -> Result<Tensor> {
    let shape = packed.shape;
    let marks = vec![shape.symbols as Symbol; batch.lanes];
    let read = &batch.symbols[..batch.symbols.len() - batch.lanes];
    let tokens = packed.one_hot(&[&marks, read].concat(), shape.symbols + 1)?;
    let mut readout: Option<Tensor> = None;
    for layer in 0..shape.layers {
        let table = (packed.part(Part::SymbolGates(layer))? * f64::from(SYMBOL_GAIN))?;
        let mut sums = tokens.matmul(&table.t()?)?;
        if let Some(below) = &readout {
            sums = (sums + below.matmul(&packed.part(Part::InputGates(layer))?.t()?)?)?;
        }
        let sums = sums.reshape((batch.positions, batch.lanes, ()))?;
        let start = packed.part(Part::StartMemory)?.get(layer)?;
        let outputs = match shape.cell.linear().expect("a linear cell") {
            Linear::Diagonal => diagonal(shape, &sums, start)?,
            Linear::Delta => delta(shape, &sums, &start)?,
        };
        let outputs = normalised(&Tensor::cat(&outputs, 0)?)?;
        let sums = packed.affine(&outputs, Part::Readout(layer), Part::ReadoutBias(layer))?;
        readout = Some(sums.relu()?);
    }
    Ok(readout.expect("a network has a layer"))
}

/// `1 − a`, or `β`.
fn strength(shape: &Shape, sums: &Tensor) -> Result<Tensor> {
    sigmoid(sums)? * f64::from(span(shape))
}

/// Each position's output: lane × unit.
fn diagonal(shape: &Shape, sums: &Tensor, mut state: Tensor) -> Result<Vec<Tensor>> {
    let a = (1.0 - strength(shape, &sums.narrow(2, 0, shape.hidden)?)?)?;
    let b = sums.narrow(2, shape.hidden, shape.hidden)?;
    let step = |position| {
        state = (a.get(position)?.broadcast_mul(&state)? + b.get(position)?)?;
        Ok(state.clone())
    };
    (0..sums.dim(0)?).map(step).collect()
}

/// Each position's output: lane × unit. The state is lane × head × value × key.
fn delta(shape: &Shape, sums: &Tensor, start: &Tensor) -> Result<Vec<Tensor>> {
    let (positions, lanes, _) = sums.dims3()?;
    let heads = shape.hidden / HEAD_SIZE;
    let gate = |first, values, keys| {
        let rows = sums.narrow(2, first, heads * values * keys)?;
        rows.reshape((positions, lanes, heads, values, keys))
    };
    let queries = gate(0, 1, HEAD_SIZE)?;
    let mut updates = Vec::new();
    for step in 0..shape.delta_steps {
        let rows = Update::at(shape, 0, step, 1);
        let keys = gate(rows.key, 1, HEAD_SIZE)?;
        let lengths = (keys.sqr()?.sum_keepdim(D::Minus1)? + f64::from(KEY_FLOOR))?.sqrt()?;
        updates.push((
            keys.broadcast_div(&lengths)?,
            gate(rows.value, HEAD_SIZE, 1)?,
            strength(shape, &gate(rows.beta, 1, 1)?)?,
        ));
    }
    let recall = |state: &Tensor, key: &Tensor| state.broadcast_mul(key)?.sum_keepdim(D::Minus1);
    let mut state = start.reshape((1, heads, HEAD_SIZE, HEAD_SIZE))?;
    let step = |position| {
        for (keys, values, betas) in &updates {
            let key = keys.get(position)?;
            let error = (values.get(position)? - recall(&state, &key)?)?;
            let written = error.broadcast_mul(&betas.get(position)?)?;
            state = state.broadcast_add(&written.broadcast_mul(&key)?)?;
        }
        recall(&state, &queries.get(position)?)?.reshape((lanes, shape.hidden))
    };
    (0..positions).map(step).collect()
}
