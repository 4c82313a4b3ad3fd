//! A probabilistic automaton as a file or a picture.

use std::collections::{BTreeMap, BinaryHeap};
use std::path::Path;

use super::OutputFormat;
use super::picture::{Diagram, Edge, Line, Node};
use crate::any_machine::MachineClass;
use crate::error::Result;
use crate::format::file;
use crate::format::probabilistic::{aalpy, json, prism};
use crate::machine::State;
use crate::probabilistic::{Branch, MarkovChain, ProbabilisticAutomaton};
use crate::wording::counted;

/// A transition is hidden if a session takes it less often than this, on average.
pub(crate) const USUALLY_HIDDEN: f64 = 0.001;
/// It is faint if a session takes it less often than this.
const FAINT: f64 = 0.02;
const GREY: &str = "#a0a0a0";
/// More would not be read.
const MOST_STATES: usize = 40;
const MOST_TRANSITIONS: usize = 100;

/// Two digits that matter, or three where that tells it from 1.
fn rounded(probability: f64) -> String {
    let is_near_one = (0.995..1.0).contains(&probability);
    let decimals = if is_near_one {
        3.0
    } else {
        1.0 - probability.log10().floor()
    };
    let text = format!("{probability:.*}", decimals as usize);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// The transitions to draw, each with how often a session takes it. They grow from the start, the
/// busiest first, so that each can be reached.
fn busiest(
    automaton: &ProbabilisticAutomaton,
    least: f64,
) -> (Vec<State>, Vec<(State, Branch, f64)>) {
    let occupancy = automaton.occupancy();
    let waiting = |state: State| {
        let branches = automaton.rows[state as usize].branches.iter().enumerate();
        let visits = occupancy[state as usize];
        // Numbers that are not negative are in the order of their bits.
        branches.map(move |(place, branch)| ((visits * branch.probability).to_bits(), state, place))
    };
    let mut states = vec![0];
    let mut shown = Vec::new();
    let mut heap = BinaryHeap::from_iter(waiting(0));
    while let Some((flow, source, place)) = heap.pop() {
        let flow = f64::from_bits(flow);
        if flow < least || shown.len() == MOST_TRANSITIONS {
            break;
        }
        let branch = automaton.rows[source as usize].branches[place];
        if !states.contains(&branch.target) {
            if states.len() == MOST_STATES {
                continue;
            }
            states.push(branch.target);
            heap.extend(waiting(branch.target));
        }
        shown.push((source, branch, flow));
    }
    states.sort_unstable();
    (states, shown)
}

fn diagram(automaton: &ProbabilisticAutomaton, least: f64) -> Diagram {
    let (states, shown) = busiest(automaton, least);
    let place = |state: State| states.partition_point(|&other| other < state);
    let colour = |flow: f64| if flow < FAINT { GREY } else { "black" }.to_owned();
    let mut edges = BTreeMap::<_, (f64, Vec<Line>)>::new();
    let mut inflows = vec![0.0; states.len()];
    inflows[0] = 1.0;
    for &(source, branch, flow) in &shown {
        let (total, lines) = edges
            .entry((place(source), place(branch.target)))
            .or_default();
        let event = automaton.events.name(branch.event);
        *total += flow;
        inflows[place(branch.target)] += flow;
        lines.push(Line {
            colour: colour(flow),
            ..Line::new(format!("{event}: {}", rounded(branch.probability)))
        });
    }
    let nodes = states.iter().zip(inflows).map(|(&state, inflow)| {
        let end = automaton.rows[state as usize].end;
        Node {
            name: format!("q{state}"),
            output: (end > 0.0).then(|| format!("end: {}", rounded(end))),
            is_accepting: false,
            colour: colour(inflow),
        }
    });
    let edges = edges
        .into_iter()
        .map(|((source, target), (flow, lines))| Edge {
            source,
            target,
            lines,
            colour: colour(flow),
            width: 0.5 + 1.5 * flow.min(1.0).sqrt(),
        });
    let mut notes = Vec::new();
    if shown.iter().any(|&(.., flow)| flow < FAINT) {
        let times = FAINT * 100.0;
        notes.push(Line::new(format!(
            "grey: taken less than {times} times in 100 sessions"
        )));
    }
    let hidden = automaton.transitions().count() - shown.len();
    if hidden > 0 {
        notes.push(Line::new(format!(
            "hidden: {} and {}",
            counted(hidden, "rarer transition"),
            counted(automaton.state_count() - states.len(), "state")
        )));
    }
    Diagram {
        nodes: nodes.collect(),
        edges: edges.collect(),
        notes,
        ..Diagram::default()
    }
}

impl OutputFormat {
    /// A picture hides the transitions that a session takes less often than `least`.
    pub(crate) fn render_automaton(
        self,
        automaton: &ProbabilisticAutomaton,
        least: f64,
    ) -> Result<Vec<u8>> {
        MachineClass::Probabilistic.check(self)?;
        let text = match self {
            Self::Json => json::write(automaton),
            Self::Dot => aalpy::write(&MarkovChain::checked(automaton)?)?,
            Self::Prism => prism::write(&MarkovChain::checked(automaton)?),
            _ => return self.draw_diagrams(&[diagram(automaton, least)]),
        };
        Ok(text.into_bytes())
    }
}

impl ProbabilisticAutomaton {
    /// What a file of that format would hold. JSON keeps everything. DOT is a Markov chain for
    /// AALpy, and PRISM a `dtmc`. In a picture, rare transitions are faint or hidden.
    pub fn to_bytes(&self, format: OutputFormat) -> Result<Vec<u8>> {
        format.render_automaton(self, USUALLY_HIDDEN)
    }

    /// Writes it atomically, as the extension says: `.json`, `.dot`, `.prism`, `.svg`, `.png` or
    /// `.pdf`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        file::write(
            path.as_ref(),
            self.to_bytes(OutputFormat::of(path.as_ref())?)?,
        )
    }
}
