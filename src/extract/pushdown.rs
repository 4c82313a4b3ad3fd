//! A pushdown automaton from an acceptor's own answers, where no small DFA agrees with them.
//!
//! Few random words are accepted in such a language. So longer words are grown from shorter accepted
//! ones, by repeating or adding two parts at once.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashSet;

use crate::error::Result;
use crate::learn::pushdown_if_deep;
use crate::machine::shortlex;
use crate::monitor::Progress;
use crate::pushdown::Pushdown;
use crate::random::{Rng, stream};
use crate::sample::Sample;
use crate::word::{Alphabet, Symbol, Word};

/// The model is first asked so many of the shortest words, and then so many grown ones in each of
/// so many generations.
const SHORTEST_WORDS: usize = 2000;
const GENERATION: usize = 500;
const GENERATIONS: usize = 8;
/// The automaton is learned from words of up to this length, and tested up to the second.
const LEARNED_LENGTH: usize = 20;
const TESTED_LENGTH: usize = 500;
/// It must be right on this share of the accepted words that it was learned from, and of the others.
const LEAST_AGREEMENT: f64 = 0.9;
/// So many accepted words are grown for the test, from at most so many tries.
const TEST_WORDS: usize = 1000;
const MOST_TRIES: usize = 200_000;
/// The most symbols in a part that is repeated.
const LONGEST_PART: usize = 4;

/// A pushdown automaton, and how far the model follows it.
pub(crate) struct PushdownExtraction {
    pub(crate) pushdown: Pushdown,
    /// They agree on every test word of up to this length.
    pub(crate) length: usize,
    /// The deepest stack on an accepted word among those.
    pub(crate) depth: usize,
    /// The shortest test word on which they differ.
    pub(crate) counterexample: Option<Word>,
    /// The model's answer to each fresh test word, and the automaton's.
    pub(crate) answers: Vec<(Symbol, Symbol)>,
    pub(crate) queries: usize,
}

/// `None` unless an automaton that needs its stack describes the model's answers to short words.
/// `ask` says which words the model accepts.
pub(crate) fn search_pushdown(
    mut ask: impl FnMut(&[Word]) -> Result<Vec<bool>>,
    inputs: &Alphabet,
    longest: Option<usize>,
    seed: u64,
    progress: &Progress,
) -> Result<Option<PushdownExtraction>> {
    let rng = &mut stream(seed, "pushdown");
    let longest = longest.unwrap_or(usize::MAX).min(TESTED_LENGTH);
    let labelled = explored(&mut ask, inputs, longest.min(LEARNED_LENGTH), rng, progress)?;
    let sample = Sample::new(inputs.clone(), labelled.iter().cloned())?;
    let Some(pushdown) = pushdown_if_deep(&sample, seed, progress)? else {
        return Ok(None);
    };
    let is_described = |label: bool| {
        let words = Vec::from_iter(labelled.iter().filter(|word| word.1 == label));
        let right = words
            .iter()
            .filter(|word| pushdown.accepts(&word.0) == label);
        right.count() as f64 >= LEAST_AGREEMENT * words.len() as f64
    };
    if !(is_described(true) && is_described(false)) {
        return Ok(None);
    }

    let known = labelled.iter().map(|word| &word.0);
    let fresh = test_words(&pushdown, known, longest, rng);
    progress.check()?;
    let answers = ask(&fresh)?;
    let queries = labelled.len() + fresh.len();
    let compared =
        |(word, &accepts): (&Word, _)| (Symbol::from(accepts), pushdown.accepts(word).into());
    let fresh_answers = Vec::from_iter(fresh.iter().zip::<&[bool]>(&answers).map(compared));
    let mut all = Vec::from_iter(labelled.into_iter().chain(fresh.into_iter().zip(answers)));
    all.sort_by(|a, b| (a.0.len(), a).cmp(&(b.0.len(), b)));
    let wrong = all
        .iter()
        .find(|(word, accepts)| pushdown.accepts(word) != *accepts);
    let shortest_wrong = wrong.map_or(usize::MAX, |(word, _)| word.len());
    let followed = &all[..all.partition_point(|(word, _)| word.len() < shortest_wrong)];
    let accepted = followed.iter().filter(|(_, accepts)| *accepts);
    Ok(Some(PushdownExtraction {
        length: followed.last().map_or(0, |(word, _)| word.len()),
        depth: accepted
            .map(|(word, _)| pushdown.depth(word))
            .max()
            .unwrap_or(0),
        counterexample: wrong.map(|(word, _)| word.clone()),
        answers: fresh_answers,
        queries,
        pushdown,
    }))
}

/// The shortest words, and words grown from those that are accepted, with the model's answers.
fn explored(
    ask: &mut impl FnMut(&[Word]) -> Result<Vec<bool>>,
    inputs: &Alphabet,
    longest: usize,
    rng: &mut Rng,
    progress: &Progress,
) -> Result<Vec<(Word, bool)>> {
    let count = 1 + SHORTEST_WORDS.next_multiple_of(inputs.len().max(1));
    let shortest = inputs.words().take_while(|word| word.len() <= longest);
    let mut batch = Vec::from_iter(shortest.take(count));
    let mut seen = FxHashSet::from_iter(batch.iter().cloned());
    let (mut labelled, mut accepted) = (Vec::new(), Vec::new());
    for _ in 0..=GENERATIONS {
        progress.check()?;
        for (accepts, word) in ask(&batch)?.into_iter().zip(batch) {
            accepted.extend(accepts.then(|| word.clone()));
            labelled.push((word, accepts));
        }
        let grown = (0..8 * GENERATION).map_while(|_| {
            let word = accepted.choose(rng)?;
            Some(grown(word, inputs, 1, rng))
        });
        let new = grown.filter(|word| word.len() <= longest && seen.insert(word.clone()));
        batch = new.take(GENERATION).collect();
    }
    Ok(labelled)
}

/// New words that `pushdown` accepts, of all lengths up to `longest`, and a near miss for each.
fn test_words<'a>(
    pushdown: &Pushdown,
    known: impl Iterator<Item = &'a Word>,
    longest: usize,
    rng: &mut Rng,
) -> Vec<Word> {
    let mut seen = FxHashSet::from_iter(known.cloned());
    let mut accepted = Vec::from_iter(seen.iter().filter(|word| pushdown.accepts(word)).cloned());
    accepted.sort_by(|a, b| shortlex(a).cmp(&shortlex(b)));
    let (mut words, mut miss, mut found) = (Vec::new(), None, 0);
    for _ in 0..MOST_TRIES {
        // Later words are the longer, so they are chosen more often.
        let Some(parent) =
            accepted.get((rng.random::<f64>().sqrt() * accepted.len() as f64) as usize)
        else {
            break;
        };
        let times = 1 << rng.random_range(0..7);
        let word = grown(
            parent,
            pushdown.alphabet(),
            rng.random_range(1..=times),
            rng,
        );
        if word.len() > longest || seen.contains(&word) {
            continue;
        }
        if !pushdown.accepts(&word) {
            miss = Some(word);
            continue;
        }
        let pair = [Some(word.clone()), miss.take()].into_iter().flatten();
        words.extend(pair.filter(|word| seen.insert(word.clone())));
        accepted.push(word);
        found += 1;
        if found == TEST_WORDS {
            break;
        }
    }
    words
}

/// `word` with one or two parts put in `times` each. A part is one symbol, or repeats those beside it.
fn grown(word: &Word, inputs: &Alphabet, times: usize, rng: &mut Rng) -> Word {
    let mut word = word.clone();
    for _ in 0..rng.random_range(1..=3).min(2) {
        let at = rng.random_range(0..=word.len());
        let size = rng
            .random_range(1..=LONGEST_PART)
            .min(rng.random_range(1..=LONGEST_PART));
        let part = match word.get(at..at + size).filter(|_| rng.random_bool(0.7)) {
            Some(part) => part.repeat(times),
            None => vec![rng.random_range(inputs.symbols()); times],
        };
        word.splice(at..at, part);
    }
    word
}
