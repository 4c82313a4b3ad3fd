//! The random walk among tables. Every move changes cells that some accepted word takes.

use super::score::{Scored, Words};
use super::table::{Cell, KEEP, POP, STATES, TOPS, Table, mode};
use crate::learn::search::bits::{Bits, Weights};
use crate::learn::search::metropolis::Walk;
use crate::learn::search::moves::below;
use crate::random::Rng;

/// One move in so many is followed at once by another.
const ONE_MORE_IN: usize = 3;

/// A cell that a word takes.
#[derive(Clone, Copy)]
struct Place {
    state: u8,
    top: u8,
    symbol: u8,
}

pub(super) struct Walker<'a> {
    words: &'a Words<'a>,
    rng: Rng,
    current: Scored,
    candidate: Scored,
    stack: Vec<u8>,
    /// A bit for each state, and a bit for each top, that the candidate may use.
    used: [u32; 2],
}

impl Walk for Walker<'_> {
    type Table = Table;

    fn rng(&mut self) -> &mut Rng {
        &mut self.rng
    }

    fn propose(&mut self) {
        self.candidate.table.clone_from(&self.current.table);
        self.used = self.current.used();
        let accepted = self.words.accepted;
        let word = &accepted[self.below(accepted.len())];
        while !word.is_empty() {
            self.change(word);
            if self.below(ONE_MORE_IN) > 0 {
                break;
            }
        }
    }

    fn score(&mut self, weights: Weights) -> Option<Bits> {
        let (ours, theirs) = (&self.candidate.table, &self.current.table);
        let row = |mode: usize| mode * ours.width..(mode + 1) * ours.width;
        let is_same =
            |cell: usize| self.current.taken[cell] == 0 || ours.cells[cell] == theirs.cells[cell];
        if self.current.modes != 0 && self.current.used_modes().flat_map(row).all(is_same) {
            return None;
        }
        (self.candidate).score(self.words, &self.current, weights, &mut self.stack)
    }

    fn accept(&mut self) {
        std::mem::swap(&mut self.current, &mut self.candidate);
    }

    fn current(&self) -> Table {
        self.current.table.clone()
    }
}

impl<'a> Walker<'a> {
    pub(super) fn new(words: &'a Words, start: Table, rng: Rng) -> Self {
        Self {
            words,
            rng,
            current: Scored::default(),
            candidate: Scored::new(start),
            stack: words.stack(),
            used: [0; 2],
        }
    }

    fn change(&mut self, word: &[u8]) {
        let at = self.below(word.len());
        let place = self.place(word, at);
        let cell = *self.table().cell(place.state, place.top, place.symbol);
        match self.below(16) {
            0..3 => {
                let to = self.any(self.used[0]);
                self.set(place, |cell| Cell::new(to, cell.action()));
            }
            3..6 => {
                let to = self.copy_of_state(cell.to());
                self.set(place, |cell| Cell::new(to, cell.action()));
            }
            6..8 => {
                let action = [KEEP, POP, self.any(self.used[1])][self.below(3)];
                self.set(place, |cell| Cell::new(cell.to(), action));
            }
            8 => {
                let pushed = self.copy_of_top(cell.pushed().unwrap_or(place.top));
                self.set(place, |cell| Cell::new(cell.to(), pushed));
            }
            // A bracket: this symbol pushes, and a later one pops.
            9..12 if at + 1 < word.len() => {
                let later = at + 1 + self.below(word.len() - at - 1);
                let closing = self.place(word, later);
                let pushed = match self.any(self.used[1]) {
                    known if known != 0 && self.below(2) == 0 => known,
                    _ => self.copy_of_top(place.top),
                };
                self.set_under_each_top(place, |cell| Cell::new(cell.to(), pushed));
                self.set_under_each_top(closing, |cell| Cell::new(cell.to(), POP));
            }
            // This symbol acts as another does, here or in another state.
            9..14 => {
                let elsewhere = self.below(word.len());
                let other = self.place(word, elsewhere);
                let model = *self.table().cell(other.state, other.top, other.symbol);
                self.set(place, |_| model);
            }
            // Two states become one.
            14 => {
                let (gone, kept) = (cell.to(), self.any(self.used[0]));
                self.redirect(|cell| match cell.to() == gone {
                    true => Cell::new(kept, cell.action()),
                    false => cell,
                });
            }
            // Two stack symbols become one.
            _ => {
                let (gone, kept) = (self.any(self.used[1]), self.any(self.used[1]));
                self.redirect(|cell| match cell.pushed() == Some(gone) {
                    true => Cell::new(cell.to(), kept),
                    false => cell,
                });
            }
        }
    }

    fn place(&mut self, word: &[u8], at: usize) -> Place {
        let now = (self.candidate.table).run(&word[..at], &mut self.stack, |_, _| true);
        let now = now.expect("no cell is refused");
        Place {
            state: (now / TOPS) as u8,
            top: (now % TOPS) as u8,
            symbol: word[at],
        }
    }

    /// Changes the cell of `place`; or, more often, its symbol's cells under each top, in each state,
    /// or both.
    fn set(&mut self, place: Place, change: impl Fn(Cell) -> Cell) {
        match self.below(4) {
            0 => self.set_under(place, place.top..=place.top, change),
            _ => self.set_under_each_top(place, change),
        }
    }

    fn set_under_each_top(&mut self, place: Place, change: impl Fn(Cell) -> Cell) {
        self.set_under(place, 0..=TOPS as u8 - 1, change);
    }

    fn set_under(
        &mut self,
        place: Place,
        tops: std::ops::RangeInclusive<u8>,
        change: impl Fn(Cell) -> Cell,
    ) {
        let states = match self.below(3) {
            0 => 0..=STATES as u8 - 1,
            _ => place.state..=place.state,
        };
        for state in states {
            for top in tops.clone() {
                let cell = self.table().cell(state, top, place.symbol);
                *cell = change(*cell);
            }
        }
    }

    fn redirect(&mut self, change: impl Fn(Cell) -> Cell) {
        for cell in &mut self.table().cells {
            *cell = change(*cell);
        }
    }

    /// A new state with the rules of `state`, or that itself if there is no room. Half of the time
    /// the copy's loops stay loops.
    fn copy_of_state(&mut self, state: u8) -> u8 {
        let copy = self.used[0].trailing_ones() as u8;
        if usize::from(copy) == STATES {
            return state;
        }
        self.used[0] |= 1 << copy;
        let keeps_loops = self.below(2) == 0;
        let Table { width, cells } = self.table();
        let [from, to] = [state, copy].map(|state| mode(state, 0) * *width);
        for offset in 0..TOPS * *width {
            let cell = cells[from + offset];
            let is_kept = keeps_loops && cell.to() == state;
            cells[to + offset] = Cell::new(if is_kept { copy } else { cell.to() }, cell.action());
        }
        copy
    }

    /// A new stack symbol with the rules of `top`, or that itself if there is no room.
    fn copy_of_top(&mut self, top: u8) -> u8 {
        let copy = self.used[1].trailing_ones() as u8;
        if usize::from(copy) == TOPS {
            return top;
        }
        self.used[1] |= 1 << copy;
        let Table { width, cells } = self.table();
        for state in 0..STATES as u8 {
            let [from, to] = [top, copy].map(|top| mode(state, top) * *width);
            cells.copy_within(from..from + *width, to);
        }
        copy
    }

    /// One of the bits of `set`, at random.
    fn any(&mut self, set: u32) -> u8 {
        let skipped = self.below(set.count_ones() as usize);
        (0..skipped)
            .fold(set, |set, _| set & (set - 1))
            .trailing_zeros() as u8
    }

    fn below(&mut self, bound: usize) -> usize {
        below(&mut self.rng, bound)
    }

    fn table(&mut self) -> &mut Table {
        &mut self.candidate.table
    }
}
