//! Hermitian eigenproblems of (G + Gᴴ)/2, with vectors and without.

use givens::eigh::{Eigh, EighOptions};
use givens::{Batch, Complex, Device};
use rayon::prelude::*;

use super::{Routine, each};
use crate::Result;
use crate::accuracy::{Host, Operator, orthogonality, residual, worst};
use crate::number::{Number, Wide};
use crate::run::{Outcome, Run};
use crate::shape::Shape;
use crate::timer::Timer;

pub const ROUTINES: &[Routine] =
    &[("eigh", "N [xCOUNT] [row-major]", each!(pairs)), ("eigvalsh", "N [xCOUNT] [row-major]", each!(values))];

pub const CASES: &[&str] = &[
    "eigh 3 x1000000",
    "eigh 8 x100000",
    "eigh 32 x10000",
    "eigh 64 x1000",
    "eigh 128 x1000",
    "eigh 512 x64",
    "eigh 256",
    "eigh 1024",
    "eigh 4096",
    "eigvalsh 8192 f32",
];

fn pairs<T: Number>(run: &mut Run) -> Result<()> {
    let (a, row_major) = (hermitian::<T>(run.name.shape()?, 1)?, run.name.row_major);
    run.ours(&|gpu, timer| {
        let (ms, eigh) = time(gpu, timer, &a, row_major, EighOptions::new())?;
        Ok(Outcome::new(gpu, ms).ratios(ratios(&a, &eigh)?))
    });
    add_peers(run, &a, true);
    Ok(())
}

/// The values are held against those of a whole decomposition, which the probes check in turn.
fn values<T: Number>(run: &mut Run) -> Result<()> {
    let (a, row_major) = (hermitian::<T>(run.name.shape()?, 1)?, run.name.row_major);
    run.ours(&|gpu, timer| {
        let (ms, alone) = time(gpu, timer, &a, row_major, EighOptions::new().values_only())?;
        let (outcome, whole, n) = (Outcome::new(gpu, ms), a.upload(gpu, row_major)?.eigh()?, a.shape.rows);
        let (got, want) = (read_values(&alone)?, read_values(&whole)?);
        let norm = |first: usize| want[first].abs().max(want[first + n - 1].abs());
        let error = worst(got.len(), &|i| (got[i] - want[i]).abs() / norm(i - i % n));
        Ok(outcome.ratio("values", <dyn Operator>::ratio(&a, error)).ratios(ratios(&a, &whole)?))
    });
    add_peers(run, &a, false);
    Ok(())
}

fn add_peers<T: Number>(run: &mut Run, a: &Host<T>, vectors: bool) {
    if a.shape.count == 1 {
        run.peer("Xsyevd", &|nvidia, timer| nvidia.syevd(timer, a.input(), vectors));
    } else {
        run.peer("syevjBatched", &|nvidia, timer| nvidia.syevj_batched(timer, a.input(), vectors));
        run.peer("XsyevBatched", &|nvidia, timer| nvidia.syev_batched(timer, a.input(), vectors));
    }
}

pub(super) fn hermitian<T: Number>(shape: Shape, seed: u64) -> Result<Host<T>> {
    let (g, n) = (Host::<T>::normal(shape, seed), shape.rows);
    if shape.cols != n {
        return Err("an eigenproblem takes one size".into());
    }
    let mirrored = |at: usize| g.member(at / (n * n))[at % n * n + at / n % n].wide().conj();
    let values = g.values.par_iter().enumerate().map(|(at, entry)| T::rounded((entry.wide() + mirrored(at)) / 2.0));
    Ok(Host { shape, values: values.collect() })
}

/// Like `Host::time`, whose decoy would be refused, since it is not Hermitian.
fn time<T: Number>(
    gpu: &Device,
    timer: Timer,
    a: &Host<T>,
    row_major: bool,
    options: EighOptions,
) -> Result<(f64, Eigh<T, 3>)> {
    let mut input: Batch<T> = hermitian::<T>(a.shape, 2)?.upload(gpu, row_major)?;
    let ms = timer.time(|| input.eigh_with(options))?.0;
    input.write(givens::Order::ColumnMajor, &a.values)?;
    Ok((ms, input.eigh_with(options)?))
}

fn read_values<T: Number>(eigh: &Eigh<T, 3>) -> Result<Vec<f64>> {
    let w: Vec<f64> = eigh.w().read_row_major()?.into_iter().map(Into::into).collect();
    if !w.chunks(eigh.w().rows()).all(<[f64]>::is_sorted) {
        return Err("wrong result: w is not ascending".into());
    }
    Ok(w)
}

pub(super) fn ratios<T: Number>(a: &Host<T>, eigh: &Eigh<T, 3>) -> Result<[(&'static str, f64); 2]> {
    let (w, v) = (read_values(eigh)?, Host::download(eigh.v().ok_or("V is missing")?)?);
    let v: &dyn Operator = &v;
    let product = |member: usize, x: &[Wide]| {
        let weighted = v.adjoint_times(member, x).into_iter().zip(&w[member * x.len()..]).map(|(x, w)| x * w);
        v.times(member, &Vec::from_iter(weighted))
    };
    Ok([("residual", residual(a, &product)), ("orthogonality", orthogonality(v))])
}
