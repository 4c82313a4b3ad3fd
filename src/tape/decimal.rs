//! The decimal notation: short names for the observations and actions on one set of tapes, which
//! hold two numbers and an answer. On two numbers, `3,lmov` stands for `a< b< answer=3<`.
//!
//! Stored controllers and certificates have these names and no declaration, so the names alone must
//! say which tapes are meant. Their proofs also rest on three rules that no task file can declare:
//!
//! - The input heads move as one *cursor*. It starts just off the number, and may go no further.
//! - The first observation may name one of several tasks.
//! - At level `actions`, the tapes do the arithmetic.

use super::action::{Action, START};
use super::tapes::{BLANK, Tape, Tapes};
use crate::choice::choices;
use crate::word::Alphabet;

/// The head that writes the answer. The operands' come before it.
const ANSWER: usize = 2;

/// The opening observations of a controller with several tasks, which tell it which one to do.
pub(crate) const TASKS: [(&str, Arity); 3] = [
    ("copy", Arity::One),
    ("reverse", Arity::One),
    ("add", Arity::Two),
];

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

/// How many numbers a problem has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arity {
    /// The cursor starts on the number's left, and the answer is written left to right.
    One,
    /// The cursor starts on their right, shows a column at a time, and writes right to left.
    Two,
}

impl Arity {
    /// The heads that together are the cursor.
    pub(crate) fn heads(self) -> Vec<usize> {
        match self {
            Self::One => vec![0],
            Self::Two => vec![0, 1],
        }
    }

    /// The side on which the cursor starts: −1 is the left. The answer grows the other way.
    pub(crate) fn side(self) -> isize {
        if self == Self::One { -1 } else { 1 }
    }
}

impl Level {
    /// The name of the observation of these cells. No cell is read after `cpy` and `add`.
    pub(crate) fn observation_name(self, cells: &[u8]) -> String {
        let is_off = cells.iter().all(|&cell| cell == BLANK);
        let name = |&cell: &u8| match cell {
            BLANK => "_".to_owned(),
            digit => digit.to_string(),
        };
        match (self, is_off) {
            _ if cells.is_empty() => "ok".to_owned(),
            (Self::Actions, true) => "end=T".to_owned(),
            (Self::Actions, false) => "end=F".to_owned(),
            (Self::Digits, true) => "end".to_owned(),
            (Self::Digits, false) => Vec::from_iter(cells.iter().map(name)).join("+"),
        }
    }
}

/// The tapes that every decimal task has. With one number, `b` stays blank.
pub(super) fn tapes() -> Tapes {
    const DIGITS: &str = "0123456789";
    let [a, b] = ["a", "b"].map(|name| Tape::input(name, DIGITS));
    Tapes::new([a, b, Tape::output("answer", DIGITS)], "a + b").expect("a valid declaration")
}

/// The name of every column that the decimal tapes can show, such as `7+_`.
pub(crate) fn column_names() -> impl Iterator<Item = String> {
    let columns = tapes().combinations(&Arity::Two.heads());
    let columns = columns.expect("few combinations").into_iter();
    (columns.filter(|cells| *cells != [BLANK; 2]))
        .map(|cells| Level::Digits.observation_name(&cells))
}

/// Which of the decimal tasks a controller is for.
#[derive(Debug, Clone)]
pub(crate) struct Decimal {
    pub(crate) level: Level,
    /// Each task's opening observation, and its numbers.
    pub(crate) tasks: Vec<(&'static str, Arity)>,
    /// The characters that may be typed between two numbers. The first is the one that we write.
    pub(crate) signs: &'static [char],
}

impl Decimal {
    pub(crate) fn new(level: Level, tasks: Vec<(&'static str, Arity)>) -> Self {
        Self {
            level,
            tasks,
            signs: &['+', '-', '−', '*', ','],
        }
    }

    /// What a controller with these symbols would be for. It has no task if none of them opens one.
    pub(super) fn implied_by(inputs: &Alphabet, outputs: &Alphabet) -> Self {
        let reads = |name: &str| inputs.symbol(name).is_some();
        let level = match reads("end=F") {
            true => Level::Actions,
            false => Level::Digits,
        };
        let has_columns =
            outputs.symbol("add").is_some() || inputs.names().iter().any(|name| name.contains('+'));
        let tasks = match (reads(START), has_columns) {
            (false, _) => TASKS.into_iter().filter(|(name, _)| reads(name)).collect(),
            (true, false) => vec![(START, Arity::One)],
            (true, true) => vec![(START, Arity::Two)],
        };
        Self::new(level, tasks)
    }

    /// The sets of heads that its actions read, in the order of a controller's alphabet.
    pub(super) fn reads(&self) -> impl Iterator<Item = Vec<usize>> {
        let cursors = self.tasks.iter().map(|(_, arity)| arity.heads());
        cursors.chain((self.level == Level::Actions).then(Vec::new))
    }

    /// What the action called `name` does in an episode of `task`, if it is one.
    pub(super) fn action(&self, task: usize, name: &str) -> Option<Action> {
        let arity = self.tasks[task].1;
        let name = name.replace(' ', "");
        let mut action = Action::default();
        let command = match (self.level, name.as_bytes()) {
            (Level::Digits, [digit @ b'0'..=b'9', b',', ..]) => {
                action.writes.push((ANSWER, digit - b'0'));
                action.moves.push((ANSWER, -arity.side()));
                &name[2..]
            }
            _ => &name,
        };
        match (command, self.level, arity) {
            ("lmov", ..) => action.cursor_move = -1,
            ("rmov", ..) => action.cursor_move = 1,
            ("halt", ..) => action.halts = true,
            ("cpy", Level::Actions, Arity::One) | ("add", Level::Actions, Arity::Two) => {
                action.computes = true;
            }
            _ => return None,
        }
        if action.cursor_move != 0 {
            action.reads = arity.heads();
            let moves = action.reads.iter().map(|&head| (head, action.cursor_move));
            action.moves.extend(moves);
        }
        Some(action)
    }

    /// The actions that are legal with the cursor `off` the number on that side, in words.
    pub(crate) fn legal(&self, task: usize, off: isize) -> String {
        let is_legal = |name: &&str| self.action(task, name).is_some_and(|it| it.is_legal(off));
        let names = ["lmov", "rmov", "cpy", "add", "halt"].into_iter();
        let names = Vec::from_iter(names.filter(is_legal)).join(", ");
        match self.level {
            Level::Actions => names,
            Level::Digits => format!("{names}, each alone or after a digit, as in 3,halt"),
        }
    }
}
