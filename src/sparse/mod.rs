//! Sparse matrices and their products, y ← α·A·x + β·y.
//!
//! A product does two operations for each entry that it reads, so its speed is set by the bytes that it moves. On the
//! device, rows are therefore stored in slices whose threads read neighbouring memory, with 16-bit columns wherever
//! those fit and hardly any inside a band. Each sum is taken in a fixed order, so the same input gives the same bits.
//!
//! [`Coo`], [`Csr`], [`Ell`] and [`SortedEll`] live on the host and need no device. [`SparseMatrix`] is made from any.
//!
//! ```
//! use givens::sparse::{Coo, IndexBase, SparseMatrix};
//! use givens::{Device, Vector};
//!
//! let gpu = Device::new()?;
//! let coo = Coo::from_triplets(2, 3, [(0, 0, 2.0f32), (1, 2, -1.0), (0, 1, 3.0)], IndexBase::Zero)?;
//! let a = SparseMatrix::from_coo(&gpu, &coo)?;
//! let (x, mut y) = (Vector::from_slice(&gpu, &[1.0, 10.0, 100.0])?, Vector::zeros(&gpu, 2)?);
//! a.spmv(1.0, &x, 0.0, &mut y)?;
//! assert_eq!(y.read()?, [32.0, -100.0]);
//! # Ok::<(), givens::Error>(())
//! ```

mod coo;
mod csr;
mod ell;
mod index;
mod layout;
mod matrix;
mod options;
mod plan;
mod popular;
mod product;
mod rows;
mod slice;
mod storage;
#[cfg(test)]
pub(crate) mod tests;

pub use coo::Coo;
pub use csr::Csr;
pub use ell::{Ell, SortedEll};
pub use index::IndexBase;
pub use layout::Layout;
pub use matrix::SparseMatrix;
pub use options::SparseOptions;
