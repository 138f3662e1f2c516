//! How Cholesky and LU deal matrices and panels out to the registers of a workgroup.

use super::{busy_threads, knob, thread_words};
use crate::hardware::DeviceInfo;

#[derive(Debug, Clone)]
pub(crate) struct DirectTuning {
    /// The most 32-bit registers that a thread spends on entries.
    pub(crate) most_words: usize,
    /// The most rows, and the most columns, of a matrix that one thread has a share of. The code grows with its cube.
    pub(crate) most_tile: usize,
    /// The most rows and columns that a thread takes alone. More would spread a subgroup's loads too far.
    pub(crate) solitary_tile: usize,
    /// The fewest threads in a workgroup of a fused kernel.
    pub(crate) group_threads: usize,
    /// The fewest neighbouring bytes that a team of a fused kernel reads or writes without going through workgroup memory.
    pub(crate) shortest_run: usize,
    /// The most threads along a column of a fused Cholesky factorization or of its panel: a power of two up to 16.
    pub(crate) cholesky_side: usize,
    /// Of a Cholesky panel, the columns that a thread has a share of, and the rows under the diagonal block.
    pub(crate) cholesky_panel_tile: usize,
    pub(crate) cholesky_panel_below: usize,
    /// With at most this many rows in all members, launches cost more than arithmetic. In f32 a panel is then twice as
    /// wide, and a thread has half as many rows under it.
    pub(crate) cholesky_wide_rows: usize,
    /// The columns of a strip of Cholesky panels: a multiple of the widest panel's.
    pub(crate) cholesky_strip: usize,
    /// Whether a strip is factored beside the update by the last. Its launches are too short to share barriers with that.
    pub(crate) cholesky_looks_ahead: bool,
    /// The most threads for one matrix of LU: a power of two.
    pub(crate) lu_threads: usize,
    /// The most columns of it that a thread has a share of, if those that share a column can exchange by shuffles. That
    /// is in f32. Wider scalars get as many as make the same length of code, which grows with their square.
    pub(crate) lu_longest_row: usize,
    /// The most columns of a panel of LU: 8, 16 or 32.
    pub(crate) lu_panel: usize,
    /// The threads that hold its rows: a power of two, at least twice `lu_panel`.
    pub(crate) lu_panel_threads: usize,
    /// The columns of a block of panels: a multiple of twice `lu_panel`, at most 256.
    pub(crate) lu_block: usize,
    /// With at most this many steps in all members, blocks are half as wide, which shortens the solves with them.
    pub(crate) lu_narrow_steps: usize,
    /// The most threads with which a substitution gives each right-hand side a team of its own.
    pub(crate) substitution_threads: usize,
}

impl DirectTuning {
    pub(super) fn new(info: &DeviceInfo) -> Self {
        let in_registers = info.hardware.keeps_workgroups_in_registers();
        let choose = |name, gpu, cpu| knob(name, if in_registers { gpu } else { cpu });
        Self {
            most_words: choose("direct.most_words", thread_words(&info.hardware) / 2, 64),
            most_tile: choose("direct.most_tile", 8, 4),
            solitary_tile: knob("direct.solitary_tile", 4),
            group_threads: choose("direct.group_threads", 64, 16),
            shortest_run: knob("direct.shortest_run", 32),
            cholesky_side: choose("direct.cholesky_side", 16, 4),
            cholesky_panel_tile: knob("direct.cholesky_panel_tile", 4),
            cholesky_panel_below: knob("direct.cholesky_panel_below", 4),
            cholesky_wide_rows: choose("direct.cholesky_wide_rows", 64 * info.hardware.processors, 0),
            cholesky_strip: knob("direct.cholesky_strip", 512),
            cholesky_looks_ahead: knob("direct.cholesky_looks_ahead", info.capabilities.has_streams.into()) != 0,
            lu_longest_row: choose("direct.lu_longest_row", 32, 8),
            lu_threads: choose("direct.lu_threads", 256, 64),
            lu_panel: choose("direct.lu_panel", 32, 8),
            lu_panel_threads: choose("direct.lu_panel_threads", 256, 64),
            lu_block: choose("direct.lu_block", 256, 64),
            lu_narrow_steps: choose("direct.lu_narrow_steps", 40 * info.hardware.processors, 0),
            substitution_threads: knob("direct.substitution_threads", 4) * busy_threads(&info.hardware),
        }
    }
}
