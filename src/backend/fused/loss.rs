//! The loss on logits that are row × lane. Each function replaces the logits by their gradient.

use pulp::{Arch, Simd};

use crate::backend::batch::Batch;
use crate::dataset::UNLABELLED;
use crate::machine::State;
use crate::network::lanes::{Lanes, WIDEST, offsets};
use crate::network::recurrent::cell;
use crate::task::ExtraLabels;
use crate::word::Symbol;

/// These lanes' share of the batch's mean loss. The rows are the classes, then any hints.
pub(super) fn mean_share(
    logits: &mut [f32],
    batch: &Batch,
    targets: &[Symbol],
    states: &[State],
) -> f32 {
    let share = (batch.labelled as f32).recip();
    let hints = batch.hints.as_deref();
    let with_hints = hints.map_or(0, ExtraLabels::count) * targets.len();
    let (classes, with_hints) = logits.split_at_mut(logits.len() - with_hints);
    let extra = hints.map_or(0.0, |hints| logistic(with_hints, hints, states, share));
    (cross_entropy(classes, targets, share) + extra) * share
}

/// The sum of the negative logarithms. No probability is below e⁻³⁰ / classes, so 16 of them
/// multiply within the range of f64.
fn negative_log_likelihood(probabilities: impl Iterator<Item = f32>) -> f32 {
    -probabilities.map(f64::from).product::<f64>().ln() as f32
}

fn cross_entropy(logits: &mut [f32], targets: &[Symbol], share: f32) -> f32 {
    let lanes = targets.len();
    cell::softmax(logits, lanes, 1.0);
    let mut loss = 0.0;
    for (first, targets) in (0..).step_by(WIDEST).zip(targets.chunks(WIDEST)) {
        let labelled = (first..).zip(targets);
        let labelled = labelled.filter(|(_, target)| **target != UNLABELLED);
        loss += negative_log_likelihood(labelled.map(|(lane, &target)| {
            let probability = &mut logits[target as usize * lanes + lane];
            std::mem::replace(probability, *probability - 1.0)
        }));
    }
    for row in logits.chunks_exact_mut(lanes) {
        for (value, &target) in row.iter_mut().zip(targets) {
            *value *= if target == UNLABELLED { 0.0 } else { share };
        }
    }
    loss
}

fn logistic(logits: &mut [f32], hints: &ExtraLabels, states: &[State], share: f32) -> f32 {
    let mut signs = vec![0.0; states.len()];
    let mut loss = 0.0;
    for (hint, row) in logits.chunks_exact_mut(states.len()).enumerate() {
        let known = hints.signs(hint);
        for (sign, &state) in signs.iter_mut().zip(states) {
            *sign = known.get(state as usize).copied().unwrap_or(0.0);
        }
        loss += logistic_row(row, &signs, share);
    }
    loss
}

/// A sign is 1 for yes, −1 for no, and 0 where nothing is asked.
#[pulp::with_simd(logistic_row = Arch::new())]
#[inline(always)]
fn logistic_row_with<S: Simd>(simd: S, logits: &mut [f32], signs: &[f32], share: f32) -> f32 {
    let mut loss = 0.0;
    let mut right = [0.0; WIDEST];
    for (logits, signs) in logits.chunks_mut(WIDEST).zip(signs.chunks(WIDEST)) {
        for at in offsets::<S>(WIDEST) {
            let sign = Lanes::load(simd, signs, at);
            let probability = (Lanes::load(simd, logits, at) * sign).sigmoid();
            let asked = sign * sign;
            probability
                .mul_add(asked, asked.complement())
                .store(&mut right, at);
            (probability.complement() * sign * Lanes::splat(simd, -share)).store(logits, at);
        }
        loss += negative_log_likelihood(right.into_iter());
    }
    loss
}
