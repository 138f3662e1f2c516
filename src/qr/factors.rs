//! The untyped factorization under [`Qr`](super::Qr), least squares and the SVD of tall matrices.

use super::unitary::Unitary;
use super::{blocked, fused};
use crate::Result;
use crate::array::{RawView, Scaling, Statuses, StridedCopy, launch_elementwise, unscale_solution};
use crate::blas::condition::triangle_condition;
use crate::blas::{Op, Side, Triangle, Triangular};
use crate::kernel::{Kernel, Shader, shader};

static SINGULAR: Shader = shader!("qr/singular");

/// LAPACK's packed form of each member, scaled down. A member that is not finite counts as zeros.
pub(crate) struct Factors {
    pub(crate) packed: RawView,
    pub(crate) tau: RawView,
    pub(super) scaling: Scaling,
}

impl Factors {
    /// Leaves `a` alone.
    pub(crate) fn new(a: &RawView) -> Result<Self> {
        Self::into_workspace(a, a.workspace(a.rows, a.cols)?)
    }

    /// `packed` is column-major, and may be `a` itself.
    pub(crate) fn into_workspace(a: &RawView, packed: RawView) -> Result<Self> {
        let tau = a.workspace(a.rows.min(a.cols), 1)?;
        if fused::fits(a) {
            return Ok(Self { scaling: fused::factor(a, &packed, &tau)?, packed, tau });
        }
        let scaling = Scaling::measure_final(a)?;
        blocked::factor_scaled(a, &scaling, &packed, &tau)?;
        Ok(Self { packed, tau, scaling })
    }

    /// The factors of an upper trapezoid that is not tall, whose Q needs no reflectors.
    pub(crate) fn of_trapezoid(r: &RawView) -> Result<Self> {
        let (packed, scaling) = (r.workspace(r.rows, r.cols)?, Scaling::measure_final(r)?);
        StridedCopy::new(r, &packed).scaled_down(&scaling).run()?;
        Ok(Self { packed, tau: r.workspace(0, 1)?, scaling })
    }

    pub(crate) fn scaling(&self) -> &Scaling {
        &self.scaling
    }

    /// Writes the leading rows of the scaled matrix's R, as many as `destination` has.
    pub(crate) fn scaled_r(&self, destination: &RawView) -> Result<()> {
        StridedCopy::new(&self.packed.row_range(0..destination.rows), destination).upper().run()
    }

    /// The scaled R of a matrix that is not wide, only to be read.
    pub(crate) fn square_r(&self) -> Result<RawView> {
        if self.tau.rows == 0 {
            return Ok(self.packed.clone());
        }
        let r = self.packed.workspace(self.packed.cols, self.packed.cols)?;
        self.scaled_r(&r).map(|()| r)
    }

    /// Like [`scaled_r`](Self::scaled_r), for the matrix as it was given; NaN if that was not finite.
    pub(crate) fn r(&self, destination: &RawView) -> Result<()> {
        let source = self.packed.row_range(0..destination.rows);
        StridedCopy::new(&source, destination).upper().scaled_up(&self.scaling).poisoned(&self.scaling.statuses).run()
    }

    /// C ← Q·C or Qᴴ·C.
    pub(crate) fn apply(&self, adjoint: bool, c: &RawView) -> Result<()> {
        self.unitary().multiply(Side::Left, if adjoint { Op::Adjoint } else { Op::None }, c)
    }

    /// `destination` ← Q·\[top; 0\]. `top` has at least min(m, n) rows.
    pub(crate) fn expand(&self, top: &RawView, destination: &RawView) -> Result<()> {
        self.unitary().expand(top, destination)
    }

    /// Writes the leading columns of Q.
    pub(crate) fn form(&self, q: &RawView) -> Result<()> {
        self.unitary().form(q)
    }

    fn unitary(&self) -> Unitary<'_> {
        Unitary { packed: &self.packed, tau: &self.tau }
    }

    /// Qᴴ·B for B scaled down, and the scaling.
    pub(crate) fn project(&self, b: &RawView) -> Result<(RawView, Scaling)> {
        let (projected, scaling) = (b.workspace(b.rows, b.cols)?, Scaling::measure(b)?);
        StridedCopy::new(b, &projected).scaled_down(&scaling).run()?;
        self.apply(true, &projected)?;
        Ok((projected, scaling))
    }

    /// Writes the X that minimises |A·X − B|, of least norm if A is wide. A must have full rank.
    pub(crate) fn solve(&self, b: &RawView, x: &RawView) -> Result<Statuses> {
        self.solve_projected(self.project(b)?, x)
    }

    /// Like [`solve`](Self::solve), from what [`project`](Self::project) gives.
    pub(crate) fn solve_projected(&self, (projected, scaling): (RawView, Scaling), x: &RawView) -> Result<Statuses> {
        let (rows, cols) = (self.packed.rows, self.packed.cols);
        scaling.statuses.raise_to(&self.scaling.statuses)?;
        let solution = if rows >= cols {
            self.triangle(&scaling.statuses)?.solve(&projected.row_range(0..cols))?;
            projected.row_range(0..cols)
        } else {
            // With Rᴴ = Z·[S; 0], the shortest X with R·X = Y is Z·[S⁻ᴴ·Y; 0].
            let (second, solution) = (self.of_adjoint_r()?, x.workspace(cols, x.cols)?);
            second.triangle(&scaling.statuses)?.adjoint().solve(&projected)?;
            second.expand(&projected, &solution)?;
            solution
        };
        StridedCopy::new(&solution, x).run()?;
        unscale_solution(x, &self.scaling, Some(&scaling), false, &scaling.statuses)?;
        Ok(scaling.statuses)
    }

    /// The factors of Rᴴ, for a wide matrix. Their R is square.
    fn of_adjoint_r(&self) -> Result<Self> {
        let (rows, cols) = (self.packed.rows, self.packed.cols);
        let (packed, tau) = (self.packed.workspace(cols, rows)?, self.tau.workspace(rows, 1)?);
        StridedCopy::new(&self.packed, &packed.transposed()).upper().conjugated(true).run()?;
        blocked::factor(&packed, &tau)?;
        Ok(Self { packed, tau, scaling: self.scaling.clone() })
    }

    /// Writes the reciprocal condition number of the triangle that [`solve`](Self::solve) uses, a real 1 × 1 for
    /// each member.
    pub(crate) fn estimate_condition(&self, estimates: &RawView) -> Result<()> {
        if self.packed.rows < self.packed.cols {
            return self.of_adjoint_r()?.estimate_condition(estimates);
        }
        triangle_condition(&self.packed.row_range(0..self.packed.cols), Triangle::Upper, estimates)
    }

    /// The square R of a matrix that is not wide. Raises `statuses` where it cannot be solved with.
    pub(crate) fn triangle(&self, statuses: &Statuses) -> Result<Triangular> {
        flag_singular(&self.packed, statuses)?;
        Ok(Triangular::new(&self.packed.row_range(0..self.packed.cols), Triangle::Upper))
    }

    /// Writes the packed form of the matrix as it was given; NaN if that was not finite.
    pub(super) fn write_packed(&self, a: &RawView, tau: &RawView) -> Result<()> {
        StridedCopy::new(&self.packed, a).upper_scaled_up(&self.scaling).poisoned(&self.scaling.statuses).run()?;
        StridedCopy::new(&self.tau, tau).poisoned(&self.scaling.statuses).run()
    }
}

/// New memory for the X of A·X = B, where A has `unknowns` columns.
pub(crate) fn solution_for(b: &RawView, unknowns: usize) -> Result<RawView> {
    b.result("X", [unknowns, b.cols], "solve for fewer right-hand sides at a time")
}

/// Raises the status of each member to singular if the diagonal of its `r` holds a 0. One `r` may serve them all.
pub(crate) fn flag_singular(r: &RawView, statuses: &Statuses) -> Result<()> {
    let diagonal = r.diagonal();
    let kernel =
        Kernel::new(&SINGULAR, r.device(), r.element).view("diagonal", &diagonal).view("statuses", statuses.raw());
    launch_elementwise(kernel, &diagonal.broadcast(statuses.raw().count))
}
