use proptest::prelude::any;

use super::*;
use crate::blas::Triangle;
use crate::blas::factored::tests::for_two_scalars;
use crate::hermitian::tests::{hermitian, one_triangle};
use crate::testing::catalog::{Catalog, described};
use crate::testing::inputs::normal;
use crate::testing::ratios::{assert_close, assert_orthonormal, assert_small, scale_of, unit};
use crate::testing::workspace::{SPARE_BYTES, workspace};
use crate::testing::{Guarded, HostMatrix, Wide, devices, for_each_scalar, for_some};
use crate::{Batch, Device, Error, Matrix, Result, Scalar, Status, Vector};

pub(crate) fn exercise<T: Scalar>(gpu: &Device) -> Result<()> {
    for [count, order] in [[100_000, 3], [10_000, 32], [1, 61], [1000, 128], [64, 512], [1, 2500]] {
        let a = Batch::<T>::zeros(gpu, count, order, order)?;
        a.eigh()?;
        a.eigh_with(EighOptions::new().values_only())?;
    }
    let a = Batch::<T>::zeros(gpu, 100_000, 3, 3)?;
    a.generalised_eigh(&a)?;
    a.eigh()?.with_relative_floor(0.0)?.inverse_sqrt().map(drop)
}

pub(crate) fn tour<T: Scalar>(gpu: &Device) -> Result<()> {
    // One panel, then unblocked steps, then the last ones.
    let large = with_small_switch_points(gpu).tuned(|tuning| tuning.eigh.cached_bytes = 2 * 70 * 70 * size_of::<T>());
    for (gpu, order) in [(gpu, 3), (gpu, 13), (&large, 75)] {
        let a = HostMatrix::to_batch::<T>(&[1, 2].map(|seed| hermitian::<T>(seed, order)), gpu);
        a.eigh()?.statuses().check()?;
        a.eigh_with(EighOptions::new().values_only())?.statuses().check()?;
    }
    let [a, b] = [hermitian::<T>(1, 3), with_spectrum::<T>(2, 3, |i| 1.0 + i)].map(|host| host.to_matrix::<T>(gpu));
    b.eigh()?.sqrt()?.read_row_major()?;
    a.generalised_eigh(&b)?.statuses().check()
}

pub(crate) fn check_each_path<T: Scalar>(gpu: &Device) {
    let large = gpu.tuned(|tuning| (tuning.eigh.cached_bytes, tuning.reduction.fewest_unshared_indices) = (0, 0));
    for (gpu, count, order) in [(gpu, 70, 3), (gpu, 200, 10), (gpu, 1, 30), (gpu, 1, 270), (&large, 1, 330)] {
        check_batch::<T>(gpu, &Vec::from_iter((0..count).map(|seed| ("normal", hermitian::<T>(seed, order)))));
    }
}

for_each_scalar!(hard_matrices_decompose, diagonal_matrices_give_exact_values, a_bad_member_spoils_only_itself);
for_two_scalars!(
    awkward_orders_decompose,
    the_kernels_of_large_matrices_hand_over_to_each_other,
    any_stride_scale_triangle_and_range_decomposes,
    generalised_problems_are_solved_at_any_scale,
    functions_of_a_matrix_follow_its_values,
    a_function_that_is_not_finite_fails_its_member,
);

/// One order for each path under [`with_small_switch_points`].
const ORDERS: [usize; 3] = [3, 13, 70];

/// Sends small matrices through panels of several tiles, padding and `gemm`. All sizes of
/// fused Jacobi share one variant.
fn with_small_switch_points(gpu: &Device) -> Device {
    gpu.tuned(|tuning| {
        let eigh = &mut tuning.eigh;
        (eigh.largest_fused_order, eigh.cached_bytes, tuning.reduction.last_steps_words) = (16, 0, 0);
        (tuning.svd.pass_groups, tuning.svd.largest_uneven_block) = (33, 12);
        tuning.jacobi.few_members = usize::MAX;
    })
}

fn diagonal(values: &HostMatrix) -> HostMatrix {
    HostMatrix::from_fn(values.rows, values.rows, |i, j| values[(i, 0)] * f64::from(i == j))
}

/// Checks the residual, the orthogonality and the order, which together pin the values if none is left out.
#[track_caller]
fn assert_pairs<T: Scalar>(what: &str, a: &HostMatrix, w: &HostMatrix, v: &HostMatrix) {
    assert!(w.entries.is_sorted_by(|a, b| a.re <= b.re), "{what}: {w:?}");
    assert_orthonormal::<T>(what, v);
    let scale = scale_of(a);
    let (a, w) = (a.map(|entry| entry / scale), w.map(|entry| entry / scale));
    let residual = a.times(v).minus(&v.times(&diagonal(&w))).norm1();
    assert_small(what, residual / a.norm1().max(1e-300) / unit::<T>(a.rows, a.rows));
}

/// The pairs, and the values alone against them.
fn check_batch<T: Scalar>(gpu: &Device, cases: &[(&str, HostMatrix)]) {
    let batch = HostMatrix::to_batch::<T>(&Vec::from_iter(cases.iter().map(|(_, a)| a.clone())), gpu);
    let (eigh, alone) = (batch.eigh().unwrap(), batch.eigh_with(EighOptions::new().values_only()).unwrap());
    assert!(alone.v().is_none());
    let (v, [w, alone]) =
        (HostMatrix::read_all(eigh.v().unwrap()), [eigh, alone].map(|e| HostMatrix::read_all(&e.w())));
    for (index, (name, a)) in cases.iter().enumerate() {
        let what = format!("{name} of order {}", a.rows);
        assert_pairs::<T>(&what, a, &w[index], &v[index]);
        assert_close::<T>(&format!("{what}, values alone"), &diagonal(&alone[index]), &diagonal(&w[index]));
    }
}

/// A dense matrix with the eigenvalue `value(i)` for each i.
fn with_spectrum<T: Scalar>(seed: u64, order: usize, value: impl Fn(f64) -> f64) -> HostMatrix {
    let mut a = diagonal(&HostMatrix::from_fn(order, 1, |i, _| value(i as f64)));
    for round in 0..6 {
        // Each reflection is applied from both sides.
        let v = normal::<T>(seed * 3 + round / 2, order, 1);
        let factor = 2.0 / v.entries.iter().map(Wide::norm_sqr).sum::<f64>();
        a = a.minus(&v.times(&v.adjoint().times(&a).map(|entry| entry * factor))).adjoint();
    }
    HostMatrix::from_fn(order, order, |i, j| (a[(i, j)] + a[(j, i)].conj()) / 2.0).rounded::<T>()
}

fn hard<T: Scalar>(order: usize) -> Vec<(&'static str, HostMatrix)> {
    let (epsilon, a, n) = (T::ELEMENT.epsilon(), hermitian::<T>(3, order), order as f64);
    let from_fn = |entry: &dyn Fn(usize, usize) -> Wide| HostMatrix::from_fn(order, order, entry).rounded::<T>();
    let tridiagonal = |diagonal: &dyn Fn(f64) -> f64, beside: &dyn Fn(f64) -> f64| {
        from_fn(&|i, j| [diagonal(i as f64), beside(i.min(j) as f64), 0.0][i.abs_diff(j).min(2)].into())
    };
    let range = if T::ELEMENT.is_double() { 1e300 } else { 1e30 };
    let sign = |i: f64| 1.0 - 2.0 * (i % 2.0);
    vec![
        ("zero", from_fn(&|_, _| Wide::ZERO)),
        ("ones", from_fn(&|_, _| Wide::ONE)),
        ("graded", with_spectrum::<T>(1, order, |i| sign(i) * epsilon.powf(i / n))),
        ("clustered", with_spectrum::<T>(2, order, |i| 1.0 + 10.0 * epsilon * i)),
        ("plus and minus", with_spectrum::<T>(3, order, |i| sign(i) * (1.0 + (i / 2.0).floor()))),
        ("projector", with_spectrum::<T>(4, order, |i| i % 2.0)),
        ("negative definite", with_spectrum::<T>(5, order, |i| -1.0 - i)),
        ("scaled", from_fn(&|i, j| a[(i, j)] * 1e14f64.powf((i + j) as f64 / n - 1.0))),
        ("glued", tridiagonal(&|i| (i % 11.0 - 5.0).abs(), &|i| if i % 11.0 == 10.0 { epsilon.sqrt() } else { 1.0 })),
        ("zero diagonal", tridiagonal(&|_| 0.0, &sign)),
        ("barely coupled", tridiagonal(&|i| i * epsilon - 1.0, &|_| 3.0 * epsilon)),
        ("dust beside one", tridiagonal(&|i| if i == 0.0 { 1.0 } else { sign(i) * i * epsilon }, &|_| 2.0 * epsilon)),
        ("tiny", from_fn(&|i, j| a[(i, j)] / range)),
        ("huge", from_fn(&|i, j| a[(i, j)] * range * 1e6)),
    ]
}

fn awkward_orders_decompose<T: Scalar>(gpu: &Device) {
    for order in [0, 1, 2, 4, 16, 17, 32, 33, 64, 103] {
        check_batch::<T>(&with_small_switch_points(gpu), &[("normal", hermitian::<T>(1, order))]);
    }
}

/// Long panels of wide tiles, unblocked steps, the last steps, and reflectors that are applied in registers.
fn the_kernels_of_large_matrices_hand_over_to_each_other<T: Scalar>(gpu: &Device) {
    let gpu = with_small_switch_points(gpu).tuned(|tuning| {
        let (eigh, reduction) = (&mut tuning.eigh, &mut tuning.reduction);
        (eigh.cached_bytes, eigh.long_panel_bytes, eigh.tile_words) = (2 * 110 * 110 * T::ELEMENT.bytes(), 0, 256);
        (reduction.last_steps_words, reduction.reflect_words) = (45 * T::ELEMENT.bytes() / 4, 512);
    });
    check_batch::<T>(&gpu, &[("normal", hermitian::<T>(1, 167)), hard::<T>(167).swap_remove(2)]);
}

fn hard_matrices_decompose<T: Scalar>(gpu: &Device) {
    // The small blocks get one thread for each index, and the large ones a subgroup.
    let gpu = with_small_switch_points(gpu)
        .tuned(|tuning| (tuning.reduction.fewest_unshared_indices, tuning.reduction.widest_unshared_block) = (0, 32));
    for order in ORDERS {
        check_batch::<T>(&gpu, &hard::<T>(order));
    }
}

fn diagonal_matrices_give_exact_values<T: Scalar>(gpu: &Device) {
    for order in ORDERS {
        let mut values = normal::<T::Real>(2, order, 1);
        values[(1, 0)] *= 2f64.powi(-40);
        let eigh = diagonal(&values).to_matrix::<T>(&with_small_switch_points(gpu)).eigh().unwrap();
        values.entries.sort_by(|a, b| a.re.total_cmp(&b.re));
        for (got, want) in HostMatrix::read(&eigh.w()).entries.iter().zip(&values.entries) {
            assert_small("a value", (got.re / want.re - 1.0).abs() / T::ELEMENT.epsilon());
        }
    }
}

fn any_stride_scale_triangle_and_range_decomposes<T: Scalar>(gpu: &Device) {
    let gpu = with_small_switch_points(gpu);
    let cases = (9..40usize, 1..3usize, 0..40usize, any::<bool>(), 0..3usize, -25..25i32, 0..1000u64);
    for_some(10, cases, |(order, count, pairs, is_largest, triangle, exponent, seed)| {
        let order = if seed % 4 == 0 { 3 } else { order };
        let (pairs, triangle) = (pairs % (order + 1), [None, Some(Triangle::Lower), Some(Triangle::Upper)][triangle]);
        let value = |i: f64| (i - 3.0) * 10f64.powi(exponent);
        let members = Vec::from_iter((0..count).map(|member| with_spectrum::<T>(seed + member as u64, order, value)));
        let stored = Vec::from_iter(members.iter().map(|a| triangle.map_or(a.clone(), |half| one_triangle(a, half))));
        let options = triangle.into_iter().fold(EighOptions::new(), EighOptions::triangle);
        let (options, first) =
            if is_largest { (options.largest(pairs), order - pairs) } else { (options.smallest(pairs), 0) };

        let a = Guarded::<T>::new(&gpu, seed, &stored);
        let mut v = Guarded::<T>::new(&gpu, seed + 1, &vec![HostMatrix::identity(order, pairs); count]);
        let [mut w, mut alone] =
            [2, 3].map(|nth| Guarded::<T::Real>::new(&gpu, seed + nth, &[HostMatrix::identity(pairs, count)]));
        heevd(&a.view::<3>(), &mut w.view_mut::<2>(), Some(&mut v.view_mut()), options).unwrap().check().unwrap();
        heevd(&a.view::<3>(), &mut alone.view_mut::<2>(), None, options).unwrap().check().unwrap();
        let (v, [w, alone]) = (v.finish(), [w, alone].map(|values| values.finish().remove(0)));
        for (index, member) in members.iter().enumerate() {
            assert_pairs::<T>("property", member, &w.block(0..pairs, index..index + 1), &v[index]);
            for (place, got) in (0..pairs).flat_map(|i| [(i, w[(i, index)]), (i, alone[(i, index)])]) {
                let error = (got.re - value((first + place) as f64)).abs() / value(3.0 + order as f64);
                assert_small("a chosen value", error / unit::<T>(order, order));
            }
        }
    });
}

fn a_bad_member_spoils_only_itself<T: Scalar>(gpu: &Device) {
    for order in ORDERS {
        let mut members = vec![hermitian::<T>(4, order); 4];
        members[1][(0, order - 1)] = f64::INFINITY.into();
        members[2][(1, 2)] += 0.1;
        let eigh = HostMatrix::to_batch::<T>(&members, &with_small_switch_points(gpu)).eigh().unwrap();
        assert_eq!(eigh.statuses().read().unwrap(), [Status::Ok, Status::NotFinite, Status::NotHermitian, Status::Ok]);
        assert_eq!(eigh.w().read_row_major(), Err(Error::NotFinite { member: Some(1) }));
        let (w, v) = (HostMatrix::read_all(&eigh.w().partial()), HostMatrix::read_all(&eigh.v().unwrap().partial()));
        assert!([1, 2].iter().all(|&bad| w[bad].is_all_nan() && v[bad].is_all_nan()));
        assert_pairs::<T>("a sound member", &members[3], &w[3], &v[3]);
        assert_eq!((&w[0], &v[0]), (&w[3], &v[3]));
    }
}

fn generalised_problems_are_solved_at_any_scale<T: Scalar>(gpu: &Device) {
    let (gpu, order, range) =
        (with_small_switch_points(gpu), 13, 2f64.powi(if T::ELEMENT.is_double() { 1000 } else { 110 }));
    let (a, b) = (hermitian::<T>(5, order), with_spectrum::<T>(6, order, |i| 1.0 + i / 8.0));
    let sizes =
        [[1.0, 1.0], [range, range], [1.0 / range, 1.0 / range], [range / 4.0, 1.0], [1.0, -1.0], [f64::NAN, 1.0]];
    let [stored_a, stored_b] = [(&a, 0), (&b, 1)].map(|(matrix, which)| {
        let members = sizes.map(|sizes| one_triangle(&matrix.map(|entry| entry * sizes[which]), Triangle::Upper));
        Guarded::<T>::new(&gpu, which as u64, &members)
    });
    let mut v = Guarded::<T>::new(&gpu, 2, &vec![HostMatrix::identity(order, order); sizes.len()]);
    let mut w = Guarded::<T::Real>::new(&gpu, 3, &vec![HostMatrix::identity(order, 1); sizes.len()]);
    let options = EighOptions::new().triangle(Triangle::Upper);
    let statuses =
        hegvd(&stored_a.view::<3>(), &stored_b.view(), &mut w.view_mut::<3>(), Some(&mut v.view_mut()), options);
    assert_eq!(statuses.unwrap().read().unwrap()[3..], [Status::Ok, Status::NotPositiveDefinite, Status::NotFinite]);
    let (w, v) = (w.finish(), v.finish());
    assert!([4, 5].iter().all(|&bad| w[bad].is_all_nan() && v[bad].is_all_nan()));
    for (index, [a_size, b_size]) in sizes.into_iter().enumerate().take(4) {
        let (w, v) = (w[index].map(|w| w * (b_size / a_size)), v[index].map(|entry| entry * b_size.sqrt()));
        assert_close::<T>("A V", &b.times(&v).times(&diagonal(&w)), &a.times(&v));
        assert_close::<T>("V' B V", &v.adjoint().times(&b).times(&v), &HostMatrix::identity(order, order));
    }

    let batch = |members: &[HostMatrix]| HostMatrix::to_batch::<T>(members, &gpu);
    let shared = batch(&[a.clone(), a]).generalised_eigh_with(&batch(&[b]), EighOptions::new().largest(2)).unwrap();
    let top = HostMatrix::read_all(&shared.w()).remove(1);
    assert_close::<T>("one B for all", &diagonal(&top), &diagonal(&w[0].block(order - 2..order, 0..1)));
    assert!(shared.sqrt().unwrap_err().to_string().contains("generalised"));
}

fn functions_of_a_matrix_follow_its_values<T: Scalar>(gpu: &Device) {
    let of = |f: &dyn Fn(f64) -> f64| with_spectrum::<T>(7, 3, |i| f([-0.5, 1.0, 2.0][i as usize]));
    let eigh = || of(&|w| w).to_matrix::<T>(gpu).eigh().unwrap();
    let floored = eigh().with_relative_floor(0.125).unwrap();
    for (name, got, want) in [
        ("exp", eigh().exp(), of(&f64::exp)),
        ("cube", eigh().power(3.0), of(&|w| w.powi(3))),
        ("root", eigh().with_floor(0.0).unwrap().sqrt(), of(&|w| w.max(0.0).sqrt())),
        ("inverse root", floored.power(-0.5), of(&|w| w.max(0.25).powf(-0.5))),
        ("logarithm", floored.ln(), of(&|w| w.max(0.25).ln())),
    ] {
        assert_close::<T>(name, &HostMatrix::read(&got.unwrap()), &want);
    }
    assert!(eigh().with_floor(f64::NAN).is_err());
}

fn a_function_that_is_not_finite_fails_its_member<T: Scalar>(gpu: &Device) {
    let with_first = |first| diagonal(&HostMatrix::from_fn(3, 1, |i, _| [first, 1.0, 4.0][i]));
    let mut members = [9.0, -1.0, 0.0, 1000.0, 9.0].map(with_first);
    members[4][(0, 1)] += 1.0;
    let eigh = HostMatrix::to_batch::<T>(&members, gpu).eigh().unwrap();
    let (ok, indefinite, given) = (Status::Ok, Status::NotPositiveDefinite, Status::NotHermitian);
    for (result, want) in [
        (eigh.sqrt(), [ok, indefinite, ok, ok, given]),
        (eigh.inverse_sqrt(), [ok, indefinite, indefinite, ok, given]),
        (eigh.exp(), [ok, ok, ok, Status::NotFinite, given]),
    ] {
        let result = result.unwrap();
        for (index, member) in HostMatrix::read_all(&result.partial()).iter().enumerate() {
            let status = match result.member(index).unwrap().read_row_major() {
                Ok(_) => ok,
                Err(Error::NotPositiveDefinite { pivot: 0, .. }) => indefinite,
                Err(Error::NotHermitian { .. }) => given,
                Err(Error::NotFinite { .. }) => Status::NotFinite,
                Err(error) => panic!("{error}"),
            };
            assert_eq!(status, want[index]);
            assert!(if status == ok { member.norm1().is_finite() } else { member.is_all_nan() }, "{member:?}");
        }
    }
    assert_eq!(eigh.statuses().read().unwrap(), [ok, ok, ok, ok, given]);
}

#[test]
fn empty_results_take_floors_and_functions() {
    let gpu = &devices()[0];
    for [count, order] in [[0, 3], [2, 0], [2, 3]] {
        let a = Batch::from_row_major(
            gpu,
            count,
            order,
            order,
            &Vec::from_iter((0..count * order * order).map(|at| f32::from(at % 9 % 4 == 0))),
        )
        .unwrap();
        let none = EighOptions::new().largest(0);
        let root = a.eigh_with(none).unwrap().with_relative_floor(0.1).unwrap().inverse_sqrt().unwrap();
        assert_eq!(root.read_row_major().unwrap(), vec![0.0; count * order * order]);
        assert_eq!(a.generalised_eigh_with(&a, none).unwrap().w().read_row_major().unwrap(), []);
    }
}

#[test]
fn the_workspace_is_within_four_times_the_input() {
    let mut info = described("h100");
    info.capabilities.max_buffer_bytes = 1 << 40;
    Catalog::of_work(info, |gpu| {
        for [count, order] in [[1, 4097], [64, 1025], [5000, 129], [20_000, 81], [20_000, 97], [20_000_000, 3]] {
            let (a, input) = (Batch::<f32>::zeros(gpu, count, order, order)?, 4 * (count * order * order) as u64);
            let bytes = workspace(gpu, || a.eigh())?;
            assert!(bytes <= 4 * input + SPARE_BYTES, "{count} of order {order}: {bytes} bytes for {input}");
        }
        Ok(())
    });
}

#[test]
fn batches_past_one_binding_are_taken_without_a_read() {
    let mut info = described("h100");
    (info.capabilities.max_binding_bytes, info.capabilities.max_buffer_bytes) = (128 << 20, 1 << 40);
    Catalog::of_work(info, |gpu| {
        for [count, order] in [[5_000_000, 3], [70_000, 32], [500, 300]] {
            let (a, b) = (Batch::<f32>::zeros(gpu, count, order, order)?, Batch::zeros(gpu, 1, order, order)?);
            gpu.prepare(|| a.eigh()?.with_relative_floor(0.1)?.sqrt())?;
            gpu.prepare(|| a.generalised_eigh_with(&b, EighOptions::new().largest(2)))?;
        }
        Ok(())
    });
}

#[test]
fn wrong_shapes_are_refused() {
    let gpu = &devices()[0];
    let (a, mut v) = (Matrix::<f32>::zeros(gpu, 3, 3).unwrap(), Matrix::zeros(gpu, 3, 2).unwrap());
    let mut w = Vector::zeros(gpu, 3).unwrap();
    for (error, words) in [
        (v.eigh().unwrap_err(), "must be square"),
        (a.generalised_eigh(&Matrix::zeros(gpu, 2, 2).unwrap()).unwrap_err(), "B is 2 x 2"),
        (a.eigh_with(EighOptions::new().values_only()).unwrap().exp().unwrap_err(), "left out"),
        (a.eigh_with(EighOptions::new().largest(4)).unwrap_err(), "4 eigenvalues were asked for"),
        (heevd(&a, &mut w, Some(&mut v), EighOptions::new()).unwrap_err(), "v is 3 x 2"),
        (heevd(&a, &mut w, None, EighOptions::new().smallest(2)).unwrap_err(), "w is 3 x 1"),
    ] {
        assert!(error.to_string().contains(words), "{error}");
    }
    assert_eq!(Batch::<f32>::zeros(gpu, 0, 4, 4).unwrap().eigh().unwrap().w().shape(), [0, 4, 1]);
}
