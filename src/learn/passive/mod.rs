//! Learning from a fixed sample.

mod alergia;
#[cfg(feature = "sat")]
mod exact;
mod fringe;
mod likelihood;
mod ngrams;
mod partial;
mod sessions;
mod trials;

#[cfg(test)]
mod tests;
mod votes;
mod witness;

pub(crate) use ngrams::ngram_perplexities;
pub(crate) use partial::PartialMachine;
pub(crate) use sessions::{MergeTest, Merging};
pub(crate) use trials::{Folds, calibrated_on_itself};

use super::active::LearnConfig;
use crate::choice::choices;
use crate::error::{ErrorKind, Result, ensure, ensure_limit, error};
use crate::machine::{Kind, MOST_TRANSITIONS, Machine};
use crate::monitor::Progress;
use crate::sample::Sample;

/// The tree of prefixes has at most this many nodes, of about 80 bytes each at the peak.
const MOST_SYMBOLS: usize = 200_000_000;

choices! {
    /// A way to learn from a sample.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum Strategy {
        /// Merge states, the pair with the most evidence first
        #[default]
        Edsm = "edsm",
        /// Merge states, the first pair that fits
        Rpni = "rpni",
        /// Search for the smallest machine that fits, with a SAT solver
        Sat = "sat" | "exact",
        /// For a log: merge states whose frequencies pass Hoeffding's test
        Alergia = "alergia",
        /// For a log: merge states unless their events are far likelier apart
        Likelihood = "likelihood",
    }
}

impl Strategy {
    pub(crate) fn is_for_logs(self) -> bool {
        matches!(self, Self::Alergia | Self::Likelihood)
    }

    fn check_available(self) -> Result<()> {
        if self == Self::Sat && !cfg!(feature = "sat") {
            return Err(error!("this nerode was built without the SAT solver")
                .with_help("use edsm or rpni, or build it with the feature sat")
                .of_kind(ErrorKind::Unavailable));
        }
        Ok(())
    }
}

pub(crate) struct PassiveConfig {
    pub(crate) strategy: Strategy,
    /// The share of labels that may be wrong.
    pub(crate) noise: f64,
    pub(crate) max_states: usize,
    /// The budget of each call of the SAT solver.
    #[cfg_attr(not(feature = "sat"), expect(dead_code))]
    pub(crate) max_conflicts: i32,
}

impl Default for PassiveConfig {
    fn default() -> Self {
        Self {
            strategy: Strategy::default(),
            noise: 0.0,
            max_states: LearnConfig::default().max_states,
            max_conflicts: 100_000,
        }
    }
}

pub(crate) struct Fitted {
    pub(crate) machine: Machine,
    /// After an exact search, the fewest states that a machine which fits might have.
    pub(crate) at_least: Option<usize>,
}

impl PassiveConfig {
    pub(crate) fn check(&self, sample: &Sample) -> Result<()> {
        self.strategy.check_available()?;
        ensure!(
            (0.0..0.5).contains(&self.noise),
            "--noise is at least 0 and below 0.5"
        );
        let symbols: usize = sample.rows.iter().map(|row| row.word.len()).sum();
        ensure_limit!(
            symbols <= MOST_SYMBOLS,
            "the words have {symbols} symbols in all, and the limit is {MOST_SYMBOLS}"
        );
        if self.noise == 0.0 {
            sample.check_consistent()?;
        } else {
            ensure!(
                sample.kind != Kind::Mealy,
                "--noise is for labelled words, not for traces"
            );
            ensure!(
                self.strategy != Strategy::Sat,
                "the exact search fits every label, so --noise needs edsm or rpni"
            );
        }
        sample.check_both_labels()
    }

    pub(crate) fn fit(&self, sample: &Sample, progress: &Progress) -> Result<Fitted> {
        self.strategy.check_available()?;
        let machine = self.merge_states(sample, progress)?;
        #[cfg(feature = "sat")]
        if self.strategy == Strategy::Sat {
            let (machine, at_least) =
                exact::smallest(sample, machine, self.max_conflicts, progress)?;
            return Ok(Fitted {
                machine,
                at_least: Some(at_least),
            });
        }
        Ok(Fitted {
            machine,
            at_least: None,
        })
    }

    fn merge_states(&self, sample: &Sample, progress: &Progress) -> Result<Machine> {
        let most_states = self
            .max_states
            .min(MOST_TRANSITIONS / sample.inputs.len().max(1));
        let mut tree = PartialMachine::of_sample(sample, self.noise, progress)?;
        let report = |states| progress.status(format_args!("merging, {states} states so far"));
        if !tree.settle(
            self.strategy == Strategy::Rpni,
            most_states,
            progress,
            &report,
        )? {
            let error = error!(
                "no machine of up to {most_states} states was found: the labels may be noisy, or \
                 the language not regular"
            );
            return Err(error
                .with_help("try --noise 0.01, or raise --max-states")
                .of_kind(ErrorKind::Budget));
        }
        Ok(tree.machine(&sample.inputs, &sample.outputs))
    }
}
