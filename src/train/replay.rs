//! Tests on fresh training words, and the replay of those that were missed.
//!
//! A loss that is averaged over prefixes can be low while the one label that matters is still
//! wrong, and a large machine has many transitions that no batch meets.

use std::collections::VecDeque;

use rand::RngExt;

use crate::backend::batch::BATCH;
use crate::dataset::{Dataset, Example, UNLABELLED};
use crate::error::Result;
use crate::machine::{Coverage, Machine};
use crate::monitor::Progress;
use crate::network::Network;
use crate::random::Rng;
use crate::word::Word;

/// The words of a batch that are replayed ones, while there are any.
const REPLAYED: usize = BATCH / 8;
/// How often a missed word is replayed, and how many are kept.
const REPLAYS: usize = 8;
const KEPT: usize = 64;
/// A test ends once it has found this many misses.
const ENOUGH: usize = 16;
/// A machine answers by looking up a table, so it can be given this many words for each transition.
const PROBES: usize = 24;
const FEWEST_PROBES: usize = 2000;

pub(super) struct ReplayBuffer<'a> {
    dataset: &'a dyn Dataset,
    /// Each with the replays that it has left.
    missed: VecDeque<(Example, usize)>,
}

/// What a probe found.
pub(super) struct Probe {
    /// The share of words on which the machine is wrong.
    pub(super) rate: f32,
    /// The words on which the machine is wrong and the network is right, shortest first.
    pub(super) words: Vec<Word>,
    pub(super) is_network_wrong: bool,
}

/// For each example, whether `network` gives every one of its labels.
pub(super) fn verdicts(network: &Network, examples: &[Example]) -> Vec<bool> {
    let mut right = vec![true; examples.len()];
    network.scan(examples, |index, read, runner, lane| {
        let target = examples[index].targets[read];
        right[index] &= target == UNLABELLED || target == runner.output(lane);
    });
    right
}

/// `example` up to the first label that `machine` does not give, if there is one.
fn first_fault(machine: &Machine, mut example: Example) -> Option<Example> {
    let outputs = std::iter::once(machine.label(&[])).chain(machine.trace(&example.inputs));
    let length = outputs
        .zip(&example.targets)
        .position(|(output, &target)| target != UNLABELLED && target != output)?;
    example.inputs.truncate(length);
    example.targets.truncate(length + 1);
    Some(example)
}

impl<'a> ReplayBuffer<'a> {
    pub(super) fn new(dataset: &'a dyn Dataset) -> Self {
        Self {
            dataset,
            missed: VecDeque::new(),
        }
    }

    pub(super) fn batch(&mut self, longest: usize, rng: &mut Rng) -> Result<Vec<Example>> {
        let mut examples = self.dataset.batch(BATCH, longest, rng)?;
        for _ in 0..REPLAYED.min(self.missed.len()) {
            let (example, left) = self.missed.pop_front().expect("they were counted");
            let place = rng.random_range(0..examples.len());
            examples[place] = example.clone();
            if left > 1 {
                self.missed.push_back((example, left - 1));
            }
        }
        Ok(examples)
    }

    /// Replays a word that was missed elsewhere, if the dataset can label it.
    pub(super) fn add(&mut self, word: Word) {
        if let Some(example) = self.dataset.label(word) {
            self.missed.push_front((example, REPLAYS));
        }
    }

    /// Keeps those of `examples` that `network` misses, and returns the others.
    fn keep_missed(&mut self, network: &Network, examples: Vec<Example>) -> Vec<Example> {
        let mut passed = Vec::new();
        for (is_right, example) in verdicts(network, &examples).into_iter().zip(examples) {
            if is_right {
                passed.push(example);
            } else if self.dataset.transition_count().is_some() {
                // A fixed dataset is not replayed: it may be mislabelled, and recurs anyway.
                self.missed.push_front((example, REPLAYS));
            }
        }
        self.missed.truncate(KEPT);
        passed
    }

    /// The share of up to `count` fresh words that `network` misses.
    pub(super) fn test(
        &mut self,
        network: &Network,
        count: usize,
        longest: usize,
        rng: &mut Rng,
        progress: &Progress,
    ) -> Result<f32> {
        let mut asked = 0;
        let mut misses = 0;
        while asked < count && misses < ENOUGH {
            progress.check()?;
            let size = (count - asked).clamp(BATCH, 4 * BATCH);
            let examples = self.dataset.batch(size, longest, rng)?;
            misses += size - self.keep_missed(network, examples).len();
            asked += size;
        }
        Ok(misses as f32 / asked as f32)
    }

    /// Looks for training words on which `guess`, a minimal machine taken from `network`, is wrong.
    pub(super) fn probe(
        &mut self,
        network: &Network,
        guess: &Machine,
        rng: &mut Rng,
        progress: &Progress,
    ) -> Result<Probe> {
        let dataset = self.dataset;
        let coverage = Coverage::new(guess)?;
        let lengths = dataset.word_lengths();
        let mut faults = Vec::new();
        let mut asked = 0;
        let count = (PROBES * dataset.transition_count().unwrap_or(0)).max(FEWEST_PROBES);
        while asked < count && faults.len() < ENOUGH {
            progress.check()?;
            let mut examples = dataset.batch(12 * BATCH, *dataset.lengths().end(), rng)?;
            // Only words drawn from the guess itself reach the states that the network has made up.
            examples
                .extend((0..4 * BATCH).map_while(|_| dataset.label(coverage.word(&lengths, rng))));
            asked += examples.len();
            faults.extend(
                examples
                    .into_iter()
                    .filter_map(|example| first_fault(guess, example)),
            );
        }
        let found = faults.len();
        let passed = self.keep_missed(network, faults);
        let mut words = Vec::from_iter(passed.into_iter().map(|example| example.inputs));
        words.sort_by_key(Vec::len);
        Ok(Probe {
            rate: found as f32 / asked as f32,
            is_network_wrong: words.len() < found,
            words,
        })
    }
}
