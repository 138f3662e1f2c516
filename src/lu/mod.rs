//! A\[p\] = L·U by Gaussian elimination, for any shape and rank: p orders the rows, L is unit lower triangular and U
//! upper triangular.
//!
//! Each column is first scaled by a power of two, which changes no pivot. A small matrix is factored in registers with
//! partial pivoting. A large one goes by blocks of panels, with look-ahead, and a panel that is too tall for one workgroup
//! gets its pivots from the tournament of Grigori, Demmel and Xiang, whose multipliers may somewhat exceed 1. If one exceeds 8, the
//! panel is factored again with partial pivoting.
//!
//! [`ArrayRef::lu`](crate::ArrayRef::lu) gives an [`Lu`]. [`solve`](crate::ArrayRef::solve),
//! [`inverse`](crate::ArrayRef::inverse) and [`determinant`](crate::ArrayRef::determinant) do a whole job in one call.
//! [`getrf`], [`getrs`] and [`getri`] keep LAPACK's packed form in the caller's views.

mod blocked;
mod calls;
mod decomposition;
mod factors;
mod fused;
mod lapack;
mod layout;
mod panel;
#[cfg(test)]
pub(crate) mod tests;

pub use calls::Determinant;
pub use decomposition::Lu;
pub(crate) use factors::solve;
pub use lapack::{Pivots, getrf, getri, getrs};
