//! Equivalence by testing, for an oracle whose state cannot be seen: the Wp method (Fujiwara and
//! others, 1991), and its random form.

use std::collections::BTreeSet;

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::learner::Learner;
use crate::error::Result;
use crate::machine::Machine;
use crate::oracle::{Cache, Oracle};
use crate::random::Rng;
use crate::word::Word;

const TESTS: usize = 1000;
const TESTS_AT_ONCE: usize = 125;
/// The random part of a test has one symbol, and on average this many more.
const MEAN_MIDDLE: u32 = 10;
/// The most extra states that a suite looks for: over one symbol, suites never outgrow a budget.
pub(super) const DEEPEST: usize = 500;

/// The shortest failure in the first batch of random tests that has any.
pub(crate) fn counterexample<O: Oracle>(
    learner: &mut Learner<Cache<O>>,
    hypothesis: &Machine,
    rng: &mut Rng,
) -> Result<Option<Word>> {
    for _ in 0..TESTS / TESTS_AT_ONCE {
        let words = random_tests(learner, hypothesis, TESTS_AT_ONCE, rng);
        let wrong = failures(&mut learner.oracle, hypothesis, words)?;
        if let Some(word) = wrong.min_by_key(Vec::len) {
            return Ok(Some(word));
        }
    }
    Ok(None)
}

/// Those of `words` on which `hypothesis` differs from `oracle`, in their order.
pub(crate) fn failures(
    oracle: &mut impl Oracle,
    hypothesis: &Machine,
    words: Vec<Word>,
) -> Result<impl Iterator<Item = Word>> {
    let answers = oracle.ask(&words)?;
    let answered = words.into_iter().zip(answers);
    Ok(answered.filter_map(|(word, answer)| (hypothesis.label(&word) != answer).then_some(word)))
}

/// Each test reaches a random state, reads a random middle part, and ends in a suffix that tells
/// states apart. It is cut off at the oracle's longest input.
pub(super) fn random_tests<O: Oracle>(
    learner: &Learner<Cache<O>>,
    hypothesis: &Machine,
    count: usize,
    rng: &mut Rng,
) -> Vec<Word> {
    let suffixes: Vec<&Word> = learner.suffixes().collect();
    let test = |_| {
        let mut word = learner
            .access(rng.random_range(hypothesis.states()))
            .to_vec();
        loop {
            word.push(rng.random_range(hypothesis.alphabet().symbols()));
            if rng.random_ratio(1, MEAN_MIDDLE + 1) {
                break;
            }
        }
        let suffix = if rng.random() {
            suffixes.choose(rng).copied()
        } else {
            learner.identifiers(hypothesis.walk(0, &word)).choose(rng)
        };
        word.extend(suffix.into_iter().flatten());
        word.truncate(learner.oracle.longest);
        word
    };
    (0..count).map(test).collect()
}

/// With the empty suffix, by which a Mealy machine's own output is tested.
fn distinct<'a>(suffixes: impl Iterator<Item = &'a Word>) -> BTreeSet<Word> {
    suffixes.cloned().chain([Word::new()]).collect()
}

/// The tests that, with those of every smaller depth, expose any oracle that differs from
/// `hypothesis` and has at most `depth` more states. They are made only as they are taken.
///
/// From each state, every word of `depth` symbols is followed by every suffix, and every word of
/// one more by the suffixes of the state that it should reach.
pub(super) fn wp_tests<O: Oracle>(
    learner: &Learner<O>,
    hypothesis: &Machine,
    depth: usize,
) -> impl Iterator<Item = Word> + use<O> {
    let hypothesis = hypothesis.clone();
    let all = distinct(learner.suffixes());
    let states: Vec<_> = hypothesis
        .states()
        .map(|state| {
            (
                learner.access(state).to_vec(),
                distinct(learner.identifiers(state)),
            )
        })
        .collect();
    let middles = hypothesis
        .alphabet()
        .words()
        .skip_while(move |word| word.len() < depth)
        .take_while(move |word| word.len() <= depth + 1);
    middles.flat_map(move |middle| {
        let tests = states.iter().flat_map(|(access, _)| {
            let stem = [&access[..], &middle].concat();
            let suffixes = if middle.len() == depth {
                &all
            } else {
                &states[hypothesis.walk(0, &stem) as usize].1
            };
            suffixes
                .iter()
                .map(move |suffix| [&stem[..], suffix].concat())
        });
        tests.collect::<Vec<_>>()
    })
}

/// How many tests [`wp_tests`] gives.
pub(super) fn wp_test_count<O: Oracle>(
    learner: &Learner<O>,
    hypothesis: &Machine,
    depth: usize,
) -> usize {
    let step = |arrivals: Vec<usize>| {
        let mut next = vec![0usize; arrivals.len()];
        for (from, _, to) in hypothesis.transitions() {
            next[to as usize] = next[to as usize].saturating_add(arrivals[from as usize]);
        }
        next
    };
    let stems = (0..depth).fold(vec![1; hypothesis.state_count()], |arrivals, _| {
        step(arrivals)
    });
    let all = distinct(learner.suffixes()).len();
    let shorter = stems
        .iter()
        .map(|count| count.saturating_mul(all))
        .fold(0, usize::saturating_add);
    let longer = (0..)
        .zip(step(stems))
        .map(|(state, count)| count.saturating_mul(distinct(learner.identifiers(state)).len()));
    longer.fold(shorter, usize::saturating_add)
}

/// A length that none of [`wp_tests`] exceeds.
pub(super) fn wp_test_length<O: Oracle>(
    learner: &Learner<O>,
    hypothesis: &Machine,
    depth: usize,
) -> usize {
    let accesses = hypothesis.states().map(|state| learner.access(state).len());
    let suffixes = learner.suffixes().map(Vec::len);
    accesses.fold(0, usize::max) + depth + 1 + suffixes.fold(0, usize::max)
}
