//! A = Q·R by Householder reflections, with Q unitary and R upper triangular with a real diagonal.
//!
//! Q = H₁·H₂·…·Hₖ is the product of k = min(m, n) [reflectors](crate::householder), and is formed only on request.
//! [`ArrayRef::qr`](crate::ArrayRef::qr) gives a [`Qr`]; [`geqrf`], [`orgqr`] and [`ormqr`] keep LAPACK's packed form in
//! the caller's views; an [`Accumulator`] takes more rows than a device holds.
//!
//! With column pivoting, A\[:, p\] = Q·R and R shows the rank: [`ArrayRef::pivoted_qr`](crate::ArrayRef::pivoted_qr) gives a
//! [`PivotedQr`], and [`geqp3`] the packed form. To follow a matrix that changes, see [`update`](crate::update).

mod accumulator;
mod blocked;
mod decomposition;
mod factors;
pub(crate) mod fused;
mod lapack;
mod look_ahead;
mod panel;
pub(crate) mod pivoted;
#[cfg(test)]
pub(crate) mod tests;
mod unitary;

pub use accumulator::Accumulator;
pub use decomposition::Qr;
pub(crate) use factors::{Factors, flag_singular, solution_for};
pub use lapack::{geqrf, orgqr, ormqr};
pub(crate) use pivoted::rcond_or_default;
pub use pivoted::{PivotedQr, geqp3};
