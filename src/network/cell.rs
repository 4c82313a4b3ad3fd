//! The kinds of cell, and what each one supports.
//!
//! Only this file and `backend::hyperparameters` list all the cells. A family's kernels list its own,
//! as a [`FirstOrder`] or a [`Linear`], so the compiler shows each decision that a new cell needs.

use serde::{Deserialize, Serialize};

/// The size of a key, a value and a query in each head of the delta rule.
pub(crate) const HEAD_SIZE: usize = 8;

/// What a layer computes. PyTorch's cells have its equations and its order of gates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Cell {
    Gru,
    Lstm,
    /// Elman's cell.
    Tanh,
    Relu,
    /// Elman's cell with a matrix for each symbol, which PyTorch lacks.
    #[serde(rename = "second-order")]
    SecondOrder,
    /// No recurrence, but a Transformer's blocks.
    Attention,
    /// A linear recurrence whose matrix is diagonal, as in minGRU and Mamba.
    Diagonal,
    /// The delta rule, as in DeltaNet and DeltaProduct.
    Delta,
}

/// The cells of one family share a layout of weights, a runner and a training kernel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    /// The symbol and the hidden vector each add to the gates' sums.
    FirstOrder(FirstOrder),
    /// The symbol chooses the matrix that multiplies the hidden vector.
    SecondOrder,
    /// The gates read the input alone, so the step is linear in the state.
    Linear(Linear),
    Transformer,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FirstOrder {
    Gru,
    Lstm,
    Tanh,
    Relu,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Linear {
    Diagonal,
    Delta,
}

impl Cell {
    #[inline]
    pub(crate) fn family(self) -> Family {
        match self {
            Self::Gru => Family::FirstOrder(FirstOrder::Gru),
            Self::Lstm => Family::FirstOrder(FirstOrder::Lstm),
            Self::Tanh => Family::FirstOrder(FirstOrder::Tanh),
            Self::Relu => Family::FirstOrder(FirstOrder::Relu),
            Self::SecondOrder => Family::SecondOrder,
            Self::Diagonal => Family::Linear(Linear::Diagonal),
            Self::Delta => Family::Linear(Linear::Delta),
            Self::Attention => Family::Transformer,
        }
    }

    #[inline]
    pub(crate) fn first_order(self) -> Option<FirstOrder> {
        match self.family() {
            Family::FirstOrder(cell) => Some(cell),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn linear(self) -> Option<Linear> {
        match self.family() {
            Family::Linear(cell) => Some(cell),
            _ => None,
        }
    }

    pub(crate) fn is_linear(self) -> bool {
        self.linear().is_some()
    }

    pub(crate) fn is_transformer(self) -> bool {
        self.family() == Family::Transformer
    }

    /// Whether the checker has its equations. A linear recurrence has no attractors to keep states
    /// apart, so they would be of no use.
    pub(super) fn is_provable(self) -> bool {
        match self {
            Self::Gru | Self::Lstm | Self::Tanh | Self::Relu => true,
            Self::SecondOrder | Self::Attention => true,
            Self::Diagonal | Self::Delta => false,
        }
    }

    /// Whether it can be trained with several layers.
    pub(crate) fn trains_in_layers(self) -> bool {
        match self.family() {
            Family::FirstOrder(_) | Family::SecondOrder => false,
            Family::Linear(_) | Family::Transformer => true,
        }
    }

    /// Whether it can be trained to write its answers, as a sequence-to-sequence model.
    pub(crate) fn writes_answers(self) -> bool {
        match self {
            Self::Gru | Self::Lstm | Self::Tanh | Self::Attention => true,
            Self::Relu | Self::SecondOrder | Self::Diagonal | Self::Delta => false,
        }
    }

    /// The name that `--arch` gives a plain network of this cell.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Gru => "gru",
            Self::Lstm => "lstm",
            Self::Tanh | Self::Relu => "rnn",
            Self::SecondOrder => "second-order",
            Self::Attention => "transformer",
            Self::Diagonal => "diagonal",
            Self::Delta => "delta",
        }
    }

    /// The blocks of rows in its input weights and in its hidden weights. Zero if it has neither.
    pub(crate) fn gates(self) -> usize {
        match self {
            Self::Gru => 3,
            Self::Lstm => 4,
            Self::Tanh | Self::Relu | Self::SecondOrder => 1,
            Self::Attention | Self::Diagonal | Self::Delta => 0,
        }
    }

    /// The rows of all the gates in a layer of `hidden` units.
    pub(super) fn gate_rows(self, hidden: usize, delta_steps: usize) -> usize {
        match self.linear() {
            Some(Linear::Diagonal) => 2 * hidden,
            Some(Linear::Delta) => hidden + delta_steps * (2 * hidden + hidden / HEAD_SIZE),
            None => self.gates() * hidden,
        }
    }

    /// The numbers in its cell state, for each hidden unit.
    pub(super) fn memory_per_unit(self) -> usize {
        match self {
            Self::Lstm | Self::Diagonal => 1,
            Self::Delta => HEAD_SIZE,
            Self::Gru | Self::Tanh | Self::Relu | Self::SecondOrder | Self::Attention => 0,
        }
    }

    /// Whether its output blends the last hidden vector with a candidate, whose share of the input
    /// is kept apart from that of the hidden vector, as in a GRU.
    pub(crate) fn has_bypass(self) -> bool {
        match self.first_order() {
            Some(FirstOrder::Gru) => true,
            Some(FirstOrder::Lstm | FirstOrder::Tanh | FirstOrder::Relu) | None => false,
        }
    }

    /// Whether the CUDA kernel for recurrences has this cell's equations. That kernel tells cells
    /// apart by their gates alone, and takes a single gate for tanh.
    pub(crate) fn has_cuda_recurrence(self) -> bool {
        match self {
            Self::Gru | Self::Lstm | Self::Tanh => true,
            Self::Relu | Self::SecondOrder | Self::Attention | Self::Diagonal | Self::Delta => {
                false
            }
        }
    }
}
