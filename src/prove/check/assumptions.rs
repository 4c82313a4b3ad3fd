//! What the checker's bounds assume of a network, and where each assumption is checked.
//!
//! | the bounds assume that | checked by |
//! |---|---|
//! | the checker has the network's equations | [`check`] |
//! | every weight is finite, and is read as the number that it is | [`check`] |
//! | no sum has so many terms that `interval::drift` is too small | [`check`] |
//! | dividing a score by the temperature cannot overflow | [`check`] |
//! | no cell state is beyond [`largest_memory`] | its definition, from the first cell state |
//! | no sum overflows, and a second-order cell's matrices are finite | `Sum::error`, at each sum |
//! | a softmax's total is finite | `second_order::weights` |
//! | a norm is positive | `windows`, at each norm |
//! | an ellipsoid is small enough for the margin on `f64` rounding | `form_step::applies_to` |
//! | an ellipsoid's shares are positive | `ellipsoid::enclosure` |
//! | a region is finite, and it and each image have the state's dimensions | `verify` |
//! | the allowance for rounding is the one that the certificate records | `verify` |
//! | a protocol holds all that the tape can give | `closed_loop` |
//!
//! One assumption is about whatever runs the network, and cannot be checked here: that it keeps to
//! `interval::ALLOWANCE`. Tests hold our own inference to it.

use std::hint::black_box;

use super::interval::MAX_ROUNDINGS;
use crate::error::{Result, ensure};
use crate::network::{Family, Network, Part, Positions, Shape};

/// A score is below 10³⁰, so the difference of two, divided by this, is still finite in `f32`.
const LEAST_TEMPERATURE: f32 = 1e-6;
/// A sum has at most this many terms beside those that a dimension of the network counts.
const EXTRA_TERMS: usize = 16;

/// Fails if the checker's bounds do not hold for `network`.
pub(crate) fn check(network: &Network) -> Result<()> {
    let shape = network.shape();
    ensure!(
        has_equations(shape),
        "the checker cannot follow this kind of network"
    );
    ensure!(
        longest_sum(shape) <= MAX_ROUNDINGS,
        "its sums are too long for the bounds on rounding"
    );
    ensure!(
        shape.centroids == 0 || network.temperature() >= LEAST_TEMPERATURE,
        "its temperature is so low that a score may overflow"
    );
    shape.check_finite(network.weights())?;
    // A library in this process may have told the processor to read subnormal numbers as zero.
    let is_subnormal = |weight: &f32| (1..1 << 23).contains(&(weight.to_bits() & !(1 << 31)));
    let is_flushing = f64::from(black_box(f32::from_bits(1))) == 0.0;
    ensure!(
        !(is_flushing && network.weights().iter().any(is_subnormal)),
        "it has subnormal weights, which this process reads as zero"
    );
    Ok(())
}

/// A bound on the magnitude of every cell state that an LSTM can reach.
///
/// A step multiplies a cell state by at most 1, and adds at most 1 to it. From 2²⁵ on, that sum
/// rounds back. So no cell state passes 2²⁵ unless it starts there, and then it never grows.
pub(crate) fn largest_memory(network: &Network) -> f64 {
    let first = network.part(Part::StartMemory).iter();
    first.fold((1 << 25) as f64, |largest, &memory| {
        largest.max(memory.abs().into())
    })
}

fn has_equations(shape: &Shape) -> bool {
    let is_single = shape.layers == 1;
    let fits_its_cell = match shape.cell.family() {
        Family::Transformer => {
            shape.positions == Positions::Offsets && shape.centroids == 0 && !shape.is_extended()
        }
        Family::SecondOrder => is_single && shape.embedding == 0 && !shape.is_extended(),
        Family::FirstOrder(_) => is_single || (shape.centroids == 0 && !shape.peepholes),
        Family::Linear(_) => false,
    };
    shape.is_provable() && fits_its_cell
}

/// A bound on the terms in any one sum. The longest is a gate's, which adds an input's terms to a
/// hidden vector's, or that of a Transformer's feed-forward layer, which is four times as wide.
fn longest_sum(shape: &Shape) -> usize {
    let head = shape.head.iter().map(|layer| layer.units);
    let widths = [shape.hidden, shape.embedding, shape.centroids, shape.window];
    4 * head.chain(widths).max().unwrap_or(0) + EXTRA_TERMS
}
