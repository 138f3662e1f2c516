//! Matrices and columns of `faer` 0.24, with any strides. Needs the feature `faer-024`.
//!
//! ```
//! # use faer_024 as faer;
//! use givens::interop::faer_024::{download_vector, upload};
//!
//! let gpu = givens::Device::new()?;
//! let a = upload(&gpu, faer::mat![[3.0f32, 0.0], [0.0, -4.0]].as_ref())?;
//! let s: faer::Col<f32> = download_vector(&a.svd()?.s())?;
//! assert!((s[0] - 4.0).abs() < 1e-5);
//! # Ok::<(), givens::Error>(())
//! ```

use faer_024::{Col, ColRef, Mat, MatRef};

use crate::{ArrayRef, Device, Matrix, Result, Scalar, Vector};

/// Copies a matrix to the device.
pub fn upload<T: Scalar>(device: &Device, matrix: MatRef<'_, T>) -> Result<Matrix<T>> {
    let mut values = Vec::with_capacity(matrix.nrows() * matrix.ncols());
    matrix.col_iter().for_each(|column| values.extend(column.iter()));
    Matrix::from_column_major(device, matrix.nrows(), matrix.ncols(), &values)
}

/// Copies a column to the device.
pub fn upload_vector<T: Scalar>(device: &Device, column: ColRef<'_, T>) -> Result<Vector<T>> {
    Vector::from_slice(device, &column.iter().copied().collect::<Vec<T>>())
}

/// Waits for the device, and copies a matrix from it.
pub fn download<T: Scalar>(matrix: &ArrayRef<T, 2>) -> Result<Mat<T>> {
    let ([rows, cols], values) = (matrix.shape(), matrix.read_column_major()?);
    Ok(Mat::from_fn(rows, cols, |row, col| values[row + col * rows]))
}

/// Waits for the device, and copies a vector from it.
pub fn download_vector<T: Scalar>(vector: &ArrayRef<T, 1>) -> Result<Col<T>> {
    let values = vector.read()?;
    Ok(Col::from_fn(values.len(), |row| values[row]))
}
