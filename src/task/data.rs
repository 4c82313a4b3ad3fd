//! A user's own words or traces, as a dataset.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::dataset::{Dataset, Example, UNLABELLED};
use crate::error::Result;
use crate::machine::{Kind, Machine};
use crate::random::{Rng, stream};
use crate::sample::{Row, Sample};
use crate::word::Alphabet;

/// However short the words that a curriculum asks for, it gets a choice of this many of each label.
const FEWEST_CHOICES: usize = 16;
/// Validation runs every few steps, so it takes no more words than this.
const MOST_VALIDATION: usize = 2000;

#[derive(Debug, Clone)]
pub(crate) struct Data {
    pub(crate) name: String,
    pub(crate) sample: Sample,
}

impl Data {
    /// What training may see, and the words that are kept from it for a test.
    pub(crate) fn split(&self, seed: u64) -> (Sample, Option<Sample>) {
        let split = self.sample.split(&mut stream(seed, "held out"));
        split.map_or_else(
            || (self.sample.clone(), None),
            |(rest, test)| (rest, Some(test)),
        )
    }
}

pub(crate) struct SampleDataset {
    /// For each label, shortest first. Traces are all in one list.
    examples: Vec<Vec<Example>>,
    validation: Sample,
    lengths: (usize, usize),
    /// Traces are learned as a controller is, with every sequence of inputs allowed.
    protocol: Option<Machine>,
}

fn example(row: &Row) -> Example {
    let mut targets = vec![UNLABELLED; row.word.len() - row.earlier.len()];
    targets.extend(row.outputs());
    Example {
        inputs: row.word.clone(),
        targets,
    }
}

impl SampleDataset {
    pub(crate) fn new(data: &Data, seed: u64) -> Self {
        let (seen, _) = data.split(seed);
        let (training, validation) = seen
            .split(&mut stream(seed, "validation"))
            .unwrap_or_else(|| (seen.clone(), seen.clone()));
        let is_mealy = seen.kind == Kind::Mealy;
        let mut by_label: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for row in &training.rows {
            let label = if is_mealy { 0 } else { row.label };
            by_label.entry(label).or_default().push(example(row));
        }
        for examples in by_label.values_mut() {
            examples.sort_by_key(|example| example.inputs.len());
        }
        let protocol = is_mealy.then(|| Machine::universal(&seen.inputs));
        Self {
            examples: by_label.into_values().collect(),
            validation,
            lengths: training.lengths(),
            protocol,
        }
    }
}

impl Dataset for SampleDataset {
    fn inputs(&self) -> &Alphabet {
        &self.validation.inputs
    }

    fn outputs(&self) -> &Alphabet {
        &self.validation.outputs
    }

    fn protocol(&self) -> Option<&Machine> {
        self.protocol.as_ref()
    }

    fn lengths(&self) -> RangeInclusive<usize> {
        self.lengths.0..=self.lengths.1
    }

    fn batch(&self, size: usize, longest: usize, rng: &mut Rng) -> Result<Vec<Example>> {
        // With more classes than a batch has room for, they take turns.
        let classes = self.examples.len();
        let first = if classes > size {
            rng.random_range(0..classes)
        } else {
            0
        };
        let pick = |examples: &Vec<Example>| {
            let short = examples.partition_point(|example| example.inputs.len() <= longest);
            examples[..short.max(FEWEST_CHOICES).min(examples.len())]
                .choose(rng)
                .cloned()
        };
        Ok(self
            .examples
            .iter()
            .cycle()
            .skip(first)
            .take(size)
            .filter_map(pick)
            .collect())
    }

    /// Words that training never sees, and as many that it does: both must be right.
    fn validation(&self, rng: &mut Rng) -> Result<(Vec<Example>, usize)> {
        let mut examples: Vec<_> = self
            .validation
            .rows
            .sample(rng, MOST_VALIDATION)
            .map(example)
            .collect();
        examples.extend(self.batch(examples.len(), self.lengths.1, rng)?);
        Ok((examples, self.validation.lengths().1.max(self.lengths.1)))
    }
}
