//! Decimal problems: how they are typed, written, pictured and drawn. The styles of written answers
//! have the same problems, and no tapes.

use std::ops::RangeInclusive;

use rand::RngExt;

use super::closed_loop::Controller;
use super::episode::Episode;
use super::problem::{Problem, random_operand};
use crate::error::{Result, ensure, error};
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::random::Rng;
use crate::tape::{Arity, BLANK, Decimal, Environment, Level, START};

/// Two numbers. Their sum and their difference each carry or borrow twice.
const EXAMPLE: [[u8; 3]; 2] = [[5, 4, 3], [2, 6, 8]];
/// The answers to [`EXAMPLE`], each with the signs of its operation.
const SIGNS: [([u8; 3], &[char]); 2] = [([8, 1, 1], &['+']), ([2, 7, 5], &['-', '−'])];

impl Problem {
    /// With one number, `second` is empty.
    pub(crate) fn decimal(task: usize, first: Vec<u8>, second: Vec<u8>) -> Self {
        Self {
            task,
            operands: vec![first, second],
            radix: 10,
        }
    }

    /// Each digit repeats the last with probability `alpha`. Half of the pairs differ in length,
    /// and in a quarter most columns add up to nine, which makes long carry chains.
    pub(crate) fn random(
        task: usize,
        arity: Arity,
        lengths: RangeInclusive<usize>,
        alpha: f64,
        rng: &mut Rng,
    ) -> Self {
        let length = rng.random_range(lengths);
        let first = random_operand(10, length, alpha, rng);
        if arity == Arity::One {
            return Self::decimal(task, first, Vec::new());
        }
        let other_length = match rng.random() {
            true => length,
            false => rng.random_range(1..=length),
        };
        let mut second = random_operand(10, other_length, alpha, rng);
        if rng.random_ratio(1, 4) {
            for (b, a) in second.iter_mut().rev().zip(first.iter().rev()) {
                if !rng.random_ratio(2, length as u32 + 2) {
                    *b = 9 - a;
                }
            }
        }
        match rng.random() {
            true => Self::decimal(task, first, second),
            false => Self::decimal(task, second, first),
        }
    }

    /// Reads `93315`, or `786 + 467` with one of `signs`. Spaces may stand anywhere.
    pub(crate) fn parse(task: usize, arity: Arity, text: &str, signs: &[char]) -> Result<Self> {
        let digit = |c: char| match c.to_digit(10) {
            Some(digit) => Ok(digit as u8),
            None => Err(error!("{c:?} is not a digit")),
        };
        let number = |text: &str| -> Result<Vec<u8>> {
            let characters = text.chars().filter(|c| !c.is_whitespace());
            characters.map(digit).collect()
        };
        ensure!(!text.trim().is_empty(), "there is no number on this line");
        if arity == Arity::One {
            return Ok(Self::decimal(task, number(text)?, Vec::new()));
        }
        let (first, second) = text.split_once(signs).unwrap_or((text, ""));
        let (first, second) = (number(first)?, number(second)?);
        ensure!(
            !first.is_empty() && !second.is_empty(),
            "an operand is missing: expected two, as in 786 {} 467",
            signs[0]
        );
        Ok(Self::decimal(task, first, second))
    }
}

/// Digits as text, with `gap` between them.
pub(crate) fn spell(digits: &[u8], gap: &str) -> String {
    let mut text = Vec::with_capacity(digits.len() * (1 + gap.len()));
    for &digit in digits {
        text.push(b'0' + digit);
        gap.bytes().for_each(|byte| text.push(byte));
    }
    text.truncate(text.len().saturating_sub(gap.len()));
    String::from_utf8(text).expect("digits and whole gaps are text")
}

impl Decimal {
    /// Reads a problem. Where there are several tasks, the line begins with one's name.
    pub(super) fn parse(&self, line: &str) -> Result<Problem> {
        if let [(START, arity)] = self.tasks[..] {
            return Problem::parse(0, arity, line, self.signs);
        }
        let line = line.trim();
        let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let task = (self.tasks.iter()).position(|(known, _)| known.eq_ignore_ascii_case(name));
        let task = task.ok_or_else(|| {
            error!("this line names no task").with_help("write, say, `add 786 + 467` or `copy 93`")
        })?;
        Problem::parse(task, self.tasks[task].1, rest, self.signs)
    }

    /// A problem as text, with `gap` between digits.
    pub(super) fn spell(&self, problem: &Problem, gap: &str) -> String {
        let (name, arity) = self.tasks[problem.task];
        let mut parts = Vec::from_iter((name != START).then(|| name.to_owned()));
        parts.push(spell(problem.first(), gap));
        if arity == Arity::Two {
            parts.extend([self.signs[0].to_string(), spell(problem.second(), gap)]);
        }
        parts.join(" ")
    }
}

impl Environment {
    /// These tapes, with a plus or a minus between two numbers if `machine` adds or subtracts an
    /// example. A machine's file does not say which it does.
    pub(crate) fn with_sign_of(mut self, machine: &Machine) -> Self {
        let has_two = |&task: &usize| self.arity(task) == Some(Arity::Two);
        let answer = (0..self.task_count()).find(has_two).and_then(|task| {
            let problem = [self.problem(task, EXAMPLE.map(Vec::from).into())];
            let answers = self.answers(Controller::Machine(machine), &problem, &Progress::silent());
            answers.ok()?.pop()?.ok()
        });
        if let (Some(decimal), Some(answer)) = (&mut self.decimal, answer) {
            let zeros = answer.iter().take_while(|&&digit| digit == 0).count();
            let found = SIGNS.iter().find(|(digits, _)| *digits == answer[zeros..]);
            decimal.signs = found.map_or(decimal.signs, |&(_, signs)| signs);
        }
        self
    }

    /// Whether the answer to `problem` is a number below zero, which a tape cannot hold.
    pub(crate) fn is_below_zero(&self, problem: &Problem) -> bool {
        let padded = |number: &[u8]| [&vec![0; problem.len() - number.len()], number].concat();
        self.decimal.as_ref().is_some_and(|it| it.signs[0] == '-')
            && padded(problem.first()) < padded(problem.second())
    }
}

impl Episode<'_> {
    /// The digits or columns near the cursor, with brackets round the one that it is on.
    pub(super) fn decimal_picture(&self, arity: Arity) -> String {
        const SHOWN: usize = 12;
        let (cursor, places) = (self.cursor(), self.problem.len() + 2);
        let first = (cursor.saturating_sub(SHOWN / 2)).min(places.saturating_sub(SHOWN));
        let place = |place: usize| {
            let offset = place.cast_signed() - cursor.cast_signed();
            let cells = Vec::from_iter(arity.heads().iter().map(|&it| self.beside(it, offset)));
            let name = match cells.iter().all(|&cell| cell == BLANK) {
                true => "·".to_owned(),
                false => Level::Digits.observation_name(&cells),
            };
            match offset {
                0 => format!("[{name}]"),
                _ => format!(" {name} "),
            }
        };
        (first..places).take(SHOWN).map(place).collect()
    }
}
