//! A way in for the benchmarks. No part of the public API.

use rand::RngExt;

use super::batch::{Batch, Noise};
use super::config::BATCH;
use super::init;
use super::optimiser::Optimiser;
use crate::network::{Cell, Positions, Shape};
use crate::random::{Rng, stream};
use crate::task::Example;

/// A function that takes one training step of a Transformer of two layers and width 128, with a loss on each of 64 × 64 tokens.
pub fn transformer_step(fused: bool) -> impl FnMut() -> f32 {
    let shape = Shape {
        layers: 2,
        positions: Positions::Learned,
        places: 64,
        ..Shape::single_layer(Cell::Attention, 16, 128, 16)
    };
    let mut rng = stream(0, "benchmark");
    let mut optimiser = optimiser(shape, 0.001, fused, &mut rng);
    let (examples, places) = (
        examples(&shape, 63, &mut rng),
        vec![(0..64).collect(); BATCH],
    );
    move || {
        optimiser
            .step(Batch::new(&examples, None).placed(&places))
            .expect("a step on the CPU")
    }
}

fn optimiser(shape: Shape, rate: f64, fused: bool, rng: &mut Rng) -> Optimiser {
    let mut optimiser = Optimiser::new(
        shape,
        &init::weights(&shape, rng),
        rate,
        &candle_core::Device::Cpu,
    )
    .expect("the CPU");
    optimiser.kernel.take_if(|_| !fused);
    optimiser
}

fn examples(shape: &Shape, length: usize, rng: &mut Rng) -> Vec<Example> {
    let mut symbols = |count| {
        (0..count)
            .map(|_| rng.random_range(0..shape.symbols as u32))
            .collect()
    };
    (0..BATCH)
        .map(|_| Example {
            inputs: symbols(length),
            targets: symbols(length + 1),
        })
        .collect()
}

/// A function that takes one whole SR-GRU training step: noise, loss, gradient, clipping and Adam.
pub fn training_step(
    hidden: usize,
    centroids: usize,
    length: usize,
    fused: bool,
) -> impl FnMut() -> f32 {
    let shape = Shape {
        centroids,
        ..Shape::single_layer(Cell::Gru, 2, hidden, 2)
    };
    let mut rng = stream(0, "benchmark");
    let mut optimiser = optimiser(shape, 0.005, fused, &mut rng);
    let examples = examples(&shape, length, &mut rng);
    let noise = Noise::new(hidden, BATCH, &mut rng);
    move || {
        let batch = Batch::new(&examples, noise.draw(0.3, &examples, &mut rng));
        optimiser.step(batch).expect("a step on the CPU")
    }
}
