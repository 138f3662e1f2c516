//! The singular value decomposition A = U·diag(s)·Vᴴ.

pub(crate) mod jacobi;

use crate::array::RawView;

/// Where a decomposition of m × n matrices goes, with k = min(m, n). The views are batched and have any strides.
#[derive(Clone)]
pub(crate) struct Outputs {
    /// m × k.
    pub(crate) u: Option<RawView>,
    /// k × 1, real.
    pub(crate) s: RawView,
    /// k × n; receives Vᴴ.
    pub(crate) vt: Option<RawView>,
}
