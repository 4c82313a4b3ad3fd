//! Sessions drawn from a probabilistic automaton, for `generate`.

use std::ops::RangeInclusive;

use rand::RngExt;

use crate::error::{ErrorKind, Result, ensure, error};
use crate::monitor::Progress;
use crate::probabilistic::ProbabilisticAutomaton;
use crate::random::Rng;
use crate::word::Word;

/// The lengths of sessions, if the automaton never ends one.
const ENDLESS_LENGTHS: RangeInclusive<usize> = 1..=20;
/// Any other that has not ended here may have entered a part that it cannot leave.
const LONGEST: usize = 10_000_000;
const MOST_TRIES: usize = 100_000;

/// One session, as likely as it is among those of these `lengths`.
pub(crate) fn draw(
    automaton: &ProbabilisticAutomaton,
    lengths: Option<&RangeInclusive<usize>>,
    rng: &mut Rng,
    progress: &Progress,
) -> Result<Word> {
    ensure!(
        lengths.is_none_or(|range| !range.is_empty()),
        "the shorter length comes first"
    );
    progress.check()?;
    if automaton.is_endless() {
        let length = rng.random_range(lengths.cloned().unwrap_or(ENDLESS_LENGTHS));
        return Ok(automaton.draw(length, rng));
    }
    let Some(lengths) = lengths else {
        let session = automaton.draw(LONGEST + 1, rng);
        if session.len() <= LONGEST {
            return Ok(session);
        }
        let error = error!("a session that it drew had not ended at the limit of {LONGEST} events");
        return Err(error
            .of_kind(ErrorKind::Limit)
            .with_help("ask for shorter ones with --length"));
    };
    for _ in 0..MOST_TRIES {
        progress.check()?;
        let session = automaton.draw(lengths.end() + 1, rng);
        if lengths.contains(&session.len()) {
            return Ok(session);
        }
    }
    let (shortest, longest) = (lengths.start(), lengths.end());
    Err(
        error!("none of {MOST_TRIES} sessions that it drew had {shortest} to {longest} events")
            .with_help("widen --length, or leave it out"),
    )
}
