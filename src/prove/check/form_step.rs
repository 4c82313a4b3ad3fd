//! One step of an Elman network, a GRU or an LSTM, on affine forms.

use super::form::AffineForm;
use super::head;
use crate::network::{FirstOrder, Network, Part, Shape};
use crate::word::Symbol;

/// The bounds on `f64` rounding in `form` and `ellipsoid` hold for states of this many numbers.
const MAX_DIMENSIONS: usize = 512;

/// Whether this file has the network's equations.
pub(crate) fn applies_to(shape: &Shape) -> bool {
    shape.cell.first_order().is_some()
        && shape.is_provable()
        && shape.centroids == 0
        && shape.layers * (shape.hidden + shape.memory()) <= MAX_DIMENSIONS
}

/// A state, with the work that all symbols share already done.
pub(crate) struct PreparedForms<'a> {
    network: &'a Network,
    /// Each layer's hidden vector, then each layer's cell state.
    state: Vec<AffineForm>,
    /// Each layer's own share of its gates' sums.
    recurrent: Vec<Vec<AffineForm>>,
}

/// The most terms in the sum of one of a layer's gates.
fn terms(shape: &Shape, layer: usize) -> usize {
    // The other terms of a one-hot product are zeros, and add exactly.
    let is_one_hot = layer == 0 && shape.embedding == 0;
    let inputs = if is_one_hot {
        1
    } else {
        shape.input_width(layer)
    };
    // There are two biases, and perhaps a peephole.
    inputs + shape.hidden + 3
}

impl<'a> PreparedForms<'a> {
    pub(crate) fn new(network: &'a Network, state: Vec<AffineForm>) -> Option<Self> {
        let shape = network.shape();
        let share = |(layer, hidden)| {
            let weights = network.part(Part::HiddenWeight(layer));
            let biases = network.part(Part::HiddenBias(layer));
            AffineForm::linear(weights, biases, hidden, terms(shape, layer))
        };
        let hiddens = state.chunks(shape.hidden).take(shape.layers);
        Some(Self {
            network,
            recurrent: hiddens.enumerate().map(share).collect::<Option<_>>()?,
            state,
        })
    }

    /// The state after `symbol`.
    pub(crate) fn after(&self, symbol: Symbol) -> Option<Vec<AffineForm>> {
        let shape = self.network.shape();
        let units = shape.hidden;
        let peepholes = self.network.part(Part::Peepholes);
        let (old_hiddens, old_memories) = self.state.split_at(shape.layers * units);
        let mut hiddens = Vec::new();
        let mut memories = Vec::new();
        for (layer, recurrent) in self.recurrent.iter().enumerate() {
            let input = self.input(layer, symbol as usize, &hiddens)?;
            let terms = terms(shape, layer);
            for unit in 0..units {
                let row = |gate: usize| gate * units + unit;
                let sum = |gate| recurrent[row(gate)].clone().plus(1.0, &input[row(gate)]);
                hiddens.push(match shape.cell.first_order()? {
                    FirstOrder::Tanh => sum(0).tanh(),
                    FirstOrder::Relu => sum(0).relu(),
                    FirstOrder::Gru => {
                        let recalled = sum(0).sigmoid().times(&recurrent[row(2)], terms)?;
                        let candidate = recalled.plus(1.0, &input[row(2)]).tanh();
                        let old = &old_hiddens[layer * units + unit];
                        AffineForm::blend(&sum(1).sigmoid(), old, &candidate)?
                    }
                    FirstOrder::Lstm => {
                        let gate = |gate, peephole, memory: &AffineForm| {
                            let Some(&weight) = peepholes.get(row(peephole)) else {
                                return Some(sum(gate).sigmoid());
                            };
                            let seen = memory.times(&AffineForm::constant(weight), terms)?;
                            Some(sum(gate).plus(1.0, &seen).sigmoid())
                        };
                        let old = &old_memories[layer * units + unit];
                        let kept = gate(1, 1, old)?.times(old, 2)?;
                        let added = gate(0, 0, old)?.times(&sum(2).tanh(), 2)?;
                        let new = kept.plus(1.0, &added);
                        let hidden = gate(3, 2, &new)?.times(&new.tanh(), 1)?;
                        memories.push(new);
                        hidden
                    }
                });
            }
        }
        hiddens.extend(memories);
        Some(hiddens)
    }

    /// The input's share of each gate's sum. `below` ends with the result of the layer below.
    fn input(&self, layer: usize, symbol: usize, below: &[AffineForm]) -> Option<Vec<AffineForm>> {
        let network = self.network;
        let width = network.shape().input_width(layer);
        let weights = network.part(Part::InputWeight(layer));
        let biases = network.part(Part::InputBias(layer));
        let terms = terms(network.shape(), layer);
        if layer > 0 {
            return AffineForm::linear(weights, biases, &below[below.len() - width..], terms);
        }
        if let Some(vector) = network.part(Part::Embedding).chunks(width).nth(symbol) {
            let vector: Vec<_> = vector
                .iter()
                .map(|&value| AffineForm::constant(value))
                .collect();
            return AffineForm::linear(weights, biases, &vector, terms);
        }
        let column: Vec<f32> = weights.chunks(width).map(|row| row[symbol]).collect();
        AffineForm::linear(&column, biases, &[AffineForm::constant(1)], terms)
    }
}

/// Whether the output is sure to be the one claimed, if one is, all over `state`.
pub(crate) fn gives(network: &Network, state: &[AffineForm], claimed: Option<Symbol>) -> bool {
    let shape = network.shape();
    let top = &state[(shape.layers - 1) * shape.hidden..][..shape.hidden];
    claimed.is_none() || head::certain_output(network, top) == claimed
}
