//! Where one symbol can take a box of the states of an Elman network, a GRU or an LSTM.

use super::assumptions::largest_memory;
use super::hidden::{Hidden, certain_output, certain_output_of};
use super::image::{Image, carried};
use super::interval::{Interval, Sum, drift};
use super::mixture::{self, Mixture};
use crate::network::{FirstOrder, Network, Part};
use crate::word::Symbol;

/// A box, layer by layer.
pub(crate) struct Layers<'a> {
    network: &'a Network,
    memories: &'a [Interval],
    largest_memory: f64,
    /// Each layer's hidden vector, and its share of the gates' sums.
    layers: Vec<(Hidden<'a>, Vec<Sum>)>,
}

impl<'a> Layers<'a> {
    pub(super) fn new(network: &'a Network, bounds: &'a [Interval]) -> Option<Self> {
        let shape = network.shape();
        let (carried, memories) = bounds.split_at(carried(shape));
        let hiddens = match shape.centroids {
            0 => carried.chunks(shape.hidden).map(Hidden::Plain).collect(),
            _ => vec![Hidden::Mixed(Mixture::new(network, carried)?)],
        };
        let layers = hiddens.into_iter().enumerate().map(|(layer, hidden)| {
            let sums = hidden.affine(
                network.part(Part::HiddenWeight(layer)),
                network.part(Part::HiddenBias(layer)),
            );
            (hidden, sums)
        });
        Some(Self {
            network,
            memories,
            largest_memory: largest_memory(network),
            layers: layers.collect(),
        })
    }

    pub(super) fn after(&self, symbol: Symbol) -> Option<Image> {
        let shape = self.network.shape();
        let units = self.network.shape().hidden;
        let peepholes = self.network.part(Part::Peepholes);
        let largest = self.largest_memory;
        let mut cell_output = Vec::new();
        let mut memories = Vec::new();
        for (layer, (hidden, recurrent)) in self.layers.iter().enumerate() {
            let input = self.input(layer, symbol as usize, &cell_output);
            for unit in 0..units {
                let sum =
                    |gate: usize| input[gate * units + unit].plus(recurrent[gate * units + unit]);
                let result = match shape.cell.first_order()? {
                    FirstOrder::Tanh => sum(0).rounded()?.tanh(),
                    FirstOrder::Relu => sum(0).rounded()?.clamped(0.0, f64::MAX),
                    FirstOrder::Gru => {
                        let reset = sum(0).rounded()?.sigmoid();
                        let update = sum(1).rounded()?.sigmoid();
                        let row = 2 * units + unit;
                        let recalled = Sum::of(reset.times(recurrent[row].rounded()?));
                        let candidate = input[row].plus(recalled).rounded()?.tanh();
                        blend(update, hidden.units()[unit], candidate)?
                    }
                    FirstOrder::Lstm => {
                        let gate = |gate, peephole: usize, memory| {
                            let weight = peepholes.get(peephole * units + unit).unwrap_or(&0.0);
                            let total = sum(gate).plus(Sum::dot(&[*weight], &[memory]));
                            total.rounded().map(Interval::sigmoid)
                        };
                        let round = |exact: Interval| exact.stretched(drift(1));
                        let old = self.memories[layer * units + unit];
                        let kept = round(gate(1, 1, old)?.times(old));
                        let added = round(gate(0, 0, old)?.times(sum(2).rounded()?.tanh()));
                        let new = round(kept.plus(added)).clamped(-largest, largest);
                        memories.push(new);
                        round(gate(3, 2, new)?.times(new.tanh()))
                    }
                };
                cell_output.push(result);
            }
        }
        finish_step(self.network, cell_output, memories)
    }

    /// The input's share of each gate's sum. `below` ends with the result of the layer below.
    fn input(&self, layer: usize, symbol: usize, below: &[Interval]) -> Vec<Sum> {
        let network = self.network;
        let width = self.network.shape().input_width(layer);
        let weights = network.part(Part::InputWeight(layer));
        let biases = network.part(Part::InputBias(layer));
        if layer > 0 {
            return Hidden::Plain(&below[below.len() - width..]).affine(weights, biases);
        }
        if let Some(vector) = network.part(Part::Embedding).chunks(width).nth(symbol) {
            let vector: Vec<_> = vector.iter().map(|&value| Interval::point(value)).collect();
            return Hidden::Plain(&vector).affine(weights, biases);
        }
        // The other terms of a one-hot product are zeros, and add exactly.
        let term = |value: f32| Sum::of(Interval::point(value));
        weights
            .chunks(width)
            .zip(biases)
            .map(|(row, &bias)| term(row[symbol]).plus(term(bias)))
            .collect()
    }
}

/// A GRU's `(1 − update) new + update old`, or `new + update (old − new)`. It rises with `old` and
/// `new` and is linear in `update`, so its extremes are at the corners.
fn blend(update: Interval, old: Interval, new: Interval) -> Option<Interval> {
    let at = |update: f64| old.scaled(update).plus(new.scaled(1.0 - update));
    Sum {
        exact: at(update.low).hull(at(update.high)),
        size: old.magnitude() + new.magnitude(),
        terms: 4,
    }
    .rounded()
}

/// From the cells' outputs to the next box and its output.
pub(super) fn finish_step(
    network: &Network,
    cell_output: Vec<Interval>,
    memories: Vec<Interval>,
) -> Option<Image> {
    let shape = network.shape();
    let unmixed_output =
        || certain_output_of(network, &cell_output[cell_output.len() - shape.hidden..]);
    let (output, mut bounds) = if shape.centroids == 0 {
        (unmixed_output(), cell_output)
    } else if shape.controller {
        (unmixed_output(), mixture::weights(network, &cell_output)?)
    } else {
        let weights = mixture::weights(network, &cell_output)?;
        let mixed = Hidden::Mixed(Mixture::new(network, &weights)?);
        (certain_output(network, &mixed), weights)
    };
    bounds.extend(memories);
    Some(Image { bounds, output })
}
