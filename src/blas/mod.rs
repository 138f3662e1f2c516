//! Products, triangular solves and vector operations, under their BLAS names.
//!
//! The routines write into the caller's views, which may have any strides, and carry NaN along. Given batches, they
//! work on all members side by side. An input with one member serves them all, except in [`dot`] and [`dotu`], whose x
//! and y have one shape. A scalar may live on the device: see [`Coefficient`](crate::Coefficient).

pub(crate) mod condition;
pub(crate) mod factored;
mod gemm;
mod matrices;
mod operands;
mod options;
mod product;
pub(crate) mod runs;
#[cfg(test)]
pub(crate) mod tests;
mod tiling;
mod triangular;
mod vector;

pub use condition::trcon;
pub use gemm::{gemm, gemv, herk};
pub use options::{Diagonal, Op, Side, Triangle};
pub(crate) use product::Product;
pub use triangular::trsm;
pub(crate) use triangular::{Substitution, Triangular};
pub use vector::{axpy, copy, dot, dotu, nrm2, scal};
