//! Random batches, and comparisons of gradients, for tests.

use std::sync::Arc;

use candle_core::{Result, Tensor, Var};
use rand::RngExt;

use super::batch::{Batch, Noise};
use crate::dataset::{Example, Labels, UNLABELLED};
use crate::machine::Machine;
use crate::network::Shape;
use crate::network::testing::random_weights;
use crate::random::stream;
use crate::task::ExtraLabels;

pub(super) fn examples(shape: &Shape, count: usize, longest: usize) -> Vec<Example> {
    let mut rng = stream(count as u64, "examples");
    let mut example = |index: usize| {
        let length = if index == 3 { longest } else { index % 9 };
        let mut draw = |count, below| {
            (0..count)
                .map(|_| rng.random_range(0..below as u32))
                .collect::<Vec<_>>()
        };
        let inputs = draw(length, shape.symbols);
        let mut targets = draw(length + 1, shape.classes);
        // Every other one begins as a prompt does.
        targets[index % 2 * (length / 2)..=length / 2].fill(UNLABELLED);
        Example { inputs, targets }
    };
    (0..count).map(&mut example).collect()
}

pub(super) fn batch(shape: &Shape, (count, longest, deviation): (usize, usize, f32)) -> Batch {
    let examples = examples(shape, count, longest);
    let mut rng = stream(0, "noise");
    let noise = Noise::new(shape.hidden, count, &mut rng).draw(deviation, &examples, &mut rng);
    let places = examples.iter().map(|example| {
        (0..example.targets.len() as u32)
            .map(|position| position % 7)
            .collect()
    });
    // One hint for each of three symbols.
    let hints = (shape.hints > 0).then(|| {
        let machine = Machine::from_regex("(ab|c+a)*", None).unwrap();
        Arc::new(ExtraLabels::new(&machine, Labels::Next).unwrap().unwrap())
    });
    Batch::new(&examples, noise)
        .with_places(&places.collect::<Vec<_>>())
        .with_hints(hints.as_ref(), &examples)
}

pub(super) fn read(found: Result<(Tensor, Tensor)>) -> (f32, Vec<f32>) {
    let (loss, gradient) = found.unwrap();
    (loss.to_scalar().unwrap(), gradient.to_vec1().unwrap())
}

pub(super) fn with_gradient(loss: Result<Tensor>, weights: &Var) -> (f32, Vec<f32>) {
    read(loss.and_then(|loss| Ok((loss.clone(), loss.backward()?.get(weights).unwrap().clone()))))
}

pub(super) fn on_cpu(shape: Shape) -> Var {
    Var::new(random_weights(shape, 1), &candle_core::Device::Cpu).unwrap()
}

pub(super) fn assert_alike(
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
