//! Random networks for tests.

use rand::RngExt;

use super::{Cell, Network, Shape};
use crate::random::stream;
use crate::word::Alphabet;

/// A small shape of each kind that can be trained.
pub(crate) fn trainable_shapes() -> Vec<Shape> {
    let plain = |cell| Shape::single_layer(cell, 3, 7, 2);
    let peepholes = Shape {
        peepholes: true,
        ..plain(Cell::Lstm)
    };
    let regularised = |shape| Shape {
        centroids: 5,
        ..shape
    };
    vec![
        plain(Cell::Gru),
        plain(Cell::Lstm),
        plain(Cell::Tanh),
        peepholes,
        regularised(plain(Cell::Gru)),
        regularised(peepholes),
        Shape {
            controller: true,
            ..regularised(plain(Cell::Gru))
        },
        Shape {
            controller: true,
            ..regularised(peepholes)
        },
    ]
}

pub(crate) fn transformer_shapes() -> Vec<Shape> {
    let full = Shape {
        layers: 2,
        ..Shape::single_layer(Cell::Attention, 3, 8, 2)
    };
    vec![
        full,
        Shape {
            window: 3,
            controller: true,
            ..full
        },
        Shape {
            window: 2,
            carries: true,
            centroids: 5,
            ..full
        },
    ]
}

/// Every kind of recurrent network.
pub(crate) fn every_shape() -> Vec<Shape> {
    let stacked = [Cell::Gru, Cell::Lstm, Cell::Tanh, Cell::Relu].map(|cell| Shape {
        layers: 2,
        embedding: 4,
        ..Shape::single_layer(cell, 3, 7, 2)
    });
    [trainable_shapes(), stacked.to_vec()].concat()
}

pub(crate) fn random_network(shape: Shape, seed: u64) -> Network {
    let mut rng = stream(seed, "weights");
    let weights = (0..shape.size())
        .map(|_| rng.random_range(-0.8..0.8))
        .collect();
    let numbers = |count: usize| Alphabet::new((0..count).map(|n| n.to_string())).unwrap();
    Network::new(
        shape,
        numbers(shape.symbols),
        numbers(shape.classes),
        0.5,
        weights,
    )
    .unwrap()
}
