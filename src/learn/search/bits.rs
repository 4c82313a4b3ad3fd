//! A description length, and how much each of its parts counts.

use rand::RngExt;

use super::tightness::Saving;
use crate::learn::code::Labels;
use crate::random::Rng;

/// Most files have no wrong label, so each doubling of the errors costs so many bits more than the
/// code of labels says.
const BITS_FOR_ERRORS: f64 = 3.0;

/// The length of a sample's description, by its parts.
#[derive(Clone, Copy, Default)]
pub(super) struct Bits {
    pub(super) machine: f64,
    pub(super) labels: f64,
    pub(super) saving: Saving,
    /// How many labels the machine gets wrong.
    pub(super) errors: u32,
}

impl Bits {
    #[inline(always)]
    pub(super) fn new(machine: f64, Labels { bits, errors }: Labels) -> Self {
        Self {
            machine,
            labels: bits + BITS_FOR_ERRORS * f64::from(((1 + errors) as f32).log2()),
            saving: Saving::default(),
            errors,
        }
    }
}

/// How much each part of a description counts. In annealing, small weights are a high temperature.
#[derive(Clone, Copy)]
pub(super) struct Weights {
    pub(super) machine: f64,
    pub(super) labels: f64,
    pub(super) tightness: f64,
}

impl Weights {
    #[inline(always)]
    pub(super) fn of(self, bits: Bits) -> f64 {
        self.machine * bits.machine + self.labels * bits.labels - self.tightness * bits.saving.bits
    }

    /// The weights that are `share` of the way to `other`, by ratios.
    pub(super) fn toward(self, other: Self, share: f64) -> Self {
        let between = |from: f64, to: f64| {
            if from == to {
                to
            } else {
                from * (to / from).powf(share)
            }
        };
        Self {
            machine: between(self.machine, other.machine),
            labels: between(self.labels, other.labels),
            tightness: between(self.tightness, other.tightness),
        }
    }

    /// Each weight multiplied by a random number near its factor.
    pub(super) fn near(self, [machine, labels, tightness]: [f64; 3], rng: &mut Rng) -> Self {
        let mut around =
            |factor: f64, spread: f64| factor * spread.powf(rng.random_range(-1.0..1.0));
        self.times(
            around(machine, 1.6),
            around(labels, 2.0),
            around(tightness, 3.0),
        )
    }

    /// Each weight multiplied by its factor.
    pub(super) fn times(self, machine: f64, labels: f64, tightness: f64) -> Self {
        Self {
            machine: self.machine * machine,
            labels: self.labels * labels,
            tightness: self.tightness * tightness,
        }
    }
}
