//! What the decimal tapes show and do, and the short names that it has there.

use crate::choice::choices;

/// The columns that a tape can show: a digit or a blank in each of two rows, but not two blanks.
const COLUMN_COUNT: usize = 11 * 11 - 1;

choices! {
    /// How much of the work the tape does.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum Level {
        /// The tape does the arithmetic; the controller only steers
        Actions = "actions",
        /// The tape only moves, reads and writes; the controller chooses each digit
        #[default]
        Digits = "digits",
    }
}

/// How a problem is written on the tape.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Layout {
    /// One number. The cursor starts on its left, and the answer is written left to right.
    Row,
    /// Two numbers, a column at a time. The cursor starts on their right, and writes right to left.
    Columns,
}

impl Layout {
    /// The way in which the answer grows: 1 is to the right.
    pub(crate) fn onwards(self) -> isize {
        if self == Self::Row { 1 } else { -1 }
    }
}

/// An observation, other than the one that opens an episode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Observation {
    Digit(u8),
    /// `None` past the end of the shorter operand.
    Column(Option<u8>, Option<u8>),
    End,
    /// At level `actions`: whether the last move has left the number.
    Left(bool),
    /// At level `actions`: a `cpy` or an `add` is done.
    Done,
}

impl Observation {
    /// Every observation that such a tape can give, in the order of a controller's alphabet.
    pub(crate) fn all(level: Level, layout: Layout) -> Vec<Self> {
        let places = || (0..10).map(Some).chain([None]);
        let columns = places()
            .flat_map(|a| places().map(move |b| Self::Column(a, b)))
            .take(COLUMN_COUNT);
        match (level, layout) {
            (Level::Actions, _) => vec![Self::Left(false), Self::Left(true), Self::Done],
            (Level::Digits, Layout::Row) => (0..10).map(Self::Digit).chain([Self::End]).collect(),
            (Level::Digits, Layout::Columns) => columns.chain([Self::End]).collect(),
        }
    }
}

impl std::fmt::Display for Observation {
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

/// What an action tells the tape to do, besides writing a digit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Command {
    /// `lmov`
    Left,
    /// `rmov`
    Right,
    Halt,
    /// `cpy` on a row, `add` on columns.
    Work(Layout),
}

/// A controller's output: a digit to write, if any, and the command that follows it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct DecimalAction(pub(crate) Option<u8>, pub(crate) Command);

impl DecimalAction {
    /// Every action that a tape takes at this level.
    pub(crate) fn all(level: Level) -> Vec<Self> {
        let moves = [Command::Left, Command::Right, Command::Halt];
        match level {
            Level::Actions => {
                let work = [Layout::Row, Layout::Columns].map(Command::Work);
                moves
                    .into_iter()
                    .chain(work)
                    .map(|command| Self(None, command))
                    .collect()
            }
            Level::Digits => (0..10)
                .map(Some)
                .chain([None])
                .flat_map(|digit| moves.map(|command| Self(digit, command)))
                .collect(),
        }
    }
}

impl std::fmt::Display for DecimalAction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self(digit, command) = self;
        if let Some(digit) = digit {
            write!(f, "{digit},")?;
        }
        f.write_str(match command {
            Command::Left => "lmov",
            Command::Right => "rmov",
            Command::Halt => "halt",
            Command::Work(Layout::Row) => "cpy",
            Command::Work(Layout::Columns) => "add",
        })
    }
}
