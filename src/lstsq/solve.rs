//! From A and B to a triangular problem and back.
//!
//! Wide A is factored as Aᵀ = Q·R, which needs no copy. Then conj(A) = Rᴴ·Qᴴ, and the shortest solution is
//! conj(X) = Q·[Y; 0] with Rᴴ·Y = conj(B).

use super::pseudoinverse;
use crate::Result;
use crate::array::{RawView, Scaling, Statuses, Transfer, unscale_solution};
use crate::blas::runs::norms;
use crate::blas::{Triangle, Triangular};
use crate::qr::{Factors, flag_singular};
use crate::scalar::Element;
use crate::svd::jacobi::fused_fits;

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
    let (size, k) = (a.rows * a.cols, a.rows.min(a.cols));
    let squares = if fused_fits(&a.block(0..k, 0..k)) { 3 } else { 9 };
    let room = 2 * a.len() + a.device().tuning().lstsq_spare_bytes / a.element.bytes();
    let most_members = (room / (size + squares * k * k).max(1)).max(1);
    if rcond.is_none() || a.is_empty() || a.count <= most_members {
        return solve_at_once(a, b, rcond);
    }

    // R and its SVD are several times a square A, so the members take turns.
    let (x, norms) = (b.workspace(a.cols, b.cols)?, b.workspace_of(b.element.real(), b.cols, 1)?);
    let (ranks, statuses) = (a.workspace_of(Element::U32, 1, 1)?, Statuses::unwritten(a)?);
    for first in (0..a.count).step_by(most_members) {
        let members = first..a.count.min(first + most_members);
        let part = solve_at_once(&a.members(members.clone()), &b.members(members.clone()), rcond)?;
        let results = [(&part.x, &x), (&part.residual_norms, &norms), (part.statuses.raw(), statuses.raw())];
        for (source, whole) in results.into_iter().chain(part.ranks.as_ref().zip(Some(&ranks))) {
            Transfer::new(source, &whole.members(members.clone())).run()?;
        }
    }
    Ok(Solved { x, residual_norms: norms, ranks: Some(ranks), full_rank: k, statuses })
}

fn solve_at_once(a: &RawView, b: &RawView, rcond: Option<f64>) -> Result<Solved> {
    let (is_wide, k) = (a.rows < a.cols, a.rows.min(a.cols));
    let factors = Factors::new(&if is_wide { a.transposed() } else { a.clone() })?;
    let (sides, b_scaling) = (b.workspace(b.rows, b.cols)?, Scaling::measure(b)?);
    let statuses = b_scaling.statuses.clone();
    statuses.raise_to(&factors.scaling().statuses)?;
    Transfer::new(b, &sides).scaled_down(&b_scaling).conjugated(is_wide).run()?;
    if !is_wide {
        factors.apply(true, &sides)?;
    }

    let (r, x) = (a.workspace(k, k)?, b.workspace(a.cols, b.cols)?);
    factors.scaled_r(&r)?;
    if is_wide {
        x.fill(0.0)?;
    }
    let (reduced_sides, y) = (sides.row_range(0..k), x.row_range(0..k));
    let (ranks, misfit) = match rcond.filter(|_| k > 0) {
        Some(rcond) => {
            if is_wide {
                Transfer::new(&r, &r).conjugated(true).run()?;
            }
            let square = if is_wide { r.transposed() } else { r };
            let (ranks, svd_statuses) = pseudoinverse::apply(&square, rcond, &reduced_sides, &y)?;
            statuses.raise_to(&svd_statuses)?;
            (Some(ranks), sides)
        }
        None => {
            flag_singular(&r, &statuses)?;
            Transfer::new(&reduced_sides, &y).run()?;
            let triangle = Triangular::new(&r, Triangle::Upper);
            if is_wide { triangle.adjoint() } else { triangle }.solve(&y)?;
            (None, sides.row_range(k..b.rows))
        }
    };
    if is_wide {
        factors.apply(false, &x)?;
    }
    unscale_solution(&x, factors.scaling(), Some(&b_scaling), is_wide, &statuses)?;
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
