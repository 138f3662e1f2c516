//! The job letters of the BLAS.

use crate::array::RawView;

/// What is done to a matrix before it is used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// A itself: `N`.
    None,
    /// Aᵀ: `T`.
    Transpose,
    /// Aᴴ, the conjugate transpose: `C`.
    Adjoint,
}

impl Op {
    /// The view with the shape and strides of op(A), not yet conjugated.
    pub(crate) fn shaped(self, a: &RawView) -> RawView {
        if self == Self::None { a.clone() } else { a.transposed() }
    }

    pub(crate) fn conjugates(self) -> bool {
        self == Self::Adjoint
    }
}
