//! A network's state after some word.

use crate::word::Symbol;

/// Where a network is after some word.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Point {
    /// Each layer's hidden vector, then each layer's cell state. A linear recurrence's output and
    /// state count as those two. For a Transformer, one summary
    /// vector and then its cache. A language model has one more number at the end: 0 in a live
    /// state, and 1 in the dead state, where all the others are 0.
    pub(crate) state: Vec<f32>,
    /// The weight of each centroid.
    pub(crate) mixture: Vec<f32>,
    pub(crate) output: Symbol,
}

impl Point {
    /// The centroid with the most weight.
    pub(crate) fn centroid(&self) -> usize {
        largest(self.mixture.iter().copied())
    }
}

/// The first index of the largest value.
pub(crate) fn largest(values: impl Iterator<Item = f32>) -> usize {
    let mut values = values.enumerate();
    let Some((mut best, mut largest)) = values.next() else {
        return 0;
    };
    for (index, value) in values {
        if value > largest {
            best = index;
            largest = value;
        }
    }
    best
}
