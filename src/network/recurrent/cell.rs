//! One forward step of each cell, shared by inference and training.
//!
//! Buffers are feature × word, so that gates and softmax run down the vector lanes. Each kernel
//! leaves its activations in `rows`, where the backward pass finds them.

use pulp::{Arch, Simd};

use crate::network::lanes::{Lanes, offsets};
use crate::network::{Cell, FirstOrder, Part, Shape};

/// What each symbol adds to the cell rows of `layer`, both biases included: one row per symbol.
/// Layers above the first read no symbol, and get one row of biases.
pub(crate) fn input_table(shape: &Shape, weights: &[f32], layer: usize) -> Vec<f32> {
    let part = |part| &weights[shape.range(part)];
    let mut biases = vec![0.0; shape.input_only_rows()];
    biases.extend_from_slice(part(Part::HiddenBias(layer)));
    for (row, bias) in part(Part::InputBias(layer)).iter().enumerate() {
        biases[shape.input_row(row)] += bias;
    }
    if layer > 0 {
        return biases;
    }
    let embedding = part(Part::Embedding);
    let input_weight = part(Part::InputWeight(0));
    let mut table = biases.repeat(shape.symbols);
    for (symbol, entry) in table.chunks_mut(biases.len()).enumerate() {
        let vector = &embedding[symbol * shape.embedding..][..shape.embedding];
        for (row, weights) in input_weight.chunks(shape.input_width(0)).enumerate() {
            entry[shape.input_row(row)] += match shape.embedding {
                0 => weights[symbol],
                _ => weights.iter().zip(vector).map(|(w, x)| w * x).sum(),
            };
        }
    }
    table
}

/// What one step reads and writes, beside its rows.
pub(crate) struct ForwardStep<'a> {
    pub(crate) peepholes: &'a [f32],
    /// Read by a GRU alone.
    pub(crate) hidden: &'a [f32],
    /// An LSTM's cell state, updated in place.
    pub(crate) memory: &'a mut [f32],
    pub(crate) out: &'a mut [f32],
    pub(crate) lanes: usize,
}

/// Cuts `rows` into four equal blocks.
#[inline(always)]
pub(crate) fn quarters(rows: &mut [f32], size: usize) -> [&mut [f32]; 4] {
    let (first, rest) = rows.split_at_mut(size);
    let (second, rest) = rest.split_at_mut(size);
    let (third, rest) = rest.split_at_mut(size);
    [first, second, third, &mut rest[..size]]
}

/// A unit's three peephole weights, or zeros in an LSTM that has none.
#[inline(always)]
pub(crate) fn peepholes<S: Simd>(simd: S, weights: &[f32], unit: usize) -> [Lanes<S>; 3] {
    let weight = |gate| {
        weights
            .get(gate * (weights.len() / 3) + unit)
            .copied()
            .unwrap_or(0.0)
    };
    [
        Lanes::splat(simd, weight(0)),
        Lanes::splat(simd, weight(1)),
        Lanes::splat(simd, weight(2)),
    ]
}

#[pulp::with_simd(forward = Arch::new())]
#[inline(always)]
pub(crate) fn forward_with<S: Simd>(simd: S, cell: Cell, rows: &mut [f32], step: ForwardStep<'_>) {
    let cell = cell.first_order().expect("a first-order cell");
    match cell {
        FirstOrder::Gru => gru(simd, rows, step.hidden, step.out),
        FirstOrder::Lstm => lstm(simd, rows, step),
        FirstOrder::Tanh | FirstOrder::Relu => {
            for at in offsets::<S>(step.out.len()) {
                let sum = Lanes::load(simd, rows, at);
                let value = if cell == FirstOrder::Tanh {
                    sum.tanh()
                } else {
                    sum.max(Lanes::splat(simd, 0.0))
                };
                value.store(rows, at);
                value.store(step.out, at);
            }
        }
    }
}

#[inline(always)]
fn gru<S: Simd>(simd: S, rows: &mut [f32], hidden: &[f32], out: &mut [f32]) {
    let size = out.len();
    let [candidate, reset, update, recurrent] = quarters(rows, size);
    // Short loops keep more independent vectors in flight than one long one.
    sigmoid(simd, reset);
    sigmoid(simd, update);
    for at in offsets::<S>(size) {
        let r = Lanes::load(simd, reset, at);
        let from_hidden = Lanes::load(simd, recurrent, at);
        let n = r
            .mul_add(from_hidden, Lanes::load(simd, candidate, at))
            .tanh();
        n.store(candidate, at);
        Lanes::load(simd, update, at)
            .mul_add(Lanes::load(simd, hidden, at) - n, n)
            .store(out, at);
    }
}

#[inline(always)]
fn sigmoid<S: Simd>(simd: S, values: &mut [f32]) {
    for at in offsets::<S>(values.len()) {
        Lanes::load(simd, values, at).sigmoid().store(values, at);
    }
}

#[inline(always)]
fn lstm<S: Simd>(simd: S, rows: &mut [f32], step: ForwardStep<'_>) {
    let [input, forget, candidate, output] = quarters(rows, step.out.len());
    for unit in 0..step.out.len() / step.lanes {
        let [to_input, to_forget, to_output] = peepholes(simd, step.peepholes, unit);
        for lane in offsets::<S>(step.lanes) {
            let at = unit * step.lanes + lane;
            let c = Lanes::load(simd, step.memory, at);
            let i = to_input.mul_add(c, Lanes::load(simd, input, at)).sigmoid();
            let f = to_forget
                .mul_add(c, Lanes::load(simd, forget, at))
                .sigmoid();
            let g = Lanes::load(simd, candidate, at).tanh();
            i.store(input, at);
            f.store(forget, at);
            g.store(candidate, at);
            f.mul_add(c, i * g).store(step.memory, at);
        }
        for lane in offsets::<S>(step.lanes) {
            let at = unit * step.lanes + lane;
            let c = Lanes::load(simd, step.memory, at);
            let o = to_output
                .mul_add(c, Lanes::load(simd, output, at))
                .sigmoid();
            o.store(output, at);
            (o * c.tanh()).store(step.out, at);
        }
    }
}

/// Replaces each word's scores by the softmax of `scale` times them.
#[pulp::with_simd(softmax = Arch::new())]
#[inline(always)]
pub(crate) fn softmax_with<S: Simd>(simd: S, scores: &mut [f32], lanes: usize, scale: f32) {
    let scale = Lanes::splat(simd, scale);
    for lane in offsets::<S>(lanes) {
        let mut largest = Lanes::load(simd, scores, lane);
        for row in scores.chunks_exact(lanes) {
            largest = largest.max(Lanes::load(simd, row, lane));
        }
        let mut total = Lanes::splat(simd, 0.0);
        for row in scores.chunks_exact_mut(lanes) {
            let weight = ((Lanes::load(simd, row, lane) - largest) * scale).exp();
            weight.store(row, lane);
            total = total + weight;
        }
        let share = Lanes::splat(simd, 1.0) / total;
        for row in scores.chunks_exact_mut(lanes) {
            (Lanes::load(simd, row, lane) * share).store(row, lane);
        }
    }
}

/// Copies each of `values` along a row of `out`.
pub(crate) fn broadcast(values: &[f32], out: &mut [f32], lanes: usize) {
    for (row, &value) in out.chunks_exact_mut(lanes).zip(values) {
        row.fill(value);
    }
}
