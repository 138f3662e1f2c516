//! From A and B to a scaled problem and back.
//!
//! Wide A is factored as T = Aᵀ, which needs no copy. Then A·X = B is Tᴴ·conj(X) = conj(B).

use super::scaled::{Findings, Part, Scaled, Solver};
use super::sub_batches::{in_sub_batches, sub_batch_size, svd_entries};
use crate::Result;
use crate::array::{Order, RawView, Scaling, Statuses, StridedCopy, binding_limit, unscale_solution};
use crate::blas::condition;
use crate::blas::runs::norms;
use crate::qr::fused::{self, Reduced};
use crate::qr::solution_for;
use crate::ranges::chunks;
use crate::scalar::Element;

pub(super) struct Solved {
    pub(super) x: RawView,
    /// A workspace with one column for each member, and an entry for each right-hand side.
    pub(super) residual_norms: RawView,
    pub(super) findings: Findings,
    pub(super) full_rank: usize,
    pub(super) statuses: Statuses,
}

impl Solved {
    fn arrays(&self) -> Vec<&RawView> {
        let found = self.findings.ranks.iter().chain(&self.findings.reciprocal_conditions);
        [&self.x, &self.residual_norms, self.statuses.raw()].into_iter().chain(found).collect()
    }
}

pub(super) fn solve(a: &RawView, b: &RawView, solver: Solver) -> Result<Solved> {
    let (given, k) = (b.rows * (a.cols + b.cols), a.rows.min(a.cols));
    let solver_entries = match solver {
        Solver::Svd { .. } => svd_entries(a),
        Solver::Substitution { estimates_condition } => {
            usize::from(estimates_condition) * condition::workspace_entries(k)
        }
    };
    let needed = given + k * (1 + b.cols) + solver_entries;
    if sub_batch_size(a, given, needed) >= a.count {
        return solve_at_once(a, b, solver);
    }

    // A sub-batch's results are workspace too.
    let step = sub_batch_size(a, given, needed + (a.cols + 1) * b.cols);
    let (x, norms) = (solution_for(b, a.cols)?, b.workspace_of(b.element.real(), b.cols, 1)?);
    let (statuses, mut findings) = (Statuses::unwritten(a)?, Findings::default());
    match solver {
        Solver::Svd { .. } => findings.ranks = Some(a.workspace_of(Element::U32, 1, 1)?),
        Solver::Substitution { estimates_condition: true } => {
            findings.reciprocal_conditions = Some(a.workspace_of(a.element.real(), 1, 1)?);
        }
        Solver::Substitution { estimates_condition: false } => {}
    }
    let whole = Solved { x, residual_norms: norms, findings, full_rank: k, statuses };
    in_sub_batches(step, &whole.arrays(), |members| {
        let part = solve_at_once(&a.members(members.clone()), &b.members(members), solver)?;
        Ok(part.arrays().into_iter().cloned().collect())
    })?;
    Ok(whole)
}

fn solve_at_once(a: &RawView, b: &RawView, solver: Solver) -> Result<Solved> {
    let (is_wide, k) = (a.rows < a.cols, a.rows.min(a.cols));
    let (factors, sides, b_scaling) = match fused::reduce(a, b)? {
        Some(Reduced { factors, side, side_scaling }) => (Some(factors), side, side_scaling),
        None => {
            let scaling = if a.is_empty() { Scaling::measure_final(b) } else { Scaling::measure(b) }?;
            let sides = b.workspace(b.rows, b.cols)?;
            StridedCopy::new(b, &sides).scaled_down(&scaling).conjugated(is_wide).run()?;
            (None, sides, scaling)
        }
    };
    let (x, statuses) = (solution_for(b, a.cols)?, b_scaling.statuses.clone());
    let upright = &if is_wide { a.transposed() } else { a.clone() };
    let (a_scaling, findings) = if a.count == b.count {
        let parts = &[Part { sides: sides.clone(), x: x.clone() }];
        let problem = Scaled { upright, adjoint: is_wide, parts, statuses: &statuses };
        match factors {
            Some(factors) => (factors.scaling().clone(), problem.solve_with_r(&factors, solver)?),
            None => problem.solve(solver)?,
        }
    } else {
        let (parts, of_a) = (&side_by_side(&sides, &x), &Statuses::ok(a)?);
        let (scaling, findings) = Scaled { upright, adjoint: is_wide, parts, statuses: of_a }.solve(solver)?;
        statuses.raise_to(of_a)?;
        (scaling, findings.for_each_of(&statuses)?)
    };
    unscale_solution(&x, &a_scaling, Some(&b_scaling), is_wide, &statuses)?;
    let misfit = sides.row_range(if findings.ranks.is_some() { 0 } else { k }..b.rows);
    let residual_norms = unscaled_norms(&misfit, &b_scaling, &statuses)?;
    Ok(Solved { x, residual_norms, findings, full_rank: k, statuses })
}

/// The members of two workspaces as the columns of single matrices, as few as the bindings allow.
fn side_by_side(sides: &RawView, x: &RawView) -> Vec<Part> {
    // Half a binding leaves room for aligning it, and for the padded rows of the SVD.
    let entries = binding_limit(x.device(), x.element) as usize / 2 / x.element.bytes();
    let step = entries.checked_div(sides.rows.max(x.rows).max(1) * x.cols).unwrap_or(usize::MAX).max(1);
    let part = |members: std::ops::Range<usize>| {
        let join = |batch: &RawView| {
            batch.members(members.clone()).reshaped([1, batch.rows, members.len() * batch.cols], Order::ColumnMajor)
        };
        Part { sides: join(sides), x: join(x) }
    };
    if x.count == 0 { vec![part(0..0)] } else { chunks(0..x.count, step).map(part).collect() }
}

/// Of all the columns of some rows of a workspace.
fn unscaled_norms(misfit: &RawView, scaling: &Scaling, statuses: &Statuses) -> Result<RawView> {
    let by_member = misfit.workspace_of(misfit.element.real(), misfit.cols, 1)?;
    let all = by_member.flattened();
    if misfit.rows == 0 {
        all.fill(0.0)?;
    } else {
        norms(&misfit.cols_as_members(), &all.entries_as_members())?;
    }
    StridedCopy::new(&by_member, &by_member).scaled_up(scaling).poisoned(statuses).run()?;
    Ok(by_member)
}
