//! Kernels on buffers that are word × feature, so that each word can meet a matrix of its own.
//!
//! Rows are padded to whole vectors. A word's sums are taken in one order, whatever is beside it.

use pulp::{Arch, Simd};

use crate::network::lanes::{Lanes, WIDEST, offsets};
use crate::word::Symbol;

/// A *move*: a symbol, and the row of the word that reads it.
pub(crate) type SymbolAndRow = (Symbol, u32);

/// A score in the padding, which a softmax gives no weight.
const ABSENT: f32 = -1e30;

/// `width`, rounded up to whole vectors.
pub(crate) fn padded(width: usize) -> usize {
    width.next_multiple_of(WIDEST)
}

/// Copies `matrix`, whose rows have `columns` numbers, into padded rows.
pub(crate) fn pad(matrix: &[f32], columns: usize, out: &mut [f32]) {
    for (out, row) in out.chunks_mut(padded(columns)).zip(matrix.chunks(columns)) {
        out[..columns].copy_from_slice(row);
    }
}

/// Copies the transpose of `matrix`, whose rows have `columns` numbers, into padded rows.
pub(crate) fn pad_transposed(matrix: &[f32], columns: usize, out: &mut [f32]) {
    let rows = matrix.len() / columns;
    for (first, block) in (0..).step_by(WIDEST).zip(matrix.chunks(WIDEST * columns)) {
        for (column, out) in out.chunks_mut(padded(rows)).take(columns).enumerate() {
            for (out, row) in out[first..].iter_mut().zip(block.chunks_exact(columns)) {
                *out = row[column];
            }
        }
    }
}

/// One matrix for each symbol, of `depth` rows that are `width` long, padding included.
#[derive(Clone, Copy)]
pub(crate) struct Matrices<'a> {
    pub(crate) data: &'a [f32],
    pub(crate) depth: usize,
    pub(crate) width: usize,
}

impl<'a> Matrices<'a> {
    pub(crate) fn new(data: &'a [f32], depth: usize, columns: usize) -> Self {
        Self {
            data,
            depth,
            width: padded(columns),
        }
    }

    pub(crate) fn of(self, symbol: Symbol) -> &'a [f32] {
        let size = self.depth * self.width;
        &self.data[symbol as usize * size..][..size]
    }

    /// For each move, adds its row of `input` times its symbol's matrix to its row of `out`.
    /// It is fastest on sorted moves, since neighbours with one symbol load its matrix once.
    pub(crate) fn add_products(self, moves: &[SymbolAndRow], input: &[f32], out: &mut [f32]) {
        add_products(self, moves, input, out);
    }

    /// Adds each row of `input` times the first matrix to that row of `out`.
    pub(crate) fn add_product(self, input: &[f32], out: &mut [f32]) {
        let rows = (input.len() / padded(self.depth)) as u32;
        let moves: Vec<SymbolAndRow> = (0..rows).map(|row| (0, row)).collect();
        add_products(self, &moves, input, out);
    }
}

#[pulp::with_simd(add_products = Arch::new())]
#[inline(always)]
fn add_products_with<S: Simd>(
    simd: S,
    matrices: Matrices<'_>,
    moves: &[SymbolAndRow],
    input: &[f32],
    out: &mut [f32],
) {
    for alike in moves.chunk_by(|a, b| a.0 == b.0) {
        let product = Product {
            simd,
            matrix: matrices.of(alike[0].0),
            depth: matrices.depth,
            width: matrices.width,
            input,
        };
        // Eight sums at a time hide the latency of a multiply-add, and fit in sixteen registers.
        let (fours, rest) = alike.as_chunks::<4>();
        let (twos, ones) = rest.as_chunks::<2>();
        for four in fours {
            let done = product.tiles::<4, 2>(four, 0, out);
            product.tiles::<4, 1>(four, done, out);
        }
        for two in twos {
            let done = product.tiles::<2, 4>(two, 0, out);
            product.tiles::<2, 1>(two, done, out);
        }
        for one in ones.as_chunks::<1>().0 {
            let done = product.tiles::<1, 8>(one, 0, out);
            let done = product.tiles::<1, 4>(one, done, out);
            product.tiles::<1, 1>(one, done, out);
        }
    }
}

struct Product<'a, S: Simd> {
    simd: S,
    matrix: &'a [f32],
    depth: usize,
    width: usize,
    input: &'a [f32],
}

impl<S: Simd> Product<'_, S> {
    /// Computes as many tiles of `WORDS` × `VECTORS` as fit from `column` on. Returns the column
    /// after the last.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "the loops are unrolled")]
    fn tiles<const WORDS: usize, const VECTORS: usize>(
        &self,
        moves: &[SymbolAndRow; WORDS],
        mut column: usize,
        out: &mut [f32],
    ) -> usize {
        let simd = self.simd;
        let span = VECTORS * S::F32_LANES;
        let mut inputs = [&self.input[..self.depth]; WORDS];
        for word in 0..WORDS {
            inputs[word] = &self.input[moves[word].1 as usize * padded(self.depth)..][..self.depth];
        }
        while column + span <= self.width {
            let mut sums = [[Lanes::splat(simd, 0.0); VECTORS]; WORDS];
            for (index, row) in (0..self.depth).zip(self.matrix.chunks_exact(self.width)) {
                let row = &row[column..column + span];
                for word in 0..WORDS {
                    let factor = Lanes::splat(simd, inputs[word][index]);
                    for vector in 0..VECTORS {
                        let weights = Lanes::load(simd, row, vector * S::F32_LANES);
                        sums[word][vector] = weights.mul_add(factor, sums[word][vector]);
                    }
                }
            }
            for word in 0..WORDS {
                let out = &mut out[moves[word].1 as usize * self.width + column..][..span];
                for vector in 0..VECTORS {
                    let at = vector * S::F32_LANES;
                    (Lanes::load(simd, out, at) + sums[word][vector]).store(out, at);
                }
            }
            column += span;
        }
        column
    }
}

#[pulp::with_simd(tanh = Arch::new())]
#[inline(always)]
pub(crate) fn tanh_with<S: Simd>(simd: S, values: &mut [f32]) {
    for at in offsets::<S>(values.len()) {
        Lanes::load(simd, values, at).tanh().store(values, at);
    }
}

/// Replaces each row of `count` scores by the softmax of `scale` times them.
#[pulp::with_simd(softmax = Arch::new())]
#[inline(always)]
pub(crate) fn softmax_with<S: Simd>(simd: S, scores: &mut [f32], count: usize, scale: f32) {
    let scale = Lanes::splat(simd, scale);
    for row in scores.chunks_exact_mut(padded(count)) {
        row[count..].fill(ABSENT);
        let mut largest = Lanes::splat(simd, ABSENT);
        for at in offsets::<S>(row.len()) {
            largest = largest.max(Lanes::load(simd, row, at));
        }
        let largest = Lanes::splat(simd, largest.largest());
        let mut total = Lanes::splat(simd, 0.0);
        for at in offsets::<S>(row.len()) {
            let weight = ((Lanes::load(simd, row, at) - largest) * scale).exp();
            weight.store(row, at);
            total = total + weight;
        }
        let share = Lanes::splat(simd, total.sum().recip());
        for at in offsets::<S>(row.len()) {
            (Lanes::load(simd, row, at) * share).store(row, at);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::RngExt;

    use super::*;
    use crate::machine::testing::seeded;
    use crate::random::stream;

    proptest! {
        #![proptest_config(seeded(60))]

        #[test]
        fn every_tile_gives_the_plain_sum(
            depth in 1..40usize,
            columns in 1..220usize,
            words in 1..24u32,
        ) {
            let mut rng = stream(words.into(), "");
            let mut moves: Vec<SymbolAndRow> = Vec::new();
            moves.extend((0..words).map(|row| (rng.random_range(0..3), row)));
            moves.sort_unstable();
            let mut numbers = |count| {
                Vec::from_iter((0..count).map(|_| rng.random_range(-8..8) as f32))
            };
            let width = padded(columns);
            let words = words as usize;
            let data = numbers(3 * depth * width);
            let input = numbers(words * padded(depth));
            let mut out = vec![1.0; words * width];
            let matrices = Matrices::new(&data, depth, columns);
            matrices.add_products(&moves, &input, &mut out);
            for (symbol, row) in moves {
                let input = &input[row as usize * padded(depth)..];
                let matrix = matrices.of(symbol);
                for column in 0..width {
                    let term = |index: usize| input[index] * matrix[index * width + column];
                    let expected = 1.0 + (0..depth).map(term).sum::<f32>();
                    prop_assert_eq!(out[row as usize * width + column], expected);
                }
            }
        }
    }
}
