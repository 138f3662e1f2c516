//! A batch is solved a few members at a time where its workspace would be more than twice its size.

use std::ops::Range;

use crate::Result;
use crate::array::{RawView, StridedCopy};
use crate::ranges::chunks;
use crate::svd::fuses;
use crate::svd::jacobi::accumulates;

/// A bound on the entries that a member's statuses, scalings and rank take.
const BOOKKEEPING: usize = 8;

/// How many members of `a` to solve at once, if each has `given` entries and needs `needed` more.
pub(super) fn sub_batch_size(a: &RawView, given: usize, needed: usize) -> usize {
    let spare = a.device().tuning().lstsq_spare_bytes / a.element.bytes();
    if a.is_empty() { usize::MAX } else { ((2 * given * a.count + spare) / (needed + BOOKKEEPING)).max(1) }
}

/// Calls `work` for `step` members at a time, and copies its results to their place in `wholes`, in the same order.
pub(super) fn in_sub_batches(
    step: usize,
    wholes: &[&RawView],
    work: impl Fn(Range<usize>) -> Result<Vec<RawView>>,
) -> Result<()> {
    for members in chunks(0..wholes[0].count, step) {
        for (part, whole) in work(members.clone())?.iter().zip(wholes) {
            StridedCopy::new(part, &whole.members(members.clone())).run()?;
        }
    }
    Ok(())
}

/// A bound on the entries that the SVD of one member's R takes.
pub(super) fn svd_entries(a: &RawView) -> usize {
    let k = a.rows.min(a.cols);
    let square = a.block(0..k, 0..k);
    k * (k + 1) * if fuses(&square) && accumulates(&square) { 3 } else { 7 }
}
