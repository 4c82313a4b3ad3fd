//! What a job does differently when it is given answers, and no tutor.

use rustc_hash::FxHashMap;

use crate::evaluate::held_out::HeldOut;
use crate::tutor::Mark;

/// The score on the problems that the search did not see, if there are any.
pub(crate) fn held_out(marks: &[Mark]) -> HeldOut {
    let marks = Vec::from_iter(marks.iter().filter(|mark| mark.is_held_out));
    let mut counts = FxHashMap::<&[u8], usize>::default();
    for mark in &marks {
        *counts.entry(&mark.answer).or_default() += 1;
    }
    let commonest = counts
        .into_iter()
        .max_by_key(|&(answer, count)| (count, answer));
    commonest.map_or_else(HeldOut::default, |(answer, _)| {
        let verdicts = marks.iter().map(|it| (it.answer == answer, it.is_right));
        HeldOut::of_verdicts(&Vec::from_iter(verdicts))
    })
}
