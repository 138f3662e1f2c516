//! Blocked Householder QR. A panel updates the rest of its block, and a block the rest of the matrix, so that nearly
//! all the work is in wide products.

use std::ops::Range;

use super::look_ahead;
use super::panel::{Panel, panel_width};
use crate::Result;
use crate::array::{RawView, Scaling, StridedCopy};
use crate::householder::BlockReflector;
use crate::ranges::chunks;

/// Writes the packed form of `source`, scaled down, into `packed`, which is column-major and may be `source`.
pub(super) fn factor_scaled(source: &RawView, scaling: &Scaling, packed: &RawView, tau: &RawView) -> Result<()> {
    let width = panel_width(source);
    // A single panel reads each entry once, and so needs no copy.
    if source.row_stride == 1 && (1..=width.min(source.rows)).contains(&source.cols) {
        return Panel { width, a: packed, tau, t: None, v: None, source: Some((source, scaling)) }.factor();
    }
    StridedCopy::new(source, packed).scaled_down(scaling).run()?;
    factor(packed, tau)
}

/// Overwrites `a`, whose columns are contiguous and whose entries are at most near 1, with LAPACK's packed form.
pub(super) fn factor(a: &RawView, tau: &RawView) -> Result<()> {
    if a.is_empty() {
        return Ok(());
    }
    let sweep = Sweep { a, tau, width: panel_width(a) };
    let (steps, blocks) = (tau.rows, sweep.blocks());
    sweep.factor_blocks(&blocks)?;
    let (start, width) = (blocks.last().map_or(0, |block| block.end), sweep.width.min(steps));
    let v = a.workspace(if a.cols > width { a.rows - start } else { 0 }, width)?;
    chunks(start..steps, width).try_for_each(|cols| {
        if cols.end == a.cols {
            return sweep.factor_panel(&cols, None, None);
        }
        sweep.factor_and_update(&cols, v.block(0..a.rows - cols.start, 0..cols.len()), a.cols).map(drop)
    })
}

/// A matrix on its way to the packed form, in panels of `width` columns.
struct Sweep<'a> {
    a: &'a RawView,
    tau: &'a RawView,
    width: usize,
}

impl Sweep<'_> {
    /// The columns of the blocks, which narrow as less is left to update. After them each panel updates all the rest.
    fn blocks(&self) -> Vec<Range<usize>> {
        let ([count, rows, cols], tuning) = (self.a.shape(), &self.a.device().tuning().qr);
        let single = look_ahead::pays(self.a).then_some((self.width, tuning.look_ahead_bytes));
        let block_from = |first: usize| {
            let bytes = (count * (rows - first) * (cols - first)).saturating_mul(self.a.element.bytes());
            let suits = |&(size, least): &(usize, usize)| self.tau.rows - first > 2 * size && bytes >= least;
            tuning.blocks.into_iter().chain(single).find(suits).map(|(size, _)| first..first + size)
        };
        std::iter::successors(block_from(0), |block| block_from(block.end)).collect()
    }

    /// Factors the blocks, and updates all other columns.
    fn factor_blocks(&self, blocks: &[Range<usize>]) -> Result<()> {
        let (a, Some(mut done)) = (self.a, blocks.first()) else { return Ok(()) };
        let looks_ahead = blocks.len() > 1 && look_ahead::pays(a);
        let room = || {
            let v = a.workspace(a.rows, done.len())?;
            // No panel writes above itself, so these zeros serve every block.
            v.row_range(0..if v.cols > self.width { v.cols } else { 0 }).fill(0.0).map(|()| v)
        };
        let first = room()?;
        let rooms = [first.clone(), if looks_ahead { room()? } else { first }];
        let mut block = self.factor_block(done, &rooms[0])?;
        for (next, room) in blocks.iter().zip(rooms.iter().cycle()).skip(1) {
            let rest = a.block(done.start..a.rows, done.end..a.cols);
            let factor = || self.factor_block(next, room);
            block = if looks_ahead {
                look_ahead::after_cols(&block, &rest, next.len(), factor)?
            } else {
                block.apply(true, &rest).and_then(|()| factor())?
            };
            done = next;
        }
        block.apply(true, &a.block(done.start..a.rows, done.end..a.cols))
    }

    /// `room` takes the reflectors.
    fn factor_block(&self, cols: &Range<usize>, room: &RawView) -> Result<BlockReflector> {
        let v = room.block(0..self.a.rows - cols.start, 0..cols.len());
        if cols.len() <= self.width {
            return self.factor_and_update(cols, v, cols.end);
        }
        for part in chunks(0..cols.len(), self.width) {
            let (panel, v) = (cols.start + part.start..cols.start + part.end, v.block(part.start..v.rows, part));
            if panel.end < cols.end {
                self.factor_and_update(&panel, v, cols.end)?;
            } else {
                self.factor_panel(&panel, Some(&v), None)?;
            }
        }
        BlockReflector::new(v, &self.tau.row_range(cols.clone()), self.tau.rows)
    }

    /// Factors one panel, whose reflectors go into `v`, and updates the columns up to `reach`.
    fn factor_and_update(&self, cols: &Range<usize>, v: RawView, reach: usize) -> Result<BlockReflector> {
        let block = BlockReflector { t: v.workspace(v.cols, v.cols)?, v, total: self.tau.rows };
        self.factor_panel(cols, Some(&block.v), Some(&block.t))?;
        block.apply(true, &self.a.block(cols.start..self.a.rows, cols.end..reach)).map(|()| block)
    }

    fn factor_panel(&self, cols: &Range<usize>, v: Option<&RawView>, t: Option<&RawView>) -> Result<()> {
        let (a, tau) = (&self.a.block(cols.start..self.a.rows, cols.clone()), &self.tau.row_range(cols.clone()));
        Panel { width: self.width, a, tau, t, v, source: None }.factor()
    }
}
