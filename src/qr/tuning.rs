//! The sizes of panels, leaves and blocks.

use crate::DeviceKind;
use crate::backend::DeviceInfo;
use crate::device::knob;

#[derive(Debug, Clone)]
pub(crate) struct QrTuning {
    /// The most bytes of one column of a leaf, which lies in registers.
    pub(crate) leaf_bytes: usize,
    /// The fewest rows that a leaf is compiled for.
    pub(crate) shortest_leaf: usize,
    /// The columns of a block of panels, whose reflectors update the rest of the matrix together.
    pub(crate) block: usize,
    /// With fewer entries than this left to update, each panel does so by itself, in fewer launches.
    pub(crate) blocked_entries: usize,
    /// The most bytes that the streaming QR stacks at once.
    pub(crate) stack_bytes: usize,
}

impl QrTuning {
    pub(crate) fn new(info: &DeviceInfo) -> Self {
        // Devices with this much workgroup memory give a thread some 250 registers.
        let roomy = info.capabilities.workgroup_bytes >= 48 << 10;
        let software = info.kind == DeviceKind::Software;
        Self {
            leaf_bytes: knob(
                "qr.leaf_bytes",
                if software {
                    1024
                } else if roomy {
                    4096
                } else {
                    2048
                },
            ),
            shortest_leaf: knob("qr.shortest_leaf", 256),
            block: knob("qr.block", 128),
            blocked_entries: knob("qr.blocked_entries", 2 << 20),
            stack_bytes: (info.capabilities.max_binding_bytes / 2).min(256 << 20) as usize,
        }
    }
}
