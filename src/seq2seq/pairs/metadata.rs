//! A pair as the tokens that a network reads and writes.
//!
//! The network reads the input and then a blank. There it writes the first token of the answer. It
//! then reads what it wrote or, with `blanks`, another blank, and so on until it writes the end.

use serde::{Deserialize, Serialize};

use super::seen::Seen;
use crate::dataset::{Example, Labels, UNLABELLED};
use crate::error::{Result, ensure};
use crate::network::{Cell, Positions, Shape};
use crate::task::pairs::Address;
use crate::word::{Alphabet, Symbol, Word};

/// The network to build.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Design {
    pub(crate) cell: Cell,
    pub(crate) hidden: usize,
    pub(crate) layers: usize,
    /// Zero for all positions.
    pub(crate) window: usize,
    pub(crate) positions: Positions,
    pub(crate) blanks: bool,
    /// Of each word alone, or of its prefixes too.
    pub(crate) labels: Labels,
}

impl Design {
    /// `places` is the most tokens that a table of positions covers, if there is one.
    pub(super) fn shape(&self, inputs: usize, outputs: usize, places: usize) -> Result<Shape> {
        ensure!(
            self.positions != Positions::Coupled,
            "coupled positions are for reversed addition and for plain copy and reverse, without \
             markers"
        );
        ensure!(
            self.cell != Cell::SecondOrder,
            "a second-order network writes no answers"
        );
        let symbols = inputs + 1 + if self.blanks { 0 } else { outputs };
        let shape = Shape {
            layers: self.layers,
            window: self.window,
            positions: self.positions,
            places: if self.positions.has_table() {
                places
            } else {
                0
            },
            ..Shape::single_layer(self.cell, symbols, self.hidden, outputs + 1)
        };
        shape.check()?;
        Ok(shape)
    }
}

/// All that a checkpoint needs beside its weights.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PairMetadata {
    pub(crate) task: String,
    pub(crate) address: Option<Address>,
    pub(crate) inputs: Alphabet,
    pub(crate) outputs: Alphabet,
    /// Whether the network reads a blank in place of each token that it has written.
    pub(crate) blanks: bool,
    pub(crate) labels: Labels,
    /// The tokens in the longest input and the longest answer that were looked at before training.
    pub(crate) longest: (usize, usize),
    pub(crate) shape: Shape,
    pub(crate) seen: Seen,
}

/// The positions that a pair takes: a first mark, the input, a blank and the answer.
pub(super) fn positions(input: usize, answer: usize) -> usize {
    input.saturating_add(answer).saturating_add(2)
}

impl PairMetadata {
    /// Fails unless the shape is one that training makes for these tokens.
    pub(super) fn check(&self) -> Result<()> {
        let shape = &self.shape;
        let design = Design {
            cell: shape.cell,
            hidden: shape.hidden,
            layers: shape.layers,
            window: shape.window,
            positions: shape.positions,
            blanks: self.blanks,
            labels: self.labels,
        };
        ensure!(
            design.shape(self.inputs.len(), self.outputs.len(), shape.places)? == *shape
                && !self.outputs.is_empty(),
            "the model's shape does not suit its tokens"
        );
        Ok(())
    }

    fn blank(&self) -> Symbol {
        self.inputs.len() as Symbol
    }

    pub(super) fn prompt(&self, input: &[Symbol]) -> Word {
        [input, &[self.blank()]].concat()
    }

    /// What the network reads after it has written `token`.
    pub(super) fn after(&self, token: Symbol) -> Symbol {
        self.blank() + if self.blanks { 0 } else { 1 + token }
    }

    /// No loss is taken on the input.
    pub(super) fn example(&self, input: &[Symbol], answer: &[Symbol]) -> Example {
        let mut inputs = self.prompt(input);
        let mut targets = vec![UNLABELLED; inputs.len()];
        inputs.extend(answer.iter().map(|&token| self.after(token)));
        targets.extend(answer);
        targets.push(self.outputs.len() as Symbol);
        Example { inputs, targets }
    }
}
