//! A decoder-only Transformer, one token at a time, with a key-value cache.
//!
//! It is generic in its numbers, so that a proof runs this very code on intervals. Blocks are
//! pre-norm with RMS normalisation and ReLU; positions enter only as a bias for each offset.

use super::cell::softmax;
use super::lanes::WIDEST;
use super::runner::largest;
use super::{Network, Part, Point};
use crate::word::Symbol;

pub(crate) const HEADS: usize = 4;
/// Added to the mean square before its root is taken.
pub(crate) const NORM_FLOOR: f32 = 1e-5;

/// The arithmetic that a Transformer needs.
pub(crate) trait Number: Copy {
    fn of(value: f32) -> Self;
    fn add(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn relu(self) -> Self;
    fn inverse_root(self) -> Self;
    fn weighted_sum(weights: &[f32], values: &[Self]) -> Self;
    fn sum_of_products(pairs: impl Iterator<Item = (Self, Self)>) -> Self;
    fn softmax(scores: &mut [Self]);
}

/// What a position reads: a symbol, or the mark that begins a word; and a controller's last action.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Token {
    pub(crate) symbol: Option<Symbol>,
    pub(crate) action: Option<Symbol>,
}

impl Token {
    pub(crate) const FIRST: Self = Self {
        symbol: None,
        action: None,
    };
}

fn linear<T: Number>(weights: &[f32], values: &[T]) -> Vec<T> {
    weights
        .chunks(values.len())
        .map(|row| T::weighted_sum(row, values))
        .collect()
}

fn normalised<T: Number>(values: &[T]) -> Vec<T> {
    let squares = T::sum_of_products(values.iter().map(|&value| (value, value)));
    let scale = squares
        .mul(T::of((values.len() as f32).recip()))
        .add(T::of(NORM_FLOOR))
        .inverse_root();
    values.iter().map(|value| value.mul(scale)).collect()
}

fn add_to<T: Number>(totals: &mut [T], terms: impl IntoIterator<Item = T>) {
    totals
        .iter_mut()
        .zip(terms)
        .for_each(|(total, term)| *total = total.add(term));
}

/// Reads `token`, and returns the vector that the head reads.
///
/// `cache` holds each earlier position in the window: for each layer, its keys and then its values.
pub(crate) fn step<T: Number>(
    network: &Network,
    cache: &mut Vec<T>,
    token: Token,
    carried: &[T],
) -> Vec<T> {
    let shape = network.shape();
    let (width, per_position) = (shape.hidden, 2 * shape.hidden * shape.layers);
    let embedding = |row: usize| {
        network.part(Part::Embedding)[row * width..][..width]
            .iter()
            .map(|&value| T::of(value))
    };
    let mut stream: Vec<T> =
        embedding(token.symbol.map_or(shape.symbols, |symbol| symbol as usize)).collect();
    if let Some(action) = token.action {
        add_to(&mut stream, embedding(shape.symbols + 1 + action as usize));
    }
    add_to(&mut stream, carried.iter().copied());

    let newest = cache.len();
    cache.resize(newest + per_position, T::of(0.0));
    for layer in 0..shape.layers {
        let projected = linear(network.part(Part::Qkv(layer)), &normalised(&stream));
        let (queries, keys_and_values) = projected.split_at(width);
        cache[newest + 2 * width * layer..][..2 * width].copy_from_slice(keys_and_values);
        // The newest position comes first, so that a position's index is its offset.
        let history = || {
            cache
                .chunks(per_position)
                .rev()
                .map(|position| &position[2 * width * layer..][..2 * width])
        };
        let (size, mut attended) = (width / HEADS, Vec::with_capacity(width));
        for (head, biases) in network
            .part(Part::Offsets(layer))
            .chunks(shape.offsets())
            .enumerate()
        {
            let units = head * size..(head + 1) * size;
            let score = |(offset, keys): (usize, &[T])| {
                let likeness =
                    T::sum_of_products(units.clone().map(|unit| (queries[unit], keys[unit])));
                likeness
                    .mul(T::of((size as f32).sqrt().recip()))
                    .add(T::of(biases[offset.min(biases.len() - 1)]))
            };
            let mut weights: Vec<T> = history().enumerate().map(score).collect();
            T::softmax(&mut weights);
            let mix = |unit| {
                T::sum_of_products(
                    weights
                        .iter()
                        .copied()
                        .zip(history().map(|values| values[width + unit])),
                )
            };
            attended.extend(units.clone().map(mix));
        }
        add_to(
            &mut stream,
            linear(network.part(Part::Project(layer)), &attended),
        );
        let mut wide = linear(network.part(Part::Expand(layer)), &normalised(&stream));
        add_to(
            &mut wide,
            network
                .part(Part::ExpandBias(layer))
                .iter()
                .map(|&bias| T::of(bias)),
        );
        wide.iter_mut().for_each(|value| *value = value.relu());
        add_to(
            &mut stream,
            linear(network.part(Part::Contract(layer)), &wide),
        );
    }
    if cache.len() == shape.window * per_position {
        cache.drain(..per_position);
    }
    normalised(&stream)
}

/// One word's way through a Transformer.
#[derive(Clone)]
pub(super) struct Reader {
    /// What is carried to the next position or, if nothing is, what the head read.
    summary: Vec<f32>,
    cache: Vec<f32>,
    mixture: Vec<f32>,
    pub(super) output: Symbol,
    /// Whether `output` is an action, which the next position sees.
    has_acted: bool,
}

impl Reader {
    pub(super) fn new(network: &Network) -> Self {
        let mut reader = Self {
            summary: Vec::new(),
            cache: Vec::new(),
            mixture: Vec::new(),
            output: 0,
            has_acted: false,
        };
        reader.read(network, None);
        reader
    }

    pub(super) fn read(&mut self, network: &Network, symbol: Option<Symbol>) {
        let shape = network.shape();
        let token = Token {
            symbol,
            action: self.has_acted.then_some(self.output),
        };
        self.summary = step(
            network,
            &mut self.cache,
            token,
            if shape.carries { &self.summary } else { &[] },
        );
        let logits = linear(network.part(Part::HeadWeight), &self.summary);
        self.output = largest(
            logits
                .iter()
                .zip(network.part(Part::HeadBias))
                .map(|(sum, bias)| sum + bias),
        ) as Symbol;
        self.has_acted = shape.controller && symbol.is_some();
        if shape.carries {
            self.summary = linear(network.part(Part::Carry), &self.summary)
                .into_iter()
                .map(f32::tanh)
                .collect();
        }
        if shape.centroids > 0 {
            let centroids = network.part(Part::Centroids);
            let mut scores: Vec<f32> = linear(centroids, &self.summary)
                .into_iter()
                .flat_map(|score| [score; WIDEST])
                .collect();
            softmax(&mut scores, WIDEST, network.temperature().recip());
            self.mixture = scores.into_iter().step_by(WIDEST).collect();
            self.summary.fill(0.0);
            for (weight, centroid) in self.mixture.iter().zip(centroids.chunks(shape.hidden)) {
                add_to(
                    &mut self.summary,
                    centroid.iter().map(|value| weight * value),
                );
            }
        }
    }

    pub(super) fn point(&self) -> Point {
        let state = [&self.summary[..], &[self.has_acted.into()], &self.cache].concat();
        Point {
            state,
            mixture: self.mixture.clone(),
            output: self.output,
        }
    }

    pub(super) fn at(point: &Point, width: usize) -> Self {
        let (summary, rest) = point.state.split_at(width);
        let (mixture, output) = (point.mixture.clone(), point.output);
        Self {
            summary: summary.to_vec(),
            has_acted: rest[0] > 0.0,
            cache: rest[1..].to_vec(),
            mixture,
            output,
        }
    }
}

impl Number for f32 {
    fn of(value: f32) -> Self {
        value
    }

    fn add(self, other: Self) -> Self {
        self + other
    }

    fn mul(self, other: Self) -> Self {
        self * other
    }

    fn relu(self) -> Self {
        self.max(0.0)
    }

    fn inverse_root(self) -> Self {
        self.sqrt().recip()
    }

    fn weighted_sum(weights: &[f32], values: &[Self]) -> Self {
        super::matrix::dot(weights, values)
    }

    fn sum_of_products(pairs: impl Iterator<Item = (Self, Self)>) -> Self {
        pairs.map(|(a, b)| a * b).sum()
    }

    fn softmax(scores: &mut [Self]) {
        let top = scores.iter().copied().fold(f32::MIN, f32::max);
        scores
            .iter_mut()
            .for_each(|score| *score = (*score - top).max(-30.0).exp());
        let total: f32 = scores.iter().sum();
        scores.iter_mut().for_each(|score| *score /= total);
    }
}
