//! Tests of a controller, in closed loop on its tapes.

use super::accuracy::Score;
use super::tally::{Tally, Verdict, share_alike};
use crate::error::Result;
use crate::network::Network;
use crate::tutor::{Controller, Problem, Split, Tutor};

/// Tests `network` on problems of `split`, the hardest first. `is_new` says whether training is
/// known to have seen none of that split at this length.
pub(super) fn test(
    network: &Network,
    tutor: &Tutor,
    split: Split,
    is_new: bool,
    mut tally: Tally,
) -> Result<Score> {
    Problem::check_length(tally.length)?;
    let (tapes, progress) = (&tutor.environment, tally.progress);
    let mut rng = tally.rng.clone();
    let mut problems = tutor.tests(
        tally.length,
        tally.alpha.unwrap_or_default(),
        split,
        &mut rng,
    );
    while let Some(size) = tally.next_chunk()? {
        let problems = problems.by_ref().take(size).collect::<Result<Vec<_>>>()?;
        let is_new = is_new && !split.shares_any(&problems);
        let answers = tapes.answers(Controller::Network(network), &problems, progress)?;
        let truths = tutor.expected(&problems, progress)?;
        for ((ours, truth), problem) in answers.into_iter().zip(&truths).zip(&problems) {
            let verdict = Verdict {
                is_right: ours.as_ref() == Ok(truth),
                token_share: ours.as_ref().map_or(0.0, |ours| share_alike(ours, truth)),
                is_new,
                length: tally.length,
                ..Verdict::default()
            };
            tally.add(truth, verdict, || {
                let spell = |symbols: &[u8]| tapes.spell_output(symbols, " ");
                let ours = ours.map_or_else(|fault| fault.to_string(), |ours| spell(&ours));
                [tutor.spell(problem, " "), spell(truth), ours]
            });
        }
    }
    Ok(tally.finish())
}
