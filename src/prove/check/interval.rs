//! Intervals that hold whatever `f32` arithmetic may give.

use serde::{Deserialize, Serialize};

/// How far the arithmetic that runs a network may stray from the real numbers.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Allowance {
    /// The relative error of one addition, multiplication or division.
    pub(crate) operation: f64,
    /// The absolute error of `sigmoid` and `tanh`, and the relative error of `exp`.
    pub(crate) function: f64,
    /// The absolute error of any result near zero, which may be flushed or clamped.
    pub(crate) floor: f64,
}

pub(crate) const ALLOWANCE: Allowance = Allowance {
    operation: 1.0 / (1u64 << 23) as f64,
    function: 1.0 / (1u64 << 20) as f64,
    floor: 1.0 / (1u64 << 40) as f64,
};

/// Below this, no partial sum overflows `f32`.
const LARGEST: f64 = 1e30;

/// The most roundings in a row that [`drift`] bounds.
pub(super) const MAX_ROUNDINGS: usize = 1 << 17;

/// The relative error after `operations` roundings in a row.
///
/// (1 + ε)ⁿ − 1 < 1.01 nε for every n up to [`MAX_ROUNDINGS`]. The second hundredth covers
/// the `f64` rounding in this module, which is 2³⁰ times finer.
pub(crate) fn drift(operations: usize) -> f64 {
    1.02 * operations as f64 * ALLOWANCE.operation
}

/// The real numbers from `low` to `high`, both included.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Interval {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Interval {
    pub(crate) fn point(value: impl Into<f64>) -> Self {
        let value = value.into();
        Self {
            low: value,
            high: value,
        }
    }

    pub(crate) fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    /// Widened by an absolute error, and rounded outwards.
    pub(crate) fn padded(self, error: f64) -> Self {
        Self {
            low: (self.low - error).next_down(),
            high: (self.high + error).next_up(),
        }
    }

    /// Widened by a relative error: each end moves in proportion to its own size.
    pub(crate) fn stretched(self, error: f64) -> Self {
        Self {
            low: self.low - error * self.low.abs(),
            high: self.high + error * self.high.abs(),
        }
        .padded(ALLOWANCE.floor)
    }

    pub(crate) fn clamped(self, least: f64, most: f64) -> Self {
        Self {
            low: self.low.clamp(least, most),
            high: self.high.clamp(least, most),
        }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            low: self.low + other.low,
            high: self.high + other.high,
        }
    }

    pub(crate) fn scaled(self, factor: f64) -> Self {
        let a = self.low * factor;
        let b = self.high * factor;
        if a < b {
            Self { low: a, high: b }
        } else {
            Self { low: b, high: a }
        }
    }

    pub(crate) fn times(self, other: Self) -> Self {
        self.scaled(other.low).hull(self.scaled(other.high))
    }

    /// With no allowance for rounding.
    pub(crate) fn exp(self) -> Self {
        Self {
            low: self.low.exp(),
            high: self.high.exp(),
        }
    }

    /// For a positive interval, with no allowance for rounding.
    pub(crate) fn recip(self) -> Self {
        Self {
            low: self.high.recip(),
            high: self.low.recip(),
        }
    }

    pub(crate) fn sigmoid(self) -> Self {
        self.through(|x| 1.0 / (1.0 + (-x).exp())).clamped(0.0, 1.0)
    }

    pub(crate) fn tanh(self) -> Self {
        self.through(f64::tanh).clamped(-1.0, 1.0)
    }

    /// The image under an increasing function, with the allowance for its error.
    fn through(self, rising: fn(f64) -> f64) -> Self {
        Self {
            low: rising(self.low),
            high: rising(self.high),
        }
        .padded(1.01 * ALLOWANCE.function)
    }
}

/// A sum of products, before rounding.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sum {
    pub(crate) exact: Interval,
    /// A bound on the sum of the terms' magnitudes.
    pub(crate) size: f64,
    pub(crate) terms: usize,
}

impl Sum {
    pub(crate) fn of(term: Interval) -> Self {
        Self {
            exact: term,
            size: term.magnitude(),
            terms: 1,
        }
    }

    pub(crate) fn dot(weights: &[f32], values: &[Interval]) -> Self {
        let mut exact = Interval::point(0);
        let mut size = 0.0;
        for (&weight, value) in weights.iter().zip(values) {
            let term = value.scaled(weight.into());
            exact = exact.plus(term);
            size += term.magnitude();
        }
        Self {
            exact,
            size,
            terms: weights.len(),
        }
    }

    /// Each of the `width` numbers in `Σ factorsᵢ rowsᵢ`.
    pub(crate) fn combination<'a>(
        rows: impl Iterator<Item = &'a [f32]>,
        factors: &[Interval],
        width: usize,
    ) -> impl Iterator<Item = Self> {
        let mut middles = vec![0.0; width];
        let mut radii = vec![0.0; width];
        let mut sizes = vec![0.0; width];
        for (row, factor) in rows.zip(factors) {
            let middle = (factor.high + factor.low) / 2.0;
            let radius = (factor.high - factor.low) / 2.0;
            let row = &row[..width];
            let size = factor.magnitude();
            for index in 0..width {
                let weight = f64::from(row[index]);
                middles[index] += weight * middle;
                radii[index] += weight.abs() * radius;
                sizes[index] += weight.abs() * size;
            }
        }
        let terms = factors.len();
        (0..width).map(move |index| Self {
            exact: Interval::point(middles[index]).padded(radii[index]),
            size: sizes[index],
            terms,
        })
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            exact: self.exact.plus(other.exact),
            size: self.size + other.size,
            terms: self.terms + other.terms,
        }
    }

    /// The most that the result can differ from the exact sum, or `None` if it might overflow.
    ///
    /// In any order, fused or not, a term is rounded once as a product and once per addition.
    pub(crate) fn error(self) -> Option<f64> {
        (self.size < LARGEST).then(|| drift(self.terms) * self.size + ALLOWANCE.floor)
    }

    pub(crate) fn rounded(self) -> Option<Interval> {
        Some(self.exact.padded(self.error()?))
    }
}
