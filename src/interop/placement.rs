//! Arrays in memory that an application holds too.

use crate::array::RawView;
use crate::backend::Memory;
use crate::device::Buffer;
use crate::{ArrayRef, Device, Error, Result, Scalar, Vector};
use std::any::Any;

/// Where the entries of an exported array lie: the one at `index` is `offset + Σ index[axis] · strides[axis]` entries
/// from the start of the memory. The axes are member, row and column, as far as the array has them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Placement<const AXES: usize> {
    offset: usize,
    shape: [usize; AXES],
    strides: [usize; AXES],
}

impl<const AXES: usize> Placement<AXES> {
    pub(super) fn of<T: Scalar>(array: &ArrayRef<T, AXES>) -> Self {
        let raw = &array.raw;
        let axes = |all: [usize; 3]| std::array::from_fn(|axis| all[usize::from(AXES < 3) + axis]);
        Self {
            offset: raw.offset,
            shape: axes(raw.shape()),
            strides: axes([raw.batch_stride, raw.row_stride, raw.col_stride]),
        }
    }

    /// The entries before the array's first.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The length of each axis.
    pub fn shape(&self) -> [usize; AXES] {
        self.shape
    }

    /// The entries from one index to the next, along each axis.
    pub fn strides(&self) -> [usize; AXES] {
        self.strides
    }
}

/// The backend of `device`, which must be the one that `routine` is for.
pub(super) fn backend_of<'a, B: Any>(device: &'a Device, routine: &'static str) -> Result<&'a B> {
    let backend: &dyn Any = device.backend().underlying().unwrap_or(device.backend());
    backend
        .downcast_ref()
        .ok_or_else(|| Error::invalid(routine, format!("{} runs on the other backend", device.info())))
}

/// `len` entries from `offset` on, in memory that is not the pool's.
pub(super) fn foreign_vector<T: Scalar>(
    device: &Device,
    memory: Memory,
    offset: usize,
    len: usize,
) -> Result<Vector<T>> {
    device.require_support(T::ELEMENT)?;
    if len == 0 {
        return Vector::from_slice(device, &[]);
    }
    let buffer = Buffer::foreign(device, memory, ((offset + len) * size_of::<T>()) as u64);
    Ok(Vector::from_raw(RawView::rest_of(buffer, T::ELEMENT, offset), None))
}
