//! One training step of an SR-GRU, a second-order network, a linear recurrence and a Transformer.
//!
//! Each is timed with our fused kernels, and most also in plain candle.

use std::cell::LazyCell;

use criterion::{Criterion, criterion_group, criterion_main};
use nerode::internal::{
    linear_step, population_steps, second_order_step, training_step, transformer_step,
};
use rayon::prelude::*;

const MEMBERS: usize = 70;

/// Opening a GPU is slow, so only the steps that are timed are made. Each is taken once beforehand.
fn lazily<S: FnMut() -> f32>(make: impl FnOnce() -> S) -> LazyCell<S, impl FnOnce() -> S> {
    LazyCell::new(|| {
        let mut step = make();
        step();
        step
    })
}

fn steps(criterion: &mut Criterion) {
    for (hidden, centroids) in [(32, 20), (100, 50)] {
        for (name, fused) in [("fused", true), ("plain", false)] {
            let mut step = lazily(|| training_step(hidden, centroids, fused));
            let id = format!("{name}-{hidden}-{centroids}");
            criterion.bench_function(&id, |bencher| bencher.iter(&mut *step));
        }
    }
    for symbols in [8, 64] {
        for (name, fused) in [("fused", true), ("plain", false)] {
            let mut step = lazily(|| second_order_step(symbols, fused));
            let id = format!("{name}-second-order-{symbols}");
            criterion.bench_function(&id, |bencher| bencher.iter(&mut *step));
        }
    }
    for hidden in [32, 128] {
        for delta_steps in 0..=2 {
            let mut step = lazily(|| linear_step(hidden, delta_steps));
            let id = format!("linear-{hidden}-{delta_steps}");
            criterion.bench_function(&id, |bencher| bencher.iter(&mut *step));
        }
    }
}

/// On as many threads as `RAYON_NUM_THREADS` says.
fn large_steps(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("large");
    group
        .sample_size(10)
        .sampling_mode(criterion::SamplingMode::Flat);
    for (name, fused) in [("fused", true), ("plain", false)] {
        let mut step = lazily(|| transformer_step(fused));
        group.bench_function(format!("transformer-{name}"), |bencher| {
            bencher.iter(&mut *step)
        });
    }
    group.bench_function("population-apart", |bencher| {
        let mut apart: Vec<_> = (0..MEMBERS).map(|_| training_step(32, 20, true)).collect();
        apart.par_iter_mut().for_each(|step| _ = step());
        bencher.iter(|| apart.par_iter_mut().map(|step| step()).sum::<f32>())
    });
    if cfg!(feature = "cuda") {
        group.bench_function("population", |bencher| {
            bencher.iter_custom(|steps| population_steps(MEMBERS, steps))
        });
    }
}

/// A million operations in independent multiply-adds on registers: the core's peak rate.
#[pulp::with_simd(megaflop = pulp::Arch::new())]
#[inline(always)]
fn megaflop_with<S: pulp::Simd>(simd: S, factor: f32) -> f32 {
    const CHAINS: usize = 10;
    let factor = simd.splat_f32s(factor);
    let mut chains = std::hint::black_box([factor; CHAINS]);
    for _ in 0..1_000_000 / (2 * CHAINS * S::F32_LANES) {
        for chain in &mut chains {
            *chain = simd.mul_add_e_f32s(*chain, factor, factor);
        }
    }
    simd.reduce_sum_f32s(std::hint::black_box(chains)[0])
}

fn peak(criterion: &mut Criterion) {
    criterion.bench_function("megaflop", |bencher| {
        bencher.iter(|| megaflop(std::hint::black_box(0.5)))
    });
}

criterion_group!(benches, steps, large_steps, peak);
criterion_main!(benches);
