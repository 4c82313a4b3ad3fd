//! Writing DOT that AALpy loads: a label on every node, and one edge per symbol and line.

use std::fmt::Write;

use super::label::{escape, items};
use crate::choice::choices;
use crate::machine::{Kind, Machine, State};

/// The invisible node whose edge marks the start state.
pub(crate) const START: &str = "__start0";
/// The version of the format, which the graph's comment states.
pub(crate) const VERSION: u32 = 1;
/// In this version a label is never a list. It is written only where one would be taken for that.
pub(super) const SINGLE_LABELS_VERSION: u32 = 2;
const END_OF_LIST: &str = "];\n";

choices! {
    /// Whose way of writing outputs a DOT file follows.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum Dialect {
        /// `in/out` on edges, `name|out` on nodes
        #[default]
        Aalpy = "aalpy",
        /// `in / out` on edges, `name / out` on nodes
        Learnlib = "learnlib" | "automatalib",
        /// The Automata Wiki's: `in/out` on edges, `{ name | out }` on nodes
        Wiki = "wiki" | "automata-wiki",
    }
}

pub(crate) fn write(machine: &Machine, dialect: Dialect) -> String {
    let kind = machine.kind().name();
    let slash = if dialect == Dialect::Learnlib {
        " / "
    } else {
        "/"
    };
    let is_mealy = machine.kind() == Kind::Mealy;
    let is_like_list = |name: &String| items(name).len() > 1;
    let mut outputs = machine.outputs().names().iter().filter(|_| is_mealy);
    let has_lists = machine.alphabet().names().iter().any(is_like_list)
        || outputs.any(|name| name.contains(',') && name.contains('/'));
    let version = if has_lists {
        SINGLE_LABELS_VERSION
    } else {
        VERSION
    };
    let mut dot = Dot::default();
    dot.setting("comment", &format!("nerode {version} {kind}"));
    dot.setting("rankdir", "LR");
    for state in machine.states() {
        let (label, shape) = match (node_label(machine, state), dialect) {
            ((label, "record"), Dialect::Learnlib) => (label.replace('|', slash), "circle"),
            ((label, "record"), Dialect::Wiki) => {
                (format!("{{ {} }}", label.replace('|', " | ")), "record")
            }
            (node, _) => node,
        };
        dot.node(&node_id(state), &[("label", &label), ("shape", shape)]);
    }
    for (source, input, target) in machine.transitions() {
        let name = machine.alphabet().name(input);
        let mut label = escape(name, if is_mealy { "/" } else { "" });
        if is_mealy {
            let output = machine.outputs().name(machine.step_output(source, input));
            label = format!("{label}{slash}{}", escape(output, ""));
        }
        dot.edge(&node_id(source), &node_id(target), &[("label", &label)]);
    }
    dot.node(START, &[("label", ""), ("shape", "none")]);
    dot.edge(START, &node_id(machine.start()), &[("label", "")]);
    dot.text()
}

pub(crate) fn node_id(state: State) -> String {
    format!("s{state}")
}

/// The label and shape of a state's node.
fn node_label(machine: &Machine, state: State) -> (String, &'static str) {
    let name = machine.state_name(state);
    match machine.kind() {
        Kind::Moore => {
            let output = machine.outputs().name(machine.state_output(state));
            let [name, output] = [escape(&name, "|{}<>/"), escape(output, "|{}<>")];
            (format!("{name}|{output}"), "record")
        }
        Kind::Dfa if machine.state_output(state) == 1 => (escape(&name, ""), "doublecircle"),
        Kind::Dfa | Kind::Mealy => (escape(&name, ""), "circle"),
    }
}

/// A digraph under construction. Values must have been through [`escape`].
#[derive(Clone, Default)]
pub(crate) struct Dot(String);

impl Dot {
    pub(crate) fn setting(&mut self, key: &str, value: &str) {
        let _ = writeln!(self.0, "  {key}=\"{value}\";");
    }

    /// The graph's label, in Graphviz's HTML. Text in it must have been escaped as HTML is.
    pub(crate) fn caption(&mut self, html: &str) {
        let _ = writeln!(self.0, "  label=<{html}>;");
    }

    /// Gives such a label to the node or edge that was added last.
    pub(crate) fn label_last(&mut self, html: &str) {
        if self.0.ends_with(END_OF_LIST) && !html.is_empty() {
            self.0.truncate(self.0.len() - END_OF_LIST.len());
            let _ = write!(self.0, " label=<{html}>{END_OF_LIST}");
        }
    }

    pub(crate) fn node(&mut self, id: &str, attributes: &[(&str, &str)]) {
        let _ = write!(self.0, "  {id}");
        self.list(attributes);
    }

    pub(crate) fn edge(&mut self, from: &str, to: &str, attributes: &[(&str, &str)]) {
        let _ = write!(self.0, "  {from} -> {to} ");
        self.list(attributes);
    }

    /// Ends a statement with its attributes, all on its line.
    fn list(&mut self, attributes: &[(&str, &str)]) {
        self.0.push('[');
        for (place, &(key, value)) in attributes.iter().enumerate() {
            let gap = if place > 0 { " " } else { "" };
            let quote = if key == "shape" { "" } else { "\"" };
            self.0.extend([gap, key, "=", quote, value, quote]);
        }
        self.0.push_str(END_OF_LIST);
    }

    pub(crate) fn text(mut self) -> String {
        self.0.insert_str(0, "digraph machine {\n");
        self.0 + "}\n"
    }
}
