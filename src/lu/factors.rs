//! The untyped factorization, and the jobs that choose between it and a fused kernel.

use super::blocked;
use super::fused::{self, Outputs};
use super::layout::Layout;
use crate::Result;
use crate::array::{RawView, Statuses, StridedCopy};
use crate::blas::condition::product_condition;
use crate::blas::factored::{Columns, Factored, Pivoted, Rescale, column_exponents, log_determinant};
use crate::blas::{Op, Triangle, Triangular};
use crate::kernel::{Kernel, Shader, shader};
use crate::qr::flag_singular;
use crate::scalar::Element;

static PERMUTATION: Shader = shader!("lu/permutation");

/// LAPACK's packed form of each member, with the columns of U scaled down.
pub(super) struct Factors {
    pub(super) packed: RawView,
    /// Row i was interchanged with row `pivots[i]`, for each i in turn.
    pub(super) pivots: RawView,
    /// By which the columns are scaled down.
    exponents: RawView,
    /// `NotFinite` or `Ok`.
    pub(super) statuses: Statuses,
}

/// A 1 × 1 of each for every member.
pub(super) struct RawDeterminant {
    pub(super) signs: RawView,
    pub(super) logarithms: RawView,
    pub(super) statuses: Statuses,
}

impl Factors {
    /// Leaves `a` alone.
    pub(super) fn new(a: &RawView) -> Result<Self> {
        let packed = a.workspace(a.rows, a.cols)?;
        let Some(layout) = Layout::fused(a, 0) else { return Self::blocked(a, packed) };
        let (pivots, exponents) = (pivots_for(a)?, a.workspace_of(Element::U32, a.cols, 1)?);
        let statuses = Statuses::unwritten(a)?;
        let outputs = Outputs { packed: &packed, pivots: &pivots, exponents: Some(&exponents), statuses: &statuses };
        fused::factor(layout, a, &outputs)?;
        Ok(Self { packed, pivots, exponents, statuses })
    }

    /// `packed` may be `a` itself.
    fn blocked(a: &RawView, packed: RawView) -> Result<Self> {
        let (pivots, statuses) = (pivots_for(a)?, Statuses::ok(a)?);
        let exponents = column_exponents(a, None, &statuses)?;
        Rescale::of(a, Columns::Down, &exponents).run(&packed)?;
        blocked::factor(&packed, &pivots)?;
        // An overflow in a column of U reaches its pivot, and measuring the pivots then raises the status.
        column_exponents(&packed.diagonal(), None, &statuses)?;
        Ok(Self { packed, pivots, exponents, statuses })
    }

    /// Writes the first min(m, n) columns of L.
    pub(super) fn l(&self, l: &RawView) -> Result<()> {
        StridedCopy::new(&self.packed.col_range(0..l.cols), l).unit_lower().poisoned(&self.statuses).run()
    }

    /// Writes the first min(m, n) rows of U.
    pub(super) fn u(&self, u: &RawView) -> Result<()> {
        StridedCopy::new(&self.packed.row_range(0..u.rows), u).upper().run()?;
        self.scale_up(u)
    }

    /// Turns the scaled U in `packed` into the true one, and poisons the members that failed.
    fn scale_up(&self, packed: &RawView) -> Result<()> {
        Rescale { statuses: Some(&self.statuses), ..Rescale::of(packed, Columns::UpperUp, &self.exponents) }.run(packed)
    }

    /// A square A, ready to be solved with.
    pub(super) fn factored(&self) -> Result<Factored> {
        Ok(Factored {
            exponents: Some(self.exponents.clone()),
            ..factored(&self.packed, &self.pivots, &self.statuses)?
        })
    }

    pub(super) fn determinant(&self) -> Result<RawDeterminant> {
        let signs = self.packed.workspace(1, 1)?;
        let pivoted = Pivoted { pivots: &self.pivots, exponents: &self.exponents, signs: &signs };
        let logarithms = log_determinant(&self.packed, Some(pivoted), &self.statuses)?;
        Ok(RawDeterminant { signs, logarithms, statuses: self.statuses.clone() })
    }

    /// Writes the reciprocal condition number of a square A, a real 1 × 1 for each member.
    pub(super) fn estimate_condition(&self, estimates: &RawView) -> Result<()> {
        // All columns get the scale of the first. Only a condition number past the range can make another overflow.
        let scaled = self.packed.workspace(self.packed.rows, self.packed.cols)?;
        let first = self.exponents.row_range(0..self.exponents.rows.min(1));
        Rescale { rows: Some(&first), ..Rescale::of(&self.packed, Columns::UpperUp, &self.exponents) }.run(&scaled)?;
        let triangles = [&Triangular::unit_lower(&scaled), &Triangular::new(&scaled, Triangle::Upper)];
        product_condition(&scaled, triangles, estimates)?;
        estimates.poison(&self.statuses)
    }
}

fn pivots_for(a: &RawView) -> Result<RawView> {
    a.workspace_of(Element::U32, a.rows.min(a.cols), 1)
}

/// Overwrites `a` with its packed factors, or with NaN if it is not finite, and returns the pivots.
pub(super) fn factor_in_place(a: &RawView) -> Result<(RawView, Statuses)> {
    let Some(layout) = Layout::fused(a, 0) else {
        let factors = Factors::blocked(a, a.clone())?;
        factors.scale_up(a)?;
        return Ok((factors.pivots, factors.statuses));
    };
    let (pivots, statuses) = (pivots_for(a)?, Statuses::unwritten(a)?);
    let outputs = Outputs { packed: a, pivots: &pivots, exponents: None, statuses: &statuses };
    fused::factor(layout, a, &outputs)?;
    Ok((pivots, statuses))
}

/// A square A from its packed form, with the `given` statuses raised to `Singular` where U has a zero on its diagonal.
pub(super) fn factored(packed: &RawView, pivots: &RawView, given: &Statuses) -> Result<Factored> {
    let statuses = Statuses::unwritten(packed)?;
    StridedCopy::new(given.raw(), statuses.raw()).run()?;
    flag_singular(packed, &statuses)?;
    Ok(Factored {
        lower: Triangular::unit_lower(packed),
        upper: Triangular::new(packed, Triangle::Upper),
        permutation: Some(permutation(pivots, packed.rows)?),
        exponents: None,
        statuses,
    })
}

/// The p for which A\[p\] is A after these interchanges, which are all under `rows`.
pub(super) fn permutation(pivots: &RawView, rows: usize) -> Result<RawView> {
    const THREADS: usize = 64;
    let (permutation, members_a_group) = (pivots.workspace(rows, 1)?, THREADS.checked_div(rows).unwrap_or(0));
    let kernel = Kernel::new(&PERMUTATION, pivots.device(), Element::U32)
        .constant("THREADS", THREADS)
        .view("pivots", pivots)
        .view("permutation", &permutation)
        .uint("rows", rows)
        .uint("steps", pivots.rows)
        .uint("members_a_group", members_a_group)
        .multiply_adds([4, rows, pivots.rows]);
    match members_a_group {
        0 => kernel.launch_flat(rows.div_ceil(THREADS), pivots.count),
        _ => kernel.launch_packed(members_a_group, pivots.count),
    }?;
    Ok(permutation)
}

/// Writes the X of A·X = B for a square A, where no B stands for the identity. One A may serve a batch of B.
pub(crate) fn solve(a: &RawView, b: Option<&RawView>, x: &RawView) -> Result<Statuses> {
    // Each member of B would factor a shared A again, which only a tiny one is worth.
    let is_worth_fusing = a.count == x.count || a.rows <= a.device().tuning().direct.solitary_tile;
    if let Some(layout) = Layout::fused(a, x.cols).filter(|_| is_worth_fusing && x.cols > 0) {
        return fused::solve(layout, a, b, x);
    }
    let factored = Factors::new(a)?.factored()?;
    match b {
        Some(b) => factored.solve(Op::None, b, x),
        None => factored.invert(x),
    }
}

pub(super) fn determinant(a: &RawView) -> Result<RawDeterminant> {
    match Layout::fused(a, 0) {
        Some(layout) => fused::determinant(layout, a),
        None => Factors::new(a)?.determinant(),
    }
}
