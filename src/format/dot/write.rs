//! Writing DOT that AALpy loads: a label on every node, and one edge per symbol and line.

use graphviz_rust::dot_structures::{
    Attribute, Edge, EdgeTy, Graph, Id, Node, NodeId, Stmt, Vertex,
};
use graphviz_rust::printer::{DotPrinter, PrinterContext};

use super::label::{escape, items, quoted};
use crate::choice::choices;
use crate::machine::{Kind, Machine, State};

/// The invisible node whose edge marks the start state.
pub(crate) const START: &str = "__start0";
/// The version of the format, which the graph's comment states.
pub(crate) const VERSION: u32 = 1;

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
    let mut dot = Dot::default();
    dot.setting("comment", &format!("nerode {VERSION} {kind}"));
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
        let reserved = if items(name).len() > 1 { "/," } else { "/" };
        let mut label = escape(name, reserved);
        if machine.kind() == Kind::Mealy {
            let output = machine.outputs().name(machine.step_output(source, input));
            label = format!("{label}{slash}{}", escape(output, "/"));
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
            let [name, output] = [&name, output].map(|field| escape(field, "|{}<>/"));
            (format!("{name}|{output}"), "record")
        }
        Kind::Dfa if machine.state_output(state) == 1 => (escape(&name, ""), "doublecircle"),
        Kind::Dfa | Kind::Mealy => (escape(&name, ""), "circle"),
    }
}

/// A digraph under construction. Values must have been through [`escape`].
#[derive(Clone, Default)]
pub(crate) struct Dot(Vec<Stmt>);

impl Dot {
    pub(crate) fn setting(&mut self, key: &str, value: &str) {
        self.0.push(Stmt::Attribute(attribute(&(key, value))));
    }

    /// The graph's label, in Graphviz's HTML. Text in it must have been escaped as HTML is.
    pub(crate) fn caption(&mut self, html: &str) {
        self.0.push(Stmt::Attribute(html_label(html)));
    }

    /// Gives such a label to the node or edge that was added last.
    pub(crate) fn label_last(&mut self, html: &str) {
        if let Some(Stmt::Node(Node { attributes, .. }) | Stmt::Edge(Edge { attributes, .. })) =
            self.0.last_mut()
            && !html.is_empty()
        {
            attributes.push(html_label(html));
        }
    }

    pub(crate) fn node(&mut self, id: &str, attributes: &[(&str, &str)]) {
        let attributes = attributes.iter().map(attribute).collect();
        self.0.push(Stmt::Node(Node::new(plain_id(id), attributes)));
    }

    pub(crate) fn edge(&mut self, from: &str, to: &str, attributes: &[(&str, &str)]) {
        self.0.push(Stmt::Edge(Edge {
            ty: EdgeTy::Pair(Vertex::N(plain_id(from)), Vertex::N(plain_id(to))),
            attributes: attributes.iter().map(attribute).collect(),
        }));
    }

    pub(crate) fn text(self) -> String {
        let graph = Graph::DiGraph {
            id: Id::Plain("machine".into()),
            strict: false,
            stmts: self.0,
        };
        graph.print(PrinterContext::default().with_semi()) + "\n"
    }
}

fn html_label(html: &str) -> Attribute {
    Attribute(Id::Plain("label".into()), Id::Html(format!("<{html}>")))
}

fn plain_id(id: &str) -> NodeId {
    NodeId(Id::Plain(id.to_owned()), None)
}

fn attribute(&(key, value): &(&str, &str)) -> Attribute {
    let value = if key == "shape" {
        Id::Plain(value.to_owned())
    } else {
        Id::Escaped(quoted(value))
    };
    Attribute(Id::Plain(key.to_owned()), value)
}
