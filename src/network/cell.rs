//! The kinds of cell, and what each one supports.
//!
//! Every match on a [`Cell`] or a [`Family`] that grants something lists all the variants, so the
//! compiler shows each decision that a new cell needs.

use serde::{Deserialize, Serialize};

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
    FirstOrder,
    /// The symbol chooses the matrix that multiplies the hidden vector.
    SecondOrder,
    /// The gates read the input alone, so the step is linear in the state.
    Linear,
    Transformer,
}

impl Cell {
    pub(crate) fn family(self) -> Family {
        match self {
            Self::Gru | Self::Lstm | Self::Tanh | Self::Relu => Family::FirstOrder,
            Self::SecondOrder => Family::SecondOrder,
            Self::Diagonal | Self::Delta => Family::Linear,
            Self::Attention => Family::Transformer,
        }
    }

    pub(crate) fn is_linear(self) -> bool {
        self.family() == Family::Linear
    }

    pub(crate) fn is_transformer(self) -> bool {
        self.family() == Family::Transformer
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

    /// Whether the CUDA kernel for recurrences has this cell's equations. That kernel tells cells
    /// apart by their gates alone, and takes a single gate for tanh.
    #[cfg_attr(not(feature = "cuda"), expect(dead_code))]
    pub(crate) fn has_cuda_recurrence(self) -> bool {
        match self {
            Self::Gru | Self::Lstm | Self::Tanh => true,
            Self::Relu | Self::SecondOrder | Self::Attention | Self::Diagonal | Self::Delta => {
                false
            }
        }
    }
}
