//! A batch's way through a second-order network and back.
//!
//! Each symbol's matrix is made once a step, and a word is multiplied by its own symbol's alone.
//! That is less work than one dense product with every basis. A *visit* is a word at a position.
//! Buffers are visit × feature, by position and then longest word first, so a short word costs no
//! padding.

use std::ops::Range;

use pulp::{Arch, Simd};

use super::loss;
use crate::backend::batch::Batch;
use crate::dataset::UNLABELLED;
use crate::machine::State;
use crate::network::aligned::Aligned;
use crate::network::lanes::{Lanes, offsets};
use crate::network::matrix::{Matrix, add_scaled};
use crate::network::recurrent::by_word::{
    self, Matrices, SymbolAndRow, pad, pad_transposed, padded,
};
use crate::network::recurrent::cell::{broadcast, input_table};
use crate::network::{Part, Shape};
use crate::word::Symbol;

#[derive(Default)]
pub(super) struct SecondOrderWorkspace {
    visits: Visits,
    cells: SymbolMatrices,
    /// The centroids in rows, and in columns.
    centroids: Aligned,
    scorer: Aligned,
    /// The cell's output; then the gradient of its sum.
    results: Aligned,
    /// The cell's output, with noise added.
    cell_output: Aligned,
    mixtures: Aligned,
    mixed: Aligned,
    logits: Aligned,
    d_cell_output: Aligned,
    d_scores: Aligned,
    d_mixed: Aligned,
}

#[derive(Default)]
struct Visits {
    /// The batch's lanes, longest word first.
    lanes: Vec<usize>,
    by_position: Vec<Range<usize>>,
    /// How each position was reached from the one before, sorted within it.
    moves: Vec<SymbolAndRow>,
    /// These two are padded to whole vectors.
    targets: Vec<Symbol>,
    states: Vec<State>,
}

impl Visits {
    fn load(&mut self, batch: &Batch) {
        let positions = |lane| batch.labelled_span(lane).map_or(0, |span| span.end);
        let positions: Vec<_> = (0..batch.lanes).map(positions).collect();
        *self = Self {
            lanes: (0..batch.lanes).collect(),
            ..Self::default()
        };
        self.lanes
            .sort_by_key(|&lane| std::cmp::Reverse(positions[lane]));
        for position in 0..positions[self.lanes[0]].max(1) {
            let live = self
                .lanes
                .iter()
                .take_while(|&&lane| positions[lane] > position);
            let first = self.moves.len();
            for (row, lane) in (0..).zip(live) {
                let here = position * batch.lanes + lane;
                let read = here
                    .checked_sub(batch.lanes)
                    .map(|before| batch.symbols[before]);
                self.moves.push((read.unwrap_or(0), row));
                self.targets.push(batch.targets[here]);
                self.states.extend(batch.states.get(here));
            }
            self.moves[first..].sort_unstable();
            self.by_position.push(first..self.moves.len());
        }
        let count = padded(self.moves.len().max(1));
        self.targets.resize(count, UNLABELLED);
        self.states.resize(count, UNLABELLED);
    }

    /// One position's numbers in a buffer of `width` features.
    fn rows(&self, position: usize, width: usize) -> Range<usize> {
        let visits = &self.by_position[position];
        visits.start * padded(width)..visits.end * padded(width)
    }

    fn moves(&self, position: usize) -> &[SymbolAndRow] {
        &self.moves[self.by_position[position].clone()]
    }
}

/// The symbols' matrices, and their gradients.
#[derive(Default)]
struct SymbolMatrices {
    /// For each symbol, 1 and then its coefficients.
    factors: Vec<f32>,
    /// `W`, then the bases.
    stack: Aligned,
    forward: Aligned,
    backward: Aligned,
    /// For one symbol, the hidden vectors that read it and the gradients of their sums.
    inputs: Vec<f32>,
    d_sums: Vec<f32>,
}

impl SymbolMatrices {
    fn make(&mut self, shape: &Shape, weights: &[f32]) {
        let part = |part| &weights[shape.range(part)];
        let hidden = shape.hidden;
        self.factors.clear();
        for coefficients in part(Part::Coefficients).chunks(shape.bases) {
            self.factors.push(1.0);
            self.factors.extend(coefficients);
        }
        let size = hidden * padded(hidden);
        let stack = self.stack.clear((shape.bases + 1) * size);
        type CopyPadded = fn(&[f32], usize, &mut [f32]);
        let layouts: [(CopyPadded, _); 2] = [
            (pad_transposed, &mut self.forward),
            (pad, &mut self.backward),
        ];
        for (copy, cells) in layouts {
            let bases = part(Part::Bases).chunks(hidden * hidden);
            let all = std::iter::once(part(Part::HiddenWeight(0))).chain(bases);
            for (out, matrix) in stack.chunks_mut(size).zip(all) {
                copy(matrix, hidden, out);
            }
            Matrix::new(&self.factors, shape.bases + 1)
                .times(Matrix::new(stack, size), cells.resize(shape.symbols * size));
        }
    }

    fn gradient(
        &mut self,
        shape: &Shape,
        visits: &Visits,
        [hiddens, d_sums]: [&[f32]; 2],
        gradient: &mut [f32],
    ) {
        let hidden = shape.hidden;
        let width = padded(shape.hidden);
        let mut steps = vec![Vec::new(); shape.symbols];
        for pair in visits.by_position.windows(2) {
            for &(symbol, row) in &visits.moves[pair[1].clone()] {
                let [from, to] = [0, 1].map(|side| (pair[side].start + row as usize) * width);
                steps[symbol as usize].push((from, to));
            }
        }
        // The backward matrices are done with and still in cache, so their buffer is reused.
        let d_cells = &mut self.backward;
        let size = hidden * width;
        let mut d_biases = vec![0.0; shape.symbols * hidden];
        for ((steps, d_cell), d_bias) in steps
            .iter()
            .zip(d_cells.chunks_mut(size))
            .zip(d_biases.chunks_mut(hidden))
        {
            self.inputs.clear();
            self.d_sums.clear();
            for &(from, to) in steps {
                self.inputs.extend_from_slice(&hiddens[from..][..hidden]);
                self.d_sums.extend_from_slice(&d_sums[to..][..hidden]);
                add_scaled(d_bias, &d_sums[to..], 1.0);
            }
            let d_sums = Matrix::new(&self.d_sums, hidden).transposed();
            if steps.is_empty() {
                d_cell.fill(0.0);
            } else {
                d_sums.times_strided(Matrix::new(&self.inputs, hidden), d_cell, width);
            }
        }
        let [d_inputs, d_shared @ ..] = [
            Part::InputWeight(0),
            Part::InputBias(0),
            Part::HiddenBias(0),
        ]
        .map(|part| shape.range(part));
        for (symbol, d_bias) in d_biases.chunks(hidden).enumerate() {
            let column = gradient[d_inputs.clone()][symbol..].iter_mut();
            for (out, &value) in column.step_by(shape.symbols).zip(d_bias) {
                *out = value;
            }
            for range in &d_shared {
                add_scaled(&mut gradient[range.clone()], d_bias, 1.0);
            }
        }
        let d_cells = Matrix::new(d_cells, size);
        let bases = Matrix::new(&self.stack[size..], size).transposed();
        d_cells.times(bases, &mut gradient[shape.range(Part::Coefficients)]);
        let factors = Matrix::new(&self.factors, shape.bases + 1).transposed();
        factors.times(d_cells, &mut self.stack);
        let mut d_rows = self.stack.chunks(width);
        for part in [Part::HiddenWeight(0), Part::Bases] {
            for (out, d_row) in gradient[shape.range(part)]
                .chunks_mut(hidden)
                .zip(&mut d_rows)
            {
                out.copy_from_slice(&d_row[..hidden]);
            }
        }
    }
}

/// The first `columns` numbers of each padded row.
fn unpadded(buffer: &[f32], columns: usize) -> Matrix<'_> {
    Matrix::new(buffer, padded(columns)).columns(0..columns)
}

impl SecondOrderWorkspace {
    /// The loss, and its gradient in the order of `weights`.
    pub(super) fn run(
        &mut self,
        shape: &Shape,
        temperature: f32,
        weights: &[f32],
        batch: &Batch,
    ) -> (f32, Vec<f32>) {
        self.prepare(shape, weights, batch);
        self.forward(shape, temperature.recip(), weights, batch);
        let mut gradient = vec![0.0; weights.len()];
        let loss = self.read_out(shape, weights, batch, &mut gradient);
        self.backward(shape, temperature.recip(), &mut gradient);
        (loss, gradient)
    }

    fn prepare(&mut self, shape: &Shape, weights: &[f32], batch: &Batch) {
        self.visits.load(batch);
        self.cells.make(shape, weights);
        let hidden = shape.hidden;
        let count = shape.centroids;
        let size = |width| self.visits.targets.len() * padded(width);
        let mixed = if count > 0 { size(hidden) } else { 0 };
        self.results.resize(size(hidden));
        for (buffer, size) in [
            (&mut self.cell_output, size(hidden)),
            (&mut self.d_cell_output, size(hidden)),
            (&mut self.mixed, mixed),
            (&mut self.d_mixed, mixed),
            (&mut self.mixtures, size(count)),
            (&mut self.d_scores, size(count)),
        ] {
            buffer.clear(size);
        }
        if count > 0 {
            let centroids = &weights[shape.range(Part::Centroids)];
            pad(
                centroids,
                hidden,
                self.centroids.clear(count * padded(hidden)),
            );
            pad_transposed(centroids, hidden, self.scorer.clear(hidden * padded(count)));
        }
    }

    fn forward(&mut self, shape: &Shape, inverse_temperature: f32, weights: &[f32], batch: &Batch) {
        let visits = &self.visits;
        let hidden = shape.hidden;
        let count = shape.centroids;
        let start = &weights[shape.range(Part::Start)];
        let width = padded(hidden);
        let biases = input_table(shape, weights, 0);
        for position in 0..visits.by_position.len() {
            let rows = visits.rows(position, hidden);
            let moves = visits.moves(position);
            let results = &mut self.results[rows.clone()];
            for &(symbol, row) in moves {
                let first = match position {
                    0 => start,
                    _ => &biases[symbol as usize * hidden..][..hidden],
                };
                results[row as usize * width..][..hidden].copy_from_slice(first);
            }
            if position > 0 {
                let hiddens = if count > 0 {
                    &self.mixed
                } else {
                    &self.cell_output
                };
                let before = &hiddens[visits.rows(position - 1, hidden)];
                Matrices::new(&self.cells.forward, hidden, hidden)
                    .add_products(moves, before, results);
                by_word::tanh(results);
            }
            let cell_output = &mut self.cell_output[rows.clone()];
            cell_output.copy_from_slice(results);
            if let Some(noise) = &batch.noise {
                for (row, lane) in cell_output.chunks_mut(width).zip(&visits.lanes) {
                    let values = &noise.at(position)[lane * hidden..][..hidden];
                    add_scaled(row, values, noise.deviation);
                }
            }
            if count > 0 {
                let mixtures = &mut self.mixtures[visits.rows(position, count)];
                Matrices::new(&self.scorer, hidden, count).add_product(cell_output, mixtures);
                by_word::softmax(mixtures, count, inverse_temperature);
                Matrices::new(&self.centroids, count, hidden)
                    .add_product(mixtures, &mut self.mixed[rows]);
            }
        }
    }

    /// The head, forward and back, at all visits at once.
    fn read_out(
        &mut self,
        shape: &Shape,
        weights: &[f32],
        batch: &Batch,
        gradient: &mut [f32],
    ) -> f32 {
        let (features, d_features) = if shape.centroids > 0 && !shape.controller {
            (&self.mixed, &mut self.d_mixed)
        } else {
            (&self.cell_output, &mut self.d_cell_output)
        };
        let features = unpadded(features, shape.hidden);
        let visits = self.visits.targets.len();
        let head = Matrix::new(&weights[shape.range(Part::HeadWeight)], shape.hidden);
        let logits = self.logits.resize(shape.head_rows() * visits);
        broadcast(&weights[shape.range(Part::HeadBias)], logits, visits);
        head.add_times(features.transposed(), logits);
        let loss = loss::mean_share(logits, batch, &self.visits.targets, &self.visits.states);
        let d_biases = &mut gradient[shape.range(Part::HeadBias)];
        for (out, row) in d_biases.iter_mut().zip(logits.chunks(visits)) {
            *out = row.iter().sum();
        }
        let d_logits = Matrix::new(logits, visits);
        d_logits.times(features, &mut gradient[shape.range(Part::HeadWeight)]);
        d_logits
            .transposed()
            .times_strided(head, d_features, padded(shape.hidden));
        loss
    }

    fn backward(&mut self, shape: &Shape, inverse_temperature: f32, gradient: &mut [f32]) {
        let visits = &self.visits;
        let hidden = shape.hidden;
        let count = shape.centroids;
        for position in (0..visits.by_position.len()).rev() {
            let rows = visits.rows(position, hidden);
            if count > 0 {
                let scores = visits.rows(position, count);
                let d_scores = &mut self.d_scores[scores.clone()];
                Matrices::new(&self.scorer, hidden, count)
                    .add_product(&self.d_mixed[rows.clone()], d_scores);
                softmax_backward(
                    &self.mixtures[scores],
                    d_scores,
                    padded(count),
                    inverse_temperature,
                );
                Matrices::new(&self.centroids, count, hidden)
                    .add_product(d_scores, &mut self.d_cell_output[rows.clone()]);
            }
            if position > 0 {
                let d_sums = &mut self.results[rows.clone()];
                tanh_backward(d_sums, &self.d_cell_output[rows]);
                let d_hiddens = if count > 0 {
                    &mut self.d_mixed
                } else {
                    &mut self.d_cell_output
                };
                let before = &mut d_hiddens[visits.rows(position - 1, hidden)];
                Matrices::new(&self.cells.backward, hidden, hidden).add_products(
                    visits.moves(position),
                    d_sums,
                    before,
                );
            }
        }
        let d_start = &mut gradient[shape.range(Part::Start)];
        for row in self.d_cell_output[visits.rows(0, hidden)].chunks(padded(hidden)) {
            add_scaled(d_start, row, 1.0);
        }
        if count > 0 {
            for (left, right) in [
                (&self.mixtures, &self.d_mixed),
                (&self.d_scores, &self.cell_output),
            ] {
                let d_centroids = &mut gradient[shape.range(Part::Centroids)];
                unpadded(left, count)
                    .transposed()
                    .add_times(unpadded(right, hidden), d_centroids);
            }
        }
        let hiddens = if count > 0 {
            &self.mixed
        } else {
            &self.cell_output
        };
        self.cells
            .gradient(shape, visits, [hiddens, &self.results], gradient);
    }
}

/// Replaces each result of `tanh` by the gradient of its argument.
#[pulp::with_simd(tanh_backward = Arch::new())]
#[inline(always)]
fn tanh_backward_with<S: Simd>(simd: S, results: &mut [f32], d_results: &[f32]) {
    for at in offsets::<S>(results.len()) {
        let value = Lanes::load(simd, results, at);
        let d_sum = Lanes::load(simd, d_results, at) * (value * value).complement();
        d_sum.flushed().store(results, at);
    }
}

/// Replaces the gradient of each row of `softmax(scale × scores)` by that of the scores.
#[pulp::with_simd(softmax_backward = Arch::new())]
#[inline(always)]
fn softmax_backward_with<S: Simd>(
    simd: S,
    mixtures: &[f32],
    gradient: &mut [f32],
    width: usize,
    scale: f32,
) {
    for (weights, row) in mixtures.chunks(width).zip(gradient.chunks_mut(width)) {
        let mut mean = Lanes::splat(simd, 0.0);
        for at in offsets::<S>(width) {
            mean = Lanes::load(simd, weights, at).mul_add(Lanes::load(simd, row, at), mean);
        }
        let mean = Lanes::splat(simd, mean.sum());
        let scale = Lanes::splat(simd, scale);
        for at in offsets::<S>(width) {
            let value = Lanes::load(simd, weights, at) * (Lanes::load(simd, row, at) - mean);
            (value * scale).flushed().store(row, at);
        }
    }
}
