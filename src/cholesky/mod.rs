//! A = L·Lᴴ for a Hermitian positive definite A, with L lower triangular and its diagonal real and positive.
//!
//! Each row and column is first divided by a power of two near the root of its diagonal entry, so entry (i, j) is
//! reproduced relative to √(aᵢᵢ·aⱼⱼ), whatever the units of the variables. A small matrix is factored in registers. A
//! large one goes by strips of columns with look-ahead, and within a strip by Gustavson's recursion, so that Hermitian
//! products do nearly all the work.
//!
//! [`ArrayRef::cholesky`](crate::ArrayRef::cholesky) gives a [`Cholesky`]; [`potrf`] and [`potrs`] keep LAPACK's form
//! in the caller's views.

mod decomposition;
mod factor;
mod lapack;
#[cfg(test)]
pub(crate) mod tests;

pub use decomposition::{Cholesky, CholeskyOptions};
pub(crate) use factor::factor;
pub use lapack::{potrf, potrs};
