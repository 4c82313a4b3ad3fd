//! The observations on which a controller on declared tapes acts, as a DFA.
//!
//! Nothing is assumed of what the tapes hold: after an action, the heads that it reads may show any
//! of their tapes' symbols. So every real episode is accepted, for as long as the controller has
//! an action.

use super::environment::Environment;
use crate::machine::{BreadthFirst, Machine, NO_OUTPUT, State};
use crate::word::Symbol;

/// A state of the protocol.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Stage {
    Opening,
    /// The controller's state, and the heads that it is about to read.
    Reading(State, Vec<usize>),
    /// After the last action of an episode.
    Ended,
    /// The rejecting sink.
    Outside,
}

/// The DFA of the sequences of observations that the tapes can give `controller`, and on each of
/// which it has an action. Its alphabet must be the environment's own.
pub(crate) fn protocol(controller: &Machine, environment: &Environment) -> Machine {
    let outputs = controller.outputs();
    let actions = environment.actions(outputs).remove(0);
    let none = outputs.symbol(NO_OUTPUT);
    let mut search = BreadthFirst::new(Stage::Opening);
    let sink = search.number(Stage::Outside);
    let mut next = Vec::new();
    let mut labels = Vec::new();
    while let Some(stage) = search.pop() {
        labels.push(Symbol::from(stage != Stage::Outside));
        let row = next.len();
        next.resize(row + environment.inputs.len(), sink);
        let (state, possible) = match stage {
            Stage::Opening => (controller.start(), vec![0]),
            Stage::Reading(state, heads) => (state, environment.observations(&heads).collect()),
            Stage::Ended | Stage::Outside => continue,
        };
        for input in possible {
            let output = controller.step_output(state, input);
            let target = match &actions[output as usize] {
                _ if Some(output) == none => continue,
                Some(action) if !action.halts => {
                    Stage::Reading(controller.next(state, input), action.reads.clone())
                }
                _ => Stage::Ended,
            };
            next[row + input as usize] = search.number(target);
        }
    }
    Machine::dfa(environment.inputs.clone(), next, labels)
}
