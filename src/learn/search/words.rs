//! A sample laid out so that 64 words take a step at once.

use std::ops::Range;

use rand::seq::SliceRandom;

use super::lanes::{Bytes, LANES, PADDING};
use crate::random::Rng;

/// A word in the search's own symbols, with its label or with an output for each symbol.
pub(super) struct Example {
    pub(super) word: Vec<u8>,
    pub(super) outputs: Vec<u8>,
}

/// Up to [`LANES`] words of like lengths. Shorter ones are padded in front, and padding leads to
/// the start.
pub(super) struct Block {
    /// Its steps in [`Words::symbols`].
    pub(super) steps: Range<usize>,
    /// Its labels in [`Words::outputs`]: one vector, or with traces one for each step.
    pub(super) outputs: Range<usize>,
    /// [`PADDING`] in the lanes that hold no word, and 0 in the others.
    pub(super) unused: Bytes,
}

pub(super) struct Words<'a> {
    pub(super) examples: &'a [Example],
    /// In a random order, so that the first few stand for all.
    pub(super) blocks: Vec<Block>,
    pub(super) symbols: Vec<Bytes>,
    pub(super) outputs: Vec<Bytes>,
    pub(super) output_count: usize,
    pub(super) are_traces: bool,
}

impl<'a> Words<'a> {
    pub(super) fn new(
        examples: &'a [Example],
        output_count: usize,
        are_traces: bool,
        rng: &mut Rng,
    ) -> Self {
        let mut sorted = Vec::from_iter(examples);
        sorted.sort_by_key(|example| example.word.len());
        let mut groups = Vec::from_iter(sorted.chunks(LANES));
        groups.shuffle(rng);
        let (mut symbols, mut outputs) = (Vec::new(), Vec::new());
        let blocks = groups.into_iter().map(|group| Block {
            steps: append(&mut symbols, PADDING, group, |example| &example.word),
            outputs: append(&mut outputs, 0, group, |example| &example.outputs),
            unused: std::array::from_fn(|lane| if lane < group.len() { 0 } else { PADDING }),
        });
        Self {
            examples,
            blocks: blocks.collect(),
            symbols,
            outputs,
            output_count,
            are_traces,
        }
    }
}

/// Appends one sequence of each example, side by side and ending together, and says where.
fn append(
    vectors: &mut Vec<Bytes>,
    padding: u8,
    group: &[&Example],
    sequence: impl Fn(&Example) -> &[u8],
) -> Range<usize> {
    let first = vectors.len();
    let longest = group.iter().map(|example| sequence(example).len()).max();
    vectors.resize(first + longest.unwrap_or(0), [padding; LANES]);
    for (lane, example) in group.iter().enumerate() {
        for (vector, &item) in vectors.iter_mut().rev().zip(sequence(example).iter().rev()) {
            vector[lane] = item;
        }
    }
    first..vectors.len()
}
