//! KISS2, the format of the circuit benchmarks: a Mealy machine whose symbols are rows of bits.

use std::collections::BTreeMap;

use crate::error::{Result, ensure, ensure_limit, error};
use crate::machine::{Draft, Kind, ParsedMachine, State};
use crate::word::{Alphabet, Symbol};

/// Each `-` among the inputs doubles a rule's transitions.
const MOST_BITS: usize = 16;
const MOST_TRANSITIONS: usize = 2_000_000;
/// The wildcards for a state. As a source, one means every state; as a target, none in particular.
const ANY: [&str; 3] = ["*", "-", "ANY"];

fn lines(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    let cells = |line| {
        str::split(line, '#')
            .next()
            .unwrap_or_default()
            .split_whitespace()
            .collect()
    };
    (1..)
        .zip(text.lines().map(cells))
        .filter(|(_, cells): &(_, Vec<_>)| !cells.is_empty())
}

pub(super) fn resembles(text: &str) -> bool {
    let has = |key| {
        lines(text)
            .take(8)
            .any(|(_, cells)| cells.len() == 2 && cells[0] == key)
    };
    has(".i") && has(".o")
}

/// A row of the file. It stands for a transition on each input that its pattern of bits matches.
struct Rule<'a> {
    line: usize,
    inputs: &'a str,
    from: &'a str,
    to: &'a str,
    outputs: &'a str,
}

/// The rules, and the reset state if one is named.
fn rules(text: &str) -> Result<(Vec<Rule<'_>>, Option<&str>)> {
    let mut settings = BTreeMap::new();
    let mut rules = Vec::new();
    for (line, cells) in lines(text) {
        let has_width = |bits: &str, key| {
            bits.chars().all(|bit| "01-".contains(bit))
                && settings
                    .get(key)
                    .is_some_and(|width: &&str| width.parse() == Ok(bits.len()))
        };
        match cells[..] {
            [".e" | ".end" | ".end_kiss"] => break,
            [key, ..] if key.starts_with('.') => {
                if let Some(&value) = cells.get(1) {
                    settings.insert(key, value);
                }
            }
            [inputs, from, to, outputs] if has_width(inputs, ".i") && has_width(outputs, ".o") => {
                rules.push(Rule {
                    line,
                    inputs,
                    from,
                    to,
                    outputs,
                });
            }
            _ => {
                let error = error!(
                    "expected as many input bits as .i says, two states, and as many output bits \
                     as .o says"
                );
                return Err(error.on_line(line));
            }
        }
    }
    if let Some(count) = settings.get(".p") {
        ensure!(
            count.parse() == Ok(rules.len()),
            ".p counts {count} rows, but {} follow",
            rules.len()
        );
    }
    Ok((rules, settings.get(".r").copied()))
}

/// Every row of bits that `pattern` allows, as a number.
fn expand(pattern: &str) -> Vec<u32> {
    pattern.bytes().fold(vec![0], |heads, bit| {
        let bits = u32::from(bit == b'1')..=u32::from(bit != b'0');
        heads
            .iter()
            .flat_map(|head| bits.clone().map(move |bit| 2 * head + bit))
            .collect()
    })
}

/// The output bits that satisfy both, unless they clash.
fn merge_outputs(one: &str, other: &str) -> Option<String> {
    let bit = |pair| match pair {
        ('-', bit) | (bit, '-') => Some(bit),
        (a, b) => (a == b).then_some(a),
    };
    one.chars().zip(other.chars()).map(bit).collect()
}

pub(super) fn parse(text: &str) -> Result<ParsedMachine> {
    let (mut rules, reset) = rules(text)?;
    rules.retain(|rule| !ANY.contains(&rule.to));
    let width = rules
        .first()
        .ok_or_else(|| error!("the file has no transition"))?
        .inputs
        .len();
    ensure_limit!(
        width <= MOST_BITS,
        "the machine has {width} input bits, and the limit is {MOST_BITS}"
    );
    let symbols = Alphabet::new((0..1 << width).map(|bits: u32| format!("{bits:0width$b}")))?;
    let mut draft = Draft::new(Kind::Mealy, symbols.clone());
    let mut states = 0;
    for name in rules.iter().flat_map(|rule| [rule.from, rule.to]) {
        if !ANY.contains(&name) && draft.find(name).is_none() {
            states = draft.add_state(name, None)? + 1;
        }
    }
    let mut table = BTreeMap::<(State, Symbol), (State, String)>::new();
    let mut count = 0;
    for rule in &rules {
        let sources = draft
            .find(rule.from)
            .map_or(0..states, |state| state..state + 1);
        let inputs = expand(rule.inputs);
        let target = draft.state(rule.to)?;
        count += sources.len() * inputs.len();
        ensure_limit!(
            count <= MOST_TRANSITIONS,
            "the rows stand for more than the limit of {MOST_TRANSITIONS} transitions"
        );
        for source in sources {
            for &input in &inputs {
                let (known_target, outputs) = table
                    .entry((source, input))
                    .or_insert_with(|| (target, rule.outputs.to_owned()));
                match merge_outputs(outputs, rule.outputs) {
                    Some(merged) if *known_target == target => *outputs = merged,
                    _ => {
                        let input = symbols.name(input);
                        let error =
                            error!("this row contradicts an earlier one on the input {input}");
                        return Err(error.on_line(rule.line));
                    }
                }
            }
        }
    }
    for (&(source, input), (target, outputs)) in &table {
        draft.add_edge(source, symbols.name(input), *target, Some(outputs))?;
    }
    let start = reset.map_or(Ok(0), |name| draft.state(name))?;
    let mut reading = draft.finish(&[start])?;
    if table.values().any(|(_, outputs)| outputs.contains('-')) {
        let note = "an output bit that is left open stays -; to `check` it may be 0 or 1, and to \
                    other commands it is neither";
        reading.notes.push(note.into());
    }
    Ok(reading)
}
