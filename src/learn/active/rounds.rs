//! The rounds of active learning: test a hypothesis, refine it, and stop when a budget is spent.

use super::counters::USUAL_COUNT;
use super::learner::Learner;
use super::suite::Bound;
use super::tester::{Passed, Tester};
use crate::error::{ErrorKind, Result, ensure, error};
use crate::machine::{Kind, Machine, shortlex};
use crate::monitor::Progress;
use crate::oracle::{Cache, Counted, Oracle, Testable, too_long};
use crate::random::stream;
use crate::word::{Alphabet, Word};

/// A machine that fails only on a pumped word may grow by this many states, or else double, to
/// take that word in. A model that drifts has ever more such slips, and no machine has them all.
const STATES_FOR_SLIPS: usize = 300;

/// Settings for [`learn`]. Start from the default and change fields.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LearnConfig {
    /// The tests that a machine must pass.
    pub tests: usize,
    /// Learning gives up at this many states.
    pub max_states: usize,
    /// It also gives up on a machine that fails a test after this many words have been asked.
    pub max_queries: usize,
    /// The oracle's longest input, if it has one: no longer word is asked.
    pub longest: Option<usize>,
    /// Seeds the random tests.
    pub seed: u64,
}

impl Default for LearnConfig {
    fn default() -> Self {
        Self {
            tests: 20_000,
            max_states: 2000,
            max_queries: 2_000_000,
            longest: None,
            seed: 0,
        }
    }
}

/// What a machine must do besides passing the usual tests.
#[derive(Clone, Copy)]
pub(crate) struct Requirements<'a> {
    /// It must be right on these, which are tried first.
    pub(crate) known: &'a [Word],
    /// It must pass the suite for this bound, which takes the place of most other tests.
    pub(crate) bound: Option<Bound>,
    /// Counters are looked for up to this count.
    pub(crate) count_to: usize,
}

impl Default for Requirements<'_> {
    fn default() -> Self {
        Self {
            known: &[],
            bound: None,
            count_to: USUAL_COUNT,
        }
    }
}

pub(crate) struct Learned {
    pub(crate) machine: Machine,
    /// The tests that it passed, or else why learning ended and any word on which it is wrong.
    pub(crate) outcome: Result<Passed, (Stop, Option<Word>)>,
}

/// Why learning ended before a machine had passed its tests.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    Budget,
    /// The machine passed all tests but the pumped ones, and no small one passed those too.
    Slips,
    /// The learner needed a word beyond the oracle's longest input.
    TooLong,
    Interrupted,
}

impl Learned {
    fn wrong(hypothesis: &Machine, stop: Stop, word: &Word) -> Self {
        Self {
            machine: hypothesis.minimised(),
            outcome: Err((stop, Some(word.clone()))),
        }
    }
}

/// The minimal machine that answers as `oracle` does, as far as conformance tests can tell.
///
/// Fails if a budget runs out first, and names a word on which the last guess is wrong.
///
/// ```
/// use nerode::{Alphabet, LearnConfig, Oracle, Result, Symbol, Word, learn};
///
/// struct EvenLength(Alphabet);
///
/// impl Oracle for EvenLength {
///     fn inputs(&self) -> &Alphabet {
///         &self.0
///     }
///
///     fn ask(&mut self, words: &[Word]) -> Result<Vec<Symbol>> {
///         Ok(words.iter().map(|word| Symbol::from(word.len() % 2 == 0)).collect())
///     }
/// }
///
/// let machine = learn(&mut EvenLength(Alphabet::new(["a", "b"])?), &LearnConfig::default())?;
/// assert_eq!(machine.state_count(), 2);
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn learn(oracle: &mut impl Oracle, config: &LearnConfig) -> Result<Machine> {
    let Learned { machine, outcome } = learn_knowing(
        &mut Counted::new(oracle),
        Requirements::default(),
        config,
        &Progress::silent(),
    )?;
    let Err((stop, word)) = outcome else {
        return Ok(machine);
    };
    let error = match stop {
        Stop::Budget => error!(
            "no machine of up to {} states passed the tests within {} queries",
            config.max_states, config.max_queries
        ),
        Stop::Slips => error!("no small machine passed the tests that pump a cycle"),
        Stop::TooLong => too_long(config.longest.unwrap_or_default()),
        Stop::Interrupted => unreachable!("nothing can interrupt it"),
    };
    let word = machine.alphabet().shown(&word.unwrap_or_default());
    Err(error!("{error}; the best guess is wrong on {word}").of_kind(ErrorKind::Budget))
}

/// Learns a machine that also meets `requirements`. If it is interrupted, it gives its last guess.
pub(crate) fn learn_knowing(
    oracle: &mut impl Testable,
    requirements: Requirements,
    config: &LearnConfig,
    progress: &Progress,
) -> Result<Learned> {
    ensure!(!oracle.inputs().is_empty(), "the alphabet is empty");
    ensure!(
        oracle.kind() != Kind::Dfa || *oracle.outputs() == Alphabet::binary(),
        "an acceptor's outputs are 0 and 1"
    );
    ensure!(config.longest != Some(0), "the longest input is at least 1");
    let longest = config.longest.unwrap_or(usize::MAX);
    let cache = Cache::new(oracle, longest, progress);
    let tester = Tester {
        learner: Learner::within(cache, config.max_states, config.max_queries)?,
        count_to: requirements.count_to,
        symbols: 0,
        rng: stream(config.seed, "conformance"),
        progress,
    };
    let mut rounds = Rounds {
        guess: tester.learner.hypothesis(),
        tester,
        requirements,
        config,
        most_states: config.max_states,
        slipped: None,
    };
    loop {
        match rounds.next(&rounds.guess.clone()) {
            Ok(None) => {}
            Ok(Some(learned)) => return Ok(learned),
            Err(error) if error.kind() == ErrorKind::Interrupted => {
                return Ok(Learned {
                    machine: rounds.guess.minimised(),
                    outcome: Err((Stop::Interrupted, None)),
                });
            }
            Err(error) => return Err(error),
        }
    }
}

struct Rounds<'a, O> {
    tester: Tester<'a, O>,
    /// The latest hypothesis. The learner has none while it is being refined.
    guess: Machine,
    requirements: Requirements<'a>,
    config: &'a LearnConfig,
    most_states: usize,
    /// The first machine that failed only on a pumped word: the answer, if no later one passes.
    slipped: Option<Learned>,
}

impl<O: Testable> Rounds<'_, O> {
    /// Tests `hypothesis`, and refines it unless learning ends here.
    fn next(&mut self, hypothesis: &Machine) -> Result<Option<Learned>> {
        let states = hypothesis.state_count();
        self.tester.progress.check()?;
        self.tester.progress.status(format_args!("{states} states"));
        let mut passed = Passed::default();
        let mut failures = match self.tester.learner.is_cut_short {
            true => self.tester.learner.oracle.against(hypothesis),
            false => self.failures(hypothesis, &mut passed)?,
        };
        failures.sort_by(|a, b| shortlex(a).cmp(&shortlex(b)));
        let Some(shortest) = failures.first() else {
            (self.tester).confirm(hypothesis, self.requirements.bound.is_some(), &passed)?;
            return Ok(Some(Learned {
                machine: hypothesis.minimised(),
                outcome: Ok(passed),
            }));
        };
        let wrong = |stop| Some(Learned::wrong(hypothesis, stop, shortest));
        let learner = &mut self.tester.learner;
        let is_spent = learner.is_cut_short || learner.oracle.queries() >= self.config.max_queries;
        if is_spent || states >= self.most_states {
            return Ok(self.slipped.take().or_else(|| wrong(Stop::Budget)));
        }
        // Refining by a long word needs words that are longer still, so a limit allows only one.
        let usable = self.config.longest.map_or(failures.len(), |_| 1);
        for word in &failures[..usable] {
            match learner.refine(word, self.most_states) {
                Err(_) if learner.oracle.has_refused => {
                    return Ok(self.slipped.take().or_else(|| wrong(Stop::TooLong)));
                }
                other => other?,
            }
            if learner.state_count() > self.guess.state_count() {
                self.guess = learner.hypothesis();
            }
        }
        // The tests may have met new outputs.
        self.guess = learner.hypothesis();
        Ok(None)
    }

    /// The failures in the first group of tests that has any.
    fn failures(&mut self, hypothesis: &Machine, passed: &mut Passed) -> Result<Vec<Word>> {
        let (tester, budget) = (&mut self.tester, self.config.tests);
        let known = self.requirements.known.to_vec();
        let mut found = tester.learner.oracle.failures(hypothesis, known, true)?;
        // Once the oracle is known to slip, pumped words are the quickest to fail.
        if found.is_empty() && self.slipped.is_some() {
            found.extend(tester.slip(hypothesis, budget, passed)?);
        }
        if found.is_empty() {
            let pumped = std::mem::take(&mut passed.tests);
            found = match self.requirements.bound {
                Some(_) => tester.first_failures(hypothesis, budget, passed)?,
                None => tester.failures(hypothesis, budget, passed)?,
            };
            passed.tests += pumped;
        }
        let mut slip = None;
        if found.is_empty() && self.slipped.is_none() {
            slip = tester.slip(hypothesis, budget, passed)?;
        }
        // These words are the longest, so they wait until all others have passed.
        if found.is_empty() && slip.is_none() {
            slip = tester.counter(hypothesis, budget, passed)?;
        }
        if let Some(word) = slip.as_ref().filter(|_| self.slipped.is_none()) {
            let states = hypothesis.state_count();
            self.most_states = self.most_states.min(states + states.max(STATES_FOR_SLIPS));
            self.slipped = Some(Learned::wrong(hypothesis, Stop::Slips, word));
        }
        found.extend(slip);
        match self.requirements.bound {
            Some(bound) if found.is_empty() => {
                tester.failures_within(bound, hypothesis, self.config.max_queries, passed)
            }
            _ => Ok(found),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::machine::testing::{any_machine, seeded};

    fn learned(mut machine: &Machine, requirements: Requirements, config: &LearnConfig) -> Learned {
        let oracle = &mut Counted::new(&mut machine);
        learn_knowing(oracle, requirements, config, &Progress::silent()).unwrap()
    }

    proptest! {
        #![proptest_config(seeded(400))]

        #[test]
        fn the_guarantee_holds_however_small_the_budget(
            machine in any_machine(9),
            tests in 0..150usize,
        ) {
            let config = LearnConfig { tests, ..LearnConfig::default() };
            let learned = learned(&machine, Requirements::default(), &config);
            let extra_states = learned.outcome.unwrap().extra_states;
            let covered = extra_states.map_or(0, |extra| learned.machine.state_count() + extra);
            let is_equal = learned.machine.counterexample(&machine).unwrap().is_none();
            prop_assert!(is_equal || machine.minimised().state_count() > covered);
        }

        #[test]
        fn a_bound_that_holds_needs_no_other_test(machine in any_machine(6)) {
            let config = LearnConfig { tests: 0, ..LearnConfig::default() };
            let requirements = Requirements { bound: Some(Bound::States(6)), ..Requirements::default() };
            let learned = learned(&machine, requirements, &config);
            prop_assert_eq!(learned.machine.counterexample(&machine).unwrap(), None);
        }
    }

    #[test]
    fn an_output_that_counts_spends_either_budget() {
        use crate::oracle::{Function, Reply};

        for kind in [Kind::Moore, Kind::Mealy] {
            for (max_states, max_queries) in [(10, usize::MAX), (usize::MAX, 100)] {
                let length = |word: &&Word| Reply::Output(word.len().to_string());
                let ask = |words: &[&Word]| Ok(words.iter().map(length).collect());
                let mut oracle =
                    Function::new(ask, 100, 1, Alphabet::binary(), Some(kind)).unwrap();
                let config = LearnConfig {
                    max_states,
                    max_queries,
                    ..LearnConfig::default()
                };
                let found = learn_knowing(
                    &mut oracle,
                    Requirements::default(),
                    &config,
                    &Progress::silent(),
                );
                let Learned { machine, outcome } = found.unwrap();
                let Err((Stop::Budget, Some(word))) = outcome else {
                    panic!("a {kind} that counts was learned");
                };
                assert_ne!(
                    machine.outputs().name(machine.label(&word)),
                    word.len().to_string()
                );
                assert!(machine.state_count() <= max_states.min(max_queries));
            }
        }
    }

    #[test]
    fn a_lock_that_random_tests_miss_is_opened_by_wp_or_by_a_known_word() {
        for (regex, is_known) in [("abcabcba", false), ("abcabcbaabcabcbacc", true)] {
            let lock = Machine::from_regex(regex, None).unwrap();
            let known = Vec::from_iter(is_known.then(|| lock.alphabet().parse(regex).unwrap()));
            let requirements = Requirements {
                known: &known,
                ..Requirements::default()
            };
            assert_eq!(
                learned(&lock, requirements, &LearnConfig::default()).machine,
                lock
            );
        }
    }

    #[test]
    fn a_limit_on_the_turns_of_a_cycle_is_found() {
        // Any other input begins the count anew, so random words never reach the limit.
        for regex in ["((ab){0,60}(c|d|e|f|g))*", "(a{0,100}(b|c|d|e|f|g))*"] {
            let counter = Machine::from_regex(regex, None).unwrap();
            let found = learned(&counter, Requirements::default(), &LearnConfig::default());
            assert_eq!(found.machine, counter);
        }
    }
}
