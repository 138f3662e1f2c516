//! The sizes of the panels and blocks of QR, and of the kernels that keep a whole matrix in registers.

use super::{LARGEST_SUBSTITUTION, busy_threads, knob, thread_words};
use crate::hardware::{DeviceInfo, Hardware};

#[derive(Debug, Clone)]
pub(crate) struct QrTuning {
    /// The most columns of a panel: 8, 16 or 32.
    pub(crate) panel: usize,
    /// The most bytes of one column of a leaf of TSQR, which lies in the registers of one workgroup.
    pub(crate) leaf_bytes: usize,
    /// The columns of a block of panels, whose reflectors update the rest of the matrix together, and the fewest bytes
    /// that must be left to update. The widest comes first.
    pub(crate) blocks: [(usize, usize); 2],
    /// With at most this many rows in all members, a block is factored while the one before it updates the rest.
    pub(crate) look_ahead_rows: usize,
    /// From this many bytes left to update, so is a single panel.
    pub(crate) look_ahead_bytes: usize,
    /// The most bytes that the streaming QR stacks at once.
    pub(crate) stack_bytes: usize,
    pub(crate) pivoting: PivotingTuning,
}

impl QrTuning {
    pub(super) fn new(info: &DeviceInfo) -> Self {
        let hardware = &info.hardware;
        let stack_bytes = (info.capabilities.max_binding_bytes / 2).min(256 << 20) as usize;
        let pivoting = PivotingTuning::new(hardware);
        if !hardware.keeps_workgroups_in_registers() {
            let (blocks, look_ahead_rows, look_ahead_bytes) = ([(32, 0); 2], 0, 0);
            return Self { panel: 8, leaf_bytes: 0, blocks, look_ahead_rows, look_ahead_bytes, stack_bytes, pivoting };
        }
        let busy = busy_threads(hardware);
        Self {
            panel: 32,
            // 32 threads share a column, and each holds five columns in five eighths of its registers.
            leaf_bytes: knob("qr.leaf_bytes", 16 << thread_words(hardware).ilog2()),
            blocks: [
                (knob("qr.wide_block", 256), knob("qr.wide_bytes", 4096) * busy),
                (knob("qr.narrow_block", 128), knob("qr.narrow_bytes", 512) * busy),
            ],
            look_ahead_rows: knob("qr.look_ahead_rows", 2 * busy),
            look_ahead_bytes: knob("qr.look_ahead_bytes", 256) * busy,
            stack_bytes,
            pivoting,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct PivotingTuning {
    /// The threads of a workgroup of the tournament, a power of two, and the registers that each spends on the sketch.
    pub(crate) node_threads: usize,
    pub(crate) node_words: usize,
    /// A tall matrix of at most this many columns is factored twice, and takes its pivots from the first R.
    pub(crate) tall_cols: usize,
    /// A batch is factored in parts of at least this size, and in at most this many.
    pub(crate) part_bytes: usize,
    pub(crate) most_parts: usize,
}

impl PivotingTuning {
    fn new(hardware: &Hardware) -> Self {
        let in_registers = hardware.keeps_workgroups_in_registers();
        Self {
            node_threads: knob("pivoting.node_threads", if in_registers { 256 } else { 64 }),
            // The reflector takes as many registers as a column.
            node_words: knob("pivoting.node_words", if in_registers { thread_words(hardware) / 3 } else { 16 }),
            tall_cols: knob("pivoting.tall_cols", 256),
            part_bytes: 16 << 20,
            most_parts: 8,
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct FusedQrTuning {
    /// The most 32-bit registers that a thread spends on entries.
    pub(crate) most_words: usize,
    /// The most columns that a thread has a share of.
    pub(crate) most_cols: usize,
    /// Of a column of m, a thread should hold about √(`slenderness`·m) rows. More rows save shuffles, and fewer
    /// let neighbouring threads touch neighbouring memory.
    pub(crate) slenderness: usize,
    /// The fewest threads in a workgroup.
    pub(crate) group_threads: usize,
    /// The most threads for one matrix.
    pub(crate) team_threads: usize,
}

impl FusedQrTuning {
    pub(super) fn new(hardware: &Hardware) -> Self {
        let in_registers = hardware.keeps_workgroups_in_registers();
        Self {
            most_words: knob("fused_qr.most_words", if in_registers { thread_words(hardware) / 2 } else { 48 }),
            most_cols: knob("fused_qr.most_cols", if in_registers { 4 } else { 2 }),
            slenderness: knob("fused_qr.slenderness", 4),
            group_threads: knob("fused_qr.group_threads", 64),
            team_threads: knob("fused_qr.team_threads", 256),
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct HouseholderTuning {
    /// The most reflectors in one block, for few matrices and for a batch that fills the device.
    pub(crate) block: usize,
    pub(crate) batch_block: usize,
    /// Blocks hold a copy of their reflectors, so large input is cut into parts, of at least this size.
    pub(crate) part_bytes: usize,
    /// A matrix of at most this many entries takes a panel's reflectors in two launches, and with at most this many
    /// rows in one.
    pub(crate) small_entries: usize,
    pub(crate) short_rows: usize,
}

impl HouseholderTuning {
    pub(super) fn new(hardware: &Hardware) -> Self {
        let in_registers = hardware.keeps_workgroups_in_registers();
        let block = if in_registers { LARGEST_SUBSTITUTION } else { 32 };
        Self {
            block: knob("householder.block", block),
            batch_block: block.min(64),
            part_bytes: 8 << 20,
            small_entries: knob("householder.small_entries", if in_registers { 64 } else { 0 })
                * busy_threads(hardware),
            short_rows: knob("householder.short_rows", 1024),
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct RotationTuning {
    /// The rows that one launch of Givens QR climbs: one for every `entries_per_step` of the batch, within these bounds.
    pub(crate) fewest_steps: usize,
    pub(crate) most_steps: usize,
    pub(crate) entries_per_step: usize,
    /// The columns that a workgroup applies rotations to, a thread each.
    pub(crate) column_threads: usize,
    /// The steps that such a thread takes together, while it loads the entries for as many more.
    pub(crate) steps_ahead: usize,
    /// The threads of a workgroup that updates a factorization, which are also the most rows that it absorbs at once.
    pub(crate) update_threads: usize,
}

impl RotationTuning {
    pub(super) fn new(hardware: &Hardware) -> Self {
        Self {
            fewest_steps: knob("rotation.fewest_steps", 32),
            most_steps: 4096,
            entries_per_step: knob("rotation.entries_per_step", 8 * busy_threads(hardware)),
            column_threads: 128,
            steps_ahead: if hardware.keeps_workgroups_in_registers() { 4 } else { 1 },
            update_threads: knob("rotation.update_threads", 128),
        }
    }
}
