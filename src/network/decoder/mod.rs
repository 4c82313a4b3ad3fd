//! The Transformer on many sequences at once, with a cache of keys and values.
//!
//! Rows are tokens, packed with no padding. Training and generation share this forward pass: one
//! feeds whole sequences and reads the activations afterwards, the other feeds a token at a time.

pub(crate) mod attention;
pub(crate) mod rows;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::matrix::{Matrix, add_scaled};
use super::positions::{Positions, rotate, wave};
use super::transformer::HEADS;
use super::{Part, Shape};
use attention::{Biases, Head};
use rows::{normalise, sized};

/// A token: the embeddings that are summed for it, and its row in a table of positions.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Input {
    pub(crate) row: u32,
    pub(crate) action_row: Option<u32>,
    pub(crate) place: u32,
}

/// A sequence on its way through.
#[derive(Default)]
pub(crate) struct Sequence {
    /// What the next pass reads.
    pub(crate) unread: Vec<Input>,
    /// How many of those, from the end, get logits.
    pub(crate) wanted: usize,
    /// How many tokens earlier passes have read.
    pub(crate) read: usize,
    /// For each layer, each position's keys and then its values.
    pub(crate) cache: Vec<Vec<f32>>,
}

impl Sequence {
    /// The positions that the next pass reads or, if `only_wanted`, gives logits for.
    pub(crate) fn positions(&self, only_wanted: bool) -> Range<usize> {
        let end = self.read + self.unread.len();
        (if only_wanted {
            end - self.wanted
        } else {
            self.read
        })..end
    }
}

/// Each sequence with its rows in a packed matrix.
pub(crate) fn with_rows(
    sequences: &[Sequence],
    only_wanted: bool,
) -> impl Iterator<Item = (&Sequence, Range<usize>)> {
    sequences.iter().scan(0, move |end, sequence| {
        let start = *end;
        *end += sequence.positions(only_wanted).len();
        Some((sequence, start..*end))
    })
}

/// Packed weights, read as a Transformer's.
#[derive(Clone, Copy)]
pub(crate) struct Decoder<'a> {
    pub(crate) shape: &'a Shape,
    pub(crate) weights: &'a [f32],
}

/// What one block leaves for the backward pass.
#[derive(Default)]
pub(crate) struct Block {
    pub(crate) normal: Vec<f32>,
    pub(crate) scales: Vec<f32>,
    /// The rows of `normal` that go on: in the last block, only those that get logits.
    pub(crate) asking: Vec<f32>,
    pub(crate) queries: Vec<f32>,
    pub(crate) biases: Biases,
    pub(crate) attended: Vec<f32>,
    pub(crate) second_normal: Vec<f32>,
    pub(crate) second_scales: Vec<f32>,
    pub(crate) wide: Vec<f32>,
}

/// Buffers that are reused from pass to pass.
#[derive(Default)]
pub(crate) struct Activations {
    pub(crate) blocks: Vec<Block>,
    /// What the head reads.
    pub(crate) features: Vec<f32>,
    pub(crate) scales: Vec<f32>,
    pub(crate) logits: Vec<f32>,
    /// One row for each position, if the scheme uses waves.
    pub(crate) waves: Vec<Vec<f32>>,
    stream: Vec<f32>,
    scratch: Vec<f32>,
}

impl<'a> Decoder<'a> {
    pub(crate) fn part(&self, part: Part) -> &'a [f32] {
        &self.weights[self.shape.range(part)]
    }

    /// A tensor whose rows are as wide as the stream.
    pub(crate) fn matrix(&self, part: Part) -> Matrix<'a> {
        Matrix::new(self.part(part), self.shape.hidden)
    }

    /// Leaves the wanted logits in `kept`. Call [`advance`] before the next pass.
    pub(crate) fn forward(&self, sequences: &mut [Sequence], kept: &mut Activations) {
        self.extend_waves(sequences, &mut kept.waves);
        self.embed(sequences, kept);
        kept.blocks.resize_with(self.shape.layers, Block::default);
        for layer in 0..self.shape.layers {
            self.remember(layer, sequences, kept);
            self.attend(layer, sequences, kept);
            self.feed_forward(layer, kept);
        }
        let width = self.shape.hidden;
        normalise(&kept.stream, width, &mut kept.features, &mut kept.scales);
        kept.logits.clear();
        for _ in &kept.scales {
            kept.logits.extend_from_slice(self.part(Part::HeadBias));
        }
        Matrix::new(&kept.features, width)
            .add_times(self.matrix(Part::HeadWeight).transposed(), &mut kept.logits);
    }

    fn extend_waves(&self, sequences: &[Sequence], waves: &mut Vec<Vec<f32>>) {
        let size = match self.shape.positions {
            Positions::Sinusoidal => self.shape.hidden,
            Positions::Rotary => self.shape.hidden / HEADS,
            _ => return,
        };
        for sequence in sequences {
            let missing = waves.len()..sequence.positions(false).end;
            waves.extend(missing.map(|position| wave(position, size).collect()));
        }
    }

    fn embed(&self, sequences: &[Sequence], kept: &mut Activations) {
        let width = self.shape.hidden;
        let (tokens, places) = (self.part(Part::Embedding), self.part(Part::Places));
        let row = |table: &'a [f32], row: u32| &table[row as usize * width..][..width];
        kept.stream.clear();
        for sequence in sequences {
            for (position, input) in sequence.positions(false).zip(&sequence.unread) {
                let start = kept.stream.len();
                kept.stream.extend_from_slice(row(tokens, input.row));
                let place = match self.shape.positions {
                    Positions::Sinusoidal => Some(&kept.waves[position][..]),
                    scheme => scheme.has_table().then(|| row(places, input.place)),
                };
                let action = input.action_row.map(|action| row(tokens, action));
                for term in [place, action].into_iter().flatten() {
                    add_scaled(&mut kept.stream[start..], term, 1.0);
                }
            }
        }
    }

    /// Adds the unread tokens' keys and values to each cache.
    fn remember(&self, layer: usize, sequences: &mut [Sequence], kept: &mut Activations) {
        let (width, block) = (self.shape.hidden, &mut kept.blocks[layer]);
        normalise(&kept.stream, width, &mut block.normal, &mut block.scales);
        let projected = sized(&mut kept.scratch, 2 * block.normal.len());
        let weights = self.matrix(Part::Qkv(layer)).rows(width..3 * width);
        Matrix::new(&block.normal, width).times(weights.transposed(), projected);
        let mut rows = projected.chunks_mut(2 * width);
        for sequence in sequences {
            sequence.cache.resize_with(self.shape.layers, Vec::new);
            sequence.cache[layer].truncate(sequence.read * 2 * width);
            for (position, row) in sequence.positions(false).zip(&mut rows) {
                if self.shape.positions == Positions::Rotary {
                    rotate(&mut row[..width], &kept.waves[position], 1.0);
                }
                sequence.cache[layer].extend_from_slice(row);
            }
        }
    }

    fn attend(&self, layer: usize, sequences: &[Sequence], kept: &mut Activations) {
        let (width, block) = (self.shape.hidden, &mut kept.blocks[layer]);
        // Nothing reads what the last block makes of a token that gets no logits.
        let only_wanted = layer + 1 == self.shape.layers;
        block.asking.clear();
        for (sequence, rows) in with_rows(sequences, false) {
            let first = rows.end - sequence.positions(only_wanted).len();
            let span = first * width..rows.end * width;
            kept.stream.copy_within(span.clone(), block.asking.len());
            block.asking.extend_from_slice(&block.normal[span]);
        }
        kept.stream.truncate(block.asking.len());
        let queries = sized(&mut block.queries, block.asking.len());
        let weights = self.matrix(Part::Qkv(layer)).rows(0..width);
        Matrix::new(&block.asking, width).times(weights.transposed(), queries);
        self.rotate_queries(sequences, only_wanted, &kept.waves, queries, 1.0);

        block.biases.update(self, layer);
        let attended = sized(&mut block.attended, block.asking.len());
        for head in Head::all(self.shape, layer, sequences, queries, &block.biases) {
            let weights = head.weights(&mut kept.scratch);
            weights.times_strided(head.values, &mut attended[head.start..], width);
        }
        Matrix::new(attended, width).add_times(
            self.matrix(Part::Project(layer)).transposed(),
            &mut kept.stream,
        );
    }

    pub(crate) fn rotate_queries(
        &self,
        sequences: &[Sequence],
        only_wanted: bool,
        waves: &[Vec<f32>],
        queries: &mut [f32],
        direction: f32,
    ) {
        if self.shape.positions == Positions::Rotary {
            let positions = sequences
                .iter()
                .flat_map(|sequence| sequence.positions(only_wanted));
            for (position, row) in positions.zip(queries.chunks_mut(self.shape.hidden)) {
                rotate(row, &waves[position], direction);
            }
        }
    }

    fn feed_forward(&self, layer: usize, kept: &mut Activations) {
        let (width, block) = (self.shape.hidden, &mut kept.blocks[layer]);
        normalise(
            &kept.stream,
            width,
            &mut block.second_normal,
            &mut block.second_scales,
        );
        let wide = sized(&mut block.wide, 4 * kept.stream.len());
        Matrix::new(&block.second_normal, width)
            .times(self.matrix(Part::Expand(layer)).transposed(), wide);
        let biases = self.part(Part::ExpandBias(layer));
        for row in wide.chunks_mut(4 * width) {
            for (value, bias) in row.iter_mut().zip(biases) {
                *value = (*value + bias).max(0.0);
            }
        }
        let contract = Matrix::new(self.part(Part::Contract(layer)), 4 * width);
        Matrix::new(wide, 4 * width).add_times(contract.transposed(), &mut kept.stream);
    }
}

/// Marks what a pass has read as read.
pub(crate) fn advance(sequences: &mut [Sequence]) {
    for sequence in sequences {
        sequence.read += sequence.unread.len();
        sequence.unread.clear();
        sequence.wanted = 0;
    }
}
