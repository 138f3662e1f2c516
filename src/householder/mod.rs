//! Householder reflectors, H = I − τ·\[1; v\]·\[1; v\]ᴴ, with LAPACK's conventions.
//!
//! [`larfg`] chooses τ and v so that Hᴴ·\[α; x\] = \[β; 0\], with β real and of the sign opposite to Re α. H is
//! unitary, and Hermitian only if τ is real. [`larf`] applies it.

mod block;
mod generate;
mod sequence;
mod small;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use block::BlockReflector;
pub use generate::larfg;
pub use sequence::larf;
pub(crate) use sequence::{Reflectors, apply_reflectors};
