//! A short run through every kernel, for tools that make each launch slow, such as NVIDIA's compute-sanitizer.
//!
//! The inputs are small and dense, and of sizes that fill no tile.

use super::catalog::{Catalog, assert_covers_every_kernel, with_tensor_cores};
use super::{HostMatrix, devices, inputs};
use crate::lstsq::{LstsqOptions, Method};
use crate::sparse::{Coo, IndexBase, SparseMatrix};
use crate::svd::{PolarOptions, RandomizedOptions};
use crate::{Batch, Complex, Device, Matrix, Result, Scalar, Vector, blas, householder, rotation};

type Leg = fn(&Device) -> Result<()>;

fn legs<T: Scalar>() -> [Leg; 12] {
    [
        vectors::<T>,
        qr::<T>,
        small_svds::<T>,
        large_svd::<T>,
        crate::elementwise::tests::tour::<T>,
        crate::qr::pivoted::tests::tour::<T>,
        crate::cholesky::tests::tour::<T>,
        crate::lu::tests::tour::<T>,
        crate::update::tests::tour::<T>,
        crate::eigh::tests::tour::<T>,
        crate::iterative::tests::tour::<T>,
        crate::spectrum::tests::tour::<T>,
    ]
}

pub(crate) fn matrix<T: Scalar>(gpu: &Device, rows: usize, cols: usize) -> Matrix<T> {
    inputs::normal::<T>(1, rows, cols).to_matrix(gpu)
}

pub(crate) fn vector<T: Scalar>(gpu: &Device, len: usize) -> Vector<T> {
    inputs::normal::<T>(2, len, 1).to_vector(gpu)
}

pub(crate) fn batch<T: Scalar>(gpu: &Device, count: u64, rows: usize, cols: usize) -> Batch<T> {
    HostMatrix::to_batch(&Vec::from_iter((0..count).map(|seed| inputs::normal::<T>(seed, rows, cols))), gpu)
}

fn vectors<T: Scalar>(gpu: &Device) -> Result<()> {
    let one = T::narrow(Complex::ONE);
    for len in [37, 20_001] {
        let (mut x, mut y, mut result) = (vector::<T>(gpu, len), vector::<T>(gpu, len), vector::<T>(gpu, 1));
        blas::dot(&x, &y, &mut result)?;
        blas::axpy(one, &x, &mut y)?;
        householder::larfg(&mut vector(gpu, 1), &mut x, &mut result)?;
        rotation::rot(&mut x, &mut y, T::Real::default(), one)?;
        rotation::rotg(&mut x, &mut y, &mut vector(gpu, len), &mut vector(gpu, len))?;
    }
    for (rows, cols) in [(45, 39), (131, 19)] {
        matrix::<T>(gpu, rows, cols).givens_qr()?.full_q()?.read_row_major()?;
    }

    // One long row, and the diagonal.
    let (rows, cols): (Vec<_>, Vec<_>) = (0..5003).map(|col| (0, col)).chain((1..70).map(|i| (i, i))).unzip();
    let entries = rows.len();
    let mut a = SparseMatrix::from_coo(gpu, &Coo::new(70, 5003, rows, cols, vec![one; entries], IndexBase::Zero)?)?;
    a.set_values(&vector(gpu, entries))?;
    a.spmv(one, &vector(gpu, 5003), one, &mut vector(gpu, 70))?;
    a.spmm(one, &matrix(gpu, 5003, 3), one, &mut matrix(gpu, 70, 3))?;
    crate::sparse::tests::tour::<T>(gpu)
}

fn qr<T: Scalar>(gpu: &Device) -> Result<()> {
    let qr = matrix::<T>(gpu, 2501, 37).qr()?;
    qr.q()?.read_row_major()?;
    qr.solve(&vector(gpu, 2501))?.read()?;
    qr.reciprocal_condition()?.read()?;
    crate::qr::geqrf(&mut matrix::<T>(gpu, 2501, 37), &mut vector(gpu, 37))
}

fn small_svds<T: Scalar>(gpu: &Device) -> Result<()> {
    batch::<T>(gpu, 70, 3, 3)
        .polar_with(PolarOptions::new().proper_rotation(!T::ELEMENT.is_complex()))?
        .statuses()
        .check()?;
    for gpu in [gpu, &gpu.tuned(|tuning| tuning.jacobi.few_members = 0)] {
        batch::<T>(gpu, 2, 45, 41).svd()?.statuses().check()?;
    }
    for method in [Method::Svd, Method::Qr] {
        let options = LstsqOptions::new().method(method);
        batch::<T>(gpu, 9, 31, 7).lstsq_with(&batch(gpu, 9, 31, 1), options)?.statuses().check()?;
    }
    let a = matrix::<T>(gpu, 301, 5);
    let (outputs, ..) = crate::svd::Outputs::thin(&a.raw)?;
    crate::svd::jacobi::general(&a.raw, &outputs)?.check()
}

fn large_svd<T: Scalar>(gpu: &Device) -> Result<()> {
    let a = matrix::<T>(&crate::svd::tests::with_small_switch_points(gpu), 75, 70);
    a.svd()?.reconstruct()?.read_row_major()?;
    a.singular_values()?.read()?;
    a.randomized_svd(RandomizedOptions::new(3))?.statuses().check()
}

#[test]
fn the_tour_reaches_every_kernel() {
    let catalog = Catalog::of_work(with_tensor_cores(), |gpu| legs::<f32>().iter().try_for_each(|leg| leg(gpu)));
    assert_covers_every_kernel(&catalog);
}

/// `GIVENS_TOUR_PART`, from 0 to 47, picks one leg of one scalar.
#[test]
#[ignore = "checks only the statuses by itself; `scripts/sanitize` runs it under compute-sanitizer"]
fn the_tour_runs() {
    let all = [legs::<f32>(), legs::<f64>(), legs::<Complex<f32>>(), legs::<Complex<f64>>()].concat();
    let part = std::env::var("GIVENS_TOUR_PART").map(|part| part.parse::<usize>().unwrap());
    for gpu in devices() {
        part.as_ref().map_or(&all[..], |&part| &all[part..=part]).iter().for_each(|leg| leg(gpu).unwrap());
        gpu.wait().unwrap();
    }
}
