//! Boxes of a network's states, and their images under one symbol.
//!
//! A box bounds each layer's hidden vector, or the mixture weights if there are centroids, and then
//! each layer's cell state.

use super::interval::Interval;
use crate::network::Shape;
use crate::word::Symbol;

/// How many of a box's intervals come before the cell states.
pub(crate) fn carried(shape: &Shape) -> usize {
    if shape.centroids > 0 {
        shape.centroids
    } else {
        shape.layers * shape.hidden
    }
}

/// How many intervals a box has.
pub(crate) fn dimensions(shape: &Shape) -> usize {
    carried(shape) + shape.layers * shape.memory()
}

/// A box that holds every successor of the states in another.
pub(crate) struct Image {
    pub(crate) bounds: Vec<Interval>,
    /// The output, if it is the same all over the image.
    pub(crate) output: Option<Symbol>,
}

impl Image {
    /// Whether the output is sure to be the one claimed, if one is.
    pub(crate) fn gives(&self, claimed: Option<Symbol>) -> bool {
        claimed.is_none() || self.output == claimed
    }
}
