//! A dataset drawn from a known machine: a grammar's DFA, or a Moore or Mealy machine.

use std::ops::RangeInclusive;

use rand::seq::IteratorRandom;

use crate::dataset::{Dataset, Example, Labels, UNLABELLED, VALIDATION_WORDS};
use crate::error::Result;
use crate::machine::{Coverage, Kind, Machine, RandomWords, Sampler};
use crate::random::Rng;
use crate::word::{Alphabet, Word};

/// Validation has a word for each transition, or for this many of them.
const MOST_TRANSITIONS: usize = 50_000;
const USUAL_LENGTH: usize = 20;
const LONGEST_BY_DEFAULT: usize = 400;
/// In lengths × states. It keeps validation within the limit of sampling.
const MOST_CELLS: usize = 10_000_000;

/// The training lengths for a minimal machine, where the user gives none.
pub(crate) fn usual_lengths(machine: &Machine) -> RangeInclusive<usize> {
    let needed = Coverage::new(machine).map_or(0, |coverage| coverage.length_needed());
    0..=needed
        .min(MOST_CELLS / machine.state_count())
        .clamp(USUAL_LENGTH, LONGEST_BY_DEFAULT)
}

pub(crate) struct RegularDataset<'a> {
    machine: &'a Machine,
    coverage: Coverage<'a>,
    /// For a DFA.
    sampler: Option<Sampler<'a>>,
    /// If present, it draws every word.
    random: Option<RandomWords<'a>>,
    /// A Mealy machine is learned as a controller is, with every sequence of inputs allowed.
    protocol: Option<Machine>,
    lengths: RangeInclusive<usize>,
    validation_length: usize,
    labels: Labels,
}

impl<'a> RegularDataset<'a> {
    /// `machine` is minimal.
    pub(crate) fn new(
        machine: &'a Machine,
        lengths: RangeInclusive<usize>,
        validation_length: usize,
        labels: Labels,
    ) -> Result<Self> {
        let sampler =
            (machine.kind() == Kind::Dfa).then(|| Sampler::new(machine, validation_length));
        Ok(Self {
            sampler: sampler.transpose()?,
            random: None,
            coverage: Coverage::new(machine)?,
            protocol: (machine.kind() == Kind::Mealy)
                .then(|| Machine::universal(machine.alphabet())),
            machine,
            lengths,
            validation_length,
            labels,
        })
    }

    /// Draws all words as a test does, and not so that they cover the transitions. Validation then
    /// has none longer than the training lengths.
    pub(crate) fn with_random_words(mut self) -> Result<Self> {
        self.random = Some(RandomWords::new(self.machine, *self.lengths.end())?);
        Ok(self)
    }

    /// Of a DFA, one word in `period` is drawn by its label; all others cover transitions.
    fn words(
        &self,
        count: usize,
        period: usize,
        lengths: RangeInclusive<usize>,
        rng: &mut Rng,
    ) -> Vec<Word> {
        if let Some(random) = &self.random {
            return random.draw(count, lengths, rng);
        }
        let mut words = match &self.sampler {
            Some(sampler) => sampler
                .balanced(count / period, lengths.clone(), rng)
                .collect(),
            None => Vec::new(),
        };
        words.resize_with(count, || self.coverage.word(&lengths, rng));
        words
    }

    fn labelled(&self, inputs: Word) -> Example {
        let mut targets = Vec::with_capacity(inputs.len() + 1);
        targets.push(
            self.machine
                .output_after(self.machine.start(), &[])
                .unwrap_or(UNLABELLED),
        );
        targets.extend(self.machine.trace(&inputs));
        if self.labels == Labels::Word {
            targets[..inputs.len()].fill(UNLABELLED);
        }
        Example { inputs, targets }
    }
}

impl Dataset for RegularDataset<'_> {
    fn inputs(&self) -> &Alphabet {
        self.machine.alphabet()
    }

    fn outputs(&self) -> &Alphabet {
        self.machine.outputs()
    }

    fn lengths(&self) -> RangeInclusive<usize> {
        self.lengths.clone()
    }

    /// Lengths are mixed within a batch, since at many lengths all words have one label.
    fn batch(&self, size: usize, longest: usize, rng: &mut Rng) -> Result<Vec<Example>> {
        // Words drawn by label take ten times as long to draw, and find few faults.
        let period = (size / 16).max(4);
        let words = self.words(size, period, *self.lengths.start()..=longest, rng);
        Ok(words.into_iter().map(|word| self.labelled(word)).collect())
    }

    fn validation(&self, rng: &mut Rng) -> Result<(Vec<Example>, usize)> {
        let longer = *self.lengths.end()..=self.validation_length;
        let mut words = self.words(2 * VALIDATION_WORDS, 2, self.lengths(), rng);
        if self.random.is_some() {
            words.extend(self.words(2 * VALIDATION_WORDS, 2, self.lengths(), rng));
        } else {
            words.extend(self.words(VALIDATION_WORDS, 2, longer, rng));
            for (source, input, _) in self.machine.transitions().sample(rng, MOST_TRANSITIONS) {
                words.push(self.coverage.through(source, input, &self.lengths, rng));
            }
        }
        let longest = words.iter().map(Vec::len).max().unwrap_or(0);
        Ok((
            words.into_iter().map(|word| self.labelled(word)).collect(),
            longest,
        ))
    }

    fn protocol(&self) -> Option<&Machine> {
        self.protocol.as_ref()
    }

    fn transition_count(&self) -> Option<usize> {
        Some((self.machine.state_count() * self.inputs().len()).min(MOST_TRANSITIONS))
    }

    fn label(&self, word: Word) -> Option<Example> {
        Some(self.labelled(word))
    }
}
