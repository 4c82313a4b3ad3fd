//! Reading DFAs, Moore machines and Mealy machines from DOT.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::label::{lines, unescape};
use super::transitions::{Syntax, calls_stack, reads_stack};
use super::write::SINGLE_LABELS_VERSION;
use super::{dialects, flat};
use crate::error::{Result, ensure, error};
use crate::format::fst::SymbolTables;
use crate::format::graphviz::{self, Digraph, Edge, Node};
use crate::format::{check_version, epsilon};
use crate::machine::{Draft, EMPTY_OUTPUT, Kind, NO_OUTPUT, ParsedMachine, State};
use crate::word::Alphabet;

/// The inputs that stand for all which their state does not list, in any case.
const OTHERS: [&str; 4] = ["other", "others", "otherwise", "else"];

/// `kind` is what the user has said, if anything. `tables` serve only a graph that OpenFst drew.
pub(crate) fn parse(
    text: &str,
    kind: Option<Kind>,
    tables: &SymbolTables,
) -> Result<ParsedMachine> {
    let mut graph = flat::parse(text).map_or_else(|| graphviz::parse(text), Ok)?;
    if let Some(reading) = dialects::openfst(&graph, kind, tables) {
        return reading;
    }
    let (version, declared) = declaration(&graph.comment)?;
    let (translated, dialect_note) = match declared {
        None => dialects::translate(&mut graph)?.unzip(),
        Some(_) => (None, None),
    };
    let arrows = start_arrows(&graph);
    let starts = starts(&graph, &arrows)?;
    let markers: FxHashSet<usize> = arrows.iter().map(|arrow| arrow.from).collect();
    let states: Vec<(usize, &Node)> = graph
        .nodes
        .iter()
        .enumerate()
        .filter(|(index, _)| !markers.contains(index))
        .collect();
    let edges: Vec<&Edge> = graph
        .edges
        .iter()
        .filter(|edge| !markers.contains(&edge.from))
        .collect();
    let (kind, kind_note) = match declared.or(translated).or(kind) {
        Some(kind) => (kind, None),
        None => apparent_kind(&states, &edges)?,
    };
    // Only in a file of unknown origin must we guess what a label means.
    let is_foreign = declared.or(translated).is_none();
    let has_empty_moves = is_foreign
        && kind == Kind::Dfa
        && !epsilon::is_among_letters(edges.iter().map(|edge| edge.label.trim()));

    let mut draft = Draft::new(kind, Alphabet::default());
    let state_of = add_states(&states, graph.nodes.len(), kind, &mut draft)?;
    let syntax = match version {
        SINGLE_LABELS_VERSION => Syntax::Single,
        _ if is_foreign => Syntax::of(edges.iter().map(|edge| &edge.label[..])),
        _ => Syntax::Listed,
    };
    // Labels repeat in a large machine, so each is parsed once.
    let mut by_label = FxHashMap::default();
    for edge in &edges {
        if let Entry::Vacant(entry) = by_label.entry(&edge.label) {
            entry.insert(syntax.transitions(&edge.label, kind)?);
        }
    }
    let has_output = |edge: &&&Edge| {
        let mut outputs = by_label[&edge.label].iter().map(|(_, output)| output);
        is_foreign && outputs.any(|output| output.as_deref() != Some(NO_OUTPUT))
    };
    let live = FxHashSet::from_iter(edges.iter().filter(has_output).map(|edge| edge.from));
    for edge in &edges {
        let transitions = &by_label[&edge.label];
        ensure!(
            !transitions.is_empty(),
            "the edge from {:?} to {:?} has no label",
            graph.nodes[edge.from].id,
            graph.nodes[edge.to].id
        );
        let from = state_of[edge.from];
        let to = state_of[edge.to];
        for (input, output) in transitions {
            let output = output.as_deref().map(|output| match output {
                // A transition that somebody has drawn is not missing, unless it leads to a sink.
                NO_OUTPUT if live.contains(&edge.to) => EMPTY_OUTPUT,
                output => output,
            });
            if has_empty_moves && epsilon::is_spelling(input) {
                draft.add_empty_edge(from, to)?;
            } else {
                draft.add_edge(from, input, to, output)?;
            }
        }
    }
    let inputs = by_label.values().flatten().map(|(input, _)| input);
    let is_other = |input: &&String| OTHERS.iter().any(|it| it.eq_ignore_ascii_case(input));
    let other_note = match inputs.filter(is_other).min().filter(|_| is_foreign) {
        Some(other) if draft.spread(other)? => Some(format!(
            "an edge labelled {other:?} is also taken on each input that its state does not list"
        )),
        _ => None,
    };
    let starts: Vec<State> = starts.iter().map(|&node| state_of[node]).collect();
    let mut reading = draft.finish(&starts)?;

    reading.notes.extend(kind_note.map(str::to_owned));
    if arrows.is_empty() {
        let note = "no edge marks the start, so the bold node is taken for it";
        reading.notes.push(note.to_owned());
    }
    reading
        .notes
        .extend(dialect_note.into_iter().chain(other_note));
    if is_foreign {
        reading
            .notes
            .extend(note_on_sets(reading.machine.alphabet()));
    }
    Ok(reading)
}

/// A graph less the arrow that marks its start.
pub(crate) struct LabelledGraph {
    pub(crate) start: usize,
    /// The text that Graphviz would draw in each node. The start's marker has none.
    pub(crate) nodes: Vec<String>,
    /// The nodes that have a double border.
    pub(crate) accepting: Vec<usize>,
    /// Each source, target and label.
    pub(crate) edges: Vec<(usize, usize, String)>,
}

pub(crate) fn labelled_graph(text: &str) -> Result<LabelledGraph> {
    let graph = flat::parse(text).map_or_else(|| graphviz::parse(text), Ok)?;
    declaration(&graph.comment)?;
    let arrows = start_arrows(&graph);
    let [start] = starts(&graph, &arrows)?[..] else {
        return Err(error!("more than one start state is marked"));
    };
    let marker = arrows.first().map(|arrow| arrow.from);
    let text_of = |node: &Node| unescape(node.label.as_deref().unwrap_or(&node.id));
    let mut nodes = Vec::from_iter(graph.nodes.iter().map(text_of));
    if let Some(marker) = marker {
        nodes[marker].clear();
    }
    let edges = graph.edges.iter().filter(|edge| Some(edge.from) != marker);
    let edges = Vec::from_iter(edges.map(|edge| (edge.from, edge.to, edge.label.clone())));
    Ok(LabelledGraph {
        start,
        accepting: (0..nodes.len())
            .filter(|&node| graph.nodes[node].double_border)
            .collect(),
        nodes,
        edges,
    })
}

/// Adds `states`, each given with its index among the nodes. Returns the state of each node.
fn add_states(
    states: &[(usize, &Node)],
    node_count: usize,
    kind: Kind,
    draft: &mut Draft,
) -> Result<Vec<State>> {
    let mut state_of = vec![0; node_count];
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
    Ok(state_of)
}

/// A note, if a label looks like a formula or a range.
fn note_on_sets(inputs: &Alphabet) -> Option<String> {
    let is_set = |name: &&String| {
        let negated = name.strip_prefix(['~', '!', '¬']);
        let is_range = match name.trim_matches(['[', ']']).as_bytes() {
            [first, b'-', last] => first.is_ascii_alphanumeric() && first < last,
            _ => false,
        };
        is_range
            || negated.is_some_and(|rest| inputs.symbol(rest).is_some())
            || [" & ", " | ", " && ", " || "]
                .iter()
                .any(|sign| name.contains(sign))
    };
    let name = inputs.names().iter().find(is_set)?;
    Some(format!(
        "the label {name:?} is read as one symbol, and not as a formula or a range; list an edge's \
         symbols with commas"
    ))
}

/// The nodes that `arrows` point to or, with no arrow, a lone bold one.
fn starts(graph: &Digraph, arrows: &[&Edge]) -> Result<Vec<usize>> {
    let bold: Vec<usize> = (0..graph.nodes.len())
        .filter(|&node| graph.nodes[node].bold)
        .collect();
    match (arrows, &bold[..]) {
        ([], [_]) => Ok(bold),
        ([], _) => {
            Err(error!("no start state is marked")
                .with_help("add an edge such as `__start0 -> s0`"))
        }
        _ => Ok(arrows.iter().map(|arrow| arrow.to).collect()),
    }
}

/// The edges that mark a start: each leaves a node that is no state, and that nothing enters.
fn start_arrows(graph: &Digraph) -> Vec<&Edge> {
    let entered: FxHashSet<usize> = graph.edges.iter().map(|edge| edge.to).collect();
    let is_arrow = |edge: &&Edge| {
        let node = &graph.nodes[edge.from];
        let is_marker = node.id.starts_with("__start") || node.invisible;
        !entered.contains(&edge.from) && (is_marker || edge.label.trim().is_empty())
    };
    graph.edges.iter().filter(is_arrow).collect()
}

/// The version and the kind that our own files state, in a comment such as `nerode 1 dfa`.
fn declaration(comment: &str) -> Result<(u32, Option<Kind>)> {
    let ["nerode", version, kind] = comment.split(' ').collect::<Vec<_>>()[..] else {
        return Ok((0, None));
    };
    let version = version.parse().unwrap_or(0);
    check_version(version, SINGLE_LABELS_VERSION)?;
    Ok((version, serde_json::from_value(kind.into()).ok()))
}

/// The kind that the labels suggest, with a note if the file could be of another.
fn apparent_kind(
    states: &[(usize, &Node)],
    edges: &[&Edge],
) -> Result<(Kind, Option<&'static str>)> {
    let every_edge =
        |holds: fn(&str) -> bool| !edges.is_empty() && edges.iter().all(|edge| holds(&edge.label));
    ensure!(
        !every_edge(ends_in_probability),
        "edge labels end in a probability: this is a Markov model, not a deterministic machine"
    );
    let has_slashes = every_edge(|label| label.trim().len() > 1 && label.contains('/'));
    let accepts = states.iter().any(|(_, node)| node.double_border);
    // Such labels could also be a Mealy machine's, but then each has an output and no state accepts.
    let has_stack = every_edge(reads_stack) || edges.iter().any(|edge| calls_stack(&edge.label));
    if has_stack && (accepts || !has_slashes) {
        let error =
            error!("the labels work on a stack: this is a pushdown automaton, not a finite one");
        return Err(error.with_help("if it is finite after all, name its kind with --kind"));
    }
    let labels = || {
        states
            .iter()
            .map(|(_, node)| node.label.as_deref().unwrap_or(&node.id))
    };
    if labels().all(|label| label.contains(['|', '/'])) {
        Ok((Kind::Moore, None))
    } else if has_slashes {
        let note = "every label has a slash, so this is read as a Mealy machine, in which no state \
            accepts; --kind overrules that";
        Ok((Kind::Mealy, accepts.then_some(note)))
    } else if accepts {
        Ok((Kind::Dfa, None))
    } else if distinct(labels()) {
        let note = "no state accepts, so this is read as a DFA of the empty language; if the \
            nodes' labels are outputs, pass --kind moore";
        Ok((Kind::Dfa, Some(note)))
    } else {
        let note = "no state accepts and the nodes' labels repeat, so they are read as a Moore \
            machine's outputs; --kind overrules that";
        Ok((Kind::Moore, Some(note)))
    }
}

fn ends_in_probability(label: &str) -> bool {
    let number = label
        .rsplit_once(':')
        .and_then(|(_, tail)| tail.trim().parse().ok());
    number.is_some_and(|number: f64| number > 0.0 && number <= 1.0)
}

fn distinct<T: Eq + std::hash::Hash>(mut values: impl Iterator<Item = T>) -> bool {
    let mut seen = FxHashSet::default();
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::Machine;

    fn parse(text: &str) -> Result<Machine> {
        Ok(super::parse(text, None, &None)?.machine)
    }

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
    fn reads_empty_moves_and_the_wikis_html_labels() {
        let nfa =
            parse("digraph { q [peripheries=2]; __start0 -> p -> p [label=a]; p -> q [label=ε] }")
                .unwrap();
        assert_eq!(
            nfa.counterexample(&Machine::from_regex("a*", None).unwrap())
                .unwrap(),
            None
        );
        let mealy = parse("digraph { __start0 -> p; p -> p [label=<a | b<br />x/y>] }").unwrap();
        assert_eq!(mealy.answer(&[1, 0]), "x/y x/y");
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
        assert!(
            fault("digraph { __start0 -> a -> {a b} [label=\"x/y\"] }").contains("two different")
        );
        assert!(fault(r#"digraph { __start0 -> a -> a [label="x:1"] }"#).contains("Markov"));
        assert!(fault(r#"digraph { comment="nerode 3 dfa" __start0 -> a }"#).contains("version 3"));
    }
}
