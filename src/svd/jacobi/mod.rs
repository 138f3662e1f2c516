//! One-sided Jacobi: rotations from the right, W = A·V, until the columns of W are orthogonal. Their lengths are then
//! the singular values, and their directions U. A wide matrix is decomposed as its transpose.
//!
//! A column that vanishes has no direction. It is replaced by one that is too short to disturb the others, and the same
//! rotations make that orthogonal to them, so U is orthonormal at any rank.

mod fused;
mod general;
#[cfg(test)]
pub(crate) mod tests;

use std::ops::Range;

pub(crate) use fused::{fused, fused_fits};
pub(crate) use general::general;

use super::Outputs;
use crate::array::RawView;
use crate::device::knob;
use crate::{DeviceInfo, DeviceKind};

#[derive(Debug, Clone)]
pub(crate) struct JacobiTuning {
    /// The 32-bit registers that a thread of the fused kernel should spend on its columns.
    pub(crate) preferred_words: usize,
    /// The most that it may spend, where more threads are not to be had.
    pub(crate) most_words: usize,
    /// A member that takes more registers than this forms half of its right vectors' rows at a time.
    pub(crate) crowded_words: usize,
    /// A batch with fewer threads than this spreads its members over more.
    pub(crate) busy_threads: usize,
    /// The most threads for one member.
    pub(crate) team_threads: usize,
    /// The fewest threads in a workgroup.
    pub(crate) group_threads: usize,
    /// The threads for one pair of columns in the general iteration.
    pub(crate) pair_threads: usize,
    /// Normal input takes about 10 sweeps, and steeply graded input several times as many.
    pub(crate) most_sweeps: usize,
}

impl JacobiTuning {
    pub(crate) fn new(info: &DeviceInfo) -> Self {
        // A software adapter compiles long kernels slowly, and gains nothing from idle threads.
        let software = info.kind == DeviceKind::Software;
        Self {
            preferred_words: knob("jacobi.preferred_words", if software { 32 } else { 160 }),
            most_words: knob("jacobi.most_words", if software { 96 } else { 256 }),
            crowded_words: knob("jacobi.crowded_words", 48 << 10),
            busy_threads: knob("jacobi.busy_threads", if software { 0 } else { 16_384 }),
            team_threads: knob("jacobi.team_threads", 512),
            group_threads: knob("jacobi.group_threads", 32),
            pair_threads: knob("jacobi.pair_threads", if software { 16 } else { 256 }),
            most_sweeps: 100,
        }
    }
}

/// A decomposition as the kernels see it: `a` = `left`·diag(`values`)·`right`ᵀ, where `a` is not wide.
struct Upright {
    a: RawView,
    left: Option<RawView>,
    values: RawView,
    right: Option<RawView>,
}

impl Upright {
    fn new(a: &RawView, outputs: &Outputs) -> Self {
        let (u, v, values) = (outputs.u.clone(), outputs.vt.as_ref().map(RawView::transposed), outputs.s.clone());
        if a.rows >= a.cols {
            Self { a: a.clone(), left: u, values, right: v }
        } else {
            Self { a: a.transposed(), left: v, values, right: u }
        }
    }

    fn members(&self, members: &Range<usize>) -> Self {
        let cut = |view: &RawView| view.members(members.clone());
        Self {
            a: cut(&self.a),
            left: self.left.as_ref().map(cut),
            values: cut(&self.values),
            right: self.right.as_ref().map(cut),
        }
    }

    /// The rows of the product of the rotations, which is formed only if it is wanted.
    fn right_rows(&self) -> usize {
        self.right.as_ref().map_or(0, |right| right.rows)
    }
}
