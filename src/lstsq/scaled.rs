//! The choice of a path for a problem whose right-hand sides are scaled down.

use super::invert::{apply_explicit, apply_implicit};
use crate::Result;
use crate::array::{RawView, Scaling, Statuses, StridedCopy};
use crate::qr::Factors;
use crate::svd::{ImplicitSvd, fuses, is_tall};

/// How the square problem that QR leaves is solved.
#[derive(Clone, Copy)]
pub(super) enum Solver {
    Svd { rcond: f64 },
    Substitution { estimates_condition: bool },
}

/// What a solver finds out about each matrix, as a 1 × 1 for each.
#[derive(Default)]
pub(super) struct Findings {
    /// In u32. Without them the rank is taken to be full.
    pub(super) ranks: Option<RawView>,
    pub(super) reciprocal_conditions: Option<RawView>,
}

impl Findings {
    /// Those about one matrix, for each of the problems that it serves.
    pub(super) fn for_each_of(self, statuses: &Statuses) -> Result<Self> {
        let repeated = |estimate: RawView| {
            let estimates = statuses.raw().workspace_of(estimate.element, 1, 1)?;
            StridedCopy::new(&estimate, &estimates).poisoned(statuses).run().map(|()| estimates)
        };
        Ok(Self {
            ranks: self.ranks.map(|rank| rank.broadcast(statuses.raw().count)),
            reciprocal_conditions: self.reciprocal_conditions.map(repeated).transpose()?,
        })
    }
}

/// min ‖T·X − B‖, or min ‖Tᴴ·X − B‖ if `adjoint`, for a T that is not wide.
pub(super) struct Scaled<'a> {
    pub(super) upright: &'a RawView,
    pub(super) adjoint: bool,
    /// At least one. There are several where the right-hand sides of one T do not fit one binding.
    pub(super) parts: &'a [Part],
    pub(super) statuses: &'a Statuses,
}

/// Some columns of B and of X.
pub(super) struct Part {
    /// B. It is left with the coordinates of the residual: in all its rows after an SVD, and else in those below the
    /// first k, for k columns of T. It may be the first rows of `x`.
    pub(super) sides: RawView,
    pub(super) x: RawView,
}

impl Scaled<'_> {
    /// Solves for T scaled down, and returns that scaling.
    pub(super) fn solve(&self, solver: Solver) -> Result<(Scaling, Findings)> {
        let &Self { upright, adjoint, parts, statuses } = self;
        let is_implicit = !is_tall(upright) && upright.cols > 0 && !fuses(&upright.row_range(0..upright.cols));
        if let (Solver::Svd { rcond }, true) = (solver, is_implicit) {
            let scaling = Scaling::measure(upright)?;
            statuses.raise_to(&scaling.statuses)?;
            let write = |work: &RawView| StridedCopy::new(upright, work).scaled_down(&scaling).run();
            let ranks = apply_implicit(&ImplicitSvd::new(upright, write, statuses)?, rcond, self)?;
            return Ok((scaling, Findings { ranks: Some(ranks), ..Findings::default() }));
        }

        let factors = Factors::new(upright)?;
        statuses.raise_to(&factors.scaling().statuses)?;
        if !adjoint {
            parts.iter().try_for_each(|part| factors.apply(true, &part.sides))?;
        }
        let findings = self.solve_with_r(&factors, solver)?;
        if adjoint {
            for Part { x, .. } in parts {
                x.row_range(upright.cols..x.rows).fill(0.0)?;
                factors.apply(false, x)?;
            }
        }
        Ok((factors.scaling().clone(), findings))
    }

    /// Solves the square problem that the first rows of the parts make with the R of T.
    pub(super) fn solve_with_r(&self, factors: &Factors, solver: Solver) -> Result<Findings> {
        let &Self { upright, adjoint, parts, statuses } = self;
        let k = upright.cols;
        let square = upright.row_range(0..k);
        let top = |part: &Part| Part { sides: part.sides.row_range(0..k), x: part.x.row_range(0..k) };
        let tops = Vec::from_iter(parts.iter().map(top));
        let reduced = Scaled { upright: &square, parts: &tops, ..*self };
        let ranks = match solver {
            Solver::Svd { rcond } if k > 0 && fuses(&square) => {
                Some(apply_explicit(rcond, &Scaled { upright: &factors.square_r()?, ..reduced })?)
            }
            Solver::Svd { rcond } if k > 0 => {
                let svd = ImplicitSvd::new(&square, |work| factors.scaled_r(work), statuses)?;
                Some(apply_implicit(&svd, rcond, &reduced)?)
            }
            _ => {
                let triangle = factors.triangle(statuses)?;
                let triangle = if adjoint { triangle.adjoint() } else { triangle };
                for Part { sides, x } in &tops {
                    StridedCopy::new(sides, x).run()?;
                    triangle.solve(x)?;
                }
                None
            }
        };
        let mut findings = Findings { ranks, ..Findings::default() };
        if matches!(solver, Solver::Substitution { estimates_condition: true }) {
            let estimates =
                findings.reciprocal_conditions.insert(upright.workspace_of(upright.element.real(), 1, 1)?);
            factors.estimate_condition(estimates)?;
            estimates.poison(statuses)?;
        }
        Ok(findings)
    }
}
