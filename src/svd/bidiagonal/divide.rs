//! The SVD of a bidiagonal matrix by Gu and Eisenstat's divide and conquer (xBDSDC).
//!
//! A block is a square of B without its last row, which joins it to the next block. [`crate::divide`] merges them.

use crate::Result;
use crate::array::{RawView, Statuses};
use crate::divide::{Children, Level, Padded, Side, narrowed, row_major_like, solve_leaves};
use crate::reduction::Form;

/// B = U·diag(values)·Vᵀ.
pub(super) struct RealSvd {
    pub(super) u: Option<RawView>,
    pub(super) values: RawView,
    pub(super) v: RawView,
}

/// Decomposes `bands`, which must be scaled down.
pub(super) fn decompose(bands: &RawView, wants_u: bool, statuses: &Statuses) -> Result<RealSvd> {
    let padded = Padded::new(bands)?;
    let RealSvd { u, values, v } = blocks_at(&padded, 0, wants_u, statuses)?;
    let own = padded.order() - bands.rows..padded.order();
    let unpadded = |vectors: RawView| vectors.block(0..bands.rows, own.clone());
    Ok(RealSvd { u: u.map(unpadded), values: values.row_range(own.clone()), v: unpadded(v) })
}

/// The SVDs of all blocks at `last_depth`.
pub(super) fn blocks_at(padded: &Padded, last_depth: u32, wants_u: bool, statuses: &Statuses) -> Result<RealSvd> {
    let (bands, order) = (&padded.bands, padded.order());
    // Each level takes the start of these buffers, as many columns as its blocks have.
    let vectors = || row_major_like(bands, order >> last_depth);
    let (merge, mut spare, mut v) = (vectors()?, vectors()?, vectors()?);
    let (mut u, values) = (wants_u.then(vectors).transpose()?, bands.workspace(order, 1)?);
    solve_leaves(Form::Bidiagonal, padded, &values, u.as_ref(), &v, statuses)?;

    let mut width = padded.leaf_width();
    for depth in (last_depth..padded.leaf_depth).rev() {
        let level =
            Level::solve(Form::Bidiagonal, bands, depth, Children::Vectors(&narrowed(&v, width)), &values, statuses)?;
        for (vectors, side) in [(u.as_mut(), Side::Left), (Some(&mut v), Side::Right)] {
            if let Some(vectors) = vectors {
                let (children, merged) = (narrowed(vectors, width), narrowed(&spare, level.width()));
                level.merge_vectors(side, 0, &children, &merge, &merged)?;
                std::mem::swap(vectors, &mut spare);
            }
        }
        width = level.width();
    }
    Ok(RealSvd { u, values, v })
}
