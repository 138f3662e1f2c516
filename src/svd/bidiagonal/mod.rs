//! The SVD through a bidiagonal matrix: A = Q·B·Pᴴ and B = U_B·diag(s)·V_Bᵀ give U = Q·U_B and V = P·V_B.

mod divide;
mod implicit;
mod panels;
mod reduce;
mod tree;
mod unblocked;

pub(crate) use self::implicit::ImplicitSvd;
use self::reduce::Reduction;
use super::Outputs;
use crate::Result;
use crate::array::{RawView, Scaling, Statuses, StridedCopy};
use crate::reduction::{Form, bisect, scale_bands_down, transform_back};

/// The thin SVD of matrices that are neither empty nor wide.
pub(super) fn decompose(a: &RawView, outputs: &Outputs) -> Result<Statuses> {
    let (rows, cols, scaling) = (a.rows, a.cols, Scaling::measure(a)?);
    let statuses = &scaling.statuses;
    let reduction = Reduction::of(a, |work| StridedCopy::new(a, work).scaled_down(&scaling).run())?;
    let (bands, band_scaling) = (&reduction.bands.clone(), scale_bands_down(&reduction.bands)?);

    let values = if outputs.u.is_none() && outputs.vt.is_none() {
        bisect(Form::Bidiagonal, bands, 0..cols)?
    } else {
        let svd = divide::decompose(bands, outputs.u.is_some(), statuses)?;
        if let Some((u, inner)) = outputs.u.as_ref().zip(svd.u) {
            StridedCopy::new(&inner, &u.row_range(0..cols)).run()?;
            u.row_range(cols..rows).fill(0.0)?;
        }
        let v = outputs.vt.as_ref().map(RawView::transposed);
        v.iter().try_for_each(|v| StridedCopy::new(&svd.v, v).run())?;
        drop(svd.v);
        transform_both_back(reduction, outputs.u.as_ref(), v.as_ref())?;
        svd.values
    };
    StridedCopy::new(&values, &outputs.s).scaled_up(&band_scaling).run()?;
    outputs.unscale(&scaling, statuses)?;
    Ok(scaling.statuses)
}

/// U ← Q·U and V ← P·V, which is then conjugated.
fn transform_both_back(reduction: Reduction, u: Option<&RawView>, v: Option<&RawView>) -> Result<()> {
    let (left, left_taus) = reduction.left();
    let right = v.map(|_| reduction.into_right()).transpose()?;
    let of_u = || u.map_or(Ok(()), |u| transform_back(&left, &left_taus, 0, u));
    let of_v = || {
        let Some((v, (right, taus))) = v.zip(right) else { return Ok(()) };
        transform_back(&right, &taus, 0, &v.row_range(1..v.rows))?;
        if v.element.is_complex() { StridedCopy::new(v, v).conjugated(true).run() } else { Ok(()) }
    };
    left.device().side_by_side(of_v, of_u)
}
