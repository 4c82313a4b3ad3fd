//! Where a controller differs from a tutor, and a problem that shows it.

use super::definition::Tutor;
use super::problem::Problem;
use super::split::Split;
use crate::error::Result;
use crate::machine::Machine;
use crate::random::stream;
use crate::tape::{Layout, Observation};
use crate::word::Word;

/// The random problems tried in search of one that shows a difference.
const REPLAYS: usize = 5000;

pub(crate) struct Difference {
    /// The observations up to the first action that differs.
    pub(crate) observations: Word,
    /// A problem on which real tapes give them, if one was found.
    pub(crate) problem: Option<Problem>,
}

impl Tutor {
    /// `machine` over the tutor's observations and, on declared tapes, any others of `controller`.
    pub(crate) fn aligned(&self, machine: &Machine, controller: &Machine) -> Result<Machine> {
        let inputs = &self.environment.inputs;
        match self.tapes() {
            Some(_) => machine.extended(&inputs.union(controller.alphabet())),
            None => machine.widened(inputs),
        }
    }

    /// `None` if `controller` acts as the tutor does throughout the protocol, and so on every
    /// problem that the tutor answers. The symbols are those of [`Self::aligned`].
    pub(crate) fn difference(&self, controller: &Machine) -> Result<Option<Difference>> {
        let protocol = self.aligned(&self.protocol, controller)?;
        let ours = self.aligned(&self.machine, controller)?.within(&protocol)?;
        let controller = self.aligned(controller, controller)?;
        let Some(observations) = ours.counterexample(&controller.within(&protocol)?)? else {
            return Ok(None);
        };

        let mut problems = self.problems_like(&observations);
        let mut rng = stream(0, "replay");
        // An episode on declared tapes may be far longer than its problem.
        let longest = self.tapes().map_or(usize::MAX, |_| *self.lengths.end());
        for index in 0..REPLAYS {
            let lengths = 1..=longest.min(2 + index / 200);
            problems.push(self.random(lengths, 0.3, Split::Any, &mut rng)?);
        }
        for (problem, example) in problems.iter().zip(self.episodes(&problems)?) {
            let theirs = controller
                .trace(&example.inputs)
                .map(|action| controller.outputs().name(action));
            let ours = example.targets[1..]
                .iter()
                .map(|&action| self.machine.outputs().name(action));
            if let Some(step) = ours.zip(theirs).position(|(ours, theirs)| ours != theirs) {
                return Ok(Some(Difference {
                    observations: example.inputs[..=step].to_vec(),
                    problem: Some(problem.clone()),
                }));
            }
        }
        Ok(Some(Difference {
            observations,
            problem: None,
        }))
    }

    /// Problems made of the digits in each pass of `observations`, read in either direction.
    fn problems_like(&self, observations: &[u32]) -> Vec<Problem> {
        let Some(decimal) = &self.environment.decimal else {
            return Vec::new();
        };
        let task = observations[0] as usize;
        let meaning = |symbol: &u32| {
            decimal
                .symbols
                .iter()
                .find(|(_, known)| *known == symbol)
                .map(|(&observed, _)| observed)
        };
        let observed: Vec<Observation> = observations.iter().filter_map(meaning).collect();
        let mut problems = Vec::new();
        for pass in observed
            .split(|observed| matches!(observed, Observation::End | Observation::Left(true)))
        {
            let [mut first, mut second] = [Vec::new(), Vec::new()];
            for &observed in pass {
                let (a, b) = match observed {
                    Observation::Column(a, b) => (a, b),
                    Observation::Digit(digit) => (Some(digit), None),
                    Observation::Left(_) => (
                        Some(1),
                        (decimal.tasks[task].1 == Layout::Columns).then_some(1),
                    ),
                    Observation::End | Observation::Done => continue,
                };
                first.extend(a);
                second.extend(b);
            }
            let is_row = decimal.tasks[task].1 == Layout::Row;
            if !first.is_empty() && second.is_empty() == is_row {
                let backwards = |digits: &[u8]| digits.iter().rev().copied().collect();
                problems.push(Problem::decimal(
                    task,
                    backwards(&first),
                    backwards(&second),
                ));
                problems.push(Problem::decimal(task, first, second));
            }
        }
        problems
    }
}
