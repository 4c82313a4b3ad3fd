//! Learning from a fixed sample.

mod alergia;
mod automatic;
mod beam;
#[cfg(feature = "sat")]
mod exact;
mod fringe;
mod likelihood;
mod merging;
mod method;
mod ngrams;
mod partial;
mod sessions;
mod trials;

#[cfg(test)]
mod tests;
mod votes;
mod witness;

pub use method::Strategy;
pub(crate) use ngrams::ngram_perplexities;
pub(crate) use partial::PartialMachine;
pub(crate) use sessions::{MergeTest, Merging};
pub(crate) use trials::{Folds, calibrated_on_itself};

use super::active::LearnConfig;
use super::classes;
use crate::choice::Choice;
use crate::error::{Error, ErrorKind, Result, ensure, ensure_limit, error};
use crate::machine::{Kind, MOST_TRANSITIONS, Machine};
use crate::monitor::Progress;
use crate::random::stream;
use crate::sample::Sample;
use automatic::Contest;
use merging::Merger;

/// The tree of prefixes has at most this many nodes, of about 80 bytes each at the peak.
const MOST_SYMBOLS: usize = 200_000_000;
/// If more than this share of the rows contradict each other, the file is not what it was taken for.
const MOST_CONFLICTS: f64 = 0.25;

#[derive(Clone, Copy)]
pub(crate) struct PassiveConfig {
    pub(crate) strategy: Strategy,
    /// The share of labels that may be wrong.
    pub(crate) noise: f64,
    pub(crate) max_states: usize,
    /// The budget of each call of the SAT solver.
    pub(crate) max_conflicts: i32,
    pub(crate) seed: u64,
    /// Whether the default may go on to the beam search, which takes long to fail.
    pub(crate) has_beam: bool,
}

impl Default for PassiveConfig {
    fn default() -> Self {
        Self {
            strategy: Strategy::default(),
            noise: 0.0,
            max_states: LearnConfig::default().max_states,
            max_conflicts: 100_000,
            seed: 0,
            has_beam: true,
        }
    }
}

pub(crate) struct Fitted {
    pub(crate) machine: Machine,
    /// The method that found it.
    pub(crate) method: Strategy,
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
        let (strategy, name) = (self.strategy, self.strategy.name());
        ensure!(
            strategy != Strategy::Beam || sample.kind != Kind::Mealy,
            "beam is for labelled words, not for traces"
        );
        let (takes_noise, finds_noise) = match strategy {
            Strategy::Auto | Strategy::Mdl => (true, true),
            Strategy::Edsm | Strategy::Rpni => (true, false),
            Strategy::Beam | Strategy::Sat | Strategy::Alergia | Strategy::Likelihood => {
                (false, false)
            }
        };
        if self.noise > 0.0 {
            ensure!(
                sample.kind != Kind::Mealy,
                "--noise is for labelled words, not for traces"
            );
            ensure!(
                takes_noise,
                "{name} fits every label, so --noise needs edsm or rpni"
            );
        } else if !finds_noise || sample.outvoted_share() > MOST_CONFLICTS {
            sample.check_consistent()?;
        }
        Ok(())
    }

    /// After a stop, a search gives its best machine so far; the caller must ask `progress` to know.
    pub(crate) fn fit(&self, sample: &Sample, progress: &Progress) -> Result<Fitted> {
        self.strategy.check_available()?;
        let merger = Merger {
            sample,
            is_greedy: self.strategy == Strategy::Rpni,
            noise: self.noise,
            most_states: self
                .max_states
                .min(MOST_TRANSITIONS / sample.inputs.len().max(1)),
        };
        let contest = || Contest::new(merger, stream(self.seed, "search"), progress);
        let won = |winner: Option<automatic::Candidate>| winner.map(|it| (it.method, it.machine));
        let found = match self.strategy {
            Strategy::Auto => {
                won(contest().winner(|contest| contest.by_any_method(self.has_beam))?)
            }
            Strategy::Mdl => won(contest().winner(Contest::by_annealing)?),
            Strategy::Beam => won(contest().winner(Contest::by_beam)?),
            method @ (Strategy::Edsm | Strategy::Rpni | Strategy::Sat) => {
                let plain = merger.run(progress)?.machine;
                match by_classes(merger, progress)? {
                    None => plain.map(|machine| (method, machine)),
                    by_classes => won(contest().winner(|contest| {
                        contest.enter(method, plain);
                        contest.enter(method, by_classes);
                        Ok(())
                    })?),
                }
            }
            method @ (Strategy::Alergia | Strategy::Likelihood) => {
                return Err(error!("{} is for logs with no labels", method.name()));
            }
        };
        let (method, machine) = found.ok_or_else(|| none_within(merger.most_states))?;
        #[cfg(feature = "sat")]
        if method == Strategy::Sat {
            let (machine, at_least) =
                exact::smallest(sample, machine, self.max_conflicts, progress)?;
            return Ok(Fitted {
                machine,
                method,
                at_least: Some(at_least),
            });
        }
        Ok(Fitted {
            machine,
            method,
            at_least: None,
        })
    }
}

/// The machine that merging finds when symbols that occur alike count as one, unless there are no
/// such symbols or they hide a difference between labels.
fn by_classes(merger: Merger, progress: &Progress) -> Result<Option<Machine>> {
    let Some(classes) = classes::of_sample(merger.sample) else {
        return Ok(None);
    };
    let sample = &classes.sample(merger.sample);
    if merger.noise == 0.0 && sample.check_consistent().is_err() {
        return Ok(None);
    }
    let merged = Merger { sample, ..merger }.run(progress)?;
    Ok(merged
        .machine
        .map(|machine| machine.of_members(&merger.sample.inputs, &classes.of)))
}

fn none_within(most_states: usize) -> Error {
    let error = error!(
        "no machine of up to {most_states} states was found: the labels may be noisy, or the \
         language not regular"
    );
    error
        .with_help("leave out --method, try --noise 0.01, or raise --max-states")
        .of_kind(ErrorKind::Budget)
}
