//! A way in for the benchmarks. No part of the public API.

use rand::RngExt;

use super::batch::{Batch, Noise};
use super::config::BATCH;
use super::init;
use super::optimiser::Optimiser;
use crate::network::{Cell, Shape};
use crate::random::stream;
use crate::task::Example;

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
    let weights = init::weights(&shape, &mut rng);
    let mut optimiser =
        Optimiser::new(shape, &weights, 0.005, &candle_core::Device::Cpu).expect("the CPU");
    optimiser.kernel.take_if(|_| !fused);
    let mut bits = |count| (0..count).map(|_| rng.random_range(0..2)).collect();
    let examples: Vec<_> = (0..BATCH)
        .map(|_| Example {
            inputs: bits(length),
            targets: bits(length + 1),
        })
        .collect();
    let noise = Noise::new(hidden, BATCH, &mut rng);
    move || {
        let batch = Batch::new(&examples, noise.draw(0.3, &examples, &mut rng));
        optimiser.step(batch).expect("a step on the CPU")
    }
}
