//! What learning from a sample gives.

use super::method::Strategy;
use crate::error::Result;
use crate::machine::Machine;
use crate::pushdown::Pushdown;
use crate::sample::Sample;

pub(crate) struct Fitted {
    /// With a `pushdown`, this is only the DFA of its shallow runs.
    pub(crate) machine: Machine,
    pub(crate) pushdown: Option<Pushdown>,
    /// The method that found it.
    pub(crate) method: Strategy,
    /// After an exact search, the fewest states that a machine which fits might have.
    pub(crate) at_least: Option<usize>,
}

impl Fitted {
    pub(super) fn new(method: Strategy, machine: Machine) -> Self {
        Self {
            machine,
            pushdown: None,
            method,
            at_least: None,
        }
    }

    pub(super) fn of_pushdown(pushdown: Pushdown) -> Self {
        let shallow = Self::new(Strategy::Mdl, pushdown.shallow_dfa());
        Self {
            pushdown: Some(pushdown),
            ..shallow
        }
    }

    /// Whether it is right on each row. Symbols are matched by name.
    pub(crate) fn verdicts(&self, sample: &Sample) -> Result<Vec<bool>> {
        let Some(pushdown) = &self.pushdown else {
            return sample.verdicts(&self.machine);
        };
        let answers = pushdown.answers(sample)?.into_iter().zip(&sample.rows);
        Ok(answers
            .map(|(accepts, row)| accepts == (row.label == 1))
            .collect())
    }
}
