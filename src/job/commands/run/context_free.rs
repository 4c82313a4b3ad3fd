//! What `run` does on a context-free task: it learns a pushdown automaton from labelled words, and
//! that automaton teaches a controller with a stack.

use std::ops::RangeInclusive;

use super::pipeline::Check;
use crate::error::Result;
use crate::evaluate::held_out::HeldOut;
use crate::learn::fit_pushdown;
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::random::stream;
use crate::sample::Sample;
use crate::task::ContextFree;
use crate::tutor::Tutor;
use crate::word::Word;
use crate::wording::shortened;

/// What a result's `labels` says of such a controller.
pub(super) const LABELS: &str = "learned pushdown";
const LEARNED_FROM: usize = 2000;
/// The machine is tested on every word up to the greatest length that has at most this many in all.
const MOST_SHORT_WORDS: usize = 30_000;
const LONGEST_SHORT_WORD: usize = 30;
const LONG_WORDS: usize = 1000;
const LONG_LENGTHS: RangeInclusive<usize> = 100..=500;

/// `count` words within `lengths`, half of them accepted.
fn draw(
    language: &ContextFree,
    count: usize,
    lengths: &RangeInclusive<usize>,
    (seed, purpose): (u64, &str),
    progress: &Progress,
) -> Result<Vec<(Word, bool)>> {
    let sampler = language.sampler(*lengths.end())?;
    sampler.check(lengths)?;
    let mut rng = stream(seed, purpose);
    let word = |index| {
        progress
            .check()
            .map(|()| sampler.word(index, lengths, &mut rng))
    };
    (0..count).map(word).collect()
}

/// The tutor of the automaton that is learned from words within `lengths`. The learner sees their
/// labels, and nothing else of the grammar.
pub(super) fn learned_tutor(
    language: &ContextFree,
    lengths: &RangeInclusive<usize>,
    seed: u64,
    progress: &Progress,
) -> Result<Tutor> {
    progress.status(format_args!("learning a pushdown automaton"));
    let words = draw(
        language,
        LEARNED_FROM,
        lengths,
        (seed, "pushdown"),
        progress,
    )?;
    let sample = Sample::new(language.alphabet().clone(), words)?;
    let automaton = fit_pushdown(&sample, seed, progress)?;
    Tutor::of_pushdown(&format!("{}-pushdown", language.name()), &automaton)
}

/// Tests `machine`, on the tutor's tapes, against the grammar: on every short word, and on long ones.
pub(super) fn test(
    machine: &Machine,
    tutor: &Tutor,
    language: &ContextFree,
    seed: u64,
    progress: &Progress,
) -> Result<Check> {
    progress.status(format_args!("testing the machine against the grammar"));
    let alphabet = language.alphabet();
    let first_left_out = alphabet
        .words()
        .take_while(|word| word.len() <= LONGEST_SHORT_WORD)
        .nth(MOST_SHORT_WORDS);
    let longest = first_left_out.map_or(LONGEST_SHORT_WORD, |word| word.len() - 1);
    let mut words = Vec::new();
    for word in alphabet.words().take_while(|word| word.len() <= longest) {
        let accepts = language.accepts(&word);
        words.push((word, accepts));
    }
    let short = words.len();
    // A finite language may have no long word.
    if !language
        .sampler(*LONG_LENGTHS.end())?
        .lengths(&LONG_LENGTHS)
        .is_empty()
    {
        words.extend(draw(
            language,
            LONG_WORDS,
            &LONG_LENGTHS,
            (seed, "long words"),
            progress,
        )?);
    }
    let is_right = tutor.judges_rightly(machine, &words, progress)?;

    let wrong = words
        .iter()
        .zip(&is_right)
        .filter(|(_, is_right)| !**is_right);
    let wrong = Vec::from_iter(wrong.map(|((word, _), _)| word));
    match wrong.iter().min_by_key(|word| word.len()) {
        Some(word) => progress.note(format_args!(
            "the machine differs from the grammar on {:?}; the language may have no small \
             deterministic pushdown automaton",
            shortened(&alphabet.spell(word), 200)
        )),
        None => progress.note(format_args!(
            "the machine agrees with the grammar on every word of up to {longest} symbols, and on \
             {} longer ones; that is a test, and no proof",
            words.len() - short
        )),
    }
    // The held-out words are the long ones, if there are any.
    let first = if words.len() > short { short } else { 0 };
    let accepted = words[first..]
        .iter()
        .filter(|(_, accepts)| *accepts)
        .count();
    let majority = 2 * accepted > words.len() - first;
    let verdicts = words.iter().zip(is_right).skip(first);
    let verdicts = verdicts.map(|((_, accepts), is_right)| (*accepts == majority, is_right));
    Ok(Check::OnData {
        wrong: wrong.len(),
        held_out: HeldOut::of_verdicts(&Vec::from_iter(verdicts)),
    })
}
