//! States and labelled edges, as any kind of automaton can be drawn, and their text in Graphviz's
//! HTML.

use crate::format::dot::escape;
use crate::report::figure::label;

/// The Graphviz attribute that sets the font.
pub(super) const FONT: (&str, &str) = ("fontname", "Helvetica");
pub(super) const ACCEPTING_FILL: &str = "#e3eefa";
/// The greatest length of a text. The rest is cut.
const MOST_CHARACTERS: usize = 200;

/// One automaton in a picture. All text is plain, and a colour that is empty is black.
#[derive(Debug, Default)]
pub(crate) struct Diagram {
    /// Written at the start arrow.
    pub(crate) title: String,
    pub(crate) start: usize,
    pub(crate) nodes: Vec<Node>,
    /// The edges, of which at most one leads from one node to another.
    pub(crate) edges: Vec<Edge>,
    /// Written below the picture.
    pub(crate) notes: Vec<Line>,
}

#[derive(Debug, Default)]
pub(crate) struct Node {
    pub(crate) name: String,
    /// A second field, such as a Moore machine's output.
    pub(crate) output: Option<String>,
    pub(crate) is_accepting: bool,
    pub(crate) colour: String,
}

#[derive(Debug, Default)]
pub(crate) struct Edge {
    pub(crate) source: usize,
    pub(crate) target: usize,
    pub(crate) lines: Vec<Line>,
    /// The colour of the edge, and of the label's lines that have none of their own.
    pub(crate) colour: String,
    /// The edge's width in points, or 0 for the usual one.
    pub(crate) width: f64,
}

/// One line of a label or a caption.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Line {
    pub(crate) text: String,
    /// The output, which is written after a slash.
    pub(crate) output: Option<String>,
    pub(crate) colour: String,
}

impl Line {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    pub(super) fn coloured(self, colour: &str) -> Self {
        Self {
            colour: colour.to_owned(),
            ..self
        }
    }

    pub(super) fn width(&self) -> usize {
        self.to_string().chars().count()
    }

    pub(super) fn html(&self) -> String {
        html(&self.to_string(), &self.colour)
    }
}

impl std::fmt::Display for Line {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.output {
            Some(output) => write!(f, "{} / {output}", self.text),
            None => f.write_str(&self.text),
        }
    }
}

impl Edge {
    pub(super) fn is_loop(&self) -> bool {
        self.source == self.target
    }

    pub(super) fn pen_width(&self) -> String {
        if self.width > 0.0 { self.width } else { 1.0 }.to_string()
    }
}

pub(super) fn or_black(colour: &str) -> &str {
    if colour.is_empty() { "black" } else { colour }
}

/// `text` for a label that is not HTML, and in which the `reserved` characters have a meaning.
pub(super) fn plain(text: &str, reserved: &str) -> String {
    escape(&label(text, MOST_CHARACTERS), reserved)
}

/// `text` in `colour` or, if that is empty, in the colour around it.
pub(super) fn html(text: &str, colour: &str) -> String {
    let text = label(text, MOST_CHARACTERS).replace('\\', r"\\");
    let text = html_escape::encode_safe(if text.is_empty() { " " } else { &text });
    match colour {
        "" => text.into_owned(),
        _ => format!(r#"<font color="{colour}">{text}</font>"#),
    }
}
