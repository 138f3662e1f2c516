//! The reduction A = Q·B·Pᴴ of a tall or square matrix to a real upper bidiagonal B, by Householder reflectors (xGEBRD).
//!
//! It is bound by memory while the trailing matrix is large, and by the gaps between launches after that. So it starts
//! with [`panels`], which move the fewest bytes, and ends with [`unblocked`] steps, which take the fewest launches.

use super::{panels, unblocked};
use crate::Result;
use crate::array::{RawView, launch_elementwise};
use crate::kernel::{Kernel, Shader, shader, shader_constant};
use crate::reduction::{BANDS, WorkMatrix};

static NORMALIZE: Shader = shader!("svd/bidiagonal/normalize");

const LEFT_TAU: usize = shader_constant!("svd/bidiagonal/results", "LEFT_TAU");
const RIGHT_TAU: usize = shader_constant!("svd/bidiagonal/results", "RIGHT_TAU");
const RIGHT_SCALE: usize = shader_constant!("svd/bidiagonal/results", "RIGHT_SCALE");
const SCALARS: usize = shader_constant!("svd/bidiagonal/results", "SCALARS");

/// A matrix on its way to bidiagonal form, or the trailing part of one.
pub(super) struct Reduction {
    /// The right reflectors end up in its rows, beyond the superdiagonal.
    pub(super) matrix: WorkMatrix,
    /// The diagonal and the superdiagonal of B.
    pub(super) bands: RawView,
    /// Those of each step's two reflectors, in the columns that `results.wgsl` names.
    scalars: RawView,
}

impl Reduction {
    /// Reduces the matrices that `write` puts into a view of the shape of `a`. They must be scaled down.
    pub(super) fn of(a: &RawView, write: impl FnOnce(&RawView) -> Result<()>) -> Result<Self> {
        let matrix = WorkMatrix::like(a)?;
        write(&matrix.entries())?;
        let (bands, scalars) = (a.workspace_of(a.element.real(), a.cols, BANDS)?, a.workspace(a.cols, SCALARS)?);
        let whole = Self { matrix, bands, scalars };
        let done = panels::reduce_while_large(&whole)?;
        unblocked::reduce(&Self {
            matrix: whole.matrix.trailing(done),
            bands: whole.bands.row_range(done..a.cols),
            scalars: whole.scalars.row_range(done..a.cols),
        })?;
        Ok(whole)
    }

    /// Q as LAPACK packs reflectors, and their τ.
    pub(super) fn left(&self) -> (RawView, RawView) {
        let steps = self.matrix.cols();
        (self.matrix.with_spare.col_range(0..steps), self.scalars_of(steps, LEFT_TAU))
    }

    /// The same for P, without the first coordinate, which it leaves alone. This scales their vectors in place.
    pub(super) fn into_right(self) -> Result<(RawView, RawView)> {
        let steps = self.matrix.cols() - 1;
        let (vectors, scales) =
            (self.matrix.entries().block(0..steps, 1..steps + 1), self.scalars_of(steps, RIGHT_SCALE));
        let kernel = Kernel::new(&NORMALIZE, vectors.device(), vectors.element);
        launch_elementwise(kernel.view("vectors", &vectors).view("scales", &scales), &vectors)?;
        Ok((vectors.transposed(), self.scalars_of(steps, RIGHT_TAU)))
    }

    fn scalars_of(&self, steps: usize, column: usize) -> RawView {
        self.scalars.block(0..steps, column..column + 1)
    }

    /// A launch of a shader that includes `results.wgsl`, with the arguments that they all take.
    pub(super) fn kernel(&self, shader: &'static Shader, step: usize) -> Kernel<'_> {
        self.matrix.kernel(shader, step).view("bands", &self.bands).view("scalars", &self.scalars)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::array::StridedCopy;
    use crate::svd::tests::with_small_switch_points;
    use crate::testing::inputs::normal;
    use crate::testing::ratios::assert_close;
    use crate::testing::{HostMatrix, Wide, for_each_scalar};
    use crate::{Device, Scalar};

    /// Applies the reflector that clears the first column below its first entry. Returns β and the other columns.
    fn reflected(a: &HostMatrix) -> (f64, HostMatrix) {
        let (mut v, rest) = (a.block(0..a.rows, 0..1), a.block(0..a.rows, 1..a.cols));
        let alpha = v.entries[0];
        if a.rows == 1 && alpha.im == 0.0 {
            return (alpha.re, rest);
        }
        let beta = -v.entries.iter().map(Wide::norm_sqr).sum::<f64>().sqrt().copysign(alpha.re);
        v.entries[0] -= beta;
        let weights = v.adjoint().times(&rest).map(|dot| dot / (beta * (beta - alpha)));
        (beta, rest.minus(&v.times(&weights)))
    }

    /// The bands that LAPACK's xGEBD2 gives.
    fn reference_bands(a: &HostMatrix) -> HostMatrix {
        let (mut bands, mut trailing) = (HostMatrix::from_fn(a.cols, BANDS, |_, _| 0.0), a.clone());
        for step in 0..a.cols {
            let (diagonal, rest) = reflected(&trailing);
            bands[(step, 0)] = diagonal.into();
            if rest.cols > 0 {
                let (superdiagonal, rest) = reflected(&rest.adjoint());
                (bands[(step, 1)], trailing) = (superdiagonal.into(), rest.adjoint());
            }
        }
        bands
    }

    fn panels_and_unblocked_steps_give_lapacks_bands<T: Scalar>(gpu: &Device) {
        let gpu = &with_small_switch_points(gpu);
        let segmented = &gpu.tuned(|tuning| (tuning.svd.pass_words, tuning.svd.panel_bytes) = (0, 1024));
        let tall = 140 * T::ELEMENT.per_pack();
        for (gpu, rows, cols) in [(gpu, 1, 1), (gpu, 7, 6), (gpu, 103, 99), (segmented, tall, 70)] {
            let host = normal::<T>(1, rows, cols);
            let a = host.to_matrix::<T>(gpu);
            let reduction = Reduction::of(&a.raw, |work| StridedCopy::new(&a.raw, work).run()).unwrap();
            assert_close::<T>("B", &HostMatrix::read_raw::<T::Real>(&reduction.bands)[0], &reference_bands(&host));
        }
    }

    for_each_scalar!(panels_and_unblocked_steps_give_lapacks_bands);
}
