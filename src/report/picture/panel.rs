//! One machine in a picture, and which of its transitions are drawn.

use std::collections::BTreeSet;

use petgraph::visit::EdgeRef;

use super::diagram::Line;
use super::marks::Marks;
use crate::machine::{Kind, Machine, NO_OUTPUT, State};
use crate::word::Symbol;
use crate::wording::counted;

/// The most outputs of hidden loops that the caption names.
const MOST_NAMED: usize = 4;
/// A picture is crowded if more transitions than this enter its sink.
const MOST_INTO_SINK: usize = 12;

/// One machine in a picture.
pub(crate) struct Panel<'a> {
    pub(crate) machine: &'a Machine,
    /// Written at the start arrow.
    pub(crate) title: &'a str,
    pub(crate) marks: Marks,
    /// A loop is left out if one of these names its output, unless it is marked.
    pub(crate) hidden: &'a [String],
}

/// The transitions from one state to another that are drawn.
pub(super) struct Bundle {
    pub(super) source: State,
    pub(super) target: State,
    pub(super) inputs: Vec<Symbol>,
}

impl<'a> Panel<'a> {
    /// A panel with no title, and with nothing marked or hidden.
    pub(crate) fn plain(machine: &'a Machine) -> Self {
        Self {
            machine,
            title: "",
            marks: Marks::default(),
            hidden: &[],
        }
    }

    /// Whether a Mealy machine left this transition out.
    fn is_missing(&self, state: State, input: Symbol) -> bool {
        let machine = self.machine;
        machine.kind() == Kind::Mealy
            && machine.outputs().name(machine.step_output(state, input)) == NO_OUTPUT
    }

    fn hidden_loops(&self) -> BTreeSet<(State, Symbol)> {
        let outputs = self.machine.outputs();
        let named = Vec::from_iter(self.hidden.iter().map(|pattern| outputs.named_by(pattern)));
        let loops = self.machine.table().filter(|step| {
            step.source == step.target
                && named.iter().any(|is_named| is_named[step.output as usize])
                && self.marks.on_step(step.source, step.input).is_none()
                && !self.is_missing(step.source, step.input)
        });
        loops.map(|step| (step.source, step.input)).collect()
    }

    /// For each state, whether it is left out. A crowded picture of a DFA leaves out the states
    /// from which no word is accepted.
    fn hidden_sinks(&self) -> Vec<bool> {
        let machine = self.machine;
        let mut is_sink = vec![false; machine.state_count()];
        if machine.kind() == Kind::Dfa {
            let live = machine.live_states();
            let enters =
                |&(from, _, to): &(State, Symbol, State)| live[from as usize] && !live[to as usize];
            if machine.transitions().filter(enters).count() > MOST_INTO_SINK {
                is_sink = live.iter().map(|is_live| !is_live).collect();
            }
        }
        is_sink
    }

    /// The edges to draw. Hidden loops are left out, and so are unmarked transitions that are
    /// missing or enter a hidden sink.
    pub(super) fn bundles(&self) -> Vec<Bundle> {
        let hidden = self.hidden_loops();
        let is_sink = self.hidden_sinks();
        let (graph, _) = self.machine.graph();
        let bundles = graph.edge_references().map(|edge| {
            let [source, target] = [edge.source(), edge.target()].map(|node| node.index() as State);
            let is_drawn = |&input: &Symbol| {
                self.marks.on_step(source, input).is_some()
                    || !(is_sink[target as usize]
                        || self.is_missing(source, input)
                        || hidden.contains(&(source, input)))
            };
            Bundle {
                source,
                target,
                inputs: edge.weight().iter().copied().filter(is_drawn).collect(),
            }
        });
        bundles.filter(|bundle| !bundle.inputs.is_empty()).collect()
    }

    /// What the marks mean, and what is hidden.
    pub(super) fn notes(&self) -> Vec<Line> {
        let mut notes = self.marks.key();
        let hidden = self.hidden_loops();
        let output = |&(state, input)| self.machine.step_output(state, input);
        let outputs = BTreeSet::from_iter(hidden.iter().map(output));
        if !outputs.is_empty() {
            let names = outputs
                .iter()
                .map(|&output| self.machine.outputs().name(output));
            let mut names = Vec::from_iter(names.take(MOST_NAMED)).join(", ");
            if outputs.len() > MOST_NAMED {
                names += &format!(" and {} more", outputs.len() - MOST_NAMED);
            }
            let place = match self.title {
                "" => String::new(),
                title => format!(" in {title}"),
            };
            let loops = counted(hidden.len(), "loop");
            notes.push(Line::new(format!(
                "hidden{place}: {loops} with the output {names}"
            )));
        }
        if self.hidden_sinks().contains(&true) {
            notes.push(Line::new(
                "not drawn: the rejecting sink, to which all other inputs lead",
            ));
        }
        notes
    }
}
