//! A way in for the benchmarks. No part of the public API.

use std::sync::Barrier;
use std::time::{Duration, Instant};

use rand::RngExt;

use super::batch::{BATCH, Batch, Noise};
use super::fused::Fused;
use super::optimiser::Optimiser;
use super::{Device, as_population, init};
use crate::dataset::Example;
use crate::network::{Cell, Positions, Shape};
use crate::random::{Rng, stream};

/// The CPU or, with `NERODE_GPU` set, the GPU that was built in.
pub(crate) fn device() -> Device {
    std::env::var_os("NERODE_GPU").map_or(Device::Cpu, |_| {
        Device::BUILT.expect("a build with a GPU feature")
    })
}

/// A function that takes one step on what `batch` makes of the same random words of `length` symbols.
fn stepper(
    shape: Shape,
    rate: f64,
    kernel: Option<Fused>,
    length: usize,
    mut batch: impl FnMut(&[Example]) -> Batch,
) -> impl FnMut() -> f32 {
    let device = match kernel {
        Some(Fused::Shared(_)) => Device::Cpu,
        _ => device(),
    };
    let (device, rng) = (
        device.open().expect("a device"),
        &mut stream(0, "benchmark"),
    );
    let mut optimiser = Optimiser::new(shape, &init::weights(&shape, rng), rate, &device)
        .expect("room on the device");
    optimiser.kernel = kernel;
    let examples = examples(&shape, length, rng);
    move || {
        let loss = optimiser.step(batch(&examples)).expect("a step");
        loss.expect("a finite gradient")
    }
}

fn examples(shape: &Shape, length: usize, rng: &mut Rng) -> Vec<Example> {
    let mut symbols = |count, below| {
        (0..count)
            .map(|_| rng.random_range(0..below as u32))
            .collect()
    };
    (0..BATCH)
        .map(|_| Example {
            inputs: symbols(length, shape.symbols),
            targets: symbols(length + 1, shape.classes),
        })
        .collect()
}

/// A function that takes one step of a Transformer of two layers and width 128, with a loss on
/// each of 64 × 64 tokens.
pub fn transformer_step(fused: bool) -> impl FnMut() -> f32 {
    let shape = Shape {
        layers: 2,
        positions: Positions::Learned,
        places: 64,
        ..Shape::single_layer(Cell::Attention, 16, 128, 16)
    };
    let places = vec![(0..64).collect(); BATCH];
    stepper(
        shape,
        0.001,
        fused.then(Fused::default),
        63,
        move |examples| Batch::new(examples, None).with_places(&places),
    )
}

/// A function that takes one whole SR-GRU step on words of 20 symbols: noise, loss, gradient,
/// clipping and Adam.
pub fn training_step(hidden: usize, centroids: usize, fused: bool) -> impl FnMut() -> f32 {
    recurrent_step(sr_gru(hidden, centroids), fused.then(Fused::default))
}

/// A function that takes one whole step of a plain second-order network of 64 units and 8 bases.
pub fn second_order_step(symbols: usize, fused: bool) -> impl FnMut() -> f32 {
    let shape = Shape {
        bases: 8,
        ..Shape::single_layer(Cell::SecondOrder, symbols, 64, 2)
    };
    recurrent_step(shape, fused.then(Fused::default))
}

/// A function that takes one whole step of a linear recurrence on words of 40 bits. With no delta
/// steps, it is diagonal.
pub fn linear_step(hidden: usize, delta_steps: usize) -> impl FnMut() -> f32 {
    let cell = if delta_steps == 0 {
        Cell::Diagonal
    } else {
        Cell::Delta
    };
    let shape = Shape {
        delta_steps,
        negative_eigenvalues: true,
        ..Shape::single_layer(cell, 2, hidden, 2)
    };
    stepper(shape, 0.005, Some(Fused::default()), 40, |examples| {
        Batch::new(examples, None)
    })
}

fn sr_gru(hidden: usize, centroids: usize) -> Shape {
    Shape {
        centroids,
        ..Shape::single_layer(Cell::Gru, 2, hidden, 2)
    }
}

fn recurrent_step(shape: Shape, kernel: Option<Fused>) -> impl FnMut() -> f32 {
    let mut rng = stream(0, "noise");
    let noise = Noise::new(shape.hidden, BATCH, &mut rng);
    stepper(shape, 0.005, kernel, 20, move |examples| {
        Batch::new(examples, noise.draw(0.3, examples, &mut rng))
    })
}

/// The time that `members` SR-GRUs of 32 units take for so many steps each, once they are warm.
pub fn population_steps(members: usize, steps: u64) -> Duration {
    // On a GPU, starting a population outlasts many steps, so the harness would ask for too few.
    let taken = steps.max(200);
    let all_warm = Barrier::new(members);
    let spans = as_population(&vec![(); members], device(), |(), member| {
        let mut step = recurrent_step(sr_gru(32, 20), Some(Fused::Shared(member)));
        for _ in 0..=taken / 10 {
            step();
        }
        all_warm.wait();
        let started = Instant::now();
        for _ in 0..taken {
            step();
        }
        (started, Instant::now())
    });
    let (starts, ends): (Vec<_>, Vec<_>) = spans.expect("a device").into_iter().unzip();
    let span = ends.iter().max().zip(starts.iter().min());
    span.map_or(Duration::ZERO, |(&end, &start)| {
        (end - start).mul_f64(steps as f64 / taken as f64)
    })
}
