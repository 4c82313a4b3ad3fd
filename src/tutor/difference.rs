//! Where a controller differs from a tutor, and a problem that shows it.

use std::collections::BTreeMap;

use super::definition::Tutor;
use super::problem::Problem;
use super::split::Split;
use crate::error::Result;
use crate::machine::Machine;
use crate::random::stream;
use crate::word::{Symbol, Word};

/// The random problems tried in search of one that shows a difference.
const REPLAYS: usize = 5000;

pub(crate) struct Difference {
    /// The observations up to the first action that differs.
    pub(crate) observations: Word,
    /// A problem on which real tapes give them, if one was found.
    pub(crate) problem: Option<Problem>,
}

impl Tutor {
    /// `machine` over the tutor's observations, and any others of `controller`.
    pub(crate) fn aligned(&self, machine: &Machine, controller: &Machine) -> Result<Machine> {
        machine.extended(&self.environment.inputs.union(controller.alphabet()))
    }

    /// The shortest word of the protocol on which `controller` does not act as the tutor does.
    fn counterexample(&self, controller: &Machine) -> Result<Option<Word>> {
        let protocol = self.aligned(&self.protocol, controller)?;
        let within = |machine| self.aligned(machine, controller)?.within(&protocol);
        within(&self.machine)?.counterexample(&within(controller)?)
    }

    /// Whether `controller` acts as the tutor does throughout the protocol.
    pub(super) fn is_equal_to(&self, controller: &Machine) -> bool {
        matches!(self.counterexample(controller), Ok(None))
    }

    /// `None` if `controller` acts as the tutor does throughout the protocol, and so on every
    /// problem that the tutor answers. The symbols are those of [`Self::aligned`].
    pub(crate) fn difference(&self, controller: &Machine) -> Result<Option<Difference>> {
        let Some(observations) = self.counterexample(controller)? else {
            return Ok(None);
        };
        let controller = self.aligned(controller, controller)?;
        let mut problems = self.problems_like(&observations);
        let mut rng = stream(0, "replay");
        // An episode may be far longer than its problem.
        let longest = *self.lengths.end();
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

    /// Problems made of the symbols that `observations` show, each where the tutor's moves put it.
    /// A cell may show two symbols in turn, so one problem has the first and another the last.
    fn problems_like(&self, observations: &[Symbol]) -> Vec<Problem> {
        if !self.generator.is_free() {
            return Vec::new();
        }
        let (environment, tapes) = (&self.environment, &self.environment.tapes);
        let task = observations[0] as usize;
        let actions = environment.actions(self.machine.outputs()).remove(task);
        let taken = self.machine.trace(observations);
        let taken = taken.map_while(|action| actions[action as usize].as_ref());
        let mut places = vec![0; tapes.heads.len()];
        let mut shown = vec![Vec::new(); tapes.tapes.len()];
        for (action, &observation) in taken.zip(&observations[1..]) {
            for &(head, shift) in &action.moves {
                places[head] += shift;
            }
            for (&head, &cell) in action.reads.iter().zip(environment.cells(observation)) {
                shown[tapes.heads[head].tape].push((places[head], cell));
            }
        }
        let problem = |is_last: bool| {
            let operand = |(&tape, radix): (&usize, u8)| {
                let mut cells = BTreeMap::new();
                for &(place, cell) in shown[tape].iter().filter(|(_, cell)| *cell < radix) {
                    if is_last || !cells.contains_key(&place) {
                        cells.insert(place, cell);
                    }
                }
                let mut operand = Vec::from_iter(cells.into_values());
                operand.resize(operand.len().max(1), 0);
                operand
            };
            let operands = tapes.operands.iter().zip(environment.radices(task));
            environment.problem(task, operands.map(operand).collect())
        };
        vec![problem(false), problem(true)]
    }
}
