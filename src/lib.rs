//! Matrix factorizations and sparse products on any GPU.

mod array;
mod backend;
pub mod blas;
#[cfg(feature = "capi")]
mod capi;
mod device;
mod error;
pub mod householder;
pub mod interop;
pub mod io;
mod kernel;
pub mod lstsq;
pub mod qr;
pub mod rotation;
mod scalar;
pub mod sparse;
pub mod svd;
#[cfg(test)]
mod testing;

pub use array::{
    Array, ArrayRef, Axes, Batch, Coefficient, Matrix, MatrixAxes, Order, PendingRead, Status, Statuses, Vector, View,
    ViewMut,
};
pub use backend::{BackendKind, DeviceInfo, DeviceKind};
pub use device::{Device, DeviceBuilder, MemoryUsage};
pub use error::{Error, Result};
pub use num_complex::Complex;
pub use scalar::{RealScalar, Scalar};
