//! A tutor's demonstrations, as a dataset.

use std::ops::RangeInclusive;
use std::sync::Arc;

use rand::seq::IndexedRandom;

use super::definition::Tutor;
use super::merging::merge;
use super::problem::Problem;
use super::split::Split;
use super::supervision::{Supervision, TapeSupervision};
use super::{ask, outcome};
use crate::dataset::{Dataset, Example, VALIDATION_WORDS};
use crate::error::{Result, ensure};
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::random::{Rng, stream};
use crate::tape::Tapes;
use crate::word::Alphabet;

const MOST_DEMONSTRATIONS: usize = 100_000;
const MOST_ASKED: usize = 2000;

#[derive(Clone)]
pub(crate) struct Demonstrations {
    /// Under outcome supervision, the controller that search found.
    pub(super) tutor: Tutor,
    lengths: RangeInclusive<usize>,
    pub(super) validation_length: usize,
    alpha: f64,
    /// All that the learner gets, validation included, if their number is limited.
    pub(super) fixed: Option<Vec<Example>>,
}

impl Demonstrations {
    pub(crate) fn new(
        tutor: &Tutor,
        supervision: &TapeSupervision,
        lengths: RangeInclusive<usize>,
        validation_length: usize,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self> {
        Problem::check_length(*lengths.start())?;
        let most = if supervision.ask {
            MOST_ASKED
        } else {
            MOST_DEMONSTRATIONS
        };
        ensure!(
            supervision
                .demos
                .is_none_or(|count| (1..=most).contains(&count)),
            "the number of demonstrations lies between 1 and {most}"
        );
        ensure!(
            supervision.kind != Supervision::Protocol
                || (tutor.tapes().is_some() && supervision.demos.is_none()),
            "--supervision protocol is for a task that declares its tapes, and not with --demos"
        );
        let mut rng = stream(seed, "demonstrations");
        let tutor = match supervision.kind {
            Supervision::Outcome => {
                outcome::find_controller(tutor, supervision, &lengths, &mut rng, progress)?
            }
            _ => tutor.test(progress).map(|()| tutor.clone())?,
        };
        let mut dataset = Self {
            tutor,
            lengths: lengths.clone(),
            validation_length,
            alpha: supervision.alpha,
            fixed: None,
        };
        if let Some(count) = supervision.demos.filter(|_| supervision.is_fixed()) {
            dataset.fixed = Some(match supervision.ask {
                true => ask::demonstrations(&dataset.tutor, count, &lengths, &mut rng, progress)?,
                false => dataset.fresh(count, lengths, Split::Training, &mut rng)?,
            });
        }
        Ok(dataset)
    }

    /// Listed problems may be shorter than validation asks for.
    pub(super) fn longest_validated(&self) -> usize {
        let listed = self.tutor.generator.listed(Split::Validation).last();
        listed
            .map_or(usize::MAX, Problem::len)
            .min(self.validation_length)
    }

    pub(super) fn fresh(
        &self,
        count: usize,
        lengths: RangeInclusive<usize>,
        split: Split,
        rng: &mut Rng,
    ) -> Result<Vec<Example>> {
        let draw = |_| self.tutor.random(lengths.clone(), self.alpha, split, rng);
        let problems = (0..count).map(draw).collect::<Result<Vec<_>>>()?;
        self.tutor.demonstrate(&problems)
    }
}

impl Dataset for Demonstrations {
    fn inputs(&self) -> &Alphabet {
        self.tutor.machine.alphabet()
    }

    fn outputs(&self) -> &Alphabet {
        self.tutor.machine.outputs()
    }

    fn protocol(&self) -> Option<&Machine> {
        Some(&self.tutor.protocol)
    }

    fn tapes(&self) -> Option<&Arc<Tapes>> {
        self.tutor.tapes()
    }

    fn merged(&self) -> Option<Option<Machine>> {
        let merged = merge(
            self.fixed.as_ref()?,
            self.inputs(),
            self.outputs(),
            &Progress::silent(),
        );
        Some(merged.expect("nothing can stop it"))
    }

    fn lengths(&self) -> RangeInclusive<usize> {
        self.lengths.clone()
    }

    fn batch(&self, size: usize, longest: usize, rng: &mut Rng) -> Result<Vec<Example>> {
        match &self.fixed {
            Some(fixed) => Ok((0..size)
                .filter_map(|_| fixed.choose(rng).cloned())
                .collect()),
            None => self.fresh(size, *self.lengths.start()..=longest, Split::Training, rng),
        }
    }

    fn validation(&self, rng: &mut Rng) -> Result<(Vec<Example>, usize)> {
        let longest = *self.lengths.end();
        if let Some(fixed) = &self.fixed {
            return Ok((fixed.clone(), longest));
        }
        let count = VALIDATION_WORDS * self.tutor.environment.task_count();
        let mut fresh = |count, lengths| self.fresh(count, lengths, Split::Validation, rng);
        let mut examples = fresh(8 * count, self.lengths())?;
        examples.extend(fresh(2 * count, longest..=self.validation_length)?);
        Ok((examples, self.longest_validated()))
    }
}
