//! The machine under search: a class for each symbol, and a target for each state and class.

use crate::machine::Machine;
use crate::word::Symbol;

/// A state fits in a byte, with one value to spare.
pub(super) const MOST_STATES: usize = 255;
pub(super) const MOST_CLASSES: usize = 128;

/// A complete machine with no outputs: those follow from the words that reach each state.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Table {
    pub(super) start: u8,
    /// One row for each state, and one column for each class.
    pub(super) next: Vec<u8>,
    /// The class of each symbol.
    pub(super) class_of: Vec<u8>,
    /// How many symbols each class has. A move may leave a class with none.
    pub(super) sizes: Vec<u8>,
    pub(super) states: usize,
}

impl Clone for Table {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    #[inline]
    fn clone_from(&mut self, other: &Self) {
        (self.start, self.states) = (other.start, other.states);
        self.next.clone_from(&other.next);
        self.class_of.clone_from(&other.class_of);
        self.sizes.clone_from(&other.sizes);
    }
}

impl Table {
    /// The machine of one state. Classes are numbered from 0, with no gap.
    pub(super) fn one_state(class_of: Vec<u8>) -> Self {
        let classes = class_of
            .iter()
            .max()
            .map_or(1, |&last| usize::from(last) + 1);
        let mut sizes = vec![0; classes];
        for &class in &class_of {
            sizes[usize::from(class)] += 1;
        }
        Self {
            start: 0,
            next: vec![0; classes],
            class_of,
            sizes,
            states: 1,
        }
    }

    /// The machine that remembers the class of the last symbol, and goes to a sink where none of
    /// `words` has that class before the next. `self` gives the classes.
    pub(super) fn of_pairs<'a>(&self, words: impl Iterator<Item = &'a [u8]>) -> Self {
        let classes = self.classes();
        let (start, sink) = (classes as u8, classes as u8 + 1);
        let mut table = Self {
            start,
            states: classes + 2,
            next: vec![sink; (classes + 2) * classes],
            ..self.clone()
        };
        for word in words {
            word.iter().fold(start, |state, &symbol| {
                let (cell, class) = (
                    table.cell(state, symbol),
                    self.class_of[usize::from(symbol)],
                );
                table.next[cell] = class;
                class
            });
        }
        table
    }

    /// `machine` over the search's symbols, of which `originals` gives each one's own. `None` if it
    /// is too large.
    pub(super) fn of_machine(machine: &Machine, originals: &[Symbol]) -> Option<Self> {
        let (class_of, classes) = machine.classes_among(originals);
        if machine.state_count() > MOST_STATES || classes.len() > MOST_CLASSES {
            return None;
        }
        let row = |state| {
            classes
                .iter()
                .map(move |&symbol| machine.next(state, symbol) as u8)
        };
        Some(Self {
            start: machine.start() as u8,
            next: machine.states().flat_map(row).collect(),
            states: machine.state_count(),
            ..Self::one_state(class_of.into_iter().map(|class| class as u8).collect())
        })
    }

    #[inline]
    pub(super) fn classes(&self) -> usize {
        self.sizes.len()
    }

    #[inline]
    pub(super) fn row(&self, state: u8) -> &[u8] {
        &self.next[usize::from(state) * self.classes()..][..self.classes()]
    }

    #[inline]
    pub(super) fn row_mut(&mut self, state: u8) -> &mut [u8] {
        let classes = self.classes();
        &mut self.next[usize::from(state) * classes..][..classes]
    }

    #[inline]
    pub(super) fn step(&self, state: u8, symbol: u8) -> u8 {
        self.next[self.cell(state, symbol)]
    }

    #[inline]
    pub(super) fn cell(&self, state: u8, symbol: u8) -> usize {
        usize::from(state) * self.classes() + usize::from(self.class_of[usize::from(symbol)])
    }

    /// Each state with its target on `class`.
    #[inline]
    pub(super) fn column_mut(&mut self, class: usize) -> impl Iterator<Item = (u8, &mut u8)> {
        let classes = self.classes();
        (0..=u8::MAX).zip(self.next[class..].iter_mut().step_by(classes))
    }

    /// Adds a state with the row of `like` or, with none, a state that loops on every class.
    pub(super) fn add_state(&mut self, like: Option<u8>) -> u8 {
        let (state, classes) = (self.states as u8, self.classes());
        match like.map(|like| usize::from(like) * classes) {
            Some(first) => self.next.extend_from_within(first..first + classes),
            None => self.next.resize(self.next.len() + classes, state),
        }
        self.states += 1;
        state
    }

    /// Adds a class with no symbol, and with the column of `like`.
    pub(super) fn add_class(&mut self, like: usize) -> usize {
        let classes = self.classes();
        self.next.resize(self.next.len() + self.states, 0);
        for state in (0..self.states).rev() {
            let (old, new) = (state * classes, state * (classes + 1));
            self.next[new + classes] = self.next[old + like];
            self.next.copy_within(old..old + classes, new);
        }
        self.sizes.push(0);
        classes
    }

    pub(super) fn assign(&mut self, symbol: usize, class: usize) {
        self.sizes[usize::from(self.class_of[symbol])] -= 1;
        self.sizes[class] += 1;
        self.class_of[symbol] = class as u8;
    }

    /// Becomes `other` without its empty classes and unreachable states, with the states numbered
    /// breadth first.
    #[inline(always)]
    pub(super) fn tidy_from(&mut self, other: &Self) {
        const UNSEEN: u8 = u8::MAX;
        self.class_of.clone_from(&other.class_of);
        self.sizes.clone_from(&other.sizes);
        while let Some(empty) = self.sizes.iter().position(|&size| size == 0) {
            self.sizes.remove(empty);
            for class in &mut self.class_of {
                *class -= u8::from(usize::from(*class) > empty);
            }
        }
        let mut number = [UNSEEN; 256];
        let mut order = [other.start; 256];
        number[usize::from(other.start)] = 0;
        self.next.resize(other.next.len() + 1, 0);
        let (mut done, mut found, mut cell) = (0, 1_u8, 0);
        while done < found {
            for (&target, &size) in other.row(order[usize::from(done)]).iter().zip(&other.sizes) {
                // This has no branch, since none could be predicted.
                let known = &mut number[usize::from(target)];
                let is_new = (*known == UNSEEN) & (size > 0);
                *known = std::hint::select_unpredictable(is_new, found, *known);
                order[usize::from(found)] = target;
                found += u8::from(is_new);
                self.next[cell] = *known;
                cell += usize::from(size > 0);
            }
            done += 1;
        }
        self.next.truncate(cell);
        (self.start, self.states) = (0, found.into());
    }
}
