//! A plain complex f64 matrix, which serves as the reference for all four scalars.

use std::ops::{Index, IndexMut, Range};

use num_complex::Complex;

use crate::array::RawView;
use crate::{ArrayRef, Batch, Device, Matrix, Order, Scalar, Vector};

pub(crate) type Wide = Complex<f64>;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct HostMatrix {
    pub(crate) rows: usize,
    pub(crate) cols: usize,
    /// Column by column.
    pub(crate) entries: Vec<Wide>,
}

impl HostMatrix {
    pub(crate) fn from_fn<E: Into<Wide>>(rows: usize, cols: usize, mut entry: impl FnMut(usize, usize) -> E) -> Self {
        Self { rows, cols, entries: (0..rows * cols).map(|index| entry(index % rows, index / rows).into()).collect() }
    }

    pub(crate) fn identity(rows: usize, cols: usize) -> Self {
        Self::from_fn(rows, cols, |i, j| f64::from(i == j))
    }

    /// Every member of a vector, matrix or batch. Panics if its factorization failed.
    pub(crate) fn read_all<T: Scalar, const AXES: usize>(array: &ArrayRef<T, AXES>) -> Vec<Self> {
        array.statuses.iter().for_each(|statuses| statuses.check().unwrap());
        Self::read_raw::<T>(&array.raw)
    }

    pub(crate) fn read<T: Scalar, const AXES: usize>(array: &ArrayRef<T, AXES>) -> Self {
        Self::read_all(array).remove(0)
    }

    pub(crate) fn read_raw<T: Scalar>(view: &RawView) -> Vec<Self> {
        let ([count, rows, cols], data) = (view.shape(), view.download::<T>(Order::ColumnMajor).unwrap());
        (0..count)
            .map(|member| Self::from_fn(rows, cols, |i, j| data[(member * cols + j) * rows + i].widen()))
            .collect()
    }

    pub(crate) fn narrowed<T: Scalar>(&self) -> Vec<T> {
        self.entries.iter().map(|&entry| T::narrow(entry)).collect()
    }

    /// The nearest matrix that `T` holds exactly.
    pub(crate) fn rounded<T: Scalar>(&self) -> Self {
        self.map(|entry| T::narrow(entry).widen())
    }

    pub(crate) fn to_vector<T: Scalar>(&self, gpu: &Device) -> Vector<T> {
        Vector::from_slice(gpu, &self.narrowed()).unwrap()
    }

    pub(crate) fn to_matrix<T: Scalar>(&self, gpu: &Device) -> Matrix<T> {
        Matrix::from_column_major(gpu, self.rows, self.cols, &self.narrowed()).unwrap()
    }

    pub(crate) fn to_batch<T: Scalar>(members: &[Self], gpu: &Device) -> Batch<T> {
        let data: Vec<T> = members.iter().flat_map(Self::narrowed).collect();
        Batch::from_column_major(gpu, members.len(), members[0].rows, members[0].cols, &data).unwrap()
    }

    pub(crate) fn map(&self, change: impl Fn(Wide) -> Wide) -> Self {
        Self::from_fn(self.rows, self.cols, |i, j| change(self[(i, j)]))
    }

    pub(crate) fn block(&self, rows: Range<usize>, cols: Range<usize>) -> Self {
        Self::from_fn(rows.len(), cols.len(), |i, j| self[(rows.start + i, cols.start + j)])
    }

    pub(crate) fn transposed(&self) -> Self {
        Self::from_fn(self.cols, self.rows, |i, j| self[(j, i)])
    }

    pub(crate) fn adjoint(&self) -> Self {
        self.transposed().map(|entry| entry.conj())
    }

    pub(crate) fn times(&self, other: &Self) -> Self {
        assert_eq!(self.cols, other.rows);
        Self::from_fn(self.rows, other.cols, |i, j| (0..self.cols).map(|k| self[(i, k)] * other[(k, j)]).sum::<Wide>())
    }

    pub(crate) fn minus(&self, other: &Self) -> Self {
        assert_eq!((self.rows, self.cols), (other.rows, other.cols));
        Self::from_fn(self.rows, self.cols, |i, j| self[(i, j)] - other[(i, j)])
    }

    /// The largest column sum; NaN if any entry is.
    pub(crate) fn norm1(&self) -> f64 {
        let sums = (0..self.cols).map(|j| (0..self.rows).map(|i| self[(i, j)].norm()).sum::<f64>().abs());
        sums.max_by(f64::total_cmp).unwrap_or(0.0)
    }

    pub(crate) fn is_all_nan(&self) -> bool {
        self.entries.iter().all(|entry| entry.re.is_nan())
    }
}

impl Index<(usize, usize)> for HostMatrix {
    type Output = Wide;

    fn index(&self, (row, col): (usize, usize)) -> &Wide {
        &self.entries[col * self.rows + row]
    }
}

impl IndexMut<(usize, usize)> for HostMatrix {
    fn index_mut(&mut self, (row, col): (usize, usize)) -> &mut Wide {
        &mut self.entries[col * self.rows + row]
    }
}
