//! What the reductions to a condensed form share: bidiagonalization (xGEBRD) and tridiagonalization (xSYTRD).
//!
//! Each of their steps multiplies the trailing matrix by a vector, so they are bound by memory. A [`Pass`] reads that
//! matrix once. A workgroup holds whole columns in its registers, and so can take a column's inner product with the
//! reflector and then add the column to a matrix-vector product, with no second read.

mod bands;
mod bisect;
mod last;
mod matrix;
mod pass;
mod reflect;
#[cfg(test)]
mod tests;

pub(crate) use bands::{BANDS, Form, scale_bands_down};
pub(crate) use bisect::bisect;
pub(crate) use last::LastSteps;
pub(crate) use matrix::{ROW_TILE, WorkMatrix};
pub(crate) use pass::{Pass, gather, products_for};
pub(crate) use reflect::transform_back;
