//! The style in which each label is a node on its edge, so that Graphviz leads all other edges
//! round it. A state's loops may be listed in its box.

use std::collections::VecDeque;

use super::beside::{self, Ids};
use super::diagram::{ACCEPTING_FILL, Diagram, Edge, FONT, Line, Node, html, or_black};
use crate::format::dot::Dot;

const OUTPUT_COLOUR: &str = "#00609a";
const LABEL_FILL: &str = "#f2f2f2";
const STATE_FILL: &str = "#fff8e1";
/// A line that is longer than this has its output on the next line.
const LINE_WIDTH: usize = 28;

#[derive(Debug, Clone, Copy)]
pub(super) struct Inline {
    /// Long labels take less room from top to bottom than from left to right.
    pub(super) is_downward: bool,
    pub(super) has_boxes: bool,
    /// Straight pieces keep to their lanes where curves do not.
    pub(super) is_angular: bool,
}

impl Inline {
    pub(super) fn draw(self, diagrams: &[Diagram], dot: &mut Dot) {
        dot.setting("rankdir", if self.is_downward { "TB" } else { "LR" });
        dot.setting("nodesep", "0.2");
        dot.setting("ranksep", if self.has_boxes { "0.45" } else { "0.25" });
        if self.is_angular {
            dot.setting("splines", "polyline");
        }
        let mut diagrams = Vec::from_iter(diagrams);
        if !self.is_downward {
            // Graphviz puts the first machine at the bottom.
            diagrams.reverse();
        }
        for (index, diagram) in diagrams.into_iter().enumerate() {
            self.draw_diagram(diagram, &Ids::of_diagram(index), dot);
        }
    }

    fn draw_diagram(self, diagram: &Diagram, ids: &Ids, dot: &mut Dot) {
        for (number, node) in diagram.nodes.iter().enumerate() {
            if self.has_boxes {
                let mut edges = diagram.edges.iter();
                let stay = edges.find(|edge| edge.is_loop() && edge.source == number);
                draw_box(node, stay, &ids.node(number), dot);
            } else {
                beside::draw_node(node, &ids.node(number), dot);
            }
        }
        beside::draw_start(diagram, ids, dot);
        let places = breadth_first_places(diagram);
        for edge in &diagram.edges {
            if !edge.is_loop() {
                let is_backward = places[edge.target] < places[edge.source];
                self.draw_edge(edge, is_backward, ids, dot);
            } else if !self.has_boxes {
                beside::draw_edge(edge, ids, dot);
            }
        }
    }

    /// An edge that leads back is given to Graphviz the other way round. Left to break the cycles
    /// itself, it would put some labels beyond both of their states.
    fn draw_edge(self, edge: &Edge, is_backward: bool, ids: &Ids, dot: &mut Dot) {
        let (source, target) = (ids.node(edge.source), ids.node(edge.target));
        let label = format!("{source}_{target}");
        let colour = or_black(&edge.colour);
        let attributes = [
            ("shape", "box"),
            ("style", "filled,rounded"),
            ("color", LABEL_FILL),
            ("fontcolor", colour),
            ("margin", "0.06,0.03"),
            ("width", "0"),
            ("height", "0"),
            FONT,
        ];
        dot.node(&label, &attributes);
        dot.label_last(&listed(edge));
        let halves = if is_backward {
            [(&target, &label, "back"), (&label, &source, "none")]
        } else {
            [(&source, &label, "none"), (&label, &target, "forward")]
        };
        for (from, to, direction) in halves {
            let attributes = [
                ("dir", direction),
                ("color", colour),
                ("penwidth", &edge.pen_width()),
                ("arrowsize", if self.has_boxes { "1" } else { "0.8" }),
            ];
            dot.edge(from, to, &attributes);
        }
    }
}

fn draw_box(node: &Node, stay: Option<&Edge>, id: &str, dot: &mut Dot) {
    let name = Line {
        output: node.output.clone(),
        ..Line::new(&node.name)
    };
    let heading = format!(r#"<font point-size="20"><b>{}</b></font>"#, name.html());
    let (borders, fill) = if node.is_accepting {
        ("2", ACCEPTING_FILL)
    } else {
        ("1", STATE_FILL)
    };
    let attributes = [
        ("shape", "box"),
        ("style", "filled,rounded"),
        ("peripheries", borders),
        ("penwidth", "2"),
        ("margin", "0.14,0.08"),
        ("fillcolor", fill),
        ("color", or_black(&node.colour)),
        ("fontcolor", or_black(&node.colour)),
        FONT,
    ];
    dot.node(id, &attributes);
    dot.label_last(&format!(
        "{heading}<br/>{}",
        stay.map(listed).unwrap_or_default()
    ));
}

/// The lines of a label, flush left, with the outputs in a colour of their own.
fn listed(edge: &Edge) -> String {
    const BREAK: &str = r#"<br align="left"/>"#;
    let row = |line: &Line| {
        let colour = match &*line.colour {
            "" => &edge.colour,
            other => other,
        };
        let is_long = line.width() > LINE_WIDTH;
        let is_split = is_long || colour.is_empty();
        let Some(output) = line.output.as_ref().filter(|_| is_split) else {
            return html(&line.to_string(), colour) + BREAK;
        };
        let text = html(&line.text, colour);
        let colour = if colour.is_empty() {
            OUTPUT_COLOUR
        } else {
            colour
        };
        if is_long {
            text + BREAK + &html(&format!("   / {output}"), colour) + BREAK
        } else {
            text + &html(&format!(" / {output}"), colour) + BREAK
        }
    };
    edge.lines.iter().map(row).collect()
}

/// Each node's place in a search from the start. Those that it does not reach come last.
fn breadth_first_places(diagram: &Diagram) -> Vec<usize> {
    let count = diagram.nodes.len();
    let mut places = Vec::from_iter(count..2 * count);
    let mut queue = VecDeque::from([diagram.start]);
    let mut met = 0;
    while let Some(node) = queue.pop_front() {
        if places[node] >= count {
            places[node] = met;
            met += 1;
            let exits = diagram.edges.iter().filter(|edge| edge.source == node);
            queue.extend(exits.map(|edge| edge.target));
        }
    }
    places
}
