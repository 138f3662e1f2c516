//! Whole jobs on small matrices, each in one launch with all entries in registers.

use super::factors::RawDeterminant;
use super::layout::Layout;
use crate::Result;
use crate::array::{RawView, Statuses};
use crate::kernel::{Shader, shader};

static FACTOR: Shader = shader!("lu/factor");
static SOLVE: Shader = shader!("lu/solve");
static DETERMINANT: Shader = shader!("lu/determinant");

/// Where [`factor`] writes.
pub(super) struct Outputs<'a> {
    /// It may be A itself.
    pub(super) packed: &'a RawView,
    pub(super) pivots: &'a RawView,
    /// If there are any, U is left with its columns scaled down by them.
    pub(super) exponents: Option<&'a RawView>,
    pub(super) statuses: &'a Statuses,
}

/// A member that is not finite becomes NaN.
pub(super) fn factor(layout: Layout, a: &RawView, outputs: &Outputs<'_>) -> Result<()> {
    layout
        .kernel(&FACTOR, a)
        .view("a", a)
        .view("packed", outputs.packed)
        .view("pivots", outputs.pivots)
        .optional_view("col_words", outputs.exponents)
        .view("statuses", outputs.statuses.raw())
        .uint("rows", a.rows)
        .flag("STAYS_SCALED", outputs.exponents.is_some())
        .flag("STAGES", layout.stages(a))
        .launch_packed(layout.members_a_workgroup(), a.count)
}

/// Writes the X of A·X = B, where no B stands for the identity.
pub(super) fn solve(layout: Layout, a: &RawView, b: Option<&RawView>, x: &RawView) -> Result<Statuses> {
    let statuses = Statuses::unwritten(x)?;
    layout
        .kernel(&SOLVE, a)
        .view("a", a)
        .flag("STAGES", layout.stages(a))
        .optional_view("b", b)
        .view("x", x)
        .view("statuses", statuses.raw())
        .uint("rows", a.rows)
        .uint("sides", x.cols)
        .uint("has_b", b.is_some().into())
        .launch_packed(layout.members_a_workgroup(), x.count)?;
    Ok(statuses)
}

pub(super) fn determinant(layout: Layout, a: &RawView) -> Result<RawDeterminant> {
    let (signs, logarithms) = (a.workspace(1, 1)?, a.workspace_of(a.element.real(), 1, 1)?);
    let statuses = Statuses::unwritten(a)?;
    layout
        .kernel(&DETERMINANT, a)
        .view("a", a)
        .view("signs", &signs)
        .view("logarithms", &logarithms)
        .view("statuses", statuses.raw())
        .uint("rows", a.rows)
        .launch_packed(layout.members_a_workgroup(), a.count)?;
    Ok(RawDeterminant { signs, logarithms, statuses })
}
