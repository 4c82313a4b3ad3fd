//! Classes of symbols: those that a machine treats alike, and how a set of them is written.

use super::{Kind, Machine, numbered};
use crate::word::{Alphabet, Symbol};

/// The fewest consecutive characters that are written as a range.
const LEAST_RANGE: usize = 3;

impl Machine {
    /// The class of each input, and the first input of each class. Two inputs share a class if, from
    /// every state, they have the same target and output.
    pub(crate) fn classes(&self) -> (Vec<u32>, Vec<Symbol>) {
        self.classes_among(&Vec::from_iter(self.inputs.symbols()))
    }

    /// The class of each of `inputs`, and the first of them in each class.
    pub(crate) fn classes_among(&self, inputs: &[Symbol]) -> (Vec<u32>, Vec<Symbol>) {
        let column = |&input: &Symbol| {
            let step = |state| (self.next(state, input), self.step_output(state, input));
            Vec::from_iter(self.states().map(step))
        };
        let (classes, count) = numbered(inputs.iter().map(column));
        let mut firsts = Vec::with_capacity(count);
        for (&input, &class) in inputs.iter().zip(&classes) {
            if class as usize == firsts.len() {
                firsts.push(input);
            }
        }
        (classes, firsts)
    }

    /// From a machine that reads classes, the one that reads their `members`.
    pub(crate) fn of_members(&self, members: &Alphabet, class_of: &[Symbol]) -> Self {
        let cells = || {
            self.states()
                .flat_map(|state| class_of.iter().map(move |&class| (state, class)))
        };
        let next = cells()
            .map(|(state, class)| self.next(state, class))
            .collect();
        let emit = match self.kind {
            Kind::Mealy => cells()
                .map(|(state, class)| self.step_output(state, class))
                .collect(),
            Kind::Dfa | Kind::Moore => self.emit.clone(),
        };
        Self {
            start: self.start,
            ..Self::from_table(self.kind, members.clone(), self.outputs.clone(), next, emit)
        }
    }
}

impl Alphabet {
    /// `symbols` as ranges of characters, each with its first and last, in order. `None` unless every
    /// name in the alphabet is one character. Only letters and digits make ranges, since few people
    /// know what lies between two signs.
    pub(crate) fn ranges(&self, symbols: &[Symbol]) -> Option<Vec<[char; 2]>> {
        let all: Vec<char> = self
            .names()
            .iter()
            .map(|name| name.parse().ok())
            .collect::<Option<_>>()?;
        let mut characters = Vec::from_iter(symbols.iter().map(|&symbol| all[symbol as usize]));
        characters.sort_unstable();
        let follows = |a: &char, b: &char| {
            *a as u32 + 1 == *b as u32 && a.is_alphanumeric() && b.is_alphanumeric()
        };
        let mut ranges = Vec::new();
        for run in characters.chunk_by(follows) {
            match run {
                [first, .., last] if run.len() >= LEAST_RANGE => ranges.push([*first, *last]),
                _ => ranges.extend(run.iter().map(|&one| [one, one])),
            }
        }
        Some(ranges)
    }
}
