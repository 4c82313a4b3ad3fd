//! The backward pass of each kernel in [`linear`](crate::network::recurrent::linear).

use pulp::{Arch, Simd};

use crate::network::lanes::{Lanes, WIDEST, offsets};
use crate::network::recurrent::linear::{
    COLUMN, Update, add_scaled, dot, load_head, span, store_head, sum_of_products,
};
use crate::network::{HEAD_SIZE, Linear, Shape};

/// Replaces the gradient of the `gates` by that of their sums.
#[pulp::with_simd(activate = Arch::new())]
#[inline(always)]
pub(super) fn activate_with<S: Simd>(
    simd: S,
    shape: &Shape,
    gates: &[f32],
    d_gates: &mut [f32],
    lanes: usize,
) {
    let inverse_span = Lanes::splat(simd, span(shape).recip());
    match shape.cell.linear().expect("a linear cell") {
        Linear::Diagonal => {
            for at in offsets::<S>(shape.hidden * lanes) {
                let lost = Lanes::load(simd, gates, at).complement();
                let slope = lost * (lost * inverse_span).complement();
                (Lanes::splat(simd, 0.0) - Lanes::load(simd, d_gates, at) * slope)
                    .store(d_gates, at);
            }
        }
        Linear::Delta => {
            for head in 0..shape.hidden / HEAD_SIZE {
                for step in 0..shape.delta_steps {
                    let update = Update::at(shape, head, step, lanes);
                    for lane in offsets::<S>(lanes) {
                        let key = load_head(simd, gates, update.key + lane, lanes);
                        let mut d_key = load_head(simd, d_gates, update.key + lane, lanes);
                        let along = dot(&key, &d_key);
                        let scale = Lanes::load(simd, gates, update.key_scale + lane);
                        for unit in 0..HEAD_SIZE {
                            d_key[unit] = (d_key[unit] - key[unit] * along) * scale;
                        }
                        store_head(d_key, d_gates, update.key + lane, lanes);
                        let at = update.beta + lane;
                        let beta = Lanes::load(simd, gates, at);
                        let slope = beta * (beta * inverse_span).complement();
                        (Lanes::load(simd, d_gates, at) * slope).store(d_gates, at);
                    }
                }
            }
        }
    }
}

/// Replaces the `gates` that the forward step left by their gradient, and takes `d_state` back to
/// before the step.
///
/// The delta rule needs its earlier states. A step only adds to the state, so this takes `state`
/// back too, by subtraction, and none is stored.
#[pulp::with_simd(step = Arch::new())]
#[inline(always)]
pub(super) fn step_with<S: Simd>(
    simd: S,
    shape: &Shape,
    gates: &mut [f32],
    state: &mut [f32],
    d_state: &mut [f32],
    d_out: &[f32],
) {
    match shape.cell.linear().expect("a linear cell") {
        Linear::Diagonal => {
            let size = d_state.len();
            let (a, before) = gates[..2 * size].split_at_mut(size);
            let d_out = &d_out[..size];
            for at in offsets::<S>(size) {
                let d_after = Lanes::load(simd, d_state, at) + Lanes::load(simd, d_out, at);
                (d_after * Lanes::load(simd, a, at))
                    .flushed()
                    .store(d_state, at);
                (d_after * Lanes::load(simd, before, at)).store(a, at);
                d_after.store(before, at);
            }
        }
        Linear::Delta => {
            let zero = Lanes::splat(simd, 0.0);
            let (heads, _) = state.as_chunks_mut::<{ HEAD_SIZE * COLUMN }>();
            let (d_heads, _) = d_state.as_chunks_mut::<{ HEAD_SIZE * COLUMN }>();
            for (head, (matrix, d_matrix)) in heads.iter_mut().zip(d_heads).enumerate() {
                for lane in offsets::<S>(WIDEST) {
                    let queries = &mut gates[head * COLUMN..][..COLUMN];
                    let d_out = &d_out[head * COLUMN..][..COLUMN];
                    let query = load_head(simd, queries, lane, WIDEST);
                    let mut d_query = [zero; HEAD_SIZE];
                    for unit in 0..HEAD_SIZE {
                        let in_matrix = unit * COLUMN + lane;
                        let d_unit = Lanes::load(simd, d_out, unit * WIDEST + lane);
                        add_scaled(
                            &mut d_query,
                            &load_head(simd, matrix, in_matrix, WIDEST),
                            d_unit,
                        );
                        let mut d_column = load_head(simd, d_matrix, in_matrix, WIDEST);
                        add_scaled(&mut d_column, &query, d_unit);
                        store_head(d_column, d_matrix, in_matrix, WIDEST);
                    }
                    store_head(d_query, queries, lane, WIDEST);

                    for step in (0..shape.delta_steps).rev() {
                        let update = Update::at(shape, head, step, WIDEST);
                        let key = load_head(simd, &gates[update.key..][..COLUMN], lane, WIDEST);
                        let beta = Lanes::load(simd, gates, update.beta + lane);
                        let errors = &mut gates[update.value..][..COLUMN];
                        let (mut d_key, mut d_beta) = ([zero; HEAD_SIZE], zero);
                        for unit in 0..HEAD_SIZE {
                            let (at, in_matrix) = (unit * WIDEST + lane, unit * COLUMN + lane);
                            let error = Lanes::load(simd, errors, at);
                            let written = beta * error;
                            let mut d_column = load_head(simd, d_matrix, in_matrix, WIDEST);
                            let d_written = dot(&d_column, &key);
                            let d_error = beta * d_written;
                            d_error.store(errors, at);
                            d_beta = d_written.mul_add(error, d_beta);
                            add_scaled(&mut d_key, &d_column, written);
                            add_scaled(&mut d_column, &key, zero - d_error);
                            store_head(d_column, d_matrix, in_matrix, WIDEST);
                            let mut column = load_head(simd, matrix, in_matrix, WIDEST);
                            add_scaled(&mut column, &key, zero - written);
                            add_scaled(&mut d_key, &column, zero - d_error);
                            store_head(column, matrix, in_matrix, WIDEST);
                        }
                        store_head(d_key, &mut gates[update.key..][..COLUMN], lane, WIDEST);
                        d_beta.store(gates, update.beta + lane);
                    }
                }
            }
        }
    }
}

/// Replaces the gradient of the `normalised` values by that of the values before `scales` applied.
#[pulp::with_simd(normalise = Arch::new())]
#[inline(always)]
pub(super) fn normalise_with<S: Simd>(
    simd: S,
    normalised: &[f32],
    scales: &[f32; WIDEST],
    d_values: &mut [f32],
) {
    let (rows, _) = normalised.as_chunks::<WIDEST>();
    let (d_rows, _) = d_values.as_chunks_mut::<WIDEST>();
    let share = Lanes::splat(simd, -(rows.len() as f32).recip());
    for lane in offsets::<S>(WIDEST) {
        let along = sum_of_products(simd, rows, d_rows, lane) * share;
        let scale = Lanes::load(simd, scales, lane);
        for (row, d_row) in rows.iter().zip(&mut *d_rows) {
            let across =
                Lanes::load(simd, row, lane).mul_add(along, Lanes::load(simd, d_row, lane));
            (across * scale).store(d_row, lane);
        }
    }
}

/// Replaces the gradient of ReLU's `units` by that of their sums.
#[pulp::with_simd(relu = Arch::new())]
#[inline(always)]
pub(super) fn relu_with<S: Simd>(_simd: S, units: &[f32], d_units: &mut [f32]) {
    for (gradient, &unit) in d_units.iter_mut().zip(units) {
        // A product, since a choice would become a masked store, which is slow.
        *gradient *= f32::from(unit > 0.0);
    }
}
