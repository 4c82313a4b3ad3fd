//! What inference works out from a network's weights, and then keeps.

use std::ops::Range;
use std::sync::OnceLock;

use crate::network::matrix::Matrix;
use crate::network::{Part, Shape};

/// Up to this many words are multiplied without the padding of their batch.
const FEW_WORDS: usize = 4;
/// A matrix with fewer rows or columns than this gains nothing from that.
const LEAST_SIDE: usize = 48;
/// `gemm` adds up to this many terms in their order, however the matrices are laid out.
const MOST_TERMS: usize = 512;

/// Each part is made on first use. Every method must be given the same shape and weights.
#[derive(Debug, Default)]
pub(crate) struct Prepared {
    input_tables: OnceLock<Vec<Vec<f32>>>,
    /// Packed as the weights are, with each matrix transposed.
    transposed: OnceLock<Vec<f32>>,
}

/// A copy is empty, since a network is often copied to be given other weights.
impl Clone for Prepared {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Prepared {
    /// What each symbol adds to each layer's gates, as `table` lays it out.
    pub(super) fn input_tables(
        &self,
        shape: &Shape,
        weights: &[f32],
        table: fn(&Shape, &[f32], usize) -> Vec<f32>,
    ) -> &[Vec<f32>] {
        let table = |layer| table(shape, weights, layer);
        self.input_tables
            .get_or_init(|| (0..shape.layers).map(table).collect())
    }

    fn transposed(&self, shape: &Shape, weights: &[f32]) -> &[f32] {
        self.transposed.get_or_init(|| {
            let mut all = Vec::with_capacity(weights.len());
            for (part, dimensions) in shape.parts() {
                let values = &weights[shape.range(part)];
                let columns = dimensions.get(1).copied().unwrap_or(1);
                for column in 0..columns {
                    all.extend(values[column..].iter().step_by(columns));
                }
            }
            all
        })
    }
}

/// Multiplies buffers that are feature × lane by a network's matrices.
///
/// A vector register holds 16 lanes, so one word would cost as much as 16. For a few words the
/// rows of the matrix run down the register instead. Each sum has the same terms in the same order
/// either way, so a word's bits do not depend on its batch.
pub(super) struct Multiplier<'a> {
    shape: &'a Shape,
    weights: &'a [f32],
    prepared: &'a Prepared,
    lanes: usize,
    /// Only this many of the first lanes need their products.
    pub(super) words: usize,
    /// A few words' inputs and sums, word × feature.
    inputs: Vec<f32>,
    sums: Vec<f32>,
}

impl<'a> Multiplier<'a> {
    pub(super) fn new(
        shape: &'a Shape,
        weights: &'a [f32],
        prepared: &'a Prepared,
        lanes: usize,
    ) -> Self {
        Self {
            shape,
            weights,
            prepared,
            lanes,
            words: lanes,
            inputs: Vec::new(),
            sums: Vec::new(),
        }
    }

    /// Adds the product of these `rows` of the matrix `part` with `input` to the start of `out`.
    pub(super) fn add(&mut self, part: Part, rows: Range<usize>, input: &[f32], out: &mut [f32]) {
        let lanes = self.lanes;
        let (height, width) = (rows.len(), input.len() / lanes);
        let place = self.shape.range(part);
        let size = width.div_ceil(width.div_ceil(MOST_TERMS));
        let blocks = (0..width).step_by(size).map(|at| at..width.min(at + size));
        if self.words > FEW_WORDS || height.min(width) < LEAST_SIDE {
            let matrix = Matrix::new(&self.weights[place], width).rows(rows);
            for terms in blocks {
                let input = Matrix::new(input, lanes).rows(terms.clone());
                matrix.columns(terms).add_times(input, out);
            }
            return;
        }
        // A single row would go to another kernel, which adds in another order.
        let words = self.words.max(2);
        let gather = |buffer: &[f32], into: &mut Vec<f32>| {
            into.clear();
            for lane in 0..words {
                into.extend(buffer.chunks_exact(lanes).map(|row| row[lane]));
            }
        };
        gather(input, &mut self.inputs);
        gather(&out[..height * lanes], &mut self.sums);
        let transposed = &self.prepared.transposed(self.shape, self.weights)[place];
        let matrix = Matrix::new(transposed, transposed.len() / width).columns(rows);
        for terms in blocks {
            let inputs = Matrix::new(&self.inputs, width).columns(terms.clone());
            inputs.add_times(matrix.rows(terms), &mut self.sums);
        }
        for (lane, sums) in self.sums.chunks_exact(height).enumerate() {
            for (row, &sum) in out.chunks_exact_mut(lanes).zip(sums) {
                row[lane] = sum;
            }
        }
    }
}
