//! The textbook's style: circles from left to right, and each label beside its edge. Graphviz does
//! not keep other edges off such a label, so this suits short labels and few edges.

use super::diagram::{ACCEPTING_FILL, Diagram, Edge, FONT, Line, Node, or_black, plain};
use crate::format::dot::{Dot, START};

pub(super) fn draw(diagrams: &[Diagram], dot: &mut Dot) {
    let edges = diagrams.iter().flat_map(|diagram| &diagram.edges);
    let has_outputs = edges
        .flat_map(|edge| &edge.lines)
        .any(|line| line.output.is_some());
    dot.setting("rankdir", "LR");
    dot.setting("nodesep", if has_outputs { "0.6" } else { "0.35" });
    dot.setting("ranksep", "0.4");
    // Graphviz puts the first machine at the bottom, so they go in reverse.
    for (index, diagram) in diagrams.iter().rev().enumerate() {
        let ids = Ids::of_diagram(index);
        for (number, node) in diagram.nodes.iter().enumerate() {
            draw_node(node, &ids.node(number), dot);
        }
        draw_start(diagram, &ids, dot);
        for edge in &diagram.edges {
            draw_edge(edge, &ids, dot);
        }
    }
}

/// Keeps the ids of one diagram's nodes apart from those of another's.
pub(super) struct Ids(String);

impl Ids {
    pub(super) fn of_diagram(index: usize) -> Self {
        Self("_".repeat(index))
    }

    pub(super) fn node(&self, number: usize) -> String {
        format!("{}s{number}", self.0)
    }
}

pub(super) fn draw_start(diagram: &Diagram, ids: &Ids, dot: &mut Dot) {
    let start = format!("{}{START}", ids.0);
    let title = plain(&diagram.title, "");
    let attributes = [
        ("label", &*title),
        ("shape", "none"),
        ("width", "0"),
        ("height", "0"),
        FONT,
    ];
    dot.node(&start, &attributes);
    dot.edge(&start, &ids.node(diagram.start), &[("arrowsize", "0.8")]);
}

pub(super) fn draw_node(node: &Node, id: &str, dot: &mut Dot) {
    let (label, shape, style) = match &node.output {
        Some(output) => {
            let fields = [&node.name, output].map(|field| plain(field, "|{}<>"));
            (fields.join("|"), "record", "rounded")
        }
        None if node.is_accepting => (plain(&node.name, ""), "doublecircle", "filled"),
        None => (plain(&node.name, ""), "circle", "solid"),
    };
    let attributes = [
        ("label", &*label),
        ("shape", shape),
        ("style", style),
        ("margin", "0.04"),
        FONT,
        ("color", or_black(&node.colour)),
        ("fontcolor", or_black(&node.colour)),
        ("fillcolor", ACCEPTING_FILL),
    ];
    dot.node(id, &attributes);
}

pub(super) fn draw_edge(edge: &Edge, ids: &Ids, dot: &mut Dot) {
    let lines = Vec::from_iter(edge.lines.iter().map(Line::html));
    let attributes = [
        ("arrowsize", "0.8"),
        FONT,
        ("color", or_black(&edge.colour)),
        ("fontcolor", or_black(&edge.colour)),
        ("penwidth", &edge.pen_width()),
    ];
    dot.edge(&ids.node(edge.source), &ids.node(edge.target), &attributes);
    if !lines.is_empty() {
        // Without the padding, a label would touch its own edge.
        dot.label_last(&format!(
            r#"<table border="0" cellspacing="0" cellpadding="3"><tr><td>{}</td></tr></table>"#,
            lines.join("<br/>")
        ));
    }
}
