//! faer on all cores: within one matrix, or across the members of a batch.

#[cfg(feature = "faer")]
pub use faer::traits::ComplexField as Field;

use crate::patterns::Pattern;
use crate::shape::Shape;

/// What faer asks of a scalar.
#[cfg(not(feature = "faer"))]
pub trait Field {}

#[cfg(not(feature = "faer"))]
impl<T> Field for T {}

/// What to compute from the column-major input `a`.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "faer"), expect(dead_code, reason = "only faer reads the operands"))]
pub enum Job<'a, T> {
    /// The product with matrices of this shape and these values.
    Gemm(Shape, &'a [T]),
    Qr,
    QrAndFullQ,
    /// Least squares by QR, with one right-hand side for each member.
    Lstsq(&'a [T]),
    Svd,
    SingularValues,
    /// `a` holds the vectors that a matrix of this pattern and these values multiplies.
    SparseProduct(&'a Pattern, &'a [T]),
}

#[cfg(feature = "faer")]
pub use with_faer::time;

#[cfg(feature = "faer")]
mod with_faer {
    use std::hint::black_box;

    use faer::linalg::solvers::SolveLstsq;
    use faer::sparse::linalg::matmul::sparse_dense_matmul;
    use faer::sparse::{SparseRowMatRef, SymbolicSparseRowMatRef};
    use faer::{Accum, Mat, MatRef, Par};
    use rayon::prelude::*;

    use super::{Job, Pattern, Shape};
    use crate::Result;
    use crate::number::Number;
    use crate::timer::Timer;

    /// Rows of a sparse matrix that one task multiplies.
    const BLOCK: usize = 1024;

    pub fn time<T: Number>(timer: Timer, job: Job<T>, shape: Shape, a: &[T]) -> Result<f64> {
        if let Job::SparseProduct(pattern, values) = job {
            return sparse_product(timer, pattern, values, member(shape, a, 0));
        }
        faer::set_global_parallelism(if shape.count == 1 { Par::rayon(0) } else { Par::Seq });
        let run_one: &(dyn Fn(usize) -> bool + Sync) = &|index| {
            let a = member(shape, a, index);
            match job {
                Job::Gemm(shape, b) => drop(black_box(a * member(shape, b, index))),
                Job::Qr => drop(black_box(a.qr())),
                Job::QrAndFullQ => drop(black_box(a.qr().compute_Q())),
                Job::Lstsq(b) => drop(black_box(a.qr().solve_lstsq(member(shape.resized(shape.rows, 1), b, index)))),
                Job::Svd => return black_box(a.thin_svd()).is_ok(),
                Job::SingularValues => return black_box(a.singular_values()).is_ok(),
                Job::SparseProduct(..) => return false,
            }
            true
        };
        Ok(timer.time(|| (0..shape.count).into_par_iter().all(run_one).then_some(()).ok_or("no convergence"))?.0)
    }

    fn member<T>(shape: Shape, values: &[T], index: usize) -> MatRef<'_, T> {
        let len = shape.rows * shape.cols;
        MatRef::from_column_major_slice(&values[index * len..][..len], shape.rows, shape.cols)
    }

    fn sparse_product<T: Number>(timer: Timer, pattern: &Pattern, values: &[T], x: MatRef<T>) -> Result<f64> {
        let rows = pattern.rows();
        let block = |first: usize| {
            let starts = &pattern.row_starts[first..=rows.min(first + BLOCK)];
            let symbolic = SymbolicSparseRowMatRef::new_checked(starts.len() - 1, rows, starts, None, &pattern.columns);
            (SparseRowMatRef::new(symbolic, values), Mat::zeros(starts.len() - 1, x.ncols()))
        };
        let mut blocks: Vec<_> = (0..rows).step_by(BLOCK).map(block).collect();
        let multiply = || -> Result<()> {
            blocks.par_iter_mut().for_each(|(a, y)| {
                sparse_dense_matmul(y.as_mut(), Accum::Replace, *a, x, T::of(1.0), Par::Seq);
            });
            Ok(())
        };
        Ok(timer.time(multiply)?.0)
    }
}
