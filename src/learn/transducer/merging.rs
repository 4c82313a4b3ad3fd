//! A machine of one pass from aligned pairs, by state merging.

use rustc_hash::FxHashMap;

use super::alignment::{Alignment, Trace};
use super::corpus::PAIRS_FOR_A_WRONG_ONE;
use super::table::Table;
use crate::error::Result;
use crate::learn::PartialMachine;
use crate::machine::{Machine, State};
use crate::monitor::Progress;
use crate::transducer::{Action, Cell, Frame};
use crate::word::Alphabet;

/// The chance of a wrong piece that merging allows for, when it allows for any.
const NOISE: f64 = 0.01;
/// A state that fewer than one trace in so many enters may only be there for a wrong pair.
const TRACES_FOR_A_STATE: usize = 200;

/// How often each piece was written at each cell, in each state or node.
type Votes = FxHashMap<(State, Cell), FxHashMap<u32, usize>>;

fn winner(votes: &FxHashMap<u32, usize>) -> Option<u32> {
    let most = votes.iter().max_by_key(|&(&piece, &count)| (count, !piece));
    most.map(|(&piece, _)| piece)
}

/// The traces that agree with the majority at every step. `next` gives the state after a cell.
fn majority<'a>(
    traces: &[&'a Trace],
    mut next: impl FnMut(State, Cell) -> State,
) -> Vec<&'a Trace> {
    let mut votes = Votes::default();
    let mut paths = Vec::new();
    for trace in traces {
        let mut state = 0;
        for (&cell, &piece) in trace.cells.iter().zip(&trace.pieces) {
            *votes
                .entry((state, cell))
                .or_default()
                .entry(piece)
                .or_default() += 1;
            paths.push((state, cell));
            state = next(state, cell);
        }
    }
    let mut paths = paths.into_iter();
    let mut agrees = |trace: &Trace| {
        let steps = trace.pieces.iter().zip(paths.by_ref());
        steps
            .filter(|(piece, step)| winner(&votes[step]) != Some(**piece))
            .count()
            == 0
    };
    traces
        .iter()
        .copied()
        .filter(|trace| agrees(trace))
        .collect()
}

/// The tables that merging finds, of at most `most_states`: one that fits every trace, or else
/// those that it finds when some may be wrong.
pub(super) fn tables(
    frame: &Frame,
    alignment: &Alignment,
    most_states: usize,
    progress: &Progress,
) -> Result<Vec<Table>> {
    let all = Vec::from_iter(&alignment.traces);
    let is_enough = |kept: &[&Trace], of: usize| of - kept.len() <= of / PAIRS_FOR_A_WRONG_ONE;
    let mut tree = FxHashMap::default();
    let mut child = |node, cell| {
        let fresh = tree.len() as State + 1;
        *tree.entry((node, cell)).or_insert(fresh)
    };
    // A few traces are enough to show that the same prefix has no one output.
    let few = &all[..all.len().min(200)];
    if !is_enough(&majority(few, &mut child), few.len()) {
        return Ok(Vec::new());
    }
    let traces = majority(&all, &mut child);
    if !is_enough(&traces, all.len()) {
        return Ok(Vec::new());
    }
    let numbers = |count: usize| Alphabet::new((0..count).map(|it| it.to_string()));
    let (cells, pieces) = (numbers(frame.width())?, numbers(alignment.pieces.len())?);
    let merge = |traces: &[&Trace], noise| {
        let traces = traces.iter().map(|it| (&it.cells[..], &it.pieces[..]));
        let tree = PartialMachine::of_traces(frame.width(), traces).with_noise(noise);
        tree.merged(&cells, &pieces, most_states, progress)
    };
    let mut tables = Vec::new();
    let exact = merge(&traces, 0.0)?;
    tables.extend(exact.map(|machine| table(frame, alignment, &machine, &traces)));
    if let Some(rough) = merge(&traces, NOISE)? {
        let mut right = majority(&traces, |state, cell| rough.next(state, cell));
        tables.push(table(frame, alignment, &rough, &right));
        let mut visits = vec![0; rough.state_count()];
        for trace in &right {
            rough
                .path(&trace.cells)
                .for_each(|state| visits[state as usize] += 1);
        }
        let is_common = |state: State| visits[state as usize] * TRACES_FOR_A_STATE > all.len();
        right.retain(|trace| rough.path(&trace.cells).all(is_common));
        if right.len() < traces.len() && is_enough(&right, all.len()) {
            let cleaned = merge(&right, 0.0)?;
            tables.extend(cleaned.map(|machine| table(frame, alignment, &machine, &right)));
        }
    }
    Ok(tables)
}

/// The transitions of `machine` that `traces` take, with the pieces that they write there.
fn table(frame: &Frame, alignment: &Alignment, machine: &Machine, traces: &[&Trace]) -> Table {
    let mut table = vec![vec![None; frame.width()]; machine.state_count()];
    for trace in traces {
        let steps = trace.cells.iter().zip(&trace.pieces);
        for (state, (&cell, &piece)) in machine.path(&trace.cells).zip(steps) {
            table[state as usize][cell as usize].get_or_insert_with(|| {
                let writes = alignment.pieces[piece as usize].clone();
                Action::in_one_pass(writes, machine.next(state, cell), cell == frame.end())
            });
        }
    }
    table
}
