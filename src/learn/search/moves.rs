//! Random changes to a machine.

use rand::Rng as _;

use super::table::{MOST_CLASSES, Table};
use crate::random::Rng;

/// Where a move acts: a state, the symbol that is read there, and the symbol after that.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) state: u8,
    pub(super) symbol: u8,
    pub(super) following: u8,
}

/// A number below `bound`, which is far too small for the bias to matter.
#[inline(always)]
pub(super) fn below(rng: &mut Rng, bound: usize) -> usize {
    (((rng.next_u64() >> 32) * bound as u64) >> 32) as usize
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Move {
    /// One transition gets another target.
    Redirect,
    /// One transition leads to a copy of its target, in which one transition is changed.
    CloneTarget,
    /// One transition leads to a copy of the states near its target, or of all that follow it.
    CloneRegion,
    /// A new state is put on a transition, so that it takes one more symbol to get there.
    Lengthen,
    /// A new state is put before a state, and waits there for one class.
    Wait,
    /// One transition leads to a new state that is never left.
    AddSink,
    /// All that leads to one state leads to another.
    MergeStates,
    /// The transitions of a row that share a target get another.
    RedirectRow,
    /// A row becomes like another, but for one transition.
    CopyRow,
    /// The transitions of a column that share a target get another.
    RedirectColumn,
    /// A whole column loops, or leads to one state.
    FillColumn,
    /// One symbol joins another class.
    Reassign,
    /// All the symbols of a class join another.
    MergeClasses,
    /// The machine starts in another state, or in a new one.
    Restart,
}

/// Each move, as often as it is to be drawn.
pub(super) fn mix() -> Vec<Move> {
    let weights = [
        (Move::Redirect, 20),
        (Move::CloneTarget, 16),
        (Move::CloneRegion, 8),
        (Move::Lengthen, 12),
        (Move::Wait, 4),
        (Move::AddSink, 3),
        (Move::MergeStates, 10),
        (Move::RedirectRow, 6),
        (Move::CopyRow, 4),
        (Move::RedirectColumn, 5),
        (Move::FillColumn, 3),
        (Move::Reassign, 12),
        (Move::MergeClasses, 2),
        (Move::Restart, 2),
    ];
    weights
        .into_iter()
        .flat_map(|(kind, weight)| std::iter::repeat_n(kind, weight))
        .collect()
}

/// The most states that one move adds.
pub(super) const MOST_NEW_STATES: usize = 12;

pub(super) struct Mover<'a> {
    pub(super) table: &'a mut Table,
    pub(super) rng: &'a mut Rng,
}

impl Mover<'_> {
    fn one_in(&mut self, times: usize) -> bool {
        below(self.rng, times) == 0
    }

    fn any_state(&mut self) -> u8 {
        below(self.rng, self.table.states) as u8
    }

    fn any_class(&mut self) -> usize {
        below(self.rng, self.table.classes())
    }

    /// The class of `symbol`, which now and then is first given one of its own.
    fn class(&mut self, symbol: u8) -> usize {
        let class = usize::from(self.table.class_of[usize::from(symbol)]);
        let can_split = self.table.sizes[class] > 1 && self.table.classes() < MOST_CLASSES;
        if !can_split || !self.one_in(4) {
            return class;
        }
        let fresh = self.table.add_class(class);
        self.table.assign(symbol.into(), fresh);
        fresh
    }

    /// A target for a transition: its own state, where another in its row or column leads, or any.
    fn target(&mut self, state: u8, class: usize) -> u8 {
        let (other_state, other_class) = (self.any_state(), self.any_class());
        match below(self.rng, 8) {
            0 => state,
            1 => self.table.row(state)[other_class],
            2 | 3 => self.table.row(other_state)[class],
            _ => other_state,
        }
    }

    /// A new state like `state`, whose self-loops either lead back to that or stay loops.
    fn copy_of(&mut self, state: u8) -> u8 {
        let copy = self.table.add_state(Some(state));
        match below(self.rng, 3) {
            0 => replace(self.table.row_mut(copy), state, copy),
            1 => self.keep_idle_classes(state, copy),
            _ => {}
        }
        copy
    }

    /// Copies some of the states that `entry` leads to, the nearest first, with the transitions
    /// among them. States that are never left are not copied.
    fn copy_of_region(&mut self, entry: u8) -> u8 {
        let first = self.table.states;
        let most = 2 + below(self.rng, first.min(MOST_NEW_STATES - 1));
        let mut originals = [entry; MOST_NEW_STATES];
        self.table.add_state(Some(entry));
        let mut cell = first * self.table.classes();
        while let Some(&target) = self.table.next.get(cell) {
            let copied = self.table.states - first;
            if let Some(at) = originals[..copied]
                .iter()
                .position(|&state| state == target)
            {
                self.table.next[cell] = (first + at) as u8;
            } else if copied < most && self.table.row(target).iter().any(|&to| to != target) {
                originals[copied] = target;
                self.table.next[cell] = self.table.add_state(Some(target));
            }
            cell += 1;
        }
        first as u8
    }

    /// Has `copy` loop on the classes on which both `state` and one other state loop.
    fn keep_idle_classes(&mut self, state: u8, copy: u8) {
        let other = self.any_state();
        for class in 0..self.table.classes() {
            if [state, other]
                .iter()
                .all(|&at| self.table.row(at)[class] == at)
            {
                self.table.row_mut(copy)[class] = copy;
            }
        }
    }

    pub(super) fn make(
        &mut self,
        kind: Move,
        Place {
            state,
            symbol,
            following,
        }: Place,
    ) {
        let class = match kind {
            Move::MergeStates | Move::Reassign | Move::MergeClasses | Move::Restart => {
                usize::from(self.table.class_of[usize::from(symbol)])
            }
            _ => self.class(symbol),
        };
        let old = self.table.row(state)[class];
        match kind {
            Move::Redirect => self.table.row_mut(state)[class] = self.target(state, class),
            Move::CloneTarget => {
                let copy = self.copy_of(old);
                match below(self.rng, 6) {
                    0 => replace(self.table.row_mut(state), old, copy),
                    1 => self.redirect_column(class, old, copy),
                    _ => self.table.row_mut(state)[class] = copy,
                }
                let changed = self.class(following);
                self.table.row_mut(copy)[changed] = match below(self.rng, 8) {
                    0 => return,
                    1 => self.table.add_state(None),
                    _ => self.target(copy, changed),
                };
            }
            Move::CloneRegion => {
                let copy = self.copy_of_region(old);
                match below(self.rng, 4) {
                    0 => replace(self.table.row_mut(state), old, copy),
                    _ => self.table.row_mut(state)[class] = copy,
                }
            }
            Move::Lengthen => {
                let like = if self.one_in(4) {
                    self.any_state()
                } else {
                    state
                };
                let between = self.copy_of(like);
                let onward = self.class(following);
                if self.one_in(2) {
                    self.table.row_mut(between)[class] = self.target(between, class);
                }
                self.table.row_mut(between)[onward] = old;
                self.table.row_mut(state)[class] = between;
            }
            Move::Wait => {
                let waiting = self.table.states as u8;
                let row = self.table.row(state).to_vec();
                replace(&mut self.table.next, state, waiting);
                self.table.row_mut(state).copy_from_slice(&row);
                self.table.add_state(None);
                self.table.row_mut(waiting)[class] = state;
                replace(std::slice::from_mut(&mut self.table.start), state, waiting);
            }
            Move::AddSink => {
                let sink = self.table.add_state(None);
                match below(self.rng, 4) {
                    0 => replace(self.table.row_mut(state), old, sink),
                    _ => self.table.row_mut(state)[class] = sink,
                }
            }
            Move::MergeStates => {
                let (gone, kept) = match below(self.rng, 4) {
                    0 => (state, old),
                    1 => (old, state),
                    _ => (self.any_state(), self.any_state()),
                };
                replace(&mut self.table.next, gone, kept);
                replace(std::slice::from_mut(&mut self.table.start), gone, kept);
            }
            Move::RedirectRow => {
                let new = self.target(state, class);
                replace(self.table.row_mut(state), old, new);
            }
            Move::CopyRow => {
                let classes = self.table.classes();
                let first = usize::from(self.any_state()) * classes;
                self.table
                    .next
                    .copy_within(first..first + classes, usize::from(state) * classes);
                self.table.row_mut(state)[class] = old;
            }
            Move::RedirectColumn => {
                let new = self.any_state();
                self.redirect_column(class, old, new);
            }
            Move::FillColumn => {
                let new = self.one_in(2).then(|| self.any_state());
                for (state, target) in self.table.column_mut(class) {
                    *target = new.unwrap_or(state);
                }
            }
            Move::Reassign => {
                let class = self.any_class();
                let symbol = if self.one_in(2) {
                    symbol.into()
                } else {
                    below(self.rng, self.table.class_of.len())
                };
                self.table.assign(symbol, class);
            }
            Move::MergeClasses => {
                let kept = self.any_class();
                self.table.sizes[kept] += std::mem::take(&mut self.table.sizes[class]);
                replace(&mut self.table.class_of, class as u8, kept as u8);
            }
            Move::Restart => {
                let like = self.any_state();
                if self.one_in(2) {
                    self.table.start = like;
                } else {
                    let start = self.table.add_state(Some(like));
                    self.table.row_mut(start)[class] = match self.one_in(3) {
                        true => self.table.add_state(None),
                        false => self.any_state(),
                    };
                    self.table.start = start;
                }
            }
        }
    }

    fn redirect_column(&mut self, class: usize, old: u8, new: u8) {
        for (_, target) in self.table.column_mut(class) {
            *target = if *target == old { new } else { *target };
        }
    }
}

fn replace(items: &mut [u8], old: u8, new: u8) {
    for item in items {
        *item = if *item == old { new } else { *item };
    }
}
