//! What training sees of a task: batches of labelled examples, and nothing else.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::machine::{Machine, Sampler};
use crate::random::Rng;
use crate::word::{Alphabet, Symbol, Word};

/// The target at a position on which no loss is taken.
pub(crate) const UNLABELLED: Symbol = Symbol::MAX;
pub(super) const VALIDATION_WORDS: usize = 256;

/// Which labels training sees.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Labels {
    /// Every prefix of a word has its label.
    #[default]
    Prefix,
    /// One label a word, as in the papers.
    Word,
}

#[derive(Debug, Clone)]
pub(crate) struct Example {
    pub(crate) inputs: Word,
    /// One for each prefix of `inputs`, the empty one first.
    pub(crate) targets: Vec<Symbol>,
}

impl AsRef<[Symbol]> for Example {
    fn as_ref(&self) -> &[Symbol] {
        &self.inputs
    }
}

pub(crate) trait Lessons {
    fn inputs(&self) -> &Alphabet;

    fn outputs(&self) -> &Alphabet;

    /// The lengths that a curriculum may ask for.
    fn lengths(&self) -> RangeInclusive<usize>;

    fn batch(&self, size: usize, longest: usize, rng: &mut Rng) -> Result<Vec<Example>>;

    /// The examples, and the greatest length among them.
    fn validation(&self, rng: &mut Rng) -> Result<(Vec<Example>, usize)>;

    /// The input sequences that a controller can meet.
    fn protocol(&self) -> Option<&Machine> {
        None
    }

    /// Where the examples are limited in number, what state merging makes of them, if anything.
    fn merged(&self) -> Option<Option<Machine>> {
        None
    }
}

pub(crate) struct GrammarLessons<'a> {
    machine: &'a Machine,
    sampler: Sampler<'a>,
    lengths: RangeInclusive<usize>,
    validation_length: usize,
    labels: Labels,
}

impl<'a> GrammarLessons<'a> {
    pub(crate) fn new(
        machine: &'a Machine,
        lengths: RangeInclusive<usize>,
        validation_length: usize,
        labels: Labels,
    ) -> Result<Self> {
        let sampler = Sampler::new(machine, validation_length)?;
        Ok(Self {
            machine,
            sampler,
            lengths,
            validation_length,
            labels,
        })
    }

    fn labelled(&self, inputs: Word) -> Example {
        let mut targets = Vec::with_capacity(inputs.len() + 1);
        targets.push(self.machine.label(&[]));
        targets.extend(self.machine.trace(&inputs));
        if self.labels == Labels::Word {
            targets[..inputs.len()].fill(UNLABELLED);
        }
        Example { inputs, targets }
    }
}

impl Lessons for GrammarLessons<'_> {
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
        let range = *self.lengths.start()..=longest;
        Ok(self
            .sampler
            .balanced(size, range, rng)
            .map(|word| self.labelled(word))
            .collect())
    }

    fn validation(&self, rng: &mut Rng) -> Result<(Vec<Example>, usize)> {
        let longer = *self.lengths.end()..=self.validation_length;
        let mut words: Vec<Word> = self
            .sampler
            .balanced(2 * VALIDATION_WORDS, self.lengths(), rng)
            .collect();
        words.extend(self.sampler.balanced(VALIDATION_WORDS, longer, rng));
        let longest = words.iter().map(Vec::len).max().unwrap_or(0);
        Ok((
            words.into_iter().map(|word| self.labelled(word)).collect(),
            longest,
        ))
    }
}
