//! Matrix products on slices: a safe wrapper for `gemm`, and the only unsafe code outside CUDA.

use std::ops::Range;

/// A matrix within a slice.
#[derive(Clone, Copy)]
pub(crate) struct Matrix<'a> {
    data: &'a [f32],
    rows: usize,
    columns: usize,
    row_stride: usize,
    column_stride: usize,
}

impl<'a> Matrix<'a> {
    /// All of `data`, in rows of `columns` numbers.
    pub(crate) fn new(data: &'a [f32], columns: usize) -> Self {
        Self {
            data,
            rows: data.len() / columns,
            columns,
            row_stride: columns,
            column_stride: 1,
        }
    }

    pub(crate) fn transposed(self) -> Self {
        Self {
            data: self.data,
            rows: self.columns,
            columns: self.rows,
            row_stride: self.column_stride,
            column_stride: self.row_stride,
        }
    }

    pub(crate) fn rows(self, range: Range<usize>) -> Self {
        assert!(range.end <= self.rows);
        let data = self
            .data
            .get(range.start * self.row_stride..)
            .unwrap_or_default();
        Self {
            data,
            rows: range.len(),
            ..self
        }
    }

    pub(crate) fn columns(self, range: Range<usize>) -> Self {
        self.transposed().rows(range).transposed()
    }

    /// The numbers of rows and of columns.
    pub(crate) fn size(self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    #[inline(always)]
    pub(crate) fn at(self, row: usize, column: usize) -> f32 {
        self.data[row * self.row_stride + column * self.column_stride]
    }

    /// One row of a matrix that is not transposed.
    #[inline(always)]
    pub(crate) fn row(self, row: usize) -> &'a [f32] {
        debug_assert_eq!(self.column_stride, 1);
        &self.data[row * self.row_stride..][..self.columns]
    }

    /// Writes `self × right` over `out`, row by row.
    pub(crate) fn times(self, right: Self, out: &mut [f32]) {
        self.product(right, out, right.columns, false);
    }

    /// Adds `self × right` to `out`.
    pub(crate) fn add_times(self, right: Self, out: &mut [f32]) {
        self.product(right, out, right.columns, true);
    }

    /// Writes `self × right` over the first columns of `out`, whose rows are `stride` long.
    pub(crate) fn times_strided(self, right: Self, out: &mut [f32], stride: usize) {
        self.product(right, out, stride, false);
    }

    /// Adds `self × right` to the first columns of `out`, whose rows are `stride` long.
    pub(crate) fn add_times_strided(self, right: Self, out: &mut [f32], stride: usize) {
        self.product(right, out, stride, true);
    }

    /// `row × self`, as when one token attends to a cache. `gemm` is several times slower at that.
    fn after_row(self, row: &[f32], out: &mut [f32], add: bool) {
        if !add {
            out.fill(0.0);
        }
        if self.column_stride == 1 {
            for (index, &factor) in row.iter().enumerate() {
                add_scaled(out, self.row(index), factor);
            }
        } else {
            for (index, total) in out.iter_mut().enumerate() {
                *total += dot(row, self.transposed().row(index));
            }
        }
    }

    #[expect(unsafe_code)]
    fn product(self, right: Self, out: &mut [f32], stride: usize, add: bool) {
        if self.rows == 0 || right.columns == 0 {
            return;
        }
        assert!(self.columns == right.rows && right.columns <= stride);
        assert!((self.rows - 1) * stride + right.columns <= out.len());
        if self.rows == 1 && self.column_stride == 1 {
            return right.after_row(self.row(0), &mut out[..right.columns], add);
        }
        // SAFETY: `new` and `rows` keep every element of a matrix inside its slice; the assertions
        // do the same for `out`, which is borrowed exclusively.
        unsafe {
            gemm::gemm(
                self.rows,
                right.columns,
                self.columns,
                out.as_mut_ptr(),
                1,
                stride as isize,
                add,
                self.data.as_ptr(),
                self.column_stride as isize,
                self.row_stride as isize,
                right.data.as_ptr(),
                right.column_stride as isize,
                right.row_stride as isize,
                1.0,
                1.0,
                false,
                false,
                false,
                gemm::Parallelism::None,
            );
        }
    }
}

/// The sum of `term` over pairs. Eight running sums let the compiler use vectors.
#[inline(always)]
fn sum_over_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let (a_blocks, a_rest) = a.as_chunks::<8>();
    let (b_blocks, b_rest) = b.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..8 {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b));
    sums.iter().sum::<f32>() + rest.sum::<f32>()
}

#[inline(always)]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_over_pairs(a, b, |a, b| a * b)
}

#[inline(always)]
pub(crate) fn add_scaled(totals: &mut [f32], terms: &[f32], factor: f32) {
    for (total, term) in totals.iter_mut().zip(terms) {
        *total += factor * term;
    }
}

pub(crate) fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    sum_over_pairs(a, b, |a, b| (a - b) * (a - b))
}
