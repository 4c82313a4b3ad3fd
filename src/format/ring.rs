//! States on a circle, for formats that need coordinates and have no layout engine.

use std::f64::consts::{PI, TAU};

use crate::machine::State;

/// At this radius, neighbours among `count` states are one unit apart.
pub(super) fn radius(count: usize) -> f64 {
    0.5 / (PI / count.max(2) as f64).sin()
}

/// The angle of a state, in radians. The first state is on the left.
pub(super) fn angle(state: State, count: usize) -> f64 {
    PI - TAU * f64::from(state) / count as f64
}

pub(super) fn position(state: State, count: usize) -> [f64; 2] {
    let (sine, cosine) = angle(state, count).sin_cos();
    [cosine, sine].map(|part| part * radius(count))
}
