//! From A and B to a scaled problem and back.
//!
//! Wide A is factored as T = Aᵀ, which needs no copy. Then A·X = B is Tᴴ·conj(X) = conj(B).

use super::scaled::Scaled;
use super::turns::{members_a_turn, svd_entries, take_turns};
use crate::Result;
use crate::array::{RawView, Scaling, Statuses, Transfer, unscale_solution};
use crate::blas::runs::norms;
use crate::scalar::Element;

pub(super) struct Solved {
    pub(super) x: RawView,
    /// A workspace with one column for each member, and an entry for each right-hand side.
    pub(super) residual_norms: RawView,
    pub(super) ranks: Option<RawView>,
    pub(super) full_rank: usize,
    pub(super) statuses: Statuses,
}

/// Through the SVD if there is an `rcond`, and else by substitution.
pub(super) fn solve(a: &RawView, b: &RawView, rcond: Option<f64>) -> Result<Solved> {
    let (given, k) = (b.rows * (a.cols + b.cols), a.rows.min(a.cols));
    let needed = given + k * (1 + b.cols) + if rcond.is_some() { svd_entries(a) } else { 0 };
    if members_a_turn(a, given, needed) >= a.count {
        return solve_at_once(a, b, rcond);
    }

    // A turn's results are workspace too.
    let step = members_a_turn(a, given, needed + (a.cols + 1) * b.cols);
    let (x, norms) = (b.workspace(a.cols, b.cols)?, b.workspace_of(b.element.real(), b.cols, 1)?);
    let (ranks, statuses) = (a.workspace_of(Element::U32, 1, 1)?, Statuses::unwritten(a)?);
    take_turns(step, &[&x, &norms, statuses.raw(), &ranks], |members| {
        let part = solve_at_once(&a.members(members.clone()), &b.members(members), rcond)?;
        Ok([part.x, part.residual_norms, part.statuses.raw().clone()].into_iter().chain(part.ranks).collect())
    })?;
    Ok(Solved { x, residual_norms: norms, ranks: rcond.map(|_| ranks), full_rank: k, statuses })
}

fn solve_at_once(a: &RawView, b: &RawView, rcond: Option<f64>) -> Result<Solved> {
    let (is_wide, k) = (a.rows < a.cols, a.rows.min(a.cols));
    let (sides, b_scaling) = (b.workspace(b.rows, b.cols)?, Scaling::measure(b)?);
    Transfer::new(b, &sides).scaled_down(&b_scaling).conjugated(is_wide).run()?;
    let (x, statuses) = (b.workspace(a.cols, b.cols)?, b_scaling.statuses.clone());
    let upright = &if is_wide { a.transposed() } else { a.clone() };
    let problem = Scaled { upright, adjoint: is_wide, sides: &sides, x: &x, statuses: &statuses };
    let (a_scaling, ranks) = problem.solve(rcond)?;
    unscale_solution(&x, &a_scaling, Some(&b_scaling), is_wide, &statuses)?;
    let misfit = sides.row_range(if ranks.is_some() { 0 } else { k }..b.rows);
    let residual_norms = unscaled_norms(&misfit, &b_scaling, &statuses)?;
    Ok(Solved { x, residual_norms, ranks, full_rank: k, statuses })
}

/// Of all the columns of some rows of a workspace.
fn unscaled_norms(misfit: &RawView, scaling: &Scaling, statuses: &Statuses) -> Result<RawView> {
    let by_member = misfit.workspace_of(misfit.element.real(), misfit.cols, 1)?;
    let total = by_member.len();
    let all = RawView { count: 1, rows: total, ..by_member.clone() };
    if misfit.rows == 0 {
        all.fill(0.0)?;
    } else {
        let columns = RawView { count: total, cols: 1, batch_stride: misfit.col_stride, ..misfit.clone() };
        norms(&columns, &all.entries_as_members())?;
    }
    Transfer::new(&by_member, &by_member).scaled_up(scaling).poisoned(statuses).run()?;
    Ok(by_member)
}
