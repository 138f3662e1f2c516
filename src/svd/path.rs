//! The choice of an algorithm by shape, and the reduction of tall matrices to square ones.

use super::{Method, Outputs, bidiagonal, jacobi};
use crate::Result;
use crate::array::{RawView, Scaling, Statuses, StridedCopy};
use crate::qr::Factors;

/// A tall matrix counts as this much wider: a few long columns crowd the registers of a few threads.
const LONG_COLUMN_PENALTY: usize = 8;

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
    (is_small || a.count >= tuning.fewest_fused_members) && has_cheap_sweeps(a) && jacobi::fused_fits(a)
}

/// A sweep takes rows × cols² products, and there are about ten. The other paths take that many once, but more launches.
fn has_cheap_sweeps(a: &RawView) -> bool {
    let tuning = &a.device().tuning().svd;
    let weight = a.element.bytes() << usize::from(a.element.is_complex());
    let cost = |rows, cols| [rows, cols, cols].into_iter().fold(weight, usize::saturating_mul);
    if is_tall(a) {
        return cost(a.rows, a.cols + LONG_COLUMN_PENALTY) <= tuning.most_tall_sweep_cost;
    }
    // A member that has a processor to itself waits for each rotation, however short its columns are.
    let waits_long = jacobi::is_few(a) && cost(a.cols, a.cols) > tuning.most_sweep_cost / 2;
    a.cols <= tuning.narrow_cols || (cost(a.rows, a.cols) <= tuning.most_sweep_cost && !waits_long)
}

/// Whether QR first makes the decomposition faster.
pub(crate) fn is_tall(a: &RawView) -> bool {
    let tuning = &a.device().tuning().svd;
    let fewest_rows = match (jacobi::is_few(a), a.cols <= tuning.narrow_cols) {
        // The launches of QR would take longer than it saves.
        (true, false) => 2 * tuning.fewest_tall_rows,
        // The alternative is fused Jacobi, whose sweeps cost more in the larger scalars.
        (false, true) if a.element.bytes() > 4 => tuning.fewest_tall_rows * 3 / 4,
        _ => tuning.fewest_tall_rows,
    };
    a.rows >= fewest_rows.max(a.cols + a.cols.div_ceil(2))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scalar::Element::{C32, C64, F32, F64};
    use crate::testing::catalog::{Collector, described};
    use crate::{Device, Order};

    #[test]
    fn fused_jacobi_takes_only_shapes_where_an_h100_gains_by_it() {
        let gpu = Device::from_backend(Box::new(Collector::new(described("h100")).0)).unwrap();
        let fused =
            [(F32, [1, 48, 48]), (F32, [500, 64, 64]), (F64, [500, 48, 48]), (C64, [1, 32, 32]), (F32, [50, 256, 16])];
        let others = [
            (F32, [1, 64, 64]),
            (F32, [100, 128, 128]),
            (C32, [500, 48, 48]),
            (F64, [500, 200, 32]),
            (F32, [50, 3000, 2]),
        ];
        for (want, shapes) in [(true, fused), (false, others)] {
            for (element, shape) in shapes {
                let a = RawView::new(&gpu, element, shape, Order::ColumnMajor).unwrap();
                assert_eq!(fuses(&a), want, "{shape:?} of {element:?}");
            }
        }
    }
}
