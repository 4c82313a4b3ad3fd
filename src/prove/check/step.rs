//! Where one symbol can take a box of a recurrent network's states.
//!
//! Here and in the files for each cell, `None` means that `f32` might overflow, so that nothing is
//! known.

use super::first_order::{self, Layers};
use super::image::Image;
use super::interval::Interval;
use super::second_order;
use crate::network::{Family, Network, Part};
use crate::word::Symbol;

/// The box that holds the network's state before it reads anything.
pub(crate) fn start(network: &Network) -> Option<Image> {
    let shape = network.shape();
    let start = network.part(Part::Start).iter().copied();
    let start = start.map(Interval::point).collect();
    match shape.cell.family() {
        Family::FirstOrder(_) => {
            let learned = network.part(Part::StartMemory).iter().copied();
            let mut memories: Vec<_> = learned.map(Interval::point).collect();
            memories.resize(shape.layers * shape.memory(), Interval::point(0));
            first_order::finish_step(network, start, memories)
        }
        Family::SecondOrder => second_order::finish_step(network, start),
        Family::Linear(_) | Family::Transformer => None,
    }
}

/// A box, with the work that all symbols share already done.
pub(crate) enum PreparedBox<'a> {
    FirstOrder(Layers<'a>),
    SecondOrder(&'a Network, Vec<Interval>),
}

impl<'a> PreparedBox<'a> {
    pub(crate) fn new(network: &'a Network, bounds: &'a [Interval]) -> Option<Self> {
        match network.shape().cell.family() {
            Family::FirstOrder(_) => Layers::new(network, bounds).map(Self::FirstOrder),
            Family::SecondOrder => {
                second_order::units(network, bounds).map(|units| Self::SecondOrder(network, units))
            }
            Family::Linear(_) | Family::Transformer => None,
        }
    }

    pub(crate) fn after(&self, symbol: Symbol) -> Option<Image> {
        match self {
            Self::FirstOrder(layers) => layers.after(symbol),
            Self::SecondOrder(network, units) => second_order::after(network, units, symbol),
        }
    }
}
