//! A controller from problems and their answers alone. No tutor's actions are looked at: a
//! transducer is learned from the pairs, and is then put on tapes.

mod controller;
mod examination;
mod inferred;
mod placement;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::str::SplitWhitespace;

use rand::RngExt;
use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;

pub(crate) use examination::Mark;

use super::checking::Solved;
use super::definition::Tutor;
use super::problem::Problem;
use super::split::Split;
use super::supervision::TapeSupervision;
use crate::error::{ErrorKind, Result, ensure_limit, error};
use crate::learn::transducer::{Learned, TransducerConfig};
use crate::monitor::Progress;
use crate::random::Rng;
use crate::transducer::Transducer;
use crate::word::{Alphabet, Word};
use crate::wording::counted;

const PAIRS: usize = 5000;
/// A task's own tapes are taken to suit a transducer if it answers so many pairs on them.
const CHECKED_PAIRS: usize = 500;

/// A problem and its answer as text, with spaces between the symbols.
type Spelled = [String; 2];

pub(super) fn find_controller(
    task: &Tutor,
    supervision: &TapeSupervision,
    lengths: &RangeInclusive<usize>,
    rng: &mut Rng,
    progress: &Progress,
) -> Result<Tutor> {
    let spell = |(problem, answer): &Solved| {
        [
            task.spell(problem, " "),
            task.environment.spell_answer(problem, answer, " "),
        ]
    };
    let mut pairs = Vec::from_iter(
        pairs(task, supervision, lengths, rng, progress)?
            .iter()
            .map(spell),
    );
    let learned = learn(&pairs, rng.random(), progress)?;
    if let Some(input) = learned.holes.first() {
        let error = error!(
            "the machine for the {} of {} has {}, where a problem needs a rule that no pair supports",
            counted(pairs.len(), "pair"),
            task.name,
            counted(learned.holes.len(), "hole")
        );
        let input = learned.transducer.spell_input(input);
        let help = format!("give more pairs, such as one for {input}");
        return Err(error.of_kind(ErrorKind::Budget).with_help(help));
    }
    if let Some(&first) = learned.wrong.first() {
        let count = counted(learned.wrong.len(), "pair");
        progress.note(format_args!(
            "the search outvotes {count}, such as that for {}",
            pairs[first][0]
        ));
    }
    if let Some(formula) = learned.transducer.formula() {
        let formula = formula.replace('\n', "; ");
        progress.note(format_args!(
            "the controller's rules are arithmetic, which is built in: {formula}"
        ));
    }
    learned
        .wrong
        .iter()
        .rev()
        .for_each(|&index| drop(pairs.swap_remove(index)));
    let mut found = placed(
        task,
        &learned.transducer.without_context()?,
        &pairs,
        progress,
    )?;
    // Nothing says that it halts on any other problem than these. On the decimal tapes it has been
    // checked to have an action for all that they can show.
    if found.tapes().is_some() {
        let problems = pairs.iter().map(|[problem, _]| found.parse(problem));
        let problems = problems.collect::<Result<_>>()?;
        found.generator.list(problems);
    }
    Ok(found.trained_on(task.lengths.clone()))
}

fn learn(pairs: &[Spelled], seed: u64, progress: &Progress) -> Result<Learned> {
    let column = |side: usize| {
        let tokens = || pairs.iter().map(|pair| pair[side].split_whitespace());
        let alphabet = Alphabet::new(BTreeSet::from_iter(tokens().flatten()))?;
        let word = |names: SplitWhitespace| names.filter_map(|it| alphabet.symbol(it)).collect();
        let words: Vec<Word> = tokens().map(word).collect();
        Result::<_>::Ok((alphabet, words))
    };
    let ((inputs, problems), (outputs, answers)) = (column(0)?, column(1)?);
    let words = problems.iter().zip(&answers).map(|(a, b)| (&a[..], &b[..]));
    let config = TransducerConfig {
        arithmetic: true,
        seed,
    };
    config.learn(&inputs, &outputs, words, progress)
}

/// The controller of `transducer` on the task's tapes if it answers `pairs` there, and otherwise on
/// tapes of its own.
fn placed(
    task: &Tutor,
    transducer: &Transducer,
    pairs: &[Spelled],
    progress: &Progress,
) -> Result<Tutor> {
    let answers_rightly = |tutor: &Tutor| {
        let is_right = |[problem, answer]: &Spelled| tutor.answer(problem).as_ref() == Ok(answer);
        pairs.iter().take(CHECKED_PAIRS).all(is_right)
    };
    let (name, environment) = (&task.name, &task.environment);
    let on_given = match environment.arity(0) {
        Some(arity) => placement::on_decimal_tapes(name, environment, arity, transducer),
        None => placement::on_declared_tapes(name, &environment.tapes, transducer),
    };
    if let Some(tutor) = on_given.ok().filter(answers_rightly) {
        return Ok(tutor);
    }
    progress.note("the task's tapes do not suit the machine that was found, so it gets its own");
    placement::on_declared_tapes(name, &placement::tapes_for(transducer)?, transducer)
}

/// Distinct problems with their answers, in random order. None is one that is kept for tests.
fn pairs(
    task: &Tutor,
    supervision: &TapeSupervision,
    lengths: &RangeInclusive<usize>,
    rng: &mut Rng,
    progress: &Progress,
) -> Result<Vec<Solved>> {
    let mut pairs = task.pairs.clone();
    if pairs.is_empty() {
        let draw = |_| task.random(lengths.clone(), supervision.alpha, Split::Training, rng);
        let problems =
            Result::<Vec<_>>::from_iter((0..supervision.demos.unwrap_or(PAIRS)).map(draw))?;
        let answers = task.expected(&problems, progress)?;
        pairs = problems.into_iter().zip(answers).collect();
    } else {
        let is_for_learning = |(problem, _): &Solved| Split::is_for_learning(problem);
        pairs.retain(|pair| is_for_learning(pair) && lengths.contains(&pair.0.len()));
        ensure_limit!(
            !pairs.is_empty(),
            "no pair is left to learn from at these lengths"
        );
        pairs.shuffle(rng);
        pairs.truncate(supervision.demos.unwrap_or(usize::MAX));
    }
    let mut seen = FxHashSet::<Problem>::default();
    pairs.retain(|(problem, _)| seen.insert(problem.clone()));
    Ok(pairs)
}
