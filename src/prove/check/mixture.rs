//! Bounds on a state-regularized network's mixture of centroids.

use super::interval::{ALLOWANCE, Interval, Sum, drift};
use crate::network::{Network, Part};

/// The relative error of a softmax's weights, given its scores. It comes from `exp` in the
/// numerator and in the denominator, from the sum, and from the division.
pub(super) fn softmax_error(centroids: usize) -> f64 {
    2.1 * ALLOWANCE.function + drift(centroids + 4)
}

/// Bounds on each weight of `softmax(S u / τ)`, for every `u` in `cell_output`.
pub(super) fn weights(network: &Network, cell_output: &[Interval]) -> Option<Vec<Interval>> {
    let centroids: Vec<&[f32]> = network
        .part(Part::Centroids)
        .chunks(cell_output.len())
        .collect();
    let inverse_temperature = f64::from(network.temperature()).recip();
    // Scaling a score and taking the largest from it cost no more than eight further terms.
    let mut score_error = 0.0f64;
    for centroid in &centroids {
        let score = Sum::dot(centroid, cell_output);
        let terms = score.terms + 8;
        score_error = score_error.max(Sum { terms, ..score }.error()?);
    }
    // A weight is 1 / Σⱼ exp(scoreⱼ − own score). Differences of centroids bound that tightly.
    let mut totals = vec![Interval::point(1); centroids.len()];
    for (k, centroid) in centroids.iter().enumerate() {
        for (j, other) in centroids[..k].iter().enumerate() {
            let terms = other.iter().zip(*centroid).zip(cell_output);
            let terms = terms.map(|((&a, &b), u)| u.scaled(f64::from(a) - f64::from(b)));
            let lead = terms
                .reduce(Interval::plus)?
                .padded(2.0 * score_error)
                .scaled(inverse_temperature);
            for (index, lead) in [(k, lead), (j, lead.scaled(-1.0))] {
                totals[index] = totals[index].plus(lead.exp());
            }
        }
    }

    let error = softmax_error(centroids.len());
    Some(
        totals
            .into_iter()
            .map(|total| total.recip().stretched(error).clamped(0.0, 2.0))
            .collect(),
    )
}

/// The hidden vectors `Sᵀα` that a box of weights allows, given that they sum to about 1.
pub(super) struct Mixture<'a> {
    centroids: &'a [f32],
    weights: Vec<Interval>,
    /// For each unit, the most that rounding moves it from `Sᵀα`.
    errors: Vec<f64>,
    pub(super) units: Vec<Interval>,
}

impl<'a> Mixture<'a> {
    pub(super) fn new(network: &'a Network, weights: &[Interval]) -> Option<Self> {
        let centroids = network.part(Part::Centroids);
        let hidden = network.shape().hidden;
        let weights = weights
            .iter()
            .map(|weight| weight.clamped(0.0, 2.0))
            .collect();
        let mut mixture = Self {
            centroids,
            weights,
            errors: Vec::new(),
            units: Vec::new(),
        };
        for unit in 0..hidden {
            let column: Vec<f32> = centroids[unit..].iter().copied().step_by(hidden).collect();
            let error = Sum::dot(&column, &mixture.weights).error()?;
            let range = mixture.range(column.into_iter().map(f64::from).collect());
            mixture.units.push(range.padded(error));
            mixture.errors.push(error);
        }
        Some(mixture)
    }

    /// The range of `row · h`.
    pub(super) fn dot(&self, row: &[f64]) -> Interval {
        let at = |centroid: &[f32]| {
            row.iter()
                .zip(centroid)
                .map(|(w, &s)| w * f64::from(s))
                .sum()
        };
        let error = row
            .iter()
            .zip(&self.errors)
            .map(|(w, error)| w.abs() * error)
            .sum();
        self.range(self.centroids.chunks(row.len()).map(at).collect())
            .padded(error)
    }

    /// The range of `Σ αₖ valuesₖ`.
    ///
    /// For any pivot `p` it equals `p Σ αₖ + Σ αₖ (valuesₖ − p)`, so every pivot gives a sound
    /// bound. The best is the value at which filling the weights greedily uses up their total.
    fn range(&self, values: Vec<f64>) -> Interval {
        let count = values.len();
        let total =
            Interval::point(1).padded(softmax_error(count) + count as f64 * ALLOWANCE.floor);
        let around = |pivot: f64| {
            let terms = self
                .weights
                .iter()
                .zip(&values)
                .map(|(weight, value)| weight.scaled(value - pivot));
            terms.fold(total.scaled(pivot), Interval::plus)
        };
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        let pivot = |order: &[usize]| {
            let mut left = 1.0 - self.weights.iter().map(|weight| weight.low).sum::<f64>();
            let last = order.iter().find(|&&k| {
                left -= self.weights[k].high - self.weights[k].low;
                left <= 0.0
            });
            values[*last.unwrap_or(&order[count - 1])]
        };
        let low = around(pivot(&order)).low;
        order.reverse();
        let high = around(pivot(&order)).high;
        // The ends cross only if no weights in the box sum to 1.
        let largest = values
            .iter()
            .fold(0.0, |largest: f64, value| largest.max(value.abs()));
        Interval::point(low)
            .hull(Interval::point(high))
            .padded(largest * ALLOWANCE.floor * count as f64)
    }
}
