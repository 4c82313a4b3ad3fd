//! Our own networks as models to extract from.

use super::model::StatefulModel;
use crate::error::{Result, ensure};
use crate::monitor::Progress;
use crate::network::{Network, Point, Shape};
use crate::word::{Alphabet, Symbol, Word};

/// The hidden state of a [`Network`]. Only a network of the same shape can go on from it.
#[derive(Debug, Clone)]
pub struct NetworkState {
    point: Point,
    shape: Shape,
}

impl NetworkState {
    fn new(network: &Network, point: Point) -> Self {
        Self {
            point,
            shape: *network.shape(),
        }
    }

    /// The centroid with the most weight.
    pub(super) fn centroid(&self) -> usize {
        self.point.centroid()
    }
}

impl StatefulModel for Network {
    type State = NetworkState;

    fn inputs(&self) -> &Alphabet {
        self.alphabet()
    }

    fn outputs(&self) -> &Alphabet {
        Network::outputs(self)
    }

    fn start(&self) -> Result<NetworkState> {
        Ok(NetworkState::new(self, Network::start(self)))
    }

    fn step(&self, batch: &[(&NetworkState, Symbol)]) -> Result<Vec<NetworkState>> {
        for &(state, symbol) in batch {
            self.alphabet().check(&[symbol])?;
            ensure!(
                state.shape == *self.shape(),
                "the state is that of another network"
            );
        }
        let moves = batch.iter().map(|&(state, symbol)| (&state.point, symbol));
        let points = self.steps(moves, &Progress::silent())?.into_iter();
        Ok(points.map(|point| NetworkState::new(self, point)).collect())
    }

    fn output(&self, state: &NetworkState) -> Result<Symbol> {
        Ok(state.point.output)
    }

    fn features(&self, NetworkState { point, shape }: &NetworkState) -> Result<Vec<f32>> {
        Ok(match shape.cell.is_transformer() {
            true => transformer_features(shape, &point.state),
            false => recurrent_features(shape, &point.state),
        })
    }

    fn ask(&self, words: &[Word]) -> Result<Vec<Symbol>> {
        self.classify(words)
    }

    fn as_network(&self) -> Option<&Network> {
        Some(self)
    }
}

/// The hidden vectors, then the cell states. Those can grow without bound, so they go through
/// tanh, as they do in the cell.
fn recurrent_features(shape: &Shape, state: &[f32]) -> Vec<f32> {
    let (hidden, cell_states) = state.split_at(shape.layers * shape.hidden);
    let squashed = cell_states.iter().map(|value| value.tanh());
    hidden.iter().copied().chain(squashed).collect()
}

/// The summary vector, then the window's cache; with no window, the last position's cache.
fn transformer_features(shape: &Shape, state: &[f32]) -> Vec<f32> {
    let positions = shape.window.checked_sub(1).unwrap_or(1);
    let summary = &state[..shape.hidden];
    let cache = &state[shape.hidden + 1..];
    let newest_first = cache
        .iter()
        .rev()
        .map(|value| value.tanh())
        .chain(std::iter::repeat(0.0))
        .take(2 * shape.hidden * shape.layers * positions);
    summary.iter().copied().chain(newest_first).collect()
}
