//! What is put on the tapes.

use rand::RngExt;

use crate::error::{Result, ensure};
use crate::random::Rng;
use crate::tape::Environment;

/// What the input tapes hold at the start. Leading zeros are symbols like any other.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Problem {
    /// Which of an environment's tasks this is for.
    pub(super) task: usize,
    /// For each input tape, the numbers of its symbols, left to right. It is empty if the task does
    /// not use that tape.
    pub(crate) operands: Vec<Vec<u8>>,
    /// The most symbols from which an operand is made.
    pub(super) radix: u8,
}

impl Environment {
    /// For each operand of a task, how many symbols its tape has.
    pub(super) fn radices(&self, task: usize) -> impl Iterator<Item = u8> {
        let count = self.arity(task).map_or(usize::MAX, |it| it.heads().len());
        let operands = self.tapes.operands.iter().take(count);
        operands.map(|&tape| self.tapes.tapes[tape].symbols().len() as u8)
    }

    pub(super) fn problem(&self, task: usize, mut operands: Vec<Vec<u8>>) -> Problem {
        operands.resize(self.tapes.operands.len(), Vec::new());
        Problem {
            task,
            operands,
            radix: self.radices(task).max().unwrap_or(1),
        }
    }
}

impl Problem {
    pub(crate) fn first(&self) -> &[u8] {
        &self.operands[0]
    }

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

    /// How many problems have operands of these lengths, at most.
    pub(super) fn alike(&self) -> usize {
        usize::from(self.radix).saturating_pow(u32::try_from(self.size()).unwrap_or(u32::MAX))
    }
}

/// Among ten symbols, one repeats the last with probability `alpha`. Among more or fewer, a repeat
/// has the same odds against each other symbol, so 0.1 is always uniform.
pub(super) fn random_operand(radix: u8, length: usize, alpha: f64, rng: &mut Rng) -> Vec<u8> {
    let change = (1.0 - alpha) * f64::from(radix - 1);
    let repeat = 9.0 * alpha / (9.0 * alpha + change);
    let mut cell = rng.random_range(0..radix);
    let next = |_| {
        if radix > 1 && !rng.random_bool(repeat) {
            let sum = u16::from(cell) + u16::from(rng.random_range(1..radix));
            cell = (sum % u16::from(radix)) as u8;
        }
        cell
    };
    (0..length).map(next).collect()
}
