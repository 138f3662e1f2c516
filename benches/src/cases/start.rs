//! The first call in a process: everything from the open device to the finished result, the upload included.

use std::time::Instant;

use givens::{Batch, Device};

use super::svd::Factors;
use super::{direct, eigh};
use crate::Result;
use crate::accuracy::{Host, qr_ratios};
use crate::fresh::{Caches, in_new_process};
use crate::number::Number;
use crate::run::{Outcome, Run};
use crate::shape::Shape;

const SHAPES: usize = 25;
const SMALLEST: [usize; 2] = [4, 2];

pub fn qr<T: Number>(run: &mut Run) -> Result<()> {
    let (shape, row_major) = (run.name.shape()?, run.name.row_major);
    in_new_process(run, T::DTYPE, Caches::Off, &|gpu, seed| {
        let a = [Host::<T>::normal(shape, seed)];
        let (outcome, qr) = time_each(gpu, &a, row_major, |a| a.qr())?;
        Ok(outcome.ratios(qr_ratios(&a[0], &Host::download(&qr[0].q()?)?, &Host::download(&qr[0].r()?)?)))
    });
    Ok(())
}

pub fn lu<T: Number>(run: &mut Run) -> Result<()> {
    let shape = run.name.shape()?;
    in_new_process(run, T::DTYPE, Caches::Off, &|gpu, seed| {
        let a = [Host::<T>::normal(shape, seed)];
        let (outcome, lu) = time_each(gpu, &a, false, |a| a.lu())?;
        Ok(outcome.ratio("residual", direct::lu_ratio(&a[0], &lu[0])?))
    });
    Ok(())
}

/// Of (G + Gᴴ)/2 + 10·√n·I, which is positive definite.
pub fn cholesky<T: Number>(run: &mut Run) -> Result<()> {
    let shape = run.name.shape()?;
    in_new_process(run, T::DTYPE, Caches::Off, &|gpu, seed| {
        let (mut a, n) = ([eigh::hermitian::<T>(shape, seed)?], shape.rows);
        let diagonals = a[0].values.chunks_mut(n * n).flat_map(|member| member.iter_mut().step_by(n + 1));
        diagonals.for_each(|entry| *entry = T::rounded(entry.wide() + 10.0 * (n as f64).sqrt()));
        let (outcome, cholesky) = time_each(gpu, &a, false, |a| a.cholesky())?;
        Ok(outcome.ratio("residual", direct::cholesky_ratio(&a[0], &Host::download(&cholesky[0].l())?)))
    });
    Ok(())
}

pub fn eigh<T: Number>(run: &mut Run) -> Result<()> {
    let shape = run.name.shape()?;
    in_new_process(run, T::DTYPE, Caches::Off, &|gpu, seed| {
        let a = [eigh::hermitian::<T>(shape, seed)?];
        let (outcome, pairs) = time_each(gpu, &a, false, |a| a.eigh())?;
        Ok(outcome.ratios(eigh::ratios(&a[0], &pairs[0])?))
    });
    Ok(())
}

/// `first-svd` and `cached-svd` take one shape, and `first-svds` a series of them up to the one that is named.
pub fn svd<T: Number>(run: &mut Run) -> Result<()> {
    let (shape, row_major) = (run.name.shape()?, run.name.row_major);
    let shapes = if run.name.routine == "first-svds" { shapes_up_to(shape) } else { vec![shape] };
    let caches = if run.name.routine == "cached-svd" { Caches::Filled } else { Caches::Off };
    in_new_process(run, T::DTYPE, caches, &|gpu, seed| {
        let inputs: Vec<_> = shapes.iter().map(|&shape| Host::<T>::normal(shape, seed)).collect();
        let (outcome, svds) = time_each(gpu, &inputs, row_major, |a| a.svd())?;
        inputs
            .iter()
            .zip(&svds)
            .try_fold(outcome, |outcome, (a, svd)| Ok(outcome.ratios(Factors::download(svd)?.ratios(a))))
    });
    Ok(())
}

/// Uploads, calls and waits for one input after another, as a user who meets them one at a time does.
fn time_each<T: Number, R>(
    gpu: &Device,
    inputs: &[Host<T>],
    row_major: bool,
    call: impl Fn(&Batch<T>) -> givens::Result<R>,
) -> Result<(Outcome, Vec<R>)> {
    let (start, mut upload_ms, mut results) = (Instant::now(), 0.0, Vec::new());
    for input in inputs {
        let upload = Instant::now();
        let a = input.upload(gpu, row_major)?;
        upload_ms += upload.elapsed().as_secs_f64() * 1e3;
        results.push(call(&a)?);
        gpu.wait()?;
    }
    Ok((Outcome::new(gpu, start.elapsed().as_secs_f64() * 1e3).figure("upload_ms", upload_ms), results))
}

/// Evenly spaced from [`SMALLEST`] to `largest`.
fn shapes_up_to(largest: Shape) -> Vec<Shape> {
    let between =
        |low: usize, high: usize, step: usize| (low * (SHAPES - 1 - step) + high * step + SHAPES / 2) / (SHAPES - 1);
    let shape =
        |step| largest.resized(between(SMALLEST[0], largest.rows, step), between(SMALLEST[1], largest.cols, step));
    (0..SHAPES).map(shape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_of_shapes_is_evenly_spaced() {
        let largest = Shape { rows: 125, cols: 122, count: 100 };
        let shapes = shapes_up_to(largest);
        assert_eq!((shapes.len(), shapes[0], shapes[24]), (25, largest.resized(4, 2), largest));
        assert!(shapes.windows(2).all(|pair| matches!(pair[1].rows - pair[0].rows, 5 | 6)));
        assert!(shapes.iter().all(|shape| matches!(shape.rows - shape.cols, 2 | 3)));
    }
}
