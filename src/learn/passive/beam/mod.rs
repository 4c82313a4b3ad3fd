//! State merging for sparse samples, in which EDSM's first merges rest on too little evidence.
//!
//! Two things mend that. A beam search finds first merges that later evidence bears out. And a run
//! of EDSM that went wrong early still makes many strong merges later, most of them right, so the
//! next run begins with a few of those.

mod first_merges;
mod tree;

use rand::RngExt;
use rayon::prelude::*;

use super::merging::{Merged, Merger};
use crate::error::Result;
use crate::monitor::Progress;
use crate::random::Rng;
use crate::sample::Sample;
use first_merges::Beam;
use tree::Tree;

/// A merge with so many bits of evidence is strong.
const STRONG: f64 = 16.0;
/// A run begins with this share of the last one's strong merges, so that a wrong one soon drops out.
const SHARE_REPLAYED: f64 = 0.2;
/// So many runs are made side by side, and they end after so many turns with no smaller machine.
const RUNS: usize = 2;
const PATIENCE: usize = 6;
/// Work is counted in steps of the beam's tree. One of EDSM's takes about three times as long.
const EDSM_STEP: usize = 3;
/// Runs that gain nothing end after so much work, if that comes first.
const PATIENT_WORK: usize = 300_000_000;
/// No beam is widened once all the work has passed this.
const BEAM_WORK: usize = 1_500_000_000;
/// No runs are begun that would take all the work past this, which is under a minute.
const ALL_WORK: usize = 2_500_000_000;
const FIRST_WIDTH: usize = 8;
const MOST_WIDTH: usize = 1 << 15;
/// A beam expects a state for so many words.
const WORDS_PER_STATE: f64 = 16.0;
/// A larger tree gets no beam.
const MOST_FIELDS: usize = 1 << 24;

pub(super) struct BeamSearch<'a> {
    merger: &'a Merger<'a>,
    progress: &'a Progress<'a>,
    rng: Rng,
    work: usize,
    /// The run with the fewest states so far.
    best: Merged,
}

impl<'a> BeamSearch<'a> {
    /// `plain` is EDSM's own run. The sample has labels, and no word has two.
    pub(super) fn new(merger: &'a Merger, plain: Merged, rng: Rng, progress: &'a Progress) -> Self {
        Self {
            merger,
            progress,
            rng,
            work: EDSM_STEP * plain.work,
            best: plain,
        }
    }

    /// Searches until `is_enough` says so of the best run, which it is asked whenever that is new.
    pub(super) fn run(&mut self, mut is_enough: impl FnMut(&Merged) -> Result<bool>) -> Result<()> {
        self.replay(self.best.clone())?;
        let sample = self.merger.sample;
        if is_enough(&self.best)? {
            return Ok(());
        }
        let Some(tree) = tree_of(sample) else {
            return Ok(());
        };
        let (mut width, mut last) = (FIRST_WIDTH, None);
        while self.work < BEAM_WORK && width <= MOST_WIDTH {
            self.progress
                .status(format_args!("a beam of {width} first merges"));
            let novelty = sample.rows.len() as f64 / WORDS_PER_STATE;
            let (merges, work) = Beam {
                width,
                novelty,
                budget: BEAM_WORK - self.work,
            }
            .run(&tree, self.progress)?;
            self.work += work;
            if let Some(first) = merges.as_ref().filter(|_| merges != last) {
                let before = self.best.states;
                let run = self.merger.after(first, self.progress)?;
                self.work += EDSM_STEP * run.work;
                self.replay(run)?;
                if self.best.states < before && is_enough(&self.best)? {
                    break;
                }
            }
            (width, last) = (4 * width, merges);
        }
        Ok(())
    }

    /// Makes runs that each begin with some of the strong merges of the one before.
    fn replay(&mut self, mut run: Merged) -> Result<()> {
        let (mut fewest, mut idle, mut work_at_gain) = (usize::MAX, 0, self.work);
        loop {
            let mut strong = run.merges.clone();
            strong.retain(|&(evidence, _)| evidence >= STRONG);
            strong.sort_by(|a, b| b.0.total_cmp(&a.0));
            let next_work = RUNS * EDSM_STEP * run.work;
            idle += 1;
            if run.states < fewest {
                (fewest, idle, work_at_gain) = (run.states, 0, self.work);
            }
            if run.states < self.best.states {
                self.best = run;
            }
            // A run that was cut off at the limit of states cannot show a gain.
            let is_finished = self.best.machine.is_some();
            let is_spent = is_finished && self.work - work_at_gain > PATIENT_WORK;
            if strong.len() < RUNS
                || idle >= PATIENCE
                || is_spent
                || self.work + next_work > ALL_WORK
            {
                return Ok(());
            }
            let firsts = [(); RUNS].map(|()| {
                let some = strong
                    .iter()
                    .filter(|_| self.rng.random_bool(SHARE_REPLAYED));
                Vec::from_iter(some.map(|&(_, pair)| pair))
            });
            let runs = firsts
                .par_iter()
                .map(|first| self.merger.after(first, self.progress));
            let runs = runs.collect::<Result<Vec<_>>>()?;
            self.work += runs.iter().map(|run| EDSM_STEP * run.work).sum::<usize>();
            run = runs
                .into_iter()
                .min_by_key(|run| run.states)
                .expect("there are runs");
        }
    }
}

/// `None` if it would be too large.
fn tree_of(sample: &Sample) -> Option<Tree> {
    let width = sample.inputs.len();
    let nodes: usize = sample.tails().sum();
    let words = sample.rows.iter().map(|row| (&row.word[..], row.label));
    (nodes * Tree::node_size(width) <= MOST_FIELDS).then(|| Tree::new(width, words))
}
