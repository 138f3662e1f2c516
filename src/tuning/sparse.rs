//! The sizes of the sliced layouts, and of the kernel that multiplies with them.

use super::knob;
use crate::hardware::DeviceInfo;

#[derive(Debug, Clone)]
pub(crate) struct SparseTuning {
    /// Rows are sorted only within windows of this many, so that neighbours stay near each other in x and y.
    pub(crate) window: usize,
    /// The most entries for one lane. Longer rows get a team of lanes, and then several slices.
    pub(crate) steps: usize,
    /// The same for the padded layouts, where it only bounds a thread's time.
    pub(crate) ell_steps: usize,
    /// The most bytes in any array of one launch.
    pub(crate) part_bytes: u64,
    pub(crate) threads: usize,
    /// The bytes of values that a thread loads at once for each of its lanes.
    pub(crate) burst_bytes: usize,
    /// Asking for few lets the compiler spend registers on loads in flight. The plainest product has room for one more.
    pub(crate) resident_groups: usize,
}

impl SparseTuning {
    pub(super) fn new(info: &DeviceInfo) -> Self {
        Self {
            window: knob("sparse.window", 4096),
            steps: knob("sparse.steps", 32),
            ell_steps: 4096,
            part_bytes: 1 << 30,
            threads: knob("sparse.threads", 256).min(info.capabilities.max_threads),
            burst_bytes: knob("sparse.burst_bytes", 16),
            resident_groups: knob("sparse.resident_groups", 3),
        }
    }
}
