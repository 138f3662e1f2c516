//! The time of a step of conjugate gradients, on the Laplacian of a pattern.

use givens::iterative::{self, Method, Options};
use givens::sparse::{Coo, IndexBase, SparseMatrix};
use givens::{Complex, Matrix};
use rayon::prelude::*;

use super::{Routine, each};
use crate::Result;
use crate::accuracy::{Host, THRESHOLD, distance, length, require_small};
use crate::number::{Number, Wide};
use crate::nvidia::Product;
use crate::nvidia::krylov::Measure;
use crate::patterns::Pattern;
use crate::run::{Outcome, Run};
use crate::shape::Shape;

pub const ROUTINES: &[Routine] = &[("cg", "7pt-SIDE | 27pt-SIDE", each!(conjugate_gradients))];

pub const CASES: &[&str] = &["cg 7pt-256 f32", "cg 7pt-100 f32", "cg 7pt-32 f32"];

const STEPS: usize = 100;

/// Ours also pays for scaling the problem and for two true residuals, which the peer does without.
fn conjugate_gradients<T: Number>(run: &mut Run) -> Result<()> {
    let neighbours = match run.name.size.split_once('-') {
        Some(("7pt", _)) => 6.0,
        Some(("27pt", _)) => 26.0,
        _ => return Err("cg needs the pattern of a grid".into()),
    };
    let pattern = Pattern::named(run.name.size)?;
    let (rows, row_indices) = (pattern.rows(), pattern.row_indices());
    let entry = |(row, col)| T::of(if row == col { neighbours } else { -1.0 });
    let values: Vec<T> = row_indices.par_iter().zip(&pattern.columns).map(entry).collect();
    let coo = Coo::new(rows, rows, row_indices, pattern.columns.clone(), values.clone(), IndexBase::Zero)?;
    let b = Host::<T>::normal(Shape { rows, cols: 1, count: 1 }, 2);

    // A result passes if its residual is within twice that of the same steps on the host, or is only rounding.
    let (right, multiply) = (widened(&b.values), |x: &[Wide], y: &mut _| product(&pattern, &values, x, y));
    let want = steps_on_host(&multiply, &right);
    let times = |x: &[Wide]| {
        let mut y = Vec::new();
        multiply(x, &mut y);
        y
    };
    let allowed = 2.0 * distance(&times(&want), &right) + 20.0 * neighbours * T::DTYPE.epsilon() * length(&want);
    let ratio = |x: &[T]| THRESHOLD * distance(&times(&widened(x)), &right) / allowed;

    run.ours(&|gpu, timer| {
        let (a, mut x) = (SparseMatrix::from_coo(gpu, &coo)?, Matrix::zeros(gpu, rows, 1)?);
        let (ms, reports) = b.time(gpu, timer, false, |b| {
            x.fill(T::of(0.0))?;
            iterative::take_steps(Method::Cg, &a, &b.member(0)?, &mut x, STEPS, Options::new().rtol(0.0))
        })?;
        // A tiny problem may be solved in fewer.
        let steps = reports.read()?[0].steps().clamp(1, STEPS);
        Ok(Outcome::new(gpu, ms / steps as f64)
            .figure("steps", steps)
            .ratio("residual", ratio(&x.read_column_major()?)))
    });

    run.peer("cuSPARSE and cuBLAS loop", &|nvidia, timer| {
        let peer = Product::new(nvidia, T::DTYPE, &pattern, bytemuck::cast_slice(&values), b.input().bytes)?;
        let measure: Measure = &|multiply| {
            let mut x = vec![T::of(0.0); rows];
            let ms = peer.conjugate_gradients(timer, multiply, b.input(), STEPS, bytemuck::cast_slice_mut(&mut x))?;
            require_small("the peer's residual", ratio(&x)).map(|()| ms / STEPS as f64)
        };
        Ok(peer.csr_spmv(measure, 1)?.min(peer.csr_spmv(measure, 2)?).min(peer.sliced_ell_spmv(measure)?))
    });
    Ok(())
}

fn widened<T: Number>(x: &[T]) -> Vec<Wide> {
    x.par_iter().map(|entry| entry.wide()).collect()
}

fn product<T: Number>(pattern: &Pattern, values: &[T], x: &[Wide], y: &mut Vec<Wide>) {
    let sum = |row| pattern.row(row).map(|entry| values[entry].wide() * x[pattern.columns[entry] as usize]).sum();
    (0..pattern.rows()).into_par_iter().map(sum).collect_into_vec(y);
}

fn steps_on_host(multiply: &impl Fn(&[Wide], &mut Vec<Wide>), b: &[Wide]) -> Vec<Wide> {
    let dot = |x: &[Wide], y: &[Wide]| x.par_iter().zip(y).map(|(x, y)| (x.conj() * y).re).sum::<f64>();
    let (mut x, mut r, mut p) = (vec![Wide::ZERO; b.len()], b.to_vec(), b.to_vec());
    let (mut rho, mut q) = (dot(b, b), Vec::new());
    for _ in 0..STEPS {
        // It is solved, and more steps would divide 0 by 0.
        if rho < 1e-100 {
            break;
        }
        multiply(&p, &mut q);
        let (alpha, old_rho) = (rho / dot(&p, &q), rho);
        r.par_iter_mut().zip(&q).for_each(|(r, q)| *r -= alpha * q);
        rho = dot(&r, &r);
        (&mut x, &mut p, &r).into_par_iter().for_each(|(x, p, r)| (*x, *p) = (*x + alpha * *p, r + rho / old_rho * *p));
    }
    x
}
