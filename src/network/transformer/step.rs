//! One token's way through a Transformer, with a key-value cache.
//!
//! It is generic in its numbers, so that a proof runs this very code on intervals. Positions enter
//! only as a bias for each offset, since an absolute position would leave an acceptor or a
//! controller no finite machine.

use super::{HEADS, NORM_FLOOR};
use crate::network::matrix::dot;
use crate::network::{Network, Part};
use crate::word::Symbol;

/// The arithmetic that a Transformer needs.
pub(crate) trait Arithmetic: Copy {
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

pub(super) fn linear<T: Arithmetic>(weights: &[f32], values: &[T]) -> Vec<T> {
    weights
        .chunks(values.len())
        .map(|row| T::weighted_sum(row, values))
        .collect()
}

fn normalised<T: Arithmetic>(values: &[T]) -> Vec<T> {
    let squares = T::sum_of_products(values.iter().map(|&value| (value, value)));
    let scale = squares
        .mul(T::of((values.len() as f32).recip()))
        .add(T::of(NORM_FLOOR))
        .inverse_root();
    values.iter().map(|value| value.mul(scale)).collect()
}

pub(super) fn add_to<T: Arithmetic>(totals: &mut [T], terms: impl IntoIterator<Item = T>) {
    for (total, term) in totals.iter_mut().zip(terms) {
        *total = total.add(term);
    }
}

/// Adds the output of one layer's feed-forward network to the residual stream.
fn feed_forward<T: Arithmetic>(network: &Network, layer: usize, residual: &mut [T]) {
    let mut expanded = linear(network.part(Part::Expand(layer)), &normalised(residual));
    let biases = network.part(Part::ExpandBias(layer));
    add_to(&mut expanded, biases.iter().map(|&bias| T::of(bias)));
    for value in &mut expanded {
        *value = value.relu();
    }
    add_to(
        residual,
        linear(network.part(Part::Contract(layer)), &expanded),
    );
}

/// Reads `token`, and returns the vector that the head reads.
///
/// `cache` holds each earlier position in the window: for each layer, its keys and then its values.
pub(crate) fn step<T: Arithmetic>(
    network: &Network,
    cache: &mut Vec<T>,
    token: Token,
    carried: &[T],
) -> Vec<T> {
    let shape = network.shape();
    let width = shape.hidden;
    let per_position = 2 * shape.hidden * shape.layers;
    let embedding = |row: usize| {
        network.part(Part::Embedding)[row * width..][..width]
            .iter()
            .map(|&value| T::of(value))
    };
    let mut residual: Vec<T> =
        embedding(token.symbol.map_or(shape.symbols, |symbol| symbol as usize)).collect();
    if let Some(action) = token.action {
        add_to(
            &mut residual,
            embedding(shape.symbols + 1 + action as usize),
        );
    }
    add_to(&mut residual, carried.iter().copied());

    let newest = cache.len();
    cache.resize(newest + per_position, T::of(0.0));
    for layer in 0..shape.layers {
        let projected = linear(network.part(Part::Qkv(layer)), &normalised(&residual));
        let (queries, keys_and_values) = projected.split_at(width);
        cache[newest + 2 * width * layer..][..2 * width].copy_from_slice(keys_and_values);
        // The newest position comes first, so that a position's index is its offset.
        let history = || {
            cache
                .chunks(per_position)
                .rev()
                .map(|position| &position[2 * width * layer..][..2 * width])
        };
        let size = width / HEADS;
        let mut attended = Vec::with_capacity(width);
        let offset_biases = network.part(Part::Offsets(layer));
        for (head, biases) in offset_biases.chunks(shape.offsets()).enumerate() {
            let units = head * size..(head + 1) * size;
            let score = |(offset, keys): (usize, &[T])| {
                let product =
                    T::sum_of_products(units.clone().map(|unit| (queries[unit], keys[unit])));
                product
                    .mul(T::of((size as f32).sqrt().recip()))
                    .add(T::of(biases[offset.min(biases.len() - 1)]))
            };
            let mut weights: Vec<T> = history().enumerate().map(score).collect();
            T::softmax(&mut weights);
            let mix = |unit| {
                let values = history().map(|values| values[width + unit]);
                T::sum_of_products(weights.iter().copied().zip(values))
            };
            attended.extend(units.clone().map(mix));
        }
        add_to(
            &mut residual,
            linear(network.part(Part::Project(layer)), &attended),
        );
        feed_forward(network, layer, &mut residual);
    }
    if cache.len() == shape.window * per_position {
        cache.drain(..per_position);
    }
    normalised(&residual)
}

impl Arithmetic for f32 {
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
        dot(weights, values)
    }

    fn sum_of_products(pairs: impl Iterator<Item = (Self, Self)>) -> Self {
        pairs.map(|(a, b)| a * b).sum()
    }

    fn softmax(scores: &mut [Self]) {
        let top = scores.iter().copied().fold(f32::MIN, f32::max);
        for score in scores.iter_mut() {
            *score = (*score - top).max(-30.0).exp();
        }
        let total: f32 = scores.iter().sum();
        for score in scores {
            *score /= total;
        }
    }
}
