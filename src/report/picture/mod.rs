//! Pictures of machines, laid out by Graphviz. The machines' size chooses the style.

mod beside;
mod diagram;
mod edge_label;
mod geometry;
mod inline;
mod labelled;
mod layout;
mod marks;
mod panel;
mod springs;
#[cfg(test)]
mod tests;

pub(crate) use diagram::{Diagram, Edge, Line, Node};
pub(super) use layout::Picture;
pub(crate) use marks::Marks;
pub(crate) use panel::Panel;

use crate::error::{ErrorKind, Result, ensure_limit, error};
use crate::format::dot::Dot;
use crate::machine::Machine;

/// The time to lay out labelled edges grows steeply with the states, and with the edges that are no
/// loops. A machine with more of either is drawn by springs.
const MOST_LABELLED_STATES: usize = 64;
const MOST_LABELLED_EDGES: usize = 200;
const MOST_STATES: usize = 500;
const MOST_EDGES: usize = 15_000;

pub(crate) fn check_drawable(machine: &Machine) -> Result<()> {
    if machine.state_count() <= MOST_STATES && machine.graph().0.edge_count() <= MOST_EDGES {
        return Ok(());
    }
    let error = error!(
        "this machine of {} states is too large to draw: the limit is {MOST_STATES} states and \
         {MOST_EDGES} edges",
        machine.state_count()
    );
    Err(error
        .of_kind(ErrorKind::Limit)
        .with_help("Graphviz's sfdp can lay out its DOT file"))
}

impl Diagram {
    /// Whether it is small enough to be drawn.
    pub(crate) fn fits(&self) -> bool {
        let edges = self.edges.iter().filter(|edge| !edge.is_loop());
        self.nodes.len() <= MOST_LABELLED_STATES && edges.count() <= MOST_LABELLED_EDGES
    }
}

impl Picture {
    /// Draws the machines side by side. The picture's DOT is meant for the eye, and not for other
    /// tools to read as a machine.
    pub(super) fn of_machines(panels: &[Panel], dots_per_inch: Option<u32>) -> Result<Self> {
        for panel in panels {
            check_drawable(panel.machine)?;
        }
        let is_small = |panel: &Panel| panel.machine.state_count() <= MOST_LABELLED_STATES;
        if panels.iter().all(is_small) {
            let diagrams = Vec::from_iter(panels.iter().map(labelled::diagram));
            if diagrams.iter().all(Diagram::fits) {
                return Self::of_diagrams(&diagrams, dots_per_inch);
            }
        }
        let mut dot = blank(dots_per_inch);
        springs::draw(panels, &mut dot);
        Self::new(dot)
    }

    pub(super) fn of_diagrams(diagrams: &[Diagram], dots_per_inch: Option<u32>) -> Result<Self> {
        ensure_limit!(
            diagrams.iter().all(Diagram::fits),
            "this is too large to draw with labels: the limit is {MOST_LABELLED_STATES} states and \
             {MOST_LABELLED_EDGES} edges between them"
        );
        layout::clearest(diagrams, &blank(dots_per_inch))
    }
}

fn blank(dots_per_inch: Option<u32>) -> Dot {
    let mut dot = Dot::default();
    if let Some(dots_per_inch) = dots_per_inch {
        dot.setting("dpi", &dots_per_inch.to_string());
        // A picture of more than 25 inches is scaled down, to bound its pixels.
        dot.setting("size", "25,25");
    }
    dot
}
