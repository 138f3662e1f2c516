//! The switch points between the paths of the SVD, and the shapes of their kernels.

use super::{busy_threads, knob, thread_words};
use crate::hardware::{DeviceInfo, Hardware};

#[derive(Debug, Clone)]
pub(crate) struct SvdTuning {
    /// Fused Jacobi gives a matrix one workgroup. If it and V are larger than this, that pays only for a batch of at
    /// least `fewest_fused_members`.
    pub(crate) always_fused_bytes: usize,
    pub(crate) fewest_fused_members: usize,
    /// Past this, other paths are faster for any batch. It counts rows × cols² × the bytes of an entry, twice if complex.
    pub(crate) most_sweep_cost: usize,
    /// The same where QR first applies.
    pub(crate) most_tall_sweep_cost: usize,
    /// With no more columns, fused Jacobi is faster than the bidiagonal path at any cost.
    pub(crate) narrow_cols: usize,
    /// Shorter matrices gain nothing from QR first. A few that are not narrow need twice as many rows.
    pub(crate) fewest_tall_rows: usize,
    /// Each step of the bidiagonalization is one pass over the trailing matrix, by at most this many workgroups.
    pub(crate) pass_groups: usize,
    pub(crate) pass_threads: usize,
    /// The 16-byte packs of a column that a thread holds, while there are enough threads.
    pub(crate) pass_packs: usize,
    /// The bytes of the trailing matrix that a thread loads in one iteration of its loop over the columns.
    pub(crate) pass_chunk_bytes: usize,
    /// The most registers that each of `pass_threads` spends on whole columns. Taller ones are read twice, in segments.
    pub(crate) pass_words: usize,
    /// Each workgroup leaves a partial matrix-vector product. The next step adds them up itself, with no launch in
    /// between, if they take at most this.
    pub(crate) ungathered_bytes: usize,
    /// Trailing matrices up to this size save that launch by taking only `few_groups` workgroups. A thread then loads
    /// larger chunks, and `few_groups_packs` of the products at a time.
    pub(crate) few_groups_bytes: usize,
    pub(crate) few_groups: usize,
    pub(crate) few_groups_chunk_bytes: usize,
    pub(crate) few_groups_packs: usize,
    /// A larger trailing matrix would not stay in the cache, and is reduced by panels as in xLABRD.
    pub(crate) cached_bytes: usize,
    /// A panel gathers 64 terms of rank one if a row of them takes no more than this, and else 32.
    pub(crate) panel_bytes: usize,
    /// The parts of a product that a thread of a panel's step loads at a time.
    pub(crate) product_loads: usize,
    /// Divide and conquer pads the bands, so that larger blocks have whole packs.
    pub(crate) largest_uneven_block: usize,
    /// Singular vectors that are not formed are applied in parts of this size, or of an eighth of the matrix.
    pub(crate) part_bytes: usize,
}

impl SvdTuning {
    pub(super) fn new(info: &DeviceInfo) -> Self {
        let (hardware, has_cheap_launches) = (&info.hardware, info.capabilities.replays_launches);
        let in_registers = hardware.keeps_workgroups_in_registers();
        Self {
            // The bidiagonal path is a long chain of launches, and so wins sooner where launches are cheap.
            always_fused_bytes: knob("svd.always_fused_bytes", if has_cheap_launches { 50 << 10 } else { 84 << 10 }),
            fewest_fused_members: knob("svd.fewest_fused_members", 32),
            most_sweep_cost: knob("svd.most_sweep_cost", 1 << 20),
            most_tall_sweep_cost: knob("svd.most_tall_sweep_cost", 640 << 10),
            narrow_cols: knob("svd.narrow_cols", 32),
            fewest_tall_rows: knob("svd.fewest_tall_rows", 128),
            pass_groups: knob("svd.pass_groups", 2 * hardware.processors),
            pass_threads: knob("svd.pass_threads", if in_registers { 256 } else { 64 }),
            pass_packs: knob("svd.pass_packs", if in_registers { 1 } else { 4 }),
            pass_chunk_bytes: knob("svd.pass_chunk_bytes", if in_registers { 64 } else { 16 }),
            pass_words: knob("svd.pass_words", if in_registers { thread_words(hardware) } else { 512 }),
            ungathered_bytes: knob("svd.ungathered_bytes", 16 << 10),
            few_groups_bytes: knob("svd.few_groups_bytes", if has_cheap_launches { 1 << 20 } else { 4 << 20 }),
            few_groups: knob("svd.few_groups", if has_cheap_launches { 32 } else { 48 }),
            few_groups_chunk_bytes: knob("svd.few_groups_chunk_bytes", if in_registers { 256 } else { 16 }),
            few_groups_packs: knob("svd.few_groups_packs", if in_registers { 32 } else { 4 }),
            cached_bytes: knob("svd.cached_bytes", 1 << (hardware.cache_bytes / 2).ilog2()),
            panel_bytes: knob("svd.panel_bytes", if info.capabilities.workgroup_bytes > 64 << 10 { 256 } else { 0 }),
            product_loads: knob(
                "svd.product_loads",
                if in_registers { thread_words(hardware).ilog2() as usize + 1 } else { 2 },
            ),
            largest_uneven_block: knob("svd.largest_uneven_block", 128),
            part_bytes: 8 << 20,
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct JacobiTuning {
    /// The 32-bit registers that a thread of the fused kernel should spend on its columns.
    pub(crate) preferred_words: usize,
    /// The most that it may spend, where more threads are not to be had.
    pub(crate) most_words: usize,
    /// The most that all threads of one matrix may spend together.
    pub(crate) processor_words: usize,
    /// A larger matrix gets V from U, and not from the rotations: one of more columns, or one that would take more
    /// registers together with V.
    pub(crate) most_accumulated_cols: usize,
    pub(crate) most_accumulated_words: usize,
    /// A batch with fewer threads than this spreads its matrices over more.
    pub(crate) busy_threads: usize,
    /// Up to this many matrices take a variant that many shapes share.
    pub(crate) few_members: usize,
    /// The most threads for one matrix.
    pub(crate) team_threads: usize,
    /// The fewest threads in a workgroup.
    pub(crate) group_threads: usize,
    /// The threads for one pair of columns in the general iteration.
    pub(crate) pair_threads: usize,
    /// Normal input takes about 10 sweeps, and steeply graded input several times as many.
    pub(crate) most_sweeps: usize,
}

impl JacobiTuning {
    pub(super) fn new(hardware: &Hardware) -> Self {
        let (in_registers, words) = (hardware.keeps_workgroups_in_registers(), thread_words(hardware));
        // Where the columns spill anyway, they go to a core's cache, and only the length of the code needs a bound.
        let processor_words = if in_registers {
            hardware.processor_registers.min(64 << 10) * hardware.register_yield / 100
        } else {
            64 << 10
        };
        Self {
            preferred_words: knob("jacobi.preferred_words", if in_registers { words * 5 / 8 } else { 32 }),
            most_words: knob("jacobi.most_words", if in_registers { words } else { 96 }),
            processor_words,
            most_accumulated_cols: knob("jacobi.most_accumulated_cols", 32),
            most_accumulated_words: processor_words / 2,
            busy_threads: knob("jacobi.busy_threads", if in_registers { busy_threads(hardware) } else { 0 }),
            few_members: knob("jacobi.few_members", hardware.processors),
            team_threads: knob("jacobi.team_threads", 512),
            group_threads: knob("jacobi.group_threads", 32),
            pair_threads: knob("jacobi.pair_threads", if in_registers { 256 } else { 16 }),
            most_sweeps: 100,
        }
    }
}
