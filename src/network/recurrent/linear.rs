//! One forward step of a linear recurrence, shared by inference and training.
//!
//! A layer's *gates* come from the symbol and from the layer below, and never from its own state.
//!
//! | cell | gates, in the order of their rows | step | output |
//! |---|---|---|---|
//! | diagonal | `a`, `b` | `h′ = a ⊙ h + b` | `h′` |
//! | delta rule | `q`; for each delta step `k`, `v`, `β` | in each head, `S′ = S + β k (v − Sᵀk)ᵀ` | `S′ᵀq` |
//!
//! The output is divided by its root mean square, and goes through the *readout*, a layer of ReLU
//! units. The next layer or the head reads those. The state is learned, and reads a mark before the
//! first symbol, so that the empty word has an output too.
//!
//! Buffers are feature × lane. A head's `S` is stored by columns.

use pulp::{Arch, Simd};

use crate::network::lanes::{Lanes, WIDEST, offsets};
use crate::network::transformer::NORM_FLOOR;
use crate::network::{HEAD_SIZE, Linear, Part, Shape};
use crate::word::Symbol;

/// A symbol adds this times its weights to the gates' sums. Only a saturated gate keeps a state for
/// long, and without the gain the head would fit the training lengths before any gate got there.
pub(crate) const SYMBOL_GAIN: f32 = 32.0;
/// Added to a key's squared length before its root is taken.
pub(crate) const KEY_FLOOR: f32 = 1e-12;

/// The rows of a buffer of gates. After the gates come the factors that scaled each key to length 1.
pub(crate) fn buffer_rows(shape: &Shape) -> usize {
    shape.gate_rows() + shape.delta_steps * shape.hidden / HEAD_SIZE
}

/// The greatest `1 − a`, or the greatest `β`. The least eigenvalue is 1 less this.
pub(crate) fn span(shape: &Shape) -> f32 {
    if shape.negative_eigenvalues { 2.0 } else { 1.0 }
}

/// Where one head's gates for one delta step begin, in a buffer whose rows are `lanes` long.
#[derive(Clone, Copy)]
pub(crate) struct Update {
    pub(crate) key: usize,
    pub(crate) value: usize,
    pub(crate) beta: usize,
    pub(crate) key_scale: usize,
}

impl Update {
    #[inline(always)]
    pub(crate) fn at(shape: &Shape, head: usize, step: usize, lanes: usize) -> Self {
        let (width, heads) = (shape.hidden, shape.hidden / HEAD_SIZE);
        let first = |step| width + step * (2 * width + heads);
        Self {
            key: (first(step) + head * HEAD_SIZE) * lanes,
            value: (first(step) + width + head * HEAD_SIZE) * lanes,
            beta: (first(step) + 2 * width + head) * lanes,
            key_scale: (first(shape.delta_steps) + step * heads + head) * lanes,
        }
    }
}

/// One number for each unit of a head.
pub(crate) type HeadVector<S> = [Lanes<S>; HEAD_SIZE];

/// The rows of a head's vector, from `at` on.
#[inline(always)]
pub(crate) fn load_head<S: Simd>(
    simd: S,
    buffer: &[f32],
    at: usize,
    lanes: usize,
) -> HeadVector<S> {
    let mut vector = [Lanes::splat(simd, 0.0); HEAD_SIZE];
    for (unit, value) in vector.iter_mut().enumerate() {
        *value = Lanes::load(simd, buffer, at + unit * lanes);
    }
    vector
}

#[inline(always)]
pub(crate) fn store_head<S: Simd>(
    vector: HeadVector<S>,
    buffer: &mut [f32],
    at: usize,
    lanes: usize,
) {
    for (unit, value) in vector.into_iter().enumerate() {
        value.store(buffer, at + unit * lanes);
    }
}

#[inline(always)]
pub(crate) fn dot<S: Simd>(a: &HeadVector<S>, b: &HeadVector<S>) -> Lanes<S> {
    // Two sums hide half of the latency.
    let (mut even, mut odd) = (a[0] * b[0], a[1] * b[1]);
    for pair in 1..HEAD_SIZE / 2 {
        even = a[2 * pair].mul_add(b[2 * pair], even);
        odd = a[2 * pair + 1].mul_add(b[2 * pair + 1], odd);
    }
    even + odd
}

/// Adds `factor × vector` to `total`.
#[inline(always)]
pub(crate) fn add_scaled<S: Simd>(
    total: &mut HeadVector<S>,
    vector: &HeadVector<S>,
    factor: Lanes<S>,
) {
    for unit in 0..HEAD_SIZE {
        total[unit] = vector[unit].mul_add(factor, total[unit]);
    }
}

/// The columns of a [`symbol_table`]: the symbols, the mark that begins a word, and padding.
pub(crate) fn table_columns(shape: &Shape) -> usize {
    (shape.symbols + 1).next_multiple_of(WIDEST)
}

/// A buffer of gates with a lane for each symbol. The first layer reads nothing else, so its table
/// is activated here, once for all words.
pub(crate) fn symbol_table(shape: &Shape, weights: &[f32], layer: usize) -> Vec<f32> {
    let columns = table_columns(shape);
    let mut table = vec![0.0; buffer_rows(shape) * columns];
    let sums = &weights[shape.range(Part::SymbolGates(layer))];
    super::by_word::pad(sums, shape.symbols + 1, &mut table);
    table.iter_mut().for_each(|sum| *sum *= SYMBOL_GAIN);
    if layer == 0 {
        activate(shape, &mut table, columns);
    }
    table
}

/// Copies the table's column for each of `symbols` to that lane of `gates`.
pub(crate) fn look_up(
    shape: &Shape,
    table: &[f32],
    symbols: &[Symbol],
    gates: &mut [f32],
    lanes: usize,
) {
    let rows = table.chunks_exact(table_columns(shape));
    for (out, row) in gates.chunks_exact_mut(lanes).zip(rows) {
        for (out, &symbol) in out.iter_mut().zip(symbols) {
            *out = row[symbol as usize];
        }
    }
}

/// Replaces the sums in a buffer of gates by the gates.
#[pulp::with_simd(activate = Arch::new())]
#[inline(always)]
pub(crate) fn activate_with<S: Simd>(simd: S, shape: &Shape, gates: &mut [f32], lanes: usize) {
    let span = Lanes::splat(simd, span(shape));
    match shape.cell.linear().expect("a linear cell") {
        Linear::Diagonal => {
            for at in offsets::<S>(shape.hidden * lanes) {
                let share = Lanes::load(simd, gates, at).sigmoid();
                (share * span).complement().store(gates, at);
            }
        }
        Linear::Delta => {
            for head in 0..shape.hidden / HEAD_SIZE {
                for step in 0..shape.delta_steps {
                    let update = Update::at(shape, head, step, lanes);
                    for lane in offsets::<S>(lanes) {
                        let mut key = load_head(simd, gates, update.key + lane, lanes);
                        let scale =
                            (dot(&key, &key) + Lanes::splat(simd, KEY_FLOOR)).inverse_root();
                        for unit in &mut key {
                            *unit = *unit * scale;
                        }
                        store_head(key, gates, update.key + lane, lanes);
                        scale.store(gates, update.key_scale + lane);
                        let share = Lanes::load(simd, gates, update.beta + lane).sigmoid();
                        (share * span).store(gates, update.beta + lane);
                    }
                }
            }
        }
    }
}

/// Updates `state`, and writes the layer's output over `out`. The buffers have [`WIDEST`] lanes.
///
/// It leaves in `gates` what the backward pass needs: the earlier `h` in place of `b`, and `v − Sᵀk`
/// in place of `v`.
#[pulp::with_simd(step = Arch::new())]
#[inline(always)]
pub(crate) fn step_with<S: Simd>(
    simd: S,
    shape: &Shape,
    gates: &mut [f32],
    state: &mut [f32],
    out: &mut [f32],
) {
    match shape.cell.linear().expect("a linear cell") {
        Linear::Diagonal => {
            let size = state.len();
            let (a, b) = gates[..2 * size].split_at_mut(size);
            let out = &mut out[..size];
            for at in offsets::<S>(size) {
                let before = Lanes::load(simd, state, at);
                let after = Lanes::load(simd, a, at).mul_add(before, Lanes::load(simd, b, at));
                before.store(b, at);
                after.store(state, at);
                after.store(out, at);
            }
        }
        Linear::Delta => {
            let (heads, _) = state.as_chunks_mut::<{ HEAD_SIZE * COLUMN }>();
            for (head, matrix) in heads.iter_mut().enumerate() {
                for lane in offsets::<S>(WIDEST) {
                    for step in 0..shape.delta_steps {
                        let update = Update::at(shape, head, step, WIDEST);
                        let key = load_head(simd, &gates[update.key..][..COLUMN], lane, WIDEST);
                        let beta = Lanes::load(simd, gates, update.beta + lane);
                        let values = &mut gates[update.value..][..COLUMN];
                        for unit in 0..HEAD_SIZE {
                            let (at, in_matrix) = (unit * WIDEST + lane, unit * COLUMN + lane);
                            let mut column = load_head(simd, matrix, in_matrix, WIDEST);
                            let error = Lanes::load(simd, values, at) - dot(&column, &key);
                            error.store(values, at);
                            add_scaled(&mut column, &key, beta * error);
                            store_head(column, matrix, in_matrix, WIDEST);
                        }
                    }
                    let query = load_head(simd, &gates[head * COLUMN..][..COLUMN], lane, WIDEST);
                    let out = &mut out[head * COLUMN..][..COLUMN];
                    for unit in 0..HEAD_SIZE {
                        let column = load_head(simd, matrix, unit * COLUMN + lane, WIDEST);
                        dot(&column, &query).store(out, unit * WIDEST + lane);
                    }
                }
            }
        }
    }
}

/// The numbers in one of a head's vectors, over [`WIDEST`] lanes.
pub(crate) const COLUMN: usize = HEAD_SIZE * WIDEST;

/// Divides each of [`WIDEST`] lanes by its root mean square, and returns the factors.
#[pulp::with_simd(normalise = Arch::new())]
#[inline(always)]
pub(crate) fn normalise_with<S: Simd>(simd: S, values: &mut [f32]) -> [f32; WIDEST] {
    let (rows, _) = values.as_chunks_mut::<WIDEST>();
    let share = Lanes::splat(simd, (rows.len() as f32).recip());
    let mut scales = [0.0; WIDEST];
    for lane in offsets::<S>(WIDEST) {
        let squares = sum_of_products(simd, rows, rows, lane);
        let mean = squares.mul_add(share, Lanes::splat(simd, NORM_FLOOR));
        mean.inverse_root().store(&mut scales, lane);
    }
    for row in rows {
        for lane in offsets::<S>(WIDEST) {
            (Lanes::load(simd, row, lane) * Lanes::load(simd, &scales, lane)).store(row, lane);
        }
    }
    scales
}

/// The sum over rows of `a × b`, in the vector at `lane`.
#[inline(always)]
pub(crate) fn sum_of_products<S: Simd>(
    simd: S,
    a: &[[f32; WIDEST]],
    b: &[[f32; WIDEST]],
    lane: usize,
) -> Lanes<S> {
    let mut sums = [Lanes::splat(simd, 0.0); 4];
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    for (a, b) in a_fours.iter().zip(b_fours) {
        for row in 0..4 {
            sums[row] = Lanes::load(simd, &a[row], lane)
                .mul_add(Lanes::load(simd, &b[row], lane), sums[row]);
        }
    }
    for (a, b) in a_rest.iter().zip(b_rest) {
        sums[0] = Lanes::load(simd, a, lane).mul_add(Lanes::load(simd, b, lane), sums[0]);
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}
