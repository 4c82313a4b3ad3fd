//! Matrix products on buffers that are feature × lane.
//!
//! One position's products are so small that `gemm` takes as long to prepare as to multiply. Here
//! the weights are laid out once a step, and their gradient is summed over many positions at once.
//!
//! Inference, which proofs are about, uses `gemm` throughout.

use std::array::from_fn;
use std::ops::Range;

use pulp::{Arch, Simd};

use crate::network::aligned::Aligned;
use crate::network::lanes::WIDEST;
use crate::network::matrix::Matrix;

/// The rows of a tile: the part of a result that is summed in registers.
const ROWS: usize = 4;
/// So many numbers stay in the second-level cache while others stream past.
const CACHED: usize = 1 << 16;
/// From this many features, `gemm` is faster at a gradient, unless there are very few lanes.
const WIDE: usize = 96;

/// A matrix for each position, feature × lane.
#[derive(Default)]
pub(super) struct History {
    pub(super) data: Aligned,
    pub(super) size: usize,
    /// From one position's matrix to the next.
    stride: usize,
    lanes: usize,
}

impl History {
    pub(super) fn prepare(&mut self, rows: usize, lanes: usize, positions: usize) {
        self.size = rows * lanes;
        // At an odd number of cache lines, one feature's positions do not evict each other.
        self.stride = ((self.size / WIDEST) | 1) * WIDEST;
        self.lanes = lanes;
        self.data.resize(self.stride * positions);
    }

    fn positions(&self) -> usize {
        self.data.len() / self.stride
    }

    #[inline(always)]
    pub(super) fn features(&self, rows: Range<usize>) -> Features<'_> {
        Features {
            history: self,
            rows,
        }
    }

    pub(super) fn get(&self, position: usize) -> &[f32] {
        &self.data[position * self.stride..][..self.size]
    }

    /// The matrix at `position`, and the next one.
    pub(super) fn pair(&mut self, position: usize) -> (&mut [f32], &mut [f32]) {
        let (first, second) = self.data[position * self.stride..].split_at_mut(self.stride);
        (&mut first[..self.size], &mut second[..self.size])
    }

    pub(super) fn at(&mut self, position: usize) -> &mut [f32] {
        &mut self.data[position * self.stride..][..self.size]
    }
}

/// Some features of a history, at every position.
pub(super) struct Features<'a> {
    history: &'a History,
    rows: Range<usize>,
}

/// A matrix of weights in bands of [`ROWS`] rows, each stored a column at a time.
#[derive(Default)]
pub(super) struct Bands {
    data: Vec<[f32; ROWS]>,
    rows: usize,
    columns: usize,
}

impl Bands {
    pub(super) fn load(&mut self, weights: Matrix) {
        (self.rows, self.columns) = weights.size();
        self.data.clear();
        for first in (0..self.rows).step_by(ROWS) {
            let rows: [_; ROWS] = from_fn(|row| (first + row).min(self.rows - 1));
            let band = (0..self.columns).map(|column| rows.map(|row| weights.at(row, column)));
            self.data.extend(band);
        }
    }

    /// Writes `self × right` over the first rows of `out`.
    pub(super) fn times(&self, right: &[f32], out: &mut [f32], lanes: usize) {
        product(self, right, &mut out[..self.rows * lanes], lanes, false);
    }

    /// Adds `self × right` to the first rows of `out`.
    pub(super) fn add_times(&self, right: &[f32], out: &mut [f32], lanes: usize) {
        product(self, right, &mut out[..self.rows * lanes], lanes, true);
    }
}

#[pulp::with_simd(product = Arch::new())]
#[inline(always)]
fn product_with<S: Simd>(
    simd: S,
    weights: &Bands,
    right: &[f32],
    out: &mut [f32],
    lanes: usize,
    add: bool,
) {
    // With a constant width, the compiler drops the bounds checks from the innermost loop.
    if lanes == WIDEST {
        product_of_width(simd, weights, right, out, WIDEST, add);
    } else {
        product_of_width(simd, weights, right, out, lanes, add);
    }
}

#[inline(always)]
fn product_of_width<S: Simd>(
    simd: S,
    weights: &Bands,
    right: &[f32],
    out: &mut [f32],
    lanes: usize,
    add: bool,
) {
    let right = S::as_simd_f32s(&right[..weights.columns * lanes]).0;
    let out = S::as_mut_simd_f32s(out).0;
    let vectors = lanes / S::F32_LANES;
    let bands = weights.data.chunks(weights.columns.max(1));
    for (band, out) in bands.zip(out.chunks_mut(ROWS * vectors)) {
        let mut first = 0;
        while first < vectors {
            let out = &mut out[first..];
            first += match vectors - first {
                4.. if S::REGISTER_COUNT >= 32 => {
                    fill::<S, 4>(simd, band, right, first, out, vectors, add)
                }
                2.. => fill::<S, 2>(simd, band, right, first, out, vectors, add),
                _ => fill::<S, 1>(simd, band, right, first, out, vectors, add),
            };
        }
    }
}

/// Fills the first `WIDTH` vectors of a band's rows in `out`, from the vectors of `right` that
/// begin at `first`. The rows of both are `stride` apart. Returns `WIDTH`.
#[inline(always)]
fn fill<S: Simd, const WIDTH: usize>(
    simd: S,
    band: &[[f32; ROWS]],
    right: &[S::f32s],
    first: usize,
    out: &mut [S::f32s],
    stride: usize,
    add: bool,
) -> usize {
    let mut sums = [[simd.splat_f32s(0.0); WIDTH]; ROWS];
    for (factors, row) in band.iter().zip(right.chunks_exact(stride)) {
        let values = &row[first..][..WIDTH];
        for (sums, &factor) in sums.iter_mut().zip(factors) {
            let factor = simd.splat_f32s(factor);
            for (sum, &value) in sums.iter_mut().zip(values) {
                *sum = simd.mul_add_e_f32s(factor, value, *sum);
            }
        }
    }
    for (row, sums) in sums.iter().enumerate() {
        if let Some(out) = out.get_mut(row * stride..row * stride + WIDTH) {
            for (out, &sum) in out.iter_mut().zip(sums) {
                *out = if add { simd.add_f32s(*out, sum) } else { sum };
            }
        }
    }
    WIDTH
}

/// Adds `left × rightᵀ`, summed over all positions, to `out`, whose rows are `stride` long.
pub(super) fn add_outer(left: Features, right: Features, out: &mut [f32], stride: usize) {
    if left.rows.is_empty() || right.rows.is_empty() {
        return;
    }
    if right.rows.len() < WIDE || right.history.lanes == WIDEST {
        return add_tiles(left, right, out, stride);
    }
    for position in 0..left.history.positions() {
        let [left, right] = [&left, &right].map(|Features { history, rows }| {
            Matrix::new(history.get(position), history.lanes).rows(rows.clone())
        });
        left.add_times_strided(right.transposed(), out, stride);
    }
}

#[pulp::with_simd(add_tiles = Arch::new())]
#[inline(always)]
fn add_tiles_with<S: Simd>(
    simd: S,
    left: Features<'_>,
    right: Features<'_>,
    out: &mut [f32],
    stride: usize,
) {
    let positions = left.history.positions();
    let together = (CACHED / (right.rows.len() * right.history.lanes)).max(4);
    for start in (0..positions).step_by(together) {
        let mut row = left.rows.start;
        while row < left.rows.end {
            let tile = Tile {
                left: left.history.features(row..left.rows.end),
                right: right.history.features(right.rows.clone()),
                positions: start..positions.min(start + together),
                stride,
            };
            let out = &mut out[(row - left.rows.start) * stride..];
            row += match left.rows.end - row {
                ROWS.. => tile.add_band::<S, ROWS>(simd, out),
                2.. => tile.add_band::<S, 2>(simd, out),
                _ => tile.add_band::<S, 1>(simd, out),
            };
        }
    }
}

/// The products of the first few features on each side.
struct Tile<'a> {
    left: Features<'a>,
    right: Features<'a>,
    positions: Range<usize>,
    stride: usize,
}

impl Tile<'_> {
    /// Moves the tile along all the features on the right, and adds each to `out`. Returns `HEIGHT`.
    #[inline(always)]
    fn add_band<S: Simd, const HEIGHT: usize>(mut self, simd: S, mut out: &mut [f32]) -> usize {
        while !self.right.rows.is_empty() {
            let width = match self.right.rows.len() {
                4.. if S::REGISTER_COUNT >= 32 => self.add_to::<S, HEIGHT, 4>(simd, out),
                3.. => self.add_to::<S, HEIGHT, 3>(simd, out),
                2 => self.add_to::<S, HEIGHT, 2>(simd, out),
                _ => self.add_to::<S, HEIGHT, 1>(simd, out),
            };
            self.right.rows.start += width;
            out = &mut out[width..];
        }
        HEIGHT
    }

    /// Adds the tile to `out`, and returns `WIDTH`.
    #[inline(always)]
    fn add_to<S: Simd, const HEIGHT: usize, const WIDTH: usize>(
        &self,
        simd: S,
        out: &mut [f32],
    ) -> usize {
        // With a constant number of lanes, the loop over vectors is unrolled.
        let sums = match self.left.history.lanes {
            WIDEST => self.sums::<S, HEIGHT, WIDTH>(simd, WIDEST),
            lanes => self.sums::<S, HEIGHT, WIDTH>(simd, lanes),
        };
        for (row, sums) in sums.into_iter().enumerate() {
            for (out, sum) in out[row * self.stride..][..WIDTH].iter_mut().zip(sums) {
                *out += simd.reduce_sum_f32s(sum);
            }
        }
        WIDTH
    }

    /// Each product, summed over the positions but not yet over the lanes of a vector.
    #[inline(always)]
    fn sums<S: Simd, const HEIGHT: usize, const WIDTH: usize>(
        &self,
        simd: S,
        lanes: usize,
    ) -> [[S::f32s; WIDTH]; HEIGHT] {
        let vectors = lanes / S::F32_LANES;
        let mut sums = [[simd.splat_f32s(0.0); WIDTH]; HEIGHT];
        let [(lefts, left_stride), (rights, right_stride)] =
            [&self.left, &self.right].map(|Features { history, rows }| {
                (&history.data[rows.start * lanes..], history.stride)
            });
        for position in self.positions.clone() {
            let left = first_rows::<S, HEIGHT>(&lefts[position * left_stride..], vectors);
            let right = first_rows::<S, WIDTH>(&rights[position * right_stride..], vectors);
            for vector in 0..vectors {
                for (sums, left) in sums.iter_mut().zip(&left) {
                    for (sum, right) in sums.iter_mut().zip(&right) {
                        *sum = simd.mul_add_e_f32s(left[vector], right[vector], *sum);
                    }
                }
            }
        }
        sums
    }
}

/// The first `COUNT` rows of `matrix`, each of so many `vectors`.
#[inline(always)]
fn first_rows<S: Simd, const COUNT: usize>(matrix: &[f32], vectors: usize) -> [&[S::f32s]; COUNT] {
    let matrix = S::as_simd_f32s(&matrix[..COUNT * vectors * S::F32_LANES]).0;
    let mut rows = [&matrix[..vectors]; COUNT];
    for (index, row) in rows.iter_mut().enumerate() {
        *row = &matrix[index * vectors..][..vectors];
    }
    rows
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::random::{Rng, stream};

    /// Small whole numbers, whose sums are exact in any order.
    fn history(rows: usize, lanes: usize, positions: usize, rng: &mut Rng) -> History {
        let mut history = History::default();
        history.prepare(rows, lanes, positions);
        history.data.fill_with(|| rng.random_range(-4..5) as f32);
        history
    }

    #[test]
    fn products_of_any_size_equal_those_of_gemm() {
        let rng = &mut stream(0, "products");
        for _ in 0..100 {
            let rows = rng.random_range(1..14);
            let columns = rng.random_range(1..120);
            let lanes = 16 * rng.random_range(1..8);
            let positions = rng.random_range(1..30);
            let weights = history(rows * columns, 16, 1, rng);
            let weights = Matrix::new(&weights.data[..rows * columns], columns);
            let mut left = history(rows + 1, lanes, positions, rng);
            let mut right = history(columns + 2, lanes, positions, rng);

            let mut bands = Bands::default();
            let input = &right.data[..columns * lanes];
            bands.load(weights);
            let mut ours = left.at(0).to_vec();
            let mut theirs = left.at(0).to_vec();
            bands.add_times(input, &mut ours, lanes);
            weights.add_times(Matrix::new(input, lanes), &mut theirs);
            assert_eq!(ours, theirs);
            bands.times(input, &mut ours, lanes);
            weights.times(Matrix::new(input, lanes), &mut theirs);
            assert_eq!(ours, theirs);

            let stride = columns + 3;
            let mut ours = vec![1.0; 16 * stride];
            let mut theirs = vec![1.0; 16 * stride];
            let from = left.features(1..rows + 1);
            let to = right.features(1..columns + 1);
            add_outer(from, to, &mut ours, stride);
            for position in 0..positions {
                let taken = Matrix::new(right.at(position), lanes).rows(1..columns + 1);
                Matrix::new(left.at(position), lanes)
                    .rows(1..rows + 1)
                    .add_times_strided(taken.transposed(), &mut theirs, stride);
            }
            assert_eq!(ours, theirs);
        }
    }
}
