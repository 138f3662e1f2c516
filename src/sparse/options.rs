//! How to put a matrix on the device.

use super::Layout;

/// The choices of [`from_coo_with`](super::SparseMatrix::from_coo_with) and
/// [`from_csr_with`](super::SparseMatrix::from_csr_with). A bare [`Layout`] converts to it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[must_use]
pub struct SparseOptions {
    pub(super) layout: Layout,
}

impl SparseOptions {
    /// The layout that suits the matrix.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the layout.
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout }
    }
}

impl From<Layout> for SparseOptions {
    fn from(layout: Layout) -> Self {
        Self::new().layout(layout)
    }
}
