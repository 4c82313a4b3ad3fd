//! A vector register with arithmetic operators, and our activation functions on it.
//!
//! Everything is `inline(always)`: only code inlined into a kernel gets the kernel's instructions.

use pulp::Simd;

/// Buffers hold a multiple of this many words side by side, so no kernel has a ragged end.
pub(crate) const WIDEST: usize = 16;

/// `exp` is constant beyond this, which keeps slow subnormal numbers out of the kernels.
const EXP_LIMIT: f32 = 30.0;

/// One vector register of `f32`.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<S: Simd> {
    simd: S,
    values: S::f32s,
}

/// The offset of each vector in a buffer of `length` numbers.
#[inline(always)]
pub(crate) fn offsets<S: Simd>(length: usize) -> impl Iterator<Item = usize> {
    (0..length / S::F32_LANES).map(|vector| vector * S::F32_LANES)
}

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    fn new(simd: S, values: S::f32s) -> Self {
        Self { simd, values }
    }

    #[inline(always)]
    pub(crate) fn splat(simd: S, value: f32) -> Self {
        Self::new(simd, simd.splat_f32s(value))
    }

    #[inline(always)]
    pub(crate) fn load(simd: S, buffer: &[f32], at: usize) -> Self {
        Self::new(simd, S::as_simd_f32s(&buffer[at..at + S::F32_LANES]).0[0])
    }

    #[inline(always)]
    pub(crate) fn store(self, buffer: &mut [f32], at: usize) {
        S::as_mut_simd_f32s(&mut buffer[at..at + S::F32_LANES]).0[0] = self.values;
    }

    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }

    /// `self * factor + term`.
    #[inline(always)]
    pub(crate) fn mul_add(self, factor: Self, term: Self) -> Self {
        let simd = self.simd;
        Self::new(
            simd,
            simd.mul_add_e_f32s(self.values, factor.values, term.values),
        )
    }

    #[inline(always)]
    pub(crate) fn max(self, other: Self) -> Self {
        Self::new(self.simd, self.simd.max_f32s(self.values, other.values))
    }

    /// `1 / √self`.
    #[inline(always)]
    pub(crate) fn inverse_root(self) -> Self {
        self.constant(1.0) / Self::new(self.simd, self.simd.sqrt_f32s(self.values))
    }

    #[inline(always)]
    pub(crate) fn sum(self) -> f32 {
        self.simd.reduce_sum_f32s(self.values)
    }

    #[inline(always)]
    pub(crate) fn largest(self) -> f32 {
        self.simd.reduce_max_f32s(self.values)
    }

    /// Rounds a tiny gradient to zero, since some processors are slow on subnormal numbers.
    #[inline(always)]
    pub(crate) fn flushed(self) -> Self {
        (self + self.constant(1e-12)) - self.constant(1e-12)
    }

    /// `1 - self`.
    #[inline(always)]
    pub(crate) fn complement(self) -> Self {
        self.constant(1.0) - self
    }

    /// Within a relative 2⁻²¹ of `exp` of the argument clamped to ±[`EXP_LIMIT`].
    #[inline(always)]
    pub(crate) fn exp(self) -> Self {
        // Adding 1.5 × 2²³ rounds to a whole number and leaves it in the low bits.
        const ROUNDER: f32 = 12_582_912.0;
        const LN_2_HIGH: f32 = 355.0 / 512.0;
        const LN_2_LOW: f32 = (std::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;
        let simd = self.simd;
        let x = self.max(self.constant(-EXP_LIMIT));
        let x = Self::new(simd, simd.min_f32s(x.values, simd.splat_f32s(EXP_LIMIT)));
        let shifted = x.mul_add(
            self.constant(std::f32::consts::LOG2_E),
            self.constant(ROUNDER),
        );
        let power = shifted - self.constant(ROUNDER);
        let rest = power.mul_add(self.constant(-LN_2_HIGH), x);
        let rest = power.mul_add(self.constant(-LN_2_LOW), rest);
        let mut series = self.constant(1.0 / 720.0);
        for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
            series = series.mul_add(rest, self.constant(coefficient));
        }
        let exponent = simd.wrapping_dyn_shl_u32s(
            simd.transmute_u32s_f32s(shifted.values),
            simd.splat_u32s(23),
        );
        let bits = simd.add_u32s(simd.transmute_u32s_f32s(series.values), exponent);
        Self::new(simd, simd.transmute_f32s_u32s(bits))
    }

    #[inline(always)]
    pub(crate) fn sigmoid(self) -> Self {
        self.constant(1.0) / (self.constant(1.0) + (self.constant(0.0) - self).exp())
    }

    #[inline(always)]
    pub(crate) fn tanh(self) -> Self {
        self.constant(2.0) / (self.constant(1.0) + (self * self.constant(-2.0)).exp())
            - self.constant(1.0)
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $instruction:ident) => {
        impl<S: Simd> std::ops::$name for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::new(self.simd, self.simd.$instruction(self.values, other.values))
            }
        }
    };
}

operator!(Add, add, add_f32s);
operator!(Sub, sub, sub_f32s);
operator!(Mul, mul, mul_f32s);
operator!(Div, div, div_f32s);
