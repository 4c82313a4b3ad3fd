//! A batch's way through a linear recurrence and back.
//!
//! The words are sorted by length and taken [`WIDEST`] at a time. So a block's activations stay in
//! cache, and short words cost little padding.

use std::cmp::Reverse;

use pulp::{Arch, Simd};

use super::backward::add_scaled;
use super::products::{Bands, History, add_outer};
use super::{linear_backward as backward, loss};
use crate::backend::batch::Batch;
use crate::network::aligned::Aligned;
use crate::network::lanes::{Lanes, WIDEST, offsets};
use crate::network::matrix::Matrix;
use crate::network::recurrent::cell::broadcast;
use crate::network::recurrent::linear::{self, SYMBOL_GAIN, buffer_rows, table_columns};
use crate::network::{Part, Shape};
use crate::word::Symbol;

/// Up to this many symbols, a product with one-hot vectors is faster than looking each one up.
const FEW_SYMBOLS: usize = 16;

#[derive(Default)]
pub(super) struct LinearWorkspace {
    layers: Vec<Layer>,
    head: Dense,
    /// The logits, and then their gradient.
    logits: History,
    tokens: Tokens,
}

/// What a block of words reads: the mark that begins a word, and then the symbols.
#[derive(Default)]
struct Tokens {
    symbols: Vec<[Symbol; WIDEST]>,
    /// Only a small alphabet has these.
    one_hot: Option<History>,
}

/// A matrix of weights, laid out for the forward and the backward pass.
#[derive(Default)]
struct Dense {
    forward: Bands,
    backward: Bands,
    /// The gradient of the biases that go with it, unit × lane.
    d_biases: Aligned,
}

#[derive(Default)]
struct Layer {
    /// The [`linear::symbol_table`], also as a matrix for one-hot vectors, and its gradient.
    table: Vec<f32>,
    by_symbol: Bands,
    d_table: Vec<f32>,
    from_below: Dense,
    to_readout: Dense,
    state: Aligned,
    d_state: Aligned,
    /// The gates, and then their gradient.
    gates: History,
    /// The output after normalisation, and the factors.
    outputs: History,
    scales: Vec<[f32; WIDEST]>,
    readouts: History,
    d_readouts: History,
    /// Room for one position.
    d_output: Aligned,
    activated: Aligned,
}

/// The network, and its gradient so far.
struct Pass<'a> {
    shape: &'a Shape,
    weights: &'a [f32],
    gradient: Vec<f32>,
}

impl<'a> Pass<'a> {
    fn part(&self, part: Part) -> &'a [f32] {
        &self.weights[self.shape.range(part)]
    }

    /// Adds to the gradient of the matrix `part`, from what it took and the gradient of what it gave.
    fn add_outer(&mut self, part: Part, d_given: &History, taken: &History) {
        let (range, columns) = (self.shape.range(part), taken.size / WIDEST);
        let d_given = d_given.features(0..range.len() / columns);
        add_outer(
            d_given,
            taken.features(0..columns),
            &mut self.gradient[range],
            columns,
        );
    }

    /// Adds each row of `lanes`, summed, to the gradient of `part` from `offset` on.
    fn add_sums(&mut self, part: Part, offset: usize, lanes: &[f32]) {
        let gradient = &mut self.gradient[self.shape.range(part)][offset..];
        for (total, row) in gradient.iter_mut().zip(lanes.as_chunks::<WIDEST>().0) {
            *total += row.iter().sum::<f32>();
        }
    }
}

impl LinearWorkspace {
    /// The loss, and its gradient in the order of `weights`.
    pub(super) fn run(&mut self, shape: &Shape, weights: &[f32], batch: &Batch) -> (f32, Vec<f32>) {
        let mut pass = Pass {
            shape,
            weights,
            gradient: vec![0.0; weights.len()],
        };
        self.layers.resize_with(shape.layers, Layer::default);
        for (index, layer) in self.layers.iter_mut().enumerate() {
            layer.load(&pass, index);
        }
        self.head.load(pass.part(Part::HeadWeight), shape.readout);

        let positions = |lane| batch.labelled_span(lane).map_or(0, |span| span.end);
        let mut order = Vec::from_iter(0..batch.lanes);
        order.sort_by_cached_key(|&lane| Reverse(positions(lane)));
        let mut loss = 0.0;
        for lanes in order.as_chunks().0 {
            if positions(lanes[0]) > 0 {
                loss += self.run_block(&mut pass, batch, lanes, positions(lanes[0]));
            }
        }

        pass.add_sums(Part::HeadBias, 0, &self.head.d_biases);
        for (index, layer) in self.layers.iter_mut().enumerate() {
            layer.finish(&mut pass, index);
        }
        (loss, pass.gradient)
    }

    /// Takes these lanes of the batch forward and back, and returns their share of the loss.
    fn run_block(
        &mut self,
        pass: &mut Pass,
        batch: &Batch,
        lanes: &[usize; WIDEST],
        positions: usize,
    ) -> f32 {
        let shape = pass.shape;
        let at = |table: &[u32], position: usize| {
            let row = &table[position * batch.lanes..];
            lanes.map(|lane| row[lane])
        };
        let read = (1..positions).map(|position| at(&batch.symbols, position - 1));
        self.tokens.load(shape, read);
        let mut below = None;
        for (index, layer) in self.layers.iter_mut().enumerate() {
            layer.forward(pass, index, &self.tokens, below);
            below = Some(&layer.readouts);
        }

        let top = self.layers.last_mut().expect("a network has a layer");
        self.logits.prepare(shape.head_rows(), WIDEST, positions);
        let biases = pass.part(Part::HeadBias);
        let mut loss = 0.0;
        for position in 0..positions {
            let logits = self.logits.at(position);
            self.head
                .apply(biases, f32::NEG_INFINITY, top.readouts.at(position), logits);
            let states = batch.hints.as_ref().map(|_| at(&batch.states, position));
            let states = states.as_ref().map_or(&[][..], |states| states);
            loss += loss::mean_share(logits, batch, &at(&batch.targets, position), states);
            self.head.back(logits, top.d_readouts.at(position));
        }
        pass.add_outer(Part::HeadWeight, &self.logits, &top.readouts);

        let mut layers = &mut self.layers[..];
        while let Some((layer, lower)) = layers.split_last_mut() {
            layer.backward(pass, lower.len(), &self.tokens, lower.last_mut());
            layers = lower;
        }
        loss
    }
}

impl Tokens {
    fn load(&mut self, shape: &Shape, symbols: impl Iterator<Item = [Symbol; WIDEST]>) {
        self.symbols.clear();
        self.symbols.push([shape.symbols as Symbol; WIDEST]);
        self.symbols.extend(symbols);
        if shape.symbols > FEW_SYMBOLS {
            self.one_hot = None;
            return;
        }
        let one_hot = self.one_hot.get_or_insert_default();
        one_hot.prepare(shape.symbols + 1, WIDEST, self.symbols.len());
        one_hot.data.fill(0.0);
        for (position, symbols) in self.symbols.iter().enumerate() {
            let rows = one_hot.at(position);
            for (lane, &symbol) in symbols.iter().enumerate() {
                rows[symbol as usize * WIDEST + lane] = 1.0;
            }
        }
    }
}

impl Dense {
    fn load(&mut self, weights: &[f32], columns: usize) {
        let matrix = Matrix::new(weights, columns);
        self.forward.load(matrix);
        self.backward.load(matrix.transposed());
        self.d_biases.clear(matrix.size().0 * WIDEST);
    }

    /// Writes `max(weights × input + biases, floor)` over `out`.
    fn apply(&self, biases: &[f32], floor: f32, input: &[f32], out: &mut [f32]) {
        self.forward.times(input, out, WIDEST);
        add_biases(biases, floor, out);
    }

    fn back(&mut self, d_out: &[f32], d_input: &mut [f32]) {
        add_scaled(d_out, 1.0, &mut self.d_biases);
        self.backward.times(d_out, d_input, WIDEST);
    }
}

#[pulp::with_simd(add_biases = Arch::new())]
#[inline(always)]
fn add_biases_with<S: Simd>(simd: S, biases: &[f32], floor: f32, sums: &mut [f32]) {
    let floor = Lanes::splat(simd, floor);
    for (row, &bias) in sums.as_chunks_mut::<WIDEST>().0.iter_mut().zip(biases) {
        for lane in offsets::<S>(WIDEST) {
            let sum = Lanes::load(simd, row, lane) + Lanes::splat(simd, bias);
            floor.max(sum).store(row, lane);
        }
    }
}

impl Layer {
    fn load(&mut self, pass: &Pass, index: usize) {
        let shape = pass.shape;
        self.table = linear::symbol_table(shape, pass.weights, index);
        if shape.symbols <= FEW_SYMBOLS {
            let table = Matrix::new(&self.table, table_columns(shape));
            self.by_symbol.load(
                table
                    .rows(0..shape.gate_rows())
                    .columns(0..shape.symbols + 1),
            );
        }
        self.d_table.clear();
        self.d_table.resize(self.table.len(), 0.0);
        self.from_below
            .load(pass.part(Part::InputGates(index)), shape.readout);
        self.to_readout
            .load(pass.part(Part::Readout(index)), shape.hidden);
        self.d_output.resize(shape.hidden * WIDEST);
        self.activated.resize(buffer_rows(shape) * WIDEST);
    }

    /// `below` holds the readouts of the layer below, if there is one.
    fn forward(&mut self, pass: &Pass, index: usize, tokens: &Tokens, below: Option<&History>) {
        let shape = pass.shape;
        for (history, rows) in [
            (&mut self.gates, buffer_rows(shape)),
            (&mut self.outputs, shape.hidden),
            (&mut self.readouts, shape.readout),
            (&mut self.d_readouts, shape.readout),
        ] {
            history.prepare(rows, WIDEST, tokens.symbols.len());
        }
        self.scales.clear();
        let start = &pass.part(Part::StartMemory)[index * shape.memory()..];
        broadcast(start, self.state.resize(shape.memory() * WIDEST), WIDEST);
        let biases = pass.part(Part::ReadoutBias(index));
        for (position, symbols) in tokens.symbols.iter().enumerate() {
            let gates = self.gates.at(position);
            match &tokens.one_hot {
                Some(one_hot) => self.by_symbol.times(one_hot.get(position), gates, WIDEST),
                None => linear::look_up(shape, &self.table, symbols, gates, WIDEST),
            }
            if let Some(below) = below {
                (self.from_below.forward).add_times(below.get(position), gates, WIDEST);
                linear::activate(shape, gates, WIDEST);
            }
            let output = self.outputs.at(position);
            linear::step(shape, gates, &mut self.state, output);
            self.scales.push(linear::normalise(output));
            let readout = self.readouts.at(position);
            self.to_readout.apply(biases, 0.0, output, readout);
        }
    }

    /// Goes from `d_readouts` to the gradient of the weights, and to the `d_readouts` of `below`.
    fn backward(
        &mut self,
        pass: &mut Pass,
        index: usize,
        tokens: &Tokens,
        mut below: Option<&mut Self>,
    ) {
        let shape = pass.shape;
        self.d_state.clear(self.state.len());
        for position in (0..tokens.symbols.len()).rev() {
            let d_readout = self.d_readouts.at(position);
            backward::relu(self.readouts.get(position), d_readout);
            self.to_readout.back(d_readout, &mut self.d_output);
            backward::normalise(
                self.outputs.get(position),
                &self.scales[position],
                &mut self.d_output,
            );
            let gates = self.gates.at(position);
            if below.is_some() {
                self.activated.copy_from_slice(gates);
            }
            backward::step(
                shape,
                gates,
                &mut self.state,
                &mut self.d_state,
                &self.d_output,
            );
            if let Some(below) = &mut below {
                backward::activate(shape, &self.activated, gates, WIDEST);
                (self.from_below.backward).times(gates, below.d_readouts.at(position), WIDEST);
            }
        }
        pass.add_sums(Part::StartMemory, index * shape.memory(), &self.d_state);
        pass.add_outer(Part::Readout(index), &self.d_readouts, &self.outputs);
        if let Some(below) = below {
            pass.add_outer(Part::InputGates(index), &self.gates, &below.readouts);
        }
        self.add_table_gradient(shape, tokens);
    }

    fn add_table_gradient(&mut self, shape: &Shape, tokens: &Tokens) {
        let (rows, columns) = (shape.gate_rows(), table_columns(shape));
        if let Some(one_hot) = &tokens.one_hot {
            let taken = one_hot.features(0..shape.symbols + 1);
            return add_outer(
                self.gates.features(0..rows),
                taken,
                &mut self.d_table,
                columns,
            );
        }
        for (row, totals) in self.d_table.chunks_mut(columns).take(rows).enumerate() {
            for (position, symbols) in tokens.symbols.iter().enumerate() {
                let d_gates = &self.gates.get(position)[row * WIDEST..][..WIDEST];
                for (&symbol, d_gate) in symbols.iter().zip(d_gates) {
                    totals[symbol as usize] += d_gate;
                }
            }
        }
    }

    /// Adds what was summed over all the blocks to the gradient.
    fn finish(&mut self, pass: &mut Pass, index: usize) {
        let shape = pass.shape;
        pass.add_sums(Part::ReadoutBias(index), 0, &self.to_readout.d_biases);
        let columns = table_columns(shape);
        if index == 0 {
            backward::activate(shape, &self.table, &mut self.d_table, columns);
        }
        let gradient = &mut pass.gradient[shape.range(Part::SymbolGates(index))];
        for (out, row) in gradient
            .chunks_mut(shape.symbols + 1)
            .zip(self.d_table.chunks(columns))
        {
            for (out, d_sum) in out.iter_mut().zip(row) {
                *out = SYMBOL_GAIN * d_sum;
            }
        }
    }
}
