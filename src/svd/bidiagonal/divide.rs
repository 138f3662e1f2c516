//! The SVD of a bidiagonal matrix by divide and conquer (Gu and Eisenstat), from blocks of one index up.
//!
//! A block is a square of B without its last row, which joins it to the next block. In the singular vectors of its two
//! children, a block is diagonal but for the row z that joins them. Its values are the roots of a secular equation, and
//! its vectors, the merge matrix, have a closed form. Deflation is written into the merge matrix too, so that the
//! launches of a level have shapes that the host knows and nothing is read back.
//!
//! At `depth`, block b of order n starts at ⌊b·n / 2^depth⌋. The vectors of a level are one row-major matrix of n rows,
//! in which each block's rows hold its own columns only.

use super::NORM_BOUND;
use crate::Result;
use crate::array::{Order, RawView, Statuses, Transfer};
use crate::blas::Product;
use crate::kernel::{Kernel, Shader, shader};

static LEAVES: Shader = shader!("svd/divide/leaves");
static DEFLATE: Shader = shader!("svd/divide/deflate", "svd/divide/level", "svd/divide/table");
static SECULAR: Shader = shader!("svd/divide/secular", "svd/divide/level", "svd/divide/table");
static REFIT: Shader = shader!("svd/divide/refit", "svd/divide/level", "svd/divide/table");
static VECTORS: Shader = shader!("svd/divide/vectors", "svd/divide/level", "svd/divide/table");
static MULTIPLY: Shader = shader!("svd/divide/multiply", "svd/divide/level");

const THREADS: usize = 128;
const TABLE_COLUMNS: usize = 10;
const MULTIPLY_TILE_COLS: usize = 8;

/// B = U·diag(values)·Vᵀ.
pub(super) struct RealSvd {
    pub(super) u: Option<RawView>,
    pub(super) values: RawView,
    pub(super) v: RawView,
}

/// Decomposes `bands`, whose norm is under [`NORM_BOUND`] and not far under 1.
pub(super) fn decompose(bands: &RawView, wants_u: bool, statuses: &Statuses) -> Result<RealSvd> {
    let given = bands.rows;
    // The large levels are batched products, so their blocks must be of one size, and of whole packs. B is padded to
    // that with diagonal entries above its norm, which mix with nothing and come out first.
    let even_levels = given.div_ceil(bands.device().tuning().svd.largest_uneven_block).next_power_of_two().ilog2();
    let order = if even_levels == 0 { given } else { given.next_multiple_of(4 << even_levels) };
    let padded = bands.workspace(order, 2)?;
    Transfer::new(bands, &padded.row_range(0..given)).run()?;

    let square = || RawView::new(bands.device(), bands.element, [bands.count, order, order], Order::RowMajor);
    let (merge, mut spare, mut v) = (square()?, square()?, narrowed(&square()?, 1));
    let mut u = wants_u.then(square).transpose()?.map(|u| narrowed(&u, 1));
    let (values, table) = (bands.workspace(order, 1)?, bands.workspace(order, TABLE_COLUMNS)?);
    Kernel::new(&LEAVES, bands.device(), bands.element)
        .constant("THREADS", THREADS)
        .view("bands", &padded)
        .view("values", &values)
        .view("u", u.as_ref().unwrap_or(&narrowed(&spare, 1)))
        .view("v", &v)
        .number("padding", NORM_BOUND + 1.0)
        .uint("given", given)
        .uint("order", order)
        .launch([order.div_ceil(THREADS), 1], bands.count)?;

    for depth in (0..order.next_power_of_two().ilog2()).rev() {
        let level = Level { table: &table, depth, is_even: depth < even_levels };
        level.for_each_index(level.kernel(&DEFLATE).view("bands", &padded).view("values", &values).view("v", &v))?;
        level.for_each_index(level.kernel(&SECULAR).view("statuses", statuses.raw()))?;
        level.for_each_index(level.kernel(&REFIT).view("values", &values))?;
        for (vectors, is_left) in [(u.as_mut(), true), (Some(&mut v), false)] {
            if let Some(vectors) = vectors {
                spare = narrowed(&spare, level.width());
                level.merge_vectors(vectors, is_left, &narrowed(&merge, level.width()), &spare)?;
                std::mem::swap(vectors, &mut spare);
            }
        }
    }

    let unpadded = |vectors: RawView| vectors.block(0..given, order - given..order);
    Ok(RealSvd { u: u.map(unpadded), values: values.row_range(order - given..order), v: unpadded(v) })
}

/// The start of a buffer of square matrices, as row-major matrices of `cols` columns with no gaps.
fn narrowed(square: &RawView, cols: usize) -> RawView {
    RawView { cols, row_stride: cols, batch_stride: square.rows * cols, ..square.clone() }
}

struct Level<'a> {
    table: &'a RawView,
    depth: u32,
    /// Whether all children have the same size.
    is_even: bool,
}

impl<'a> Level<'a> {
    fn order(&self) -> usize {
        self.table.rows
    }

    /// The size of the largest block.
    fn width(&self) -> usize {
        self.order().div_ceil(1 << self.depth)
    }

    fn kernel(&self, shader: &'static Shader) -> Kernel<'a> {
        Kernel::new(shader, self.table.device(), self.table.element)
            .constant("THREADS", THREADS)
            .uint("order", self.order())
            .uint("depth", self.depth as usize)
    }

    fn for_each_index(&self, kernel: Kernel<'_>) -> Result<()> {
        let threads = self.order() * self.table.device().capabilities().lanes;
        kernel.view("table", self.table).launch([threads.div_ceil(THREADS), 1], self.table.count)
    }

    fn merge_vectors(&self, children: &RawView, is_left: bool, merge: &RawView, merged: &RawView) -> Result<()> {
        let width = self.width();
        self.for_each_index(
            self.kernel(&VECTORS).view("merge", merge).uint("width", width).uint("is_left", is_left.into()),
        )?;
        if !self.is_even {
            let groups = [self.order().div_ceil(THREADS / MULTIPLY_TILE_COLS), width.div_ceil(MULTIPLY_TILE_COLS)];
            let kernel = self.kernel(&MULTIPLY).constant("TILE_COLS", MULTIPLY_TILE_COLS).uint("width", width);
            return kernel
                .view("children", children)
                .view("merge", merge)
                .view("merged", merged)
                .launch(groups, merged.count);
        }
        let (rows, count) = (width / 2, merged.count << (self.depth + 1));
        let by_child = |view: &RawView| RawView { count, rows, batch_stride: rows * view.cols, ..view.clone() };
        let merge = RawView { row_stride: 1, col_stride: rows, ..by_child(merge) };
        Product::new(&by_child(children), &merge).run(&by_child(merged))
    }
}
