//! The search for a finite machine, in stages that each run on more of the words.

use super::bits::Weights;
use super::chain::{Chain, Problem};
use super::lanes::dispatch;
use super::metropolis::Found;
use super::rounds::{Rounds, Standing};
use super::table::Table;
use super::words::{Example, Words};
use crate::learn::code::LabelCode;
use crate::monitor::Progress;
use crate::random::Rng;

/// The first stage has at most so many words, and each later one so many times more.
const FIRST_WORDS: usize = 2048;
const GROWTH: usize = 8;
/// The schedule is set for this many labels.
const USUAL_LABELS: f64 = 1000.0;
/// A stage with more symbols than this makes fewer moves.
const USUAL_SYMBOLS: f64 = 60_000.0;
/// A stage ends after so many idle rounds in a row, or so many rounds in all.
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

pub(super) struct Stages<'a> {
    /// In a random order.
    pub(super) examples: &'a [Example],
    pub(super) output_count: usize,
    pub(super) are_traces: bool,
    pub(super) goal: Weights,
    pub(super) arch: pulp::Arch,
    pub(super) most_states: usize,
    /// The most rounds in one stage.
    pub(super) most_rounds: usize,
    pub(super) progress: &'a Progress<'a>,
}

impl Stages<'_> {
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
        let examples = &self.examples[..count];
        let labels: usize = examples.iter().map(|example| example.outputs.len()).sum();
        let symbols: usize = examples.iter().map(|example| example.word.len()).sum();
        let problem = &Problem {
            words: Words::new(examples, self.output_count, self.are_traces, rng),
            code: LabelCode::for_states(self.output_count, labels),
            most_states: self.most_states,
        };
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
        let plan = |now: &Standing<Table>, number: usize| {
            let start = match !blanks.is_empty() && number.is_multiple_of(2) {
                true => &blanks[(now.round + number / 2) % blanks.len()],
                false => &now.best.table,
            };
            let [machine, labels, tightness] = match number {
                1 => COLD,
                3 => MILD,
                _ if blanks.is_empty() && !number.is_multiple_of(4) => MILD,
                _ => HOT,
            };
            let moves = MOVES + MOVES_PER_STATE * now.best.table.states.min(MOST_STATES_FOR_MOVES);
            let idle = if is_close(&now.best) { now.idle } else { 0 };
            (
                start.clone(),
                [machine, labels * scale, tightness * scale],
                (effort * (1.0 + LENGTHENING * idle as f64) * moves as f64) as usize,
            )
        };
        let is_over = |Standing { best, idle, .. }: &Standing<Table>| {
            let (states, errors) = (best.table.states, best.bits.errors);
            self.progress.status(format_args!(
                "annealing, {states} states and {errors} errors so far"
            ));
            let patience = match errors {
                0 if has_contrast => PATIENCE,
                _ if is_close(best) => PATIENCE_WHEN_CLOSE,
                _ => PATIENCE_WITH_ERRORS,
            };
            *idle >= patience / haste
        };
        let rounds = Rounds {
            goal: self.goal,
            chains: 8,
            most: self.most_rounds,
            least_gain: 4.0,
            progress: self.progress,
        };
        rounds.run(
            start,
            rng,
            plan,
            |start, schedule, rng| {
                let chain = Chain {
                    problem,
                    start,
                    schedule,
                    rng,
                };
                dispatch(self.arch, chain)
            },
            is_over,
        )
    }
}
