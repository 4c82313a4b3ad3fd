//! JFLAP's XML: acceptors, Moore and Mealy machines from versions 6 and 7, and acceptors from 8.

use html_escape::encode_double_quoted_attribute as escape;
use roxmltree::{Document, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{epsilon, ring};
use crate::error::{Error, Result, ensure_limit, error};
use crate::machine::{Draft, EMPTY_OUTPUT, Kind, Machine, ParsedMachine, State};
use crate::word::Alphabet;

/// The XML reader recurses, and JFLAP's own files are under ten deep.
const MOST_DEPTH: usize = 100;

/// The attribute, which JFLAP ignores, of a label that is one symbol whatever it looks like.
const LITERAL: &str = "literal";

/// The margin round the drawing and the distance between states, in the pixels of JFLAP's canvas.
const MARGIN: f64 = 80.0;
const STATE_SPACING: f64 = 130.0;

pub(super) fn child<'a, 'b>(node: Node<'a, 'b>, name: &str) -> Option<Node<'a, 'b>> {
    node.children().find(|child| child.has_tag_name(name))
}

pub(super) fn text_of<'a>(node: Node<'a, '_>, name: &str) -> &'a str {
    child(node, name)
        .and_then(|child| child.text())
        .unwrap_or_default()
        .trim()
}

/// A state's id, which JFLAP 7 writes as an attribute or as text, and JFLAP 8 as an element.
pub(super) fn id<'a>(node: Node<'a, '_>) -> &'a str {
    node.attribute("id")
        .or(child(node, "id").unwrap_or(node).text())
        .unwrap_or_default()
        .trim()
}

/// In an acceptor, a label such as `[0-9]` stands for each character of its range.
fn symbols(label: &str, kind: Kind) -> Vec<String> {
    match label.chars().take(6).collect::<Vec<_>>()[..] {
        ['[', first @ '!'..='~', '-', last @ '!'..='~', ']']
            if kind == Kind::Dfa && first <= last =>
        {
            (first..=last).map(String::from).collect()
        }
        _ => vec![label.to_owned()],
    }
}

/// Fails if the XML is nested too deeply, before the parser can overflow the stack on it.
fn check_depth(text: &str) -> Result<()> {
    let mut depth = 0usize;
    let mut rest = text;
    while let Some((_, tag)) = rest.split_once('<') {
        let skipped = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>"), ("!", ">")]
            .into_iter()
            .find_map(|(open, close)| Some((tag.strip_prefix(open)?, close)));
        if let Some((inside, close)) = skipped {
            rest = inside.split_once(close).map_or("", |(_, after)| after);
            continue;
        }
        let mut quote = None;
        let is_end = |c: char| {
            if quote == Some(c) {
                quote = None;
            } else if quote.is_none() && matches!(c, '"' | '\'') {
                quote = Some(c);
            }
            c == '>' && quote.is_none()
        };
        let (tag, after) = tag.split_once(is_end).unwrap_or((tag, ""));
        rest = after;
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.ends_with('/') {
            depth += 1;
        }
        ensure_limit!(
            depth <= MOST_DEPTH,
            "the XML is nested more than {MOST_DEPTH} deep"
        );
    }
    Ok(())
}

/// The kind of machine that JFLAP calls `name`.
fn kind_named(name: &str) -> Result<Kind> {
    match name.to_lowercase().as_str() {
        "fa" | "fsa" => Ok(Kind::Dfa),
        "mealy" => Ok(Kind::Mealy),
        "moore" => Ok(Kind::Moore),
        "pda" => Err(error!(
            "this is a pushdown automaton (pda), not a finite one"
        )),
        "" => Err(error!("this XML is no JFLAP file: it has no <type>")),
        other => Err(error!(
            "this JFLAP file holds the type {other}, not a finite automaton"
        )),
    }
}

/// One of the parts into which JFLAP 8 divides a machine. Earlier versions have none.
fn part<'a, 'b>(root: Node<'a, 'b>, name: &str) -> Option<Node<'a, 'b>> {
    root.descendants()
        .find(|node| node.attribute("type") == Some(name))
}

/// The ids of the states that a [`part`] lists.
fn listed_ids<'a>(root: Node<'a, '_>, name: &str) -> FxHashSet<&'a str> {
    let nodes = part(root, name)
        .into_iter()
        .flat_map(|list| list.descendants());
    nodes
        .filter(|node| child(*node, "id").is_some())
        .map(id)
        .collect()
}

pub(super) fn at(node: Node, error: Error) -> Error {
    let position = node.document().text_pos_at(node.range().start);
    error.on_line(position.row as usize)
}

/// Adds every state to `draft`. Returns the number of each id, and the start states.
fn add_states<'a>(
    root: Node<'a, '_>,
    kind: Kind,
    draft: &mut Draft,
) -> Result<(FxHashMap<&'a str, State>, Vec<State>)> {
    let finals = listed_ids(root, "final_states");
    let initials = listed_ids(root, "start_state");
    let mut numbers = FxHashMap::default();
    let mut starts = Vec::new();
    let nodes = part(root, "state_set").unwrap_or(root).descendants();
    for state in nodes.filter(|node| node.has_tag_name("state")) {
        let id = id(state);
        let output = match (kind, text_of(state, "output")) {
            (Kind::Dfa, _) if child(state, "final").is_some() || finals.contains(id) => "1",
            (Kind::Dfa, _) => "0",
            (_, output) => output,
        };
        // JFLAP lets states share a name, or have none.
        let mut name = state
            .attribute("name")
            .unwrap_or(text_of(state, "name"))
            .to_owned();
        while name.is_empty() || draft.find(&name).is_some() {
            name = format!("{name}#{id}");
        }
        let number = draft
            .add_state(&name, Some(output))
            .map_err(|error| at(state, error))?;
        if numbers.insert(id, number).is_some() {
            return Err(at(state, error!("two states have the id {id:?}")));
        }
        if child(state, "initial").is_some() || initials.contains(id) {
            starts.push(number);
        }
    }
    Ok((numbers, starts))
}

/// Whether an acceptor's `ε` or `λ` reads nothing. It is a letter among other Greek ones, and in a
/// table that has each label once for each state.
fn has_empty_moves(edges: &[(Node, &str)], states: usize) -> bool {
    let labels = FxHashSet::from_iter(edges.iter().map(|&(_, label)| label));
    let cells = edges
        .iter()
        .map(|&(edge, label)| (child(edge, "from").map(id), label));
    let is_complete =
        edges.len() == states * labels.len() && FxHashSet::from_iter(cells).len() == edges.len();
    !is_complete && !epsilon::is_among_letters(labels.into_iter())
}

/// Adds to `draft` a transition like `edge` for each of `inputs`, or with none an ε-transition.
fn add_transitions(
    edge: Node,
    inputs: &[String],
    numbers: &FxHashMap<&str, State>,
    draft: &mut Draft,
) -> Result<()> {
    let end = |name| {
        let id = child(edge, name).map_or("", id);
        let missing = || error!("a transition goes {name} the state {id:?}, which does not exist");
        numbers.get(id).copied().ok_or_else(missing)
    };
    let from = end("from")?;
    let to = end("to")?;
    if inputs.is_empty() {
        return draft.add_empty_edge(from, to);
    }
    let output = text_of(edge, "transout");
    for input in inputs {
        draft.add_edge(from, input, to, Some(output))?;
    }
    Ok(())
}

pub(super) fn document(text: &str) -> Result<Document<'_>> {
    check_depth(text)?;
    Document::parse(text.trim_start()).map_err(|cause| match cause {
        roxmltree::Error::DtdDetected => {
            error!("the XML has a DTD, whose entities are not expanded: JFLAP writes none")
        }
        _ => Error::new(&cause).on_line(cause.pos().row as usize),
    })
}

pub(super) fn parse(text: &str) -> Result<ParsedMachine> {
    let document = document(text)?;
    let root = document.root_element();
    let version_8 = root.descendants().find(|node| node.has_attribute("mode"));
    let type_name = version_8.and_then(|node| node.attribute("type"));
    let kind = kind_named(type_name.unwrap_or(text_of(root, "type")))?;
    let declared = part(root, "input_alph")
        .into_iter()
        .flat_map(|list| list.children().filter(Node::is_element));
    let alphabet = Alphabet::new(declared.filter_map(|symbol| symbol.text()))?;

    let mut draft = Draft::new(kind, alphabet);
    let (numbers, starts) = add_states(root, kind, &mut draft)?;
    let label_tag = if version_8.is_some() { "input" } else { "read" };
    let is_edge = |node: &Node| node.has_tag_name("transition") || node.has_tag_name("fsa_trans");
    let edges = root.descendants().filter(is_edge);
    let edges = Vec::from_iter(edges.map(|edge| (edge, text_of(edge, label_tag))));
    let has_empty_moves = kind == Kind::Dfa && has_empty_moves(&edges, numbers.len());
    for (edge, label) in edges {
        let inputs = if child(edge, label_tag).is_some_and(|it| it.has_attribute(LITERAL)) {
            vec![label.to_owned()]
        } else if label.is_empty() || (has_empty_moves && epsilon::is_spelling(label)) {
            Vec::new()
        } else {
            symbols(label, kind)
        };
        add_transitions(edge, &inputs, &numbers, &mut draft).map_err(|error| at(edge, error))?;
    }
    let mut reading = draft.finish(&starts)?;
    let names = reading.machine.alphabet().names();
    if let Some(name) = names.iter().find(|name| name.chars().count() > 1) {
        reading.notes.push(format!(
            "each label, such as {name:?}, is read as one symbol; JFLAP itself would spell it \
             letter by letter"
        ));
    }
    Ok(reading)
}

/// One of `count` states on a circle. `marks` are its further elements, such as `<final/>`.
pub(super) fn state_element(state: State, count: usize, name: &str, marks: &str) -> String {
    let position = ring::position(state, count);
    let [x, y] = position.map(|unit| MARGIN + STATE_SPACING * (unit + ring::radius(count)));
    let name = escape(name);
    format!("\t\t<state id=\"{state}\" name=\"{name}\"><x>{x:.1}</x><y>{y:.1}</y>{marks}</state>\n")
}

/// A whole file, for an automaton of the type that JFLAP calls `name`.
pub(super) fn structure(name: &str, body: &str) -> String {
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"no\"?>\n\
         <structure>\n\t<type>{name}</type>\n\t<automaton>\n{body}\t</automaton>\n</structure>\n"
    )
}

pub(crate) fn write(machine: &Machine) -> String {
    let kind = machine.kind();
    let output_text = |output| match machine.outputs().name(output) {
        EMPTY_OUTPUT => "".into(),
        name => escape(name),
    };
    let states = machine.states().map(|state| {
        let initial = if state == machine.start() {
            "<initial/>"
        } else {
            ""
        };
        let output = match kind {
            Kind::Dfa if machine.state_output(state) == 1 => "<final/>".to_owned(),
            Kind::Moore => format!(
                "<output>{}</output>",
                output_text(machine.state_output(state))
            ),
            _ => String::new(),
        };
        let name = machine.state_name(state);
        state_element(
            state,
            machine.state_count(),
            &name,
            &format!("{initial}{output}"),
        )
    });
    let transitions = machine.transitions().map(|(from, input, to)| {
        let output = (kind != Kind::Dfa).then(|| {
            format!(
                "<transout>{}</transout>",
                output_text(machine.step_output(from, input))
            )
        });
        let name = machine.alphabet().name(input);
        let mark = if symbols(name, kind) == [name] {
            String::new()
        } else {
            format!(" {LITERAL}=\"true\"")
        };
        format!(
            "\t\t<transition><from>{from}</from><to>{to}</to>\
             <read{mark}>{}</read>{}</transition>\n",
            escape(name),
            output.unwrap_or_default()
        )
    });
    let name = if kind == Kind::Dfa { "fa" } else { kind.name() };
    structure(name, &String::from_iter(states.chain(transitions)))
}
