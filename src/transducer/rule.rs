//! A transducer's rules: when each applies, and what it does.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::frame::Cell;
use crate::machine::State;
use crate::word::Symbol;

/// A set of cells, in ascending order.
pub(crate) type Class = Vec<Cell>;

/// The furthest that a rule looks from its head.
pub(crate) const REACH: isize = 4;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Rule {
    /// The cells under the head to which it applies.
    pub(crate) reads: Class,
    /// What must also hold of the cells nearby.
    pub(crate) context: Vec<Condition>,
    pub(crate) action: Action,
}

/// A test of the cell that lies `offset` places after the head, in reading order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Condition {
    pub(crate) offset: isize,
    pub(crate) test: Test,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Test {
    In(Class),
    /// Passes if the cell equals the one under the head or, with `false`, if it differs.
    Same(bool),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Action {
    pub(crate) writes: Vec<Write>,
    pub(crate) step: Step,
    /// The next state. It is 0 after a halt.
    pub(crate) next: State,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Write {
    Symbol(Symbol),
    /// The symbol under the head: that of the first operand with 0, and of the second with 1.
    Copy(usize),
    /// Takes back the last symbol that was written, if there is one.
    Erase,
}

/// How the head moves, in reading order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Step {
    Forward,
    Back,
    Halt,
}

impl Rule {
    /// A rule for each different action in `row`, which has a place for each cell. The rule that
    /// reads the most cells comes last.
    pub(crate) fn all_of(row: &[Option<Action>]) -> Vec<Self> {
        let mut classes = FxHashMap::<&Action, Class>::default();
        for (cell, action) in (0..).zip(row) {
            if let Some(action) = action {
                classes.entry(action).or_default().push(cell);
            }
        }
        let mut rules = Vec::from_iter(classes.into_iter().map(|(action, reads)| Self {
            reads,
            context: Vec::new(),
            action: action.clone(),
        }));
        rules.sort_by_key(|rule| (rule.reads.len(), rule.reads[0]));
        rules
    }
}

impl Test {
    /// Whether `cell` passes, when `own` is under the head.
    #[inline]
    pub(crate) fn passes(&self, cell: Cell, under_head: Cell) -> bool {
        match self {
            Self::In(class) => class.binary_search(&cell).is_ok(),
            Self::Same(wanted) => (cell == under_head) == *wanted,
        }
    }
}

impl Condition {
    /// Whether it holds with the head on `cells[place]`. An end mark repeats for ever.
    #[inline]
    pub(crate) fn holds(&self, cells: &[Cell], place: usize) -> bool {
        let other = place.saturating_add_signed(self.offset);
        (self.test).passes(cells[other.min(cells.len() - 1)], cells[place])
    }
}

impl Action {
    /// An action of a single pass, which halts on the end mark and nowhere else.
    pub(crate) fn in_one_pass(writes: Vec<Write>, next: State, is_at_end: bool) -> Self {
        let (step, next) = match is_at_end {
            true => (Step::Halt, 0),
            false => (Step::Forward, next),
        };
        Self { writes, step, next }
    }
}

impl Write {
    /// The symbol that this adds to the answer, when the symbols `own` are under the head.
    #[inline]
    pub(crate) fn symbol(self, under_head: [Option<Symbol>; 2]) -> Option<Symbol> {
        match self {
            Self::Symbol(symbol) => Some(symbol),
            Self::Copy(operand) => under_head[operand],
            Self::Erase => None,
        }
    }

    /// The writes that give `piece`, with a copy wherever it has one of the symbols `own`.
    pub(crate) fn copying(piece: &[Symbol], under_head: [Option<Symbol>; 2]) -> Vec<Self> {
        let write = |&symbol| match under_head.iter().position(|&it| it == Some(symbol)) {
            Some(operand) => Self::Copy(operand),
            None => Self::Symbol(symbol),
        };
        piece.iter().map(write).collect()
    }
}
