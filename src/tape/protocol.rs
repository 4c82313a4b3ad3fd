//! The observations that tapes can give a controller, as a DFA.
//!
//! Nothing is assumed of what the tapes hold: after an action, the heads that it reads may show any
//! of their tapes' symbols. Only a move of the decimal cursor narrows that, by the shape that all
//! numbers have. So every real episode is accepted.

use std::sync::Arc;

use super::action::START;
use super::decimal::{Arity, Decimal, Level};
use super::environment::Environment;
use super::tapes::{BLANK, Tapes};
use crate::error::Result;
use crate::machine::{BreadthFirst, Machine, NO_OUTPUT, State};
use crate::word::{Alphabet, Symbol};

/// Where the decimal cursor is. On declared tapes no action moves it from [`FULL`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cursor {
    /// Just off the number: −1 on its left, and 1 on its right.
    Off(isize),
    /// On the number; in a column, with whether each operand reaches it.
    On([bool; 2]),
}

const FULL: Cursor = Cursor::On([true; 2]);

impl Cursor {
    /// Where it is if it moves by `shift` and then shows `cells`. `None` if no numbers give that.
    fn moved(self, shift: isize, cells: &[u8]) -> Option<Self> {
        let to = match shift {
            0 => return Some(self),
            _ if cells.iter().all(|&cell| cell == BLANK) => Self::Off(shift),
            _ => Self::On([0, 1].map(|head| cells.get(head) != Some(&BLANK))),
        };
        // No number is empty, the rightmost column is full, and an operand that has ended stays ended.
        let is_possible = match if shift < 0 { (to, self) } else { (self, to) } {
            (Self::Off(_), right) => matches!(right, Self::On(_)),
            (left, Self::Off(_)) => left == FULL,
            (left, right) => right == FULL || left == right,
        };
        is_possible.then_some(to)
    }
}

/// A state of the protocol.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Stage {
    Opening,
    /// After an action that reads `view`, and moves the cursor by `shift` from `from`.
    Reading {
        state: State,
        task: usize,
        view: usize,
        from: Cursor,
        shift: isize,
    },
    /// After the last action of an episode.
    Ended,
    /// The rejecting sink.
    Outside,
}

/// A transition on which a controller has no legal action.
pub(crate) struct Illegal {
    /// The earliest step at which it can be taken, from 1.
    pub(crate) step: usize,
    pub(crate) state: State,
    pub(crate) input: Symbol,
    pub(crate) task: usize,
    /// The side on which the cursor is off the number, or 0.
    pub(crate) off: isize,
}

/// The DFA of the sequences of observations that `controller` can meet, whose alphabet must be the
/// environment's. Also returns where it first has no legal action, which ends an episode.
///
/// On declared tapes, an observation with no action is left out. That is sound since a network there
/// is stopped when it leaves its protocol, as one on the decimal tapes is not.
pub(crate) fn protocol(
    controller: &Machine,
    environment: &Environment,
) -> (Machine, Option<Illegal>) {
    let actions = environment.actions(controller.outputs());
    let left_out = (environment.declared_tapes()).and(controller.outputs().symbol(NO_OUTPUT));
    let mut search = BreadthFirst::new(Stage::Opening);
    let sink = search.number(Stage::Outside);
    let (mut next, mut labels) = (Vec::new(), Vec::new());
    let mut first_illegal = None;
    let mut steps = vec![1; search.state_count()];
    while let Some(stage) = search.pop() {
        let step = steps[labels.len()];
        labels.push(Symbol::from(stage != Stage::Outside));
        let row = next.len();
        next.resize(row + environment.inputs.len(), sink);
        let (state, possible): (_, Vec<_>) = match stage {
            Stage::Opening => {
                let opening = |task| {
                    let cursor = environment.arity(task).map(|it| Cursor::Off(it.side()));
                    (task as Symbol, task, cursor.unwrap_or(FULL))
                };
                let openings = (0..environment.task_count()).map(opening);
                (controller.start(), openings.collect())
            }
            Stage::Reading {
                state,
                task,
                view,
                from,
                shift,
            } => {
                let possible = (environment.observations(view).iter())
                    .filter_map(|(input, cells)| Some((*input, task, from.moved(shift, cells)?)));
                (state, possible.collect())
            }
            Stage::Ended | Stage::Outside => continue,
        };
        for (input, task, cursor) in possible {
            let output = controller.step_output(state, input);
            if Some(output) == left_out {
                continue;
            }
            let off = match cursor {
                Cursor::Off(side) => side,
                Cursor::On(_) => 0,
            };
            let action = actions[task][output as usize].as_ref();
            let action = action.filter(|action| action.is_legal(off));
            if action.is_none() {
                first_illegal.get_or_insert(Illegal {
                    step,
                    state,
                    input,
                    task,
                    off,
                });
            }
            let target = action.filter(|action| !action.halts).and_then(|action| {
                Some(Stage::Reading {
                    state: controller.next(state, input),
                    task,
                    view: action.view?,
                    from: cursor,
                    shift: action.cursor_move,
                })
            });
            next[row + input as usize] = search.number(target.unwrap_or(Stage::Ended));
        }
        steps.resize(search.state_count(), step + 1);
    }
    let protocol = Machine::dfa(environment.inputs.clone(), next, labels);
    (protocol, first_illegal)
}

/// For each environment in which a network with these symbols may be run, the protocol that
/// `machine` needs there. `tapes` are those that the network declares.
pub(crate) fn protocols(
    machine: &Machine,
    tapes: Option<&Arc<Tapes>>,
    inputs: &Alphabet,
    outputs: &Alphabet,
) -> Result<Vec<Machine>> {
    let mut environments = match tapes {
        Some(tapes) => vec![Environment::declared(tapes.clone(), inputs.clone())?],
        None => Vec::from_iter(Environment::of(inputs, outputs)),
    };
    // At this level one number and two show the same, and only the actions tell them apart. The
    // network's need not be those of the task that it is said to do.
    if let [only] = &environments[..]
        && only.level() == Level::Actions
        && only.inputs.symbol(START).is_some()
    {
        let environment = |arity| Decimal::new(Level::Actions, vec![(START, arity)]).into();
        environments = [Arity::One, Arity::Two].map(environment).into();
    }
    environments.retain(|environment| environment.inputs.len() == inputs.len());
    let needed = |it: &Environment| Ok(protocol(&machine.reordered(&it.inputs)?, it).0);
    environments.iter().map(needed).collect()
}
