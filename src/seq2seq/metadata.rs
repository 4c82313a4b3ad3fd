//! A model's tokens and shape: all that a checkpoint needs beside its weights.
//!
//! The network reads the input and a separator. There it writes the first token of the target. It
//! then reads what it wrote or, with `blanks`, a blank, and so on until it writes the end mark.
//!
//! Its embeddings are the input tokens, the blank, and the output tokens. In a style, inputs and
//! outputs have one vocabulary and share their embeddings, and the separator is `=`. Otherwise the
//! separator is the blank. Its classes are the output tokens, and last the end mark.

use serde::{Deserialize, Serialize};

use super::seen::Seen;
use crate::dataset::Labels;
use crate::error::{Result, ensure};
use crate::network::{Cell, Positions, Shape};
use crate::task::pairs::StoredTask;
use crate::task::text::{EQUALS, Markers, Operation, PromptFormat, Style};
use crate::word::{Alphabet, Symbol, Word};

/// The most tokens that a Transformer reads.
pub(super) const MOST_TOKENS: usize = 32_768;
/// Coupled positions beyond a problem's digits: the first mark's, the signs', and a last carry's.
const COUPLED_EXTRA: usize = 3;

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
    /// Whether training sees the label of each word alone, or of its prefixes too.
    pub(crate) labels: Labels,
}

impl Design {
    /// The shape for so many tokens. `places` is the size of the table of positions, if any.
    pub(super) fn shape(
        &self,
        format: Option<&PromptFormat>,
        [inputs, outputs]: [usize; 2],
        places: usize,
    ) -> Result<Shape> {
        ensure!(
            self.positions != Positions::Coupled || format.is_some_and(can_be_coupled),
            "coupled positions are for reversed addition and for plain copy and reverse, without \
             markers"
        );
        ensure!(
            self.cell.writes_answers(),
            "this kind of network writes no answers"
        );
        ensure!(
            !self.blanks || format.is_none_or(|format| format.style == Style::Plain),
            "--blanks is for the style plain"
        );
        let embeds_outputs = !self.blanks && format.is_none();
        let symbols = inputs + 1 + if embeds_outputs { outputs } else { 0 };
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

/// Whether each digit of the target follows from the operands' digits in one place.
fn can_be_coupled(format: &PromptFormat) -> bool {
    let aligned = match format.operation {
        Operation::Add => Style::Reversed,
        Operation::Copy | Operation::Reverse => Style::Plain,
    };
    format.markers == Markers::None && format.style == aligned
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Metadata {
    pub(crate) task: String,
    pub(crate) address: Option<StoredTask>,
    /// The style in which it writes, if it does not use its task's own tokens.
    #[serde(rename = "notation")]
    pub(crate) prompt_format: Option<PromptFormat>,
    pub(crate) inputs: Alphabet,
    pub(crate) outputs: Alphabet,
    /// Whether the network reads a blank in place of each token that it has written.
    pub(crate) blanks: bool,
    pub(crate) labels: Labels,
    /// The tokens in the longest input and the longest target that were looked at before training.
    pub(crate) longest: (usize, usize),
    pub(crate) shape: Shape,
    pub(crate) seen: Seen,
}

/// The tokens that a pair takes: a first mark, the input, the separator and the target.
pub(super) fn tokens_in((input, target): (usize, usize)) -> usize {
    input.saturating_add(target).saturating_add(2)
}

/// The tokens in the input and in the target of a style's longest problem of this length.
pub(super) fn longest_in(format: &PromptFormat, length: usize) -> (usize, usize) {
    let example = format.longest(length);
    let count = |text: &str| text.split(' ').count();
    (count(&example.prompt), count(&example.target))
}

/// The size of a table of positions that holds every problem of this length in a style.
pub(super) fn places_for(positions: Positions, format: &PromptFormat, length: usize) -> usize {
    match positions {
        Positions::Coupled => length + COUPLED_EXTRA,
        _ if positions.has_table() => tokens_in(longest_in(format, length)),
        _ => 0,
    }
}

/// Each token's row in the table of positions.
pub(super) struct Places(Vec<u32>);

impl Places {
    /// The row of the token at `index`, where the first mark is 0. Past the prompt, rows count up.
    pub(super) fn at(&self, index: usize) -> u32 {
        let last = self.0.len() - 1;
        self.0[index.min(last)] + index.saturating_sub(last) as u32
    }
}

impl Metadata {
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
        let mut places = shape.places;
        if let Some(format) = &self.prompt_format {
            format.check()?;
            ensure!(
                format.reach.is_some()
                    && self.inputs == self.outputs
                    && format.vocabulary().matched_with(&self.inputs).is_ok(),
                "the model's vocabulary does not suit its style"
            );
            places = places_for(shape.positions, format, format.reach.unwrap_or(1));
        }
        let sizes = [self.inputs.len(), self.outputs.len()];
        ensure!(
            design.shape(self.prompt_format.as_ref(), sizes, places)? == *shape
                && !self.outputs.is_empty(),
            "the model's shape does not suit its tokens"
        );
        Ok(())
    }

    pub(super) fn blank(&self) -> Symbol {
        self.inputs.len() as Symbol
    }

    /// The input, followed by the separator.
    pub(super) fn prompt(&self, input: &[Symbol]) -> Word {
        let equals = self.prompt_format.and_then(|_| self.inputs.symbol(EQUALS));
        [input, &[equals.unwrap_or(self.blank())]].concat()
    }

    /// What the network reads after it has written `token`.
    pub(super) fn after(&self, token: Symbol) -> Symbol {
        match self.prompt_format {
            _ if self.blanks => self.blank(),
            Some(_) => token,
            None => self.blank() + 1 + token,
        }
    }

    /// The positions of a sequence that begins with `input`.
    ///
    /// With coupled positions, a digit has the place of the one in the answer that it decides.
    /// `offset` is then given the number of spare rows, and says how many come before the problem.
    pub(super) fn places(&self, input: &[Symbol], offset: impl FnOnce(u32) -> u32) -> Places {
        let mut places = vec![0];
        let is_coupled = self.shape.positions == Positions::Coupled;
        if let Some(format) = self.prompt_format.filter(|_| is_coupled) {
            let plus = self.inputs.symbol("+");
            let operands = || input.split(|&token| Some(token) == plus);
            let length = operands().map(<[_]>::len).max().unwrap_or(0);
            let sign = 1 + offset(self.shape.places.saturating_sub(length + COUPLED_EXTRA) as u32);
            for operand in operands() {
                let first = places.len();
                places.extend((sign + 1..).take(operand.len()));
                if format.operation != Operation::Copy {
                    places[first..].reverse();
                }
                places.push(sign);
            }
        }
        Places(places)
    }
}
