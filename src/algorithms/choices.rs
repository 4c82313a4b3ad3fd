//! The choices that a generator makes: at random to draw one input, or in turn to list them all.

use rand::RngExt;

use crate::random::Rng;

pub(super) type Tokens = Vec<&'static str>;

pub(super) const BITS: [&str; 2] = ["0", "1"];

pub(super) trait Choices {
    fn below(&mut self, count: usize) -> usize;

    /// A number of `length` bits, which may have zeros at either end.
    fn number(&mut self, length: usize) -> Tokens;

    fn one_of(&mut self, tokens: &[&'static str]) -> &'static str {
        tokens[self.below(tokens.len())]
    }

    fn several(&mut self, tokens: &[&'static str], length: usize) -> Tokens {
        (0..length).map(|_| self.one_of(tokens)).collect()
    }
}

impl Choices for Rng {
    fn below(&mut self, count: usize) -> usize {
        self.random_range(0..count)
    }

    /// The benchmark's numbers are never zero.
    fn number(&mut self, length: usize) -> Tokens {
        loop {
            let bits = self.several(&BITS, length);
            if bits.contains(&"1") {
                return bits;
            }
        }
    }
}

/// Makes each sequence of choices once, over repeated runs of a generator.
#[cfg(test)]
#[derive(Default)]
pub(super) struct Odometer {
    /// What is chosen at each point, and from how many.
    wheels: Vec<(usize, usize)>,
    used: usize,
}

#[cfg(test)]
impl Odometer {
    /// Set for the next run, if there is one.
    pub(super) fn turned(mut self) -> Option<Self> {
        while let Some((choice, count)) = self.wheels.pop() {
            if choice + 1 < count {
                self.wheels.push((choice + 1, count));
                return Some(Self { used: 0, ..self });
            }
        }
        None
    }
}

#[cfg(test)]
impl Choices for Odometer {
    fn below(&mut self, count: usize) -> usize {
        if self.used == self.wheels.len() {
            self.wheels.push((0, count));
        }
        self.used += 1;
        self.wheels[self.used - 1].0
    }

    fn number(&mut self, length: usize) -> Tokens {
        self.several(&BITS, length)
    }
}
