//! A dense array on the host.

use super::{Error, Result};
use crate::array::RawView;
use crate::{Array, ArrayRef, Device, Order, Scalar};

/// A dense array on the host, with any number of axes.
///
/// Its [`Order`] is NumPy's and covers all axes: row-major, the last index runs fastest, and column-major the first.
#[derive(Debug, Clone)]
pub struct Dense<T> {
    pub(super) shape: Vec<usize>,
    pub(super) order: Order,
    pub(super) values: Vec<T>,
}

impl<T: Scalar> Dense<T> {
    /// Fails unless `values` has the length that `shape` implies.
    pub fn new(shape: &[usize], order: Order, values: Vec<T>) -> Result<Self> {
        if entry_count(shape) != Some(values.len()) {
            return Err(Error::malformed(format!("{} values do not make an array of shape {shape:?}", values.len())));
        }
        Ok(Self { shape: shape.to_vec(), order, values })
    }

    /// Waits for the device, and copies a vector, a matrix or a batch from it in row-major order.
    pub fn download<const AXES: usize>(array: &ArrayRef<T, AXES>) -> crate::Result<Self> {
        Ok(Self {
            shape: array.shape().to_vec(),
            order: Order::RowMajor,
            values: array.checked()?.download(Order::RowMajor)?,
        })
    }

    /// Copies the array to a device, as a [`Vector`](crate::Vector), [`Matrix`](crate::Matrix) or
    /// [`Batch`](crate::Batch) along the first axis. A vector also serves as one column, and a matrix as a batch of one.
    pub fn upload<const AXES: usize>(&self, device: &Device) -> crate::Result<Array<T, AXES>> {
        let shape = match (&self.shape[..], AXES) {
            ([], 1..=3) => [1; 3],
            (&[rows], 1..=3) => [1, rows, 1],
            (&[rows, cols], 2 | 3) => [1, rows, cols],
            (&[count, rows, cols], 3) => [count, rows, cols],
            (shape, _) => {
                return Err(crate::Error::shape("upload", format!("shape {shape:?} does not fit {AXES} axes")));
            }
        };
        let upload =
            |order, values: &[T]| RawView::uploaded(device, T::ELEMENT, shape, order, bytemuck::cast_slice(values));
        // On the device, the members of a batch follow each other in either order.
        let raw = if shape[0] > 1 && self.order == Order::ColumnMajor {
            upload(Order::RowMajor, &self.clone().into_vec(Order::RowMajor))
        } else {
            upload(self.order, &self.values)
        };
        Ok(Array::from_raw(raw?, None))
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The order of [`values`](Self::values).
    pub fn order(&self) -> Order {
        self.order
    }

    /// The entries, as they are stored.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The entries in this order; copied only if they are stored in the other.
    pub fn into_vec(mut self, order: Order) -> Vec<T> {
        if self.order == Order::RowMajor {
            self.shape.reverse();
        }
        if self.order == order { self.values } else { reverse_axes(&self.shape, self.values) }
    }
}

/// `None` if the count, or that of the non-empty axes alone, overflows.
pub(super) fn entry_count(shape: &[usize]) -> Option<usize> {
    let count = shape.iter().try_fold(1usize, |count, &length| count.checked_mul(length.max(1)))?;
    Some(if shape.contains(&0) { 0 } else { count })
}

/// Reorders values whose first index runs fastest so that the last one does.
fn reverse_axes<T: Copy>(shape: &[usize], values: Vec<T>) -> Vec<T> {
    fn gather<T: Copy>(shape: &[usize], values: &[T], stride: usize, gathered: &mut Vec<T>) {
        match shape {
            [] | [_] => gathered.extend(values.iter().step_by(stride)),
            [length, rest @ ..] => {
                (0..*length).for_each(|i| gather(rest, &values[i * stride..], stride * length, gathered))
            }
        }
    }

    let long_axes: Vec<usize> = shape.iter().copied().filter(|&length| length > 1).collect();
    if values.is_empty() || long_axes.len() < 2 {
        return values;
    }
    let mut gathered = Vec::with_capacity(values.len());
    gather(&long_axes, &values, 1, &mut gathered);
    gathered
}
