//! A dense array on the host.

use super::{Error, Result};
use crate::Scalar;

/// A dense array on the host, with any number of axes, in row-major (C) or column-major (Fortran) order.
#[derive(Debug, Clone)]
pub struct Dense<T> {
    pub(super) shape: Vec<usize>,
    pub(super) column_major: bool,
    pub(super) values: Vec<T>,
}

impl<T: Scalar> Dense<T> {
    /// An array whose last index runs fastest. Fails unless `values` has the length that `shape` implies.
    pub fn from_row_major(shape: &[usize], values: Vec<T>) -> Result<Self> {
        if entry_count(shape) != Some(values.len()) {
            return Err(Error::malformed(format!("{} values do not make an array of shape {shape:?}", values.len())));
        }
        Ok(Self { shape: shape.to_vec(), column_major: false, values })
    }

    /// An array whose first index runs fastest. Fails unless `values` has the length that `shape` implies.
    pub fn from_column_major(shape: &[usize], values: Vec<T>) -> Result<Self> {
        Ok(Self { column_major: true, ..Self::from_row_major(shape, values)? })
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Whether the first index runs fastest in [`values`](Self::values).
    pub fn is_column_major(&self) -> bool {
        self.column_major
    }

    /// The entries, in the order in which they are stored.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The entries with the last index running fastest; copied only if they are stored the other way.
    pub fn into_row_major(self) -> Vec<T> {
        if self.column_major { reverse_axes(&self.shape, self.values) } else { self.values }
    }

    /// The entries with the first index running fastest; copied only if they are stored the other way.
    pub fn into_column_major(mut self) -> Vec<T> {
        self.shape.reverse();
        if self.column_major { self.values } else { reverse_axes(&self.shape, self.values) }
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
