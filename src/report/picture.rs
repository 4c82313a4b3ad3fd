//! How a machine is drawn: left to right, with parallel edges merged and dead states in grey.

use std::collections::BTreeMap;

use petgraph::visit::EdgeRef;

use crate::error::{Result, error};
use crate::format::dot::{Dot, START, escape, node_id, node_label};
use crate::machine::{Kind, Machine, State};
use crate::word::Symbol;

/// Layout time grows steeply with both of these, and nobody can read a larger picture.
const MOST_STATES: usize = 64;
const MOST_EDGES: usize = 160;
const LINE_WIDTH: usize = 24;
const MOST_LINES: usize = 12;
const FONT: (&str, &str) = ("fontname", "Helvetica");

pub(crate) fn check_drawable(machine: &Machine) -> Result<()> {
    let states = machine.state_count();
    if states <= MOST_STATES && machine.graph().0.edge_count() <= MOST_EDGES {
        return Ok(());
    }
    let error = error!(
        "this machine of {states} states is too large to draw: the limit is {MOST_STATES} states and {MOST_EDGES} edges"
    );
    Err(error.with_help("write it as .dot, and lay that out with Graphviz's sfdp"))
}

/// DOT for the eye, not for other tools.
pub(super) fn source(machine: &Machine, dots_per_inch: Option<u32>) -> Result<String> {
    check_drawable(machine)?;
    let is_dfa = machine.kind() == Kind::Dfa;
    let live = if is_dfa {
        machine.live_states()
    } else {
        vec![true; machine.state_count()]
    };
    let ink = |state: State| {
        if live[state as usize] {
            "black"
        } else {
            "#757575"
        }
    };

    let mut dot = Dot::default();
    for (key, value) in [
        ("rankdir", "LR"),
        ("nodesep", "0.35"),
        ("ranksep", "0.4"),
        ("pad", "0.12"),
    ] {
        dot.setting(key, value);
    }
    if let Some(dots_per_inch) = dots_per_inch {
        dot.setting("dpi", &dots_per_inch.to_string());
    }
    dot.node(
        START,
        &[
            ("label", ""),
            ("shape", "none"),
            ("width", "0"),
            ("height", "0"),
        ],
    );
    for state in machine.states() {
        let (label, shape) = node_label(machine, state);
        let (style, fill) = match shape {
            "record" => ("rounded", "white"),
            "doublecircle" => ("filled", "#e3eefa"),
            _ => ("solid", "white"),
        };
        let colours = [
            ("color", ink(state)),
            ("fontcolor", ink(state)),
            ("fillcolor", fill),
        ];
        let form = [
            ("label", &*label),
            ("shape", shape),
            ("style", style),
            ("margin", "0.04"),
            FONT,
        ];
        dot.node(&node_id(state), &[&form[..], &colours].concat());
    }
    dot.edge(START, &node_id(machine.start()), &[("arrowsize", "0.8")]);
    for edge in machine.graph().0.edge_references() {
        let (source, target) = (
            edge.source().index() as State,
            edge.target().index() as State,
        );
        let label = edge_label(machine, source, edge.weight());
        let colours = [("color", ink(target)), ("fontcolor", ink(target))];
        let form = [("label", &*label), ("arrowsize", "0.8"), FONT];
        dot.edge(
            &node_id(source),
            &node_id(target),
            &[&form[..], &colours].concat(),
        );
    }
    Ok(dot.text())
}

/// The inputs, wrapped; in a Mealy machine, grouped by output.
fn edge_label(machine: &Machine, source: State, inputs: &[Symbol]) -> String {
    let mut groups: BTreeMap<Option<Symbol>, Vec<&str>> = BTreeMap::new();
    for &input in inputs {
        let output = (machine.kind() == Kind::Mealy).then(|| machine.step_output(source, input));
        groups
            .entry(output)
            .or_default()
            .push(machine.alphabet().name(input));
    }
    let mut lines = Vec::new();
    for (output, names) in groups {
        let mut line = names[0].to_owned();
        for name in &names[1..] {
            if line.chars().count() + name.chars().count() > LINE_WIDTH {
                lines.push(std::mem::replace(&mut line, (*name).to_owned()) + ",");
            } else {
                line = format!("{line}, {name}");
            }
        }
        lines.push(match output {
            Some(output) => format!("{line} / {}", machine.outputs().name(output)),
            None => line,
        });
    }
    if lines.len() > MOST_LINES {
        lines.splice(
            MOST_LINES - 1..,
            [format!("… {} inputs in all", inputs.len())],
        );
    }
    lines
        .iter()
        .map(|line| escape(line, ""))
        .collect::<Vec<_>>()
        .join(r"\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::word::Alphabet;

    #[test]
    fn symbols_stay_text() {
        let symbols = Alphabet::new(["<script>", r#"\N"&lt;"#]).unwrap();
        let svg = Machine::dfa(symbols, vec![0, 0], vec![1]).svg().unwrap();
        assert!(
            svg.contains(r">&lt;script&gt;, \N&quot;&amp;lt;</text>"),
            "{svg}"
        );
    }

    #[test]
    fn a_large_machine_is_refused() {
        let error = Machine::from_regex("a{70}", None)
            .unwrap()
            .svg()
            .unwrap_err();
        assert!(error.to_string().contains("72 states is too large to draw"));
    }
}
