//! Least squares, with one right-hand side for each member, and the pseudoinverse.

use givens::lstsq::{LstsqOptions, Method};

use crate::Result;
use crate::accuracy::{Host, Operator, length, worst};
use crate::cpu::Job;
use crate::number::{Number, Wide};
use crate::run::{Outcome, Run};

/// The routine `lstsq` takes the default method, and `lstsq-qr` QR alone, as its peers do.
pub fn solve<T: Number>(run: &mut Run) -> Result<()> {
    let (shape, row_major) = (run.name.shape()?, run.name.row_major);
    let options =
        if run.name.routine == "lstsq-qr" { LstsqOptions::new().method(Method::Qr) } else { LstsqOptions::new() };
    let (a, b) = (Host::<T>::normal(shape, 1), Host::<T>::normal(shape.resized(shape.rows, 1), 2));
    run.ours(&|gpu, timer| {
        let (input, sides) = (a.upload(gpu, row_major)?, b.upload(gpu, row_major)?);
        let (ms, solution) = timer.time(|| input.lstsq_with(&sides, options))?;
        let outcome = Outcome::new(gpu, ms);
        let x: &dyn Operator = &Host::download(solution.x())?;
        Ok(outcome.ratio("normal equations", error(&a, &b, &|member, _| x.times(member, &[Wide::ONE]))))
    });
    if shape.rows >= shape.cols {
        // It is made for many small matrices.
        if shape.count > 1 {
            run.peer("gelsBatched", &|nvidia, timer| nvidia.gels_batched(timer, a.input(), b.input()));
        }
        run.faer(Job::Lstsq(&b.values), &a);
    }
    Ok(())
}

/// The pseudoinverse, checked by the least-squares solution that it gives.
pub fn invert<T: Number>(run: &mut Run) -> Result<()> {
    let (shape, row_major) = (run.name.shape()?, run.name.row_major);
    let (a, b) = (Host::<T>::normal(shape, 1), Host::<T>::normal(shape.resized(shape.rows, 1), 2));
    run.ours(&|gpu, timer| {
        let input = a.upload(gpu, row_major)?;
        let (ms, inverse) = timer.time(|| input.pinv())?;
        let outcome = Outcome::new(gpu, ms);
        let inverse: &dyn Operator = &Host::download(&inverse)?;
        Ok(outcome.ratio("normal equations", error(&a, &b, &|member, b| inverse.times(member, b))))
    });
    Ok(())
}

/// ‖Aᴴ·(A·x − b)‖ against ‖A‖·(‖A‖·‖x‖ + ‖b‖).
fn error(a: &dyn Operator, b: &dyn Operator, solve: &(dyn Fn(usize, &[Wide]) -> Vec<Wide> + Sync)) -> f64 {
    worst(a.shape().count, &|member| {
        let b = b.times(member, &[Wide::ONE]);
        let x = solve(member, &b);
        let residual: Vec<Wide> = a.times(member, &x).iter().zip(&b).map(|(product, b)| product - b).collect();
        // A lower bound on the 2-norm. Against the Frobenius norm, any x would pass for a large matrix in f32.
        let norm = a.norm(member) / (a.shape().rank() as f64).sqrt();
        a.ratio(length(&a.adjoint_times(member, &residual)) / norm / (norm * length(&x) + length(&b)))
    })
}
