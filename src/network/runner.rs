//! A batch of words going through a network of any kind, one symbol at a time.

use super::recurrent::first_order::FirstOrderRunner;
use super::recurrent::linear_runner::LinearRunner;
use super::recurrent::second_order::SecondOrderRunner;
use super::transformer::state::TransformerState;
use super::{Family, Network, Point};
use crate::word::Symbol;

/// A network's state for each word of a batch.
pub(crate) struct Runner<'a> {
    network: &'a Network,
    states: LaneStates<'a>,
}

enum LaneStates<'a> {
    FirstOrder(FirstOrderRunner<'a>),
    SecondOrder(SecondOrderRunner<'a>),
    Linear(LinearRunner<'a>),
    Transformer(Vec<TransformerState>),
}

impl<'a> Runner<'a> {
    /// A runner with a lane for each of `words` words, all at the start.
    pub(crate) fn new(network: &'a Network, words: usize) -> Self {
        let states = match network.shape().cell.family() {
            Family::FirstOrder(_) => LaneStates::FirstOrder(FirstOrderRunner::new(network, words)),
            Family::SecondOrder => LaneStates::SecondOrder(SecondOrderRunner::new(network, words)),
            Family::Linear(_) => LaneStates::Linear(LinearRunner::new(network, words)),
            Family::Transformer => {
                LaneStates::Transformer(vec![TransformerState::new(network); words])
            }
        };
        Self { network, states }
    }

    /// Takes every lane back to the start.
    pub(crate) fn reset(&mut self) {
        match &mut self.states {
            LaneStates::FirstOrder(batch) => batch.reset(),
            LaneStates::SecondOrder(batch) => batch.reset(),
            LaneStates::Linear(batch) => batch.reset(),
            LaneStates::Transformer(states) => states.fill(TransformerState::new(self.network)),
        }
    }

    /// Reads one symbol in each of the first lanes. The other lanes are left in no defined state.
    pub(crate) fn step(&mut self, symbols: &[Symbol]) {
        match &mut self.states {
            LaneStates::FirstOrder(batch) => batch.step(symbols),
            LaneStates::SecondOrder(batch) => batch.step(symbols),
            LaneStates::Linear(batch) => batch.step(symbols),
            LaneStates::Transformer(states) => {
                for (state, &symbol) in states.iter_mut().zip(symbols) {
                    state.read(self.network, Some(symbol));
                }
            }
        }
    }

    /// The class with the largest logit; the first of them in a tie. For a language model,
    /// whether it accepts.
    pub(crate) fn output(&self, lane: usize) -> Symbol {
        match &self.states {
            LaneStates::FirstOrder(batch) => batch.output(lane),
            LaneStates::SecondOrder(batch) => batch.output(lane),
            LaneStates::Linear(batch) => batch.output(lane),
            LaneStates::Transformer(states) => states[lane].output,
        }
    }

    /// Panics unless the network is first-order.
    pub(crate) fn logits(&self, lane: usize) -> impl Iterator<Item = f32> {
        match &self.states {
            LaneStates::FirstOrder(batch) => batch.logits(lane),
            _ => unreachable!("only a first-order runner keeps its logits"),
        }
    }

    pub(crate) fn point(&self, lane: usize) -> Point {
        match &self.states {
            LaneStates::FirstOrder(batch) => batch.point(lane),
            LaneStates::SecondOrder(batch) => batch.point(lane),
            LaneStates::Linear(batch) => batch.point(lane),
            LaneStates::Transformer(states) => states[lane].point(),
        }
    }

    /// Makes the next step in `lane` go on from `point`.
    pub(crate) fn resume(&mut self, lane: usize, point: &Point) {
        match &mut self.states {
            LaneStates::FirstOrder(batch) => batch.resume(lane, point),
            LaneStates::SecondOrder(batch) => batch.resume(lane, point),
            LaneStates::Linear(batch) => batch.resume(lane, point),
            LaneStates::Transformer(states) => {
                states[lane] = TransformerState::at(point, self.network.shape().hidden)
            }
        }
    }
}
