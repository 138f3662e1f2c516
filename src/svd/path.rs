//! The choice of an algorithm by shape, and the reduction of tall matrices to square ones.

use super::{Method, Outputs, bidiagonal, jacobi};
use crate::Result;
use crate::array::{RawView, Scaling, Statuses, StridedCopy};
use crate::qr::Factors;

/// Decomposes any batch, and leaves it as it is.
pub(crate) fn decompose(a: &RawView, outputs: &Outputs, method: Method) -> Result<Statuses> {
    if a.is_empty() {
        outputs.vectors().try_for_each(|basis| basis.fill_with_diagonal(0.0, 1.0))?;
        return Ok(Scaling::measure_final(a)?.statuses);
    }
    if a.rows < a.cols {
        return decompose(&a.transposed(), &outputs.transposed(), method);
    }
    let fuses = method == Method::Auto && fuses(a);
    let wants_full_u = outputs.u.as_ref().is_some_and(|u| u.cols > a.cols);
    if method == Method::Jacobi {
        by_jacobi(a, outputs)
    } else if wants_full_u || (is_tall(a) && !fuses) {
        through_qr(a, outputs, method)
    } else if fuses {
        jacobi::fused(a, outputs)
    } else {
        bidiagonal::decompose(a, outputs)
    }
}

/// Whether fused Jacobi is the fastest for `a`, which is not wide.
pub(crate) fn fuses(a: &RawView) -> bool {
    let tuning = &a.device().tuning().svd;
    let is_small = (a.rows + a.cols).saturating_mul(a.cols) <= tuning.always_fused_bytes / a.element.bytes();
    // A few members in f32 lose less time in it than compiling the other path would take.
    let spares_compiling = a.element.bytes() == 4 && a.count <= a.device().tuning().jacobi.few_members;
    let is_narrow = a.cols <= tuning.most_fused_cols * if spares_compiling { 2 } else { 1 };
    (is_small || a.count >= tuning.fewest_fused_members) && is_narrow && jacobi::fused_fits(a)
}

/// Whether QR first makes the bidiagonalization faster.
pub(crate) fn is_tall(a: &RawView) -> bool {
    a.rows >= a.device().tuning().svd.fewest_tall_rows.max(a.cols + a.cols.div_ceil(2))
}

/// QR first would scale all columns alike and lose the smallest, so here it only completes a full U afterwards.
fn by_jacobi(a: &RawView, outputs: &Outputs) -> Result<Statuses> {
    let thin_u = outputs.u.as_ref().map(|u| u.col_range(0..a.cols));
    let statuses = jacobi::general(a, &Outputs { u: thin_u.clone(), ..outputs.clone() })?;
    if let Some((u, thin_u)) = outputs.u.as_ref().filter(|u| u.cols > a.cols).zip(thin_u) {
        let rest = u.col_range(a.cols..u.cols);
        rest.row_range(0..a.cols).fill(0.0)?;
        rest.row_range(a.cols..a.rows).fill_with_diagonal(0.0, 1.0)?;
        Factors::new(&thin_u)?.apply(false, &rest)?;
        rest.poison(&statuses)?;
    }
    Ok(statuses)
}

/// A = Q·[R; 0] and R = U_R·diag(s)·Vᴴ give the full U = Q·diag(U_R, I), whose first columns are the thin one.
fn through_qr(a: &RawView, outputs: &Outputs, method: Method) -> Result<Statuses> {
    let (factors, k) = (Factors::new(a)?, a.cols);
    let triangle = a.workspace(k, k)?;
    factors.scaled_r(&triangle)?;
    let inner_u = outputs.u.as_ref().map(|_| a.workspace(k, k)).transpose()?;
    let statuses = decompose(&triangle, &Outputs { u: inner_u.clone(), ..outputs.clone() }, method)?;
    statuses.raise_to(&factors.scaling().statuses)?;
    drop(triangle);

    if let Some((u, inner_u)) = outputs.u.as_ref().zip(inner_u) {
        if u.cols == k {
            factors.expand(&inner_u, u)?;
        } else {
            u.fill_with_diagonal(0.0, 1.0)?;
            StridedCopy::new(&inner_u, &u.block(0..k, 0..k)).run()?;
            factors.apply(false, u)?;
        }
    }
    outputs.unscale(factors.scaling(), &statuses)?;
    Ok(statuses)
}
