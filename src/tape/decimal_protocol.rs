//! The observations that a decimal tape can give a controller, as a DFA.
//!
//! The tape is abstracted to where its cursor is: off either end, or on the number. Whatever the
//! real tape can show after a move, the abstract one can too, so every real episode is accepted.

use super::decimal::Decimal;
use super::notation::{Command, DecimalAction, Layout, Observation};
use crate::machine::{BreadthFirst, Machine, State};
use crate::word::Symbol;

/// Where the cursor of the abstract tape is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Cursor {
    OffLeft,
    OffRight,
    /// On the number; in a column, with whether each operand reaches it.
    On(bool, bool),
}

/// An observation that may come next, with the tape that gives it and where the cursor then is.
type Possibility = (Symbol, Layout, Cursor);

/// A state of the protocol.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Stage {
    /// The rejecting sink, after an observation that no tape can give.
    Impossible,
    /// The controller's state, and what it may observe next.
    Awaiting(State, Vec<Possibility>),
}

/// A transition on which a controller has no legal action.
pub(crate) struct Illegal {
    /// The earliest step at which it can be taken, from 1.
    pub(crate) step: usize,
    pub(crate) state: State,
    pub(crate) input: Symbol,
    /// What would be legal there, in words.
    pub(crate) legal: String,
}

/// The DFA of the sequences of observations that `controller` can meet, whose alphabet must be the
/// tape's own.
///
/// Also returns where `controller` first has no legal action, which ends an episode.
pub(crate) fn decimal_protocol(
    controller: &Machine,
    decimal: &Decimal,
) -> (Machine, Option<Illegal>) {
    let actions = decimal.actions(controller.outputs());
    let opening = (0..).zip(&decimal.tasks).map(|(symbol, &(_, layout))| {
        let cursor = match layout {
            Layout::Row => Cursor::OffLeft,
            Layout::Columns => Cursor::OffRight,
        };
        (symbol, layout, cursor)
    });
    let mut search = BreadthFirst::new(Stage::Awaiting(controller.start(), opening.collect()));
    let sink = search.number(Stage::Impossible);
    let mut next = Vec::new();
    let mut labels = Vec::new();
    let mut first_illegal = None;
    let mut steps = vec![1; search.state_count()];
    while let Some(stage) = search.pop() {
        let step = steps[labels.len()];
        labels.push(Symbol::from(stage != Stage::Impossible));
        let row = next.len();
        next.resize(row + decimal.inputs.len(), sink);
        let Stage::Awaiting(state, possible) = stage else {
            continue;
        };
        for (input, layout, cursor) in possible {
            let output = controller.step_output(state, input);
            let after = actions[output as usize].and_then(|DecimalAction(_, command)| {
                possible_after(decimal, layout, cursor, command)
            });
            if after.is_none() {
                let moves = [cursor != Cursor::OffLeft, cursor != Cursor::OffRight];
                first_illegal.get_or_insert_with(|| Illegal {
                    step,
                    state,
                    input,
                    legal: decimal.legal(layout, moves),
                });
            }
            let target = Stage::Awaiting(controller.next(state, input), after.unwrap_or_default());
            next[row + input as usize] = search.number(target);
        }
        steps.resize(search.state_count(), step + 1);
    }
    let protocol = Machine::dfa(decimal.inputs.clone(), next, labels);
    (protocol, first_illegal)
}

/// What may be observed after `command`, or `None` if it is illegal with the cursor at `from`.
fn possible_after(
    decimal: &Decimal,
    layout: Layout,
    from: Cursor,
    command: Command,
) -> Option<Vec<Possibility>> {
    const FULL: Cursor = Cursor::On(true, true);
    let beyond = match (command, from) {
        (Command::Halt, _) => return Some(Vec::new()),
        (Command::Work(needs), Cursor::On(..)) if needs == layout => {
            let done = decimal.symbols[&Observation::Done];
            return Some(vec![(done, layout, from)]);
        }
        (Command::Work(_), _)
        | (Command::Left, Cursor::OffLeft)
        | (Command::Right, Cursor::OffRight) => {
            return None;
        }
        (Command::Left, _) => Cursor::OffLeft,
        (Command::Right, _) => Cursor::OffRight,
    };
    let cursor_at = |observation| match observation {
        Observation::End | Observation::Left(true) => Some(beyond),
        Observation::Column(a, b) => Some(Cursor::On(a.is_some(), b.is_some())),
        Observation::Digit(_) | Observation::Left(false) => Some(FULL),
        Observation::Done => None,
    };
    // No number is empty, the rightmost column is full, and an operand that has ended stays ended.
    let adjacent = |left: Cursor, right: Cursor| match (left, right) {
        (Cursor::OffLeft, right) => right != Cursor::OffRight,
        (left, Cursor::OffRight) => left == FULL,
        (left, right) => right == FULL || left == right,
    };
    let observations = Observation::all(decimal.level, layout);
    let possible = observations.into_iter().filter_map(|observation| {
        let to = cursor_at(observation)?;
        let is_possible = if command == Command::Left {
            adjacent(to, from)
        } else {
            adjacent(from, to)
        };
        is_possible.then(|| (decimal.symbols[&observation], layout, to))
    });
    Some(possible.collect())
}
