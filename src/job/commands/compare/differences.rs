//! The differences between two machines, as results give them and as pictures mark them.

use serde::Serialize;

use crate::error::Result;
use crate::job::comparison::Comparison;
use crate::machine::{Edit, Edits, Kind, Machine, shortlex};
use crate::monitor::Progress;
use crate::report::{Marks, OutputFormat, Panel};
use crate::word::{Symbol, Word};

/// One way in which two machines differ: two states to which one word leads, and there an output.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct DistinctDifference {
    /// A shortest word that shows it, with spaces between its symbols.
    pub word: String,
    /// Each machine's last output on that word.
    pub outputs: [String; 2],
    /// The index of the [`Change`] that makes it. `None` if the machines are too large to search.
    pub change: Option<usize>,
}

/// What a [`Change`] alters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    /// The output of a transition or of a state.
    Output,
    /// The state to which a transition leads.
    Target,
}

/// An output or a target that differs between two states that stand for each other.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Which of the two it is.
    pub kind: ChangeKind,
    /// The state's name in each machine.
    pub states: [String; 2],
    /// A shortest word that leads to them.
    pub after: String,
    /// The transition's input. `None` for a state's own output.
    pub input: Option<String>,
    /// The output in each machine, or the name of the target.
    pub values: [String; 2],
}

impl Change {
    fn of(edit: &Edit, machines: [&Machine; 2]) -> Self {
        let alphabet = machines[0].alphabet();
        let name = |machine: &Machine, word: &[Symbol]| {
            let state = machine.walk(machine.start(), word);
            machine.state_name(state).into_owned()
        };
        let through = [&edit.after[..], edit.input.as_slice()].concat();
        let (kind, values) = if edit.is_of_target {
            let targets = machines.map(|machine| name(machine, &through));
            (ChangeKind::Target, targets)
        } else {
            (ChangeKind::Output, last_outputs(machines, &through))
        };
        Self {
            kind,
            states: machines.map(|machine| name(machine, &edit.after)),
            after: alphabet.spell(&edit.after),
            input: edit.input.map(|input| alphabet.name(input).to_owned()),
            values,
        }
    }
}

fn last_outputs(machines: [&Machine; 2], word: &[Symbol]) -> [String; 2] {
    machines.map(|machine| machine.outputs().name(machine.label(word)).to_owned())
}

impl Comparison {
    pub(crate) fn edits(&self, progress: &Progress) -> Result<Edits> {
        let [first, second] = &self.machines;
        match (&self.word, &self.protocol) {
            (None, _) => Ok(Edits {
                list: Vec::new(),
                is_complete: true,
            }),
            (_, None) => first.edits(second, progress),
            (_, Some(protocol)) => {
                let second = second.within(protocol)?;
                let edits = first.within(protocol)?.edits(&second, progress)?;
                Ok(edits.joined_in(&self.machines))
            }
        }
    }

    pub(crate) fn changes(&self, edits: &Edits) -> Vec<Change> {
        let change = |edit| Change::of(edit, self.machines.each_ref());
        edits.list.iter().map(change).collect()
    }

    /// Shortest first.
    pub(crate) fn differences(&self, edits: &Edits) -> Vec<DistinctDifference> {
        let mut words: Vec<(&Word, Option<usize>)> = Vec::new();
        for (number, edit) in edits.list.iter().enumerate() {
            words.extend(edit.words.iter().map(|word| (word, Some(number))));
        }
        if words.is_empty() {
            words.extend(self.word.iter().map(|word| (word, None)));
        }
        words.sort_by_key(|&(word, _)| shortlex(word));
        let difference = |(word, change): (&Word, _)| DistinctDifference {
            word: self.machines[0].alphabet().spell(word),
            outputs: last_outputs(self.machines.each_ref(), word),
            change,
        };
        words.into_iter().map(difference).collect()
    }

    /// Both machines in one picture, with every difference marked.
    pub(crate) fn draw(&self, titles: [&str; 2], format: OutputFormat) -> Result<Vec<u8>> {
        self.draw_edits(&self.edits(&Progress::silent())?, titles, &[], format)
    }

    /// Draws the differences, without the loops whose outputs are `hidden`.
    pub(crate) fn draw_edits(
        &self,
        edits: &Edits,
        titles: [&str; 2],
        hidden: &[String],
        format: OutputFormat,
    ) -> Result<Vec<u8>> {
        let titles = [0, 1].map(|side| match (&self.word, &self.machines[side]) {
            (Some(word), machine) if machine.kind() == Kind::Dfa => format!(
                "{} {} {}",
                titles[side],
                ["rejects", "accepts"][machine.label(word) as usize],
                machine.alphabet().shown(word)
            ),
            _ => titles[side].to_owned(),
        });
        let panels = [0, 1].map(|side| Panel {
            machine: &self.machines[side],
            title: &titles[side],
            marks: Marks::of(&self.machines[side], edits, self.word.as_ref()),
            hidden,
        });
        format.draw(&panels)
    }
}
