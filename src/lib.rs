//! Matrix factorizations and sparse products on any GPU.

mod backend;
mod error;
pub mod io;
mod scalar;
pub mod sparse;

pub use backend::{BackendKind, DeviceInfo, DeviceKind};
pub use error::{Error, Result};
pub use num_complex::Complex;
pub use scalar::{RealScalar, Scalar};
