//! Rounds of chains that run side by side, whatever the kind of machine.

use rand::SeedableRng;
use rayon::prelude::*;

use super::bits::Weights;
use super::metropolis::{Found, Schedule};
use crate::monitor::Progress;
use crate::random::Rng;

pub(super) struct Rounds<'a> {
    /// By these the best machine is chosen.
    pub(super) goal: Weights,
    /// The chains of one round. The number is fixed, so that the result does not depend on the cores.
    pub(super) chains: usize,
    pub(super) most: usize,
    /// A round that saves fewer bits is *idle*.
    pub(super) least_gain: f64,
    pub(super) progress: &'a Progress<'a>,
}

/// How far the search has come.
pub(super) struct Standing<T> {
    pub(super) best: Found<T>,
    pub(super) round: usize,
    /// How many rounds in a row have been idle.
    pub(super) idle: usize,
}

impl Rounds<'_> {
    /// The best machine that is found, beginning with `start`.
    ///
    /// `plan` gives the chain of a number its first machine, the factors of its first weights and
    /// its moves. `anneal` runs it. `is_over` is asked after each round.
    pub(super) fn run<T: Clone + Send>(
        &self,
        start: &T,
        rng: &mut Rng,
        plan: impl Fn(&Standing<T>, usize) -> (T, [f64; 3], usize),
        anneal: impl Fn(T, Schedule, Rng) -> Found<T> + Sync,
        is_over: impl Fn(&Standing<T>) -> bool,
    ) -> Found<T> {
        let Self { goal, progress, .. } = *self;
        let schedule = |first, moves| Schedule {
            first,
            goal,
            moves,
            progress,
        };
        let mut now = Standing {
            best: anneal(start.clone(), schedule(goal, 0), rng.fork()),
            round: 0,
            idle: 0,
        };
        while now.round < self.most {
            let chains = Vec::from_iter((0..self.chains).map(|number| {
                let (start, factors, moves) = plan(&now, number);
                (start, schedule(goal.near(factors, rng), moves), rng.fork())
            }));
            let chains = chains.into_par_iter().with_max_len(1);
            let chains = chains.map(|(start, schedule, rng)| anneal(start, schedule, rng));
            let before = goal.of(now.best.bits);
            for found in chains.collect::<Vec<_>>() {
                if goal.of(found.bits) < goal.of(now.best.bits) {
                    now.best = found;
                }
            }
            let is_idle = before - goal.of(now.best.bits) < self.least_gain;
            now.idle = if is_idle { now.idle + 1 } else { 0 };
            now.round += 1;
            if is_over(&now) || progress.should_stop() {
                break;
            }
        }
        now.best
    }
}
