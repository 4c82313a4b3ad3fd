//! What is marked in a machine that is drawn beside another.

use rustc_hash::FxHashMap;

use super::diagram::Line;
use crate::machine::{Edits, Kind, Machine, State};
use crate::word::{Symbol, Word};

/// A kind of mark. Where a place has both, the later variant wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark {
    /// A difference shows here.
    Effect,
    /// The output or the target here is not the other machine's.
    Change,
}

impl Mark {
    pub(super) fn colour(self) -> &'static str {
        match self {
            Self::Effect => "#8e44ad",
            Self::Change => "#d55e00",
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Marks(FxHashMap<(State, Option<Symbol>), Mark>);

impl Marks {
    /// Marks each edit, and the end of each of its words. Unless the machine is Mealy, the whole
    /// path of `counterexample` is marked too.
    pub(crate) fn of(machine: &Machine, edits: &Edits, counterexample: Option<&Word>) -> Self {
        let is_mealy = machine.kind() == Kind::Mealy;
        let end = |word: &[Symbol]| machine.walk(machine.start(), word);
        let mut marks = FxHashMap::default();
        let words = edits.list.iter().flat_map(|edit| &edit.words);
        for word in words.chain(counterexample) {
            let place = match word.split_last() {
                Some((&last, before)) if is_mealy => (end(before), Some(last)),
                _ => (end(word), None),
            };
            marks.insert(place, Mark::Effect);
        }
        if let Some(word) = counterexample.filter(|_| !is_mealy) {
            for (state, &input) in machine.path(word).zip(word) {
                marks.insert((state, Some(input)), Mark::Effect);
            }
        }
        for edit in &edits.list {
            marks.insert((end(&edit.after), edit.input), Mark::Change);
        }
        Self(marks)
    }

    pub(super) fn on_state(&self, state: State) -> Option<Mark> {
        self.0.get(&(state, None)).copied()
    }

    pub(super) fn on_step(&self, state: State, input: Symbol) -> Option<Mark> {
        self.0.get(&(state, Some(input))).copied()
    }

    /// The strongest mark on any of these transitions.
    pub(super) fn on_edge(&self, state: State, inputs: &[Symbol]) -> Option<Mark> {
        let marks = inputs.iter().map(|&input| self.on_step(state, input));
        marks.max().flatten()
    }

    /// What the colours that it uses mean.
    pub(super) fn key(&self) -> Vec<Line> {
        let meanings = [
            (Mark::Change, "orange: the output or the target differs"),
            (Mark::Effect, "purple: where that shows in the outputs"),
        ];
        let used = meanings
            .iter()
            .filter(|(mark, _)| self.0.values().any(|used| used == mark));
        used.map(|&(mark, text)| Line::new(text).coloured(mark.colour()))
            .collect()
    }
}
