//! Training examples from a context-free language.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::language::ContextFree;
use super::sampler::WordSampler;
use crate::choice::Choice;
use crate::dataset::{Dataset, Example, Labels, UNLABELLED, VALIDATION_WORDS};
use crate::error::{Result, ensure};
use crate::random::Rng;
use crate::word::Alphabet;

pub(crate) struct ContextFreeDataset<'a> {
    language: &'a ContextFree,
    sampler: WordSampler<'a>,
    lengths: RangeInclusive<usize>,
    validation_length: usize,
    labels: Labels,
}

impl<'a> ContextFreeDataset<'a> {
    pub(crate) fn new(
        language: &'a ContextFree,
        lengths: RangeInclusive<usize>,
        validation_length: usize,
        labels: Labels,
    ) -> Result<Self> {
        ensure!(
            matches!(labels, Labels::Prefix | Labels::Word),
            "a context-free language has --labels prefix or word, and not {}",
            labels.name()
        );
        let sampler = language.sampler(validation_length)?;
        sampler.check(&lengths)?;
        Ok(Self {
            language,
            sampler,
            lengths,
            validation_length,
            labels,
        })
    }

    fn examples(&self, count: usize, range: &RangeInclusive<usize>, rng: &mut Rng) -> Vec<Example> {
        let example = |index| {
            let (inputs, is_member) = self.sampler.word(index, range, rng);
            let targets = match self.labels {
                Labels::Word => [vec![UNLABELLED; inputs.len()], vec![is_member.into()]].concat(),
                _ => self.language.labels(&inputs),
            };
            Example { inputs, targets }
        };
        (0..count).map(example).collect()
    }
}

impl Dataset for ContextFreeDataset<'_> {
    fn inputs(&self) -> &Alphabet {
        self.language.alphabet()
    }

    fn outputs(&self) -> &Alphabet {
        static BINARY: LazyLock<Alphabet> = LazyLock::new(Alphabet::binary);
        &BINARY
    }

    fn lengths(&self) -> RangeInclusive<usize> {
        self.lengths.clone()
    }

    /// A curriculum that begins below the shortest word gets words of that length.
    fn batch(&self, size: usize, longest: usize, rng: &mut Rng) -> Result<Vec<Example>> {
        let shortest_word = self.sampler.lengths(&self.lengths)[0];
        let range = *self.lengths.start()..=longest.max(shortest_word);
        Ok(self.examples(size, &range, rng))
    }

    fn validation(&self, rng: &mut Rng) -> Result<(Vec<Example>, usize)> {
        let mut examples = self.examples(3 * VALIDATION_WORDS, &self.lengths, rng);
        let longer = self.lengths.end() + 1..=self.validation_length;
        if !longer.is_empty() && self.sampler.check(&longer).is_ok() {
            examples.extend(self.examples(VALIDATION_WORDS, &longer, rng));
        }
        let longest = examples.iter().map(|it| it.inputs.len()).max();
        Ok((examples, longest.unwrap_or(0)))
    }
}
