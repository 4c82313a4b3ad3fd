//! Rounds of chains that run side by side, on more and more of the words.

use rand::SeedableRng;
use rayon::prelude::*;

use super::bits::Weights;
use super::chain::{Chain, Problem};
use super::lanes::dispatch;
use super::metropolis::Found;
use super::table::Table;
use super::words::{Example, Words};
use crate::learn::code::LabelCode;
use crate::random::Rng;

/// The chains of one round. The number is fixed, so that the result does not depend on the cores.
const CHAINS: usize = 8;
/// The first stage has at most so many words, and each later one so many times more.
const FIRST_WORDS: usize = 2048;
const GROWTH: usize = 8;
/// The schedule is set for this many labels.
const USUAL_LABELS: f64 = 1000.0;
/// A stage with more symbols than this makes fewer moves.
const USUAL_SYMBOLS: f64 = 60_000.0;
/// A round that saves fewer bits has found nothing new.
const LEAST_GAIN: f64 = 4.0;
/// A stage ends after so many such rounds in a row, or so many rounds in all.
const PATIENCE: usize = 2;
const PATIENCE_WITH_ERRORS: usize = 6;
pub(super) const MOST_ROUNDS: usize = 32;
/// A machine that is wrong on a few labels may lack only a part of the rule. So the search then goes
/// on for more rounds, and each that finds nothing makes the chains longer by this share.
const PATIENCE_WHEN_CLOSE: usize = 10;
const LENGTHENING: f64 = 0.3;
/// The moves of a chain, and how they grow with the best machine.
const MOVES: usize = 5000;
const MOVES_PER_STATE: usize = 200;
const MOST_STATES_FOR_MOVES: usize = 80;
/// To count an output of a trace takes as long as to run so many symbols.
const COUNTING: usize = 16;
/// The factors of a chain's first weights: for the machine, the labels and the tightness. A hot
/// chain forgets most of its first machine, a mild one repairs it, and a cold one tidies it.
const HOT: [f64; 3] = [0.18, 0.07, 0.08];
const COLD: [f64; 3] = [1.0, 1.0, 1.0];
const MILD: [f64; 3] = [0.4, 0.25, 0.25];

pub(super) struct Search<'a> {
    /// In a random order.
    pub(super) examples: &'a [Example],
    pub(super) output_count: usize,
    pub(super) are_traces: bool,
    pub(super) goal: Weights,
    pub(super) arch: pulp::Arch,
    pub(super) most_states: usize,
    /// The most rounds in one stage.
    pub(super) most_rounds: usize,
    pub(super) should_stop: &'a (dyn Fn() -> bool + Sync),
    /// It is told of the best machine after each round.
    pub(super) report: &'a dyn Fn(&Found<Table>),
}

impl Search<'_> {
    /// The best machine that is found from `start`, and by fresh chains from each of `blanks`.
    pub(super) fn run(&self, start: &Table, blanks: &[Table], rng: &mut Rng) -> Found<Table> {
        let mut count = FIRST_WORDS.min(self.examples.len());
        let mut best = self.stage(count, start, blanks, 1, rng);
        while count < self.examples.len() {
            count = (count * GROWTH).min(self.examples.len());
            best = self.stage(count, &best.table, &[], 2, rng);
        }
        best
    }

    /// Makes rounds on the first `count` words, until several in a row find nothing new. `haste`
    /// divides how many that takes.
    fn stage(
        &self,
        count: usize,
        start: &Table,
        blanks: &[Table],
        haste: usize,
        rng: &mut Rng,
    ) -> Found<Table> {
        let (examples, goal) = (&self.examples[..count], self.goal);
        let labels: usize = examples.iter().map(|example| example.outputs.len()).sum();
        let symbols: usize = examples.iter().map(|example| example.word.len()).sum();
        let problem = &Problem {
            words: Words::new(examples, self.output_count, self.are_traces, rng),
            code: LabelCode::for_states(self.output_count, labels),
            goal,
            most_states: self.most_states,
            should_stop: self.should_stop,
        };
        let arch = self.arch;
        let anneal = |chain| dispatch(arch, chain);
        let mut best = anneal(Chain {
            problem,
            start: start.clone(),
            first: goal,
            moves: 0,
            rng: rng.fork(),
        });
        // Few labels bear out only a small machine, and many symbols are slow to run.
        let work = (symbols + COUNTING * labels * usize::from(self.are_traces)) as f64;
        let effort =
            (labels as f64 / USUAL_LABELS).min(1.0) / (work / USUAL_SYMBOLS).max(1.0).powf(0.8);
        // The gain of a move grows with the labels, and so must the temperature.
        let scale = (USUAL_LABELS / labels as f64).min(1.0).powf(0.7);
        // Where all labels are alike, having no error shows nothing.
        let has_contrast = examples
            .iter()
            .any(|example| example.outputs != examples[0].outputs);
        let is_close = |best: &Found<Table>| (1..labels / 4).contains(&(best.bits.errors as usize));
        let patience = |best: &Found<Table>| match best.bits.errors {
            0 if has_contrast => PATIENCE,
            _ if is_close(best) => PATIENCE_WHEN_CLOSE,
            _ => PATIENCE_WITH_ERRORS,
        };
        let mut idle = 0;
        for round in 0..self.most_rounds {
            let moves = MOVES + MOVES_PER_STATE * best.table.states.min(MOST_STATES_FOR_MOVES);
            let lengthening = if is_close(&best) {
                1.0 + LENGTHENING * idle as f64
            } else {
                1.0
            };
            let chains = Vec::from_iter((0..CHAINS).map(|number| {
                let is_fresh = !blanks.is_empty() && number % 2 == 0;
                let [machine, labels, tightness] = match number {
                    1 => COLD,
                    3 => MILD,
                    _ if blanks.is_empty() && number % 4 != 0 => MILD,
                    _ => HOT,
                };
                let first = goal.near([machine, labels * scale, tightness * scale], rng);
                let start = if is_fresh {
                    &blanks[(round + number / 2) % blanks.len()]
                } else {
                    &best.table
                };
                Chain {
                    problem,
                    start: start.clone(),
                    first,
                    moves: (effort * lengthening * moves as f64) as usize,
                    rng: rng.fork(),
                }
            }));
            let before = goal.of(best.bits);
            let found: Vec<Found<Table>> =
                chains.into_par_iter().with_max_len(1).map(anneal).collect();
            for found in found {
                if goal.of(found.bits) < goal.of(best.bits) {
                    best = found;
                }
            }
            (self.report)(&best);
            idle = if before - goal.of(best.bits) < LEAST_GAIN {
                idle + 1
            } else {
                0
            };
            if idle >= patience(&best) / haste || (self.should_stop)() {
                break;
            }
        }
        best
    }
}
