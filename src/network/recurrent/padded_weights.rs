//! A second-order network's weights, laid out for inference.

use super::by_word::{Matrices, pad, pad_transposed, padded};
use super::cell::input_table;
use crate::network::aligned::Aligned;
use crate::network::matrix::add_scaled;
use crate::network::{Part, Shape};
use crate::word::Symbol;

/// The weights as inference multiplies by them: padded, and with a row for each input.
#[derive(Debug)]
pub(crate) struct PaddedWeights {
    /// Each `Wₓ`. It is summed in order and with no fused operation, so it has the same bits on any
    /// processor, and a proof may take it as given. The same holds for each `bₓ`.
    cells: Aligned,
    biases: Aligned,
    /// The centroids in columns, and then in rows.
    pub(super) scorer: Aligned,
    pub(super) centroids: Aligned,
    pub(super) head: Aligned,
    pub(super) head_bias: Vec<f32>,
    hidden: usize,
}

impl PaddedWeights {
    pub(crate) fn new(shape: &Shape, weights: &[f32]) -> Self {
        let part = |part| &weights[shape.range(part)];
        let hidden = shape.hidden;
        let transposed = |matrix: &[f32]| {
            let mut out = Aligned::zeros(hidden * padded(matrix.len() / hidden));
            if !matrix.is_empty() {
                pad_transposed(matrix, hidden, &mut out);
            }
            out
        };
        let in_rows = |matrix: &[f32]| {
            let mut out = Aligned::zeros(matrix.len() / hidden * padded(hidden));
            pad(matrix, hidden, &mut out);
            out
        };
        let shared = transposed(part(Part::HiddenWeight(0)));
        let bases = part(Part::Bases).chunks(hidden * hidden);
        let bases: Vec<_> = bases.map(transposed).collect();
        let mut cells = Aligned::zeros(shape.symbols * shared.len());
        let coefficients = part(Part::Coefficients).chunks(shape.bases);
        for (cell, coefficients) in cells.chunks_mut(shared.len()).zip(coefficients) {
            cell.copy_from_slice(&shared);
            for (basis, &coefficient) in bases.iter().zip(coefficients) {
                add_scaled(cell, basis, coefficient);
            }
        }
        Self {
            cells,
            biases: in_rows(&input_table(shape, weights, 0)),
            scorer: transposed(part(Part::Centroids)),
            centroids: in_rows(part(Part::Centroids)),
            head: transposed(part(Part::HeadWeight)),
            head_bias: part(Part::HeadBias).to_vec(),
            hidden,
        }
    }

    pub(super) fn cells(&self) -> Matrices<'_> {
        Matrices::new(&self.cells, self.hidden, self.hidden)
    }

    /// The columns of `Wₓ`.
    pub(crate) fn columns(&self, symbol: Symbol) -> impl Iterator<Item = &[f32]> {
        self.unpadded(self.cells().of(symbol), self.hidden)
    }

    /// For each unit, its value in each of `count` centroids.
    pub(crate) fn scorer(&self, count: usize) -> impl Iterator<Item = &[f32]> {
        self.unpadded(&self.scorer, count)
    }

    pub(crate) fn bias(&self, symbol: Symbol) -> &[f32] {
        &self.biases[symbol as usize * padded(self.hidden)..][..self.hidden]
    }

    fn unpadded<'a>(&self, matrix: &'a [f32], columns: usize) -> impl Iterator<Item = &'a [f32]> {
        matrix
            .chunks(padded(columns))
            .map(move |row| &row[..columns])
    }
}
