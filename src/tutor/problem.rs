//! What is put on a tape: generating it, reading it and writing it.

use std::ops::RangeInclusive;

use rand::RngExt;

use crate::error::{Result, ensure, error};
use crate::random::Rng;
use crate::tape::{Layout, Observation, Tapes};

/// What the input tapes hold at the start. Leading zeros are symbols like any other.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Problem {
    /// Which of an environment's tasks this is for.
    pub(super) task: usize,
    /// The numbers of the symbols, left to right. The decimal tapes always have two operands, and
    /// on a row the second is empty.
    pub(crate) operands: Vec<Vec<u8>>,
    /// The most symbols from which an operand is made.
    pub(super) radix: u8,
}

impl Problem {
    pub(crate) fn decimal(task: usize, first: Vec<u8>, second: Vec<u8>) -> Self {
        Self {
            task,
            operands: vec![first, second],
            radix: 10,
        }
    }

    pub(super) fn on(tapes: &Tapes, operands: Vec<Vec<u8>>) -> Self {
        let size = |&tape: &usize| tapes.tapes[tape].symbols().len() as u8;
        Self {
            task: 0,
            operands,
            radix: tapes.operands.iter().map(size).max().unwrap_or(1),
        }
    }

    pub(crate) fn first(&self) -> &[u8] {
        &self.operands[0]
    }

    /// Of a decimal problem.
    pub(crate) fn second(&self) -> &[u8] {
        &self.operands[1]
    }

    pub(crate) fn check_length(shortest: usize) -> Result<()> {
        ensure!(
            shortest > 0,
            "a number has at least one digit, so lengths start at 1"
        );
        Ok(())
    }

    /// The symbols in all operands.
    pub(super) fn size(&self) -> usize {
        self.operands.iter().map(Vec::len).sum()
    }

    /// The symbols in the longest operand.
    pub(crate) fn len(&self) -> usize {
        self.operands.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// Whether the first number is less than the second.
    pub(crate) fn is_ascending(&self) -> bool {
        let padded = |number: &[u8]| [&vec![0; self.len() - number.len()], number].concat();
        padded(self.first()) < padded(self.second())
    }

    fn at(&self, place: usize) -> Observation {
        if place == 0 || place > self.len() {
            return Observation::End;
        }
        let digit = |number: &[u8]| {
            (place + number.len())
                .checked_sub(self.len() + 1)
                .map(|index| number[index])
        };
        match self.second() {
            [] => Observation::Digit(self.first()[place - 1]),
            second => Observation::Column(digit(self.first()), digit(second)),
        }
    }

    /// Each digit repeats the last with probability `alpha`. Half of the pairs differ in length,
    /// and in a quarter most columns add up to nine, which makes long carry chains.
    pub(crate) fn random(
        task: usize,
        layout: Layout,
        lengths: RangeInclusive<usize>,
        alpha: f64,
        rng: &mut Rng,
    ) -> Self {
        let length = rng.random_range(lengths);
        let first = digits(length, alpha, rng);
        if layout == Layout::Row {
            return Self::decimal(task, first, Vec::new());
        }
        let other_length = if rng.random() {
            length
        } else {
            rng.random_range(1..=length)
        };
        let mut second = digits(other_length, alpha, rng);
        if rng.random_ratio(1, 4) {
            let columns = second.iter_mut().rev().zip(first.iter().rev());
            for (b, a) in columns {
                if !rng.random_ratio(2, length as u32 + 2) {
                    *b = 9 - a;
                }
            }
        }
        if rng.random() {
            Self::decimal(task, first, second)
        } else {
            Self::decimal(task, second, first)
        }
    }

    /// All nines; on columns, added to all nines and to 1.
    pub(crate) fn hardest(task: usize, layout: Layout, length: usize) -> Vec<Self> {
        let seconds = if layout == Layout::Row {
            vec![Vec::new()]
        } else {
            vec![vec![9; length], vec![1]]
        };
        seconds
            .into_iter()
            .map(|second| Self::decimal(task, vec![9; length], second))
            .collect()
    }

    /// Reads `93315`, or `786 + 467` with one of `signs`. Spaces may stand anywhere.
    pub(crate) fn parse(task: usize, layout: Layout, text: &str, signs: &[char]) -> Result<Self> {
        let number = |text: &str| -> Result<Vec<u8>> {
            let characters = text.chars().filter(|c| !c.is_whitespace());
            characters
                .map(|c| {
                    c.to_digit(10)
                        .map(|digit| digit as u8)
                        .ok_or_else(|| error!("{c:?} is not a digit"))
                })
                .collect()
        };
        ensure!(!text.trim().is_empty(), "there is no number on this line");
        if layout == Layout::Row {
            return Ok(Self::decimal(task, number(text)?, Vec::new()));
        }
        let (first, second) = text.split_once(signs).unwrap_or((text, ""));
        let first = number(first)?;
        let second = number(second)?;
        ensure!(
            !first.is_empty() && !second.is_empty(),
            "an operand is missing: expected two, as in 786 {} 467",
            signs[0]
        );
        Ok(Self::decimal(task, first, second))
    }

    /// The places of a decimal problem near `cursor`, with brackets round the one that it is on.
    pub(super) fn with_cursor(&self, cursor: usize) -> String {
        const SHOWN: usize = 12;
        let first = cursor
            .saturating_sub(SHOWN / 2)
            .min((self.len() + 2).saturating_sub(SHOWN));
        let place = |place| {
            let name = match self.at(place) {
                Observation::End => "·".to_owned(),
                observation => observation.to_string(),
            };
            if place == cursor {
                format!("[{name}]")
            } else {
                format!(" {name} ")
            }
        };
        (first..self.len() + 2).take(SHOWN).map(place).collect()
    }
}

pub(crate) fn spell(digits: &[u8], gap: &str) -> String {
    let mut text = Vec::with_capacity(digits.len() * (1 + gap.len()));
    for &digit in digits {
        text.push(b'0' + digit);
        gap.bytes().for_each(|byte| text.push(byte));
    }
    text.truncate(text.len().saturating_sub(gap.len()));
    String::from_utf8(text).expect("digits and whole gaps are text")
}

fn digits(length: usize, alpha: f64, rng: &mut Rng) -> Vec<u8> {
    let mut digit = rng.random_range(0..10);
    let mut next = |_| {
        if !rng.random_bool(alpha) {
            digit = (digit + rng.random_range(1..10)) % 10;
        }
        digit
    };
    (0..length).map(&mut next).collect()
}
