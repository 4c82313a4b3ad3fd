//! Random networks for tests.

use rand::RngExt;

use super::recurrent::linear::SYMBOL_GAIN;
use super::{Activation, Cell, HeadLayer, LanguageModel, Network, Part, Positions, Shape};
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
    let second_order = Shape {
        bases: 2,
        ..plain(Cell::SecondOrder)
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
        second_order,
        regularised(second_order),
        Shape {
            controller: true,
            ..regularised(second_order)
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

/// Linear recurrences: each cell in one layer and in several, and with a large alphabet.
pub(crate) fn linear_shapes() -> Vec<Shape> {
    let diagonal = Shape {
        readout: 9,
        ..Shape::single_layer(Cell::Diagonal, 3, 7, 2)
    };
    let delta = Shape {
        delta_steps: 1,
        ..Shape::single_layer(Cell::Delta, 3, 16, 2)
    };
    let deep = |shape: Shape| Shape {
        layers: 3,
        delta_steps: 3 * shape.delta_steps,
        negative_eigenvalues: true,
        ..shape
    };
    let large = |shape| Shape {
        symbols: 20,
        ..shape
    };
    vec![
        diagonal,
        delta,
        deep(diagonal),
        deep(delta),
        large(delta),
        large(deep(diagonal)),
    ]
}

/// Every kind of first-order and second-order network.
pub(crate) fn every_shape() -> Vec<Shape> {
    let stacked = [Cell::Gru, Cell::Lstm, Cell::Tanh, Cell::Relu].map(|cell| Shape {
        layers: 2,
        embedding: 4,
        ..Shape::single_layer(cell, 3, 7, 2)
    });
    [trainable_shapes(), stacked.to_vec()].concat()
}

/// The kinds that only `import` makes: with a first cell state, a deep head or a threshold.
pub(crate) fn extended_shapes() -> Vec<Shape> {
    use Activation::{Gelu, Identity, Relu, Sigmoid, Tanh};
    let plain = |cell| Shape::single_layer(cell, 3, 7, 2);
    let deep = |activations: &[Activation], shape| {
        let layers = (4..).zip(activations);
        let layers = layers.map(|(units, &activation)| HeadLayer { units, activation });
        Shape {
            head: Vec::from_iter(layers).try_into().unwrap(),
            ..shape
        }
    };
    let predicting = |tokens, has_end, threshold, shape| Shape {
        language_model: Some(LanguageModel {
            tokens,
            has_end,
            threshold,
        }),
        ..shape
    };
    let lstm = Shape {
        layers: 2,
        embedding: 4,
        start_memory: true,
        ..plain(Cell::Lstm)
    };
    vec![
        lstm,
        deep(&[Relu], plain(Cell::Gru)),
        deep(&[Tanh, Relu], Shape { classes: 4, ..lstm }),
        deep(&[Sigmoid, Identity, Gelu], plain(Cell::Tanh)),
        predicting(3, false, 0.15, plain(Cell::Gru)),
        predicting(5, true, 0.12, lstm),
        predicting(4, true, 0.15, deep(&[Relu], plain(Cell::Tanh))),
    ]
}

/// Every Transformer that the batched pass runs: each position scheme, and those with offsets.
pub(crate) fn decoder_shapes() -> Vec<Shape> {
    let with = |positions| Shape {
        layers: 2,
        positions,
        places: if positions.has_table() { 150 } else { 0 },
        ..Shape::single_layer(Cell::Attention, 3, 16, 3)
    };
    let schemes = <Positions as crate::choice::Choice>::all().map(with);
    schemes
        .chain(
            transformer_shapes()
                .into_iter()
                .filter(|shape| !shape.carries),
        )
        .collect()
}

pub(crate) fn random_weights(shape: Shape, seed: u64) -> Vec<f32> {
    let mut rng = stream(seed, "weights");
    let mut weights = Vec::new();
    for (part, _) in shape.parts() {
        let gain = if let Part::SymbolGates(_) = part {
            SYMBOL_GAIN
        } else {
            1.0
        };
        weights.extend(
            shape
                .range(part)
                .map(|_| rng.random_range(-0.8..0.8) / gain),
        );
    }
    weights
}

pub(crate) fn random_network(shape: Shape, seed: u64) -> Network {
    let weights = random_weights(shape, seed);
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

/// Asserts that `ours` are what tests/write_reference_fixtures.py recorded under `name`.
#[track_caller]
pub(crate) fn assert_reference(name: &str, ours: &[f32]) {
    let all: serde_json::Value =
        serde_json::from_str(include_str!("../../tests/reference/logits.json")).unwrap();
    let theirs: Vec<f32> = serde_json::from_value(all[name].clone()).unwrap();
    assert_eq!(ours.len(), theirs.len(), "{name}");
    for (index, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
        assert!(
            (ours - theirs).abs() < 3e-4,
            "{name}, logit {index}: {ours} and {theirs}"
        );
    }
}
