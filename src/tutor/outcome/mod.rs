//! A controller from problems and their answers alone. No tutor's actions are looked at.

mod examination;
mod inferred;
mod repertoire;
mod search;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;

pub(crate) use examination::Mark;

use super::checking::Solved;
use super::definition::Tutor;
use super::problem::Problem;
use super::split::Split;
use super::supervision::TapeSupervision;
use crate::error::{Error, ErrorKind, Result, ensure_limit, error};
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::random::Rng;
use crate::wording::counted;
use repertoire::{MOST_OBSERVATIONS, Repertoire};
use search::{Miss, Search};

const PAIRS: usize = 5000;
const MOST_STATES: usize = 6;
/// The steps that episodes may take, for each number of states and each repertoire.
const BUDGET: usize = 1_000_000;
/// The search's depth is at most its states × observations.
const MOST_TRANSITIONS: usize = 2000;

pub(super) fn find_controller(
    task: &Tutor,
    supervision: &TapeSupervision,
    lengths: &RangeInclusive<usize>,
    rng: &mut Rng,
    progress: &Progress,
) -> Result<Tutor> {
    let pairs = pairs(task, supervision, lengths, rng, progress)?;
    let machine = smallest(task, &pairs, BUDGET, progress)?;
    let mut found = task.with_machine(&machine).map_err(|gap| {
        let count = counted(pairs.len(), "pair");
        error!("{count} leave the controller unfinished: {gap}").with_help("give more with --demos")
    })?;
    // On declared tapes, nothing says that it halts on any other problem. On the decimal ones it has
    // an action for all that they can show, and a file's few pairs would leave some untaught.
    if found.tapes().is_none() {
        found.pairs.clear();
    }
    let problems = pairs.into_iter().map(|(problem, _)| problem);
    found.source.list(problems.collect());
    Ok(found)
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
        let solutions = task.solutions(&problems);
        let answers: Vec<_> = solutions.map_or_else(|| task.answers(&problems, progress), Ok)?;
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

/// The first controller that answers every pair, trying fewer states before more.
fn smallest(task: &Tutor, pairs: &[Solved], budget: usize, progress: &Progress) -> Result<Machine> {
    let repertoires = Repertoire::all(&task.environment)?;
    ensure_limit!(
        !repertoires.is_empty(),
        "the tapes of {} have too many symbols or heads for a search, whose limit is \
         {MOST_OBSERVATIONS} observations",
        task.name
    );
    // A candidate may always be run once on every pair.
    let symbols: usize = pairs.iter().map(|it| it.0.size() + it.1.len() + 4).sum();
    let mut exhausted = 0;
    for states in 1..=MOST_STATES {
        let mut is_exhausted = exhausted == states - 1;
        for repertoire in &repertoires {
            if states * repertoire.environment.inputs.len() > MOST_TRANSITIONS {
                is_exhausted = false;
                continue;
            }
            let size = counted(states, "state");
            progress.status(format_args!("searching among controllers of {size}"));
            let budget = budget + (states + 1) * symbols;
            let searched = Search::new(repertoire, states, budget, progress).run(pairs);
            progress.check()?;
            match searched {
                Ok(machine) => return Ok(machine),
                Err(miss) => is_exhausted &= miss == Miss::NoneExists,
            }
        }
        exhausted += usize::from(is_exhausted);
    }
    Err(not_found(task, pairs.len(), exhausted))
}

/// `exhausted` is the most states for which the search ran to its end.
fn not_found(task: &Tutor, pairs: usize, exhausted: usize) -> Error {
    let extent = match exhausted {
        0 => "the search spent its budget at every size".to_owned(),
        MOST_STATES => "the search ran to its end".to_owned(),
        _ => format!(
            "beyond {}, the search spent its budget",
            counted(exhausted, "state")
        ),
    };
    let help = match task.is_given() {
        true => "leave out --supervision, to learn from the tutor",
        false => {
            "one wrong answer is enough for that. A harder task needs a tutor, or --style plain"
        }
    };
    error!(
        "no controller of up to {MOST_STATES} states was found that answers the {} of {}; {extent}",
        counted(pairs, "pair"),
        task.name
    )
    .of_kind(ErrorKind::Budget)
    .with_help(help)
}
