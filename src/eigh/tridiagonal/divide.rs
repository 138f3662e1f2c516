//! The eigenpairs of a tridiagonal matrix by Cuppen's divide and conquer (xSTEDC).
//!
//! A block is its two children plus a term of rank one. [`crate::divide`] merges them.

use std::ops::Range;

use crate::Result;
use crate::array::{RawView, Statuses, StridedCopy};
use crate::divide::{Children, Level, Padded, Side, narrowed, row_major_like, solve_leaves};
use crate::ranges::chunks;
use crate::reduction::Form;

/// Returns the `wanted` values of `bands`, which must be scaled down, and writes their `vectors`.
pub(super) fn decompose(
    bands: &RawView,
    wanted: Range<usize>,
    vectors: &RawView,
    statuses: &Statuses,
) -> Result<RawView> {
    let padded = Padded::new(bands)?;
    let (bands, order) = (&padded.bands, padded.order());
    let values = bands.workspace(order, 1)?;
    if padded.leaf_depth == 0 {
        let v = row_major_like(bands, order)?;
        solve_leaves(Form::Tridiagonal, &padded, &values, None, &v, statuses)?;
        StridedCopy::new(&v.col_range(wanted.clone()), vectors).run()?;
        return Ok(values.row_range(wanted));
    }
    // Each level takes the start of these buffers, as many columns as its blocks have.
    let buffer = || row_major_like(bands, order / 2);
    let (merge, mut spare, mut v) = (buffer()?, buffer()?, buffer()?);
    solve_leaves(Form::Tridiagonal, &padded, &values, None, &v, statuses)?;

    let mut children = narrowed(&v, padded.leaf_width());
    for depth in (0..padded.leaf_depth).rev() {
        let level = Level::solve(Form::Tridiagonal, bands, depth, Children::Vectors(&children), &values, statuses)?;
        let merged = |cols: Range<usize>| -> Result<RawView> {
            let merged = narrowed(&spare, cols.len());
            level.merge_vectors(Side::Right, cols.start, &children, &merge, &merged)?;
            Ok(merged)
        };
        if depth > 0 {
            children = merged(0..level.width())?;
            std::mem::swap(&mut v, &mut spare);
            continue;
        }
        // The last merge forms only the wanted columns, and at most half of all at a time.
        for cols in chunks(wanted.clone(), spare.cols) {
            let destination = vectors.col_range(cols.start - wanted.start..cols.end - wanted.start);
            StridedCopy::new(&merged(cols)?.row_range(0..vectors.rows), &destination).run()?;
        }
    }
    Ok(values.row_range(wanted))
}
