//! A property's regular expression, as a tree.

use crate::word::Symbol;

/// The two halves of a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Half {
    Input,
    Output,
}

impl Half {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Output => "output",
        }
    }
}

/// A test of one step.
#[derive(Debug, Clone)]
pub(super) enum Test {
    /// For each symbol of this half, whether it passes.
    Named(Half, Vec<bool>),
    Not(Box<Test>),
    /// With no member, this passes every step.
    All(Vec<Test>),
    Any(Vec<Test>),
}

impl Test {
    /// `step` is an input and an output.
    pub(super) fn passes(&self, step: [Symbol; 2]) -> bool {
        match self {
            Self::Named(half, symbols) => symbols[step[*half as usize] as usize],
            Self::Not(test) => !test.passes(step),
            Self::All(tests) => tests.iter().all(|test| test.passes(step)),
            Self::Any(tests) => tests.iter().any(|test| test.passes(step)),
        }
    }

    /// Whether it names a symbol of this half.
    pub(super) fn names(&self, half: Half) -> bool {
        match self {
            Self::Named(named, _) => *named == half,
            Self::Not(test) => test.names(half),
            Self::All(tests) | Self::Any(tests) => tests.iter().any(|test| test.names(half)),
        }
    }
}

#[derive(Debug)]
pub(super) enum Pattern {
    Step(Test),
    Sequence(Vec<Pattern>),
    Choice(Vec<Pattern>),
    /// At least, and perhaps at most, so many times.
    Repeat(Box<Pattern>, u32, Option<u32>),
    Start,
    End,
}

impl Pattern {
    pub(super) fn anything() -> Self {
        Self::Repeat(Box::new(Self::Step(Test::All(Vec::new()))), 0, None)
    }

    /// The test that this comes to, if it matches single steps and nothing else.
    pub(super) fn as_test(&self) -> Option<Test> {
        match self {
            Self::Step(test) => Some(test.clone()),
            Self::Sequence(parts) if parts.len() == 1 => parts[0].as_test(),
            Self::Choice(parts) => {
                let tests: Option<_> = parts.iter().map(Self::as_test).collect();
                tests.map(Test::Any)
            }
            _ => None,
        }
    }
}
