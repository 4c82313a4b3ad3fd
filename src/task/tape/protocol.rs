//! The observations that a tape can give a tutor, as a DFA.
//!
//! The tape is blurred to where its cursor is: off either end, or on the number. Whatever the real
//! tape can show after a move, the blurred one can too, so every real episode is accepted.

use rustc_hash::FxHashMap;

use super::{Deed, Layout, Rig, Seen};
use crate::error::{Result, error};
use crate::machine::{Machine, NO_OUTPUT, State};
use crate::word::Symbol;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    OffLeft,
    OffRight,
    /// On the number; in a column, with whether each operand reaches it.
    On(bool, bool),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Stage {
    Unreachable,
    /// The tutor's state, and what it may see next, with where the cursor then is.
    Awaiting(State, Vec<(Symbol, Layout, Place)>),
}

/// Fails if the tutor lacks a legal action for something that the tape can show it.
pub(super) fn protocol(tutor: &Machine, rig: &Rig) -> Result<Machine> {
    let actions = rig.actions(tutor.outputs());
    let opening = (0..).zip(&rig.tasks).map(|(symbol, &(_, layout))| {
        (
            symbol,
            layout,
            if layout == Layout::Row {
                Place::OffLeft
            } else {
                Place::OffRight
            },
        )
    });
    let mut stages = vec![
        Stage::Awaiting(tutor.start(), opening.collect()),
        Stage::Unreachable,
    ];
    let mut numbers = FxHashMap::from_iter(stages.iter().cloned().zip(0..));
    let (mut next, mut labels) = (Vec::new(), Vec::new());
    while let Some(stage) = stages.get(labels.len()).cloned() {
        labels.push(Symbol::from(stage != Stage::Unreachable));
        let row = next.len();
        next.resize(row + rig.inputs.len(), 1);
        let Stage::Awaiting(state, possible) = stage else {
            continue;
        };
        for (input, layout, place) in possible {
            let output = tutor.step_output(state, input);
            let sights = actions[output as usize].and_then(|action| sights(rig, layout, place, action.1)).ok_or_else(|| {
                let (name, input) = (tutor.state_name(state), rig.inputs.name(input));
                match tutor.outputs().name(output) {
                    NO_OUTPUT => error!("in state {name:?} the tape can show {input:?}, and the tutor has no action for it"),
                    action => error!("in state {name:?}, on {input:?}, the tutor's action {action:?} is not legal"),
                }
            })?;
            let target = Stage::Awaiting(tutor.next(state, input), sights);
            next[row + input as usize] = *numbers.entry(target.clone()).or_insert_with(|| {
                stages.push(target);
                stages.len() as State - 1
            });
        }
    }
    // Minimising forgets the tutor's own states, such as its carry.
    Ok(Machine::dfa(rig.inputs.clone(), next, labels).minimised())
}

/// What may be seen after `deed`, or `None` if it is illegal here.
fn sights(
    rig: &Rig,
    layout: Layout,
    from: Place,
    deed: Deed,
) -> Option<Vec<(Symbol, Layout, Place)>> {
    const FULL: Place = Place::On(true, true);
    let beyond = match (deed, from) {
        (Deed::Halt, _) => return Some(Vec::new()),
        (Deed::Work(needs), Place::On(..)) if needs == layout => {
            return Some(vec![(rig.symbols[&Seen::Done], layout, from)]);
        }
        (Deed::Work(_), _) | (Deed::Left, Place::OffLeft) | (Deed::Right, Place::OffRight) => {
            return None;
        }
        (Deed::Left, _) => Place::OffLeft,
        (Deed::Right, _) => Place::OffRight,
    };
    let place_of = |seen| match seen {
        Seen::End | Seen::Left(true) => Some(beyond),
        Seen::Column(a, b) => Some(Place::On(a.is_some(), b.is_some())),
        Seen::Digit(_) | Seen::Left(false) => Some(FULL),
        Seen::Done => None,
    };
    // No number is empty, the rightmost column is full, and an operand that has ended stays ended.
    let adjacent = |left: Place, right: Place| match (left, right) {
        (Place::OffLeft, right) => right != Place::OffRight,
        (left, Place::OffRight) => left == FULL,
        (left, right) => right == FULL || left == right,
    };
    let sights = Seen::all(rig.level, layout).into_iter().filter_map(|seen| {
        let to = place_of(seen)?;
        let possible = if deed == Deed::Left {
            adjacent(to, from)
        } else {
            adjacent(from, to)
        };
        possible.then(|| (rig.symbols[&seen], layout, to))
    });
    Some(sights.collect())
}
