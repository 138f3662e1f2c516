//! Right-looking LU on two levels: panels update only their own block of columns, and blocks update the rest. Each block
//! is factored while the one before it is still updating.

use std::ops::Range;

use super::panel::Panels;
use crate::Result;
use crate::array::RawView;
use crate::blas::{Product, Substitution};
use crate::kernel::{Kernel, Shader, Span, shader};
use crate::ranges::chunks;
use crate::scalar::Element;
use crate::tuning::LARGEST_SUBSTITUTION;

static TRACE: Shader = shader!("lu/trace");
static INTERCHANGE: Shader = shader!("lu/interchange");

/// Overwrites `a`, whose columns are scaled to about 1, with its packed factors.
pub(super) fn factor(a: &RawView, pivots: &RawView) -> Result<()> {
    if a.is_empty() {
        return Ok(());
    }
    let (steps, tuning) = (pivots.rows, &a.device().tuning().direct);
    if steps <= tuning.lu_block {
        return factor_panels(a, pivots, 0..steps, a.cols);
    }
    let width = tuning.lu_block >> usize::from(a.count * steps <= tuning.lu_narrow_steps);
    let mut block = factor_block(a, pivots, 0..width)?;
    for next in chunks(width..steps, width) {
        let look_ahead = || {
            block.apply(a, 0..0, next.clone())?;
            factor_block(a, pivots, next.clone())
        };
        block = a.device().side_by_side(look_ahead, || block.apply(a, 0..block.cols.start, next.end..a.cols))?;
    }
    block.apply(a, 0..block.cols.start, steps..a.cols)
}

/// Factors these columns, which those before them have updated, and touches no others.
fn factor_block(a: &RawView, pivots: &RawView, cols: Range<usize>) -> Result<Eliminated> {
    factor_panels(a, pivots, cols.clone(), cols.end)?;
    let moves = a.workspace_of(Element::U32, cols.len(), 2)?;
    Kernel::new(&TRACE, a.device(), Element::U32)
        .constant("THREADS", LARGEST_SUBSTITUTION)
        .view("pivots", &pivots.row_range(cols.clone()))
        .view("moves", &moves)
        .uint("steps", cols.len())
        .uint("first_row", cols.start)
        .launch([1, 1], a.count)?;
    Ok(Eliminated { cols, moves })
}

/// Likewise, and eliminates in the columns after them up to `end`.
fn factor_panels(a: &RawView, pivots: &RawView, cols: Range<usize>, end: usize) -> Result<()> {
    let panels = Panels::of(a);
    chunks(cols.clone(), panels.width).try_for_each(|own| {
        let moves =
            panels.factor(&a.block(own.start..a.rows, own.clone()), &pivots.row_range(own.clone()), own.start)?;
        Eliminated { cols: own.clone(), moves }.apply(a, cols.start..own.start, own.end..end)
    })
}

/// Factored columns, with their interchanges in the form of `shaders/lu/moves.wgsl`.
struct Eliminated {
    cols: Range<usize>,
    moves: RawView,
}

impl Eliminated {
    /// Interchanges the rows of the columns `left` and `right`, and eliminates in the latter.
    fn apply(&self, a: &RawView, left: Range<usize>, right: Range<usize>) -> Result<()> {
        let (size, others) = (self.cols.len(), left.len() + right.len());
        let teams = Substitution::new([a.count, size, others], a);
        let [left_groups, right_groups] = [&left, &right].map(|cols| cols.len().div_ceil(teams.cols_a_group()));
        teams
            .kernel(&INTERCHANGE, a)
            .span(Span::Wide)
            .view("a", &a.row_range(self.cols.start..a.rows))
            .view("moves", &self.moves)
            .uint("factored", self.cols.start)
            .uint("left_start", left.start)
            .uint("left_end", left.end)
            .uint("left_groups", left_groups)
            .uint("right_start", right.start)
            .uint("right_end", right.end)
            .multiply_adds([size, size, others])
            .launch_flat(left_groups + right_groups, a.count)?;
        let below = self.cols.end..a.rows;
        Product::new(&a.block(below.clone(), self.cols.clone()), &a.block(self.cols.clone(), right.clone()))
            .subtract_from(&a.block(below, right))
    }
}
