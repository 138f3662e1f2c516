//! Cholesky, LU and the inverse.

use givens::blas::{Op, gemm};
use givens::lu::Lu;
use givens::{Batch, Complex, Device, Order};

use super::{Routine, each};
use crate::Result;
use crate::accuracy::{Host, Operator, distance, residual, signs, worst};
use crate::number::{Number, Wide};
use crate::run::{Outcome, Run};
use crate::shape::Shape;

pub const ROUTINES: &[Routine] = &[
    ("cholesky", "N [xCOUNT] [row-major]", each!(cholesky)),
    ("lu", "N | MxN [xCOUNT] [row-major]", each!(lu)),
    ("inv", "N [xCOUNT] [row-major]", each!(inverse)),
];

pub const CASES: &[&str] = &[
    "cholesky 1024",
    "cholesky 4096",
    "cholesky 8192",
    "cholesky 3 x1000000",
    "cholesky 8 x100000",
    "cholesky 32 x10000",
    "cholesky 128 x1000",
    "cholesky 512 x64",
    "lu 1024",
    "lu 4096",
    "lu 8192",
    "lu 8 x100000",
    "lu 32 x10000",
    "lu 128 x1000",
    "inv 3 x1000000",
];

/// The largest order that `matinvBatched` takes.
const MATINV_ORDER: usize = 32;

fn square(run: &Run) -> Result<Shape> {
    let [order] = run.name.sizes()?;
    Ok(Shape { rows: order, cols: order, count: run.name.count })
}

/// G·Gᴴ/n + I, which the host would take minutes to make.
fn definite<T: Number>(gpu: &Device, g: &Host<T>) -> Result<Host<T>> {
    let (Shape { rows, count, .. }, g) = (g.shape, g.upload(gpu, false)?);
    let mut a = Batch::identity(gpu, count, rows, rows)?;
    gemm(Op::None, Op::Adjoint, T::of(1.0 / rows as f64), &g, &g, T::of(1.0), &mut a)?;
    Ok(Host::download(&a)?)
}

/// How far A is from G·Gᴴ/n + I. A device that does nothing would make zeros, and then factor them without a residual.
fn definite_ratio(a: &dyn Operator, g: &dyn Operator) -> f64 {
    residual(a, &|member, x| {
        let gram = g.times(member, &g.adjoint_times(member, x));
        gram.iter().zip(x).map(|(term, entry)| term / x.len() as f64 + entry).collect()
    })
}

/// L, with the check that A is Hermitian.
fn cholesky<T: Number>(run: &mut Run) -> Result<()> {
    let (g, row_major) = (Host::<T>::normal(square(run)?, 1), run.name.row_major);
    let has_scalar = |gpu: &&Device| Batch::<T>::zeros(gpu, 1, 1, 1).is_ok();
    let Some(gpu) = run.bench.devices.iter().find(has_scalar) else { return Ok(()) };
    let a = definite(gpu, &g)?;
    let decoy = a.scaled(2.0);
    run.ours(&|gpu, timer| {
        // As in `Host::time`, whose decoy would not be positive definite.
        let mut input = decoy.upload(gpu, row_major)?;
        let ms = timer.time(|| input.cholesky())?.0;
        if row_major {
            input.write(Order::RowMajor, &a.row_major())?;
        } else {
            input.write(Order::ColumnMajor, &a.values)?;
        }
        let (cholesky, outcome) = (input.cholesky()?, Outcome::new(gpu, ms));
        let outcome = outcome.ratio("input", definite_ratio(&a, &g));
        Ok(outcome.ratio("residual", cholesky_ratio(&a, &Host::download(&cholesky.l())?)))
    });
    if a.shape.count == 1 {
        run.peer("Xpotrf", &|nvidia, timer| nvidia.potrf(timer, a.input()));
    } else {
        run.peer("potrfBatched", &|nvidia, timer| nvidia.potrf_batched(timer, a.input()));
    }
    Ok(())
}

/// The packed factors and the pivots.
fn lu<T: Number>(run: &mut Run) -> Result<()> {
    let (a, row_major) = (Host::<T>::normal(run.name.shape()?, 1), run.name.row_major);
    run.ours(&|gpu, timer| {
        let (ms, lu) = a.time(gpu, timer, row_major, |a| a.lu())?;
        Ok(Outcome::new(gpu, ms).ratio("residual", lu_ratio(&a, &lu)?))
    });
    if a.shape.count == 1 {
        run.peer("Xgetrf", &|nvidia, timer| nvidia.getrf(timer, a.input()));
    } else if a.shape.rows == a.shape.cols {
        run.peer("getrfBatched", &|nvidia, timer| nvidia.getrf_batched(timer, a.input()));
    }
    Ok(())
}

pub(super) fn lu_ratio<T: Number>(a: &Host<T>, lu: &Lu<T, 3>) -> Result<f64> {
    let p = lu.permutation()?.read()?;
    let [l, u]: [&dyn Operator; 2] = [&Host::download(&lu.l()?)?, &Host::download(&lu.u()?)?];
    Ok(residual(a, &|member, x| {
        let mut y = vec![Wide::ZERO; a.shape.rows];
        let rows = p[member * a.shape.rows..].iter();
        rows.zip(l.times(member, &u.times(member, x))).for_each(|(&row, entry)| y[row] = entry);
        y
    }))
}

pub(super) fn cholesky_ratio(a: &dyn Operator, l: &dyn Operator) -> f64 {
    residual(a, &|member, x| l.times(member, &l.adjoint_times(member, x)))
}

fn inverse<T: Number>(run: &mut Run) -> Result<()> {
    let (a, row_major) = (Host::<T>::normal(square(run)?, 1), run.name.row_major);
    run.ours(&|gpu, timer| {
        let (ms, inverse) = a.time(gpu, timer, row_major, |a| a.inverse())?;
        Ok(Outcome::new(gpu, ms).ratio("residual", inverse_ratio(&a, &Host::download(&inverse)?)))
    });
    if a.shape.rows <= MATINV_ORDER {
        run.peer("matinvBatched", &|nvidia, timer| nvidia.matinv_batched(timer, a.input()));
    }
    Ok(())
}

/// ‖A·X − I‖ / (‖A‖·‖X‖).
fn inverse_ratio(a: &dyn Operator, inverse: &dyn Operator) -> f64 {
    worst(a.shape().count, &|member| {
        let x = signs(a.shape().cols, member);
        a.ratio(distance(&a.times(member, &inverse.times(member, &x)), &x) / (a.norm(member) * inverse.norm(member)))
    })
}
