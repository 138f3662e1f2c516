use std::slice;

use approx::assert_abs_diff_eq;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::*;
use crate::testing::ratios::assert_small;
use crate::testing::{Guarded, HostMatrix, Wide, devices, for_each_scalar, for_some, inputs};
use crate::tuning::{TENSOR_TILES, TILES, Tile};
use crate::{BackendKind, Batch, Device, Matrix, Result, Scalar, Vector};

pub(crate) const OPS: [Op; 3] = [Op::None, Op::Transpose, Op::Adjoint];

pub(crate) fn exercise<T: Scalar>(gpu: &Device) -> Result<()> {
    let one = T::narrow(Wide::ONE);
    for (index, (m, n, k)) in
        [(4096, 4096, 4096), (32, 32, 100_000), (3, 3, 3), (4096, 1, 4096)].into_iter().enumerate()
    {
        let (a, b) = (Matrix::<T>::zeros(gpu, k, m)?, Matrix::zeros(gpu, n, k)?);
        let a = if index == 0 { a.view() } else { a.transposed() };
        gemm(Op::None, Op::Adjoint, one, &a, &b, one, &mut Matrix::zeros(gpu, m, n)?)?;
    }
    for (size, depth) in [(3, 3), (32, 100_000)] {
        let (a, mut c) = (Matrix::<T>::zeros(gpu, size, depth)?, Matrix::zeros(gpu, size, size)?);
        herk(Triangle::Lower, Op::None, T::Real::default(), &a, T::Real::default(), &mut c)?;
    }
    for (len, count) in [(5, 1), (100, 3), (100_000, 2)] {
        let (x, mut y) = (Matrix::<T>::zeros(gpu, len, count)?, Matrix::zeros(gpu, len, count)?);
        dot(&x, &y, &mut Vector::zeros(gpu, count)?)?;
        nrm2(&x, &mut Vector::zeros(gpu, count)?)?;
        axpy(one, &x, &mut y)?;
        let triangle = Matrix::zeros(gpu, count, count)?;
        trsm(Side::Right, Triangle::Upper, Op::None, Diagonal::Unit, T::default(), &triangle, &mut y)?;
    }
    condition::tests::exercise::<T>(gpu)
}

pub(crate) fn random_members<T: Scalar>(rng: &mut StdRng, count: usize, rows: usize, cols: usize) -> Vec<HostMatrix> {
    (0..count).map(|_| inputs::normal::<T>(rng.random(), rows, cols)).collect()
}

pub(crate) fn applied(op: Op, a: &HostMatrix) -> HostMatrix {
    match op {
        Op::None => a.clone(),
        Op::Transpose => a.transposed(),
        Op::Adjoint => a.adjoint(),
    }
}

/// Each entry is within a few roundings of a sum of `terms` products of standard normals.
#[track_caller]
fn assert_sums<T: Scalar>(what: &str, got: &HostMatrix, want: &HostMatrix, terms: usize) {
    let worst = got.minus(want).entries.iter().map(|error| error.norm().abs()).max_by(f64::total_cmp).unwrap_or(0.0);
    assert_small(what, worst / T::ELEMENT.epsilon() / (terms + 4) as f64);
}

fn check_gemm<T: Scalar>(gpu: &Device, seed: u64, count: usize, [m, n, k]: [usize; 3]) {
    let rng = &mut StdRng::seed_from_u64(seed);
    let [op_a, op_b] = [(); 2].map(|()| OPS[rng.random_range(0..3)]);
    let stored = |op, members: &[HostMatrix]| members.iter().map(|member| applied(op, member)).collect::<Vec<_>>();
    let shared = seed.is_multiple_of(3);
    let (a, b) =
        (random_members::<T>(rng, count, m, k), random_members::<T>(rng, if shared { 1 } else { count }, k, n));
    let (c, alphas) = (random_members::<T>(rng, count, m, n), inputs::normal::<T>(seed, count, 1));
    let beta = if seed.is_multiple_of(2) { Wide::ZERO } else { T::narrow(Wide::new(0.5, -1.0)).widen() };
    let before: Vec<_> =
        c.iter().map(|c| c.map(|entry| if beta == Wide::ZERO { f64::NAN.into() } else { entry })).collect();

    let left = Guarded::<T>::new(gpu, rng.random(), &stored(op_a, &a));
    let right = Guarded::<T>::new(gpu, rng.random(), &stored(op_b, &b));
    let mut result = Guarded::<T>::new(gpu, rng.random(), &before);
    let alpha = alphas.to_vector::<T>(gpu);
    gemm(op_a, op_b, &alpha, &left.view::<3>(), &right.view(), T::narrow(beta), &mut result.view_mut()).unwrap();
    for (member, got) in result.finish().iter().enumerate() {
        let product = a[member].times(&b[member % b.len()]).map(|entry| entry * alphas.entries[member]);
        let want = product.minus(&c[member].map(|entry| -entry * beta));
        assert_sums::<T>(&format!("{m} x {n} x {k}, {op_a:?}, {op_b:?}, seed {seed}"), got, &want, k);
    }
}

fn products_match_the_reference<T: Scalar>(gpu: &Device) {
    let shapes = [
        [1, 1, 1],
        [3, 3, 3],
        [0, 4, 2],
        [40, 9, 0],
        [33, 65, 17],
        [70, 1, 45],
        [1, 50, 90],
        [5, 7, 3001],
        [64, 32, 64],
    ];
    for (seed, shape) in (0..).zip(shapes.iter().chain(&shapes)) {
        check_gemm::<T>(gpu, seed, 1 + seed as usize % 4, *shape);
    }
    let in_parts = gpu.tuned(|tuning| {
        (tuning.blas.longest_run, tuning.blas.partial_bytes, tuning.launch_work) = (32, 10_000, 1000);
    });
    (0..2).for_each(|seed| check_gemm::<T>(&in_parts, seed, 1, [9, 140, 150]));
}

fn check_herk<T: Scalar>(gpu: &Device, seed: u64, count: usize, [size, depth]: [usize; 2]) {
    let rng = &mut StdRng::seed_from_u64(seed);
    let (op, triangle) = (OPS[rng.random_range(0..3)], [Triangle::Upper, Triangle::Lower][seed as usize % 2]);
    let (a, c) = (random_members::<T>(rng, count, size, depth), random_members::<T>(rng, count, size, size));
    let [alphas, betas] = [1, 2].map(|nth| inputs::normal::<T::Real>(seed + nth, count, 1));
    let stored = Guarded::<T>::new(gpu, rng.random(), &Vec::from_iter(a.iter().map(|a| applied(op, a))));
    let mut result = Guarded::<T>::new(gpu, rng.random(), &c);
    let [alpha, beta] = [&alphas, &betas].map(|weights| weights.to_vector::<T::Real>(gpu));
    herk(triangle, op, &alpha, &stored.view::<3>(), &beta, &mut result.view_mut()).unwrap();
    for (member, got) in result.finish().iter().enumerate() {
        let product = a[member].times(&a[member].adjoint());
        let want = HostMatrix::from_fn(size, size, |i, j| {
            let updated = alphas.entries[member] * product[(i, j)] + betas.entries[member] * c[member][(i, j)];
            match (i == j, (i < j) == (triangle == Triangle::Upper)) {
                (true, _) => updated.re.into(),
                (_, true) => updated,
                _ => c[member][(i, j)],
            }
        });
        assert_sums::<T>(&format!("herk of {size} x {depth}, {op:?}, seed {seed}"), got, &want, depth);
        assert!((0..size).all(|i| got[(i, i)].im == 0.0));
    }
}

fn a_rank_k_update_writes_one_triangle<T: Scalar>(gpu: &Device) {
    for_some(8, (0..1000u64, 1..3usize, [0..100usize, 0..40]), |(seed, count, shape)| {
        check_herk::<T>(gpu, seed, count, shape);
    });
    let in_parts = gpu.tuned(|tuning| (tuning.blas.longest_run, tuning.launch_work) = (32, 1000));
    for seed in 0..4 {
        check_herk::<T>(gpu, seed, 3, [5, 4]);
        check_herk::<T>(&in_parts, seed, 1, [140, 40]);
    }
}

fn any_shape_and_stride_multiplies<T: Scalar>(gpu: &Device) {
    for_some(10, (0..1000u64, 1..4usize, [0..50usize, 0..50, 0..90]), |(seed, count, shape)| {
        check_gemm::<T>(gpu, seed, count, shape);
    });
}

fn any_shape_and_stride_multiplies_vectors<T: Scalar>(gpu: &Device) {
    for_some(8, (0..1000u64, 1..4usize, 0..70usize, 0..70usize), |(seed, count, rows, cols)| {
        let (rng, op) = (&mut StdRng::seed_from_u64(seed), OPS[seed as usize % 3]);
        let a = random_members::<T>(rng, if seed % 4 == 0 { 1 } else { count }, rows, cols);
        let [x, y, factors] = [[cols, count], [rows, count], [2, 1]].map(|[m, n]| random_members::<T>(rng, 1, m, n));
        let stored: Vec<_> = a.iter().map(|member| applied(op, member)).collect();
        let [left, right, mut result, mut alpha] = [&stored, &x, &y, &vec![factors[0].block(0..1, 0..1)]]
            .map(|members| Guarded::<T>::new(gpu, rng.random(), members));
        let (alpha, beta) = (alpha.view_mut::<1>(), factors[0][(1, 0)]);
        gemv(op, &alpha, &left.view::<3>(), &right.view::<2>(), T::narrow(beta), &mut result.view_mut()).unwrap();
        let got = result.finish();
        for member in 0..count {
            let own = |all: &[HostMatrix]| all[0].block(0..all[0].rows, member..member + 1);
            let product = a[member % a.len()].times(&own(&x)).map(|entry| entry * factors[0][(0, 0)]);
            assert_sums::<T>("gemv", &own(&got), &product.minus(&own(&y).map(|entry| -entry * beta)), cols);
        }
    });
}

fn a_vector_is_copied_under_any_op<T: Scalar>(gpu: &Device) {
    let x = inputs::normal::<T>(1, 7, 1);
    for (seed, op) in (0..).zip(OPS) {
        let mut y = Guarded::<T>::new(gpu, seed, &[HostMatrix::identity(7, 1)]);
        copy(op, &x.to_vector(gpu), &mut y.view_mut()).unwrap();
        assert_eq!(y.finish()[0].entries, applied(op, &x).entries);
    }
}

fn triangular_solves_undo_the_product<T: Scalar>(gpu: &Device) {
    let gpu = &gpu.tuned(|tuning| tuning.blas.substitution = 32);
    for (seed, (count, size, cols)) in
        (0..24).zip([(1, 1, 1), (70, 3, 2), (1, 75, 1), (2, 33, 40), (1, 0, 2)].iter().cycle())
    {
        let rng = &mut StdRng::seed_from_u64(seed);
        let (side, triangle) =
            ([Side::Left, Side::Right][seed as usize % 2], [Triangle::Upper, Triangle::Lower][seed as usize / 2 % 2]);
        let (op, diagonal) = (OPS[seed as usize % 3], [Diagonal::Stored, Diagonal::Unit][seed as usize / 12]);
        let with_rest = |a: &HostMatrix, on_diagonal: Option<f64>, outside: f64| {
            HostMatrix::from_fn(*size, *size, |i, j| match on_diagonal {
                Some(value) if i == j && diagonal == Diagonal::Unit => value.into(),
                _ if i == j => a[(i, j)] / 8.0 + 2.0,
                _ if (i < j) == (triangle == Triangle::Upper) => a[(i, j)] / 16.0,
                _ => outside.into(),
            })
            .rounded::<T>()
        };
        let a = random_members::<T>(rng, *count, *size, *size);
        let stored: Vec<_> = a.iter().map(|a| with_rest(a, Some(f64::NAN), f64::NAN)).collect();
        let [rows, cols] = if side == Side::Left { [*size, *cols] } else { [*cols, *size] };
        let b = random_members::<T>(rng, *count, rows, cols);
        let (stored, mut x) = (Guarded::<T>::new(gpu, rng.random(), &stored), Guarded::<T>::new(gpu, rng.random(), &b));
        trsm(side, triangle, op, diagonal, T::narrow(2.0.into()), &stored.view::<3>(), &mut x.view_mut()).unwrap();
        for ((a, b), x) in a.iter().zip(&b).zip(x.finish()) {
            let a = applied(op, &with_rest(a, Some(1.0), 0.0));
            let product = if side == Side::Left { a.times(&x) } else { x.times(&a) };
            assert_sums::<T>(&format!("trsm, seed {seed}"), &product, &b.map(|entry| entry * 2.0), *size);
        }
    }
}

fn reductions_match_the_reference<T: Scalar>(gpu: &Device) {
    let extreme = if T::ELEMENT.is_double() { 1e290 } else { 1e30 };
    for (seed, (len, count, size)) in
        (0..).zip([(0, 2, 1.0), (3, 200, extreme), (300, 3, 1.0 / extreme), (9001, 2, extreme)])
    {
        let (x, y) = (inputs::normal::<T>(seed, len, count), inputs::normal::<T>(seed + 9, len, count));
        let [left, right, far] =
            [&x, &y, &x.map(|entry| entry * size)].map(|a| Guarded::<T>::new(gpu, seed, std::slice::from_ref(a)));
        let (mut results, mut norms) = (Vector::zeros(gpu, count).unwrap(), Vector::zeros(gpu, count).unwrap());
        let diagonal =
            |a: &HostMatrix, b| HostMatrix::from_fn(count, 1, |j, _| a.block(j..j + 1, 0..len).times(b)[(0, j)]);
        dot(&left.view::<2>(), &right.view(), &mut results).unwrap();
        assert_sums::<T>("dot", &HostMatrix::read(&results), &diagonal(&x.adjoint(), &y), len.isqrt());
        dotu(&left.view::<2>(), &right.view(), &mut results).unwrap();
        assert_sums::<T>("dotu", &HostMatrix::read(&results), &diagonal(&x.transposed(), &y), len.isqrt());
        nrm2(&far.view::<2>(), &mut norms).unwrap();
        let want = diagonal(&x.adjoint(), &x).map(Wide::sqrt);
        assert_sums::<T>("nrm2", &HostMatrix::read(&norms).map(|norm| norm / size), &want, len.isqrt());
    }
}

fn entrywise_routines_match_the_reference<T: Scalar>(gpu: &Device) {
    for (seed, (count, rows, cols)) in (0..).zip([(1, 5000, 1), (40, 3, 5), (2, 50, 61)]) {
        let rng = &mut StdRng::seed_from_u64(seed);
        let (x, y) = (random_members::<T>(rng, count, rows, cols), random_members::<T>(rng, count, cols, rows));
        let alphas = inputs::normal::<T>(seed, count, 1);
        let (source, mut result) = (Guarded::<T>::new(gpu, rng.random(), &x), Guarded::<T>::new(gpu, rng.random(), &y));
        copy(Op::Adjoint, &source.view::<3>(), &mut result.view_mut()).unwrap();
        scal(&alphas.to_vector::<T>(gpu), &mut result.view_mut::<3>()).unwrap();
        axpy(T::narrow((-3.0).into()), &Guarded::<T>::new(gpu, rng.random(), &y).view::<3>(), &mut result.view_mut())
            .unwrap();
        for (member, got) in result.finish().iter().enumerate() {
            let want = x[member]
                .adjoint()
                .map(|entry| entry * alphas.entries[member])
                .minus(&y[member].map(|entry| entry * 3.0));
            assert_sums::<T>("copy, scal and axpy", got, &want, 0);
        }
    }
}

fn each_column_may_have_its_own_weight<T: Scalar>(gpu: &Device) {
    for_some(8, (0..1000u64, 0..900usize, 0..7usize), |(seed, rows, cols)| {
        let [x, y] = [0, 1].map(|nth| inputs::normal::<T>(seed + nth, rows, cols));
        let (weights, cosines) = (inputs::normal::<T>(seed + 2, cols, 1), inputs::normal::<T::Real>(seed + 3, cols, 1));
        let (mut new_x, mut new_y) =
            (Guarded::<T>::new(gpu, seed, slice::from_ref(&x)), Guarded::<T>::new(gpu, seed + 1, slice::from_ref(&y)));
        let on_device = weights.to_vector::<T>(gpu);
        scal(&on_device, &mut new_x.view_mut::<2>()).unwrap();
        axpy(&on_device, &new_x.view::<2>(), &mut new_y.view_mut()).unwrap();
        let one = T::narrow(Wide::ONE);
        crate::rotation::rot::<T, 2>(&mut new_x.view_mut(), &mut new_y.view_mut(), &cosines.to_vector(gpu), one)
            .unwrap();
        let want = HostMatrix::from_fn(rows, cols, |i, j| {
            let scaled = weights.entries[j] * x[(i, j)];
            cosines.entries[j] * scaled + weights.entries[j] * scaled + y[(i, j)]
        });
        assert_sums::<T>("scal, axpy and rot", &new_x.finish()[0], &want, 4);
    });
    let error = scal(&Vector::<T>::zeros(gpu, 5).unwrap(), &mut Matrix::zeros(gpu, 5, 3).unwrap()).unwrap_err();
    assert!(error.to_string().ends_with("5 entries, but must have 1, or 1 for each of the 3 columns"), "{error}");
}

for_each_scalar!(
    each_column_may_have_its_own_weight,
    products_match_the_reference,
    a_rank_k_update_writes_one_triangle,
    any_shape_and_stride_multiplies,
    any_shape_and_stride_multiplies_vectors,
    a_vector_is_copied_under_any_op,
    triangular_solves_undo_the_product,
    reductions_match_the_reference,
    entrywise_routines_match_the_reference,
);

#[test]
fn a_term_whose_weight_is_zero_may_hold_nan() {
    for gpu in devices() {
        let pair = |entries: [f32; 2]| Batch::from_row_major(gpu, 2, 1, 1, &entries).unwrap();
        let (spoilt, on_device) = (pair([f32::NAN, 2.0]), Vector::from_slice(gpu, &[0.0, 1.0]).unwrap());
        for (alpha, second) in [(crate::Coefficient::from(0.0), 0.0), ((&on_device).into(), 1.0)] {
            let [mut product, mut sum, mut solution] = [[1.0; 2], [1.0; 2], [f32::NAN, 8.0]].map(pair);
            gemm(Op::None, Op::None, alpha.clone(), &spoilt, &spoilt, 1.0, &mut product).unwrap();
            axpy(alpha.clone(), &spoilt, &mut sum).unwrap();
            trsm(Side::Left, Triangle::Upper, Op::None, Diagonal::Stored, alpha, &spoilt, &mut solution).unwrap();
            for (got, want) in [
                (product, [1.0, 1.0 + 4.0 * second]),
                (sum, [1.0, 1.0 + 2.0 * second]),
                (solution, [0.0, 4.0 * second]),
            ] {
                let got = got.read_row_major().unwrap();
                assert_eq!(got[0], want[0]);
                assert_abs_diff_eq!(got[1], want[1], epsilon = 1e-5);
            }
        }
    }
}

#[test]
fn a_norm_carries_nan_and_infinity() {
    for gpu in devices() {
        let x = Matrix::from_column_major(gpu, 2, 3, &[1.0, f32::NAN, f32::NEG_INFINITY, 1.0, 0.0, 0.0]).unwrap();
        let mut norms = Vector::zeros(gpu, 3).unwrap();
        nrm2(&x, &mut norms).unwrap();
        assert_eq!(format!("{:?}", norms.read().unwrap()), "[NaN, inf, 0.0]");
        let error = nrm2(&x.transposed(), &mut norms).unwrap_err().to_string();
        assert!(error.contains("has 3 entries, but must have 2"), "{error}");
    }
}

#[test]
fn every_tile_gives_the_product() {
    for gpu in devices() {
        // A software adapter takes many seconds to compile the large ones, which differ only in their constants.
        let software = !gpu.info().hardware.keeps_workgroups_in_registers();
        for (seed, tile) in (0..).zip(TILES).filter(|(_, tile)| !software || tile.rows * tile.cols <= 1024) {
            let tile = if software { Tile { depth: 8, ..tile } } else { tile };
            let gpu = gpu.tuned(|tuning| (tuning.blas.tiles, tuning.blas.coalesces) = (vec![tile], true));
            check_gemm::<f32>(&gpu, seed, 1, [131, 150, 37]);
            check_herk::<f32>(&gpu, seed, 1, [150, 9]);
        }
    }
}

/// Without tensor cores this runs the portable body, which compiles slowly and so gets one small tile.
#[test]
fn every_tensor_tile_gives_the_product() {
    for gpu in crate::testing::devices_for::<f64>() {
        let small = [Tile::tensor([32, 16], [2, 4], 8)];
        for (seed, &tile) in
            (0..).zip(if gpu.info().backend() == BackendKind::Cuda { &TENSOR_TILES[..] } else { &small })
        {
            let gpu = gpu.tuned(|tuning| {
                (tuning.blas.tensor_tiles, tuning.blas.widens, tuning.blas.coalesces) = (vec![tile], true, true);
            });
            check_gemm::<f64>(&gpu, seed, 1, [131, 150, 37]);
            check_gemm::<Wide>(&gpu, seed + 1, 2, [70, 45, 21]);
            check_gemm::<f32>(&gpu, seed + 2, 1, [35, 20, 301]);
            check_herk::<crate::Complex<f32>>(&gpu, seed, 1, [150, 9]);
        }
    }
}

#[test]
fn a_long_sum_keeps_its_digits() {
    for gpu in devices() {
        let a = Matrix::from_column_major(gpu, 1, 1 << 20, &vec![0.1f32; 1 << 20]).unwrap();
        let mut y = Vector::zeros(gpu, 1).unwrap();
        gemv(Op::None, 1.0, &a, &a.row(0).unwrap(), 0.0, &mut y).unwrap();
        assert_abs_diff_eq!(y.read().unwrap()[0] / 10485.76, 1.0, epsilon = 2e-4);
    }
}

#[test]
fn gemv_takes_a_column_for_each_member() {
    let gpu = &devices()[0];
    let a = Batch::from_row_major(gpu, 2, 1, 2, &[1.0f32, 2.0, 3.0, 4.0]).unwrap();
    let x = Matrix::from_column_major(gpu, 2, 2, &[1.0, 10.0, 100.0, 1000.0]).unwrap();
    let mut y = Matrix::zeros(gpu, 1, 2).unwrap();
    gemv(Op::None, 1.0, &a, &x, 0.0, &mut y).unwrap();
    assert_eq!(y.read_row_major().unwrap(), [21.0, 4300.0]);
    let error = gemv(Op::Transpose, 1.0, &a, &x, 0.0, &mut y).unwrap_err().to_string();
    assert!(
        ["op(A) is 2 matrices of 2 x 1", "y is 2 matrices of 1 x 1"].iter().all(|part| error.contains(part)),
        "{error}"
    );
}
