//! Learning from a fixed sample.

mod alergia;
mod automatic;
mod beam;
#[cfg(feature = "sat")]
mod exact;
mod fitted;
mod folds;
mod fringe;
mod likelihood;
mod merging;
mod method;
mod ngrams;
mod partial;
mod sessions;

#[cfg(test)]
mod tests;
mod votes;
mod witness;

pub(crate) use fitted::Fitted;
pub(crate) use folds::{Folds, calibrated_on_itself};
pub use method::Strategy;
pub(crate) use ngrams::ngram_perplexities;
pub(crate) use partial::PartialMachine;
pub(crate) use sessions::{MergeTest, Merging};

use super::active::LearnConfig;
use super::classes;
use super::search::pushdown::{self, Described, PushdownSearch};
use crate::choice::Choice;
use crate::error::{Error, ErrorKind, Result, ensure, ensure_limit, error};
use crate::machine::{Kind, MOST_TRANSITIONS, Machine};
use crate::monitor::Progress;
use crate::pushdown::Pushdown;
use crate::random::stream;
use crate::sample::Sample;
use automatic::Contest;
use merging::Merger;
use method::Noise;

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
    pub(crate) stack: Stack,
}

/// Whether the result may be a pushdown automaton.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stack {
    Never,
    /// If the default method finds one that describes the words better than its DFA does.
    IfShorter,
    Always,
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
            stack: Stack::Never,
        }
    }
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
        if self.noise > 0.0 {
            ensure!(
                sample.kind != Kind::Mealy,
                "--noise is for labelled words, not for traces"
            );
            ensure!(
                strategy.noise() != Noise::Refused,
                "{name} fits every label, so --noise needs edsm or rpni"
            );
        } else if strategy.noise() != Noise::Found || sample.outvoted_share() > MOST_CONFLICTS {
            sample.check_consistent()?;
        }
        Ok(())
    }

    /// After a stop, a search gives its best machine so far; the caller must ask `progress` to know.
    pub(crate) fn fit(&self, sample: &Sample, progress: &Progress) -> Result<Fitted> {
        self.strategy.check_available()?;
        if self.stack == Stack::Always {
            let pushdown = fit_pushdown(sample, self.seed, progress)?;
            let (states, most) = (pushdown.state_count(), self.max_states);
            if states > most {
                let error =
                    error!("the pushdown automaton has {states} states, and not at most {most}");
                return Err(error
                    .with_help("raise --max-states")
                    .of_kind(ErrorKind::Budget));
            }
            return Ok(Fitted::of_pushdown(pushdown));
        }
        let merger = Merger {
            sample,
            is_greedy: self.strategy == Strategy::Rpni,
            noise: self.noise,
            most_states: self
                .max_states
                .min(MOST_TRANSITIONS / sample.inputs.len().max(1)),
        };
        let contest = || Contest::new(merger, stream(self.seed, "search"), progress);
        let found = match self.strategy {
            Strategy::Auto => {
                let contest = match self.stack == Stack::IfShorter && sample.kind == Kind::Dfa {
                    true => contest().with_stack(stream(self.seed, "stack")),
                    false => contest(),
                };
                contest.winner(|contest| contest.by_any_method(self.has_beam))?
            }
            Strategy::Mdl => contest().winner(Contest::by_annealing)?,
            Strategy::Beam => contest().winner(Contest::by_beam)?,
            method @ (Strategy::Edsm | Strategy::Rpni | Strategy::Sat) => {
                let plain = merger.run(progress)?.machine;
                match by_classes(merger, progress)? {
                    None => plain.map(|machine| Fitted::new(method, machine)),
                    by_classes => contest().winner(|contest| {
                        contest.enter(method, plain);
                        contest.enter(method, by_classes);
                        Ok(())
                    })?,
                }
            }
            method @ (Strategy::Alergia | Strategy::Likelihood) => {
                return Err(error!("{} is for logs with no labels", method.name()));
            }
        };
        let fitted = found.ok_or_else(|| none_within(merger.most_states))?;
        #[cfg(feature = "sat")]
        if fitted.method == Strategy::Sat {
            let (machine, at_least) =
                exact::smallest(sample, fitted.machine, self.max_conflicts, progress)?;
            return Ok(Fitted {
                machine,
                at_least: Some(at_least),
                ..fitted
            });
        }
        Ok(fitted)
    }
}

/// The pushdown automaton of least description length that is found, however poor.
pub(crate) fn fit_pushdown(sample: &Sample, seed: u64, progress: &Progress) -> Result<Pushdown> {
    ensure!(
        sample.kind == Kind::Dfa && sample.balance()[1] > 0,
        "a pushdown automaton is learned from accepted and rejected words"
    );
    let search = PushdownSearch::new(sample, stream(seed, "stack"), progress).ok_or_else(|| {
        let most = pushdown::MOST_SYMBOLS;
        error!("a pushdown automaton is learned over 1 to {most} symbols, or classes of them")
            .of_kind(ErrorKind::Limit)
    })?;
    Ok(search.finish().pushdown)
}

/// The pushdown automaton of least description length that is found, if the words need its stack.
pub(crate) fn pushdown_if_deep(
    sample: &Sample,
    seed: u64,
    progress: &Progress,
) -> Result<Option<Pushdown>> {
    let found =
        PushdownSearch::new(sample, stream(seed, "stack"), progress).map(PushdownSearch::finish);
    progress.check()?;
    Ok(found.filter(Described::is_deep).map(|found| found.pushdown))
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
