//! The switch points between the paths of the SVD, and the shapes of the bidiagonal path.

use crate::backend::{DeviceInfo, DeviceKind};
use crate::device::knob;

#[derive(Debug, Clone)]
pub(crate) struct SvdTuning {
    /// Fused Jacobi gives a matrix one workgroup. If it and V are larger than this, that pays only for many members.
    pub(crate) always_fused_bytes: usize,
    pub(super) fewest_fused_members: usize,
    /// Shorter matrices gain nothing from QR first, however narrow.
    pub(super) fewest_tall_rows: usize,
    /// The most workgroups that share a step of the bidiagonalization.
    pub(super) pass_groups: usize,
    pub(super) pass_threads: usize,
    /// The 16-byte packs of a column that a thread holds, while there are enough threads.
    pub(super) pass_packs: usize,
    /// What a thread loads at a time.
    pub(super) pass_chunk_bytes: usize,
    /// What each workgroup may read of the others' products, and in how many turns so few workgroups must then get
    /// through the columns, for a step to need no second launch.
    pub(super) ungathered_bytes: usize,
    pub(super) ungathered_turns: usize,
    /// A larger trailing matrix is reduced by panels.
    pub(super) cached_bytes: usize,
    /// Divide and conquer merges larger blocks with `gemm`.
    pub(super) largest_uneven_block: usize,
    /// Vectors that are not formed are applied in parts of this size, or of an eighth of the matrix.
    pub(crate) part_bytes: usize,
}

impl SvdTuning {
    pub(crate) fn new(info: &DeviceInfo) -> Self {
        // A software adapter takes long to compile unrolled code, and has few cores to fill.
        let by_kind = |gpu, software| if info.kind == DeviceKind::Software { software } else { gpu };
        Self {
            always_fused_bytes: knob(
                "svd.always_fused_bytes",
                if info.capabilities.replays_launches { 50 << 10 } else { 84 << 10 },
            ),
            fewest_fused_members: knob("svd.fewest_fused_members", 32),
            fewest_tall_rows: knob("svd.fewest_tall_rows", 256),
            pass_groups: knob("svd.pass_groups", by_kind(264, 8)),
            pass_threads: knob("svd.pass_threads", by_kind(256, 64)),
            pass_packs: knob("svd.pass_packs", by_kind(1, 4)),
            pass_chunk_bytes: knob("svd.pass_chunk_bytes", by_kind(64, 16)),
            ungathered_bytes: knob("svd.ungathered_bytes", 16 << 10),
            ungathered_turns: knob("svd.ungathered_turns", 2),
            cached_bytes: knob("svd.cached_bytes", 16 << 20),
            largest_uneven_block: knob("svd.largest_uneven_block", 128),
            part_bytes: 8 << 20,
        }
    }
}
