//! A learner that chooses its demonstrations: each time, the problem that would take its current
//! machine through the transitions that it has seen least.

use std::ops::RangeInclusive;

use rand::RngExt;

use super::definition::Tutor;
use super::episode::Episode;
use super::merging::merge;
use super::problem::Problem;
use super::split::Split;
use crate::dataset::Example;
use crate::error::Result;
use crate::machine::{Machine, State};
use crate::monitor::Progress;
use crate::random::Rng;
use crate::tape::Action;
use crate::word::Symbol;

/// The random problems from which the best is taken, and the one-column edits then tried on it.
const CANDIDATES: usize = 100;
const EDITS: usize = 300;

pub(super) fn demonstrations(
    tutor: &Tutor,
    count: usize,
    lengths: &RangeInclusive<usize>,
    rng: &mut Rng,
    progress: &Progress,
) -> Result<Vec<Example>> {
    let environment = &tutor.environment;
    let outputs = tutor.machine.outputs();
    let mut examples = Vec::new();
    let mut guess = None;
    while examples.len() < count {
        progress.check()?;
        progress.status(format_args!(
            "choosing demonstration {} of {count}",
            examples.len() + 1
        ));
        guess = merge(&examples, &environment.inputs, outputs, progress)?.or(guess);
        let counts = TransitionCounts::new(
            guess
                .as_ref()
                .expect("the first merge, of no demonstrations, succeeds"),
            tutor,
            &examples,
        );
        let problem = counts.most_novel(lengths, rng)?;
        examples.extend(tutor.demonstrate(&[problem])?);
    }
    Ok(examples)
}

struct TransitionCounts<'a> {
    guess: &'a Machine,
    /// Only its tapes and its problems are used.
    tutor: &'a Tutor,
    /// For each task, and each output of the guess.
    actions: Vec<Vec<Option<Action>>>,
    /// How often the demonstrations have taken each transition of the guess.
    uses: Vec<u32>,
}

impl<'a> TransitionCounts<'a> {
    fn new(guess: &'a Machine, tutor: &'a Tutor, examples: &[Example]) -> Self {
        let environment = &tutor.environment;
        let uses = vec![0; guess.state_count() * environment.inputs.len()];
        let mut counts = Self {
            guess,
            tutor,
            actions: environment.actions(guess.outputs()),
            uses,
        };
        for example in examples {
            let mut state = guess.start();
            for &input in &example.inputs {
                let transition = counts.transition(state, input);
                counts.uses[transition] += 1;
                state = guess.next(state, input);
            }
        }
        counts
    }

    fn transition(&self, state: State, input: Symbol) -> usize {
        state as usize * self.guess.alphabet().len() + input as usize
    }

    fn most_novel(&self, lengths: &RangeInclusive<usize>, rng: &mut Rng) -> Result<Problem> {
        let scored = |problem| (self.novelty(&problem), problem);
        let mut draw = |_| {
            self.tutor
                .random(lengths.clone(), 0.1, Split::Training, rng)
        };
        let candidates = (0..CANDIDATES).map(&mut draw).collect::<Result<Vec<_>>>()?;
        let mut best = (candidates.into_iter().map(scored))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .expect("there are candidates");
        // An edit may make a problem that is malformed, or not listed.
        let generator = &self.tutor.generator;
        if !generator.is_free() || !generator.listed(Split::Training).is_empty() {
            return Ok(best.1);
        }
        for _ in 0..EDITS {
            let mut edited = best.1.clone();
            let from_right = rng.random_range(0..edited.len());
            let radices = self.tutor.environment.radices(edited.task);
            for (operand, radix) in edited.operands.iter_mut().zip(radices) {
                if let Some(cell) = operand.iter_mut().rev().nth(from_right) {
                    *cell = rng.random_range(0..radix);
                }
            }
            if Split::Training.has(&edited) {
                let edited = scored(edited);
                if edited.0 > best.0 {
                    best = edited;
                }
            }
        }
        Ok(best.1)
    }

    /// Plays the guess. Where it has no action, it does what any other state would, or goes on as
    /// before.
    fn novelty(&self, problem: &Problem) -> f64 {
        let mut episode = Episode::new(&self.tutor.environment, problem);
        let mut taken = Vec::new();
        let mut novelty = 0.0;
        let mut state = self.guess.start();
        let mut input = problem.task as Symbol;
        let mut action = None;
        loop {
            let transition = self.transition(state, input);
            if !taken.contains(&transition) {
                novelty += f64::from(1 + self.uses[transition]).powi(-3);
                taken.push(transition);
            }
            let known = |from| {
                Some((
                    self.actions[problem.task][self.guess.step_output(from, input) as usize]
                        .as_ref()?,
                    self.guess.next(from, input),
                ))
            };
            if let Some((known, next)) = std::iter::once(state)
                .chain(self.guess.states())
                .find_map(known)
            {
                action = Some(known);
                state = next;
            }
            match action.map(|action| episode.act(action)) {
                Some(Ok(Some(observation))) => input = observation,
                _ => return novelty,
            }
        }
    }
}
