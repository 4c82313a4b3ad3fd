//! AT&T text, as OpenFst, foma and HFST print it: a line for each arc and each final state.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use crate::error::{Result, ensure, error};
use crate::machine::{Draft, Kind, Machine, Reading};
use crate::word::Alphabet;

/// How the tools spell an arc that reads nothing. OpenFst's bare `0` is a symbol here.
const EMPTY: [&str; 4] = ["<eps>", "<epsilon>", "@0@", "@_EPSILON_SYMBOL_@"];

fn rows(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    let lines = (1..)
        .zip(text.lines())
        .map(|(number, line)| (number, line.trim()));
    lines
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
        .map(|(number, line)| {
            // Between tabs, a symbol may hold spaces.
            let cells: Vec<_> = line
                .split('\t')
                .map(str::trim)
                .filter(|cell| !cell.is_empty())
                .collect();
            let is_tabbed = cells.len() > 2 && cells[..2].iter().all(|cell| is_number(cell));
            (
                number,
                if is_tabbed {
                    cells
                } else {
                    line.split_whitespace().collect()
                },
            )
        })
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
    let widths: Option<FxHashSet<usize>> = rows(text)
        .map(|(_, cells)| is_row(&cells).then_some(cells.len()))
        .collect();
    widths.is_some_and(|widths| {
        widths.contains(&1)
            && widths.iter().any(|&width| width > 2)
            && !(widths.contains(&3) && widths.contains(&5))
    })
}

pub(super) fn parse(text: &str, kind: Option<Kind>) -> Result<Reading> {
    ensure!(
        kind != Some(Kind::Moore),
        "AT&T text has no outputs on states, so it holds no Moore machine"
    );
    let (mut finals, mut differs, mut all_paired) = (FxHashSet::default(), false, true);
    for (line, cells) in rows(text) {
        if !is_row(&cells) {
            return Err(error!("expected an arc (from, to, input and perhaps output) or a final state, with numbers for states").on_line(line));
        }
        match cells[..] {
            [state] | [state, _] => _ = finals.insert(state),
            // An acceptor's weight stands where a transducer's output does.
            [_, _, _, weight] if weight.contains('.') && weight.parse::<f64>().is_ok() => {
                all_paired = false
            }
            [_, _, input, output, ..] => differs |= input != output,
            _ => all_paired = false,
        }
    }
    let apparent = kind.unwrap_or(if differs { Kind::Mealy } else { Kind::Dfa });
    let mut reading = read(text, apparent, &finals)?;
    let says_nothing = finals.len() == reading.states
        && !reading.is_partial
        && !reading.is_nondeterministic
        && !reading.machine.alphabet().is_empty();
    if kind.is_none() && !differs && all_paired && says_nothing {
        reading = read(text, Kind::Mealy, &finals)?;
        reading.notes.push(
            "read as a Mealy machine that copies its input; with --kind dfa it accepts every word"
                .into(),
        );
    }
    Ok(reading)
}

fn read(text: &str, kind: Kind, finals: &FxHashSet<&str>) -> Result<Reading> {
    let mut draft = Draft::new(kind, Alphabet::default());
    for (line, cells) in rows(text) {
        let mut add = || {
            let mut state = |name| {
                draft.find(name).map_or_else(
                    || draft.add_state(name, Some(if finals.contains(name) { "1" } else { "0" })),
                    Ok,
                )
            };
            let from = state(cells[0])?;
            let [_, to, input, rest @ ..] = &cells[..] else {
                return Ok(());
            };
            let to = state(to)?;
            if EMPTY.contains(input) {
                draft.add_empty_edge(from, to)
            } else {
                draft.add_edge(from, input, to, rest.first().copied())
            }
        };
        add().map_err(|error| error.on_line(line))?;
    }
    ensure!(rows(text).next().is_some(), "the file has no state");
    draft.finish(&[0])
}

pub(crate) fn write(machine: &Machine) -> Result<String> {
    let (kind, start) = (machine.kind(), machine.start());
    ensure!(
        kind != Kind::Moore,
        "AT&T text has no outputs on states, so it cannot hold a Moore machine"
    );
    let reserved = EMPTY
        .iter()
        .find(|name| machine.alphabet().symbol(name).is_some());
    reserved.map_or(Ok(()), |name| {
        Err(error!("in AT&T text, the symbol {name} would read nothing"))
    })?;
    let keeps_names = machine.states().all(|state| {
        machine
            .state_name(state)
            .parse::<u32>()
            .is_ok_and(|number| machine.state_name(state) == number.to_string())
    });
    let name = |state: u32| {
        if keeps_names {
            machine.state_name(state)
        } else {
            state.to_string().into()
        }
    };
    let mut text = String::new();
    // The first line's state is the start.
    for state in [start]
        .into_iter()
        .chain(machine.states().filter(|&state| state != start))
    {
        for input in machine.alphabet().symbols() {
            let output = (kind == Kind::Mealy).then(|| {
                format!(
                    "\t{}\t0",
                    machine.outputs().name(machine.step_output(state, input))
                )
            });
            let _ = writeln!(
                text,
                "{}\t{}\t{}{}",
                name(state),
                name(machine.next(state, input)),
                machine.alphabet().name(input),
                output.unwrap_or_default()
            );
        }
        if kind == Kind::Mealy || machine.state_output(state) == 1 {
            let _ = writeln!(text, "{}", name(state));
        }
        ensure!(
            !text.is_empty(),
            "AT&T text cannot hold a start state that has no arc and is not final"
        );
    }
    Ok(text)
}
