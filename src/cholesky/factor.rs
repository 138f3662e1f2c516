//! The untyped factorization: fused where a workgroup's registers hold a matrix, and else by strips of panels.

use std::ops::Range;

use crate::Result;
use crate::array::{Order, RawView, Scaling, Statuses};
use crate::blas::factored::is_worth_staging;
use crate::blas::{Product, Triangle};
use crate::hermitian::Hermitian;
use crate::kernel::{Kernel, Shader, Span, shader, shader_constant};
use crate::ranges::chunks;
use crate::scalar::Element;

static FUSED: Shader = shader!("cholesky/fused");
static EXPONENTS: Shader = shader!("cholesky/exponents");
static START: Shader = shader!("cholesky/start");
static PANEL: Shader = shader!("cholesky/panel");
static FINISH: Shader = shader!("cholesky/finish");

/// Writes the L of A = L·Lᴴ, with zeros above its diagonal, and NaN for a member that fails.
///
/// `l` may be the view that holds A, unless A is in its upper triangle.
pub(crate) fn factor(a: &Hermitian, l: &RawView) -> Result<Statuses> {
    factor_lower(a, l, true)
}

/// Like [`factor`], but what lies above the diagonal is left alone unless it `clears_upper`.
pub(super) fn factor_lower(a: &Hermitian, l: &RawView, clears_upper: bool) -> Result<Statuses> {
    if l.is_empty() {
        return Ok(Scaling::measure_final(l)?.statuses);
    }
    match fused_layout(l) {
        Some(layout) => fused(a, l, layout, clears_upper),
        None => blocked(a, l, clears_upper),
    }
}

/// The side of the smallest team that holds a matrix, and that of each thread's tile.
fn fused_layout(a: &RawView) -> Option<[usize; 2]> {
    let tuning = &a.device().tuning().direct;
    let sides = (0..=tuning.cholesky_side.ilog2()).map(|power| 1 << power);
    sides.map(|side| [side, a.rows.div_ceil(side)]).find(|&[side, tile]| {
        // A small team reads short runs of a column, so it takes only small matrices.
        let most_tile = tuning.most_tile.min(tuning.solitary_tile.max(2 * side));
        tile <= most_tile && tile * (tile + 1) / 2 * a.element.bytes() <= 4 * tuning.most_words
    })
}

fn fused(a: &Hermitian, l: &RawView, [side, tile]: [usize; 2], clears_upper: bool) -> Result<Statuses> {
    let statuses = Statuses::unwritten(l)?;
    let threads = l.device().tuning().direct.group_threads.max(side * side).max(l.device().capabilities().lanes);
    a.arguments(Kernel::new(&FUSED, l.device(), l.element))
        .constant("THREADS", threads)
        .constant("SIDE", side)
        .constant("TILE", tile)
        .flag("STAGES", is_worth_staging(l, side, threads * (tile + 1) * (tile + 2)))
        .view("l", l)
        .view("statuses", statuses.raw())
        .uint("order", l.rows)
        .uint("clears_upper", clears_upper.into())
        .multiply_adds([l.rows, l.rows, l.rows])
        .launch_packed(threads / (side * side), l.count)?;
    Ok(statuses)
}

fn blocked(a: &Hermitian, l: &RawView, clears_upper: bool) -> Result<Statuses> {
    const THREADS: usize = 128;
    let (device, tuning) = (l.device(), &l.device().tuning().direct);
    let (exponents, words) = (l.workspace_of(Element::U32, l.rows, 1)?, l.workspace_of(Element::U32, 3, 1)?);
    let (findings, failures) = (words.row_range(0..2), words.row_range(2..3));
    Kernel::new(&EXPONENTS, device, l.element)
        .constant("THREADS", THREADS)
        .view("a", a.view())
        .view("exponents", &exponents)
        .view("findings", &words)
        .uint("order", l.rows)
        .uint("words", words.rows)
        .launch_flat(l.rows.div_ceil(THREADS), l.count)?;

    let side = if l.element.bytes() > 8 { 16 } else { 32 };
    let tiles = l.rows.div_ceil(side);
    a.stored_in(a.view().column_major_if(a.view().order()))
        .arguments(Kernel::new(&START, device, l.element))
        .constant("THREADS", THREADS)
        .constant("SIDE", side)
        .view("l", &l.column_major_if(l.order()))
        .view("exponents", &exponents)
        .view("findings", &findings)
        .uint("order", l.rows)
        .uint("clears_upper", clears_upper.into())
        .uint("is_transposed", (l.order() == Order::RowMajor).into())
        .uint("is_crossed", (l.order() != a.view().order()).into())
        .launch_flat(tiles * (tiles + 1) / 2, l.count)?;

    let widening = usize::from(l.element == Element::F32 && l.count * l.rows <= tuning.cholesky_wide_rows);
    let blocks = l.workspace(l.rows, (tuning.cholesky_side * tuning.cholesky_panel_tile) << widening)?;
    Panels { l, blocks: &blocks, failures: &failures, below: tuning.cholesky_panel_below >> widening }.factor_all()?;

    let statuses = Statuses::unwritten(l)?;
    let strips = l.rows.div_ceil(shader_constant!("cholesky/finish", "ROWS"));
    Kernel::new(&FINISH, device, l.element)
        .view("l", l)
        .view("blocks", &blocks)
        .view("exponents", &exponents)
        .view("findings", &findings)
        .view("failures", &failures)
        .view("statuses", statuses.raw())
        .uint("order", l.rows)
        .uint("block_cols", blocks.cols)
        .uint("clears_upper", clears_upper.into())
        .launch_flat(strips * l.rows.div_ceil(shader_constant!("cholesky/finish", "SPAN")), l.count)?;
    Ok(statuses)
}

struct Panels<'a> {
    l: &'a RawView,
    /// The factored diagonal blocks, one under the other. It is as wide as a panel.
    blocks: &'a RawView,
    /// The status of each member's pivots.
    failures: &'a RawView,
    /// The rows under the diagonal block that a thread has a share of.
    below: usize,
}

impl Panels<'_> {
    /// Goes by wide strips of columns. Each may be factored while the one before it is still updating the rest.
    fn factor_all(&self) -> Result<()> {
        let tuning = &self.l.device().tuning().direct;
        let (order, width) = (self.l.rows, tuning.cholesky_strip);
        self.factor(0..width.min(order))?;
        chunks(width..order, width).try_for_each(|next| {
            let done = next.start - width..next.start;
            if !tuning.cholesky_looks_ahead {
                return self.update(done, next.start..order).and_then(|()| self.factor(next));
            }
            let look_ahead = || self.update(done.clone(), next.clone()).and_then(|()| self.factor(next.clone()));
            self.l.device().side_by_side(look_ahead, || self.update(done.clone(), next.end..order))
        })
    }

    /// Factors these columns, which those before them have updated. Halving them makes most products deep.
    fn factor(&self, cols: Range<usize>) -> Result<()> {
        if cols.len() <= self.blocks.cols {
            return self.factor_panel(cols);
        }
        let middle = cols.start + (cols.len() / 2).next_multiple_of(self.blocks.cols);
        self.factor(cols.start..middle)?;
        self.update(cols.start..middle, middle..cols.end)?;
        self.factor(middle..cols.end)
    }

    /// Eliminates with the `factored` columns in those `later`.
    fn update(&self, factored: Range<usize>, later: Range<usize>) -> Result<()> {
        let finished = self.l.block(later.start..self.l.rows, factored);
        Product::new(&finished, &finished.row_range(0..later.len()))
            .adjoint_right()
            .hermitian(Triangle::Lower)
            .subtract_from(&self.l.block(later.start..self.l.rows, later))
    }

    fn factor_panel(&self, cols: Range<usize>) -> Result<()> {
        let (tuning, panel) = (&self.l.device().tuning().direct, self.l.block(cols.start..self.l.rows, cols.clone()));
        let groups = (panel.rows - panel.cols).div_ceil(tuning.cholesky_side * self.below);
        Kernel::new(&PANEL, panel.device(), panel.element)
            .span(Span::Deep)
            .constant("SIDE", tuning.cholesky_side)
            .constant("TILE", self.blocks.cols / tuning.cholesky_side)
            .constant("BELOW", self.below)
            .view("panel", &panel)
            .view("block", &self.blocks.row_range(cols.clone()))
            .view("failures", self.failures)
            .uint("rows", panel.rows)
            .uint("cols", panel.cols)
            .uint("first_pivot", cols.start)
            .multiply_adds([panel.rows, panel.cols, panel.cols])
            .launch_row(groups.max(1), panel.count)
    }
}
