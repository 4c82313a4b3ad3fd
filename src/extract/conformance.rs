//! Equivalence by testing, for an oracle whose state cannot be seen: the random Wp method.

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::learner::Learner;
use crate::error::Result;
use crate::machine::Machine;
use crate::oracle::Oracle;
use crate::random::Rng;
use crate::word::Word;

const TESTS: usize = 1000;
const TESTS_AT_ONCE: usize = 125;
/// The random part of a test has one symbol, and on average this many more.
const MEAN_WANDER: u32 = 10;

/// Each test reaches a random state, wanders, and ends in a suffix that tells states apart.
pub(super) fn counterexample<O: Oracle>(
    learner: &mut Learner<O>,
    hypothesis: &Machine,
    rng: &mut Rng,
) -> Result<Option<Word>> {
    let suffixes: Vec<Word> = learner.suffixes().cloned().collect();
    for _ in 0..TESTS / TESTS_AT_ONCE {
        let test = |_| {
            let mut word = learner
                .access(rng.random_range(hypothesis.states()))
                .to_vec();
            loop {
                word.push(rng.random_range(hypothesis.alphabet().symbols()));
                if rng.random_ratio(1, MEAN_WANDER + 1) {
                    break;
                }
            }
            let suffix = match rng.random() {
                true => suffixes.choose(rng),
                false => learner.identifiers(hypothesis.walk(0, &word)).choose(rng),
            };
            word.extend(suffix.into_iter().flatten());
            word
        };
        let words: Vec<Word> = (0..TESTS_AT_ONCE).map(test).collect();
        let answers = learner.oracle.ask(&words)?;
        let failed = words
            .into_iter()
            .zip(answers)
            .filter(|(word, answer)| hypothesis.label(word) != *answer);
        if let Some((word, _)) = failed.min_by_key(|(word, _)| word.len()) {
            return Ok(Some(word));
        }
    }
    Ok(None)
}
