use approx::assert_abs_diff_eq;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::*;
use crate::blas::tests::{OPS, applied, random_members};
use crate::blas::{Op, Side};
use crate::householder::tests::{product_of, reflector};
use crate::testing::catalog::{Catalog, described, webgpu_floor};
use crate::testing::ratios::{assert_close, assert_orthonormal};
use crate::testing::{Guarded, HostMatrix, devices, for_each_scalar, for_some, inputs};
use crate::tuning::QrTuning;
use crate::{Batch, Device, Error, Matrix, Result, Scalar, Status, Vector};

pub(crate) fn exercise<T: Scalar>(gpu: &Device) -> Result<()> {
    for (rows, cols) in [(100_000, 3), (2000, 40), (300, 200)] {
        Matrix::<T>::zeros(gpu, rows, cols)?.qr()?.solve(&Vector::zeros(gpu, rows)?)?;
    }
    Ok(())
}

/// Panels of 8 columns, and trees from 161 rows. Blocks have three panels from 49 columns, two from 33 and one from 17, and
/// overlap in small batches. Nothing is fused.
pub(super) fn with_small_blocks(gpu: &Device) -> Device {
    gpu.tuned(|tuning| {
        let (blocks, look_ahead_rows, look_ahead_bytes) = ([(24, 0), (16, 0)], 200, 0);
        tuning.qr = QrTuning {
            panel: 8,
            leaf_bytes: 0,
            blocks,
            look_ahead_rows,
            look_ahead_bytes,
            stack_bytes: 9000,
            ..tuning.qr
        };
        tuning.fused_qr.most_words = 0;
    })
}

fn check_factors<T: Scalar>(what: &str, gpu: &Device, seed: u64, members: &[HostMatrix], full: bool) {
    let input = Guarded::<T>::new(gpu, seed, members);
    let qr = input.view::<3>().qr().unwrap();
    let [q, r] = if full { [qr.full_q(), qr.full_r()] } else { [qr.q(), qr.r()] }
        .map(|part| HostMatrix::read_all(&part.unwrap()));
    for ((a, q), r) in members.iter().zip(q).zip(r) {
        let what = format!("{what}, {} x {}", a.rows, a.cols);
        assert_eq!(q.cols, if full { a.rows } else { a.rows.min(a.cols) });
        assert_orthonormal::<T>(&what, &q);
        let scale = crate::testing::ratios::scale_of(a);
        assert_close::<T>(&what, &q.times(&r.map(|entry| entry / scale)), &a.map(|entry| entry / scale));
        let upper = HostMatrix::from_fn(r.rows, r.cols, |i, j| {
            if i < j { r[(i, j)] } else { (r[(i, j)].re * f64::from(i == j)).into() }
        });
        assert_eq!(r, upper, "{what}");
    }
    assert_eq!(input.finish(), members);
}

fn every_shape_is_factored<T: Scalar>(gpu: &Device) {
    let gpu = &with_small_blocks(gpu);
    let shapes = [
        (1, 0, 3),
        (1, 3, 0),
        (2, 1, 1),
        (1, 37, 50),
        (1, 170, 61),
        (2, 101, 58),
        (3, 171, 11),
        (1, 3371, 9),
        (2, 300, 3),
        (1, 3, 300),
    ];
    for (seed, (count, rows, cols)) in (0..).zip(shapes) {
        let members = random_members::<T>(&mut StdRng::seed_from_u64(seed), count, rows, cols);
        check_factors::<T>("normal", gpu, seed, &members, rows < 40);
    }
}

fn hard_matrices_are_factored<T: Scalar>(gpu: &Device) {
    let (names, members): (Vec<_>, Vec<_>) = inputs::hard::<T>(1, 175, 12).into_iter().unzip();
    check_factors::<T>(&names.join(", "), &with_small_blocks(gpu), 1, &members, false);
}

/// LAPACK's unblocked algorithm.
fn packed_reference(a: &HostMatrix) -> (HostMatrix, HostMatrix) {
    let (mut packed, mut taus) = (a.clone(), vec![]);
    for k in 0..a.rows.min(a.cols) {
        let (column, tau) = reflector(&packed.block(k..a.rows, k..k + 1));
        let v = HostMatrix::from_fn(column.rows, 1, |i, _| if i == 0 { 1.0.into() } else { column.entries[i] });
        let weights = v.adjoint().times(&packed.block(k..a.rows, 0..a.cols));
        for i in k..a.rows {
            packed[(i, k)] = column.entries[i - k];
            (k + 1..a.cols).for_each(|j| packed[(i, j)] -= tau.conj() * v.entries[i - k] * weights.entries[j]);
        }
        taus.push(tau);
    }
    (packed, HostMatrix::from_fn(taus.len(), 1, |k, _| taus[k]))
}

fn the_packed_form_is_lapacks<T: Scalar>(gpu: &Device) {
    let gpu = &with_small_blocks(gpu);
    for (seed, (count, rows, cols)) in (0..).zip([(1, 171, 10), (2, 38, 35)]) {
        let rng = &mut StdRng::seed_from_u64(seed);
        let (members, c) = (random_members::<T>(rng, count, rows, cols), random_members::<T>(rng, count, 5, rows));
        let (mut a, mut tau) =
            (Guarded::<T>::new(gpu, rng.random(), &members), Matrix::zeros(gpu, cols, count).unwrap());
        geqrf(&mut a.view_mut::<3>(), &mut tau).unwrap();
        let mut q = Guarded::<T>::new(gpu, rng.random(), &random_members::<T>(rng, count, rows, cols + 2));
        let mut product = Guarded::<T>::new(gpu, rng.random(), &c);
        orgqr(&a.view::<3>(), &tau, &mut q.view_mut()).unwrap();
        ormqr(Side::Right, Op::Adjoint, &a.view::<3>(), &tau, &mut product.view_mut::<3>()).unwrap();
        let (a, tau, q, product) = (a.finish(), HostMatrix::read(&tau), q.finish(), product.finish());
        for (index, member) in members.iter().enumerate() {
            let (want, want_tau) = packed_reference(member);
            assert_close::<T>("packed", &a[index], &want);
            assert_close::<T>("tau", &tau.block(0..cols, index..index + 1), &want_tau);
            let full = product_of(&want, &want_tau.entries);
            assert_close::<T>("orgqr", &q[index], &full.block(0..rows, 0..cols + 2));
            assert_close::<T>("ormqr", &product[index], &c[index].times(&full.adjoint()));
        }
    }
}

fn any_shape_and_stride_is_packed_formed_and_applied<T: Scalar>(gpu: &Device) {
    let gpu = &with_small_blocks(gpu);
    for_some(8, (0..1000u64, 1..3usize, 1..20usize, 1..30usize), |(seed, count, rows, cols)| {
        let (rng, k) = (&mut StdRng::seed_from_u64(seed), rows.min(cols));
        let (side, op) = ([Side::Left, Side::Right][rng.random_range(0..2)], OPS[rng.random_range(0..3)]);
        let [c_rows, c_cols] = if side == Side::Left { [rows, 3] } else { [3, rows] };
        let [(mut a, members), (mut tau, _), (mut q, _), (mut product, c)] =
            [[count, rows, cols], [1, k, count], [count, rows, rows], [count, c_rows, c_cols]].map(
                |[count, rows, cols]| {
                    let members = random_members::<T>(rng, count, rows, cols);
                    (Guarded::<T>::new(gpu, rng.random(), &members), members)
                },
            );
        geqrf(&mut a.view_mut::<3>(), &mut tau.view_mut::<2>()).unwrap();
        orgqr(&a.view::<3>(), &tau.view::<2>(), &mut q.view_mut()).unwrap();
        ormqr(side, op, &a.view::<3>(), &tau.view::<2>(), &mut product.view_mut::<3>()).unwrap();
        let [a, tau, q, product] = [a, tau, q, product].map(Guarded::finish);
        for (index, member) in members.iter().enumerate() {
            let full = product_of(&a[index], &tau[0].block(0..k, index..index + 1).entries);
            let r = HostMatrix::from_fn(rows, cols, |i, j| a[index][(i, j)] * f64::from(i <= j));
            assert_orthonormal::<T>("geqrf", &full);
            assert_close::<T>("geqrf", &full.times(&r), member);
            assert_close::<T>("orgqr", &q[index], &full);
            let factor = applied(op, &full);
            let want = if side == Side::Left { factor.times(&c[index]) } else { c[index].times(&factor) };
            assert_close::<T>("ormqr", &product[index], &want);
        }
    });
}

fn solutions_are_least_squares_of_least_norm<T: Scalar>(gpu: &Device) {
    let far = if T::ELEMENT.is_double() { 1e150 } else { 1e17 };
    for (seed, (rows, cols, size)) in (0..).zip([(140, 12, far), (12, 140, 1.0 / far), (0, 2, 1.0), (2, 0, 1.0)]) {
        // The shortest solution lies in the row space.
        let a = inputs::normal::<T>(seed, rows, cols);
        let x = a.adjoint().times(&inputs::normal::<T>(seed + 9, rows, 2));
        let qr = a.map(|entry| entry / size).to_matrix::<T>(&with_small_blocks(gpu)).qr().unwrap();
        let b = HostMatrix::to_batch::<T>(&vec![a.times(&x).map(|entry| entry * size); 2], gpu);
        for got in HostMatrix::read_all(&qr.solve(&b).unwrap()) {
            assert_close::<T>(&format!("{rows} x {cols}"), &got.map(|entry| entry / (size * size)), &x);
        }
    }
}

fn streaming_equals_one_factorization<T: Scalar>(gpu: &Device) {
    let (gpu, rows, cols) = (&with_small_blocks(gpu), 500, 6);
    let (a, b) =
        (inputs::normal::<T>(1, rows, cols).to_matrix::<T>(gpu), inputs::normal::<T>(2, rows, 2).to_matrix(gpu));
    let mut halves = [(); 2].map(|()| Accumulator::new(gpu, cols, 2).unwrap());
    for (half, part) in [(0, 0..2), (0, 2..2), (1, 2..470), (0, 470..500)] {
        halves[half].push_with_rhs(&a.block(part.clone(), ..).unwrap(), &b.block(part, ..).unwrap()).unwrap();
    }
    let [mut all, other] = halves;
    let mut by_parts = all.clone();
    all.merge(&other).unwrap();
    by_parts.merge_parts(&other.r().unwrap(), &other.projection().unwrap(), other.rows()).unwrap();
    assert_eq!((all.rows(), by_parts.rows(), all.cols()), (500, 500, cols));
    assert_eq!(HostMatrix::read(&by_parts.solve().unwrap()), HostMatrix::read(&all.solve().unwrap()));
    let gram = |a: HostMatrix| a.adjoint().times(&a);
    assert_close::<T>("R", &gram(HostMatrix::read(&all.r().unwrap())), &gram(HostMatrix::read(&a)));
    let want = HostMatrix::read(&a.qr().unwrap().solve(&b).unwrap());
    assert_close::<T>("X", &HostMatrix::read(&all.solve().unwrap()), &want);
}

for_each_scalar!(
    every_shape_is_factored,
    hard_matrices_are_factored,
    the_packed_form_is_lapacks,
    any_shape_and_stride_is_packed_formed_and_applied,
    solutions_are_least_squares_of_least_norm,
    streaming_equals_one_factorization,
);

/// With the device's own sizes, but on a software adapter with panels of two slots.
#[test]
fn random_shapes_scales_and_ranks_are_factored() {
    for gpu in devices() {
        let gpu = gpu.tuned(|tuning| tuning.qr.panel = tuning.qr.panel.max(16));
        let tallest = if !gpu.info().hardware.keeps_workgroups_in_registers() { 400usize } else { 2500 };
        for_some(6, (70..tallest, 9..70usize, -25..30, 1..70usize), |(rows, cols, exponent, rank)| {
            let a = inputs::with_values::<f32>(1, rows, cols, &vec![10f64.powi(exponent); rank]);
            check_factors::<f32>("random", &gpu, rank as u64, &[a], false);
        });
    }
}

/// Panels of four slots, and nodes that several workgroups share on the way down. Nothing is left to reflect in a triangle.
#[test]
fn the_widest_panels_give_lapacks_packed_form() {
    for gpu in devices() {
        let gpu = &gpu.tuned(|tuning| {
            (tuning.qr.panel, tuning.qr.leaf_bytes, tuning.fused_qr.most_words) = (32, 0, 0);
            tuning.blas.processors = 64;
        });
        let normal = inputs::normal::<f32>(4, 230, 45);
        let members = [HostMatrix::from_fn(230, 45, |i, j| normal[(i, j)] * f64::from(i <= j)), normal];
        let (mut a, mut tau) = (HostMatrix::to_batch::<f32>(&members, gpu), Matrix::zeros(gpu, 45, 2).unwrap());
        geqrf(&mut a, &mut tau).unwrap();
        let ((want, want_tau), a, tau) =
            (packed_reference(&members[1]), HostMatrix::read_all(&a), HostMatrix::read(&tau));
        assert_eq!((&a[0], tau.block(0..45, 0..1).norm1()), (&members[0], 0.0));
        assert_close::<f32>("packed", &a[1], &want);
        assert_close::<f32>("tau", &tau.block(0..45, 1..2), &want_tau);
    }
}

/// One panel of a column-major matrix is scaled as it is read.
#[test]
fn a_single_panel_is_read_from_the_input() {
    for gpu in devices().iter().map(with_small_blocks) {
        let (_, mut members): (Vec<_>, Vec<_>) = inputs::hard::<f32>(2, 180, 7).into_iter().unzip();
        members.push(HostMatrix::from_fn(180, 7, |i, _| if i == 140 { f64::NAN } else { 1.0 }));
        let by_column = HostMatrix::to_batch::<f32>(&members, &gpu);
        let by_row = Batch::from_row_major(&gpu, members.len(), 180, 7, &by_column.read_row_major().unwrap()).unwrap();
        let [direct, copied] = [by_column, by_row].map(|a| {
            let factors = Factors::new(&a.raw).unwrap();
            HostMatrix::read_raw::<f32>(&factors.packed)
        });
        assert_eq!(direct, copied);
    }
}

#[test]
fn a_tiny_column_keeps_its_digits() {
    for gpu in devices() {
        let normal = inputs::normal::<f32>(3, 180, 12);
        let graded =
            HostMatrix::from_fn(180, 12, |i, j| normal[(i, j)] * if j % 2 == 0 { 1.0 } else { 2f64.powi(-90) });
        let r =
            |a: &HostMatrix| HostMatrix::read(&a.to_matrix::<f32>(&with_small_blocks(gpu)).qr().unwrap().r().unwrap());
        let last_column = |r: HostMatrix| r.block(0..12, 11..12);
        assert_close::<f32>("R", &last_column(r(&graded)).map(|entry| entry * 2f64.powi(90)), &last_column(r(&normal)));
    }
}

#[test]
fn failures_stay_with_their_member() {
    for gpu in devices().iter().map(with_small_blocks) {
        let mut members = random_members::<f32>(&mut StdRng::seed_from_u64(0), 3, 300, 12);
        members[1][(299, 11)] = f64::INFINITY.into();
        (0..300).for_each(|i| members[2][(i, 9)] = 0.0.into());
        let qr = HostMatrix::to_batch::<f32>(&members, &gpu).qr().unwrap();
        assert_eq!(qr.statuses().read().unwrap(), [Status::Ok, Status::NotFinite, Status::Ok]);
        assert_eq!(qr.r().unwrap().read_row_major(), Err(Error::NotFinite { member: Some(1) }));
        let mut c = Batch::identity(&gpu, 3, 300, 1).unwrap();
        let x = qr.solve(&c).unwrap();
        assert_eq!(x.member(2).unwrap().read_row_major(), Err(Error::Singular { member: None }));
        qr.apply_q(Side::Left, Op::Adjoint, &mut c).unwrap();
        let is_nan = |array: &Batch<f32>| {
            HostMatrix::read_all(&array.partial()).iter().map(HostMatrix::is_all_nan).collect::<Vec<_>>()
        };
        [qr.q().unwrap(), qr.r().unwrap(), c].iter().for_each(|array| assert_eq!(is_nan(array), [false, true, false]));
        assert_eq!(is_nan(&x), [false, true, true]);
    }
}

#[test]
fn accumulators_merge_across_devices_in_flat_memory() {
    let (gpu, other) = (Device::new().unwrap(), &devices()[0]);
    let column = |gpu, value: f32| Matrix::from_row_major(gpu, 4, 1, &[value; 4]).unwrap();
    let [mut here, mut there] = [&gpu, other].map(|gpu| Accumulator::new(gpu, 1, 0).unwrap());
    let peaks = [(); 9].map(|()| here.push(&column(&gpu, 0.5)).map(|()| gpu.memory().peak_bytes()).unwrap());
    assert_eq!(peaks[1], peaks[8]);
    there.push(&column(other, 2.0)).unwrap();
    here.merge(&there).unwrap();
    assert_abs_diff_eq!(here.r().unwrap().read_row_major().unwrap()[0].abs(), 5.0, epsilon = 1e-5);
    here.push(&column(&gpu, f32::NAN)).and_then(|()| here.push(&column(&gpu, 1.0))).unwrap();
    assert_eq!(here.r().unwrap().read_row_major(), Err(Error::NotFinite { member: None }));
}

#[test]
fn nan_in_the_matrix_spoils_the_projection_too() {
    for gpu in devices() {
        for (a, b) in [(f32::NAN, 1.0), (1.0, f32::NAN)] {
            let mut fit = Accumulator::new(gpu, 1, 1).unwrap();
            let [rows, values] = [a, b].map(|entry| Vector::from_slice(gpu, &[entry]).unwrap());
            fit.push_with_rhs(&rows.as_col(), &values).unwrap();
            assert_eq!(fit.projection().unwrap().read_row_major(), Err(Error::NotFinite { member: None }));
            assert_eq!(fit.r().unwrap().read_row_major().is_err(), a.is_nan());
        }
    }
}

#[test]
fn preparing_leaves_an_accumulator_as_it_was() {
    for gpu in devices() {
        let [a, b] = [2.0f32, 6.0].map(|entry| Matrix::from_row_major(gpu, 1, 1, &[entry]).unwrap());
        let mut fit = Accumulator::new(gpu, 1, 1).unwrap();
        let push_and_solve = |fit: &mut Accumulator<f32>| fit.push_with_rhs(&a, &b).and_then(|()| fit.solve());
        for rows in 0..2 {
            let before = [fit.r(), fit.projection()].map(|part| HostMatrix::read(&part.unwrap()));
            gpu.prepare(|| push_and_solve(&mut fit)).unwrap();
            let after = [fit.r(), fit.projection()].map(|part| HostMatrix::read(&part.unwrap()));
            assert_eq!((fit.rows(), after), (rows, before));
            let x = HostMatrix::read(&push_and_solve(&mut fit).unwrap());
            assert_close::<f32>("X", &x, &HostMatrix::from_fn(1, 1, |_, _| 3.0));
        }
    }
}

#[test]
fn a_block_is_split_where_r_nearly_fills_a_binding() {
    Catalog::of_work(webgpu_floor(), |gpu| {
        let mut fit = Accumulator::<f32>::new(gpu, 5500, 0)?;
        fit.push(&Matrix::zeros(gpu, 601, 5500)?)?;
        assert_eq!(fit.rows(), 601);
        Ok(())
    });
}

#[test]
fn the_workspace_stays_within_twice_the_input() {
    let shapes = [
        [1, 8192, 8192],
        [1, 4_000_000, 33],
        [1, 33, 4_000_000],
        [1, 600, 200_000],
        [9000, 130, 130],
        [400, 600, 600],
        [9000, 1100, 9],
    ];
    let check = |gpu: &Device, [count, rows, cols]: [usize; 3]| {
        let a = Batch::<f32>::zeros(gpu, count, rows, cols).unwrap();
        let require_bounded = |what| {
            let (memory, input) = (gpu.memory(), 4 * a.len() as u64);
            let workspace = memory.peak_bytes() - memory.used_bytes();
            assert!(workspace <= 2 * input + (64 << 20), "{what} of {a:?}: {} inputs", workspace as f64 / input as f64);
        };
        gpu.reset_peak_memory();
        let qr = a.qr().unwrap();
        require_bounded("QR");
        gpu.reset_peak_memory();
        let _q = qr.q().unwrap();
        require_bounded("Q");
    };
    // The catalog's device runs nothing, so size costs nothing.
    Catalog::of_work(described("h100"), |gpu| {
        shapes.into_iter().for_each(|shape| check(gpu, shape));
        Ok(())
    });
}

#[test]
fn wrong_shapes_are_refused() {
    let gpu = &devices()[0];
    let (mut a, mut short) = (Matrix::<f32>::zeros(gpu, 4, 3).unwrap(), Vector::zeros(gpu, 2).unwrap());
    let mut streamed = Accumulator::new(gpu, 3, 1).unwrap();
    let refusals = [
        (geqrf(&mut a, &mut short).unwrap_err(), "tau is 2 x 1, but must be 3 x 1"),
        (orgqr(&a, &short, &mut Matrix::zeros(gpu, 4, 5).unwrap()).unwrap_err(), "Q is 4 x 5"),
        (ormqr(Side::Left, Op::None, &a, &short, &mut Vector::zeros(gpu, 3).unwrap()).unwrap_err(), "needs 4 rows"),
        (streamed.push(&a).unwrap_err(), "right-hand sides is 4 x 0, but must be 4 x 1"),
        (streamed.merge_parts(&a, &short.as_col(), 9).unwrap_err(), "R is 4 x 3, but must be 3 x 3"),
        (streamed.solve().unwrap_err(), "0 rows do not determine 3 unknowns"),
    ];
    for (error, words) in refusals {
        assert!(error.to_string().contains(words), "{error}");
    }
}

/// Its reflectors are nearly constant, so that the roundings of a long sum all go one way.
#[test]
fn a_triangle_of_ones_gives_an_orthonormal_q() {
    for gpu in devices() {
        let gpu = &gpu.tuned(|tuning| (tuning.householder.block, tuning.householder.batch_block) = (48, 48));
        // With nothing to fill, no product is split for the sake of speed.
        let gpu = &gpu.tuned(|tuning| tuning.blas.processors = 1);
        let a = HostMatrix::from_fn(3000, 96, |i, j| f64::from(i >= j));
        assert_orthonormal::<f32>("Q", &HostMatrix::read(&a.to_matrix::<f32>(gpu).qr().unwrap().q().unwrap()));
    }
}
