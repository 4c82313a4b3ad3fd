//! Where a task's problems come from.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::problem::Problem;
use super::split::Split;
use crate::error::{Result, ensure, error};
use crate::machine::{Machine, Sampler};
use crate::random::Rng;
use crate::tape::{Environment, Tapes};
use crate::word::Alphabet;

type Draw = dyn Fn(usize, &mut Rng) -> String + Send + Sync;
type Solve = dyn Fn(&str) -> String + Send + Sync;

/// What is known of a built-in task with no tutor and no tape. Problems and answers are text, with
/// spaces between the symbols.
#[derive(Clone)]
pub(crate) struct Reference {
    /// Gives a problem of a length. Without it, the tapes say how problems are drawn.
    draw: Option<Arc<Draw>>,
    pub(super) solve: Arc<Solve>,
}

impl Reference {
    pub(crate) fn new(
        draw: impl Fn(usize, &mut Rng) -> String + Send + Sync + 'static,
        solve: impl Fn(&str) -> String + Send + Sync + 'static,
    ) -> Self {
        Self {
            draw: Some(Arc::new(draw)),
            ..Self::solving(solve)
        }
    }

    pub(crate) fn solving(solve: impl Fn(&str) -> String + Send + Sync + 'static) -> Self {
        Self {
            draw: None,
            solve: Arc::new(solve),
        }
    }
}

impl fmt::Debug for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Reference")
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct ProblemSource {
    pub(super) reference: Option<Reference>,
    /// For each operand on declared tapes, the DFA of its tape's pattern.
    patterns: Vec<Option<Machine>>,
    /// The only problems that training may see, if there are any, shortest first.
    training: Vec<Problem>,
    /// The only problems that validation may see, if there are any, shortest first.
    validation: Vec<Problem>,
}

impl ProblemSource {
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
            let own = Vec::from_iter(problems.iter().filter(|it| split.has(it)).cloned());
            (!own.is_empty()).then_some(own)
        };
        let validation = share(Split::Validation);
        self.training = share(Split::Training).unwrap_or(problems);
        self.validation = validation.unwrap_or_else(|| self.training.clone());
    }

    /// Empty if the split may have any problem.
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
        if let Some(decimal) = &environment.decimal {
            let task = rng.random_range(0..decimal.tasks.len());
            return Ok(split.pick(lengths, |lengths| {
                Problem::random(task, decimal.tasks[task].1, lengths, alpha, rng)
            }));
        }
        let length = rng.random_range(lengths);
        split.try_pick(length..=length, |_| match self.generator() {
            Some(draw) => environment.parse(&draw(length, rng)),
            None => self.drawn(&environment.tapes, length, alpha, rng),
        })
    }

    fn generator(&self) -> Option<&Draw> {
        self.reference.as_ref()?.draw.as_deref()
    }

    /// One operand has this length. So does each other, half of the time.
    fn drawn(&self, tapes: &Tapes, length: usize, alpha: f64, rng: &mut Rng) -> Result<Problem> {
        let longest = rng.random_range(0..self.patterns.len());
        let mut operands = Vec::with_capacity(self.patterns.len());
        for (index, pattern) in self.patterns.iter().enumerate() {
            let is_full = index == longest || rng.random();
            let length = rng.random_range(if is_full { length } else { 1 }..=length);
            let symbols = tapes.tapes[tapes.operands[index]].symbols().len();
            operands.push(match pattern {
                Some(pattern) => matching(pattern, length, rng)?,
                None => repeating(symbols as u8, length, alpha, rng),
            });
        }
        Ok(Problem::on(tapes, operands))
    }

    /// Problems that random ones seldom are: all nines and, on declared tapes whose operands are
    /// free, all of the first symbol.
    pub(super) fn hardest(&self, environment: &Environment, length: usize) -> Vec<Problem> {
        if let Some(decimal) = &environment.decimal {
            let tasks = decimal.tasks.iter().enumerate();
            let hardest = |(task, &(_, layout))| Problem::hardest(task, layout, length);
            return tasks.flat_map(hardest).collect();
        }
        if self.generator().is_some() || self.patterns.iter().any(Option::is_some) {
            return Vec::new();
        }
        let tapes = &environment.tapes;
        let last = |&tape: &usize| tapes.tapes[tape].symbols().len() as u8 - 1;
        let high = tapes.operands.iter().map(|tape| vec![last(tape); length]);
        let low = vec![vec![0; length]; tapes.operands.len()];
        vec![Problem::on(tapes, high.collect()), Problem::on(tapes, low)]
    }
}

/// A problem within `lengths` or, if none is listed, one of the nearest length.
pub(super) fn one_of<'a>(
    listed: &'a [Problem],
    lengths: &RangeInclusive<usize>,
    rng: &mut Rng,
) -> Option<&'a Problem> {
    let shorter_than = |length| listed.partition_point(|problem| problem.len() < length);
    let start = shorter_than(*lengths.start());
    let nearest = listed.get(start).or(listed.last())?.len();
    listed[shorter_than(nearest)..shorter_than(nearest.max(*lengths.end()) + 1)].choose(rng)
}

/// Among ten symbols, one repeats the last with probability `alpha`. Among more or fewer, a repeat
/// has the same odds against each other symbol, so 0.1 is always uniform.
fn repeating(symbols: u8, length: usize, alpha: f64, rng: &mut Rng) -> Vec<u8> {
    let change = (1.0 - alpha) * f64::from(symbols - 1);
    let mut cell = rng.random_range(0..symbols);
    let next = |_| {
        if change > 0.0 && rng.random_bool(change / (change + 9.0 * alpha)) {
            let other = rng.random_range(0..symbols - 1);
            cell = other + u8::from(other >= cell);
        }
        cell
    };
    (0..length).map(next).collect()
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
    Ok(word.into_iter().map(|symbol| symbol as u8).collect())
}
