//! Sparse matrices and their products, y ← α·A·x + β·y.

mod coo;
mod csr;
mod ell;
mod index;

pub use coo::Coo;
pub use csr::Csr;
pub use ell::{Ell, SortedEll};
pub use index::IndexBase;
