//! The switch points between the paths of `eigh`, and the shapes of their kernels.

use super::{knob, thread_words};
use crate::hardware::DeviceInfo;

#[derive(Debug, Clone)]
pub(crate) struct EighTuning {
    /// Up to this order, one thread solves a whole matrix.
    pub(crate) largest_tiny_order: usize,
    /// Up to this one, fused Jacobi does, if the matrix fits its registers.
    pub(crate) largest_fused_order: usize,
    /// A larger trailing matrix would not stay in the cache, and is reduced by panels as in xLATRD.
    pub(crate) cached_bytes: usize,
    /// A step of a panel cuts the matrices into at most this many tiles, as long as each has `fewest_blocks` rows of
    /// them, and a thread's share of a tile's columns fits `tile_words` registers.
    pub(crate) most_tiles: usize,
    pub(crate) fewest_blocks: usize,
    pub(crate) tile_words: usize,
    /// A panel has the most steps while the trailing matrix is at least this large, and half as many after that.
    pub(crate) long_panel_bytes: usize,
}

impl EighTuning {
    pub(super) fn new(info: &DeviceInfo) -> Self {
        let hardware = &info.hardware;
        let in_registers = hardware.keeps_workgroups_in_registers();
        Self {
            largest_tiny_order: knob("eigh.largest_tiny_order", 4),
            largest_fused_order: knob("eigh.largest_fused_order", 40),
            cached_bytes: knob("eigh.cached_bytes", 1 << (hardware.cache_bytes / 2).ilog2()),
            most_tiles: knob("eigh.most_tiles", hardware.processors),
            fewest_blocks: knob("eigh.fewest_blocks", 2),
            tile_words: knob("eigh.tile_words", if in_registers { thread_words(hardware) * 5 / 8 } else { 0 }),
            long_panel_bytes: knob("eigh.long_panel_bytes", hardware.cache_bytes),
        }
    }
}
