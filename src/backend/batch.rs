//! What one training step takes, apart from the weights.

use std::sync::Arc;

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::dataset::{Example, UNLABELLED};
use crate::machine::State;
use crate::network::Shape;
use crate::network::lanes::WIDEST;
use crate::network::transformer::decoder::Input;
use crate::random::Rng;
use crate::task::ExtraLabels;
use crate::word::Symbol;

/// A bound on the numbers that a step keeps for its backward pass: 4 GB of them.
pub(crate) const MOST_ACTIVATIONS: usize = 1 << 30;
/// The examples in one training step.
pub(crate) const BATCH: usize = 64;

/// Examples side by side: one row per position, one column per lane.
#[derive(Clone)]
pub(crate) struct Batch {
    pub(crate) lanes: usize,
    /// One more than the length of the longest word.
    pub(crate) positions: usize,
    /// The symbol read next. Past a word's end it is 0, and nothing is labelled.
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) targets: Vec<Symbol>,
    /// For the token before each symbol, its row in the table of positions, if there is one.
    places: Vec<u32>,
    /// How many targets have a label, or 1 if none has. The loss is a mean over these.
    pub(crate) labelled: usize,
    pub(crate) noise: Option<Noise>,
    pub(crate) hints: Option<Arc<ExtraLabels>>,
    /// The state whose hints apply at each target. Empty if there are no hints.
    pub(crate) states: Vec<State>,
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
            places: Vec::new(),
            labelled,
            noise,
            hints: None,
            states: Vec::new(),
        }
    }

    /// Adds auxiliary targets wherever there is a label.
    pub(crate) fn with_hints(
        mut self,
        hints: Option<&Arc<ExtraLabels>>,
        examples: &[Example],
    ) -> Self {
        if let Some(hints) = hints {
            self.states = vec![UNLABELLED; self.targets.len()];
            for (lane, example) in examples.iter().enumerate() {
                for (position, state) in hints.states(&example.inputs).enumerate() {
                    let here = position * self.lanes + lane;
                    if self.targets[here] != UNLABELLED {
                        self.states[here] = state;
                    }
                }
            }
        }
        Self {
            hints: hints.cloned(),
            ..self
        }
    }

    /// `places` holds, for each example, one place for each of its targets.
    pub(crate) fn with_places(mut self, places: &[Vec<u32>]) -> Self {
        self.places = vec![0; self.targets.len()];
        for (lane, places) in places.iter().enumerate() {
            for (position, &place) in places.iter().enumerate() {
                self.places[position * self.lanes + lane] = place;
            }
        }
        self
    }

    /// The noise that is added to one layer's `units` at `position`; zeros if there is none.
    pub(super) fn noise_at(&self, position: usize, layer: usize, units: usize) -> Vec<f32> {
        match &self.noise {
            Some(noise) => noise
                .in_layer(position, layer)
                .iter()
                .map(|value| value * noise.deviation)
                .collect(),
            None => vec![0.0; units * self.lanes],
        }
    }

    /// From the lane's first labelled position to its last.
    pub(super) fn labelled_span(&self, lane: usize) -> Option<std::ops::Range<usize>> {
        let is_labelled =
            |position: &usize| self.targets[position * self.lanes + lane] != UNLABELLED;
        Some((0..self.positions).find(is_labelled)?..(0..self.positions).rfind(is_labelled)? + 1)
    }

    /// What a Transformer reads. In training a controller sees the tutor's last action, where in
    /// use it will see its own.
    pub(crate) fn input(&self, shape: &Shape, position: usize, lane: usize) -> Input {
        let here = position * self.lanes + lane;
        let first = shape.symbols as u32;
        let before = here.checked_sub(self.lanes);
        let action = before.map(|before| self.targets[before]);
        Input {
            row: before.map_or(first, |before| self.symbols[before]),
            action_row: action
                .filter(|&action| shape.controller && action != UNLABELLED)
                .map(|action| first + 1 + action),
            place: self.places.get(here).copied().unwrap_or(0),
        }
    }
}

/// Gaussian noise for the cell's output, at every position.
///
/// Fresh draws would cost a quarter of a step, so each position takes a random window of one pool.
#[derive(Clone)]
pub(crate) struct Noise {
    pub(super) deviation: f32,
    pub(super) pool: Arc<[f32]>,
    window: usize,
    pub(crate) offsets: Vec<u32>,
}

impl Noise {
    /// The pool is this much longer than one window.
    const SPARE: usize = 8192;

    /// A pool for `hidden` units in batches of `words`. [`Self::draw`] makes noise from it.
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

    /// Noise for one batch, or `None` if `deviation` is zero.
    pub(crate) fn draw(&self, deviation: f32, examples: &[Example], rng: &mut Rng) -> Option<Self> {
        let positions = examples.iter().map(|example| example.targets.len()).max()?;
        let offsets = (0..positions)
            .map(|_| rng.random_range(0..Self::SPARE) as u32)
            .collect();
        (deviation > 0.0).then(|| Self {
            deviation,
            offsets,
            ..self.clone()
        })
    }

    /// Standard normal values: unit × lane, but lane × unit for a second-order cell.
    pub(crate) fn at(&self, position: usize) -> &[f32] {
        self.in_layer(position, 0)
    }

    /// Each layer's window is shifted, so that no two units get the same noise on one word.
    fn in_layer(&self, position: usize, layer: usize) -> &[f32] {
        let offset = (self.offsets[position] as usize + layer) % Self::SPARE;
        &self.pool[offset..][..self.window]
    }
}
