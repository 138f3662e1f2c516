//! Blocked Householder QR. A panel updates the rest of its block, and a block the rest of the matrix, so that nearly
//! all the work is in wide products.

use super::panel::{Panel, panel_width};
use crate::Result;
use crate::array::RawView;
use crate::householder::BlockReflector;

/// Overwrites `a`, whose columns are contiguous and whose entries are at most near 1, with LAPACK's packed form.
pub(super) fn factor(a: &RawView, tau: &RawView) -> Result<()> {
    if a.is_empty() {
        return Ok(());
    }
    let ([count, rows, cols], tuning) = (a.shape(), &a.device().tuning().qr);
    let (steps, width) = (rows.min(cols), panel_width(a));
    let block_from = |first: usize| {
        let large =
            steps - first > 2 * tuning.block && count * (rows - first) * (cols - first) >= tuning.blocked_entries;
        if large { tuning.block } else { width }
    };
    let widest = block_from(0).min(steps);
    let (v, t) = (
        a.workspace(if cols > width.min(steps) { rows } else { 0 }, widest)?,
        a.workspace(width.min(steps), width.min(steps))?,
    );
    if widest > width {
        // No panel writes above itself, so these zeros serve every block.
        v.row_range(0..widest).fill(0.0)?;
    }

    let mut start = 0;
    while start < steps {
        let end = steps.min(start + block_from(start));
        let reach = if end - start > width { end } else { cols };
        for first in (start..end).step_by(width) {
            let last = end.min(first + width);
            let (panel, t) = (a.block(first..rows, first..last), t.block(0..last - first, 0..last - first));
            let v = (last < cols).then(|| v.block(first - start..rows - start, first - start..last - start));
            Panel { width, a: &panel, tau: &tau.row_range(first..last), v: v.as_ref(), t: &t }.factor()?;
            if let Some(v) = v {
                BlockReflector { v, t }.apply(true, &a.block(first..rows, last..reach))?;
            }
        }
        if reach < cols {
            let block = BlockReflector::new(v.row_range(0..rows - start), &tau.row_range(start..end))?;
            block.apply(true, &a.block(start..rows, end..cols))?;
        }
        start = end;
    }
    Ok(())
}
