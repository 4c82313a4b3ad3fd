//! What one training step takes, apart from the weights.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::network::lanes::WIDEST;
use crate::random::Rng;
use crate::task::{Example, UNLABELLED};
use crate::word::Symbol;

/// Examples side by side: one row per position, one column per lane.
pub(crate) struct Batch {
    pub(super) lanes: usize,
    /// One more than the length of the longest word.
    pub(super) positions: usize,
    /// The symbol read next. Past a word's end it is 0, and nothing is labelled.
    pub(super) symbols: Vec<Symbol>,
    pub(super) targets: Vec<Symbol>,
    pub(super) labelled: usize,
    pub(super) noise: Option<Noise>,
}

impl Batch {
    pub(crate) fn new(examples: &[Example], noise: Option<Noise>) -> Self {
        let lanes = examples.len().next_multiple_of(WIDEST);
        let positions = examples
            .iter()
            .map(|example| example.targets.len())
            .max()
            .unwrap_or(1);
        let mut symbols = vec![0; positions * lanes];
        let mut targets = vec![UNLABELLED; positions * lanes];
        for (lane, example) in examples.iter().enumerate() {
            for (table, column) in [
                (&mut symbols, &example.inputs),
                (&mut targets, &example.targets),
            ] {
                for (position, &value) in column.iter().enumerate() {
                    table[position * lanes + lane] = value;
                }
            }
        }
        let labelled = targets
            .iter()
            .filter(|&&target| target != UNLABELLED)
            .count()
            .max(1);
        Self {
            lanes,
            positions,
            symbols,
            targets,
            labelled,
            noise,
        }
    }
}

/// Gaussian noise for the cell's result, at every position.
///
/// Fresh draws would cost a quarter of a step, so each position takes a random window of one pool.
#[derive(Clone)]
pub(crate) struct Noise {
    pub(super) deviation: f32,
    pool: std::sync::Arc<[f32]>,
    window: usize,
    offsets: Vec<usize>,
}

impl Noise {
    const SPARE: usize = 8192;

    /// Silent noise for `hidden` units in batches of `words`.
    pub(crate) fn new(hidden: usize, words: usize, rng: &mut Rng) -> Self {
        let window = hidden * words.next_multiple_of(WIDEST);
        let pool = rng
            .sample_iter(StandardNormal)
            .take(window + Self::SPARE)
            .collect();
        Self {
            deviation: 0.0,
            pool,
            window,
            offsets: Vec::new(),
        }
    }

    pub(crate) fn draw(&self, deviation: f32, examples: &[Example], rng: &mut Rng) -> Option<Self> {
        let positions = examples.iter().map(|example| example.targets.len()).max()?;
        let offsets = (0..positions)
            .map(|_| rng.random_range(0..Self::SPARE))
            .collect();
        (deviation > 0.0).then(|| Self {
            deviation,
            offsets,
            ..self.clone()
        })
    }

    /// Standard normal values, unit × lane.
    pub(super) fn at(&self, position: usize) -> &[f32] {
        &self.pool[self.offsets[position]..][..self.window]
    }
}
