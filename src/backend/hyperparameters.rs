//! The constants of training that differ from cell to cell.

use crate::network::Cell;

/// How one cell is trained.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hyperparameters {
    pub(crate) rate: Rate,
    /// The share of the rate that is left once the centroids are placed.
    pub(crate) regularizing_rate: f64,
    pub(crate) weight_decay: f64,
    /// Adam's β₂.
    pub(crate) second_moment_decay: f64,
    /// The share of the hidden noise that the cell is given.
    pub(crate) noise: f32,
    /// The share of the shrink rate that `harden` applies. At 0, no training shrinks the cell.
    pub(crate) shrink: f32,
    /// τ during training. Cooling it while training breaks what has been learned.
    pub(crate) temperature: f32,
    pub(crate) placement: Placement,
    /// The most steps in an attempt, and the most centroids, unless the user says.
    pub(crate) steps: usize,
    pub(crate) centroids: usize,
    /// An attempt that may end early does so after this many placings of its centroids, or this
    /// many steps in one stage.
    pub(crate) most_placings: usize,
    pub(crate) longest_stage: usize,
}

/// The learning rate.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Rate {
    Fixed(f64),
    /// This number over the square root of the width. While the network hardens, the rate halves
    /// every so often.
    ByWidth(f64),
}

impl Rate {
    /// The highest rate for a network of `hidden` units.
    pub(crate) fn peak(self, hidden: usize) -> f64 {
        match self {
            Self::Fixed(rate) => rate,
            Self::ByWidth(rate) => rate / (hidden as f64).sqrt(),
        }
    }
}

/// How the centroids of a state-regularized network are placed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Placement {
    /// On clusters of hidden states. The network then trains on through them.
    Clusters,
    /// One on each state of a machine that is learned from the network. The network then runs at so
    /// low a τ that one centroid has all the weight, and often needs no more training.
    States,
}

const GATED: Hyperparameters = Hyperparameters {
    rate: Rate::Fixed(0.01),
    regularizing_rate: 0.5,
    weight_decay: 0.0,
    second_moment_decay: 0.999,
    noise: 1.0,
    shrink: 1.0,
    temperature: 1.0,
    placement: Placement::Clusters,
    steps: 4000,
    centroids: 20,
    // These cells end early only where a second-order one comes next, so they get few tries.
    most_placings: 2,
    longest_stage: 400,
};

impl Hyperparameters {
    pub(crate) fn of(cell: Cell) -> Self {
        match cell {
            Cell::Gru | Cell::Lstm => GATED,
            // With no gates, the recurrent weights are all that holds a state.
            Cell::Tanh | Cell::Relu => Self {
                shrink: 0.5,
                ..GATED
            },
            Cell::SecondOrder => Self {
                rate: Rate::ByWidth(0.02),
                regularizing_rate: 0.25,
                // Without decay the cell learns the short words by heart, and not the states.
                weight_decay: 0.3,
                second_moment_decay: 0.99,
                // It holds more states, which lie closer together.
                noise: 0.5,
                shrink: 0.0,
                // At a higher τ it would keep its state in the mixture of its centroids.
                temperature: 0.25,
                placement: Placement::States,
                // It gets as many centroids as it shows states, and is stopped when it stalls.
                steps: 20_000,
                centroids: 2048,
                most_placings: 4,
                longest_stage: usize::MAX,
            },
            // A linear recurrence has no attractors, so noise would only pile up in its state.
            Cell::Diagonal | Cell::Delta => Self {
                noise: 0.0,
                shrink: 0.0,
                ..GATED
            },
            Cell::Attention => Self {
                shrink: 0.0,
                ..GATED
            },
        }
    }
}
