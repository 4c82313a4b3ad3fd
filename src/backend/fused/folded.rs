//! Everything linear between two steps, folded into one matrix.
//!
//! The matrix acts on the carried vector stacked on the one-hot symbol. A plain network carries its
//! hidden vector `h`. A state-regularized one carries the mixture `α`: as `h = Sᵀα`, a product
//! `W h` is `(W Sᵀ) α`, which is less work when there are fewer centroids than units.

use std::ops::Range;

use crate::network::matrix::Matrix;
use crate::network::recurrent::cell::input_table;
use crate::network::{Part, Shape};

/// The rows of the folded matrix, in order: the cell's, the logits, and `h` where it is needed.
pub(super) struct FoldedLayout {
    /// The rows that depend on the carried vector.
    pub(super) recurrent: Range<usize>,
    pub(super) logits: Range<usize>,
    pub(super) hidden: Range<usize>,
    pub(super) carried: usize,
    pub(super) columns: usize,
    /// Whether the head reads the vector before it is mixed, so that only its bias is folded in.
    pub(super) head_reads_cell_output: bool,
}

impl FoldedLayout {
    pub(super) fn new(shape: &Shape) -> Self {
        let regularised = shape.centroids > 0;
        let logits = shape.cell_rows()..shape.cell_rows() + shape.head_rows();
        let hidden_rows = usize::from(regularised && shape.cell.has_bypass()) * shape.hidden;
        let hidden = logits.end..logits.end + hidden_rows;
        let carried = if regularised {
            shape.centroids
        } else {
            shape.hidden
        };
        let recurrent = shape.input_only_rows()..hidden.end;
        Self {
            recurrent,
            logits,
            hidden,
            carried,
            columns: carried + shape.symbols,
            head_reads_cell_output: regularised && shape.controller,
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.recurrent.end
    }

    /// The columns that act on the one-hot symbol.
    pub(super) fn symbols(&self) -> Range<usize> {
        self.carried..self.columns
    }

    /// The weights that act on `h`, with the rows that each fills.
    fn readers(&self) -> impl Iterator<Item = (Part, Range<usize>)> {
        let gates = self.recurrent.start..self.logits.start;
        let head = (!self.head_reads_cell_output).then(|| (Part::HeadWeight, self.logits.clone()));
        std::iter::once((Part::HiddenWeight(0), gates)).chain(head)
    }

    /// Writes the folded matrix over `folded`.
    pub(super) fn fold(&self, shape: &Shape, weights: &[f32], folded: &mut Vec<f32>) {
        let part = |part| &weights[shape.range(part)];
        let centroids = part(Part::Centroids);
        folded.clear();
        folded.resize(self.rows() * self.columns, 0.0);
        for (reader, rows) in self.readers() {
            let out = &mut folded[rows.start * self.columns..];
            if centroids.is_empty() {
                for (out, row) in out
                    .chunks_mut(self.columns)
                    .zip(part(reader).chunks(shape.hidden))
                {
                    out[..shape.hidden].copy_from_slice(row);
                }
            } else {
                let basis = Matrix::new(centroids, shape.hidden).transposed();
                Matrix::new(part(reader), shape.hidden).add_times_strided(basis, out, self.columns);
            }
        }
        for (k, centroid) in centroids.chunks(shape.hidden).enumerate() {
            for (row, &value) in self.hidden.clone().zip(centroid) {
                folded[row * self.columns + k] = value;
            }
        }
        // Exactly one symbol is hot, so a bias can stand in every symbol's column.
        let head_bias = part(Part::HeadBias);
        for (symbol, entry) in input_table(shape, weights, 0)
            .chunks(shape.cell_rows())
            .enumerate()
        {
            for (row, &value) in entry.iter().chain(head_bias).enumerate() {
                folded[row * self.columns + self.carried + symbol] = value;
            }
        }
    }

    /// Adds to `gradient` what follows from the gradient of the folded matrix.
    pub(super) fn unfold(
        &self,
        shape: &Shape,
        weights: &[f32],
        folded: &[f32],
        gradient: &mut [f32],
    ) {
        let centroids = &weights[shape.range(Part::Centroids)];
        for (reader, rows) in self.readers() {
            let block = &folded[rows.start * self.columns..rows.end * self.columns];
            let out = &mut gradient[shape.range(reader)];
            if centroids.is_empty() {
                for (out, row) in out.chunks_mut(shape.hidden).zip(block.chunks(self.columns)) {
                    out.copy_from_slice(&row[..shape.hidden]);
                }
            } else {
                let block = Matrix::new(block, self.columns).columns(0..self.carried);
                block.times(Matrix::new(centroids, shape.hidden), out);
                let reader = Matrix::new(&weights[shape.range(reader)], shape.hidden);
                block
                    .transposed()
                    .add_times(reader, &mut gradient[shape.range(Part::Centroids)]);
            }
        }
        for (k, centroid) in gradient[shape.range(Part::Centroids)]
            .chunks_mut(shape.hidden)
            .enumerate()
        {
            for (row, value) in self.hidden.clone().zip(centroid) {
                *value += folded[row * self.columns + k];
            }
        }
        let by_symbol = |row: usize| &folded[row * self.columns + self.carried..][..shape.symbols];
        let d_table = (0..shape.gate_rows()).flat_map(|row| by_symbol(shape.input_row(row)));
        if shape.embedding == 0 {
            let input_weight = &mut gradient[shape.range(Part::InputWeight(0))];
            for (out, &value) in input_weight.iter_mut().zip(d_table) {
                *out = value;
            }
        } else {
            // The table is the input weights times the transposed embedding.
            let d_table = Vec::from_iter(d_table.copied());
            let d_table = Matrix::new(&d_table, shape.symbols);
            let factor = |part| Matrix::new(&weights[shape.range(part)], shape.embedding);
            d_table.times(
                factor(Part::Embedding),
                &mut gradient[shape.range(Part::InputWeight(0))],
            );
            d_table.transposed().times(
                factor(Part::InputWeight(0)),
                &mut gradient[shape.range(Part::Embedding)],
            );
        }
        let mut fill_bias = |part, cell_row: &dyn Fn(usize) -> usize| {
            for (row, out) in gradient[shape.range(part)].iter_mut().enumerate() {
                *out = by_symbol(cell_row(row)).iter().sum();
            }
        };
        fill_bias(Part::InputBias(0), &|row| shape.input_row(row));
        fill_bias(Part::HiddenBias(0), &|row| self.recurrent.start + row);
        fill_bias(Part::HeadBias, &|row| self.logits.start + row);
    }
}
