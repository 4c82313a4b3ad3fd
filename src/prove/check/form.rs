//! Affine arithmetic that holds whatever `f32` arithmetic may give.
//!
//! An interval forgets that two numbers move together, so a box grows at every step even where the
//! network contracts. A form keeps the linear part of that dependence, and bounds the rest.
//!
//! Every operation allows at least one `f32` rounding of its largest term. That covers the `f64`
//! rounding here as it does in `interval`. `None` means that `f32` might overflow.

use super::interval::{ALLOWANCE, Interval, Sum, drift};

/// A number that is within `error` of `centre + slopes · u`, where `u` is the point of the unit
/// ball that gives the network's state. Missing slopes are zero.
#[derive(Debug, Clone, Default)]
pub(crate) struct AffineForm {
    pub(crate) centre: f64,
    pub(crate) slopes: Vec<f64>,
    pub(crate) error: f64,
}

/// The sum of the products of pairs. Four running sums let the compiler use vectors.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let (a_blocks, a_rest) = a[..length].as_chunks::<4>();
    let (b_blocks, b_rest) = b[..length].as_chunks::<4>();
    let mut sums = [0.0; 4];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..4 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
    sums.iter().sum::<f64>() + rest.sum::<f64>()
}

impl From<Interval> for AffineForm {
    fn from(range: Interval) -> Self {
        let centre = range.low.midpoint(range.high);
        Self {
            centre,
            slopes: Vec::new(),
            error: (range.high - centre).max(centre - range.low).next_up(),
        }
    }
}

impl AffineForm {
    pub(crate) fn constant(value: impl Into<f64>) -> Self {
        Self {
            centre: value.into(),
            ..Self::default()
        }
    }

    /// The most that the linear part can be.
    fn reach(&self) -> f64 {
        dot(&self.slopes, &self.slopes).sqrt()
    }

    pub(crate) fn range(&self) -> Interval {
        let radius = self.reach() + self.error;
        Interval::point(self.centre).padded(radius * (1.0 + ALLOWANCE.floor))
    }

    fn magnitude(&self) -> f64 {
        self.range().magnitude()
    }

    /// Adds `factor × other`. The caller allows for the rounding.
    pub(crate) fn plus(mut self, factor: f64, other: &Self) -> Self {
        if self.slopes.len() < other.slopes.len() {
            self.slopes.resize(other.slopes.len(), 0.0);
        }
        for (total, slope) in self.slopes.iter_mut().zip(&other.slopes) {
            *total += factor * slope;
        }
        self.centre += factor * other.centre;
        self.error += factor.abs() * other.error;
        self
    }

    /// Allows for being part of a sum of `terms` products. The magnitudes of the products in this
    /// part add up to at most `size`.
    fn rounded(mut self, terms: usize, size: f64) -> Option<Self> {
        let exact = Interval::point(0);
        self.error += Sum { exact, size, terms }.error()?;
        Some(self)
    }

    /// `weights × inputs + biases`, each row as part of a sum of `terms` products.
    pub(crate) fn linear(
        weights: &[f32],
        biases: &[f32],
        inputs: &[Self],
        terms: usize,
    ) -> Option<Vec<Self>> {
        let magnitudes: Vec<f64> = inputs.iter().map(Self::magnitude).collect();
        let width = inputs.iter().map(|input| input.slopes.len()).max()?;
        let row = |(row, &bias): (&[f32], &f32)| {
            let mut sum = Self::constant(bias);
            sum.slopes = vec![0.0; width];
            let mut size = f64::from(bias.abs());
            for ((&weight, input), magnitude) in row.iter().zip(inputs).zip(&magnitudes) {
                sum = sum.plus(weight.into(), input);
                size += f64::from(weight.abs()) * magnitude;
            }
            sum.rounded(terms, size)
        };
        weights.chunks(inputs.len()).zip(biases).map(row).collect()
    }

    /// The product, as part of a sum of `terms` products.
    pub(crate) fn times(&self, other: &Self, terms: usize) -> Option<Self> {
        let mut product = Self::constant(-self.centre * other.centre)
            .plus(self.centre, other)
            .plus(other.centre, self);
        // On the unit ball, (a · u)(b · u) is within |a||b| / 2 of a · b / 2.
        let (a, b) = (self.reach(), other.reach());
        product.centre += dot(&self.slopes, &other.slopes) / 2.0;
        product.error += a * b / 2.0 + self.error * b + other.error * a + self.error * other.error;
        product.rounded(terms, self.magnitude() * other.magnitude())
    }

    /// A GRU's `(1 − update) new + update old`, or `new + update (old − new)`, for an `update`
    /// from 0 to 1.
    pub(crate) fn blend(update: &Self, old: &Self, new: &Self) -> Option<Self> {
        // The error of `new` is set aside, since most of it cancels where `update` is near 1.
        let line = Self {
            error: 0.0,
            ..new.clone()
        };
        let gap = old.clone().plus(-1.0, &line);
        let mut blend = update.times(&gap, 1)?.plus(1.0, &line);
        blend.error += (1.0 - update.range().low.max(0.0)) * new.error;
        blend.rounded(4, old.magnitude() + new.magnitude())
    }

    pub(crate) fn relu(&self) -> Self {
        self.through(|x| x.max(0.0), |_| 0.0)
    }

    /// GELU is at most ReLU, and less by under 0.17.
    pub(crate) fn gelu(&self) -> Self {
        let mut result = self.relu();
        result.centre -= 0.085;
        result.error += 0.0851 + 1.01 * ALLOWANCE.function * self.magnitude();
        result
    }

    pub(crate) fn tanh(&self) -> Self {
        let mut result = self.exact_tanh();
        result.error += 1.01 * ALLOWANCE.function;
        result
    }

    /// The sigmoid of `x` is `(1 + tanh(x / 2)) / 2`.
    pub(crate) fn sigmoid(&self) -> Self {
        let tanh = Self::default().plus(0.5, self).exact_tanh();
        let mut result = Self::constant(0.5).plus(0.5, &tanh);
        result.error += 1.01 * ALLOWANCE.function;
        result
    }

    fn exact_tanh(&self) -> Self {
        self.through(f64::tanh, |slope| slope.sqrt().recip().acosh())
    }

    /// The image under a function whose slope is from 0 to 1, and passes `s` only at `±turn(s)`.
    ///
    /// It is bounded by two lines parallel to its chord. Its gap to such a line is extreme at an
    /// end of the range, or where the slopes are equal.
    fn through(&self, function: impl Fn(f64) -> f64, turn: impl Fn(f64) -> f64) -> Self {
        let range @ Interval { low, high } = self.range();
        let (first, last) = (function(low), function(high));
        let slope = ((last - first) / (high - low)).clamp(0.0, 1.0);
        let gap = |x: f64, y: f64| Interval::point(y - slope * x);
        let mut gaps = gap(low, first).hull(gap(high, last));
        let turn = turn(slope);
        for x in [-turn, turn].into_iter().filter(|&x| low < x && x < high) {
            gaps = gaps.hull(gap(x, function(x)));
        }
        let slack = drift(1) * slope * range.magnitude() + ALLOWANCE.floor;
        Self::from(gaps.padded(slack)).plus(slope, self)
    }
}
