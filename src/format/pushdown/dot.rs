//! Any pushdown automaton in DOT: with AALpy's labels if it is visibly pushdown, and otherwise with
//! the textbook's, such as `a, Z / AZ`.

use super::aalpy;
use super::moves::{Move, Moves};
use super::textbook::{NOTHING, Textbook};
use crate::error::{Result, error};
use crate::format::dot::{Dot, START, VERSION, escape, node_id, read, unescape};
use crate::machine::State;
use crate::pushdown::Pushdown;

/// The kind in the comment of a file that has the textbook's labels.
const KIND: &str = "pushdown";

/// The kind that the comment in one of our own files states.
fn declared(text: &str) -> Option<&str> {
    let (_, rest) = text.split_once("comment=\"nerode ")?;
    Some(rest.split_once('"')?.0.split_once(' ')?.1)
}

pub(super) fn resembles(text: &str) -> bool {
    let is_pushdown = |kind| [KIND, aalpy::KIND].contains(&kind);
    text.contains("digraph") && declared(text).map_or_else(|| aalpy::resembles(text), is_pushdown)
}

pub(crate) fn write(pushdown: &Pushdown) -> String {
    let mut dot = Dot::default();
    let visibly = aalpy::graph(pushdown);
    let kind = if visibly.is_some() { aalpy::KIND } else { KIND };
    let (accepting, edges) = visibly.unwrap_or_else(|| graph(pushdown));
    dot.setting("comment", &format!("nerode {VERSION} {kind}"));
    dot.setting("rankdir", "LR");
    for (state, accepts) in (0..).map(node_id).zip(accepting) {
        let shape = if accepts { "doublecircle" } else { "circle" };
        dot.node(&state, &[("label", &state), ("shape", shape)]);
    }
    for (from, to, label) in edges {
        dot.edge(&node_id(from), &node_id(to), &[("label", &label)]);
    }
    dot.node(START, &[("label", ""), ("shape", "none")]);
    dot.edge(START, &node_id(0), &[("label", "")]);
    dot.text()
}

fn graph(pushdown: &Pushdown) -> aalpy::Graph {
    let Textbook { states, moves } = Textbook::of(pushdown);
    let edges = moves.into_iter().map(|step| {
        let name = step
            .input
            .map_or("", |input| pushdown.alphabet().name(input));
        let input = escape(name, if name == NOTHING { NOTHING } else { "" });
        let [input, pop, push] = [&input, &step.pop, &step.push]
            .map(|text| if text.is_empty() { NOTHING } else { text });
        (step.from, step.to, format!("{input}, {pop} / {push}"))
    });
    (
        states.into_iter().map(|(_, is_final)| is_final).collect(),
        edges.collect(),
    )
}

pub(super) fn parse(text: &str) -> Result<Pushdown> {
    let graph = read::labelled_graph(text)?;
    if declared(text) != Some(KIND) {
        return aalpy::parse(&graph);
    }
    let parts = |(_, _, label): &(_, _, String)| {
        let parts = label
            .rsplit_once(" / ")
            .and_then(|(rest, push)| Some((rest.rsplit_once(", ")?, push)));
        let ((input, pop), push) =
            parts.ok_or_else(|| error!("the label {label:?} is not of the form `a, Z / AZ`"))?;
        Ok([input, pop, push].map(|text| {
            if text == NOTHING {
                String::new()
            } else {
                unescape(text)
            }
        }))
    };
    let labels = graph.edges.iter().map(parts).collect::<Result<Vec<_>>>()?;
    let moves = graph.edges.iter().zip(&labels).enumerate();
    let moves = moves.map(|(place, (&(from, to, _), [input, pop, push]))| Move {
        place,
        from: from as State,
        to: to as State,
        input,
        pop,
        push,
    });
    let mut is_final = vec![false; graph.nodes.len()];
    graph
        .accepting
        .iter()
        .for_each(|&node| is_final[node] = true);
    let automaton = Moves {
        start: graph.start as State,
        is_final,
        moves: moves.collect(),
    };
    automaton
        .into_pushdown(|place, cause| error!("on the edge {:?}, {cause}", graph.edges[place].2))
}
