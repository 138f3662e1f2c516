//! The SVD of a bidiagonal matrix whose vectors are not formed, in memory that is nearly linear in its order.
//!
//! The vectors are the product of those of the small blocks and of each larger level's merge matrices. A level keeps
//! only its table, from which these are made again, some columns at a time, whenever they are applied.

use std::ops::Range;

use super::divide::{RealSvd, blocks_at};
use crate::Result;
use crate::array::{RawCoefficient, RawView, Statuses, StridedCopy};
use crate::blas::Product;
use crate::divide::{Children, EDGES, FIRST_ROW, LAST_ROW, Level, Padded, Side, by_block, row_major_like};
use crate::ranges::chunks;
use crate::reduction::Form;

pub(super) struct Tree {
    /// The vectors of the small blocks, and the values of the whole.
    small: RealSvd,
    /// From the deepest up.
    levels: Vec<Level>,
    merge_buffer: RawView,
}

impl Tree {
    /// Takes what [`decompose`](super::divide::decompose) takes.
    pub(super) fn new(bands: &RawView, statuses: &Statuses) -> Result<Self> {
        let padded = Padded::new(bands)?;
        let small = blocks_at(&padded, padded.packed_depth, true, statuses)?;
        let merge_cols =
            if padded.packed_depth == 0 { 0 } else { part_cols(&small.values, padded.order(), padded.order()) };
        let mut tree = Self { merge_buffer: row_major_like(&small.values, merge_cols)?, small, levels: Vec::new() };
        if padded.packed_depth == 0 {
            return Ok(tree);
        }

        let mut edges = row_major_like(tree.values(), EDGES)?;
        let [small_v, small_edges] = [&tree.small.v, &edges].map(|view| by_block(view, padded.packed_depth));
        for (col, row) in [(LAST_ROW, small_v.rows - 1), (FIRST_ROW, 0)] {
            StridedCopy::new(&small_v.row_range(row..row + 1).transposed(), &small_edges.col_range(col..col + 1))
                .run()?;
        }
        for depth in (0..padded.packed_depth).rev() {
            let level =
                Level::solve(Form::Bidiagonal, &padded.bands, depth, Children::Edges(&edges), tree.values(), statuses)?;
            if depth > 0 {
                edges = tree.merged_edges(&level, &edges)?;
            }
            tree.levels.push(level);
        }
        Ok(tree)
    }

    /// With those of the padding first.
    pub(super) fn values(&self) -> &RawView {
        &self.small.values
    }

    /// A block's first row comes from its first child alone, and its last from the second.
    fn merged_edges(&self, level: &Level, edges: &RawView) -> Result<RawView> {
        let merged = row_major_like(edges, EDGES)?;
        let [from, to] = [edges, &merged].map(|view| by_block(view, level.depth));
        self.for_each_part(level, Side::Right, |part, rows, cols| {
            let edge = if rows.start == 0 { FIRST_ROW } else { LAST_ROW };
            let edge = edge..edge + 1;
            Product::new(&part.transposed(), &from.block(rows, edge.clone())).run(&to.block(cols, edge))
        })?;
        Ok(merged)
    }

    /// C ← Uᵀ·C or Vᵀ·C. `c` and `spare` are alike, row-major and without gaps, and may change places.
    ///
    /// The vectors are real, and so act on the real and the imaginary parts of C as on columns of their own.
    pub(super) fn project(&self, side: Side, c: &mut RawView, spare: &mut RawView) -> Result<()> {
        self.multiply_small(&self.small_vectors(side).transposed(), c, spare)?;
        self.levels.iter().try_for_each(|level| self.multiply(level, side, true, c, spare))
    }

    /// C ← U·C or V·C, as in [`project`](Self::project).
    pub(super) fn expand(&self, side: Side, c: &mut RawView, spare: &mut RawView) -> Result<()> {
        self.levels.iter().rev().try_for_each(|level| self.multiply(level, side, false, c, spare))?;
        self.multiply_small(&self.small_vectors(side), c, spare)
    }

    fn small_vectors(&self, side: Side) -> RawView {
        let u = self.small.u.as_ref().filter(|_| side == Side::Left);
        by_block(u.unwrap_or(&self.small.v), self.levels.len() as u32)
    }

    fn multiply_small(&self, vectors: &RawView, c: &mut RawView, spare: &mut RawView) -> Result<()> {
        let [from, to] = [&*c, spare].map(|view| by_block(&view.parts_as_cols(), self.levels.len() as u32));
        std::mem::swap(c, spare);
        Product::new(vectors, &from).run(&to)
    }

    fn multiply(
        &self,
        level: &Level,
        side: Side,
        transposed: bool,
        c: &mut RawView,
        spare: &mut RawView,
    ) -> Result<()> {
        let [from, to] = [&*c, spare].map(|view| by_block(&view.parts_as_cols(), level.depth));
        std::mem::swap(c, spare);
        self.for_each_part(level, side, |part, rows, cols| {
            let (part, inner, outer) = if transposed { (part.transposed(), rows, cols) } else { (part, cols, rows) };
            let beta = if inner.start == 0 { RawCoefficient::ZERO } else { RawCoefficient::ONE };
            Product::new(&part, &from.row_range(inner)).beta(beta).run(&to.row_range(outer))
        })
    }

    /// Calls `work` with each part of a level's merge matrices, a member for each block, and its rows and columns.
    fn for_each_part(
        &self,
        level: &Level,
        side: Side,
        work: impl Fn(RawView, Range<usize>, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        for cols in chunks(0..level.width(), self.merge_buffer.cols) {
            let both = level.merge_by_child(&level.merge_columns(side, &cols, &self.merge_buffer)?);
            for child in 0..2 {
                work(both.every_nth_member(child, 2), child * both.rows..(child + 1) * both.rows, cols.clone())?;
            }
        }
        Ok(())
    }
}

/// How many of `cols` columns of `rows` entries to hold at once for each member of `batch`: few next to a square,
/// unless that is small.
pub(super) fn part_cols(batch: &RawView, rows: usize, cols: usize) -> usize {
    let column_bytes = batch.count * rows * batch.element.bytes();
    (batch.device().tuning().svd.part_bytes / column_bytes).max(rows / 8).next_multiple_of(4).clamp(1, cols)
}
