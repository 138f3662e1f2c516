//! What Cholesky and LU share: a square matrix that is held as A\[p\] = L·U·S, with triangles L and U, a permutation p
//! of the rows and a diagonal S of powers of two.

mod determinant;
mod rescale;
#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;

pub(crate) use determinant::{Pivoted, log_determinant};
pub(crate) use rescale::{Columns, Rescale, column_exponents};

use super::{Op, Product, Triangular};
use crate::array::{RawView, Statuses, StridedCopy};
use crate::{Error, Result};

/// The factors of each member. Those of one matrix serve a whole batch of right-hand sides.
pub(crate) struct Factored {
    pub(crate) lower: Triangular,
    pub(crate) upper: Triangular,
    /// p, as a u32 vector.
    pub(crate) permutation: Option<RawView>,
    /// Those of S.
    pub(crate) exponents: Option<RawView>,
    /// The members that are not `Ok` cannot be solved with.
    pub(crate) statuses: Statuses,
}

impl Factored {
    /// Writes the X of op(A)·X = B. `x` may be `b`.
    pub(crate) fn solve(&self, op: Op, b: &RawView, x: &RawView) -> Result<Statuses> {
        let statuses = self.statuses_for(b)?;
        // S and p are undone on the way in or on the way out, each in the opposite place if A is transposed.
        let (permutation, exponents) = (self.permutation.as_ref(), self.exponents.as_ref());
        let ([gather, rows_in], [scatter, rows_out]) = match op {
            Op::None => ([permutation, None], [None, exponents]),
            _ => ([None, exponents], [permutation, None]),
        };
        let needs_room = scatter.is_some() || (gather.is_some() && Arc::ptr_eq(&b.buffer, &x.buffer));
        let y = if needs_room { b.workspace(b.rows, b.cols)? } else { x.clone() };
        let sizes = column_exponents(b, rows_in, &statuses)?;
        Rescale { gather, rows: rows_in, ..Rescale::of(b, Columns::ExcessDown, &sizes) }.run(&y)?;
        self.substitute(op, &y)?;
        Rescale { scatter, rows: rows_out, statuses: Some(&statuses), ..Rescale::of(&y, Columns::ExcessUp, &sizes) }
            .run(x)?;
        Ok(statuses)
    }

    /// Like [`solve`](Self::solve), and then adds the solution for the residual B − A·X to X, `steps` times over.
    pub(crate) fn solve_refined(&self, a: &RawView, b: &RawView, steps: usize, x: &RawView) -> Result<Statuses> {
        // All happens at a moderate scale of B, where the residual neither overflows nor underflows.
        let (statuses, residual) = (self.statuses_for(b)?, b.workspace(b.rows, b.cols)?);
        let sizes = column_exponents(b, None, &statuses)?;
        x.fill(0.0)?;
        for step in 0..=steps {
            Rescale::of(b, Columns::ExcessDown, &sizes).run(&residual)?;
            if step > 0 {
                Product::new(a, x).subtract_from(&residual)?;
            }
            statuses.raise_to(&self.solve(Op::None, &residual, &residual)?)?;
            Rescale { source: Some(&residual), adds: true, ..Rescale::default() }.run(x)?;
        }
        Rescale { statuses: Some(&statuses), ..Rescale::of(x, Columns::ExcessUp, &sizes) }.run(x)?;
        Ok(statuses)
    }

    /// Writes A⁻¹, as the solution for the identity.
    pub(crate) fn invert(self, x: &RawView) -> Result<Statuses> {
        Rescale { gather: self.permutation.as_ref(), ..Rescale::default() }.run(x)?;
        self.substitute(Op::None, x)?;
        let (rows, statuses) = (self.exponents.as_ref(), Some(&self.statuses));
        Rescale { source: Some(x), rows, statuses, ..Rescale::default() }.run(x)?;
        Ok(self.statuses)
    }

    /// X ← op(L·U)⁻¹·X.
    fn substitute(&self, op: Op, x: &RawView) -> Result<()> {
        let triangles = if op == Op::None { [&self.lower, &self.upper] } else { [&self.upper, &self.lower] };
        triangles.into_iter().try_for_each(|triangle| triangle.with(op).solve(x))
    }

    /// A copy of the factors' statuses for each member of `b`.
    fn statuses_for(&self, b: &RawView) -> Result<Statuses> {
        let statuses = Statuses::unwritten(b)?;
        StridedCopy::new(self.statuses.raw(), statuses.raw()).run()?;
        Ok(statuses)
    }
}

/// Refuses an `a` that is not square, and a `b` that is no right-hand side for it.
pub(crate) fn require_system(routine: &'static str, a: &RawView, b: &RawView) -> Result<()> {
    a.require_same_device(routine, &[b])?;
    a.require_square(routine, "A")?;
    if b.rows == a.rows && (a.count == 1 || a.count == b.count) {
        return Ok(());
    }
    Err(Error::shape(routine, format!("A is {a}, so B needs {} rows for each member, but is {b}", a.rows)))
}

/// Whether a fused kernel, of whose threads `side` are neighbours in a column of `a`, should go through so many entries of
/// `shaders/blas/factored/stage.wgsl`.
pub(crate) fn is_worth_staging(a: &RawView, side: usize, entries: usize) -> bool {
    let spare = a.device().capabilities().workgroup_bytes * 3 / 4;
    side * a.element.bytes() < a.device().tuning().direct.shortest_run && entries * a.element.bytes() <= spare
}
