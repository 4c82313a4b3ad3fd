//! AT&T text, as OpenFst, foma and HFST print it: a line for each arc and each final state.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::epsilon;
use super::fst::{Arc, Fst, SymbolTables};
use super::symbol_table::{input_label, output_label};
use crate::error::{Result, ensure, error};
use crate::machine::{Kind, Machine, ParsedMachine, State};

/// The weight of an arc that cannot be taken, or of a state that is not final.
const NEVER: &str = "Infinity";

/// The number and the cells of each line that is not blank or a comment.
fn rows(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
        .map(|(number, line)| (number, cells(line)))
}

fn cells(line: &str) -> Vec<&str> {
    // Tabs are tried first, since a symbol between tabs may hold spaces.
    let cells: Vec<_> = line
        .split('\t')
        .map(str::trim)
        .filter(|cell| !cell.is_empty())
        .collect();
    let is_tabbed = cells.len() > 2 && cells[..2].iter().all(|cell| is_number(cell));
    if is_tabbed {
        cells
    } else {
        line.split_whitespace().collect()
    }
}

fn is_number(cell: &str) -> bool {
    cell.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_row(cells: &[&str]) -> bool {
    match cells {
        [state] => is_number(state),
        [state, weight] => is_number(state) && weight.parse::<f64>().is_ok(),
        [from, to, rest @ ..] => is_number(from) && is_number(to) && rest.len() <= 3,
        [] => false,
    }
}

/// Unlike words with spaces between their symbols, arcs differ in width by a weight at most.
pub(super) fn resembles(text: &str) -> bool {
    let width = |cells: &[&str]| {
        if cells[1..] == [NEVER] {
            1
        } else {
            cells.len()
        }
    };
    let widths: Option<FxHashSet<usize>> = rows(text)
        .map(|(_, cells)| is_row(&cells).then(|| width(&cells)))
        .collect();
    widths.is_some_and(|widths| {
        widths.contains(&1)
            && (widths.iter().any(|&width| width > 2) || text.contains(NEVER))
            && !(widths.contains(&3) && widths.contains(&5))
    })
}

pub(super) fn parse(
    text: &str,
    kind: Option<Kind>,
    tables: &SymbolTables,
) -> Result<ParsedMachine> {
    let mut fst = Fst::default();
    let mut has_fifth_column = false;
    for (line, cells) in rows(text) {
        if !is_row(&cells) {
            let error = error!(
                "expected an arc (from, to, input and perhaps output) or a final state, \
                 with numbers for states"
            );
            return Err(error.on_line(line));
        }
        let weight = |column: usize| {
            cells.get(column).map_or(Ok(0.0), |cell| {
                cell.parse()
                    .map_err(|_| error!("{cell:?} is no weight").on_line(line))
            })
        };
        fst.states.push(cells[0]);
        let [from, to, input, ..] = cells[..] else {
            fst.final_weights.insert(cells[0], weight(1)?);
            continue;
        };
        fst.states.push(to);
        has_fifth_column |= cells.len() == 5;
        fst.arcs.push(Arc {
            line: Some(line),
            from,
            to,
            input,
            output: cells.get(3).copied(),
            weight: weight(4)?,
        });
    }
    if !has_fifth_column && kind != Some(Kind::Mealy) {
        settle_fourth_column(&mut fst, kind.is_some());
    }
    fst.read(kind, tables)
}

/// Decides whether the fourth column holds a transducer's outputs, as `fst` has it so far, or an
/// acceptor's weights. `is_acceptor` is true if the user has said so.
fn settle_fourth_column(fst: &mut Fst, is_acceptor: bool) {
    let fourths = || {
        fst.arcs
            .iter()
            .filter_map(|arc| Some((arc.input, arc.output?)))
    };
    if fourths().any(|(_, cell)| cell.parse::<f64>().is_err())
        || fourths().all(|(input, cell)| input == cell)
    {
        return;
    }
    // A weight of 0 is not printed, so a column with gaps holds weights.
    let is_certain = is_acceptor
        || fourths().count() < fst.arcs.len()
        || fourths().any(|(_, cell)| cell.contains('.') || cell == NEVER);
    if !is_certain {
        // With no symbol table, a transducer's inputs are numbers as well.
        let are_weights = fst.has_mixed_finality() && !fourths().all(|(input, _)| is_number(input));
        let note = if are_weights {
            "the fourth column is read as an acceptor's weights; if it holds outputs, pass --kind \
             mealy"
        } else {
            "the fourth column is read as outputs; if it holds an acceptor's weights, pass --kind \
             dfa"
        };
        fst.notes.push(note.into());
        if !are_weights {
            return;
        }
    }
    for arc in &mut fst.arcs {
        arc.weight = arc
            .output
            .take()
            .and_then(|cell| cell.parse().ok())
            .unwrap_or(0.0);
    }
}

pub(crate) fn write(machine: &Machine) -> Result<String> {
    let kind = machine.kind();
    ensure!(
        kind != Kind::Moore,
        "AT&T text has no outputs on states, so it cannot hold a Moore machine"
    );
    let reserved = machine
        .alphabet()
        .names()
        .iter()
        .find(|name| epsilon::is_reserved(name));
    if let Some(name) = reserved {
        return Err(error!("in AT&T text, the symbol {name} would read nothing"));
    }
    // States are numbers in this format, so their names survive only if all are plain numbers.
    let keeps_names = machine.states().all(|state| {
        let name = machine.state_name(state);
        name.parse::<u32>()
            .is_ok_and(|number| name == number.to_string())
    });
    let name = |state: State| {
        if keeps_names {
            machine.state_name(state)
        } else {
            state.to_string().into()
        }
    };
    let inputs = Vec::from_iter(machine.alphabet().names().iter().map(|it| input_label(it)));
    let outputs = Vec::from_iter(machine.outputs().names().iter().map(|it| output_label(it)));
    let is_final = |state| kind == Kind::Mealy || machine.state_output(state) == 1;
    let mut text = String::new();
    // The first line's state is the start.
    let start = machine.start();
    let others = machine.states().filter(|&state| state != start);
    for state in std::iter::once(start).chain(others) {
        for input in machine.alphabet().symbols() {
            let target = name(machine.next(state, input));
            let symbol = &inputs[input as usize];
            let _ = write!(text, "{}\t{target}\t{symbol}", name(state));
            if kind == Kind::Mealy {
                let output = &outputs[machine.step_output(state, input) as usize];
                let _ = write!(text, "\t{output}\t0");
            }
            text.push('\n');
        }
        if is_final(state) {
            let _ = writeln!(text, "{}", name(state));
        } else if state == start && (inputs.is_empty() || !machine.states().any(is_final)) {
            // Without this line, nothing would show that the text is a machine, or where it starts.
            let _ = writeln!(text, "{}\t{NEVER}", name(state));
        }
    }
    Ok(text)
}
