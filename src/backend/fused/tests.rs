//! With `NERODE_GPU` set, the candle side of each comparison runs on the GPU that was built in.

use std::collections::HashMap;

use candle_core::Var;
use serde::Deserialize;

use super::*;
use crate::backend::bench::device;
use crate::backend::hyperparameters::Hyperparameters;
use crate::backend::testing::{assert_alike, batch, examples, on_cpu, read, with_gradient};
use crate::backend::{as_population, graph};
use crate::dataset::{Example, UNLABELLED};
use crate::network::testing::{
    decoder_shapes, every_shape, extended_shapes, linear_shapes, random_network, random_weights,
    trainable_shapes, transformer_shapes,
};
use crate::network::{Cell, Network};
use crate::word::{Alphabet, Word};

/// Every recurrent network whose head gives classes.
fn classifier_shapes() -> Vec<Shape> {
    let mut shapes = [every_shape(), extended_shapes(), linear_shapes()].concat();
    shapes.retain(|shape| shape.language_model.is_none());
    shapes
}

#[test]
fn loss_and_every_gradient_match_plain_candle() {
    let fused = Fused::default();
    let with_hints = [&trainable_shapes(), &linear_shapes()[..2]].concat();
    let with_hints = with_hints.into_iter().map(|shape| Shape {
        hints: shape.symbols,
        ..shape
    });
    let embedded = classifier_shapes()
        .into_iter()
        .filter(|shape| shape.embedding > 0 && shape.head.is_empty());
    let embedded = embedded.map(|shape| Shape { layers: 1, ..shape });
    for shape in [
        trainable_shapes(),
        with_hints.collect(),
        embedded.collect(),
        linear_shapes(),
        decoder_shapes(),
    ]
    .concat()
    {
        // The last has several shards, and a second run of queries.
        for size in [(64, 3, 0.3), (5, 3, 0.0), (40, 3, 0.1), (128, 70, 0.0)] {
            let weights = on_cpu(shape);
            let ours = read(fused.run(&shape, 0.5, &weights, batch(&shape, size)));
            let theirs = Var::new(random_weights(shape, 1), &device().open().unwrap()).unwrap();
            let oracle = graph::loss(&shape, 0.5, &theirs, &batch(&shape, size));
            assert_alike(&shape, ours, with_gradient(oracle, &theirs));
        }
    }
}

/// A case that tests/write_linear_reference.py recorded.
#[derive(Deserialize)]
struct PyTorchCase {
    hidden: usize,
    layers: usize,
    delta_steps: usize,
    negative_eigenvalues: bool,
    words: Vec<Word>,
    targets: Vec<Word>,
    outputs: Vec<Word>,
    loss: f32,
    weights: HashMap<String, Vec<f32>>,
    gradient: HashMap<String, Vec<f32>>,
}

#[test]
fn linear_recurrences_match_pytorch() {
    let text = include_str!("../../../tests/reference/linear.json");
    let cases: [PyTorchCase; 4] = serde_json::from_str(text).unwrap();
    for case in cases {
        let cell = if case.delta_steps == 0 {
            Cell::Diagonal
        } else {
            Cell::Delta
        };
        let shape = Shape {
            layers: case.layers,
            delta_steps: case.delta_steps,
            negative_eigenvalues: case.negative_eigenvalues,
            readout: 3,
            ..Shape::single_layer(cell, 2, case.hidden, 3)
        };
        let packed = |tensors: &HashMap<String, Vec<f32>>| {
            Vec::from_iter(
                shape
                    .parts()
                    .flat_map(|(part, _)| tensors[&part.to_string()].clone()),
            )
        };
        let examples = case.words.iter().cloned().zip(case.targets);
        let examples =
            Vec::from_iter(examples.map(|(inputs, targets)| Example { inputs, targets }));
        let batch = Batch::new(&examples, None);
        let expected = (case.loss, packed(&case.gradient));

        let weights = Var::new(packed(&case.weights), &Device::Cpu).unwrap();
        let fused = Fused::default().run(&shape, 1.0, &weights, batch.clone());
        assert_alike(&shape, read(fused), expected.clone());
        let weights = Var::new(packed(&case.weights), &device().open().unwrap()).unwrap();
        let loss = graph::loss(&shape, 1.0, &weights, &batch);
        assert_alike(&shape, with_gradient(loss, &weights), expected);

        let classes = Alphabet::new(["a", "b", "c"]).unwrap();
        let network = Network::new(
            shape,
            Alphabet::binary(),
            classes,
            1.0,
            packed(&case.weights),
        );
        network
            .unwrap()
            .scan(&case.words, |index, read, runner, lane| {
                assert_eq!(runner.output(lane), case.outputs[index][read], "{shape:?}")
            });
    }
}

#[test]
fn a_population_gives_each_member_what_it_would_get_alone() {
    let variants = |shape: Shape| {
        let fewer = Shape {
            centroids: shape.centroids.min(2),
            ..shape
        };
        [
            (shape, (20, 3, 0.3)),
            (fewer, (30, 12, 0.0)),
            (shape, (64, 3, 0.1)),
            (
                Shape {
                    hints: shape.symbols,
                    ..shape
                },
                (20, 5, 0.1),
            ),
        ]
    };
    let jobs: Vec<_> = trainable_shapes().into_iter().flat_map(variants).collect();
    let step = |fused: Fused, &(shape, size): &(Shape, _)| {
        let weights = on_cpu(shape);
        let temperature = Hyperparameters::of(shape.cell).temperature;
        read(fused.run(&shape, temperature, &weights, batch(&shape, size)))
    };
    let together = as_population(&jobs, device(), |job, member| {
        step(Fused::Shared(member), job)
    })
    .unwrap();
    for (job, together) in jobs.iter().zip(together) {
        assert_alike(&job.0, together, step(Fused::default(), job));
    }
}

#[test]
fn every_part_of_every_network_gets_a_gradient() {
    for shape in [classifier_shapes(), transformer_shapes()].concat() {
        let weights = on_cpu(shape);
        let (_, gradient) = with_gradient(
            graph::loss(&shape, 0.5, &weights, &batch(&shape, (20, 3, 0.1))),
            &weights,
        );
        for (part, _) in shape.parts() {
            assert!(
                shape.range(part).any(|i| gradient[i].abs() > 1e-6),
                "{part} of {shape:?} gets no gradient"
            );
        }
    }
}

#[test]
fn inference_gives_the_outputs_that_were_trained() {
    for shape in [classifier_shapes(), transformer_shapes()].concat() {
        let shape = Shape {
            classes: 9,
            ..shape
        };
        let network = random_network(shape, 2);
        let words = examples(&shape, 64, 3);
        // A controller is trained on the actions that it will see itself take.
        let mut examples = words.clone();
        network.scan(&words, |index, read, runner, lane| {
            examples[index].targets[read] = if read == 0 {
                UNLABELLED
            } else {
                runner.output(lane)
            };
        });
        let weights = Tensor::new(network.weights(), &device().open().unwrap()).unwrap();
        let batch = Batch::new(&examples, None);
        let logits = graph::logits(&shape, network.temperature(), &weights, &batch);
        let outputs: Vec<Vec<u32>> = logits
            .unwrap()
            .argmax(1)
            .unwrap()
            .reshape(((), 64))
            .unwrap()
            .to_vec2()
            .unwrap();
        network.scan(&examples, |index, read, runner, lane| {
            assert_eq!(runner.output(lane), outputs[read][index], "{shape:?}")
        });
    }
}
