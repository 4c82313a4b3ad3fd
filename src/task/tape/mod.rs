//! Tapes: a controller sees one observation at a time, and answers with one action.

mod ask;
mod built_in;
mod demonstrations;
mod outcome;
mod problem;
mod protocol;
mod rig;
mod split;
#[cfg(test)]
mod tests;
mod tutor;

pub(crate) use demonstrations::{Demonstrations, Teaching};
pub(crate) use outcome::Supervision;
pub(crate) use problem::{Problem, spell};
pub(crate) use rig::{Controller, Rig};
pub(crate) use split::Split;
pub(crate) use tutor::{Difference, Tutor};

/// An episode may take this many steps for each place that the cursor can be.
const STEPS_PER_PLACE: usize = 16;

/// How much of the work the tape does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Level {
    /// The tape does the arithmetic; the controller only steers
    Actions,
    /// The tape only moves, reads and writes; the controller chooses each digit
    #[default]
    Digits,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Layout {
    /// One number. The cursor starts on its left, and the answer is written left to right.
    Row,
    /// Two numbers, a column at a time. The cursor starts on their right, and writes right to left.
    Columns,
}

/// An observation, other than the one that opens an episode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Seen {
    Digit(u8),
    /// `None` past the end of the shorter operand.
    Column(Option<u8>, Option<u8>),
    End,
    /// At level `actions`: whether a move has left the number, or that a `cpy` or `add` is done.
    Left(bool),
    Done,
}

impl Seen {
    pub(crate) fn all(level: Level, layout: Layout) -> Vec<Self> {
        let places = || (0..10).map(Some).chain([None]);
        let columns = places()
            .flat_map(|a| places().map(move |b| Self::Column(a, b)))
            .take(120);
        match (level, layout) {
            (Level::Actions, _) => vec![Self::Left(false), Self::Left(true), Self::Done],
            (Level::Digits, Layout::Row) => (0..10).map(Self::Digit).chain([Self::End]).collect(),
            (Level::Digits, Layout::Columns) => columns.chain([Self::End]).collect(),
        }
    }
}

impl std::fmt::Display for Seen {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let place = |digit: Option<u8>| digit.map_or('_', |digit| char::from(b'0' + digit));
        match *self {
            Self::Digit(digit) => write!(f, "{digit}"),
            Self::Column(a, b) => write!(f, "{}+{}", place(a), place(b)),
            Self::End => write!(f, "end"),
            Self::Left(left) => write!(f, "end={}", if left { 'T' } else { 'F' }),
            Self::Done => write!(f, "ok"),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Deed {
    Left,
    Right,
    Halt,
    /// `cpy` on a row, `add` on columns.
    Work(Layout),
}

/// A deed, after perhaps writing a digit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Action(Option<u8>, Deed);

impl Action {
    fn all(level: Level) -> Vec<Self> {
        let moves = [Deed::Left, Deed::Right, Deed::Halt];
        match level {
            Level::Actions => {
                let work = [Layout::Row, Layout::Columns].map(Deed::Work);
                moves
                    .into_iter()
                    .chain(work)
                    .map(|deed| Self(None, deed))
                    .collect()
            }
            Level::Digits => (0..10)
                .map(Some)
                .chain([None])
                .flat_map(|digit| moves.map(|deed| Self(digit, deed)))
                .collect(),
        }
    }
}

impl std::fmt::Display for Action {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().try_for_each(|digit| write!(f, "{digit},"))?;
        f.write_str(match self.1 {
            Deed::Left => "lmov",
            Deed::Right => "rmov",
            Deed::Halt => "halt",
            Deed::Work(Layout::Row) => "cpy",
            Deed::Work(Layout::Columns) => "add",
        })
    }
}

/// Why an episode gave no answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("the controller took an illegal action")]
    Illegal,
    #[error("the controller passed its step limit")]
    TooLong,
}

/// One episode in progress.
#[derive(Clone)]
struct Tape<'a> {
    problem: &'a Problem,
    level: Level,
    /// The number lies in places 1 to its length.
    cursor: usize,
    carry: u8,
    written: Vec<u8>,
    steps_left: usize,
}

impl<'a> Tape<'a> {
    fn new(problem: &'a Problem, level: Level) -> Self {
        let cursor = if problem.layout() == Layout::Row {
            0
        } else {
            problem.len() + 1
        };
        let steps_left = STEPS_PER_PLACE * (problem.len() + 2);
        Self {
            problem,
            level,
            cursor,
            carry: 0,
            written: Vec::new(),
            steps_left,
        }
    }

    /// The next observation, or `None` once the episode has halted.
    fn act(&mut self, Action(digit, deed): Action) -> Result<Option<Seen>, Fault> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(Fault::TooLong)?;
        self.written.extend(digit);
        match (deed, self.problem.at(self.cursor)) {
            (Deed::Left, _) if self.cursor > 0 => self.cursor -= 1,
            (Deed::Right, _) if self.cursor <= self.problem.len() => self.cursor += 1,
            (Deed::Work(Layout::Row), Seen::Digit(digit)) => self.written.push(digit),
            (Deed::Work(Layout::Columns), Seen::Column(a, b)) => {
                let sum = a.unwrap_or(0) + b.unwrap_or(0) + self.carry;
                self.written.push(sum % 10);
                self.carry = sum / 10;
            }
            (Deed::Halt, _) => {
                self.written.extend((self.carry > 0).then_some(self.carry));
                return Ok(None);
            }
            _ => return Err(Fault::Illegal),
        }
        let under_cursor = self.problem.at(self.cursor);
        Ok(Some(match (self.level, deed) {
            (Level::Digits, _) => under_cursor,
            (Level::Actions, Deed::Work(_)) => Seen::Done,
            (Level::Actions, _) => Seen::Left(under_cursor == Seen::End),
        }))
    }

    /// What was written, most significant digit first.
    fn answer(mut self) -> Vec<u8> {
        if self.problem.layout() == Layout::Columns {
            self.written.reverse();
        }
        self.written
    }
}
