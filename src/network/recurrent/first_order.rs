//! A batch of words going through a first-order recurrent network, one symbol at a time.

use super::cell::{self, ForwardStep, broadcast};
use super::prepared::Multiplier;
use crate::network::lanes::WIDEST;
use crate::network::matrix::Matrix;
use crate::network::{Network, Part, Point, largest};
use crate::word::Symbol;

pub(in crate::network) struct FirstOrderRunner<'a> {
    network: &'a Network,
    /// The most words that it runs at once. `lanes` also counts their padding.
    words: usize,
    lanes: usize,
    /// Each layer's [`cell::input_table`].
    input_tables: &'a [Vec<f32>],
    multiplier: Multiplier<'a>,
    /// Laid out as [`Point::state`], one column per lane.
    state: Vec<f32>,
    /// The gates' sums, and then their activations.
    rows: Vec<f32>,
    /// The cell's output, before it is mixed.
    cell_output: Vec<f32>,
    mixture: Vec<f32>,
    /// The units of each layer of the head before its last.
    head_units: Vec<Vec<f32>>,
    logits: Vec<f32>,
    /// A language model's probability of each token.
    probabilities: Vec<f32>,
    /// Whether a lane has been resumed since those were worked out.
    is_resumed: bool,
}

impl<'a> FirstOrderRunner<'a> {
    pub(in crate::network) fn new(network: &'a Network, words: usize) -> Self {
        let shape = network.shape();
        let lanes = words.max(1).next_multiple_of(WIDEST);
        let buffer = |rows: usize| vec![0.0; rows * lanes];
        let tokens = shape.language_model.map_or(0, |model| model.tokens);
        let dead_flags = usize::from(shape.language_model.is_some());
        let mut runner = Self {
            network,
            words,
            lanes,
            input_tables: network.prepared.input_tables(
                shape,
                network.weights(),
                cell::input_table,
            ),
            multiplier: Multiplier::new(shape, network.weights(), &network.prepared, lanes),
            state: buffer(shape.layers * (shape.hidden + shape.memory()) + dead_flags),
            rows: buffer(shape.cell_rows()),
            cell_output: buffer(shape.hidden),
            mixture: buffer(shape.centroids),
            head_units: shape.head.iter().map(|layer| buffer(layer.units)).collect(),
            logits: buffer(shape.head_rows()),
            probabilities: buffer(tokens),
            is_resumed: false,
        };
        runner.reset();
        runner
    }

    pub(in crate::network) fn reset(&mut self) {
        self.multiplier.words = self.words;
        self.state.fill(0.0);
        let starts = self
            .network
            .part(Part::Start)
            .chunks(self.network.shape().hidden);
        for (layer, start) in starts.enumerate() {
            broadcast(start, &mut self.cell_output, self.lanes);
            self.finish_step(layer);
        }
        let shape = self.network.shape();
        if shape.start_memory {
            let memories = &mut self.state[shape.layers * self.cell_output.len()..];
            broadcast(self.network.part(Part::StartMemory), memories, self.lanes);
        }
        self.read_out();
    }

    pub(in crate::network) fn step(&mut self, symbols: &[Symbol]) {
        let network = self.network;
        let lanes = self.lanes;
        let shape = network.shape();
        let size = self.cell_output.len();
        self.multiplier.words = symbols.len();
        if let Some(model) = shape.language_model {
            self.mark_dead(symbols, model.threshold);
        }
        for layer in 0..shape.layers {
            self.take_input(layer, symbols);
            let (hiddens, memories) = self.state.split_at_mut(shape.layers * size);
            let hidden = &hiddens[layer * size..][..size];
            let sums = &mut self.rows[shape.input_only_rows() * lanes..];
            self.multiplier.add(
                Part::HiddenWeight(layer),
                0..shape.gate_rows(),
                hidden,
                sums,
            );
            let memory = memories.chunks_mut(size).nth(layer).unwrap_or_default();
            let peepholes = network.part(Part::Peepholes);
            let step = ForwardStep {
                peepholes,
                hidden,
                memory,
                out: &mut self.cell_output,
                lanes,
            };
            cell::forward(shape.cell, &mut self.rows, step);
            self.finish_step(layer);
        }
        if shape.language_model.is_some() {
            self.clear_dead();
        }
        self.read_out();
    }

    /// Marks each lane whose symbol is not likely in its state.
    fn mark_dead(&mut self, symbols: &[Symbol], threshold: f32) {
        if self.is_resumed {
            self.read_out();
        }
        let flags = self.state.len() - self.lanes;
        for (lane, &symbol) in symbols.iter().enumerate() {
            if !self.is_likely(symbol as usize, lane, threshold) {
                self.state[flags + lane] = 1.0;
            }
        }
    }

    fn is_likely(&self, token: usize, lane: usize, threshold: f32) -> bool {
        self.probabilities[token * self.lanes + lane] > threshold
    }

    /// Makes all dead lanes one point, so that extraction sees one state.
    fn clear_dead(&mut self) {
        let flags = self.state.len() - self.lanes;
        let (units, flags) = self.state.split_at_mut(flags);
        for row in units.chunks_exact_mut(self.lanes) {
            for (unit, &flag) in row.iter_mut().zip(&*flags) {
                *unit = if flag == 0.0 { *unit } else { 0.0 };
            }
        }
    }

    /// Fills the rows with the biases and with the share of this layer's input.
    fn take_input(&mut self, layer: usize, symbols: &[Symbol]) {
        let shape = self.network.shape();
        let lanes = self.lanes;
        let table = &self.input_tables[layer];
        let height = shape.cell_rows();
        if layer == 0 {
            if symbols.len() < lanes {
                self.rows.fill(0.0);
            }
            for (row, out) in self.rows.chunks_exact_mut(lanes).enumerate() {
                for (out, &symbol) in out.iter_mut().zip(symbols) {
                    *out = table[symbol as usize * height + row];
                }
            }
            return;
        }
        broadcast(table, &mut self.rows, lanes);
        let size = self.cell_output.len();
        let below = &self.state[(layer - 1) * size..][..size];
        for first in (0..shape.gate_rows()).step_by(shape.hidden) {
            let sums = &mut self.rows[shape.input_row(first) * lanes..];
            let gate = first..first + shape.hidden;
            self.multiplier
                .add(Part::InputWeight(layer), gate, below, sums);
        }
    }

    /// Makes the cell's output the layer's hidden state, through the centroids if there are any.
    fn finish_step(&mut self, layer: usize) {
        let size = self.cell_output.len();
        let hidden = &mut self.state[layer * size..][..size];
        if self.mixture.is_empty() {
            return hidden.copy_from_slice(&self.cell_output);
        }
        let centroids = Matrix::new(
            self.network.part(Part::Centroids),
            self.network.shape().hidden,
        );
        centroids.times(
            Matrix::new(&self.cell_output, self.lanes),
            &mut self.mixture,
        );
        cell::softmax(
            &mut self.mixture,
            self.lanes,
            self.network.temperature().recip(),
        );
        centroids
            .transposed()
            .times(Matrix::new(&self.mixture, self.lanes), hidden);
    }

    fn read_out(&mut self) {
        let shape = self.network.shape();
        let size = self.cell_output.len();
        let top = if shape.controller {
            &self.cell_output
        } else {
            &self.state[(shape.layers - 1) * size..][..size]
        };
        let network = self.network;
        let lanes = self.lanes;
        let mut linear = |weight, bias, below: &[f32], out: &mut [f32]| {
            broadcast(network.part(bias), out, lanes);
            self.multiplier
                .add(weight, 0..out.len() / lanes, below, out);
        };
        let mut below: &[f32] = top;
        for (index, (layer, units)) in shape.head.iter().zip(&mut self.head_units).enumerate() {
            let weight = Part::HeadLayerWeight(index);
            linear(weight, Part::HeadLayerBias(index), below, units);
            layer.activation.apply(units);
            below = units;
        }
        linear(Part::HeadWeight, Part::HeadBias, below, &mut self.logits);
        if shape.language_model.is_some() {
            self.probabilities.copy_from_slice(&self.logits);
            cell::softmax(&mut self.probabilities, lanes, 1.0);
            self.is_resumed = false;
        }
    }

    fn column<'b>(&self, buffer: &'b [f32], lane: usize) -> impl Iterator<Item = f32> + use<'b> {
        buffer.iter().copied().skip(lane).step_by(self.lanes)
    }

    pub(in crate::network) fn output(&self, lane: usize) -> Symbol {
        let shape = self.network.shape();
        let Some(model) = shape.language_model else {
            return largest(self.logits(lane)) as Symbol;
        };
        let is_live = self.state[self.state.len() - self.lanes + lane] == 0.0;
        let may_end = !model.has_end || self.is_likely(shape.symbols, lane, model.threshold);
        Symbol::from(is_live && may_end)
    }

    pub(in crate::network) fn logits(&self, lane: usize) -> impl Iterator<Item = f32> + use<'_> {
        self.column(&self.logits, lane)
    }

    pub(in crate::network) fn point(&self, lane: usize) -> Point {
        Point {
            state: self.column(&self.state, lane).collect(),
            mixture: self.column(&self.mixture, lane).collect(),
            output: self.output(lane),
        }
    }

    pub(in crate::network) fn resume(&mut self, lane: usize, point: &Point) {
        for (row, &value) in self.state.chunks_exact_mut(self.lanes).zip(&point.state) {
            row[lane] = value;
        }
        self.is_resumed = true;
    }
}
