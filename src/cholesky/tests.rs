use super::{CholeskyOptions, potrf, potrs};
use crate::blas::Triangle;
use crate::blas::factored::tests::{assert_estimates, assert_solves, extremes, for_two_scalars, reference};
use crate::hermitian::tests::one_triangle;
use crate::testing::catalog::{Catalog, described};
use crate::testing::inputs::{least_normal, normal};
use crate::testing::ratios::{assert_close, assert_small, unit};
use crate::testing::workspace::{SPARE_BYTES, workspace};
use crate::testing::{Guarded, HostMatrix, Wide, devices, for_each_scalar, for_some};
use crate::{Batch, Device, Error, Matrix, Result, Scalar, Status, Vector};

pub(crate) fn exercise<T: Scalar>(gpu: &Device) -> Result<()> {
    crate::hermitian::tests::tour::<T>(gpu)?;
    [3, 8, 80, 300].into_iter().try_for_each(|order| use_all(&Batch::<T>::zeros(gpu, 2, order, order)?))
}

pub(crate) fn tour<T: Scalar>(gpu: &Device) -> Result<()> {
    crate::hermitian::tests::tour::<T>(gpu)?;
    [7, 150].into_iter().try_for_each(|order| use_all(&HostMatrix::to_batch::<T>(&[definite::<T>(1, order)], gpu)))
}

fn use_all<T: Scalar>(a: &Batch<T>) -> Result<()> {
    let cholesky = a.cholesky()?;
    cholesky.solve(&a.block(.., ..1)?)?;
    cholesky.log_determinant()?;
    cholesky.reciprocal_condition()?.read().map(drop)
}

pub(crate) fn check_each_path<T: Scalar>(gpu: &Device) {
    for order in [3, 30, 140] {
        let members = [1, 2].map(|seed| definite::<T>(seed, order));
        let factors = HostMatrix::read_all(&HostMatrix::to_batch::<T>(&members, gpu).cholesky().unwrap().l());
        members.iter().zip(&factors).for_each(|(a, l)| assert_factors::<T>(a, l));
    }
}

/// G·Gᴴ/n + I/8.
pub(crate) fn definite<T: Scalar>(seed: u64, order: usize) -> HostMatrix {
    let g = normal::<T>(seed, order, order);
    let gram = g.times(&g.adjoint());
    HostMatrix::from_fn(order, order, |i, j| gram[(i, j)] / order as f64 + f64::from(i == j) / 8.0).rounded::<T>()
}

/// Entry (i, j) is held against √(aᵢᵢ·aⱼⱼ).
#[track_caller]
fn assert_factors<T: Scalar>(a: &HostMatrix, l: &HostMatrix) {
    let (order, root) = (a.rows, |i: usize| a[(i, i)].re.sqrt());
    assert!((0..order).all(|j| l[(j, j)].re > 0.0 && l[(j, j)].im == 0.0 && (0..j).all(|i| l[(i, j)] == Wide::ZERO)));
    let l = HostMatrix::from_fn(order, order, |i, j| l[(i, j)] / root(i));
    let a = HostMatrix::from_fn(order, order, |i, j| a[(i, j)] / root(i) / root(j));
    assert_close::<T>("L·Lᴴ", &l.times(&l.adjoint()), &a);
}

/// Rounded to `T`. A subnormal entry has no one meaning, since a device may take it for 0.
fn without_subnormals<T: Scalar>(a: HostMatrix) -> HostMatrix {
    let flushed = |part: f64| if part.abs() < least_normal::<T>() { 0.0 } else { part };
    a.map(|x| Wide::new(flushed(x.re), flushed(x.im))).rounded::<T>()
}

/// One thread, a team, and panels: few sizes of tile, since each is a variant.
const ORDERS: [usize; 6] = [3, 7, 8, 17, 32, 53];

fn factors_keep_their_digits_in_any_units<T: Scalar>(gpu: &Device) {
    let gpu = &gpu.tuned(|tuning| {
        let direct = &mut tuning.direct;
        let widening = usize::from(T::ELEMENT.bytes() == 4);
        direct.cholesky_wide_rows = usize::MAX;
        direct.cholesky_strip = (direct.cholesky_side * direct.cholesky_panel_tile) << widening;
        direct.cholesky_looks_ahead = T::ELEMENT.is_complex();
    });
    for_some(14, (0..1000u64, 0..ORDERS.len(), 0..3usize), |(seed, size, choice)| {
        let (order, triangle) = (ORDERS[size], [None, Some(Triangle::Lower), Some(Triangle::Upper)][choice]);
        let (a, ends) = (definite::<T>(seed, order), extremes::<T>());
        let in_units = HostMatrix::from_fn(order, order, |i, j| a[(i, j)] * ends[i % 2].sqrt() * ends[j % 2].sqrt());
        let members = [a.map(|x| x * ends[0]), a.map(|x| x * ends[1]), in_units, a].map(without_subnormals::<T>);
        let stored = members.each_ref().map(|a| triangle.map_or(a.clone(), |triangle| one_triangle(a, triangle)));
        let options = triangle.map_or(CholeskyOptions::new(), |triangle| CholeskyOptions::new().triangle(triangle));
        let cholesky = Guarded::<T>::new(gpu, seed, &stored).view::<3>().cholesky_with(options).unwrap();
        members.iter().zip(HostMatrix::read_all(&cholesky.l())).for_each(|(a, l)| assert_factors::<T>(a, &l));
    });
}

fn a_factor_solves_inverts_and_measures<T: Scalar>(gpu: &Device) {
    for order in [7, 37] {
        let (a, b, [tiny, huge]) = (definite::<T>(1, order), normal::<T>(2, order, 2), extremes::<T>());
        let sizes = [1.0, tiny * 4096.0, huge];
        let [members, sides] = [&a, &b].map(|given| sizes.map(|size| given.map(|x| x * size).rounded::<T>()));
        let (on_device, b) = (HostMatrix::to_batch::<T>(&members, gpu), Guarded::<T>::new(gpu, 1, &sides));
        let cholesky = on_device.cholesky().unwrap();
        for x in [cholesky.solve(&b.view::<3>()), cholesky.solve_refined(&on_device, &b.view::<3>(), 1)] {
            let x = HostMatrix::read_all(&x.unwrap());
            (0..3).for_each(|member| assert_solves::<T>("X", &members[member], &x[member], &sides[member]));
        }
        let inverse = HostMatrix::read(&cholesky.inverse().unwrap());
        assert_solves::<T>("inverse", &a, &inverse, &HostMatrix::identity(order, order));
        let [logarithms, estimates] =
            [cholesky.log_determinant(), cholesky.reciprocal_condition()].map(|found| found.unwrap().read().unwrap());
        for (member, size) in sizes.into_iter().enumerate() {
            let want = reference(&a).2 + order as f64 * size.ln();
            let allowed = unit::<T>(order, order) + T::ELEMENT.epsilon() * want.abs();
            assert_small("ln det", (logarithms[member].into() - want).abs() / allowed);
            assert_estimates(estimates[member].into(), &a);
        }
    }
}

fn lapack_forms_leave_the_other_triangle_alone<T: Scalar>(gpu: &Device) {
    for (seed, order, triangle) in [(1, 7, Triangle::Upper), (2, 37, Triangle::Upper), (3, 37, Triangle::Lower)] {
        let (a, sides) = (definite::<T>(seed, order), [4, 5].map(|seed| normal::<T>(seed, order, 2)));
        let (mut packed, mut b) =
            (Guarded::<T>::new(gpu, seed, &[one_triangle(&a, triangle)]), Guarded::<T>::new(gpu, seed, &sides));
        potrf(triangle, &mut packed.view_mut::<2>()).unwrap().check().unwrap();
        potrs(triangle, &packed.view::<2>(), &mut b.view_mut::<3>()).unwrap().check().unwrap();
        b.finish().iter().zip(&sides).for_each(|(x, b)| assert_solves::<T>("potrs", &a, x, b));
        let packed = packed.finish().remove(0);
        let packed = if triangle == Triangle::Upper { packed.adjoint() } else { packed };
        assert!((0..order).all(|j| (0..j).all(|i| packed[(i, j)].re.is_nan())));
        assert_factors::<T>(&a, &packed.map(|x| if x.re.is_nan() { Wide::ZERO } else { x }));
    }
}

for_each_scalar!(factors_keep_their_digits_in_any_units);
for_two_scalars!(a_factor_solves_inverts_and_measures, lapack_forms_leave_the_other_triangle_alone,);

#[test]
fn a_failed_member_names_its_cause_and_spoils_no_other() {
    for (gpu, order) in devices().iter().flat_map(|gpu| [3, 7, 37].map(|order| (gpu, order))) {
        let a = definite::<f32>(1, order);
        let with = |place, value: f64| {
            HostMatrix::from_fn(order, order, |i, j| if (i, j) == place { value.into() } else { a[(i, j)] })
        };
        let members = [with((order - 2, order - 2), -1.0), a.clone(), with((0, 2), 9.0), with((0, 1), f64::NAN)];
        let cholesky = HostMatrix::to_batch::<f32>(&members, gpu).cholesky().unwrap();
        let causes = [Status::NotPositiveDefinite, Status::Ok, Status::NotHermitian, Status::NotFinite];
        assert_eq!(cholesky.statuses().read().unwrap(), causes);
        assert_eq!(
            cholesky.l().read_row_major(),
            Err(Error::NotPositiveDefinite { member: Some(0), pivot: order - 2 })
        );
        let x = cholesky.solve(&Batch::identity(gpu, 4, order, 2).unwrap()).unwrap();
        for result in [cholesky.l().partial(), x.partial()] {
            let failed = Vec::from_iter(HostMatrix::read_all(&result).iter().map(HostMatrix::is_all_nan));
            assert_eq!(failed, [true, false, true, true]);
        }
        assert_factors::<f32>(&a, &HostMatrix::read_all(&cholesky.l().partial())[1]);
    }
}

/// Workgroups that are full of members write them by a path of their own.
#[test]
fn many_small_members_are_factored_with_and_without_a_stage() {
    for (order, shortest_run) in [(3, 32), (8, 32), (8, 0)] {
        let gpu = &devices()[0].tuned(|tuning| tuning.direct.shortest_run = shortest_run);
        let members = Vec::from_iter((0..70).map(|seed| definite::<f32>(seed, order)));
        let factors = HostMatrix::read_all(&HostMatrix::to_batch::<f32>(&members, gpu).cholesky().unwrap().l());
        members.iter().zip(&factors).for_each(|(a, l)| assert_factors::<f32>(a, l));
    }
}

#[test]
fn empty_matrices_are_factored_and_wrong_shapes_refused() -> Result<()> {
    let gpu = &devices()[0];
    let empty = Batch::<f32>::zeros(gpu, 2, 0, 0)?.cholesky()?;
    assert_eq!((empty.log_determinant()?.read()?, empty.reciprocal_condition()?.read()?), (vec![0.0; 2], vec![1.0; 2]));
    assert_eq!(empty.solve(&Batch::zeros(gpu, 2, 0, 3)?)?.read_row_major()?, [0f32; 0]);
    assert_eq!(Batch::<f32>::zeros(gpu, 0, 4, 4)?.cholesky()?.inverse()?.read_row_major()?, [0f32; 0]);
    let error = Matrix::<f32>::zeros(gpu, 2, 3)?.cholesky().unwrap_err();
    assert_eq!(error.to_string(), "cholesky: A is 2 x 3, but must be square");
    let error = Matrix::<f32>::identity(gpu, 3, 3)?.cholesky()?.solve(&Vector::zeros(gpu, 2)?).unwrap_err();
    assert_eq!(error.to_string(), "solve: A is 3 x 3, so B needs 3 rows for each member, but is 2 x 1");
    Ok(())
}

#[test]
fn the_workspace_is_at_most_one_copy() {
    Catalog::of_work(described("h100"), |gpu| {
        for (count, order) in [(1, 8193), (5000, 129), (20_000_000, 3)] {
            let (a, bound) = (Batch::<f32>::zeros(gpu, count, order, order)?, 4 * (count * order * order) as u64);
            let cholesky = a.cholesky()?;
            assert!(workspace(gpu, || a.cholesky())? <= bound + SPARE_BYTES);
            assert!(workspace(gpu, || cholesky.inverse())? <= bound + SPARE_BYTES);
        }
        Ok(())
    });
}
