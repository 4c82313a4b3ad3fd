//! The Transformer on many sequences at once, with a cache of keys and values.
//!
//! Rows are tokens, packed with no padding. Training and generation share this forward pass: one
//! feeds whole sequences and reads the activations afterwards, the other feeds a token at a time.

pub(crate) mod attention;
pub(crate) mod rows;
mod sequence;
#[cfg(test)]
mod tests;

pub(crate) use sequence::{Input, Sequence, advance, with_rows};

use super::HEADS;
use super::positions::{DEBERTA_SPAN, Positions, rotate, wave};
use crate::network::matrix::{Matrix, add_scaled};
use crate::network::{Part, Shape};
use attention::{Biases, Head};
use rows::{normalise, sized};

/// Packed weights, read as a Transformer's.
#[derive(Clone, Copy)]
pub(crate) struct Decoder<'a> {
    pub(crate) shape: &'a Shape,
    pub(crate) weights: &'a [f32],
}

/// What one block leaves for the backward pass.
#[derive(Default)]
pub(crate) struct BlockActivations {
    /// The block's input after RMS normalisation, and the factor for each row.
    pub(crate) normalised: Vec<f32>,
    pub(crate) scales: Vec<f32>,
    /// The rows of `normalised` that have queries. In the last block, only those that get logits.
    pub(crate) query_inputs: Vec<f32>,
    pub(crate) queries: Vec<f32>,
    pub(crate) biases: Biases,
    pub(crate) attended: Vec<f32>,
    /// The feed-forward network's input after RMS normalisation, and the factor for each row.
    pub(crate) second_normalised: Vec<f32>,
    pub(crate) second_scales: Vec<f32>,
    /// The feed-forward network's hidden layer, after ReLU.
    pub(crate) expanded: Vec<f32>,
}

/// Buffers that are reused from pass to pass.
#[derive(Default)]
pub(crate) struct Activations {
    pub(crate) blocks: Vec<BlockActivations>,
    /// What the head reads.
    pub(crate) features: Vec<f32>,
    pub(crate) scales: Vec<f32>,
    pub(crate) logits: Vec<f32>,
    /// One row for each position, if the scheme uses waves.
    pub(crate) waves: Vec<Vec<f32>>,
    residual: Vec<f32>,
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

    /// Leaves the wanted logits in `activations`. Call [`advance`] before the next pass.
    pub(crate) fn forward(&self, sequences: &mut [Sequence], activations: &mut Activations) {
        self.extend_waves(sequences, &mut activations.waves);
        self.embed(sequences, activations);
        activations
            .blocks
            .resize_with(self.shape.layers, BlockActivations::default);
        for layer in 0..self.shape.layers {
            self.extend_caches(layer, sequences, activations);
            self.attend(layer, sequences, activations);
            self.feed_forward(layer, activations);
        }
        let width = self.shape.hidden;
        normalise(
            &activations.residual,
            width,
            &mut activations.features,
            &mut activations.scales,
        );
        activations.logits.clear();
        for _ in &activations.scales {
            activations
                .logits
                .extend_from_slice(self.part(Part::HeadBias));
        }
        Matrix::new(&activations.features, width).add_times(
            self.matrix(Part::HeadWeight).transposed(),
            &mut activations.logits,
        );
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

    fn embed(&self, sequences: &[Sequence], activations: &mut Activations) {
        let width = self.shape.hidden;
        let tokens = self.part(Part::Embedding);
        let places = self.part(Part::Places);
        let row = |table: &'a [f32], row: u32| &table[row as usize * width..][..width];
        activations.residual.clear();
        for sequence in sequences {
            for (position, input) in sequence.positions(false).zip(&sequence.unread) {
                let start = activations.residual.len();
                activations
                    .residual
                    .extend_from_slice(row(tokens, input.row));
                let place = match self.shape.positions {
                    Positions::Sinusoidal => Some(&activations.waves[position][..]),
                    scheme => scheme.has_table().then(|| row(places, input.place)),
                };
                let action = input.action_row.map(|action| row(tokens, action));
                for term in [place, action].into_iter().flatten() {
                    add_scaled(&mut activations.residual[start..], term, 1.0);
                }
            }
        }
    }

    /// Adds the unread tokens' keys and values to each cache.
    fn extend_caches(
        &self,
        layer: usize,
        sequences: &mut [Sequence],
        activations: &mut Activations,
    ) {
        let width = self.shape.hidden;
        let block = &mut activations.blocks[layer];
        normalise(
            &activations.residual,
            width,
            &mut block.normalised,
            &mut block.scales,
        );
        let projected = sized(&mut activations.scratch, 2 * block.normalised.len());
        let weights = self.matrix(Part::Qkv(layer)).rows(width..3 * width);
        Matrix::new(&block.normalised, width).times(weights.transposed(), projected);
        let mut rows = projected.chunks_mut(2 * width);
        for sequence in sequences {
            sequence.cache.resize_with(self.shape.layers, Vec::new);
            sequence.cache[layer].truncate(sequence.read * 2 * width);
            for (position, row) in sequence.positions(false).zip(&mut rows) {
                if self.shape.positions == Positions::Rotary {
                    rotate(&mut row[..width], &activations.waves[position], 1.0);
                }
                sequence.cache[layer].extend_from_slice(row);
            }
        }
    }

    fn attend(&self, layer: usize, sequences: &[Sequence], activations: &mut Activations) {
        let width = self.shape.hidden;
        let block = &mut activations.blocks[layer];
        // Nothing reads what the last block makes of a token that gets no logits.
        let only_wanted = layer + 1 == self.shape.layers;
        block.query_inputs.clear();
        for (sequence, rows) in with_rows(sequences, false) {
            let first = rows.end - sequence.positions(only_wanted).len();
            let span = first * width..rows.end * width;
            activations
                .residual
                .copy_within(span.clone(), block.query_inputs.len());
            block
                .query_inputs
                .extend_from_slice(&block.normalised[span]);
        }
        activations.residual.truncate(block.query_inputs.len());
        let queries = sized(&mut block.queries, block.query_inputs.len());
        let weights = self.matrix(Part::Qkv(layer)).rows(0..width);
        Matrix::new(&block.query_inputs, width).times(weights.transposed(), queries);
        self.rotate_queries(sequences, only_wanted, &activations.waves, queries, 1.0);

        self.load_biases(layer, &mut block.biases);
        let attended = sized(&mut block.attended, block.query_inputs.len());
        for head in Head::all(self.shape, layer, sequences, queries, &block.biases) {
            let weights = head.weights(&mut activations.scratch);
            weights.times_strided(head.values, &mut attended[head.start..], width);
        }
        Matrix::new(attended, width).add_times(
            self.matrix(Part::Project(layer)).transposed(),
            &mut activations.residual,
        );
    }

    /// Fills `biases` with what positions add to this layer's scores.
    fn load_biases(&self, layer: usize, biases: &mut Biases) {
        let shape = self.shape;
        if let Some(part) = shape.biases(layer) {
            if biases.columns.is_empty() {
                biases.columns = shape.bias_columns();
            }
            let table = self.part(part);
            biases.by_offset.clear();
            for head in table.chunks(table.len() / HEADS) {
                biases
                    .by_offset
                    .extend(biases.columns.iter().map(|&column| head[column]));
            }
        }
        if shape.positions == Positions::Deberta {
            self.matrix(Part::Relative).times(
                self.matrix(Part::RelativeQk(layer)).transposed(),
                sized(&mut biases.relative, 4 * DEBERTA_SPAN * shape.hidden),
            );
        }
    }

    /// Applies rotary positions, if the scheme has them; or undoes them if `direction` is -1.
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

    fn feed_forward(&self, layer: usize, activations: &mut Activations) {
        let width = self.shape.hidden;
        let block = &mut activations.blocks[layer];
        normalise(
            &activations.residual,
            width,
            &mut block.second_normalised,
            &mut block.second_scales,
        );
        let expanded = sized(&mut block.expanded, 4 * activations.residual.len());
        Matrix::new(&block.second_normalised, width)
            .times(self.matrix(Part::Expand(layer)).transposed(), expanded);
        let biases = self.part(Part::ExpandBias(layer));
        for row in expanded.chunks_mut(4 * width) {
            for (value, bias) in row.iter_mut().zip(biases) {
                *value = (*value + bias).max(0.0);
            }
        }
        let contract = Matrix::new(self.part(Part::Contract(layer)), 4 * width);
        Matrix::new(expanded, 4 * width)
            .add_times(contract.transposed(), &mut activations.residual);
    }
}
