//! The right vectors from the left ones, which spares fused Jacobi the product of its rotations.
//!
//! Aᴴ·U is V·diag(s) up to ε·‖A‖, so dividing by s would lose the vectors of small values. Its QR factorization does
//! not: the values descend, so each column is made orthogonal to those that are longer and so more accurate. R is then
//! diagonal up to ε·‖A‖, and Q is V up to signs.

use crate::Result;
use crate::array::{RawView, Scaling, Statuses, StridedCopy, launch_elementwise};
use crate::blas::Product;
use crate::kernel::{Kernel, Shader, shader};
use crate::qr::Factors;

static SIGNS: Shader = shader!("svd/jacobi/signs");

/// Writes the `right` of `a` = `left`·diag(s)·`right`ᵀ, where `a` is not wide.
pub(super) fn recover_right(a: &RawView, left: &RawView, right: &RawView, statuses: &Statuses) -> Result<()> {
    let (scaled, packed) = (a.workspace(a.rows, a.cols)?, a.workspace(a.cols, a.cols)?);
    StridedCopy::new(a, &scaled).scaled_down(&Scaling::measure_final(a)?).run()?;
    Product::new(&scaled, left).adjoint_left().run(&packed)?;
    drop(scaled);
    let q = a.workspace(a.cols, a.cols)?;
    Factors::into_workspace(&packed, packed.clone())?.form(&q)?;
    let kernel = Kernel::new(&SIGNS, a.device(), a.element)
        .view("packed", &packed)
        .view("q", &q)
        .view("right", right)
        .view("statuses", statuses.raw());
    launch_elementwise(kernel, right)
}
