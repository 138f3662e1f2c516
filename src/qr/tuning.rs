//! The sizes of panels, leaves and blocks.

use crate::DeviceKind;
use crate::backend::DeviceInfo;
use crate::device::knob;

#[derive(Debug, Clone)]
pub(crate) struct QrTuning {
    /// The most columns of a panel: 8, 16 or 32.
    pub(crate) panel: usize,
    /// The most bytes of one column of a leaf, which lies in registers.
    pub(crate) leaf_bytes: usize,
    /// The columns of a block of panels, whose reflectors update the rest of the matrix together.
    pub(crate) block: usize,
    /// With fewer entries than this left to update, each panel does so by itself, in fewer launches.
    pub(crate) blocked_entries: usize,
    /// The most bytes that the streaming QR stacks at once.
    pub(crate) stack_bytes: usize,
}

impl QrTuning {
    pub(crate) fn new(info: &DeviceInfo) -> Self {
        let stack_bytes = (info.capabilities.max_binding_bytes / 2).min(256 << 20) as usize;
        if info.kind == DeviceKind::Software {
            // Its compiler takes time quadratic in the length of a kernel.
            return Self { panel: 8, leaf_bytes: 0, block: 32, blocked_entries: 0, stack_bytes };
        }
        // Devices with this much workgroup memory give a thread some 250 registers.
        let roomy = info.capabilities.workgroup_bytes >= 48 << 10;
        Self {
            panel: 32,
            leaf_bytes: knob("qr.leaf_bytes", if roomy { 4096 } else { 2048 }),
            block: knob("qr.block", 256),
            blocked_entries: knob("qr.blocked_entries", 2 << 20),
            stack_bytes,
        }
    }
}
