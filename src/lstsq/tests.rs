use approx::assert_abs_diff_eq;

use super::{LstsqOptions, Method, PinvOptions};
use crate::blas::Triangle;
use crate::blas::condition::tests::assert_estimates;
use crate::svd::tests::with_small_switch_points;
use crate::testing::catalog::{Catalog, webgpu_floor};
use crate::testing::inputs::{hard, normal, with_values};
use crate::testing::ratios::{assert_close, assert_small, unit};
use crate::testing::{Guarded, HostMatrix, devices, for_each_scalar, for_some};
use crate::{Batch, Device, Error, Matrix, Result, Scalar, Status, Vector};

const BY_QR: LstsqOptions = LstsqOptions { method: Method::Qr, rcond: None, estimate_condition: false };
const BY_SVD: LstsqOptions = LstsqOptions { method: Method::Svd, rcond: None, estimate_condition: false };

pub(crate) fn exercise<T: Scalar>(gpu: &Device) -> Result<()> {
    let (a, b) = (Batch::<T>::zeros(gpu, 99, 32, 8)?, Batch::zeros(gpu, 99, 32, 1)?);
    [BY_QR, BY_SVD].into_iter().try_for_each(|options| a.lstsq_with(&b, options).map(drop))?;
    Matrix::<T>::zeros(gpu, 300, 300)?.lstsq(&Vector::zeros(gpu, 300)?).map(drop)
}

struct Problem {
    a: HostMatrix,
    b: HostMatrix,
    x: HostMatrix,
    residual: HostMatrix,
}

impl Problem {
    /// The same seed gives the same singular vectors, so `isometry` projects onto the ranges of A and Aᴴ.
    fn new<T: Scalar>(seed: u64, [m, n, sides]: [usize; 3], rank: usize) -> Self {
        let isometry = with_values::<T>(seed, m, n, &vec![1.0; rank]);
        let a = with_values::<T>(seed, m, n, &(0..rank).map(|i| 2.0 - i as f64 / rank as f64).collect::<Vec<_>>());
        let x = isometry.adjoint().times(&normal::<T>(seed + 1, m, sides));
        let noise = normal::<T>(seed + 2, m, sides);
        let residual = isometry.times(&isometry.adjoint().times(&noise)).minus(&noise);
        Self { b: a.times(&x).minus(&residual).rounded::<T>(), a, x, residual }
    }
}

fn column_norm(a: &HostMatrix, col: usize) -> f64 {
    (0..a.rows).map(|i| a[(i, col)].norm_sqr()).sum::<f64>().sqrt()
}

/// Solves a batch of four problems of these ranks, with A and B scaled by these powers of two.
fn check_solutions<T: Scalar>(
    gpu: &Device,
    options: LstsqOptions,
    (shape @ [m, n, sides], ranks): ([usize; 3], [usize; 4]),
    (seed, powers): (u64, [i32; 2]),
) {
    let [a_scale, b_scale] = powers.map(|power| 2f64.powi(power));
    let problems = [0, 1, 2, 3].map(|member| Problem::new::<T>(seed + member as u64, shape, ranks[member]));
    let a = Guarded::<T>::new(gpu, seed, &problems.each_ref().map(|problem| problem.a.map(|x| x * a_scale)));
    let b = Guarded::<T>::new(gpu, seed + 1, &problems.each_ref().map(|problem| problem.b.map(|x| x * b_scale)));
    let solution = a.view::<3>().lstsq_with(&b.view::<3>(), options).unwrap();
    assert_eq!((solution.ranks().unwrap(), solution.rank().unwrap()), (ranks.to_vec(), ranks[3]));
    let norms = HostMatrix::read(solution.residual_norms());
    for (member, (problem, x)) in problems.iter().zip(HostMatrix::read_all(solution.x())).enumerate() {
        let error = x.map(|x| x * a_scale / b_scale).minus(&problem.x).norm1();
        assert_small("x", error / problem.b.norm1() / unit::<T>(m, n));
        for col in 0..sides {
            let error = norms[(member * sides + col, 0)].re / b_scale - column_norm(&problem.residual, col);
            assert_small("residual", error.abs() / problem.b.norm1() / unit::<T>(m, n));
        }
    }
}

fn solutions_are_the_shortest_of_the_best<T: Scalar>(gpu: &Device) {
    // The batch is then solved in parts.
    let gpu = &gpu.tuned(|tuning| tuning.lstsq_spare_bytes = 0);
    let shapes = proptest::sample::select(&[[11, 6, 1], [6, 11, 3], [3, 3, 3]]);
    for_some(8, (shapes, 0..1000u64, [-60..60i32, -60..60i32]), |(shape @ [m, n, _], seed, powers)| {
        let k = m.min(n);
        check_solutions::<T>(gpu, BY_SVD, (shape, [k, 2, 1, 0]), (seed, powers));
        check_solutions::<T>(gpu, BY_QR, (shape, [k; 4]), (seed, powers));
    });
}

/// Contiguous columns are read in packs, and a team of several subgroups exchanges through workgroup memory.
fn contiguous_batches_are_reduced_in_one_launch<T: Scalar>(gpu: &Device) {
    for shape @ [m, n, _] in [[16, 3, 1], [16, 15, 1]] {
        let problems = [1, 2, 3].map(|seed| Problem::new::<T>(seed, shape, n));
        let a = HostMatrix::to_batch::<T>(&problems.each_ref().map(|problem| problem.a.clone()), gpu);
        let mut sides = problems.each_ref().map(|problem| problem.b.clone());
        sides[1][(m - 1, 0)] = f64::INFINITY.into();
        let b = HostMatrix::to_batch::<T>(&sides, gpu);
        assert!(crate::qr::fused::reduce(&a.raw, &b.raw).unwrap().is_some() || n > 3);
        let solution = a.lstsq_with(&b, BY_QR).unwrap();
        assert_eq!(solution.statuses().read().unwrap(), [Status::Ok, Status::NotFinite, Status::Ok]);
        let x = HostMatrix::read_all(&solution.x().partial());
        [0, 2].into_iter().for_each(|member| assert_close::<T>("x", &x[member], &problems[member].x));
    }
}

/// Each member of B has a scale and a status of its own.
fn one_matrix_serves_a_batch<T: Scalar>(gpu: &Device) {
    let far = if T::ELEMENT.is_double() { 1e200 } else { 1e25 };
    for (options, shape @ [m, n, sides], rank) in
        [(BY_SVD, [9, 5, 2], 3), (BY_QR.estimate_condition(true), [5, 9, 2], 5)]
    {
        let problem = Problem::new::<T>(1, shape, rank);
        let scales = [1.0, far, f64::NAN, -1.0 / far];
        let b = Guarded::<T>::new(gpu, 2, &scales.map(|scale| problem.b.map(|entry| entry * scale)));
        let solution = problem.a.to_matrix::<T>(gpu).lstsq_with(&b.view::<3>(), options).unwrap();
        assert_eq!(solution.statuses().read().unwrap(), [Status::Ok, Status::Ok, Status::NotFinite, Status::Ok]);
        let (x, norms) = (HostMatrix::read_all(&solution.x().partial()), solution.residual_norms());
        let norms = HostMatrix::read(&norms.partial());
        assert!(x[2].is_all_nan() && solution.reciprocal_condition().is_none_or(|estimates| estimates.len() == 4));
        for member in [0, 1, 3] {
            let error = x[member].map(|x| x / scales[member]).minus(&problem.x).norm1();
            let misfit = norms[(member * sides + 1, 0)].re / scales[member].abs() - column_norm(&problem.residual, 1);
            assert_small("x and residual", (error + misfit.abs()) / problem.b.norm1() / unit::<T>(m, n));
        }
    }
}

for_each_scalar!(contiguous_batches_are_reduced_in_one_launch, one_matrix_serves_a_batch);

#[test]
fn a_shared_matrix_gives_every_member_its_rank_and_status() {
    for gpu in &devices().iter().flat_map(|gpu| [gpu.clone(), without_fusing(gpu)]).collect::<Vec<_>>() {
        let a = Matrix::from_row_major(gpu, 2, 2, &[2.0f32, 0.0, 0.0, 0.0]).unwrap();
        let b = Batch::from_row_major(gpu, 3, 2, 1, &[2.0, 1.0, 4.0, 1.0, 6.0, 1.0]).unwrap();
        let solution = a.lstsq(&b).unwrap();
        assert_eq!(solution.ranks().unwrap(), [1; 3]);
        assert_abs_diff_eq!(solution.x().read_row_major().unwrap()[..], [1.0, 0.0, 2.0, 0.0, 3.0, 0.0], epsilon = 1e-5);
        assert_eq!(a.lstsq_with(&b, BY_QR).unwrap().statuses().read().unwrap(), [Status::Singular; 3]);
        assert_eq!(a.lstsq(&Batch::zeros(gpu, 0, 2, 1).unwrap()).unwrap().x().shape(), [0, 2, 1]);
    }
}

#[test]
fn a_shared_matrix_is_factored_once_for_more_than_a_binding_of_sides() {
    let catalog = Catalog::of_work(webgpu_floor(), |gpu| {
        Matrix::<f32>::zeros(gpu, 32, 8)?.lstsq_with(&Batch::zeros(gpu, 1_500_000, 32, 1)?, BY_QR).map(drop)
    });
    let launches = |kernel| catalog.launches.concat().into_iter().filter(|&name| name == kernel).count();
    assert!(launches("qr/fused") == 1 && launches("qr/fused_apply") >= 3);
}

/// Sends small matrices through an SVD whose vectors are not formed, a few columns at a time.
fn without_fusing(gpu: &Device) -> Device {
    with_small_switch_points(gpu).tuned(|tuning| (tuning.svd.always_fused_bytes, tuning.svd.part_bytes) = (0, 0))
}

fn large_problems_are_solved_without_the_vectors<T: Scalar>(gpu: &Device) {
    for shape @ [m, n, _] in [[70, 66, 1], [66, 70, 14], [60, 11, 6], [11, 60, 1], [2, 2, 1]] {
        let k = m.min(n);
        check_solutions::<T>(&without_fusing(gpu), BY_SVD, (shape, [k, k / 2, 1, 0]), (1, [40, -20]));
    }
}

fn pseudoinverses_meet_penroses_conditions<T: Scalar>(gpu: &Device) {
    let (in_parts, unfused) = (&gpu.tuned(|tuning| tuning.lstsq_spare_bytes = 0), &without_fusing(gpu));
    for (gpu, m, n) in [(gpu, 3, 3), (in_parts, 7, 12), (unfused, 31, 29), (unfused, 11, 60)] {
        let is_plain = |(name, _): &(&str, _)| !["graded", "scaled columns"].contains(name);
        let (names, mut members): (Vec<_>, Vec<_>) = hard::<T>(1, m, n).into_iter().filter(is_plain).unzip();
        // As it comes, its pseudoinverse has subnormal entries, which devices may flush.
        let huge = &mut members[names.iter().position(|&name| name == "huge").unwrap()];
        *huge = huge.map(|entry| entry * T::ELEMENT.epsilon());
        let inverses = HostMatrix::read_all(&HostMatrix::to_batch::<T>(&members, gpu).pinv().unwrap());
        for ((name, a), inverse) in names.iter().zip(&members).zip(&inverses) {
            let (left, right) = (a.times(inverse), inverse.times(a));
            assert_close::<T>(name, &left.times(a), a);
            assert_close::<T>(name, &right.times(inverse), inverse);
            assert_close::<T>(name, &left.adjoint(), &left);
            assert_close::<T>(name, &right.adjoint(), &right);
        }
    }
}

fn the_condition_of_r_is_estimated_on_request<T: Scalar>(gpu: &Device) {
    let in_parts = &gpu.tuned(|tuning| tuning.lstsq_spare_bytes = 0);
    for (gpu, m, n) in [(gpu, 11, 6), (in_parts, 6, 11), (in_parts, 3, 3)] {
        let falling = |least: f64| Vec::from_iter((0..m.min(n)).map(|i| least.powf(i as f64 / (m.min(n) - 1) as f64)));
        let members = [(1.0, 1e-20), (1e-3, 1e20), (1e-30, 1.0)]
            .map(|(least, scale)| with_values::<T>(1, m, n, &falling(least)).map(|entry| entry * scale));
        let (a, b) = (HostMatrix::to_batch::<T>(&members, gpu), Batch::identity(gpu, 3, m, 1).unwrap());
        let [plain, estimated] = [false, true].map(|asks| a.lstsq_with(&b, BY_QR.estimate_condition(asks)).unwrap());
        assert!(plain.reciprocal_condition().is_none());
        assert_eq!(HostMatrix::read_all(plain.x()), HostMatrix::read_all(estimated.x()));

        let triangles = HostMatrix::read_all(&if m < n { a.transposed() } else { a.view() }.qr().unwrap().r().unwrap());
        for estimates in [estimated.reciprocal_condition().unwrap(), &a.qr().unwrap().reciprocal_condition().unwrap()] {
            let estimates = HostMatrix::read(estimates).entries;
            assert_estimates(estimates[0].re, &triangles[0], Triangle::Upper);
            assert_estimates(estimates[1].re, &triangles[1], Triangle::Upper);
            assert!(estimates[2].re < T::ELEMENT.epsilon(), "{m} x {n}: {:e}", estimates[2].re);
        }
        assert!(a.lstsq_with(&b, BY_SVD.estimate_condition(true)).unwrap_err().to_string().contains("QR method"));
    }
}

for_each_scalar!(
    the_condition_of_r_is_estimated_on_request,
    solutions_are_the_shortest_of_the_best,
    large_problems_are_solved_without_the_vectors,
    pseudoinverses_meet_penroses_conditions
);

#[test]
fn a_long_problem_is_solved() {
    for gpu in devices() {
        let problem = Problem::new::<f32>(1, [9001, 3, 1], 3);
        for options in [BY_SVD, BY_QR] {
            let solution = problem.a.to_matrix::<f32>(gpu).lstsq_with(&problem.b.to_vector(gpu), options).unwrap();
            assert!(HostMatrix::read(solution.x()).minus(&problem.x).norm1() < 1e-4);
            let norm = f64::from(solution.residual_norms().read().unwrap()[0]);
            assert_abs_diff_eq!(norm / column_norm(&problem.residual, 0), 1.0, epsilon = 1e-5);
        }
    }
}

#[test]
fn rcond_decides_the_rank() {
    for gpu in devices() {
        let a = Matrix::from_row_major(gpu, 3, 3, &[8.0f32, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 0.5]).unwrap();
        let b = Vector::from_slice(gpu, &[8.0, 2.0, 0.5]).unwrap();
        for (rcond, rank) in [(0.0, 3), (0.1, 2), (0.3, 1), (1.0, 0), (f64::INFINITY, 0)] {
            let solution = a.lstsq_with(&b, BY_SVD.rcond(rcond)).unwrap();
            let kept = HostMatrix::from_fn(3, 1, |i, _| f64::from(i < rank));
            assert_eq!(solution.rank().unwrap(), rank);
            assert_close::<f32>("x", &HostMatrix::read(solution.x()), &kept);
            assert_close::<f32>(
                "pinv",
                &HostMatrix::read(&a.pinv_with(PinvOptions::new().rcond(rcond)).unwrap()).times(&HostMatrix::read(&b)),
                &kept,
            );
        }
        for options in [BY_SVD.rcond(-1.0), BY_SVD.rcond(f64::NAN), BY_QR.rcond(0.1)] {
            assert!(a.lstsq_with(&b, options).unwrap_err().to_string().contains("rcond"));
        }
        assert!(matches!(a.lstsq(&b.slice(1..).unwrap()), Err(Error::Shape { .. })));
    }
}

#[test]
fn a_failed_member_is_nan_and_the_others_are_sound() {
    for gpu in devices() {
        let a = Batch::from_row_major(gpu, 4, 1, 1, &[2.0f32, f32::NAN, 2.0, 0.0]).unwrap();
        let b = Batch::from_row_major(gpu, 4, 1, 1, &[6.0, 1.0, f32::INFINITY, 1.0]).unwrap();
        for (options, last) in [(BY_SVD, Status::Ok), (BY_QR, Status::Singular)] {
            let solution = a.lstsq_with(&b, options).unwrap();
            assert_eq!(solution.statuses().read().unwrap(), [Status::Ok, Status::NotFinite, Status::NotFinite, last]);
            assert_eq!(solution.ranks().unwrap_err(), Error::NotFinite { member: Some(1) });
            let x = solution.x().partial().read_row_major().unwrap();
            assert_abs_diff_eq!(x[0], 3.0, epsilon = 1e-5);
            assert!(x[1].is_nan() && x[2].is_nan() && x[3].is_nan() == (last != Status::Ok));
            assert!(solution.residual_norms().partial().read().unwrap()[1].is_nan());
        }
        assert_eq!(a.pinv().unwrap().read_row_major().unwrap_err(), Error::NotFinite { member: Some(1) });
    }
}

#[test]
fn empty_problems_have_zero_solutions() {
    for gpu in &devices().iter().flat_map(|gpu| [gpu.clone(), without_fusing(gpu)]).collect::<Vec<_>>() {
        for (options, [m, n, sides]) in
            [BY_SVD, BY_QR].into_iter().flat_map(|o| [[0, 3, 2], [3, 0, 2], [3, 3, 0]].map(|s| (o, s)))
        {
            let a = Matrix::<f32>::identity(gpu, m, n).unwrap();
            let solution = a.lstsq_with(&Matrix::identity(gpu, m, sides).unwrap(), options).unwrap();
            assert_eq!(
                (solution.x().read_row_major().unwrap(), solution.rank().unwrap()),
                (vec![0.0; n * sides], m.min(n))
            );
            let norms = solution.residual_norms().read().unwrap();
            assert_abs_diff_eq!(norms[..], vec![f32::from(m > 0); sides][..], epsilon = 1e-6);
            assert_eq!(a.pinv().unwrap().shape(), [n, m]);
        }
    }
}
