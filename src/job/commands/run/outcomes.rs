//! What a job does differently when it is given answers, and no tutor.

use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::error::Result;
use crate::evaluate::held_out::HeldOut;
use crate::format::{Contents, InputFormat, ReadOptions};
use crate::job::input::{Identity, Input, Object};
use crate::job::settings::TapeSettings;
use crate::tutor::{Mark, Supervision, Tutor};

impl TapeSettings {
    /// Under outcome supervision, a file of pairs is a task on tapes. All else stays as it is.
    pub(crate) fn on_tapes(&self, input: &Input, context: &Context) -> Result<Input> {
        if self.supervision != Supervision::Outcome || input.is_nothing() {
            return Ok(input.clone());
        }
        let options = ReadOptions::default();
        let has_pairs = match input.identify(self.level, options)? {
            Identity::Memory(Object::Pairs(_)) => true,
            Identity::Text => match input.contents(options, None) {
                Ok((_, contents)) => !matches!(contents, Contents::Machine(_)),
                // A tutor's file that cannot be read keeps its own error.
                Err(_) => InputFormat::guess(input.place(), "").holds_words(),
            },
            _ => false,
        };
        if !has_pairs {
            return Ok(input.clone());
        }
        let name = input.place().file_stem().unwrap_or_default();
        let task = Tutor::of_pairs(&name.to_string_lossy(), &*input.pairs(context)?);
        Ok(task.map_err(|error| error.in_file(input.place()))?.into())
    }
}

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
