//! Walking a network's hidden space from its start.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::machine::{Machine, State};
use crate::network::{Network, Point};

/// The hidden vectors, then the cell states squashed as the cell squashes them, for they can grow
/// without bound.
pub(super) fn features(network: &Network, point: &Point) -> Vec<f32> {
    let shape = network.shape();
    let (hidden, memory) = point.state.split_at(shape.layers * shape.hidden);
    hidden
        .iter()
        .copied()
        .chain(memory.iter().map(|value| value.tanh()))
        .collect()
}

/// The features of about `count` hidden states, found breadth-first. States that agree to 0.1 in
/// every coordinate count once, so that rare ones weigh as much as common ones.
pub(super) fn sample(network: &Network, count: usize) -> Vec<Vec<f32>> {
    let on_grid = |point: &Point| -> Vec<i32> {
        features(network, point)
            .iter()
            .map(|value| (value * 10.0).round() as i32)
            .collect()
    };
    let points = Exploration::new(network, count, on_grid).points;
    points
        .iter()
        .map(|point| features(network, point))
        .collect()
}

/// The machine whose states are the cells of hidden space that `cell_of` names, each split by
/// output. A cell moves as the first point found in it does.
pub(super) struct Exploration {
    points: Vec<Point>,
    next: Vec<State>,
}

impl Exploration {
    /// Breadth-first, expanding no more points once `most_points` are found.
    pub(super) fn new<K: Eq + Hash>(
        network: &Network,
        most_points: usize,
        mut cell_of: impl FnMut(&Point) -> K,
    ) -> Self {
        let mut points = vec![network.start()];
        let mut numbers = FxHashMap::from_iter([((cell_of(&points[0]), points[0].output), 0)]);
        let mut next = Vec::new();
        let mut expanded = 0;
        let at_once = (1024 / network.alphabet().len()).max(1);
        while expanded < points.len() && points.len() < most_points {
            let frontier = expanded..points.len().min(expanded + at_once);
            expanded = frontier.end;
            for point in network.successors(&points[frontier]) {
                next.push(
                    *numbers
                        .entry((cell_of(&point), point.output))
                        .or_insert_with(|| {
                            points.push(point);
                            points.len() as State - 1
                        }),
                );
            }
        }
        Self { points, next }
    }

    /// `None` if the exploration was cut short.
    pub(super) fn machine(self, network: &Network) -> Option<Machine> {
        let labels: Vec<_> = self.points.iter().map(|point| point.output).collect();
        let is_complete = self.next.len() == labels.len() * network.alphabet().len();
        is_complete.then(|| Machine::dfa(network.alphabet().clone(), self.next, labels))
    }
}
