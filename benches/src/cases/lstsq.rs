//! Least squares, with one right-hand side for each member.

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
        Ok(Outcome::new(gpu, ms).ratio("normal equations", error(&a, &b, &Host::download(solution.x())?)))
    });
    if shape.rows >= shape.cols {
        run.peer("gelsBatched", &|nvidia, timer| nvidia.gels_batched(timer, a.input(), b.input()));
        run.faer(Job::Lstsq(&b.values), &a);
    }
    Ok(())
}

/// ‖Aᴴ·(A·x − b)‖ against ‖A‖·(‖A‖·‖x‖ + ‖b‖).
fn error(a: &dyn Operator, b: &dyn Operator, x: &dyn Operator) -> f64 {
    worst(a.shape().count, &|member| {
        let [b, x] = [b, x].map(|column| column.times(member, &[Wide::ONE]));
        let residual: Vec<Wide> = a.times(member, &x).iter().zip(&b).map(|(product, b)| product - b).collect();
        a.ratio(
            length(&a.adjoint_times(member, &residual)) / a.norm(member) / (a.norm(member) * length(&x) + length(&b)),
        )
    })
}
