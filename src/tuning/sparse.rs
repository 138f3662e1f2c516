//! The sizes of the sliced layouts, and of the kernel that multiplies with them.

use super::{busy_threads, knob, thread_words};
use crate::hardware::DeviceInfo;
use crate::scalar::Element;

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
    /// Asking for few lets the compiler spend registers on loads in flight. The plainest products have room for one more.
    pub(crate) resident_groups: usize,
    /// Fewer slices would leave the device idle at four lanes a thread, so a thread takes one, and longer bursts.
    pub(crate) fewest_shared_slices: usize,
    /// With fewer slots in wide slices, copying the entries of x in popular columns does not pay.
    pub(crate) fewest_popular_slots: usize,
    /// The workgroup memory for the most popular of them. It comes out of the first-level cache, which needs the rest.
    pub(crate) held_bytes: usize,
    /// So many more are only copied side by side.
    pub(crate) cached_places: usize,
    /// A processor runs one workgroup of that product, so its threads have registers for long bursts.
    pub(crate) popular_threads: usize,
    pub(crate) popular_burst_bytes: usize,
}

impl SparseTuning {
    pub(super) fn new(info: &DeviceInfo) -> Self {
        let (hardware, capabilities) = (&info.hardware, &info.capabilities);
        let is_gpu = hardware.keeps_workgroups_in_registers();
        // The threads of a slice add up its teams by shuffles.
        let held_bytes = if capabilities.lanes >= 8 { capabilities.workgroup_bytes } else { 0 };
        Self {
            window: knob("sparse.window", 4096),
            steps: knob("sparse.steps", 32),
            ell_steps: 4096,
            part_bytes: 1 << 30,
            threads: knob("sparse.threads", 256).min(capabilities.max_threads),
            burst_bytes: knob("sparse.burst_bytes", 16),
            resident_groups: knob("sparse.resident_groups", 3),
            fewest_shared_slices: knob(
                "sparse.fewest_shared_slices",
                if is_gpu { busy_threads(hardware) / 8 } else { 0 },
            ),
            fewest_popular_slots: knob(
                "sparse.fewest_popular_slots",
                if is_gpu { hardware.processors << 16 } else { usize::MAX },
            ),
            held_bytes: knob("sparse.held_bytes", 160 << 10).min(held_bytes),
            cached_places: knob("sparse.cached_places", 100_000),
            popular_threads: knob("sparse.popular_threads", 512).min(1 << capabilities.max_threads.ilog2()),
            popular_burst_bytes: knob("sparse.popular_burst_bytes", 1 << (thread_words(hardware) / 8).max(1).ilog2()),
        }
    }

    /// The entries of x that fit `held_bytes`, beside a zero and a counter.
    pub(crate) fn held_places(&self, element: Element) -> usize {
        (self.held_bytes / element.bytes()).saturating_sub(8)
    }
}
