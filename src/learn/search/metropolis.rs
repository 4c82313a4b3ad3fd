//! Simulated annealing, whatever the kind of machine.

use rand::RngExt;

use super::bits::{Bits, Weights};
use crate::monitor::Progress;
use crate::random::Rng;

/// How many moves are made at one temperature, and between two chances to stop.
const MOVES_IN_STEP: usize = 256;

/// A machine, and the length of its description.
#[derive(Clone)]
pub(super) struct Found<T> {
    pub(super) table: T,
    pub(super) bits: Bits,
}

/// A random walk among machines of one kind. It has a current machine and a candidate, which is at
/// first the machine to start from.
pub(super) trait Walk {
    type Table;

    fn rng(&mut self) -> &mut Rng;
    /// Is called whenever the temperature changes.
    fn pause(&mut self) {}
    /// Makes the candidate a changed copy of the current machine.
    fn propose(&mut self);
    /// The candidate's description, unless it is soon seen to be no gain.
    fn score(&mut self, weights: Weights) -> Option<Bits>;
    /// Makes the candidate the current machine.
    fn accept(&mut self);
    fn current(&self) -> Self::Table;
}

/// The weights go from `first` to `goal` in so many moves.
#[derive(Clone, Copy)]
pub(super) struct Schedule<'a> {
    pub(super) first: Weights,
    pub(super) goal: Weights,
    pub(super) moves: usize,
    pub(super) progress: &'a Progress<'a>,
}

impl Schedule<'_> {
    /// The best machine that `walk` meets, by the goal's weights.
    #[inline(always)]
    pub(super) fn anneal<W: Walk>(self, mut walk: W) -> Found<W::Table> {
        let mut best: Option<Found<W::Table>> = None;
        let (mut weights, mut current) = (self.first, Bits::default());
        for step in 0..=self.moves {
            if step % MOVES_IN_STEP == 1 {
                if self.progress.should_stop() {
                    break;
                }
                weights = (self.first).toward(self.goal, step as f64 / self.moves as f64);
                walk.pause();
            }
            // Metropolis's rule, with the random number drawn beforehand.
            let mut allowed = f64::INFINITY;
            if step > 0 {
                walk.propose();
                allowed = weights.of(current) - f64::from(walk.rng().random::<f32>().log2());
            }
            match walk.score(weights) {
                Some(bits) if weights.of(bits) <= allowed => current = bits,
                _ => continue,
            }
            walk.accept();
            if (best.as_ref()).is_none_or(|best| self.goal.of(current) < self.goal.of(best.bits)) {
                best = Some(Found {
                    table: walk.current(),
                    bits: current,
                });
            }
        }
        best.expect("the first machine is always taken")
    }
}
