//! A small machine as a diagram: parallel transitions share an edge, and dead states are grey.

use std::collections::BTreeSet;

use super::diagram::{Diagram, Edge, Line, Node};
use super::edge_label;
use super::marks::Mark;
use super::panel::{Bundle, Panel};
use crate::machine::{Kind, State};

const DEAD_COLOUR: &str = "#757575";

pub(super) fn diagram(panel: &Panel) -> Diagram {
    let machine = panel.machine;
    let bundles = panel.bundles();
    // A sink that only missing transitions enter is no part of the behaviour.
    let ends = bundles
        .iter()
        .flat_map(|bundle| [bundle.source, bundle.target]);
    let states = Vec::from_iter(BTreeSet::from_iter(ends.chain([machine.start()])));
    let number = |state: State| states.partition_point(|&other| other < state);
    let live = (machine.kind() == Kind::Dfa).then(|| machine.live_states());
    let colour = |mark: Option<Mark>, state: State| match (mark, &live) {
        (Some(mark), _) => mark.colour().to_owned(),
        (None, Some(live)) if !live[state as usize] => DEAD_COLOUR.to_owned(),
        _ => String::new(),
    };
    let node = |&state: &State| {
        let output = machine.output_of(state);
        let shown = output.filter(|_| machine.kind() == Kind::Moore);
        Node {
            name: machine.state_name(state).into_owned(),
            output: shown.map(|output| machine.outputs().name(output).to_owned()),
            is_accepting: machine.kind() == Kind::Dfa && output == Some(1),
            colour: colour(panel.marks.on_state(state), state),
        }
    };
    let edge = |bundle: &Bundle| {
        let mark = panel.marks.on_edge(bundle.source, &bundle.inputs);
        let siblings = bundles.iter().filter(|other| other.source == bundle.source);
        let drawn: usize = siblings.map(|other| other.inputs.len()).sum();
        let unmarked = match colour(None, bundle.target) {
            plain if plain.is_empty() && mark.is_some() => "black".to_owned(),
            plain => plain,
        };
        let lines = edge_label::lines(panel, bundle, drawn == machine.alphabet().len());
        let coloured = |line: Line| match &*line.colour {
            "" => line.coloured(&unmarked),
            _ => line,
        };
        Edge {
            source: number(bundle.source),
            target: number(bundle.target),
            lines: lines.into_iter().map(coloured).collect(),
            colour: colour(mark, bundle.target),
            width: if mark == Some(Mark::Change) { 2.5 } else { 1.0 },
        }
    };
    Diagram {
        title: panel.title.to_owned(),
        start: number(machine.start()),
        nodes: states.iter().map(node).collect(),
        edges: bundles.iter().map(edge).collect(),
        notes: panel.notes(),
    }
}
