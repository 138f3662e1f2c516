//! Solves A·x = b for a symmetric positive definite A by conjugate gradients with a Jacobi preconditioner.
//!
//! ```text
//! cargo run --release --example conjugate_gradients -- [FILE.mtx | GRID_SIDE]
//! ```
//!
//! A number stands for Poisson's equation on a square grid of that side. b is A times a vector of ones. Every scalar
//! of the iteration stays on the device, and the host reads one number every 25 steps to see whether it may stop.

use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;

use givens::blas::{self, Diagonal, Op, Side, Triangle};
use givens::sparse::{Coo, IndexBase, SparseMatrix};
use givens::{ArrayRef, Device, RealScalar, Vector};

const STEPS_A_TEST: usize = 25;

fn main() -> ExitCode {
    let problem = std::env::args().nth(1).unwrap_or_else(|| "200".to_owned());
    let outcome = Device::new().map_err(Into::into).and_then(|gpu| {
        println!("device: {}", gpu.info());
        if gpu.info().supports_f64() { run::<f64>(&gpu, &problem, 1e-10) } else { run::<f32>(&gpu, &problem, 1e-5) }
    });
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run<T: RealScalar + From<f32>>(gpu: &Device, problem: &str, tolerance: f64) -> Result<(), Box<dyn Error>> {
    let coo = match problem.parse() {
        Ok(side @ 1..=10_000) => poisson(side)?,
        Ok(side) => return Err(format!("the grid's side is {side}, but must be from 1 to 10000").into()),
        Err(_) => givens::io::read(problem)?.into_coo::<T>()?,
    };
    let (a, n) = (SparseMatrix::from_coo(gpu, &coo)?, coo.rows());
    println!("matrix: {n} x {}, {} entries, {} with padding {:.2}", a.cols(), a.entries(), a.layout(), a.padding());
    if a.cols() != n {
        return Err("the matrix is not square".into());
    }
    let mut b = Vector::zeros(gpu, n)?;
    a.spmv(T::from(1.0), &ones(gpu, n)?, T::from(0.0), &mut b)?;

    let (start, target) = (Instant::now(), tolerance * norm(&b)?);
    let (mut solver, mut steps) = (Solver::new(&a, &b)?, 0);
    loop {
        let residual = norm(&solver.residual)?;
        if residual <= target {
            break;
        }
        if !residual.is_finite() || steps > 20 * n {
            return Err(format!("no convergence in {steps} steps: is the matrix symmetric positive definite?").into());
        }
        gpu.scope(|| (0..STEPS_A_TEST).try_for_each(|_| solver.step()))?;
        steps += STEPS_A_TEST;
    }
    println!("{steps} steps in {:.3} s", start.elapsed().as_secs_f64());

    let mut residual = b.try_clone()?;
    a.spmv(T::from(-1.0), &solver.x, T::from(1.0), &mut residual)?;
    let error = solver.x.read()?.into_iter().map(|entry| (entry.into() - 1.0).abs()).fold(0.0, f64::max);
    println!("|b - A x| / |b| = {:.1e}, largest error in x = {error:.1e}", norm(&residual)? / norm(&b)?);
    Ok(())
}

struct Solver<'a, T> {
    a: &'a SparseMatrix<T>,
    /// The inverse of A's diagonal.
    preconditioner: SparseMatrix<T>,
    x: Vector<T>,
    /// A·x − b.
    residual: Vector<T>,
    direction: Vector<T>,
    /// The residual's square in the preconditioner's norm, from the last step.
    energy: Vector<T>,
    /// Keeps 0 / 0 from spoiling a solution that became exact between two tests.
    tiny: Vector<T>,
}

impl<'a, T: RealScalar + From<f32>> Solver<'a, T> {
    fn new(a: &'a SparseMatrix<T>, b: &ArrayRef<T, 1>) -> givens::Result<Self> {
        let (gpu, n) = (a.device(), a.rows());
        let identity = Coo::from_triplets(n, n, (0..n as u32).map(|i| (i, i, T::from(1.0))), IndexBase::Zero)?;
        let mut preconditioner = SparseMatrix::from_coo(gpu, &identity)?;
        preconditioner.set_values(&quotients(&ones(gpu, n)?, &a.diagonal()?)?)?;
        let (x, direction, mut residual) = (Vector::zeros(gpu, n)?, Vector::zeros(gpu, n)?, b.try_clone()?);
        blas::scal(T::from(-1.0), &mut residual)?;
        let tiny = Vector::from_slice(gpu, &[T::from(1e-37)])?;
        Ok(Self { a, preconditioner, x, residual, direction, energy: ones(gpu, 1)?, tiny })
    }

    /// Reads nothing back. Its temporaries come from the device's pool, so only the first step allocates.
    fn step(&mut self) -> givens::Result<()> {
        let (zero, one) = (T::from(0.0), T::from(1.0));
        let mut product = Vector::zeros(self.a.device(), self.x.len())?;
        self.preconditioner.spmv(one, &self.residual, zero, &mut product)?;
        let energy = dot(&self.residual, &product)?;
        blas::axpy(one, &self.tiny, &mut self.energy)?;
        blas::scal(&quotients(&energy, &self.energy)?, &mut self.direction)?;
        blas::axpy(T::from(-1.0), &product, &mut self.direction)?;

        self.a.spmv(one, &self.direction, zero, &mut product)?;
        let mut curvature = dot(&self.direction, &product)?;
        blas::axpy(one, &self.tiny, &mut curvature)?;
        let length = quotients(&energy, &curvature)?;
        blas::axpy(&length, &self.direction, &mut self.x)?;
        blas::axpy(&length, &product, &mut self.residual)?;
        self.energy = energy;
        Ok(())
    }
}

/// Entry by entry, as a batch of 1 × 1 triangular systems.
fn quotients<T: RealScalar + From<f32>>(
    numerators: &ArrayRef<T, 1>,
    denominators: &ArrayRef<T, 1>,
) -> givens::Result<Vector<T>> {
    let (mut result, shape) = (numerators.try_clone()?, [numerators.len(), 1, 1]);
    let (a, mut b) = (denominators.strided(0, shape, [1; 3])?, result.strided_mut(0, shape, [1; 3])?);
    blas::trsm(Side::Left, Triangle::Upper, Op::None, Diagonal::Stored, T::from(1.0), &a, &mut b)?;
    Ok(result)
}

fn dot<T: RealScalar>(x: &ArrayRef<T, 1>, y: &ArrayRef<T, 1>) -> givens::Result<Vector<T>> {
    let mut result = Vector::zeros(x.device(), 1)?;
    blas::dot(x, y, &mut result)?;
    Ok(result)
}

/// Waits for the device.
fn norm<T: RealScalar>(x: &ArrayRef<T, 1>) -> givens::Result<f64> {
    let mut result = Vector::<T>::zeros(x.device(), 1)?;
    blas::nrm2(x, &mut result)?;
    Ok(result.read()?[0].into())
}

fn ones<T: RealScalar + From<f32>>(gpu: &Device, len: usize) -> givens::Result<Vector<T>> {
    Vector::from_slice(gpu, &vec![T::from(1.0); len])
}

/// The five-point Laplacian on a `side` × `side` grid with a fixed boundary.
fn poisson<T: RealScalar + From<f32>>(side: u32) -> givens::Result<Coo<T>> {
    let points = side * side;
    let row = |point: u32| {
        let (x, y) = (point % side, point / side);
        let neighbours = [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)];
        let inside = neighbours.into_iter().filter(move |&(x, y)| x < side && y < side);
        inside.map(move |(x, y)| (point, x + y * side, T::from(-1.0))).chain([(point, point, T::from(4.0))])
    };
    Coo::from_triplets(points as usize, points as usize, (0..points).flat_map(row), IndexBase::Zero)
}
