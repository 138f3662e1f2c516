//! Panels and tournaments leave most of the device idle. So they start as soon as the part of an update that they need
//! is done, and the rest of it runs beside them.

use std::ops::Range;

use crate::Result;
use crate::array::RawView;
use crate::blas::Product;
use crate::householder::BlockReflector;

/// Whether the panels of `a` leave enough idle.
pub(super) fn pays(a: &RawView) -> bool {
    a.count * a.rows <= a.device().tuning().qr.look_ahead_rows
}

/// Applies the adjoint of `block` to `c`, and runs `next`, which touches only its first `cols` columns.
pub(super) fn after_cols<R>(
    block: &BlockReflector,
    c: &RawView,
    cols: usize,
    next: impl FnOnce() -> Result<R>,
) -> Result<R> {
    c.device().side_by_side(
        || block.apply(true, &c.col_range(0..cols)).and_then(|()| next()),
        || block.apply(true, &c.col_range(cols..c.cols)),
    )
}

/// Applies the adjoint of `block` to `c`, and runs `next`, which touches only its first row for each reflector.
pub(super) fn after_rows<R>(block: &BlockReflector, c: &RawView, next: impl FnOnce() -> Result<R>) -> Result<R> {
    let top = block.v.cols;
    let is_large = c.len() * c.element.bytes() >= c.device().tuning().qr.look_ahead_bytes;
    // The weights of all columns are kept at once, and must be small beside C.
    if !pays(c) || !is_large || c.rows < 8 * top {
        return block.apply(true, c).and_then(|()| next());
    }
    let weights = block.weights(true, c)?;
    let update =
        |rows: Range<usize>| Product::new(&block.v.row_range(rows.clone()), &weights).subtract_from(&c.row_range(rows));
    c.device().side_by_side(|| update(0..top).and_then(|()| next()), || update(top..c.rows))
}
