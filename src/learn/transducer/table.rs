//! From a table with an action for each state and cell, to rules over classes of cells.

use super::corpus::{Corpus, Pair};
use crate::machine::{BreadthFirst, State};
use crate::transducer::{Action, Cell, Frame, Rule, Step, Transducer};

/// A state shows what is usual only if it has an action for so many symbols.
const FEWEST_SYMBOLS: usize = 4;

/// For each state, the action on each cell that has one.
pub(super) type Table = Vec<Vec<Option<Action>>>;

/// The transducer of the states that can be reached in `table`.
fn transducer(corpus: &Corpus, frame: Frame, table: &Table) -> Transducer {
    let mut search = BreadthFirst::new(0);
    let mut states = Vec::new();
    while let Some(state) = search.pop() {
        let mut rules = Rule::all_of(&table[state as usize]);
        for rule in rules.iter_mut().filter(|it| it.action.step != Step::Halt) {
            rule.action.next = search.number(rule.action.next);
        }
        states.push(rules);
    }
    Transducer::new(corpus.symbols.clone(), frame, states)
}

/// Keeps of `table` what the pairs support, and generalises that over the ordinary symbols. An
/// entry is supported if a pair that is answered rightly takes it for some symbol of its group.
pub(super) fn supported(
    corpus: &Corpus,
    frame: Frame,
    mut table: Table,
    group_of: impl Fn(Cell) -> u32,
    pairs: &[&Pair],
) -> Transducer {
    let states = table.iter().map(|row| Rule::all_of(row)).collect();
    let whole = Transducer::new(corpus.symbols.clone(), frame, states);
    let mut is_used = vec![vec![false; frame.width()]; table.len()];
    let mut steps = Vec::<(State, Cell)>::new();
    for (input, answer) in pairs {
        steps.clear();
        let given = whole.watch(input, |visit| steps.push((visit.state, visit.cell)));
        if given.as_ref() == Ok(answer) {
            for &(state, cell) in &steps {
                is_used[state as usize][group_of(cell) as usize] = true;
            }
        }
    }
    for (row, is_used) in table.iter_mut().zip(is_used) {
        for (cell, action) in (0..).zip(row) {
            action.take_if(|_| !is_used[group_of(cell) as usize]);
        }
    }
    if frame.operands.is_none() {
        generalise(&mut table, frame.inputs as usize);
    }
    transducer(corpus, frame, &table)
}

/// Gives a state's usual action to the ordinary symbols that it has not met. An action is usual if
/// two thirds of the symbols met there take it. A symbol is ordinary if it takes the usual action
/// wherever it was met, and was met in a state that has met several.
fn generalise(table: &mut Table, symbols: usize) {
    let met = |row: &[Option<Action>]| row[..symbols].iter().flatten().count();
    let usual = Vec::from_iter(table.iter().map(|row| {
        let commonest = Rule::all_of(&row[..symbols]).pop()?;
        (3 * commonest.reads.len() >= 2 * met(row)).then_some(commonest.action)
    }));
    let is_telling = Vec::from_iter(table.iter().map(|row| met(row) >= FEWEST_SYMBOLS));
    let is_ordinary = |&symbol: &usize| {
        let mut states = (0..table.len()).filter(|&state| table[state][symbol].is_some());
        states.clone().any(|state| is_telling[state])
            && states.all(|state| table[state][symbol] == usual[state])
    };
    let ordinary = Vec::from_iter((0..symbols).filter(is_ordinary));
    for (row, usual) in table.iter_mut().zip(usual) {
        if ordinary.iter().filter(|&&it| row[it].is_some()).count() > 1 {
            ordinary.iter().for_each(|&it| row[it] = usual.clone());
        }
    }
}
