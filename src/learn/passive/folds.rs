//! Sessions held out in turn: to choose how to merge, and to see how odd normal sessions look.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::ngrams::ngram_perplexities;
use super::sessions::Merging;
use crate::error::Result;
use crate::monitor::Progress;
use crate::probabilistic::{CountModel, Detector, Judge, ProbabilisticAutomaton};
use crate::random::stream;
use crate::word::{Alphabet, Symbol};

const FOLDS: usize = 5;
/// Folds are held out until they have so many sessions: for the choice, and for the thresholds.
const SESSIONS_TO_CHOOSE: usize = 1000;
const SESSIONS_TO_CALIBRATE: usize = 10_000;
/// With more events, one tree at a time is all that memory should hold.
const MOST_EVENTS_IN_PARALLEL: usize = 1_000_000;
/// A machine that came with no log is calibrated on so many sessions of its own, or events.
const DRAWN_SESSIONS: usize = 40_000;
const DRAWN_EVENTS: usize = 4_000_000;
/// How long such a session may be, and how long it is if the machine never ends one.
const LONGEST_DRAWN: usize = 10_000;
const ENDLESS_LENGTH: usize = 50;

/// A log's sessions, dealt into folds.
pub(crate) struct Folds<'a> {
    events: &'a Alphabet,
    sorted: &'a [&'a [Symbol]],
    fold_of: Vec<u8>,
    count: usize,
}

/// How a way to merge did on the first folds.
pub(crate) struct Validation {
    pub(crate) merging: Merging,
    pub(crate) perplexity: f64,
    /// The machine that was learned without each of those folds.
    machines: Vec<ProbabilisticAutomaton>,
}

impl<'a> Folds<'a> {
    /// `None` if there is only one session.
    pub(crate) fn new(sorted: &'a [&'a [Symbol]], events: &'a Alphabet, seed: u64) -> Option<Self> {
        let count = FOLDS.min(sorted.len());
        let mut fold_of = Vec::from_iter((0..sorted.len()).map(|index| (index % count) as u8));
        fold_of.shuffle(&mut stream(seed, "held out"));
        (count > 1).then_some(Self {
            events,
            sorted,
            fold_of,
            count,
        })
    }

    /// The sessions outside `fold`, and those in it.
    fn split(&self, fold: usize) -> [Vec<&'a [Symbol]>; 2] {
        let mut parts = [Vec::new(), Vec::new()];
        for (&session, &its_fold) in self.sorted.iter().zip(&self.fold_of) {
            parts[usize::from(usize::from(its_fold) == fold)].push(session);
        }
        parts
    }

    /// How many folds it takes to have so many sessions.
    fn enough_for(&self, sessions: usize) -> usize {
        (sessions * self.count)
            .div_ceil(self.sorted.len())
            .min(self.count)
    }

    /// The sessions on which [`Self::best`] scores.
    pub(crate) fn held_out(&self) -> usize {
        let folds = self.enough_for(SESSIONS_TO_CHOOSE) as u8;
        self.fold_of.iter().filter(|&&fold| fold < folds).count()
    }

    fn is_large(&self) -> bool {
        let events: usize = self.sorted.iter().map(|session| session.len()).sum();
        events > MOST_EVENTS_IN_PARALLEL
    }

    /// Does two pieces of work, side by side if memory allows.
    pub(crate) fn both<A: Send, B: Send>(
        &self,
        one: impl FnOnce() -> Result<A> + Send,
        other: impl FnOnce() -> Result<B> + Send,
    ) -> Result<(A, B)> {
        if self.is_large() {
            return Ok((one()?, other()?));
        }
        let (one, other) = rayon::join(one, other);
        Ok((one?, other?))
    }

    /// Does `work` for each number below `count`.
    fn each<T: Send>(
        &self,
        count: usize,
        work: impl Fn(usize) -> Result<T> + Send + Sync,
    ) -> Result<Vec<T>> {
        if self.is_large() {
            return (0..count).map(work).collect();
        }
        (0..count).into_par_iter().map(work).collect()
    }

    /// The candidate under which held-out sessions are likeliest.
    pub(crate) fn best(&self, candidates: &[Merging], progress: &Progress) -> Result<Validation> {
        let validations = self.each(candidates.len(), |index| {
            let merging = candidates[index];
            let mut machines = Vec::new();
            let mut mean = MeanPerplexity::default();
            for fold in 0..self.enough_for(SESSIONS_TO_CHOOSE) {
                let [rest, held] = self.split(fold);
                let machine = merging.fit(&rest, self.events, progress)?;
                mean.add(machine.perplexity(&held), &held);
                machines.push(machine);
            }
            Ok(Validation {
                merging,
                perplexity: mean.value(),
                machines,
            })
        })?;
        let best = validations
            .into_iter()
            .min_by(|a, b| a.perplexity.total_cmp(&b.perplexity));
        Ok(best.expect("there is a candidate"))
    }

    /// The perplexities of n-grams, on the same folds as [`Self::best`].
    pub(crate) fn ngrams(&self, progress: &Progress) -> Result<[f64; 4]> {
        let mut means = [MeanPerplexity::default(); 4];
        for fold in 0..self.enough_for(SESSIONS_TO_CHOOSE) {
            let [rest, held] = self.split(fold);
            let perplexities = ngram_perplexities(&rest, &held, self.events.len(), progress)?;
            for (mean, perplexity) in means.iter_mut().zip(perplexities) {
                mean.add(perplexity, &held);
            }
        }
        Ok(means.map(MeanPerplexity::value))
    }

    /// A detector for the machine of all the sessions. Its thresholds come from how odd each
    /// held-out session is to a machine and to counts that have not seen it.
    pub(crate) fn detector(
        &self,
        validation: &Validation,
        false_alarms: f64,
        progress: &Progress,
    ) -> Result<Detector> {
        let counts = CountModel::new(self.sorted, self.events.len());
        // Ten alarms are about the fewest that place a threshold.
        let wanted = SESSIONS_TO_CALIBRATE.max((10.0 / false_alarms).min(1e9) as usize);
        let oddities = self.each(self.enough_for(wanted), |fold| {
            let [rest, held] = self.split(fold);
            let machine = match validation.machines.get(fold) {
                Some(machine) => machine.clone(),
                None => validation.merging.fit(&rest, self.events, progress)?,
            };
            let counts = counts.recounted(&rest, self.events.len());
            Judge::new(&machine, &counts).oddities(&held, progress)
        })?;
        Ok(Detector::new(counts, &oddities.concat(), false_alarms))
    }
}

/// The perplexity of several sets of sessions together.
#[derive(Clone, Copy, Default)]
struct MeanPerplexity {
    surprise: f64,
    steps: f64,
}

impl MeanPerplexity {
    fn add(&mut self, perplexity: f64, sessions: &[&[Symbol]]) {
        let steps: usize = sessions.iter().map(|session| session.len() + 1).sum();
        self.surprise += steps as f64 * perplexity.ln();
        self.steps += steps as f64;
    }

    fn value(self) -> f64 {
        (self.surprise / self.steps).exp()
    }
}

/// A detector for a machine that came with none, from sessions that the machine itself draws.
pub(crate) fn calibrated_on_itself(
    machine: &ProbabilisticAutomaton,
    false_alarms: f64,
    progress: &Progress,
) -> Result<Detector> {
    let longest = if machine.is_endless() {
        ENDLESS_LENGTH
    } else {
        LONGEST_DRAWN
    };
    let mut rng = stream(0, "calibration");
    let mut drawn = Vec::new();
    let mut events = 0;
    while drawn.len() < DRAWN_SESSIONS && events < DRAWN_EVENTS {
        progress.check()?;
        let session = machine.draw(longest, &mut rng);
        events += session.len();
        drawn.push(session);
    }
    let drawn = Vec::from_iter(drawn.iter().map(Vec::as_slice));
    // The counts that a machine draws need not be those of the log that it was learned from.
    let counts = CountModel::default();
    let oddities = Judge::new(machine, &counts).oddities(&drawn, progress)?;
    Ok(Detector::new(counts, &oddities, false_alarms))
}
