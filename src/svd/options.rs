//! What to compute, and how.

/// Which singular vectors of one side to compute.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Vectors {
    /// None, which saves their time and memory.
    None,
    /// One for each singular value.
    #[default]
    Thin,
    /// A whole orthonormal basis: a square matrix.
    Full,
}

/// The method of an SVD.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// The fastest for the shape. Each value is accurate relative to the largest.
    #[default]
    Auto,
    /// One-sided Jacobi. Small values are accurate relative to themselves where A is a well-conditioned matrix with
    /// scaled columns (scaled rows, if it is wide). On large matrices it is many times slower, and the call blocks.
    Jacobi,
    /// Bidiagonalization, then divide and conquer, or bisection for the values alone. Tall input goes through QR first.
    Bidiagonal,
}

/// The choices of [`svd_with`](crate::ArrayRef::svd_with). The default is the thin SVD.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[must_use]
pub struct SvdOptions {
    pub(super) u: Vectors,
    pub(super) v: Vectors,
    pub(super) method: Method,
}

impl SvdOptions {
    /// Thin U and V, by the fastest method.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the left singular vectors.
    pub fn u(self, u: Vectors) -> Self {
        Self { u, ..self }
    }

    /// Chooses the right singular vectors.
    pub fn v(self, v: Vectors) -> Self {
        Self { v, ..self }
    }

    /// Chooses the method.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }
}

/// The choices of [`gesvd`](super::gesvd), where the views say which vectors to compute.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[must_use]
pub struct GesvdOptions {
    pub(super) method: Method,
}

impl GesvdOptions {
    /// The fastest method.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the method.
    pub fn method(self, method: Method) -> Self {
        Self { method }
    }
}
