//! Tapes with a problem on them, on which actions take effect.

use std::borrow::Cow;

use super::problem::Problem;
use crate::tape::{Action, Arity, BLANK, Environment, Head};
use crate::word::Symbol;

/// On the decimal tapes, an episode may take this many steps for each place of the cursor; on
/// declared ones, for each in the cube of their number.
const STEPS_PER_PLACE: u64 = 16;
/// What an episode on declared tapes may take, and how far a head may go, on any problem.
const FREE_STEPS: u64 = 100_000;
const FREE_CELLS: u64 = 1000;
/// On a long problem the cube would take hours, so an episode gets no more than this many steps, and
/// so many for each in the square of the places.
const MOST_STEPS: u64 = 50_000_000;
const MOST_STEPS_PER_SQUARE: u64 = 32;
/// No head goes further than this, whatever the problem.
const MOST_CELLS: u64 = 1 << 27;

/// Why an episode gave no answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Failure {
    Illegal,
    /// The controller has no action for what the tapes show.
    NoAction,
    TooLong,
    /// A head has gone too far from the problem.
    Runaway,
    /// The tapes are as they were, more often than the controller has states.
    Loop,
}

/// The cells of one tape. All beyond them are blank.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Cells<'a> {
    cells: Cow<'a, [u8]>,
    /// The index of place 0, where an operand begins.
    origin: isize,
}

impl Cells<'_> {
    #[inline]
    fn get(&self, place: isize) -> u8 {
        let index = (place + self.origin).cast_unsigned();
        self.cells.get(index).copied().unwrap_or(BLANK)
    }

    fn set(&mut self, place: isize, cell: u8) {
        let cells = self.cells.to_mut();
        let lacking = -(place + self.origin);
        if lacking > 0 {
            // Room is doubled, so that writing leftwards costs constant time on average.
            let room = lacking.cast_unsigned().max(cells.len()).max(16);
            cells.splice(..0, std::iter::repeat_n(BLANK, room));
            self.origin += room.cast_signed();
        }
        let index = (place + self.origin).cast_unsigned();
        if index >= cells.len() {
            cells.resize(index + 1, BLANK);
        }
        cells[index] = cell;
    }
}

/// One episode in progress. Its first observation is the symbol whose number is the problem's task.
#[derive(Clone)]
pub(crate) struct Episode<'a> {
    pub(super) environment: &'a Environment,
    pub(super) problem: &'a Problem,
    tapes: Vec<Cells<'a>>,
    /// The place of each head.
    heads: Vec<isize>,
    /// How far a head may go from place 0.
    reach: isize,
    /// Where the decimal cursor is off the number: −1 on its left, 1 on its right, and otherwise 0.
    pub(super) off: isize,
    /// At level `actions`, the carry that the tapes keep.
    carry: u8,
    pub(super) steps: u64,
    most_steps: u64,
}

impl<'a> Episode<'a> {
    pub(super) fn new(environment: &'a Environment, problem: &'a Problem) -> Self {
        let declared = &*environment.tapes;
        let mut tapes = vec![Cells::default(); declared.tapes.len()];
        for (&tape, operand) in declared.operands.iter().zip(&problem.operands) {
            tapes[tape].cells = operand.into();
        }
        let arity = environment.arity(problem.task);
        let off = arity.map_or(0, Arity::side);
        let heads = declared.heads.iter().map(|head| {
            let end = tapes[head.tape].cells.len().cast_signed();
            match (off, head.start) {
                (0, Head::Left) => 0,
                (0, Head::Right) => (end - 1).max(0),
                (..0, _) => -1,
                (1.., _) => end,
            }
        });
        let heads = heads.collect();
        let places = problem.size() as u64 + 2;
        let square = places.saturating_pow(2);
        let most_steps = match arity {
            Some(_) => linear_steps(problem),
            None => {
                let steps = places.saturating_pow(3).saturating_mul(STEPS_PER_PLACE);
                let most = square.saturating_mul(MOST_STEPS_PER_SQUARE);
                (steps.saturating_add(FREE_STEPS)).min(most.saturating_add(MOST_STEPS))
            }
        };
        Self {
            environment,
            problem,
            tapes,
            heads,
            reach: (FREE_CELLS + square.min(MOST_CELLS)) as isize,
            off,
            carry: 0,
            steps: 0,
            most_steps,
        }
    }

    /// The next observation, or `None` once the episode has halted.
    #[inline]
    pub(super) fn act(&mut self, action: &Action) -> Result<Option<Symbol>, Failure> {
        if self.steps == self.most_steps {
            return Err(Failure::TooLong);
        }
        self.steps += 1;
        if !action.is_legal(self.off) {
            return Err(Failure::Illegal);
        }
        let declared = &*self.environment.tapes;
        for &(head, cell) in &action.writes {
            self.tapes[declared.heads[head].tape].set(self.heads[head], cell);
        }
        for &(head, shift) in &action.moves {
            self.heads[head] += shift;
            if self.heads[head].abs() > self.reach {
                return Err(Failure::Runaway);
            }
        }
        if action.cursor_move != 0 {
            let is_off = action.reads.iter().all(|&head| self.under(head) == BLANK);
            self.off = if is_off { action.cursor_move } else { 0 };
        } else if action.computes {
            // One digit alone is copied by adding it to nothing.
            let digits = [0, 1].map(|head| self.under(head));
            self.append(digits.iter().filter(|&&cell| cell != BLANK).sum());
        }
        if action.halts {
            if self.carry > 0 {
                self.append(0);
            }
            return Ok(None);
        }
        let observation = self.environment.observe(action, |head| self.under(head));
        observation.map(Some).ok_or(Failure::NoAction)
    }

    /// At level `actions`: adds the carry to `sum`, writes the last digit, and carries the rest.
    fn append(&mut self, sum: u8) {
        let sum = sum + self.carry;
        self.carry = sum / 10;
        // Each of the decimal tapes has one head, which has its number.
        let output = self.environment.tapes.output;
        self.tapes[output].set(self.heads[output], sum % 10);
        self.heads[output] -= self.arity().map_or(0, Arity::side);
    }

    pub(super) fn arity(&self) -> Option<Arity> {
        self.environment.arity(self.problem.task)
    }

    /// The cell that is `offset` places to the right of a head.
    #[inline]
    pub(super) fn beside(&self, head: usize, offset: isize) -> u8 {
        self.tapes[self.environment.tapes.heads[head].tape].get(self.heads[head] + offset)
    }

    #[inline]
    pub(super) fn under(&self, head: usize) -> u8 {
        self.beside(head, 0)
    }

    /// The place of the first head: 1 is the leftmost symbol or column, and 0 any place before it.
    pub(crate) fn cursor(&self) -> usize {
        let columns_before = self
            .arity()
            .map_or(0, |_| self.problem.len() - self.problem.first().len());
        (self.heads[0] + 1 + columns_before.cast_signed())
            .max(0)
            .cast_unsigned()
    }

    /// Whether all heads and cells are as in `other`.
    pub(super) fn is_as(&self, other: &Self) -> bool {
        self.heads.iter().eq(&other.heads) && self.tapes == other.tapes
    }

    /// The symbols on the output tape, from left to right.
    pub(super) fn answer(&self) -> Vec<u8> {
        let mut cells = self.tapes[self.environment.tapes.output].cells.to_vec();
        cells.retain(|&cell| cell != BLANK);
        self.environment.trimmed(cells)
    }
}

/// The steps that are enough for a few passes over `problem`.
pub(super) fn linear_steps(problem: &Problem) -> u64 {
    STEPS_PER_PLACE * (problem.len() as u64 + 2)
}
