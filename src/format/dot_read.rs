//! Reading DFAs, Moore machines and Mealy machines from DOT.

use std::collections::HashSet;

use super::dot_label::{items, lines, unescape};
use super::graphviz::{self, Digraph, Edge, Node};
use super::{check_version, dot};
use crate::error::{Result, ensure, error};
use crate::machine::{Draft, Kind, Machine};
use crate::word::Alphabet;

pub(crate) fn parse(text: &str) -> Result<Machine> {
    let graph = graphviz::parse(text)?;
    let arrow = start_arrow(&graph)?;
    let states: Vec<(usize, &Node)> = graph
        .nodes
        .iter()
        .enumerate()
        .filter(|&(index, _)| index != arrow.from)
        .collect();
    let edges: Vec<&Edge> = graph
        .edges
        .iter()
        .filter(|edge| edge.from != arrow.from)
        .collect();
    let kind = match declared_kind(&graph.comment)? {
        Some(kind) => kind,
        None => apparent_kind(&states, &edges)?,
    };

    let mut draft = Draft::new(kind, Alphabet::default());
    let mut state_of = vec![0; graph.nodes.len()];
    let fields: Vec<_> = states
        .iter()
        .map(|(_, node)| name_and_output(node, kind))
        .collect();
    let labels_are_names = distinct(fields.iter().map(|(name, _)| name));
    for ((index, node), (name, output)) in states.iter().zip(&fields) {
        let name = if labels_are_names && !name.is_empty() {
            name
        } else {
            &node.id
        };
        state_of[*index] = draft.add_state(name, output.as_deref())?;
    }
    for edge in edges {
        let (from, to) = (&graph.nodes[edge.from].id, &graph.nodes[edge.to].id);
        let transitions = transitions(&edge.label, kind);
        ensure!(
            !transitions.is_empty(),
            "the edge from {from:?} to {to:?} has no label"
        );
        for (input, output) in transitions {
            draft.add_edge(
                state_of[edge.from],
                &input,
                state_of[edge.to],
                output.as_deref(),
            )?;
        }
    }
    draft.finish(state_of[arrow.to])
}

/// The edge that marks the start: it leaves a node that is no state, and that nothing enters.
fn start_arrow(graph: &Digraph) -> Result<&Edge> {
    let entered: HashSet<usize> = graph.edges.iter().map(|edge| edge.to).collect();
    let mut arrows = graph.edges.iter().filter(|edge| {
        let node = &graph.nodes[edge.from];
        let is_marker = node.id.starts_with("__start") || node.invisible;
        !entered.contains(&edge.from) && (is_marker || edge.label.trim().is_empty())
    });
    let arrow = arrows.next().ok_or_else(|| {
        error!("no start state is marked").with_help("add an edge such as `__start0 -> s0`")
    })?;
    ensure!(
        arrows.next().is_none(),
        "more than one start state is marked"
    );
    Ok(arrow)
}

/// The kind that our own files state, in a comment such as `nerode 1 dfa`.
fn declared_kind(comment: &str) -> Result<Option<Kind>> {
    let ["nerode", version, kind] = comment.split(' ').collect::<Vec<_>>()[..] else {
        return Ok(None);
    };
    check_version(version.parse().unwrap_or(0), dot::VERSION)?;
    Ok(serde_json::from_value(kind.into()).ok())
}

fn apparent_kind(states: &[(usize, &Node)], edges: &[&Edge]) -> Result<Kind> {
    let every_edge =
        |holds: fn(&str) -> bool| !edges.is_empty() && edges.iter().all(|edge| holds(&edge.label));
    ensure!(
        !every_edge(ends_in_probability),
        "edge labels end in a probability: this is a Markov model, not a deterministic machine"
    );
    let labels = || {
        states
            .iter()
            .map(|(_, node)| node.label.as_deref().unwrap_or(&node.id))
    };
    Ok(if labels().all(|label| label.contains(['|', '/'])) {
        Kind::Moore
    } else if every_edge(|label| label.trim().len() > 1 && label.contains('/')) {
        Kind::Mealy
    } else if states.iter().any(|(_, node)| node.double_border) || distinct(labels()) {
        Kind::Dfa
    } else {
        // No state accepts and the labels repeat, so they are outputs, not names.
        Kind::Moore
    })
}

fn ends_in_probability(label: &str) -> bool {
    let number = label
        .rsplit_once(':')
        .and_then(|(_, tail)| tail.trim().parse().ok());
    number.is_some_and(|number: f64| number > 0.0 && number <= 1.0)
}

fn distinct<T: Eq + std::hash::Hash>(mut values: impl Iterator<Item = T>) -> bool {
    let mut seen = HashSet::new();
    values.all(|value| seen.insert(value))
}

fn name_and_output(node: &Node, kind: Kind) -> (String, Option<String>) {
    let label = node.label.as_deref();
    if kind != Kind::Moore {
        let name = label.map_or_else(
            || node.id.clone(),
            |label| unescape(&lines(label).join(" ")),
        );
        return (name, Some(u8::from(node.double_border).to_string()));
    }
    let record = label.unwrap_or("").trim();
    let record = record
        .strip_prefix('{')
        .and_then(|inner| inner.strip_suffix('}'))
        .unwrap_or(record);
    match record.split_once('|').or_else(|| record.split_once('/')) {
        Some((name, output)) => (unescape(name), Some(unescape(output))),
        None => (node.id.clone(), label.map(unescape)),
    }
}

/// The inputs on an edge, each with its output in a Mealy machine.
fn transitions(label: &str, kind: Kind) -> Vec<(String, Option<String>)> {
    let mut found = Vec::new();
    for line in lines(label) {
        let listed = items(line);
        let one_each = listed.iter().all(|item| item.contains('/'));
        for part in if one_each { listed } else { vec![line] } {
            let (inputs, output) = match part.split_once('/').filter(|_| kind == Kind::Mealy) {
                Some((inputs, output)) => (inputs, Some(unescape(output))),
                None => (part, None),
            };
            found.extend(
                items(inputs)
                    .into_iter()
                    .map(|input| (unescape(input), output.clone())),
            );
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(text: &str) -> String {
        parse(text).unwrap_err().to_string()
    }

    #[test]
    fn reads_a_dfa_as_people_type_it() {
        let text = r#"digraph { node [shape=point] in; node [shape=doublecircle] 01;
            node [shape=circle]; in -> 00 -> 01 [label="a, b"]; 01 -> 01 [label="a\nc"] }"#;
        let expected = Machine::from_regex("[ab][ac]*", None).unwrap();
        let machine = parse(text).unwrap();
        assert_eq!(machine.counterexample(&expected).unwrap(), None);
        assert_eq!(machine.state_name(machine.start()), "00");
        assert_eq!(machine.state_name(2), "sink");
    }

    #[test]
    fn tells_the_kinds_apart() {
        let kind = |body: &str| {
            parse(&format!("digraph {{ {body}; __start0 -> p }}"))
                .unwrap()
                .kind()
        };
        assert_eq!(kind(r#"p -> p [label="f(a,b) / x, g / y"]"#), Kind::Mealy);
        assert_eq!(
            kind(r#"p [label="{ p | x }"]; p -> p [label=a]"#),
            Kind::Moore
        );
        assert_eq!(
            kind("p [label=x]; q [label=x]; p -> q [label=a]"),
            Kind::Moore
        );
        assert_eq!(kind("p -> q [label=a]"), Kind::Dfa);
    }

    #[test]
    fn faults_are_named() {
        assert!(fault("digraph {\n a -> \n}").starts_with("line 3: "));
        assert!(fault("digraph { a -> a [label=x] }").contains("no start state"));
        assert!(fault("digraph { __start0 -> a -> b }").contains("has no label"));
        assert!(fault("digraph { __start0 -> a -> {a b} [label=x] }").contains("two different"));
        assert!(fault(r#"digraph { __start0 -> a -> a [label="x:1"] }"#).contains("Markov"));
        assert!(fault(r#"digraph { comment="nerode 2 dfa" __start0 -> a }"#).contains("version 2"));
    }
}
