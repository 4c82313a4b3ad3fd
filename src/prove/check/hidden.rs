//! Bounds on a hidden vector, on what a linear layer makes of it, and on the network's output.

use super::form::AffineForm;
use super::head;
use super::interval::{Interval, Sum};
use super::mixture::Mixture;
use crate::network::{Network, Part};
use crate::word::Symbol;

/// A layer's hidden vector.
pub(super) enum Hidden<'a> {
    Plain(&'a [Interval]),
    Mixed(Mixture<'a>),
}

impl Hidden<'_> {
    pub(super) fn units(&self) -> &[Interval] {
        match self {
            Self::Plain(units) => units,
            Self::Mixed(mixture) => &mixture.units,
        }
    }

    /// The range of `row · h`, without rounding.
    fn range(&self, row: impl Iterator<Item = f64>) -> Interval {
        match self {
            Self::Plain(units) => row
                .zip(*units)
                .fold(Interval::point(0), |sum, (weight, unit)| {
                    sum.plus(unit.scaled(weight))
                }),
            Self::Mixed(mixture) => mixture.dot(&row.collect::<Vec<_>>()),
        }
    }

    /// `weights × h + biases`.
    pub(super) fn affine(&self, weights: &[f32], biases: &[f32]) -> Vec<Sum> {
        let row = |(row, &bias): (&[f32], &f32)| {
            let mut sum = Sum::dot(row, self.units());
            if let Self::Mixed(_) = self {
                sum.exact = self.range(row.iter().copied().map(f64::from));
            }
            sum.plus(Sum::of(Interval::point(bias)))
        };
        weights
            .chunks(self.units().len())
            .zip(biases)
            .map(row)
            .collect()
    }
}

/// The output that the head gives on every hidden vector within these bounds, if there is one.
pub(super) fn certain_output_of(network: &Network, units: &[Interval]) -> Option<Symbol> {
    certain_output(network, &Hidden::Plain(units))
}

/// The class whose logit is strictly the largest, whatever the rounding.
pub(super) fn certain_output(network: &Network, hidden: &Hidden) -> Option<Symbol> {
    if !network.shape().head.is_empty() {
        let top: Vec<AffineForm> = hidden
            .units()
            .iter()
            .copied()
            .map(AffineForm::from)
            .collect();
        return head::certain_output(network, &top);
    }
    let weights = network.part(Part::HeadWeight);
    let biases = network.part(Part::HeadBias);
    let rows: Vec<&[f32]> = weights.chunks(network.shape().hidden).collect();
    let logits = hidden.affine(weights, biases);
    let middle = |class: &usize| logits[*class].exact.low + logits[*class].exact.high;
    let best = (0..rows.len()).max_by(|a, b| middle(a).total_cmp(&middle(b)))?;
    for other in (0..rows.len()).filter(|&other| other != best) {
        let difference = rows[best]
            .iter()
            .zip(rows[other])
            .map(|(&a, &b)| f64::from(a) - f64::from(b));
        let lead =
            hidden.range(difference).low + (f64::from(biases[best]) - f64::from(biases[other]));
        let is_ahead = lead > logits[best].error()? + logits[other].error()?;
        if !is_ahead {
            return None;
        }
    }
    Some(best as Symbol)
}
