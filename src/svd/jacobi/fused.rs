//! Small matrices with all their entries in registers, in one launch. Larger ones get their right vectors afterwards.

use super::recover::recover_right;
use super::{Layout, Upright, is_few};
use crate::Result;
use crate::array::{RawView, Statuses};
use crate::kernel::{Shader, shader};
use crate::svd::Outputs;

static FUSED: Shader = shader!("svd/jacobi/fused");

/// Whether [`fused`] takes matrices of this shape.
pub(crate) fn fused_fits(a: &RawView) -> bool {
    a.is_empty() || Layout::new(a, a.rows.max(a.cols), a.rows.min(a.cols), 0).is_some()
}

/// Whether [`fused`] forms the right vectors as the product of its rotations, which needs no workspace.
///
/// Recovering them is faster for all but small or tall matrices. A few members are not worth compiling its kernels.
pub(crate) fn accumulates(a: &RawView) -> bool {
    let (rows, cols, tuning) = (a.rows.max(a.cols), a.rows.min(a.cols), &a.device().tuning().jacobi);
    let pays = cols <= tuning.most_accumulated_cols || rows > 2 * cols || is_few(a);
    let is_roomy = (rows + cols).saturating_mul(cols) <= tuning.most_accumulated_words * 4 / a.element.bytes();
    a.is_empty() || (pays && is_roomy && Layout::new(a, rows, cols, cols).is_some())
}

/// The thin SVD of matrices that [fit](fused_fits) and are not empty.
pub(crate) fn fused(a: &RawView, outputs: &Outputs) -> Result<Statuses> {
    let mut job = Upright::new(a, outputs);
    let recovered = job.right.take_if(|_| !accumulates(a));
    let (rows, cols, right_rows) = (job.a.rows, job.a.cols, job.right_rows());
    let Some(layout) = Layout::new(a, rows, cols, right_rows) else {
        return super::general(a, outputs);
    };
    if recovered.is_some() && job.left.is_none() {
        job.left = Some(a.workspace(rows, cols)?);
    }
    let statuses = Statuses::unwritten(a)?;
    let kernel = layout
        .kernel(&FUSED, &job.a)
        .view("a", &job.a)
        .optional_view("left", job.left.as_ref())
        .view("values", &job.values)
        .optional_view("right", job.right.as_ref())
        .view("statuses", statuses.raw())
        .uint("rows", rows)
        .uint("with_left", job.left.is_some().into());
    layout.launch(kernel, &job.a, right_rows)?;
    if let Some((left, right)) = job.left.zip(recovered) {
        recover_right(&job.a, &left, &right, &statuses)?;
    }
    Ok(statuses)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Order;
    use crate::scalar::Element;
    use crate::testing::catalog::{Catalog, described};

    #[test]
    fn small_batches_of_many_shapes_share_a_few_variants() {
        let catalog = Catalog::of_work(described("h100"), |gpu| {
            (4..=128).try_for_each(|n| {
                let a = RawView::new(gpu, Element::F32, [100, n, n - n % 3], Order::ColumnMajor)?;
                fused(&a, &Outputs::thin(&a)?.0).map(drop)
            })
        });
        assert_eq!(catalog.kernels.len(), 5);
    }
}
