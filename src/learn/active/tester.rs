//! Spending a budget of conformance tests on one hypothesis.

use super::conformance::{DEEPEST, random_tests, wp_test_count, wp_test_length, wp_tests};
use super::counters::{Counters, Repeat};
use super::learner::Learner;
use super::shrink::{SHRINKING_SYMBOLS, shrink};
use super::suite::{Bound, LARGEST_BATCH, Suite, batch_sizes};
use crate::error::Result;
use crate::machine::{Kind, Machine, Pumps};
use crate::monitor::Progress;
use crate::oracle::{Cache, Testable};
use crate::random::Rng;
use crate::word::Word;
use crate::wording::counted;

/// This many random tests come first: they find most faults far sooner than the full suite does.
const FIRST_RANDOM_TESTS: usize = 1000;
/// One test in this many is a pumped word.
const TESTS_PER_PUMPED: usize = 25;
/// A random test has often been asked before, and a pumped one seldom, so each takes the place of
/// this many.
const RANDOM_PER_PUMPED: usize = 3;
/// For each pumped word, up to this many tests look for counters.
const COUNTERS_PER_PUMPED: usize = 2;
const MOST_COUNTER_TESTS: usize = 20_000;
/// After tests of this many symbols in all, the answers to those that pass are no longer kept.
const KEPT_SYMBOLS: usize = 1_500_000;

/// The tests that a hypothesis has passed, and what they guarantee.
#[derive(Default, Clone, Copy)]
pub(crate) struct Passed {
    pub(crate) tests: usize,
    /// The longest of those that were pumped words.
    pub(crate) pumped_to: Option<usize>,
    /// How many looked for counters.
    pub(crate) counter_tests: usize,
    /// How many the user's bound on the states needs, if they can be counted.
    pub(crate) bound_tests: Option<usize>,
    /// The oracle equals the machine unless it has more extra states than this.
    pub(crate) extra_states: Option<usize>,
}

pub(super) struct Tester<'a, O> {
    pub(super) learner: Learner<Cache<'a, O>>,
    pub(super) count_to: usize,
    /// The symbols in all tests so far.
    pub(super) symbols: usize,
    pub(super) rng: Rng,
    pub(super) progress: &'a Progress<'a>,
}

impl<O: Testable> Tester<'_, O> {
    /// No test has more symbols.
    fn longest(&self) -> usize {
        self.learner.oracle.longest
    }

    /// The words on which `hypothesis` is found wrong by the first few tests of `budget`.
    pub(super) fn first_failures(
        &mut self,
        hypothesis: &Machine,
        budget: usize,
        passed: &mut Passed,
    ) -> Result<Vec<Word>> {
        let found = self.at_random(hypothesis, FIRST_RANDOM_TESTS.min(budget / 2), passed)?;
        if !found.is_empty() {
            return Ok(found);
        }
        // This also makes the tree's suffixes tell the hypothesis's states apart, as Wp needs.
        Ok(self.learner.oracle.against(hypothesis))
    }

    /// The words on which `hypothesis` fails the tests of `budget`, but for the shares of pumped
    /// words and counters.
    pub(super) fn failures(
        &mut self,
        hypothesis: &Machine,
        mut budget: usize,
        passed: &mut Passed,
    ) -> Result<Vec<Word>> {
        let mut found = self.first_failures(hypothesis, budget, passed)?;
        let pumped = budget / TESTS_PER_PUMPED;
        if found.is_empty() {
            budget -= self.counter_tests(hypothesis, budget).len();
        }
        for depth in 0..=DEEPEST {
            if !found.is_empty() {
                break;
            }
            let count = wp_test_count(&self.learner, hypothesis, depth);
            let is_too_long = wp_test_length(&self.learner, hypothesis, depth) > self.longest();
            if count > budget - pumped - passed.tests || is_too_long {
                break;
            }
            let tests = wp_tests(&self.learner, hypothesis, depth);
            let tests = tests.filter(|word| hypothesis.has_output_on(word));
            found = self.run_all(hypothesis, count, tests)?;
            passed.tests += count;
            passed.extra_states = Some(depth);
        }
        if found.is_empty() {
            let left = (budget - passed.tests).saturating_sub(RANDOM_PER_PUMPED * pumped);
            found = self.at_random(hypothesis, left, passed)?;
        }
        Ok(found)
    }

    /// The words on which `hypothesis` fails the suite for `bound`, or for the largest bound that
    /// `most_tests` allow.
    pub(super) fn failures_within(
        &mut self,
        bound: Bound,
        hypothesis: &Machine,
        most_tests: usize,
        passed: &mut Passed,
    ) -> Result<Vec<Word>> {
        let sees_traces = self.learner.oracle.gives_traces();
        let suite = Suite::new(hypothesis, sees_traces, self.progress)?;
        let states = suite.machine.state_count();
        let wanted = bound.extra_states(states).unwrap_or(0);
        passed.bound_tests = suite.sizes().nth(wanted);
        let room = self.longest().checked_sub(suite.longest(0));
        let fits = |&(extra, size): &(usize, usize)| Some(extra) <= room && size <= most_tests;
        let deepest = (0..=wanted).zip(suite.sizes()).take_while(fits).last();
        let needed = match passed.bound_tests {
            Some(size) => counted(size, "test"),
            None => format!("more than {} tests", usize::MAX),
        };
        let instead = match deepest {
            Some((extra, _)) if extra == wanted => String::new(),
            Some((extra, size)) => format!("; the limits allow the {size} for {}", states + extra),
            None => "; the limits allow no suite".to_owned(),
        };
        self.progress.note(format_args!(
            "with a guess of {}, a bound of {} needs {needed}{instead}",
            counted(states, "state"),
            states + wanted
        ));
        let Some((extra, size)) = deepest else {
            return Ok(Vec::new());
        };
        let found = self.run_all(hypothesis, size, suite.tests(extra))?;
        passed.tests += size;
        passed.extra_states = Some(extra);
        Ok(found)
    }

    /// Has the oracle give afresh each saved answer on which the guarantee of `passed` rests. With
    /// no guarantee, those are the answers that show each state and transition.
    pub(super) fn confirm(
        &mut self,
        hypothesis: &Machine,
        has_bound: bool,
        passed: &Passed,
    ) -> Result<()> {
        if !self.learner.oracle.has_saved_answers() {
            return Ok(());
        }
        let suite;
        let mut tests: Box<dyn Iterator<Item = Word>> = match passed.extra_states {
            Some(extra) if has_bound => {
                suite = Suite::new(
                    hypothesis,
                    self.learner.oracle.gives_traces(),
                    self.progress,
                )?;
                Box::new(suite.tests(extra))
            }
            extra => {
                let depths = 0..=extra.unwrap_or(0);
                let suites = depths.map(|depth| wp_tests(&self.learner, hypothesis, depth));
                Box::new(Vec::from_iter(suites).into_iter().flatten())
            }
        };
        while let batch @ [_, ..] = &Vec::from_iter(tests.by_ref().take(LARGEST_BATCH))[..] {
            self.learner.oracle.confirm(batch.to_vec())?;
        }
        Ok(())
    }

    fn counter_tests(&self, hypothesis: &Machine, budget: usize) -> Vec<Repeat> {
        let counters = Counters {
            count_to: self.count_to,
            most_tests: (budget / TESTS_PER_PUMPED * COUNTERS_PER_PUMPED).min(MOST_COUNTER_TESTS),
            longest: self.longest(),
        };
        // The suffixes near the root come first, and of all the empty one: they tell most.
        static EMPTY: Word = Word::new();
        let is_mealy = hypothesis.kind() == Kind::Mealy;
        let is_empty_needed = is_mealy && !self.learner.oracle.gives_traces();
        counters.tests(hypothesis, |state, rank| {
            let mut suffixes = Vec::from_iter(self.learner.identifiers(state));
            suffixes.extend((is_empty_needed || suffixes.is_empty()).then_some(&EMPTY));
            suffixes.into_iter().rev().nth(rank)
        })
    }

    /// A word on which `hypothesis` is wrong, found by pumping its cycles and then shrunk.
    pub(super) fn slip(
        &mut self,
        hypothesis: &Machine,
        budget: usize,
        passed: &mut Passed,
    ) -> Result<Option<Word>> {
        let pumps = Pumps::new(hypothesis);
        let count = budget / TESTS_PER_PUMPED;
        passed.tests += count;
        let found = self.run(hypothesis, count, |tester, size| {
            let mut words = pumps.words(size, tester.longest(), &mut tester.rng);
            words.retain(|word| hypothesis.has_output_on(word));
            passed.pumped_to = passed.pumped_to.max(words.iter().map(Vec::len).max());
            words
        })?;
        self.shrunk(hypothesis, found)
    }

    /// Looks for a word on which `hypothesis` fails the tests for counters.
    pub(super) fn counter(
        &mut self,
        hypothesis: &Machine,
        budget: usize,
        passed: &mut Passed,
    ) -> Result<Option<Word>> {
        let tests = self.counter_tests(hypothesis, budget);
        passed.tests += tests.len();
        passed.counter_tests = tests.len();
        let found = self.run_all(hypothesis, tests.len(), tests.iter().map(Repeat::word))?;
        self.shrunk(hypothesis, found)
    }

    fn shrunk(&mut self, hypothesis: &Machine, found: Vec<Word>) -> Result<Option<Word>> {
        let shortest_failure = |mut words: Vec<Word>| {
            words.retain(|word| hypothesis.has_output_on(word));
            let found = self.learner.oracle.failures(hypothesis, words, true)?;
            Ok(found.into_iter().min_by_key(Vec::len))
        };
        let shortest = found.into_iter().min_by_key(Vec::len);
        shortest
            .map(|word| shrink(word, SHRINKING_SYMBOLS, shortest_failure))
            .transpose()
    }

    fn at_random(
        &mut self,
        hypothesis: &Machine,
        count: usize,
        passed: &mut Passed,
    ) -> Result<Vec<Word>> {
        passed.tests += count;
        self.run(hypothesis, count, |tester, size| {
            random_tests(&tester.learner, hypothesis, size, &mut tester.rng)
        })
    }

    /// [`Self::run`] on `planned` tests that are already chosen.
    fn run_all(
        &mut self,
        hypothesis: &Machine,
        planned: usize,
        mut tests: impl Iterator<Item = Word>,
    ) -> Result<Vec<Word>> {
        self.run(hypothesis, planned, |_, size| {
            tests.by_ref().take(size).collect()
        })
    }

    /// The failures in the first batch that has any.
    fn run(
        &mut self,
        hypothesis: &Machine,
        planned: usize,
        mut batch: impl FnMut(&mut Self, usize) -> Vec<Word>,
    ) -> Result<Vec<Word>> {
        let mut count = planned;
        let mut found = Vec::new();
        for size in batch_sizes() {
            if count == 0 || !found.is_empty() {
                break;
            }
            self.progress.check()?;
            self.progress.status(format_args!(
                "{} states, {} queries, test {} of {planned}",
                hypothesis.state_count(),
                self.learner.oracle.queries(),
                planned - count
            ));
            let words = batch(self, size.min(count));
            self.symbols += words.iter().map(Vec::len).sum::<usize>();
            let keeps = self.symbols <= KEPT_SYMBOLS;
            found = self.learner.oracle.failures(hypothesis, words, keeps)?;
            count = count.saturating_sub(size);
        }
        Ok(found)
    }
}
