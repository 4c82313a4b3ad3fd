//! A transducer as a file or a picture.

use std::collections::BTreeMap;
use std::path::Path;

use super::OutputFormat;
use super::picture::{Diagram, Edge, Line, Node, Picture};
use crate::any_machine::MachineClass;
use crate::error::Result;
use crate::format::transducer::{att, json};
use crate::format::{file, symbol_table};
use crate::transducer::{Step, Transducer};

/// The most rules that a picture lists on one edge, or below a machine of one state.
const MOST_LINES: usize = 40;

fn lines(texts: Vec<String>) -> Vec<Line> {
    let hidden = texts.len().saturating_sub(MOST_LINES);
    let more = (hidden > 0).then(|| format!("… and {hidden} more; `nerode info` lists all"));
    texts
        .into_iter()
        .take(MOST_LINES)
        .chain(more)
        .map(Line::new)
        .collect()
}

/// A machine with a formula is drawn as one state, since the formula says more than its table.
fn diagram(transducer: &Transducer) -> Diagram {
    let node = |name: String| Node {
        name,
        ..Node::default()
    };
    let mut notes = vec![Line::new(transducer.shape())];
    let mut labels = BTreeMap::<_, Vec<String>>::new();
    let mut nodes = vec![node("c".to_owned())];
    if transducer.formula().is_some() {
        labels.insert((0, 0), transducer.listing());
    } else {
        let halted = transducer.state_count();
        nodes = Vec::from_iter((0..halted).map(|state| node(format!("q{state}"))));
        nodes.push(Node {
            is_accepting: true,
            ..node("halt".to_owned())
        });
        for (source, rules) in transducer.states.iter().enumerate() {
            for rule in rules {
                let halts = rule.action.step == Step::Halt;
                let target = if halts {
                    halted
                } else {
                    rule.action.next as usize
                };
                labels
                    .entry((source, target))
                    .or_default()
                    .push(transducer.rule_name(rule));
            }
        }
        notes.push(Line::new("read / written, where ε is nothing"));
        if transducer.rules().any(|rule| !rule.context.is_empty()) {
            notes.push(Line::new(
                "the first rule that fits applies; -1 is the symbol to the left",
            ));
        }
    }
    let edge = |((source, target), texts)| Edge {
        source,
        target,
        lines: lines(texts),
        ..Edge::default()
    };
    Diagram {
        edges: labels.into_iter().map(edge).collect(),
        nodes,
        notes,
        ..Diagram::default()
    }
}

impl OutputFormat {
    /// AT&T text gets its symbol table beside it.
    pub(crate) fn save_transducer(self, transducer: &Transducer, path: &Path) -> Result<()> {
        if self != Self::Att {
            return file::write(path, transducer.to_bytes(self)?);
        }
        let (text, labels) = att::write(transducer)?;
        file::check_writable(path)?;
        symbol_table::write_labels_beside(path, &labels)?;
        file::write(path, text)
    }
}

impl Transducer {
    /// What a file of that format would hold: JSON, AT&T text, a picture or its DOT.
    pub fn to_bytes(&self, format: OutputFormat) -> Result<Vec<u8>> {
        MachineClass::Transducer.check(format)?;
        match format {
            OutputFormat::Json => Ok(json::write(self).into_bytes()),
            OutputFormat::Att => Ok(att::write(self)?.0.into_bytes()),
            OutputFormat::Dot => {
                let picture = Picture::of_diagrams(&[diagram(self)], None)?;
                Ok(picture.source.into_bytes())
            }
            _ => format.draw_diagrams(&[diagram(self)]),
        }
    }

    /// Writes it atomically, as the extension says: `.json`, `.att`, `.dot`, `.svg`, `.png` or
    /// `.pdf`. Only JSON can be read again. Beside `f.att` goes OpenFst's symbol table, `f.att.syms`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        OutputFormat::of(path.as_ref())?.save_transducer(self, path.as_ref())
    }
}
