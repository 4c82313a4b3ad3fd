//! A pushdown automaton as a file or a picture.

use std::collections::BTreeMap;
use std::path::Path;

use super::OutputFormat;
use super::picture::{Diagram, Edge, Line, Node};
use crate::any_machine::MachineClass;
use crate::error::Result;
use crate::format::file;
use crate::format::pushdown::textbook::{NOTHING, Textbook};
use crate::format::pushdown::{dot, grammar, jflap, json};
use crate::pushdown::Pushdown;

/// The most input symbols that share a line of a label.
const SYMBOLS_A_LINE: usize = 10;
const LEGEND: &str = "read, popped / pushed, with the top first; Z is the bottom, and ε is nothing";

fn or_nothing(text: &str) -> &str {
    if text.is_empty() { NOTHING } else { text }
}

/// Moves that differ only in the symbol that they read share a line.
fn diagram(pushdown: &Pushdown) -> Diagram {
    let Textbook { states, moves } = Textbook::of(pushdown);
    let mut labels = BTreeMap::<_, Vec<(_, Vec<&str>)>>::new();
    for step in &moves {
        let lines = labels.entry((step.from, step.to)).or_default();
        let stack = [&step.pop, &step.push].map(|text| or_nothing(text));
        let input = step
            .input
            .map_or(NOTHING, |input| pushdown.alphabet().name(input));
        let has_room = |line: &&mut (_, Vec<_>)| line.0 == stack && line.1.len() < SYMBOLS_A_LINE;
        match lines.iter_mut().find(has_room) {
            Some((_, inputs)) => inputs.push(input),
            None => lines.push((stack, vec![input])),
        }
    }
    let line = |([pop, push], inputs): ([&str; 2], Vec<&str>)| Line {
        output: Some(push.to_owned()),
        ..Line::new(format!("{}, {pop}", inputs.join(" ")))
    };
    let edges = labels.into_iter().map(|((from, to), lines)| Edge {
        source: from as usize,
        target: to as usize,
        lines: lines.into_iter().map(line).collect(),
        ..Edge::default()
    });
    let nodes = states.into_iter().map(|(name, is_accepting)| Node {
        name,
        is_accepting,
        ..Node::default()
    });
    Diagram {
        nodes: nodes.collect(),
        edges: edges.collect(),
        notes: vec![Line::new(LEGEND)],
        ..Diagram::default()
    }
}

impl Pushdown {
    /// What a file of that format would hold.
    pub fn to_bytes(&self, format: OutputFormat) -> Result<Vec<u8>> {
        MachineClass::Pushdown.check(format)?;
        let text = match format {
            OutputFormat::Json => json::write(self),
            OutputFormat::Jflap => jflap::write(self),
            OutputFormat::Dot => dot::write(self),
            OutputFormat::Grammar => grammar::write(self)?,
            _ => return format.draw_diagrams(&[diagram(self)]),
        };
        Ok(text.into_bytes())
    }

    /// Writes it atomically, as the extension says: `.json`, `.dot`, `.jff` (JFLAP), `.toml` (a
    /// context-free grammar), `.svg`, `.png` or `.pdf`. AALpy reads the DOT of a visibly pushdown
    /// automaton.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        file::write(
            path.as_ref(),
            self.to_bytes(OutputFormat::of(path.as_ref())?)?,
        )
    }
}
