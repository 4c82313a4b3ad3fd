//! Lays diagrams out in one style after another, until no label touches anything.

use super::diagram::{Diagram, Edge, FONT, Line};
use super::inline::Inline;
use super::{beside, geometry};
use crate::error::Result;
use crate::format::dot::Dot;
use crate::format::graphviz::Layout;

/// A label is long if it has a line of more characters than this, or more lines than that.
const LONG_LINE: usize = 16;
const MANY_LINES: usize = 3;
/// With more edges than this, long labels beside them make a picture too wide to read.
const MOST_LONG_EDGES: usize = 16;
/// With more edges than this, even short labels beside them are seldom clear, and to find that out
/// is slow.
const MOST_SHORT_EDGES: usize = 48;

#[derive(Debug, Clone, Copy)]
pub(super) enum Style {
    Beside,
    Inline(Inline),
}

/// A picture's DOT, and what Graphviz made of it.
pub(crate) struct Picture {
    pub(crate) source: String,
    pub(crate) layout: Layout,
}

impl Picture {
    pub(super) fn new(dot: Dot) -> Result<Self> {
        let source = dot.text();
        let layout = Layout::new(&source)?;
        Ok(Self { source, layout })
    }

    /// How many of its labels touch something.
    pub(super) fn overlaps(&self) -> Result<usize> {
        geometry::overlaps(&self.layout.json()?)
    }
}

/// The first picture without an overlap or, failing that, the one with the fewest. `blank` has the
/// settings that all share.
pub(super) fn clearest(diagrams: &[Diagram], blank: &Dot) -> Result<Picture> {
    let mut tried = Vec::new();
    for style in styles(diagrams) {
        let picture = style.picture(diagrams, blank.clone())?;
        match picture.overlaps()? {
            0 => return Ok(picture),
            overlaps => tried.push((overlaps, picture)),
        }
    }
    let best = tried.into_iter().min_by_key(|&(overlaps, _)| overlaps);
    Ok(best.expect("there are styles").1)
}

/// The styles to try, the most familiar first.
fn styles(diagrams: &[Diagram]) -> Vec<Style> {
    let is_long = |edge: &Edge| {
        edge.lines.len() > MANY_LINES || edge.lines.iter().any(|line| line.width() > LONG_LINE)
    };
    let has_long = diagrams.iter().any(|one| one.edges.iter().any(is_long));
    let most_edges = if has_long {
        MOST_LONG_EDGES
    } else {
        MOST_SHORT_EDGES
    };
    let are_small = diagrams.iter().all(|one| one.edges.len() <= most_edges);
    let inline = |is_downward, has_boxes, is_angular| {
        Style::Inline(Inline {
            is_downward,
            has_boxes,
            is_angular,
        })
    };
    let styles = [
        (Style::Beside, are_small),
        (inline(false, false, false), !has_long),
        (inline(has_long, true, false), true),
        (inline(has_long, true, true), true),
        (inline(!has_long, true, true), true),
    ];
    styles
        .into_iter()
        .filter_map(|(style, suits)| suits.then_some(style))
        .collect()
}

impl Style {
    pub(super) fn picture(self, diagrams: &[Diagram], mut dot: Dot) -> Result<Picture> {
        dot.setting("pad", "0.12");
        let mut notes = Vec::from_iter(diagrams.iter().flat_map(|one| &one.notes).map(Line::html));
        match self {
            Self::Beside => beside::draw(diagrams, &mut dot),
            Self::Inline(inline) => {
                inline.draw(diagrams, &mut dot);
                let has_loops = diagrams
                    .iter()
                    .any(|one| one.edges.iter().any(Edge::is_loop));
                if inline.has_boxes && has_loops {
                    notes.push("what is listed in a state's box stays in that state".to_owned());
                }
            }
        }
        caption(notes, &mut dot);
        Picture::new(dot)
    }
}

/// Writes lines of HTML below the picture, each once.
pub(super) fn caption(lines: Vec<String>, dot: &mut Dot) {
    let mut distinct = Vec::new();
    for line in lines {
        if !distinct.contains(&line) {
            distinct.push(line);
        }
    }
    if !distinct.is_empty() {
        dot.setting(FONT.0, FONT.1);
        dot.caption(&distinct.join("<br/>"));
    }
}
