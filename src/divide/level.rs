//! One level of divide and conquer: the secular equations of its blocks, and their merge matrices.

use std::ops::Range;

use super::{by_block, narrowed};
use crate::Result;
use crate::array::{Order, RawView, Statuses};
use crate::blas::Product;
use crate::kernel::{Kernel, Shader, shader, shader_constant};
use crate::reduction::Form;
use crate::scalar::Element;

static DEFLATE: Shader = shader!("divide/deflate");
static SECULAR: Shader = shader!("divide/secular");
static REFIT: Shader = shader!("divide/refit");
static VECTORS: Shader = shader!("divide/vectors");

const THREADS: usize = 128;
const TABLE_COLUMNS: usize = shader_constant!("divide/table", "TABLE_COLUMNS");

/// The multiply-adds of one term of a secular equation, most of them in its division.
const TERM_WORK: usize = 16;
const USUAL_ITERATIONS: usize = 8;

/// The columns of [`Children::Edges`], and their number.
pub(crate) const LAST_ROW: usize = shader_constant!("divide/deflate", "LAST_ROW");
pub(crate) const FIRST_ROW: usize = shader_constant!("divide/deflate", "FIRST_ROW");
pub(crate) const EDGES: usize = shader_constant!("divide/deflate", "EDGES");

/// Which singular vectors. Eigenvectors count as right ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Left,
    Right,
}

/// What is known of the right vectors of a level's children.
#[derive(Clone, Copy)]
pub(crate) enum Children<'a> {
    Vectors(&'a RawView),
    /// All that the values depend on: the last and the first row of each child's, as two columns.
    Edges(&'a RawView),
}

/// The solved secular equations of all blocks at one depth, from which their merge matrices follow. Its arrays have a
/// row for each index.
pub(crate) struct Level {
    /// It has the columns that `shaders/divide/table.wgsl` names.
    pub(super) table: RawView,
    /// The index that stands for each one's cluster of equal values, in u32.
    pub(super) leaders: RawView,
    /// The place of each index's new value in its block, in u32.
    pub(super) ranks: RawView,
    pub(crate) depth: u32,
    form: Form,
}

impl Level {
    /// Replaces the `values` of the children by those of the blocks.
    pub(crate) fn solve(
        form: Form,
        bands: &RawView,
        depth: u32,
        children: Children,
        values: &RawView,
        statuses: &Statuses,
    ) -> Result<Self> {
        let indices = || bands.workspace_of(Element::U32, bands.rows, 1);
        let level = Self {
            table: bands.workspace(bands.rows, TABLE_COLUMNS)?,
            leaders: indices()?,
            ranks: indices()?,
            depth,
            form,
        };
        let (Children::Vectors(v) | Children::Edges(v)) = children;
        let deflate = level.kernel(&DEFLATE).uint("only_edges", matches!(children, Children::Edges(_)).into());
        level.for_each_index(
            deflate.view("bands", bands).view("values", values).view("v", v).view("leaders", &level.leaders),
            level.width(),
        )?;
        level.for_each_index(
            level.kernel(&SECULAR).view("statuses", statuses.raw()),
            USUAL_ITERATIONS * level.width(),
        )?;
        level.for_each_index(level.kernel(&REFIT).view("values", values).view("ranks", &level.ranks), level.width())?;
        Ok(level)
    }

    fn order(&self) -> usize {
        self.table.rows
    }

    /// The size of the largest block.
    pub(crate) fn width(&self) -> usize {
        self.order().div_ceil(1 << self.depth)
    }

    /// Writes these columns of each block's merge matrix to the start of `buffer`: child after child, each one's rows
    /// as a column-major matrix.
    pub(crate) fn merge_columns(&self, side: Side, cols: &Range<usize>, buffer: &RawView) -> Result<RawView> {
        let merge = narrowed(buffer, cols.len());
        let kernel = self
            .kernel(&VECTORS)
            .view("merge", &merge)
            .view("leaders", &self.leaders)
            .view("ranks", &self.ranks)
            .uint("is_left", (side == Side::Left).into());
        // Neighbouring lanes write neighbouring entries of a column.
        let (kernel, lanes) =
            (kernel.uint("first_col", cols.start).uint("width", cols.len()), buffer.device().capabilities().lanes);
        self.in_teams(kernel, lanes, cols.len())?;
        Ok(merge)
    }

    /// What [`merge_columns`](Self::merge_columns) returned, with a member for each child. They must be of one size.
    pub(crate) fn merge_by_child(&self, merge: &RawView) -> RawView {
        merge.reshaped(by_block(merge, self.depth + 1).shape(), Order::ColumnMajor)
    }

    /// Multiplies the vectors of the `children`, which have one size, by the merge matrices: by as many
    /// of their columns from `first_col` on as `merged` has.
    pub(crate) fn merge_vectors(
        &self,
        side: Side,
        first_col: usize,
        children: &RawView,
        buffer: &RawView,
        merged: &RawView,
    ) -> Result<()> {
        let merge = self.merge_columns(side, &(first_col..first_col + merged.cols), buffer)?;
        let [children, merged] = [children, merged].map(|vectors| by_block(vectors, self.depth + 1));
        Product::new(&children, &self.merge_by_child(&merge)).run(&merged)
    }

    fn kernel(&self, shader: &'static Shader) -> Kernel<'_> {
        Kernel::new(shader, self.table.device(), self.table.element)
            .constant("THREADS", THREADS)
            .uint("order", self.order())
            .uint("depth", self.depth as usize)
    }

    /// The kernel takes about `terms` quotients for each index.
    fn for_each_index<'a>(&'a self, kernel: Kernel<'a>, terms: usize) -> Result<()> {
        self.in_teams(kernel, self.team(), terms)
    }

    fn in_teams<'a>(&'a self, kernel: Kernel<'a>, team: usize, terms: usize) -> Result<()> {
        kernel
            .constant("TEAM", team)
            .flag("IS_TRIDIAGONAL", self.form == Form::Tridiagonal)
            .view("table", &self.table)
            .multiply_adds([TERM_WORK, self.order(), terms])
            .launch_row((self.order() * team).div_ceil(THREADS), self.table.count)
    }

    /// The threads that share an index. A whole subgroup would be mostly idle in a small block.
    fn team(&self) -> usize {
        let device = self.table.device();
        let (tuning, indices) = (&device.tuning().reduction, self.table.count * self.order());
        let is_plenty = self.width() <= tuning.widest_unshared_block && indices >= tuning.fewest_unshared_indices;
        if is_plenty { 1 } else { device.capabilities().lanes }
    }
}
