//! AALpy's Markov chains in DOT: an event on each node, and a probability on each edge.

use crate::error::{Result, ensure, error};
use crate::format::dot::{Dot, START, VERSION, escape, node_id, read};
use crate::probabilistic::{MarkovChain, Meaning};

/// The labels of the two nodes that are no event.
const BEFORE: &str = "<start>";
const AFTER: &str = "<end>";
/// How many bytes of a graph show whether it is a Markov chain.
const OPENING_BYTES: usize = 4096;

/// Whether the edges' labels are probabilities as Python writes them. A DFA's may be `0` and `1`.
pub(super) fn resembles(text: &str) -> bool {
    let edges = text
        .lines()
        .filter(|line| line.contains("->") && !line.contains("__start"));
    let mut labels = edges.filter_map(|line| {
        let (_, rest) = line.split_once("label")?;
        rest.trim_start_matches([' ', '=', '"'])
            .split_once(['"', ']', ','])
            .map(|(label, _)| label)
    });
    let is_probability = |label: &str| {
        label.contains(['.', 'e'])
            && label
                .parse()
                .is_ok_and(|number| (0.0..=1.0).contains(&number))
    };
    let opening = &text[..text.floor_char_boundary(OPENING_BYTES)];
    let is_ours = opening.contains("\"nerode ");
    opening.contains("digraph")
        && (is_ours && opening.contains(" markov\"")
            || !is_ours
                && labels.next().is_some_and(is_probability)
                && labels.all(|label| label == "1" || is_probability(label))
                && !text.contains("doublecircle"))
}

pub(crate) fn write(chain: &MarkovChain) -> Result<String> {
    let mut dot = Dot::default();
    dot.setting("comment", &format!("nerode {VERSION} markov"));
    dot.setting("rankdir", "LR");
    for (state, meaning) in (0..).zip(&chain.meanings) {
        let label = match meaning {
            Meaning::Start => BEFORE.to_owned(),
            Meaning::End => AFTER.to_owned(),
            Meaning::Event(name) => {
                ensure!(
                    ![BEFORE, AFTER].contains(&name.as_str()),
                    "an event is called {name}, and in DOT that marks where sessions start or end"
                );
                // AALpy takes any line with an arrow for an edge.
                escape(name, if name.contains("->") { ">" } else { "" })
            }
        };
        dot.node(&node_id(state), &[("label", &label)]);
    }
    for (source, successors) in (0..).zip(&chain.successors) {
        for (target, probability) in successors {
            let label = format!("{probability:?}");
            dot.edge(&node_id(source), &node_id(*target), &[("label", &label)]);
        }
    }
    dot.node(START, &[("label", ""), ("shape", "none")]);
    dot.edge(START, &node_id(chain.start), &[("label", "")]);
    Ok(dot.text())
}

pub(super) fn parse(text: &str) -> Result<MarkovChain> {
    let graph = read::labelled_graph(text)?;
    let meaning = |label: String| match label.as_str() {
        BEFORE | "" => Meaning::Start,
        AFTER => Meaning::End,
        _ => Meaning::Event(label),
    };
    let mut successors = vec![Vec::new(); graph.nodes.len()];
    for (source, target, label) in graph.edges {
        let probability = label.trim().parse().map_err(|_| {
            let source = &graph.nodes[source];
            error!("the label {label:?} of an edge from {source:?} is no probability")
        })?;
        successors[source].push((target as u32, probability));
    }
    Ok(MarkovChain {
        start: graph.start as u32,
        meanings: graph.nodes.into_iter().map(meaning).collect(),
        successors,
    })
}
