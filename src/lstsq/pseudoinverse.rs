//! Applying and forming V·diag(1/s)·Uᴴ, without the values that count as 0.

use crate::Result;
use crate::array::{RawView, Scaling, Statuses, Transfer, launch_elementwise, unscale_solution};
use crate::blas::Product;
use crate::kernel::{Kernel, Shader, shader};
use crate::scalar::Element;
use crate::svd::{Method, Outputs, decompose};

static INVERT_VALUES: Shader = shader!("lstsq/invert_values", "array/elementwise");

/// Writes `square`⁺·`sides` to `x`, and overwrites `sides` with their coordinates outside the range that was kept.
/// Returns the ranks, and the statuses of the SVD.
pub(super) fn apply(square: &RawView, rcond: f64, sides: &RawView, x: &RawView) -> Result<(RawView, Statuses)> {
    let (outputs, u, vt) = Outputs::thin(square)?;
    let statuses = decompose(square, &outputs, Method::Auto)?;
    let coordinates = sides.workspace(sides.rows, sides.cols)?;
    Product::new(&u, sides).adjoint_left().run(&coordinates)?;
    let ranks = invert_values(&outputs.s, rcond, &coordinates, Some(sides))?;
    Product::new(&vt, &coordinates).adjoint_left().run(x)?;
    Ok((ranks, statuses))
}

pub(super) fn form(a: &RawView, rcond: f64) -> Result<(RawView, Statuses)> {
    let (scaled, scaling) = (a.workspace(a.rows, a.cols)?, Scaling::measure(a)?);
    Transfer::new(a, &scaled).scaled_down(&scaling).run()?;
    let (outputs, u, vt) = Outputs::thin(a)?;
    let statuses = decompose(&scaled, &outputs, Method::Auto)?;
    statuses.raise_to(&scaling.statuses)?;
    invert_values(&outputs.s, rcond, &vt, None)?;
    let inverse = scaled.transposed();
    Product::new(&vt, &u).adjoint_left().adjoint_right().run(&inverse)?;
    unscale_solution(&inverse, &scaling, None, false, &statuses)?;
    Ok((inverse, statuses))
}

/// Divides the rows of `z` by the `values`, moves those whose value counts as 0 to `dropped`, and returns the ranks.
fn invert_values(values: &RawView, rcond: f64, z: &RawView, dropped: Option<&RawView>) -> Result<RawView> {
    let ranks = z.workspace_of(Element::U32, 1, 1)?;
    let kernel = Kernel::new(&INVERT_VALUES, z.device(), z.element)
        .view("z", z)
        .optional_view("dropped", dropped)
        .view("values", values)
        .view("ranks", &ranks)
        .number("rcond", rcond.min(1.0))
        .uint("z_cols", z.cols)
        .uint("dropped_cols", dropped.map_or(0, |dropped| dropped.cols));
    launch_elementwise(kernel, if z.cols == 0 { values } else { z })?;
    Ok(ranks)
}
