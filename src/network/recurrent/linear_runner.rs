//! A batch of words going through a linear recurrence, one symbol at a time.

use super::cell::broadcast;
use super::linear;
use super::prepared::Multiplier;
use crate::network::lanes::WIDEST;
use crate::network::{Activation, Network, Part, Point, largest};
use crate::word::Symbol;

pub(in crate::network) struct LinearRunner<'a> {
    network: &'a Network,
    /// Each layer's [`linear::symbol_table`].
    tables: &'a [Vec<f32>],
    multiplier: Multiplier<'a>,
    blocks: Vec<Block>,
    gates: Vec<f32>,
    readout: Vec<f32>,
}

/// [`WIDEST`] words side by side.
#[derive(Clone)]
struct Block {
    /// Laid out as [`Point::state`], one column per lane.
    state: Vec<f32>,
    logits: Vec<f32>,
}

fn column(buffer: &[f32], lane: usize) -> impl Iterator<Item = f32> {
    buffer.iter().copied().skip(lane % WIDEST).step_by(WIDEST)
}

impl<'a> LinearRunner<'a> {
    pub(in crate::network) fn new(network: &'a Network, words: usize) -> Self {
        let (shape, weights) = (network.shape(), network.weights());
        let buffer = |rows: usize| vec![0.0; rows * WIDEST];
        let block = Block {
            state: buffer(shape.layers * (shape.hidden + shape.memory())),
            logits: buffer(shape.head_rows()),
        };
        let mut runner = Self {
            network,
            tables: (network.prepared).input_tables(shape, weights, linear::symbol_table),
            multiplier: Multiplier::new(shape, weights, &network.prepared, WIDEST),
            blocks: vec![block; words.max(1).div_ceil(WIDEST)],
            gates: buffer(linear::buffer_rows(shape)),
            readout: buffer(shape.readout),
        };
        runner.reset();
        runner
    }

    pub(in crate::network) fn reset(&mut self) {
        let shape = self.network.shape();
        let memories = &mut self.blocks[0].state[shape.layers * shape.hidden * WIDEST..];
        broadcast(self.network.part(Part::StartMemory), memories, WIDEST);
        self.step(&[shape.symbols as Symbol; WIDEST]);
        let first = self.blocks[0].clone();
        self.blocks.fill(first);
    }

    pub(in crate::network) fn step(&mut self, symbols: &[Symbol]) {
        let network = self.network;
        let shape = network.shape();
        let Self {
            multiplier,
            gates,
            readout,
            ..
        } = self;
        let (size, memory) = (shape.hidden * WIDEST, shape.memory() * WIDEST);
        for (block, symbols) in self.blocks.iter_mut().zip(symbols.chunks(WIDEST)) {
            multiplier.words = symbols.len();
            let (outputs, states) = block.state.split_at_mut(shape.layers * size);
            let layers = outputs.chunks_mut(size).zip(states.chunks_mut(memory));
            for (layer, (output, state)) in layers.enumerate() {
                if symbols.len() < WIDEST {
                    gates.fill(0.0);
                }
                linear::look_up(shape, &self.tables[layer], symbols, gates, WIDEST);
                if layer > 0 {
                    multiplier.add(
                        Part::InputGates(layer),
                        0..shape.gate_rows(),
                        readout,
                        gates,
                    );
                    linear::activate(shape, gates, WIDEST);
                }
                linear::step(shape, gates, state, output);
                linear::normalise(output);
                broadcast(network.part(Part::ReadoutBias(layer)), readout, WIDEST);
                multiplier.add(Part::Readout(layer), 0..shape.readout, output, readout);
                Activation::Relu.apply(readout);
            }
            broadcast(network.part(Part::HeadBias), &mut block.logits, WIDEST);
            multiplier.add(
                Part::HeadWeight,
                0..shape.head_rows(),
                readout,
                &mut block.logits,
            );
        }
    }

    pub(in crate::network) fn output(&self, lane: usize) -> Symbol {
        largest(column(&self.blocks[lane / WIDEST].logits, lane)) as Symbol
    }

    pub(in crate::network) fn point(&self, lane: usize) -> Point {
        Point {
            state: column(&self.blocks[lane / WIDEST].state, lane).collect(),
            mixture: Vec::new(),
            output: self.output(lane),
        }
    }

    pub(in crate::network) fn resume(&mut self, lane: usize, point: &Point) {
        let rows = self.blocks[lane / WIDEST].state.chunks_exact_mut(WIDEST);
        for (row, &value) in rows.zip(&point.state) {
            row[lane % WIDEST] = value;
        }
    }
}
