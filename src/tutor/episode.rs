//! Tapes with a problem on them, on which actions take effect.

use std::borrow::Cow;

use super::problem::Problem;
use crate::tape::{Action, BLANK, Environment, Head, Layout};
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
pub(crate) enum Fault {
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
    pub(crate) heads: Vec<isize>,
    /// The least and greatest place of the first head. The others may be as far as the greatest.
    bounds: [isize; 2],
    /// At level `actions`, the tape's own.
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
        let layout = environment.layout(problem.task);
        let heads = declared.heads.iter().map(|head| {
            let end = tapes[head.tape].cells.len().cast_signed();
            match (layout, head.start) {
                // The cursor of the decimal tapes starts just off the number.
                (Some(Layout::Row), _) => -end.min(1),
                (Some(Layout::Columns), _) => end,
                (None, Head::Left) => 0,
                (None, Head::Right) => (end - 1).max(0),
            }
        });
        let heads = heads.collect();
        let (bounds, most_steps) = limits(problem, layout.is_some());
        Self {
            environment,
            problem,
            tapes,
            heads,
            bounds,
            carry: 0,
            steps: 0,
            most_steps,
        }
    }

    /// The next observation, or `None` once the episode has halted.
    #[inline]
    pub(super) fn act(&mut self, action: &Action) -> Result<Option<Symbol>, Fault> {
        if self.steps == self.most_steps {
            return Err(Fault::TooLong);
        }
        self.steps += 1;
        let declared = &*self.environment.tapes;
        for &(head, cell) in &action.writes {
            self.tapes[declared.heads[head].tape].set(self.heads[head], cell);
        }
        for &(head, shift) in &action.moves {
            let place = self.heads[head] + shift;
            let [least, most] = self.bounds;
            if self.environment.decimal.is_none() && place.abs() > most {
                return Err(Fault::Runaway);
            } else if head == 0 && !(least..=most).contains(&place) {
                return Err(Fault::Illegal);
            }
            self.heads[head] = place;
        }
        if let Some(layout) = action.work {
            self.work(layout)?;
        }
        if action.halts {
            if self.carry > 0 {
                self.append(self.carry, Layout::Columns);
            }
            return Ok(None);
        }
        let observation = self.environment.observe(action, |head| self.under(head));
        observation.map(Some).ok_or(Fault::NoAction)
    }

    /// At level `actions`: copies the digit under the cursor, or adds its column and the carry.
    fn work(&mut self, layout: Layout) -> Result<(), Fault> {
        if self.environment.layout(self.problem.task) != Some(layout)
            || self.may_move() != [true; 2]
        {
            return Err(Fault::Illegal);
        }
        let digits = [0, 1].map(|head| self.under(head));
        let sum = digits.iter().filter(|&&cell| cell != BLANK).sum::<u8>() + self.carry;
        self.carry = sum / 10;
        self.append(sum % 10, layout);
        Ok(())
    }

    /// On the decimal tapes, where each tape has one head.
    fn append(&mut self, digit: u8, layout: Layout) {
        let output = self.environment.tapes.output;
        self.tapes[output].set(self.heads[output], digit);
        self.heads[output] += layout.onwards();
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

    /// Whether the first head may go left, and right.
    pub(super) fn may_move(&self) -> [bool; 2] {
        self.bounds.map(|bound| self.heads[0] != bound)
    }

    /// The place of the first head: 1 is the leftmost symbol or column, and 0 any place before it.
    pub(crate) fn cursor(&self) -> usize {
        let before = if self.environment.decimal.is_some() {
            self.bounds[0]
        } else {
            -1
        };
        (self.heads[0] - before).max(0).cast_unsigned()
    }

    /// Whether all heads and cells are as in `other`.
    pub(super) fn is_as(&self, other: &Self) -> bool {
        self.heads.iter().eq(&other.heads) && self.tapes == other.tapes
    }

    /// The symbols on the output tape, from left to right.
    pub(super) fn output(&self) -> Vec<u8> {
        let mut cells = self.tapes[self.environment.tapes.output].cells.to_vec();
        cells.retain(|&cell| cell != BLANK);
        cells
    }

    pub(super) fn answer(&self) -> Vec<u8> {
        self.environment.trimmed(self.output())
    }
}

/// The bounds of the heads, and the most steps.
fn limits(problem: &Problem, is_decimal: bool) -> ([isize; 2], u64) {
    if is_decimal {
        let end = problem.first().len().cast_signed();
        let start = end - problem.len().cast_signed() - 1;
        return ([start, end], STEPS_PER_PLACE * (problem.len() as u64 + 2));
    }
    let places = problem.size() as u64 + 2;
    let reach = (FREE_CELLS + places.saturating_pow(2).min(MOST_CELLS)) as isize;
    let steps = places.saturating_pow(3).saturating_mul(STEPS_PER_PLACE);
    let most = places
        .saturating_pow(2)
        .saturating_mul(MOST_STEPS_PER_SQUARE);
    let steps = (steps.saturating_add(FREE_STEPS)).min(most.saturating_add(MOST_STEPS));
    ([-reach, reach], steps)
}
