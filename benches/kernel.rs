//! One SR-GRU training step, fused and in plain candle: batch 64, length 20.

use criterion::{Criterion, criterion_group, criterion_main};
use nerode::internal::training_step;

fn steps(criterion: &mut Criterion) {
    for (hidden, centroids) in [(32, 20), (100, 50)] {
        for (name, fused) in [("fused", true), ("plain", false)] {
            let mut step = training_step(hidden, centroids, 20, fused);
            let id = format!("{name}-{hidden}-{centroids}");
            criterion.bench_function(&id, |bencher| bencher.iter(&mut step));
        }
    }
}

criterion_group!(benches, steps);
criterion_main!(benches);
