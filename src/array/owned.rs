//! Arrays that own their memory.

use std::fmt;
use std::ops::{Deref, DerefMut};

use super::reference::Stored;
use super::{ArrayRef, Order, RawView, Statuses};
use crate::{Device, Result, Scalar};

/// A [`Vector`], [`Matrix`] or [`Batch`] that owns its device memory. Its methods are those of [`ArrayRef`].
///
/// The result of a factorization carries its [`Status`](crate::Status), which reading checks. Borrowing it as a `&mut
/// ArrayRef`, as any method that takes `&mut self` does, clears the status of all members, even if nothing is written.
pub struct Array<T, const AXES: usize>(Stored<T, AXES>);

/// A vector on a device.
pub type Vector<T> = Array<T, 1>;

/// A matrix on a device.
///
/// ```
/// let gpu = givens::Device::new()?;
/// let a = givens::Matrix::from_row_major(&gpu, 2, 3, &[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
/// assert_eq!(a.block(.., 1..)?.read_column_major()?, [2.0, 5.0, 3.0, 6.0]);
/// # Ok::<(), givens::Error>(())
/// ```
pub type Matrix<T> = Array<T, 2>;

/// Matrices of one shape on a device, which routines work on side by side.
///
/// Each member may take [`max_matrix_bytes`](crate::DeviceInfo::max_matrix_bytes), or 256 bytes less if there are
/// several and their size is no multiple of 256 bytes.
pub type Batch<T> = Array<T, 3>;

impl<T: Scalar, const AXES: usize> Array<T, AXES> {
    /// Reading the array checks `statuses`, if there are any.
    pub(crate) fn from_raw(raw: RawView, statuses: Option<Statuses>) -> Self {
        Self(Stored::new(raw, statuses))
    }

    fn uploaded(device: &Device, shape: [usize; 3], order: Order, data: &[T]) -> Result<Self> {
        Ok(Self::from_raw(RawView::uploaded(device, T::ELEMENT, shape, order, bytemuck::cast_slice(data))?, None))
    }

    fn with_diagonal(device: &Device, shape: [usize; 3], diagonal: f64) -> Result<Self> {
        let raw = RawView::new(device, T::ELEMENT, shape, Order::ColumnMajor)?;
        raw.fill_with_diagonal(0.0, diagonal)?;
        Ok(Self::from_raw(raw, None))
    }
}

impl<T: Scalar> Vector<T> {
    /// Uploads `data`.
    pub fn from_slice(device: &Device, data: &[T]) -> Result<Self> {
        Self::uploaded(device, [1, data.len(), 1], Order::ColumnMajor, data)
    }

    /// A vector of zeros.
    pub fn zeros(device: &Device, len: usize) -> Result<Self> {
        Self::with_diagonal(device, [1, len, 1], 0.0)
    }
}

impl<T: Scalar> Matrix<T> {
    /// Uploads a matrix that is given row by row. It keeps that order on the device.
    pub fn from_row_major(device: &Device, rows: usize, cols: usize, data: &[T]) -> Result<Self> {
        Self::uploaded(device, [1, rows, cols], Order::RowMajor, data)
    }

    /// Uploads a matrix that is given column by column.
    pub fn from_column_major(device: &Device, rows: usize, cols: usize, data: &[T]) -> Result<Self> {
        Self::uploaded(device, [1, rows, cols], Order::ColumnMajor, data)
    }

    /// A matrix of zeros.
    pub fn zeros(device: &Device, rows: usize, cols: usize) -> Result<Self> {
        Self::with_diagonal(device, [1, rows, cols], 0.0)
    }

    /// Ones on the diagonal and zeros elsewhere.
    pub fn identity(device: &Device, rows: usize, cols: usize) -> Result<Self> {
        Self::with_diagonal(device, [1, rows, cols], 1.0)
    }
}

impl<T: Scalar> Batch<T> {
    /// Uploads `count` matrices that follow each other, each row by row.
    pub fn from_row_major(device: &Device, count: usize, rows: usize, cols: usize, data: &[T]) -> Result<Self> {
        Self::uploaded(device, [count, rows, cols], Order::RowMajor, data)
    }

    /// Uploads `count` matrices that follow each other, each column by column.
    pub fn from_column_major(device: &Device, count: usize, rows: usize, cols: usize, data: &[T]) -> Result<Self> {
        Self::uploaded(device, [count, rows, cols], Order::ColumnMajor, data)
    }

    /// `count` matrices of zeros.
    pub fn zeros(device: &Device, count: usize, rows: usize, cols: usize) -> Result<Self> {
        Self::with_diagonal(device, [count, rows, cols], 0.0)
    }

    /// `count` matrices with ones on the diagonal and zeros elsewhere.
    pub fn identity(device: &Device, count: usize, rows: usize, cols: usize) -> Result<Self> {
        Self::with_diagonal(device, [count, rows, cols], 1.0)
    }
}

impl<T, const AXES: usize> Deref for Array<T, AXES> {
    type Target = ArrayRef<T, AXES>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// An array that is written to is no longer the result of a factorization, and so drops its status.
impl<T, const AXES: usize> DerefMut for Array<T, AXES> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.0.statuses = None;
        &mut self.0
    }
}

impl<T: Scalar, const AXES: usize> fmt::Debug for Array<T, AXES> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
