//! With `NERODE_GPU` set, the candle side of each comparison runs on the GPU that was built in.

use candle_core::Var;
use rand::RngExt;

use super::*;
use crate::network::testing::{
    decoder_shapes, random_network, random_weights, trainable_shapes, transformer_shapes,
};
use crate::random::stream;
use crate::task::{Example, UNLABELLED};
use crate::train::batch::Noise;
use crate::train::bench::device;
use crate::train::optimiser::TEMPERATURE;
use crate::train::{as_population, plain};

fn examples(shape: &Shape, count: usize, longest: usize) -> Vec<Example> {
    let mut rng = stream(count as u64, "examples");
    let mut example = |index: usize| {
        let length = if index == 3 { longest } else { index % 9 };
        let mut draw = |count, below| {
            (0..count)
                .map(|_| rng.random_range(0..below as u32))
                .collect::<Vec<_>>()
        };
        let (inputs, mut targets) = (draw(length, shape.symbols), draw(length + 1, shape.classes));
        // Every other one begins as a prompt does.
        targets[index % 2 * (length / 2)..=length / 2].fill(UNLABELLED);
        Example { inputs, targets }
    };
    (0..count).map(&mut example).collect()
}

fn batch(shape: &Shape, (count, longest, deviation): (usize, usize, f32)) -> Batch {
    let (examples, mut rng) = (examples(shape, count, longest), stream(0, "noise"));
    let noise = Noise::new(shape.hidden, count, &mut rng).draw(deviation, &examples, &mut rng);
    let places = examples.iter().map(|example| {
        (0..example.targets.len() as u32)
            .map(|position| position % 7)
            .collect()
    });
    Batch::new(&examples, noise).placed(&places.collect::<Vec<_>>())
}

fn with_gradient(loss: Result<Tensor>, weights: &Var) -> (f32, Vec<f32>) {
    let loss = loss.unwrap();
    let gradients = (&loss * 3.0).unwrap().backward().unwrap();
    (
        loss.to_scalar().unwrap(),
        gradients.get(weights).unwrap().to_vec1().unwrap(),
    )
}

fn on_cpu(shape: Shape) -> Var {
    Var::new(random_weights(shape, 1), &candle_core::Device::Cpu).unwrap()
}

fn assert_alike(
    shape: &Shape,
    (ours, our_gradient): (f32, Vec<f32>),
    (theirs, gradient): (f32, Vec<f32>),
) {
    assert!(
        (ours - theirs).abs() < 1e-5,
        "{shape:?}: {ours} and {theirs}"
    );
    assert_eq!(our_gradient.len(), gradient.len());
    for (part, _) in shape.parts() {
        let largest = shape
            .range(part)
            .map(|i| gradient[i].abs())
            .fold(0.0, f32::max);
        assert!(largest > 1e-5, "{part} of {shape:?} gets no gradient");
        for error in shape
            .range(part)
            .map(|i| (our_gradient[i] - gradient[i]).abs())
        {
            assert!(
                error < 1e-3 * largest,
                "{part} of {shape:?} is off by {error}"
            );
        }
    }
}

#[test]
fn loss_and_every_gradient_match_plain_candle() {
    let fused = Fused::default();
    for shape in [trainable_shapes(), decoder_shapes()].concat() {
        // The last has several shards, and a second run of queries.
        for size in [(64, 3, 0.3), (5, 3, 0.0), (40, 3, 0.1), (128, 70, 0.0)] {
            let weights = on_cpu(shape);
            let ours = fused.loss(&shape, 0.5, &weights, batch(&shape, size));
            // Another forward call must not disturb the gradient of the first.
            fused
                .loss(&shape, 0.5, &weights, batch(&shape, (17, 3, 0.2)))
                .unwrap();
            let theirs = Var::new(random_weights(shape, 1), &device().open().unwrap()).unwrap();
            let oracle = plain::loss(&shape, 0.5, &theirs, &batch(&shape, size));
            assert_alike(
                &shape,
                with_gradient(ours, &weights),
                with_gradient(oracle, &theirs),
            );
        }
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
        ]
    };
    let jobs: Vec<_> = trainable_shapes().into_iter().flat_map(variants).collect();
    let step = |fused: Fused, &(shape, size): &(Shape, _)| {
        let weights = on_cpu(shape);
        with_gradient(
            fused.loss(&shape, TEMPERATURE, &weights, batch(&shape, size)),
            &weights,
        )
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
fn every_part_of_a_transformer_gets_a_gradient() {
    for shape in transformer_shapes() {
        let weights = on_cpu(shape);
        let (_, gradient) = with_gradient(
            plain::loss(&shape, 0.5, &weights, &batch(&shape, (20, 3, 0.1))),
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
    for shape in [trainable_shapes(), transformer_shapes()].concat() {
        let shape = Shape {
            classes: 9,
            ..shape
        };
        let (network, words) = (random_network(shape, 2), examples(&shape, 64, 3));
        // A controller is trained on the actions that it will see itself take.
        let mut examples = words.clone();
        network.scan(&words, |index, read, runner, lane| {
            examples[index].targets[read] = if read == 0 {
                UNLABELLED
            } else {
                runner.output(lane)
            };
        });
        let weights = Tensor::new(network.weights(), &device().open().unwrap())
            .unwrap()
            .unsqueeze(0)
            .unwrap();
        let logits = plain::logits(
            &shape,
            network.temperature(),
            &weights,
            &[(&Batch::new(&examples, None), shape.centroids)],
        );
        let outputs: Vec<Vec<u32>> = logits
            .unwrap()
            .argmax(2)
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
