//! One-sided Jacobi: rotations from the right, W = A·V, until the columns of W are orthogonal. Their lengths are then
//! the singular values, and their directions U. A wide matrix is decomposed as its transpose.
//!
//! A column that vanishes has no direction. It is replaced by one that is too short to disturb the others, and the same
//! rotations make that orthogonal to them, so U is orthonormal at any rank.

mod fused;
mod general;
mod layout;
mod recover;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use fused::{accumulates, fused, fused_fits};
pub(crate) use general::general;
pub(crate) use layout::Layout;

use super::Outputs;
use crate::array::RawView;

/// Whether each member has a processor to itself.
pub(crate) fn is_few(a: &RawView) -> bool {
    a.count <= a.device().tuning().jacobi.few_members
}

/// A decomposition as the kernels see it: `a` = `left`·diag(`values`)·`right`ᵀ, where `a` is not wide.
struct Upright {
    a: RawView,
    left: Option<RawView>,
    values: RawView,
    right: Option<RawView>,
}

impl Upright {
    fn new(a: &RawView, outputs: &Outputs) -> Self {
        let (u, v, values) = (outputs.u.clone(), outputs.vt.as_ref().map(RawView::transposed), outputs.s.clone());
        if a.rows >= a.cols {
            Self { a: a.clone(), left: u, values, right: v }
        } else {
            Self { a: a.transposed(), left: v, values, right: u }
        }
    }

    /// The rows of the product of the rotations, which is formed only if it is wanted.
    fn right_rows(&self) -> usize {
        self.right.as_ref().map_or(0, |right| right.rows)
    }
}
