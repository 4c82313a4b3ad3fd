//! Where a task's problems come from.

use std::ops::RangeInclusive;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::problem::{Problem, random_operand};
use super::split::Split;
use crate::algorithms::Algorithm;
use crate::error::{Result, ensure, error};
use crate::machine::{Machine, Sampler};
use crate::random::Rng;
use crate::tape::{Environment, Tapes};
use crate::word::{Alphabet, Symbol, Word};

/// What is known of a built-in task with no tutor and no tape.
#[derive(Debug, Clone, Copy)]
pub(super) enum Reference {
    /// It draws the problems too. Its tapes have its symbols, in their order.
    Algorithm(&'static Algorithm),
    Function(fn(&Problem) -> Vec<u8>),
}

impl Reference {
    /// The right answer, or `None` if the problem is malformed.
    pub(super) fn solve(self, problem: &Problem) -> Option<Vec<u8>> {
        match self {
            Self::Algorithm(algorithm) => {
                let input = Vec::from_iter(problem.first().iter().map(|&it| Symbol::from(it)));
                algorithm.answer(&input).map(cells)
            }
            Self::Function(solve) => Some(solve(problem)),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Generator {
    pub(super) reference: Option<Reference>,
    /// For each operand, the DFA of its tape's pattern.
    patterns: Vec<Option<Machine>>,
    /// The only problems that training may see, if there are any, shortest first.
    training: Vec<Problem>,
    /// The only problems that validation may see, if there are any, shortest first.
    validation: Vec<Problem>,
}

impl Generator {
    pub(super) fn of(tapes: &Tapes) -> Result<Self> {
        let pattern = |&tape: &usize| {
            let tape = &tapes.tapes[tape];
            let Some(pattern) = &tape.pattern else {
                return Ok(None);
            };
            let name = &tape.name;
            let machine = Machine::from_regex(pattern, Some(&Alphabet::new(tape.symbols())?))
                .map_err(|cause| error!("in the pattern of the tape {name}: {cause}"))?;
            let live = machine.live_states();
            let goes_on = |input| live[machine.next(machine.start(), input) as usize];
            ensure!(
                machine.alphabet().symbols().any(goes_on),
                "no operand matches the pattern of the tape {name}"
            );
            Ok(Some(machine))
        };
        Ok(Self {
            patterns: tapes.operands.iter().map(pattern).collect::<Result<_>>()?,
            ..Self::default()
        })
    }

    /// Confines learning to these problems. Those that are kept for tests or for validation are left
    /// out of training, unless there are no others.
    pub(super) fn list(&mut self, mut problems: Vec<Problem>) {
        if problems.iter().any(Split::is_for_learning) {
            problems.retain(Split::is_for_learning);
        }
        problems.sort_by_key(Problem::len);
        let share = |split: Split| {
            let share = Vec::from_iter(problems.iter().filter(|it| split.has(it)).cloned());
            (!share.is_empty()).then_some(share)
        };
        let validation = share(Split::Validation);
        self.training = share(Split::Training).unwrap_or(problems);
        self.validation = validation.unwrap_or_else(|| self.training.clone());
    }

    /// The problems to which `split` is confined, shortest first. Empty if it may have any.
    pub(super) fn listed(&self, split: Split) -> &[Problem] {
        match split {
            Split::Training => &self.training,
            Split::Validation => &self.validation,
            Split::Test | Split::FormerTest | Split::Any => &[],
        }
    }

    pub(super) fn random(
        &self,
        environment: &Environment,
        lengths: RangeInclusive<usize>,
        alpha: f64,
        split: Split,
        rng: &mut Rng,
    ) -> Result<Problem> {
        if let Some(problem) = one_of(self.listed(split), &lengths, rng) {
            return Ok(problem.clone());
        }
        let task =
            (environment.decimal.as_ref()).map_or(0, |it| rng.random_range(0..it.tasks.len()));
        split.pick(lengths, |lengths| {
            if let Some(arity) = environment.arity(task) {
                return Ok(Problem::random(task, arity, lengths, alpha, rng));
            }
            let length = rng.random_range(lengths);
            let operands = match self.reference {
                Some(Reference::Algorithm(algorithm)) => vec![cells(algorithm.draw(length, rng))],
                _ => self.operands(environment, length, alpha, rng)?,
            };
            Ok(environment.problem(task, operands))
        })
    }

    /// One operand has this length. So does each other, half of the time.
    fn operands(
        &self,
        environment: &Environment,
        length: usize,
        alpha: f64,
        rng: &mut Rng,
    ) -> Result<Vec<Vec<u8>>> {
        let longest = rng.random_range(0..self.patterns.len());
        let operand = |(index, radix)| {
            let is_full = index == longest || rng.random();
            let length = rng.random_range(if is_full { length } else { 1 }..=length);
            match &self.patterns[index] {
                Some(pattern) => matching(pattern, length, rng),
                None => Ok(random_operand(radix, length, alpha, rng)),
            }
        };
        environment.radices(0).enumerate().map(operand).collect()
    }

    /// Whether any symbols make a well-formed problem.
    pub(super) fn is_free(&self) -> bool {
        !matches!(self.reference, Some(Reference::Algorithm(_)))
            && self.patterns.iter().all(Option::is_none)
    }

    /// Problems that random ones seldom are, where operands are free: all nines, all nines with 1,
    /// and all zeros, or the like in other symbols.
    pub(super) fn hardest(&self, environment: &Environment, length: usize) -> Vec<Problem> {
        let of_task = |task| {
            let radices = || environment.radices(task);
            let nines = Vec::from_iter(radices().map(|radix| vec![radix - 1; length]));
            let ones = radices().skip(1).map(|radix| vec![u8::from(radix > 1)]);
            let with_ones = nines[..1].iter().cloned().chain(ones).collect();
            let zeros = vec![vec![0; length]; nines.len()];
            [nines, with_ones, zeros].map(|operands| environment.problem(task, operands))
        };
        let tasks = (0..environment.task_count()).filter(|_| self.is_free());
        let mut problems = Vec::from_iter(tasks.flat_map(of_task));
        problems.dedup();
        problems
    }
}

/// The cells that hold a word of a tape's symbols.
pub(super) fn cells(word: Word) -> Vec<u8> {
    word.into_iter().map(|symbol| symbol as u8).collect()
}

/// A problem within `lengths` or, if none is listed, one of the nearest length.
fn one_of<'a>(
    listed: &'a [Problem],
    lengths: &RangeInclusive<usize>,
    rng: &mut Rng,
) -> Option<&'a Problem> {
    let shorter_than = |length| listed.partition_point(|problem| problem.len() < length);
    let start = shorter_than(*lengths.start());
    let nearest = listed.get(start).or(listed.last())?.len();
    listed[shorter_than(nearest)..shorter_than(nearest.max(*lengths.end()) + 1)].choose(rng)
}

/// A word of `pattern` with this length or, if it has none, a shorter one; failing that, a longer.
fn matching(pattern: &Machine, length: usize, rng: &mut Rng) -> Result<Vec<u8>> {
    let slack = pattern.state_count();
    let sampler = Sampler::new(pattern, length + slack)?;
    let near = length.saturating_sub(slack).max(1);
    let ranges = [length..=length, near..=length, 1..=length + slack];
    let mut words = (ranges.into_iter()).filter_map(|range| sampler.balanced(1, range, rng).next());
    let word = words.find(|word| pattern.label(word) == 1);
    let word = word.expect("a pattern has a word no longer than its states are many");
    Ok(cells(word))
}
