//! Matrices and vectors of `nalgebra` 0.35, of fixed or dynamic size. Needs the feature `nalgebra-035`.
//!
//! ```
//! # use nalgebra_035 as nalgebra;
//! use givens::interop::nalgebra_035::{download, upload_batch};
//!
//! let gpu = givens::Device::new()?;
//! let many = upload_batch(&gpu, &vec![nalgebra::Matrix3::from_diagonal_element(2.0f32); 1000])?;
//! let u = download(&many.svd()?.u().unwrap().member(7)?)?;
//! assert!(u.is_orthogonal(1e-5));
//! # Ok::<(), givens::Error>(())
//! ```

use nalgebra_035::{self as nalgebra, DMatrix, DVector, Dim, RawStorage, SMatrix};

use crate::{ArrayRef, Batch, Device, Matrix, Result, Scalar, Vector};

/// Copies a matrix or a view to the device.
pub fn upload<T: Scalar, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
    device: &Device,
    matrix: &nalgebra::Matrix<T, R, C, S>,
) -> Result<Matrix<T>> {
    Matrix::from_column_major(device, matrix.nrows(), matrix.ncols(), &matrix.iter().copied().collect::<Vec<T>>())
}

/// Copies a column vector or a view to the device.
pub fn upload_vector<T: Scalar, R: Dim, S: RawStorage<T, R>>(
    device: &Device,
    vector: &nalgebra::Vector<T, R, S>,
) -> Result<Vector<T>> {
    Vector::from_slice(device, &vector.iter().copied().collect::<Vec<T>>())
}

/// Copies matrices of a fixed size to the device.
pub fn upload_batch<T: Scalar, const ROWS: usize, const COLS: usize>(
    device: &Device,
    matrices: &[SMatrix<T, ROWS, COLS>],
) -> Result<Batch<T>> {
    let values: Vec<T> = matrices.iter().flat_map(SMatrix::as_slice).copied().collect();
    Batch::from_column_major(device, matrices.len(), ROWS, COLS, &values)
}

/// Waits for the device, and copies a matrix from it.
pub fn download<T: Scalar>(matrix: &ArrayRef<T, 2>) -> Result<DMatrix<T>> {
    Ok(DMatrix::from_vec(matrix.rows(), matrix.cols(), matrix.read_column_major()?))
}

/// Waits for the device, and copies a vector from it.
pub fn download_vector<T: Scalar>(vector: &ArrayRef<T, 1>) -> Result<DVector<T>> {
    vector.read().map(DVector::from_vec)
}

/// Waits for the device, and copies a batch from it. Fails unless its members are `ROWS` × `COLS`.
pub fn download_batch<T: Scalar, const ROWS: usize, const COLS: usize>(
    batch: &ArrayRef<T, 3>,
) -> Result<Vec<SMatrix<T, ROWS, COLS>>> {
    let count = batch.count();
    batch.raw.require_shape("download_batch", "the batch", [count, ROWS, COLS])?;
    let values = batch.read_column_major()?;
    Ok((0..count).map(|member| SMatrix::from_column_slice(&values[member * ROWS * COLS..][..ROWS * COLS])).collect())
}
