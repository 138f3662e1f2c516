use approx::assert_abs_diff_eq;
use proptest::prelude::any;

use super::*;
use crate::testing::inputs::{hard, normal, with_values};
use crate::testing::ratios::{assert_close, assert_orthonormal, scale_of};
use crate::testing::{Guarded, HostMatrix, devices, for_each_scalar, for_some};
use crate::{Axes, Batch, Device, Error, Matrix, MatrixAxes, Result, Scalar, Status, Vector};

const BISECTION: SvdOptions = SvdOptions { u: Vectors::None, v: Vectors::None, method: Method::Bidiagonal };

pub(crate) fn exercise<T: Scalar>(gpu: &Device) -> Result<()> {
    super::polar::tests::exercise::<T>(gpu)?;
    let a = Matrix::<T>::zeros(gpu, 2500, 2500)?;
    a.svd()?.reconstruct()?;
    // No column fits the registers, as in a much larger matrix.
    Matrix::<T>::zeros(&gpu.tuned(|tuning| tuning.svd.pass_words /= 8), 2500, 2500)?.singular_values()?;
    a.randomized_svd(RandomizedOptions::new(16)).map(drop)
}

for_each_scalar!(
    awkward_shapes_decompose,
    hard_matrices_decompose,
    hard_bidiagonals_decompose,
    any_shape_stride_scale_and_rank_decomposes,
    a_bad_member_spoils_only_itself,
    the_result_gives_rank_condition_and_truncation,
    a_sketch_finds_the_largest_triplets,
);

/// Sends small matrices through QR, panels, several workgroups and iterations a step, gathering, padding and `gemm`.
pub(crate) fn with_small_switch_points(gpu: &Device) -> Device {
    gpu.tuned(|tuning| {
        let svd = &mut tuning.svd;
        (svd.always_fused_bytes, svd.fewest_tall_rows, svd.largest_uneven_block) = (16 << 10, 8, 12);
        (svd.pass_groups, svd.ungathered_bytes, svd.cached_bytes) = (33, 512, 0);
        (svd.few_groups_bytes, svd.few_groups, svd.few_groups_chunk_bytes) = (6 << 10, 6, 256);
        tuning.reduction.last_steps_words = 0;
    })
}

/// Checks the product of the factors, their orthogonality and the order of the values, which together pin the values.
#[track_caller]
fn assert_factors<T: Scalar>(what: &str, a: &HostMatrix, u: &HostMatrix, s: &HostMatrix, vt: &HostMatrix) {
    let (k, scale) = (a.rows.min(a.cols), scale_of(a));
    let values: Vec<f64> = s.entries.iter().map(|value| value.re).collect();
    assert!(
        values.len() == k && values.is_sorted_by(|a, b| a >= b) && values.iter().all(|&v| v >= 0.0),
        "{what}: {values:?}"
    );
    assert_orthonormal::<T>(&format!("{what}, U"), u);
    assert_orthonormal::<T>(&format!("{what}, V"), &vt.adjoint());
    let weighted = HostMatrix::from_fn(a.rows, k, |i, j| u[(i, j)] * (values[j] / scale));
    assert_close::<T>(what, &weighted.times(&vt.block(0..k, 0..a.cols)), &a.map(|entry| entry / scale));
}

fn read_factors<T: Scalar, const AXES: usize>(svd: &Svd<T, AXES>) -> [Vec<HostMatrix>; 2]
where
    Axes<AXES>: MatrixAxes,
{
    [svd.u(), svd.vt()].map(|vectors| HostMatrix::read_all(vectors.unwrap()))
}

/// The bidiagonal path with vectors, and bisection against it.
fn check_batch<T: Scalar>(gpu: &Device, cases: &[(&str, HostMatrix)], options: SvdOptions) {
    let members: Vec<_> = cases.iter().map(|(_, a)| a.clone()).collect();
    let batch = HostMatrix::to_batch::<T>(&members, gpu);
    let (svd, alone) = (batch.svd_with(options).unwrap(), batch.svd_with(BISECTION).unwrap());
    let ([u, vt], s, alone) = (read_factors(&svd), HostMatrix::read_all(&svd.s()), HostMatrix::read_all(&alone.s()));
    for (index, (name, a)) in cases.iter().enumerate() {
        let what = format!("{name} {} x {}, {options:?}", a.rows, a.cols);
        assert_factors::<T>(&what, a, &u[index], &s[index], &vt[index]);
        let as_matrix = |values: &HostMatrix| {
            HostMatrix::from_fn(a.rows, a.cols, |i, j| if i == j { values[(i, 0)] } else { 0.0.into() })
        };
        assert_close::<T>(&format!("{what}, values alone"), &as_matrix(&alone[index]), &as_matrix(&s[index]));
    }
}

fn awkward_shapes_decompose<T: Scalar>(gpu: &Device) {
    let (gpu, bidiagonal) = (with_small_switch_points(gpu), SvdOptions::new().method(Method::Bidiagonal));
    for (rows, cols) in [(0, 3), (3, 0), (1, 1), (2, 2), (5, 1), (3, 3), (7, 6), (13, 17), (70, 9), (9, 70), (103, 99)]
    {
        let cases = [("normal", normal::<T>(1, rows, cols))];
        check_batch::<T>(&gpu, &cases, bidiagonal);
        check_batch::<T>(&gpu, &cases, bidiagonal.u(Vectors::Full).v(Vectors::Full));
    }
    for method in [Method::Auto, Method::Jacobi] {
        for (rows, cols) in [(3, 3), (6, 8), (600, 7)] {
            check_batch::<T>(&gpu, &[("normal", normal::<T>(2, rows, cols))], SvdOptions::new().method(method));
        }
        let full = SvdOptions::new().method(method).u(Vectors::Full).v(Vectors::Full);
        check_batch::<T>(&gpu, &[("normal", normal::<T>(2, 6, 8))], full);
    }
}

fn hard_matrices_decompose<T: Scalar>(gpu: &Device) {
    for (rows, cols) in [(70, 66), (60, 11)] {
        let options = SvdOptions::new().method(Method::Bidiagonal);
        check_batch::<T>(&with_small_switch_points(gpu), &hard::<T>(3, rows, cols), options);
    }
}

fn hard_bidiagonals_decompose<T: Scalar>(gpu: &Device) {
    let (order, epsilon) = (55, T::ELEMENT.epsilon());
    let bidiagonal = |diagonal: &dyn Fn(f64) -> f64, upper: &dyn Fn(f64) -> f64| {
        let entry =
            |i: usize, j: usize| [diagonal(i as f64), upper(i as f64)].get(j.wrapping_sub(i)).copied().unwrap_or(0.0);
        HostMatrix::from_fn(order, order, entry).rounded::<T>()
    };
    let cases = [
        ("ones", bidiagonal(&|_| 1.0, &|_| 1.0)),
        ("shift", bidiagonal(&|_| 0.0, &|_| 1.0)),
        (
            "glued",
            bidiagonal(&|i| (i % 11.0 - 5.0).abs() + 1.0, &|i| if i % 11.0 == 10.0 { epsilon.sqrt() } else { 1.0 }),
        ),
        ("barely coupled", bidiagonal(&|i| 1.0 + i * epsilon, &|_| 3.0 * epsilon)),
        ("falling", bidiagonal(&|i| epsilon.powf(i / 30.0), &|i| epsilon.powf(i / 30.0))),
        ("rising", bidiagonal(&|i| -epsilon.powf(1.5 - i / 36.0), &|i| epsilon.powf(1.5 - i / 36.0))),
        ("nearly singular", bidiagonal(&|i| if i % 7.0 == 3.0 { 2.0 * epsilon } else { 0.5 }, &|_| 1.0)),
        ("dust beside one", bidiagonal(&|i| if i == 0.0 { 1.0 } else { i * epsilon }, &|_| 2.0 * epsilon)),
    ];
    check_batch::<T>(&with_small_switch_points(gpu), &cases, SvdOptions::new().method(Method::Bidiagonal));
}

fn any_shape_stride_scale_and_rank_decomposes<T: Scalar>(gpu: &Device) {
    let gpu = with_small_switch_points(gpu);
    let cases = (1..20usize, 1..20usize, 1..3usize, 0..20usize, -25..25i32, any::<[bool; 2]>(), 0..1000u64);
    for_some(12, cases, |(rows, cols, count, rank, exponent, [full_u, full_v], seed)| {
        let values: Vec<_> = (1..=rank).map(|i| 10f64.powi(exponent) / i as f64).collect();
        let members: Vec<_> =
            (0..count).map(|member| with_values::<T>(seed + member as u64, rows, cols, &values)).collect();
        let (k, blank) = (rows.min(cols), |rows, cols| vec![HostMatrix::identity(rows, cols); count]);
        let a = Guarded::<T>::new(&gpu, seed, &members);
        let mut u = Guarded::<T>::new(&gpu, seed + 1, &blank(rows, if full_u { rows } else { k }));
        let mut vt = Guarded::<T>::new(&gpu, seed + 2, &blank(if full_v { cols } else { k }, cols));
        let mut s = Guarded::<T::Real>::new(&gpu, seed + 3, &[HostMatrix::identity(k, count)]);
        let (u_view, vt_view) = (&mut u.view_mut::<3>(), &mut vt.view_mut::<3>());
        let options = GesvdOptions::new().method(Method::Bidiagonal);
        gesvd(&a.view(), &mut s.view_mut::<2>(), Some(u_view), Some(vt_view), options).unwrap().check().unwrap();
        let (u, s, vt) = (u.finish(), s.finish(), vt.finish());
        for (index, member) in members.iter().enumerate() {
            assert_factors::<T>("property", member, &u[index], &s[0].block(0..k, index..index + 1), &vt[index]);
        }
        assert_eq!(a.finish(), members);
    });
}

fn a_bad_member_spoils_only_itself<T: Scalar>(gpu: &Device) {
    for (rows, cols) in [(7, 6), (40, 6)] {
        let mut members = vec![normal::<T>(4, rows, cols); 3];
        members[1][(rows - 1, 2)] = f64::INFINITY.into();
        let batch = HostMatrix::to_batch::<T>(&members, &with_small_switch_points(gpu));
        let svd = batch.svd_with(SvdOptions::new().method(Method::Bidiagonal)).unwrap();
        assert_eq!(svd.statuses().read().unwrap(), [Status::Ok, Status::NotFinite, Status::Ok]);
        assert_eq!(svd.ranks(), Err(Error::NotFinite { member: Some(1) }));
        let [u, vt] = [svd.u(), svd.vt()].map(|vectors| HostMatrix::read_all(&vectors.unwrap().partial()));
        let s = HostMatrix::read_all(&svd.s().partial());
        assert!(u[1].is_all_nan() && s[1].is_all_nan() && vt[1].is_all_nan());
        assert_factors::<T>("a sound member", &members[2], &u[2], &s[2], &vt[2]);
    }
}

fn the_result_gives_rank_condition_and_truncation<T: Scalar>(gpu: &Device) {
    let a = with_values::<T>(5, 8, 6, &[8.0, 4.0, 2.0, 0.5]);
    let svd = a.to_matrix::<T>(gpu).svd_with(SvdOptions::new().u(Vectors::Full)).unwrap();
    assert_eq!((svd.rank(), svd.rank_with_rcond(0.1)), (Ok(4), Ok(3)));
    assert!(svd.rank_with_rcond(f64::NAN).is_err());
    assert_close::<T>("all values", &HostMatrix::read(&svd.reconstruct().unwrap()), &a);
    let svd = svd.truncated(2);
    assert_abs_diff_eq!(svd.condition_number().unwrap(), 2.0, epsilon = 1e-5);
    assert_close::<T>(
        "two values",
        &HostMatrix::read(&svd.reconstruct().unwrap()),
        &with_values::<T>(5, 8, 6, &[8.0, 4.0]),
    );

    let without_u =
        a.to_matrix::<T>(gpu).svd_with(SvdOptions::new().u(Vectors::None).method(Method::Bidiagonal)).unwrap();
    let images = a.times(&HostMatrix::read(without_u.vt().unwrap()).adjoint());
    let squares = HostMatrix::from_fn(6, 6, |i, j| f64::from(i == j) * [64.0, 16.0, 4.0, 0.25, 0.0, 0.0][i]);
    assert_close::<T>("V alone", &images.adjoint().times(&images), &squares);
    assert!(without_u.reconstruct().is_err());
}

fn a_sketch_finds_the_largest_triplets<T: Scalar>(gpu: &Device) {
    let values: Vec<_> = (0..30).map(|i| 1e20 * if i < 3 { 3.0 - f64::from(i) } else { 1e-3 }).collect();
    let a = with_values::<T>(6, 31, 30, &values).to_matrix::<T>(gpu);
    let sketch = |seed| a.randomized_svd(RandomizedOptions::new(3).oversampling(3).seed(seed)).unwrap();
    assert_close::<T>(
        "rank 3",
        &HostMatrix::read(&sketch(1).reconstruct().unwrap()),
        &with_values::<T>(6, 31, 30, &values[..3]),
    );
    assert_eq!(read_factors(&sketch(1)), read_factors(&sketch(1)));
    assert_ne!(read_factors(&sketch(1)), read_factors(&sketch(2)));
    assert!(a.randomized_svd(RandomizedOptions::new(31)).is_err());
    assert_eq!(a.randomized_svd(RandomizedOptions::new(0).oversampling(0)).unwrap().rank(), Ok(0));
}

/// For one scalar and always 6 columns, since each scalar and width compiles kernels of its own.
#[test]
fn a_sketch_is_exact_at_any_shape_stride_scale_and_low_rank() {
    devices().iter().for_each(check_sketches::<f32>);
}

fn check_sketches<T: Scalar>(gpu: &Device) {
    let cases = ([17..32usize, 17..32], 1..3usize, 1..=6usize, 0..=6usize, -25..25i32, 0..1000u64);
    for_some(5, cases, |([rows, cols], count, asked, rank, exponent, seed)| {
        let values: Vec<_> = (1..=rank).map(|i| 10f64.powi(exponent) / i as f64).collect();
        let members = |values: &[f64]| -> Vec<_> {
            (0..count).map(|member| with_values::<T>(seed + member as u64, rows, cols, values)).collect()
        };
        let a = Guarded::<T>::new(gpu, seed, &members(&values));
        let options =
            RandomizedOptions::new(asked).oversampling(6 - asked).power_iterations(seed as usize % 2).seed(seed);
        let svd = a.view::<3>().randomized_svd(options).unwrap();
        let ([u, vt], nearest) = (read_factors(&svd), HostMatrix::read_all(&svd.reconstruct().unwrap()));
        for (index, want) in members(&values[..rank.min(asked)]).iter().enumerate() {
            assert_eq!((u[index].cols, vt[index].rows), (asked, asked));
            assert_orthonormal::<T>("U", &u[index]);
            assert_orthonormal::<T>("V", &vt[index].adjoint());
            assert_close::<T>("the nearest matrix", &nearest[index], want);
        }
        assert_eq!(a.finish(), members(&values));
    });
}

#[test]
fn a_value_that_overflows_gives_no_rank_or_condition_number() {
    for gpu in devices() {
        let svd = Matrix::from_row_major(gpu, 2, 2, &[3e38f32, 3e38, 3e38, 2e38]).unwrap().svd().unwrap();
        for error in [svd.rank().unwrap_err(), svd.condition_number().unwrap_err()] {
            assert!(error.to_string().contains("past the range of f32"), "{error}");
        }
    }
}

#[test]
fn outputs_of_the_wrong_shape_are_refused() {
    let gpu = &devices()[0];
    let (a, mut u) = (Matrix::<f32>::zeros(gpu, 5, 3).unwrap(), Matrix::zeros(gpu, 5, 4).unwrap());
    let error = gesvd(&a, &mut Vector::zeros(gpu, 3).unwrap(), Some(&mut u), None, GesvdOptions::new()).unwrap_err();
    assert!(error.to_string().contains("5 x 3 or 5 x 5"), "{error}");
    let error = gesvd(&a, &mut Vector::zeros(gpu, 5).unwrap(), None, None, GesvdOptions::new()).unwrap_err();
    assert!(error.to_string().contains("s is 5 x 1"), "{error}");
    assert_eq!(Batch::<f32>::zeros(gpu, 0, 4, 4).unwrap().svd().unwrap().ranks(), Ok(vec![]));
}
