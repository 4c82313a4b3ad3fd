//! One backward step of each cell.
//!
//! Each kernel replaces the activations in `rows` by their sums' gradients.

use pulp::{Arch, Simd};

use crate::network::lanes::{Lanes, offsets};
use crate::network::recurrent::cell::{peepholes, quarters};
use crate::network::{Cell, FirstOrder};

pub(super) struct BackwardStep<'a> {
    /// The gradient of the cell's output.
    pub(super) cell_output: &'a [f32],
    /// A GRU's hidden vector, replaced by the gradient that bypasses the gates.
    pub(super) hidden: &'a mut [f32],
    /// An LSTM's cell state before the step, then after it.
    pub(super) memories: [&'a [f32]; 2],
    /// The cell state's gradient, updated in place.
    pub(super) memory: &'a mut [f32],
    pub(super) peepholes: &'a [f32],
    pub(super) peephole_gradient: &'a mut [f32],
    pub(super) lanes: usize,
}

#[pulp::with_simd(cell = Arch::new())]
#[inline(always)]
pub(super) fn cell_with<S: Simd>(simd: S, kind: Cell, rows: &mut [f32], step: BackwardStep<'_>) {
    match kind.first_order().expect("a first-order cell") {
        FirstOrder::Gru => gru(simd, rows, step.cell_output, step.hidden),
        FirstOrder::Lstm => lstm(simd, rows, step),
        FirstOrder::Tanh => {
            for at in offsets::<S>(step.cell_output.len()) {
                let value = Lanes::load(simd, rows, at);
                (Lanes::load(simd, step.cell_output, at) * (value * value).complement())
                    .store(rows, at);
            }
        }
        FirstOrder::Relu => {
            for (value, &incoming) in rows.iter_mut().zip(step.cell_output) {
                *value = if *value > 0.0 { incoming } else { 0.0 };
            }
        }
    }
}

#[inline(always)]
fn gru<S: Simd>(simd: S, rows: &mut [f32], cell_output: &[f32], hidden: &mut [f32]) {
    let [candidate, reset, update, recurrent] = quarters(rows, cell_output.len());
    for at in offsets::<S>(cell_output.len()) {
        let r = Lanes::load(simd, reset, at);
        let z = Lanes::load(simd, update, at);
        let n = Lanes::load(simd, candidate, at);
        let incoming = Lanes::load(simd, cell_output, at);
        let replaced = incoming * z.complement();
        let d_candidate = replaced * (n * n).complement();
        let d_recurrent = d_candidate * r;
        (d_recurrent * Lanes::load(simd, recurrent, at) * r.complement()).store(reset, at);
        (replaced * z * (Lanes::load(simd, hidden, at) - n)).store(update, at);
        d_candidate.store(candidate, at);
        d_recurrent.store(recurrent, at);
        (incoming * z).store(hidden, at);
    }
}

#[inline(always)]
fn lstm<S: Simd>(simd: S, rows: &mut [f32], step: BackwardStep<'_>) {
    let size = step.cell_output.len();
    let units = step.cell_output.len() / step.lanes;
    let [input, forget, candidate, output] = quarters(rows, size);
    for unit in 0..units {
        let [to_input, to_forget, to_output] = peepholes(simd, step.peepholes, unit);
        let mut sums = [Lanes::splat(simd, 0.0); 3];
        for lane in offsets::<S>(step.lanes) {
            let at = unit * step.lanes + lane;
            let i = Lanes::load(simd, input, at);
            let f = Lanes::load(simd, forget, at);
            let g = Lanes::load(simd, candidate, at);
            let o = Lanes::load(simd, output, at);
            let before = Lanes::load(simd, step.memories[0], at);
            let after = Lanes::load(simd, step.memories[1], at);
            let squashed = after.tanh();
            let shown = Lanes::load(simd, step.cell_output, at) * o;
            let d_output = shown * squashed * o.complement();
            let d_after = shown * (squashed * squashed).complement()
                + d_output.mul_add(to_output, Lanes::load(simd, step.memory, at));
            let d_input = d_after * g * i * i.complement();
            let d_forget = d_after * before * f * f.complement();
            d_input.store(input, at);
            d_forget.store(forget, at);
            (d_after * i * (g * g).complement()).store(candidate, at);
            d_output.store(output, at);
            d_input
                .mul_add(to_input, d_forget.mul_add(to_forget, d_after * f))
                .store(step.memory, at);
            sums[0] = d_input.mul_add(before, sums[0]);
            sums[1] = d_forget.mul_add(before, sums[1]);
            sums[2] = d_output.mul_add(after, sums[2]);
        }
        for (row, sum) in step.peephole_gradient.chunks_exact_mut(units).zip(sums) {
            row[unit] += sum.sum();
        }
    }
}

/// Replaces the gradient of `mixture = softmax(scale × scores)` by that of the scores.
#[pulp::with_simd(softmax = Arch::new())]
#[inline(always)]
pub(super) fn softmax_with<S: Simd>(
    simd: S,
    mixture: &[f32],
    gradient: &mut [f32],
    lanes: usize,
    scale: f32,
) {
    let scale = Lanes::splat(simd, scale);
    for lane in offsets::<S>(lanes) {
        let mut mean = Lanes::splat(simd, 0.0);
        for (weights, row) in mixture
            .chunks_exact(lanes)
            .zip(gradient.chunks_exact(lanes))
        {
            mean = Lanes::load(simd, weights, lane).mul_add(Lanes::load(simd, row, lane), mean);
        }
        for (weights, row) in mixture
            .chunks_exact(lanes)
            .zip(gradient.chunks_exact_mut(lanes))
        {
            let value = Lanes::load(simd, weights, lane) * (Lanes::load(simd, row, lane) - mean);
            (value * scale).flushed().store(row, lane);
        }
    }
}

/// Adds `scale × values` to `out`.
#[pulp::with_simd(add_scaled = Arch::new())]
#[inline(always)]
pub(super) fn add_scaled_with<S: Simd>(simd: S, values: &[f32], scale: f32, out: &mut [f32]) {
    let scale = Lanes::splat(simd, scale);
    for at in offsets::<S>(out.len()) {
        Lanes::load(simd, values, at)
            .mul_add(scale, Lanes::load(simd, out, at))
            .store(out, at);
    }
}
