//! Two chains of launches that may run at the same time.

use super::Device;
use crate::Result;

impl Device {
    /// Runs `urgent`, a chain of launches that leaves most of the device idle, while `background` fills the rest. Neither
    /// may touch what the other writes. Both are complete before the launches that follow.
    #[allow(dead_code, reason = "the factorizations are about to use it")]
    pub(crate) fn side_by_side<R>(
        &self,
        urgent: impl FnOnce() -> Result<R>,
        background: impl FnOnce() -> Result<()>,
    ) -> Result<R> {
        let result = urgent()?;
        background()?;
        Ok(result)
    }
}
