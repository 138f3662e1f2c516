//! Arrays of `ndarray` 0.17, with 1, 2 or 3 axes and any strides. Needs the feature `ndarray-017`.
//!
//! ```
//! # use ndarray_017 as ndarray;
//! use givens::interop::ndarray_017::{download, upload};
//!
//! let gpu = givens::Device::new()?;
//! let a = upload(&gpu, &ndarray::array![[3.0f32, 0.0], [0.0, -4.0]])?;
//! let s: ndarray::Array1<f32> = download(&a.svd()?.s())?;
//! assert!((s[0] - 4.0).abs() < 1e-5);
//! # Ok::<(), givens::Error>(())
//! ```

use ndarray_017::{self as ndarray, Dim, Dimension};

use crate::array::RawView;
use crate::{Array, ArrayRef, Device, Order, Result, Scalar};

/// Copies an array or a view to the device, as a [`Vector`](crate::Vector), a [`Matrix`](crate::Matrix), or a
/// [`Batch`](crate::Batch) along the first axis. Contiguous data is not copied on the host first.
pub fn upload<T: Scalar, const AXES: usize>(
    device: &Device,
    array: &ndarray::ArrayRef<T, Dim<[usize; AXES]>>,
) -> Result<Array<T, AXES>>
where
    Dim<[usize; AXES]>: Dimension,
{
    const { assert!(1 <= AXES && AXES <= 3, "a device array has 1, 2 or 3 axes") };
    let mut shape = [1; 3];
    shape[usize::from(AXES < 3)..][..AXES].copy_from_slice(array.shape());
    let upload =
        |order, values: &[T]| RawView::uploaded(device, T::ELEMENT, shape, order, bytemuck::cast_slice(values));
    let mut transposed = array.view();
    transposed.swap_axes(AXES.saturating_sub(2), AXES - 1);
    let raw = match (array.as_slice(), transposed.as_slice()) {
        (Some(values), _) => upload(Order::RowMajor, values),
        (_, Some(values)) => upload(Order::ColumnMajor, values),
        _ => upload(Order::RowMajor, &array.iter().copied().collect::<Vec<T>>()),
    };
    Ok(Array::from_raw(raw?, None))
}

/// Waits for the device, and copies an array from it, in standard layout.
pub fn download<T: Scalar, const AXES: usize>(
    array: &ArrayRef<T, AXES>,
) -> Result<ndarray::Array<T, Dim<[usize; AXES]>>>
where
    Dim<[usize; AXES]>: Dimension,
{
    let mut shape = Dim::<[usize; AXES]>::zeros(AXES);
    array.shape().into_iter().enumerate().for_each(|(axis, length)| shape[axis] = length);
    let values = array.checked()?.download(Order::RowMajor)?;
    ndarray::Array::from_shape_vec(shape, values).map_err(|error| crate::Error::shape("download", error.to_string()))
}
