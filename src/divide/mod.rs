//! The merges of divide and conquer (Cuppen; Gu and Eisenstat), for all the blocks of a [`Level`] at once.
//!
//! In the vectors of its two children, a block is diagonal but for the row z that joins them. A merge has four stages:
//!
//! 1. Deflation sets aside each index whose z is negligible, or whose value another index has too.
//! 2. The other values are the roots of a secular equation.
//! 3. z is fitted to the computed roots by Löwner's formula, which keeps the vectors orthogonal.
//! 4. Those vectors, the merge matrix, then have a closed form, and multiply the vectors of the children.
//!
//! Deflation is written into the merge matrix too, so that the host knows the shape of each launch and reads nothing back.
//!
//! That describes a bidiagonal matrix. A block of a tridiagonal one is diagonal plus z·zᵀ, and is merged likewise. They
//! differ in four places under `shaders/divide`, mostly in `stages`: where z comes from (`deflate`), the squares in the
//! secular equation (`gaps`), the order of the values (`refit`), and the left vectors (`vectors`).
//!
//! At `depth`, block b of a matrix of order n starts at ⌊b·n / 2^depth⌋. The vectors of a level are one row-major matrix
//! of n rows, in which each block's rows hold its own columns only.

mod layout;
mod leaves;
mod level;
mod padded;
#[cfg(test)]
mod tests;

pub(crate) use layout::{by_block, narrowed, row_major_like};
pub(crate) use leaves::solve_leaves;
pub(crate) use level::{Children, EDGES, FIRST_ROW, LAST_ROW, Level, Side};
pub(crate) use padded::Padded;
