//! What the tutors have in common. The whole input lies on the tape `in`, whose head starts on its
//! first symbol, and the answer goes on `out`.

use std::fmt::Debug;
use std::hash::Hash;

use crate::algorithms::Algorithm;
use crate::error::Result;
use crate::tape::{Tape, Tapes};
use crate::tutor::definition::Tutor;
use crate::tutor::generator::Reference;

/// The states of a tutor.
pub(super) trait Program: Copy + Eq + Hash + Debug {
    /// The state that reads the first symbol.
    const FIRST: Self;
    /// What is done before that, which ends by reading it.
    const OPENING: &str = "in?";
    /// The longest input in training, unless the user says otherwise.
    const LONGEST: usize = 8;

    fn work_tape() -> Option<Tape> {
        None
    }

    /// The next state and the action. `seen` holds a symbol from each tape that the last action
    /// read, in the order of their names. `None` is for what no problem of the task can show.
    fn step(self, seen: &[&str]) -> Option<(Self, String)>;
}

pub(super) fn unfold<P: Program>(task: &'static Algorithm) -> Result<Tutor> {
    let input = Tape::input("in", &task.inputs().names().join(" "));
    let output = Tape::output("out", &task.outputs().names().join(" "));
    let tapes = Tapes::new(
        [input].into_iter().chain(P::work_tape()).chain([output]),
        "in",
    )?;
    let tutor = Tutor::from_fn(task.name, tapes, P::FIRST, |state, seen| {
        if seen.is_empty() {
            return Some((*state, P::OPENING.to_owned()));
        }
        state.step(&Vec::from_iter(seen.values().copied()))
    })?;
    let tutor = tutor.trained_on(task.shortest..=P::LONGEST);
    Ok(tutor.with_reference(Reference::Algorithm(task)))
}
