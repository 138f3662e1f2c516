//! The shapes of the kernels that the SVD and `eigh` share.

use super::{busy_threads, knob, thread_words};
use crate::hardware::Hardware;

#[derive(Debug, Clone)]
pub(crate) struct ReductionTuning {
    /// One workgroup takes the last steps of a reduction, once each thread's share fits this many registers.
    pub(crate) last_steps_words: usize,
    /// One launch applies all the reflectors to columns of which a thread can hold its share in this many registers.
    pub(crate) reflect_words: usize,
    pub(crate) reflect_threads: usize,
    /// The packs of the reflectors that a thread of that launch loads ahead.
    pub(crate) reflect_loads: usize,
    /// With fewer threads than this, it spreads the columns over more.
    pub(crate) reflect_busy_threads: usize,
    /// Divide and conquer solves blocks up to this size in one launch. It is a power of two, and at least 16.
    pub(crate) widest_leaf: usize,
    /// Above that it gives each index one thread, and not a subgroup, in blocks up to this size, if the batch has at
    /// least `fewest_unshared_indices`.
    pub(crate) widest_unshared_block: usize,
    pub(crate) fewest_unshared_indices: usize,
}

impl ReductionTuning {
    pub(super) fn new(hardware: &Hardware) -> Self {
        let (in_registers, words) = (hardware.keeps_workgroups_in_registers(), thread_words(hardware));
        Self {
            last_steps_words: knob("reduction.last_steps_words", if in_registers { words.max(48) - 48 } else { 48 }),
            reflect_words: knob("reduction.reflect_words", if in_registers { words * 5 / 8 } else { 0 }),
            reflect_threads: knob("reduction.reflect_threads", 256),
            reflect_loads: knob("reduction.reflect_loads", 4),
            reflect_busy_threads: knob("reduction.reflect_busy_threads", 2 * busy_threads(hardware)),
            widest_leaf: knob("reduction.widest_leaf", 32),
            widest_unshared_block: knob("reduction.widest_unshared_block", 128),
            fewest_unshared_indices: knob("reduction.fewest_unshared_indices", (2 * busy_threads(hardware)).max(4096)),
        }
    }
}
