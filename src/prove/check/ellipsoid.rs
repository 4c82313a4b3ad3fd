//! Ellipsoids of hidden states, and whether one holds an image.
//!
//! A matrix here is a lower triangle, row by row: all of a triangular matrix, or half of a
//! symmetric one. The *spread* of the ellipsoid `{L u : |u| ≤ 1}` is `L Lᵀ`. It holds another
//! with the same centre if the difference of their spreads is positive definite.

use serde::{Deserialize, Serialize};

use super::form::{AffineForm, dot};

/// The part of a spread's diagonal that is given up to cover `f64` rounding.
///
/// If the test in [`Ellipsoid::holds`] passes, the terms that went into entry (i, j) have
/// magnitudes that add up to less than 4 √(Sᵢᵢ Sⱼⱼ), for the spread S, and each was rounded fewer
/// than 4 n times. So the error is below 16 n² 2⁻⁵³ times the diagonal, which is 5e-10 at n = 512.
const MARGIN: f64 = 1e-8;
/// The absolute allowance for `f64` rounding, which covers results so small that they underflow.
const FLOOR: f64 = 1e-100;

/// The states `centre + factor × u`, for `|u| ≤ 1`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ellipsoid {
    pub(crate) centre: Vec<f32>,
    /// A lower triangle.
    pub(crate) factor: Vec<f32>,
}

/// An image is the sum of three sets: its linear part, its errors, and its offset from a centre.
/// These are their shares of the room in an ellipsoid. Any positive numbers are sound.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shares(pub(crate) [f32; 3]);

/// Where a row of a lower triangle begins, and so the size of one with that many rows.
pub(crate) fn triangle(row: usize) -> usize {
    row * (row + 1) / 2
}

/// How much a change in a coordinate matters near `centre`. Any positive number is sound. A cell
/// state may grow far beyond 1, and matters less and less as it does.
pub(crate) fn importance(centre: f32) -> f64 {
    f64::from(centre).abs().max(1.0).recip()
}

impl Ellipsoid {
    pub(crate) fn is_well_formed(&self, dimensions: usize) -> bool {
        self.centre.len() == dimensions
            && self.factor.len() == triangle(dimensions)
            && self
                .centre
                .iter()
                .chain(&self.factor)
                .all(|x| x.is_finite())
    }

    /// Each coordinate, as a function of `u`.
    pub(crate) fn forms(&self) -> Vec<AffineForm> {
        let form = |(row, &centre): (usize, &f32)| {
            let slopes = &self.factor[triangle(row)..triangle(row + 1)];
            AffineForm {
                centre: centre.into(),
                slopes: slopes.iter().map(|&slope| slope.into()).collect(),
                error: 0.0,
            }
        };
        self.centre.iter().enumerate().map(form).collect()
    }

    pub(crate) fn spread(&self) -> Vec<f64> {
        linear_spread(&self.forms())
    }

    /// Whether it holds the ellipsoid that has the same centre and this spread.
    pub(crate) fn holds(&self, spread: &[f64]) -> bool {
        let mut room = self.spread();
        for row in 0..self.centre.len() {
            let diagonal = &mut room[triangle(row) + row];
            *diagonal = *diagonal * (1.0 - MARGIN) - FLOOR;
        }
        for (room, taken) in room.iter_mut().zip(spread) {
            *room -= taken;
        }
        cholesky(room, self.centre.len()).is_some()
    }
}

/// The spread of the forms' linear parts.
fn linear_spread(forms: &[AffineForm]) -> Vec<f64> {
    let mut spread = Vec::with_capacity(triangle(forms.len()));
    for (row, a) in forms.iter().enumerate() {
        spread.extend(forms[..=row].iter().map(|b| dot(&a.slopes, &b.slopes)));
    }
    spread
}

/// The spread of an ellipsoid round `centre` that holds all of `image`; none if a share is not
/// positive, or if the two differ in their dimensions.
///
/// By the Cauchy–Schwarz inequality, a sum of ellipsoids with spreads `Sₖ` lies within the one with
/// the spread `Σ Sₖ / wₖ`, for any positive weights that add up to 1. The offset is a flat
/// ellipsoid, and so is each coordinate's error.
pub(crate) fn enclosure(image: &[AffineForm], centre: &[f32], shares: Shares) -> Option<Vec<f64>> {
    let is_positive = |share: &f32| share.is_normal() && *share > 0.0;
    if image.len() != centre.len() || !shares.0.iter().all(is_positive) {
        return None;
    }
    let total: f64 = shares.0.iter().copied().map(f64::from).sum();
    let [linear, errors, offset] = shares.0.map(|share| total / f64::from(share));
    let coordinates = || image.iter().zip(centre);
    let offsets: Vec<f64> = coordinates()
        .map(|(form, &centre)| form.centre - f64::from(centre))
        .collect();
    let all_errors: f64 = coordinates()
        .map(|(form, &centre)| form.error * importance(centre))
        .sum();
    let mut spread = linear_spread(image);
    for (row, (form, &centre)) in coordinates().enumerate() {
        let entries = &mut spread[triangle(row)..triangle(row + 1)];
        for (entry, other) in entries.iter_mut().zip(&offsets) {
            *entry = linear * *entry + offset * offsets[row] * other;
        }
        // The errors divide their share in proportion to `error × importance`.
        entries[row] += errors * all_errors * form.error / importance(centre);
    }
    Some(spread)
}

/// The triangular `L` for which `L Lᵀ` is `matrix`, if that is positive definite.
pub(crate) fn cholesky(mut matrix: Vec<f64>, rows: usize) -> Option<Vec<f64>> {
    for row in 0..rows {
        let (done, rest) = matrix.split_at_mut(triangle(row));
        for column in 0..row {
            let above = &done[triangle(column)..triangle(column + 1)];
            rest[column] = (rest[column] - dot(&rest[..column], above)) / above[column];
        }
        let pivot = rest[row] - dot(&rest[..row], &rest[..row]);
        let is_positive = pivot > 0.0 && pivot.is_finite();
        if !is_positive {
            return None;
        }
        rest[row] = pivot.sqrt();
    }
    Some(matrix)
}
