//! The n-gram models that a probabilistic automaton is set beside.

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::monitor::Progress;
use crate::word::Symbol;

/// So many symbols fill a `u64`, in which the latest is lowest.
const ORDER: usize = 4;
const BITS: usize = 16;
/// What comes before a session's first event, and after its last. No event has this number.
const BOUNDARY: u64 = (1 << BITS) - 1;
const SESSIONS_BETWEEN_CHECKS: usize = 1 << 12;

type Counts = FxHashMap<u64, u32>;

fn longest_grams(sessions: &[&[Symbol]], progress: &Progress) -> Result<Counts> {
    let mut counts = Counts::default();
    for batch in sessions.chunks(SESSIONS_BETWEEN_CHECKS) {
        progress.check()?;
        for session in batch {
            let mut gram = u64::MAX;
            let events = session.iter().map(|&event| u64::from(event));
            for symbol in events.chain([BOUNDARY]) {
                gram = gram << BITS | symbol;
                *counts.entry(gram).or_default() += 1;
            }
        }
    }
    Ok(counts)
}

/// The perplexity on `test` of the models of 1 to 4 events that are counted on `training`, with
/// Witten and Bell's smoothing. There are `width` kinds of event, and any greater one is unseen.
pub(crate) fn ngram_perplexities(
    training: &[&[Symbol]],
    test: &[&[Symbol]],
    width: usize,
    progress: &Progress,
) -> Result<[f64; ORDER]> {
    let seen = longest_grams(training, progress)?;
    let uniform = 1.0 / (width + 2) as f64;
    let tests = longest_grams(test, progress)?;
    let mut tests = Vec::from_iter(
        tests
            .into_iter()
            .map(|(gram, count)| (gram, count, uniform)),
    );
    let steps: f64 = tests.iter().map(|&(_, count, _)| f64::from(count)).sum();
    let mut perplexities = [0.0; ORDER];
    for (order, perplexity) in (1..).zip(&mut perplexities) {
        progress.check()?;
        let mask = u64::MAX >> (BITS * (ORDER - order));
        let mut shorter = Counts::default();
        if order < ORDER {
            for (gram, count) in &seen {
                *shorter.entry(gram & mask).or_default() += count;
            }
        }
        let grams = if order < ORDER { &shorter } else { &seen };
        // For each context, how often it was seen, and before how many different events.
        let mut contexts = FxHashMap::<u64, (u32, u32)>::default();
        for (gram, count) in grams {
            let (total, kinds) = contexts.entry(gram >> BITS).or_default();
            *total += count;
            *kinds += 1;
        }
        let mut surprise = 0.0;
        for (gram, count, probability) in &mut tests {
            if let Some(&(total, kinds)) = contexts.get(&((*gram & mask) >> BITS)) {
                let occurrences = grams.get(&(*gram & mask)).copied().unwrap_or(0);
                *probability = (f64::from(occurrences) + f64::from(kinds) * *probability)
                    / f64::from(total + kinds);
            }
            surprise -= f64::from(*count) * probability.ln();
        }
        *perplexity = (surprise / steps).exp();
    }
    Ok(perplexities)
}
