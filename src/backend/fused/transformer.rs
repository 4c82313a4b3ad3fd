//! A batch's way through a Transformer and back, in shards that run in parallel.
//!
//! A batch is cut into shards by its size alone, so any number of threads gives the same sums. The
//! last block skips tokens that get no logits, and the backward pass computes the attention weights
//! again.

use rayon::prelude::*;

use super::attention::AttentionGradients;
use crate::backend::batch::Batch;
use crate::dataset::UNLABELLED;
use crate::network::matrix::{Matrix, add_scaled, dot};
use crate::network::transformer::decoder::attention::Head;
use crate::network::transformer::decoder::rows::{sized, zeroed};
use crate::network::transformer::decoder::{Activations, Decoder, Input, Sequence, with_rows};
use crate::network::transformer::positions::{Positions, rotate};
use crate::network::{Part, Shape};
use crate::word::Symbol;

/// About this many tokens make a shard. The batch alone decides the shards, so that the sum of
/// their gradients is the same on any number of threads.
const SHARD_TOKENS: usize = 256;
const MAX_SHARDS: usize = 16;

#[derive(Default)]
pub(super) struct TransformerWorkspace {
    /// The shards' cached values are valid for this shape only.
    shape: Option<Shape>,
    shards: Vec<Shard>,
}

#[derive(Default)]
struct Shard {
    sequences: Vec<Sequence>,
    /// One for each row of logits.
    targets: Vec<Symbol>,
    activations: Activations,
    gradient: Vec<f32>,
    d_residual: Vec<f32>,
    d_normalised: Vec<f32>,
    d_narrow: Vec<f32>,
    d_expanded: Vec<f32>,
    attention: AttentionGradients,
}

impl TransformerWorkspace {
    /// The loss, and its gradient in the order of `weights`.
    pub(super) fn run(&mut self, shape: &Shape, weights: &[f32], batch: &Batch) -> (f32, Vec<f32>) {
        if self.shape.replace(*shape) != Some(*shape) {
            self.shards.clear();
        }
        let lanes: Vec<_> = (0..batch.lanes)
            .filter_map(|lane| Some((lane, batch.labelled_span(lane)?)))
            .collect();
        let tokens: usize = lanes.iter().map(|(_, span)| span.end).sum();
        let count = (tokens / SHARD_TOKENS)
            .clamp(1, MAX_SHARDS)
            .next_power_of_two();
        self.shards
            .resize_with(self.shards.len().max(count), Shard::default);
        let shards = lanes
            .par_chunks(lanes.len().div_ceil(count).max(1))
            .zip(&mut self.shards);
        let losses: Vec<f32> = shards
            .map(|(lanes, shard)| {
                shard.load(shape, batch, lanes);
                shard.run(Decoder { shape, weights }, (batch.labelled as f32).recip())
            })
            .collect();
        let mut gradient = vec![0.0; weights.len()];
        for shard in &self.shards[..losses.len()] {
            add_scaled(&mut gradient, &shard.gradient, 1.0);
        }
        (losses.iter().sum(), gradient)
    }
}

impl Shard {
    fn load(&mut self, shape: &Shape, batch: &Batch, lanes: &[(usize, std::ops::Range<usize>)]) {
        self.sequences.resize_with(lanes.len(), Sequence::default);
        self.targets.clear();
        for (sequence, (lane, span)) in self.sequences.iter_mut().zip(lanes) {
            sequence.unread.clear();
            sequence
                .unread
                .extend((0..span.end).map(|position| batch.input(shape, position, *lane)));
            sequence.wanted = span.len();
            self.targets.extend(
                span.clone()
                    .map(|position| batch.targets[position * batch.lanes + lane]),
            );
        }
    }

    fn run(&mut self, decoder: Decoder, share: f32) -> f32 {
        let shape = decoder.shape;
        let width = decoder.shape.hidden;
        decoder.forward(&mut self.sequences, &mut self.activations);
        let loss = cross_entropy(&mut self.activations.logits, &self.targets, share);

        let activations = &self.activations;
        let gradient = zeroed(&mut self.gradient, decoder.weights.len());
        for row in activations.logits.chunks(shape.classes) {
            add_scaled(&mut gradient[shape.range(Part::HeadBias)], row, 1.0);
        }
        let head = Linear::new(decoder, Part::HeadWeight, width);
        head.backward(
            &activations.features,
            &activations.logits,
            gradient,
            &mut self.d_normalised,
        );
        let d_residual = zeroed(&mut self.d_residual, activations.features.len());
        normalise_backward(
            &activations.features,
            &activations.scales,
            &self.d_normalised,
            d_residual,
        );
        for layer in (0..shape.layers).rev() {
            self.feed_forward_backward(decoder, layer);
            self.attention_backward(decoder, layer);
        }
        let inputs = self.sequences.iter().flat_map(|sequence| &sequence.unread);
        let [tokens, places] = [Part::Embedding, Part::Places].map(|part| shape.range(part).start);
        for (input, d_row) in inputs.zip(self.d_residual.chunks(width)) {
            let &Input {
                row,
                action_row,
                place,
            } = input;
            let place = shape.positions.has_table().then_some(place);
            for (table, row) in [(tokens, Some(row)), (tokens, action_row), (places, place)] {
                if let Some(row) = row {
                    add_scaled(
                        &mut self.gradient[table + row as usize * width..],
                        d_row,
                        1.0,
                    );
                }
            }
        }
        loss
    }

    fn feed_forward_backward(&mut self, decoder: Decoder, layer: usize) {
        let width = decoder.shape.hidden;
        let block = &self.activations.blocks[layer];
        let contract = Linear::new(decoder, Part::Contract(layer), 4 * width);
        contract.backward(
            &block.expanded,
            &self.d_residual,
            &mut self.gradient,
            &mut self.d_expanded,
        );
        let d_biases = &mut self.gradient[decoder.shape.range(Part::ExpandBias(layer))];
        for (d_row, row) in self
            .d_expanded
            .chunks_mut(4 * width)
            .zip(block.expanded.chunks(4 * width))
        {
            for ((d_value, &value), d_bias) in d_row.iter_mut().zip(row).zip(&mut *d_biases) {
                *d_value = if value > 0.0 { *d_value } else { 0.0 };
                *d_bias += *d_value;
            }
        }
        let expand = Linear::new(decoder, Part::Expand(layer), width);
        expand.backward(
            &block.second_normalised,
            &self.d_expanded,
            &mut self.gradient,
            &mut self.d_normalised,
        );
        normalise_backward(
            &block.second_normalised,
            &block.second_scales,
            &self.d_normalised,
            &mut self.d_residual,
        );
    }

    fn attention_backward(&mut self, decoder: Decoder, layer: usize) {
        let shape = decoder.shape;
        let width = decoder.shape.hidden;
        let block = &self.activations.blocks[layer];
        let gradient = &mut self.gradient;
        let sequences = &self.sequences;
        let waves = &self.activations.waves;
        let only_wanted = layer + 1 == shape.layers;
        let project = Linear::new(decoder, Part::Project(layer), width);
        project.backward(
            &block.attended,
            &self.d_residual,
            gradient,
            &mut self.d_narrow,
        );

        let rows: Vec<_> = with_rows(sequences, false).map(|(_, rows)| rows).collect();
        let d = &mut self.attention;
        d.clear(block);
        let biases = shape
            .biases(layer)
            .map(|part| shape.range(part))
            .unwrap_or_default();
        for head in Head::all(shape, layer, sequences, &block.queries, &block.biases) {
            let first_key = rows[head.sequence].start;
            d.add(
                &head,
                width,
                first_key,
                &self.d_narrow,
                &mut gradient[biases.clone()],
            );
        }
        if shape.positions == Positions::Deberta {
            let relative = Linear::new(decoder, Part::RelativeQk(layer), width);
            relative.backward(
                decoder.part(Part::Relative),
                &d.relative,
                gradient,
                &mut self.d_narrow,
            );
            add_scaled(
                &mut gradient[shape.range(Part::Relative)],
                &self.d_narrow,
                1.0,
            );
        }
        decoder.rotate_queries(sequences, only_wanted, waves, &mut d.queries, -1.0);
        if shape.positions == Positions::Rotary {
            let positions = sequences
                .iter()
                .flat_map(|sequence| sequence.positions(false));
            for (position, row) in positions.zip(d.cache.chunks_mut(2 * width)) {
                rotate(&mut row[..width], &waves[position], -1.0);
            }
        }
        let (queries, cache) = Linear::new(decoder, Part::Qkv(layer), width).split(width);
        cache.backward(
            &block.normalised,
            &d.cache,
            gradient,
            &mut self.d_normalised,
        );
        queries.backward(
            &block.query_inputs,
            &d.queries,
            gradient,
            &mut self.d_narrow,
        );

        // In the last layer only some rows had queries, so their gradients are put back in place.
        let d_all = zeroed(&mut self.d_expanded, block.normalised.len());
        for ((_, asked), all) in with_rows(sequences, only_wanted).zip(rows) {
            let from = asked.start * width..asked.end * width;
            let to = (all.end - asked.len()) * width;
            add_scaled(
                &mut self.d_normalised[to..],
                &self.d_narrow[from.clone()],
                1.0,
            );
            d_all[to..][..from.len()].copy_from_slice(&self.d_residual[from]);
        }
        self.d_residual.clear();
        self.d_residual.extend_from_slice(d_all);
        normalise_backward(
            &block.normalised,
            &block.scales,
            &self.d_normalised,
            &mut self.d_residual,
        );
    }
}

/// A matrix within the packed weights.
struct Linear<'a> {
    weights: &'a [f32],
    start: usize,
    inputs: usize,
}

impl<'a> Linear<'a> {
    fn new(decoder: Decoder<'a>, part: Part, inputs: usize) -> Self {
        Self {
            weights: decoder.part(part),
            start: decoder.shape.range(part).start,
            inputs,
        }
    }

    fn split(self, outputs: usize) -> (Self, Self) {
        let (weights, rest) = self.weights.split_at(outputs * self.inputs);
        (
            Self { weights, ..self },
            Self {
                weights: rest,
                start: self.start + weights.len(),
                ..self
            },
        )
    }

    /// Adds to the weights' gradient, and writes that of the inputs.
    fn backward(
        &self,
        inputs: &[f32],
        d_outputs: &[f32],
        gradient: &mut [f32],
        d_inputs: &mut Vec<f32>,
    ) {
        let d_outputs = Matrix::new(d_outputs, self.weights.len() / self.inputs);
        d_outputs.transposed().add_times(
            Matrix::new(inputs, self.inputs),
            &mut gradient[self.start..],
        );
        d_outputs.times(
            Matrix::new(self.weights, self.inputs),
            sized(d_inputs, inputs.len()),
        );
    }
}

/// The summed loss times `share`. The logits are replaced by its gradient.
fn cross_entropy(logits: &mut [f32], targets: &[Symbol], share: f32) -> f32 {
    let classes = logits.len() / targets.len();
    let mut loss = 0.0;
    for (row, &target) in logits.chunks_mut(classes).zip(targets) {
        if target == UNLABELLED {
            row.fill(0.0);
            continue;
        }
        let largest = row.iter().copied().fold(f32::MIN, f32::max);
        let shortfall = largest - row[target as usize];
        // The floor keeps slow subnormal numbers out of the backward pass.
        for logit in row.iter_mut() {
            *logit = (*logit - largest).max(-25.0).exp();
        }
        let total: f32 = row.iter().sum();
        loss += shortfall + total.ln();
        for weight in row.iter_mut() {
            *weight *= share / total;
        }
        row[target as usize] -= share;
    }
    loss * share
}

/// Adds the gradient of the rows that were normalised to `d_rows`.
fn normalise_backward(
    normalised: &[f32],
    scales: &[f32],
    d_normalised: &[f32],
    d_rows: &mut [f32],
) {
    let width = normalised.len() / scales.len();
    let rows = normalised
        .chunks(width)
        .zip(d_normalised.chunks(width))
        .zip(d_rows.chunks_mut(width));
    for (((row, d_normalised), d_row), scale) in rows.zip(scales) {
        let along = dot(row, d_normalised) / width as f32;
        for ((total, value), d_value) in d_row.iter_mut().zip(row).zip(d_normalised) {
            *total += scale * (d_value - along * value);
        }
    }
}
