use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::*;
use crate::blas::tests::{OPS, applied, random_members};
use crate::blas::{Op, Side};
use crate::testing::ratios::{assert_close, assert_small, scale_of};
use crate::testing::{Guarded, HostMatrix, Wide, devices, for_each_scalar, for_some, inputs};
use crate::tuning::HouseholderTuning;
use crate::{Device, Matrix, Result, Scalar, Vector};

pub(crate) fn exercise<T: Scalar>(gpu: &Device) -> Result<()> {
    for len in [3, 200, 1023, 100_000] {
        let (mut x, mut tau) = (Vector::<T>::zeros(gpu, len)?, Vector::zeros(gpu, 1)?);
        larfg(&mut Vector::zeros(gpu, 1)?, &mut x, &mut tau)?;
    }
    let (v, tau) = (Vector::<T>::zeros(gpu, 2)?, Vector::zeros(gpu, 1)?);
    larf(Side::Left, Op::None, &v, &tau, &mut Matrix::zeros(gpu, 3, 3)?)
}

/// [β; v] and τ of the column [α; x].
pub(crate) fn reflector(column: &HostMatrix) -> (HostMatrix, Wide) {
    let (scale, alpha) = (scale_of(column), column.entries[0]);
    if alpha.im == 0.0 && column.entries[1..].iter().all(|&entry| entry == Wide::ZERO) {
        return (column.clone(), Wide::ZERO);
    }
    let (scaled, alpha) = (column.map(|entry| entry / scale), alpha / scale);
    let beta = -scaled.entries.iter().map(Wide::norm_sqr).sum::<f64>().sqrt().copysign(alpha.re);
    let mut packed = scaled.map(|entry| entry / (alpha - beta));
    packed.entries[0] = (beta * scale).into();
    (packed, (beta - alpha) / beta)
}

/// The product of the reflectors below the diagonal of `packed`.
pub(crate) fn product_of(packed: &HostMatrix, tau: &[Wide]) -> HostMatrix {
    tau.iter().enumerate().fold(HostMatrix::identity(packed.rows, packed.rows), |q, (j, tau)| {
        let v =
            HostMatrix::from_fn(packed.rows, 1, |i, _| if i > j { packed[(i, j)] } else { f64::from(i == j).into() });
        q.minus(&q.times(&v).times(&v.adjoint().map(|entry| entry * tau)))
    })
}

fn check_larfg<T: Scalar>(gpu: &Device, seed: u64, columns: &HostMatrix) {
    let mut data = Guarded::<T>::new(gpu, seed, std::slice::from_ref(columns));
    let mut tau = Vector::zeros(gpu, columns.cols).unwrap();
    let mut view = data.view_mut::<2>();
    let (mut alpha, mut x) = view.split_rows_mut(1).unwrap();
    larfg(&mut alpha.row_mut(0).unwrap(), &mut x, &mut tau).unwrap();
    let (got, tau) = (data.finish().remove(0), HostMatrix::read(&tau));
    let tiny = inputs::least_normal::<T>();
    for j in 0..columns.cols {
        let (want, want_tau) = reflector(&columns.block(0..columns.rows, j..j + 1));
        let pairs = (0..want.rows).map(|i| (got[(i, j)], want[(i, 0)])).chain([(tau.entries[j], want_tau)]);
        for (got, want) in pairs {
            assert_small(
                &format!("{got} for {want}"),
                (got - want).norm() / (want.norm() * T::ELEMENT.epsilon() + tiny),
            );
        }
        assert_eq!(got[(0, j)].im, 0.0);
    }
}

fn larfg_follows_lapack<T: Scalar>(gpu: &Device) {
    let (tiny, huge) =
        if T::ELEMENT.is_double() { (1e-300, f64::MAX / 400.0) } else { (1e-30, f64::from(f32::MAX) / 400.0) };
    for (seed, (len, count)) in (0..).zip([(1, 3), (3, 300), (257, 4), (9001, 4)]) {
        let normal = inputs::normal::<T>(seed, len, count);
        let scaled = |i, j| normal[(i, j)] * [1.0, f64::from(i == 0), tiny, huge][j % 4];
        check_larfg::<T>(gpu, seed, &HostMatrix::from_fn(len, count, scaled).rounded::<T>());
    }
    let values = [0.0, -0.0, 2.0, -tiny, huge * 200.0];
    check_larfg::<T>(gpu, 0, &HostMatrix::from_fn(2, 25, |i, j| values[[j % 5, j / 5][i]]).rounded::<T>());
}

fn any_length_stride_and_scale_is_reflected<T: Scalar>(gpu: &Device) {
    for_some(8, (0..1000u64, 1..70usize, 1..9usize, -25..25i32), |(seed, len, count, exponent)| {
        let columns = inputs::normal::<T>(seed, len, count).map(|entry| entry * 10f64.powi(exponent));
        check_larfg::<T>(gpu, seed, &columns.rounded::<T>());
    });
}

/// Columns that are reflectors below the diagonal, and their τ.
fn random_reflectors<T: Scalar>(rng: &mut StdRng, rows: usize, cols: usize) -> (HostMatrix, HostMatrix) {
    let made: Vec<_> = (0..cols).map(|j| reflector(&inputs::normal::<T>(rng.random(), rows - j, 1))).collect();
    let packed = HostMatrix::from_fn(rows, cols, |i, j| if i > j { made[j].0.entries[i - j] } else { f64::NAN.into() });
    (packed.rounded::<T>(), HostMatrix::from_fn(cols, 1, |j, _| made[j].1).rounded::<T>())
}

fn larf_applies_from_each_side<T: Scalar>(gpu: &Device) {
    for (seed, (side, op)) in (0..).zip([Side::Left, Side::Right].into_iter().flat_map(|side| OPS.map(|op| (side, op))))
    {
        let rng = &mut StdRng::seed_from_u64(seed);
        let (size, count) = [(1, 1), (45, 1), (7, 3), (20, 2)][seed as usize % 4];
        let (packed, tau): (Vec<_>, Vec<_>) = (0..count).map(|_| random_reflectors::<T>(rng, size, 1)).unzip();
        let v = HostMatrix::from_fn(size - 1, count, |i, member| packed[member].entries[i + 1]).to_matrix::<T>(gpu);
        let taus = HostMatrix::from_fn(count, 1, |member, _| tau[member].entries[0]).to_vector::<T>(gpu);
        let c = if side == Side::Left {
            random_members::<T>(rng, count, size, 19)
        } else {
            random_members::<T>(rng, count, 19, size)
        };
        let mut result = Guarded::<T>::new(gpu, seed, &c);
        larf(side, op, &v, &taus, &mut result.view_mut::<3>()).unwrap();
        for (member, got) in result.finish().iter().enumerate() {
            let h = applied(op, &product_of(&packed[member], &tau[member].entries));
            let want = if side == Side::Left { h.times(&c[member]) } else { c[member].times(&h) };
            assert_close::<T>(&format!("{side:?}, {op:?}"), got, &want);
        }
    }
}

fn blocks_equal_single_reflectors<T: Scalar>(gpu: &Device) {
    let gpu = &gpu.tuned(|tuning| {
        let sizes = HouseholderTuning { block: 24, batch_block: 8, part_bytes: 3000, ..tuning.householder };
        tuning.householder = HouseholderTuning { small_entries: 0, ..sizes };
    });
    for (seed, (count, rows, total)) in (0..).zip([(1, 70, 53), (5, 19, 19), (2, 40, 3), (1, 4, 0)]) {
        let rng = &mut StdRng::seed_from_u64(seed);
        let (packed, tau): (Vec<_>, Vec<_>) = (0..count).map(|_| random_reflectors::<T>(rng, rows, total)).unzip();
        let q: Vec<_> = packed.iter().zip(&tau).map(|(packed, tau)| product_of(packed, &tau.entries)).collect();
        let (v, tau) = (Guarded::<T>::new(gpu, seed, &packed), HostMatrix::to_batch::<T>(&tau, gpu));
        let (v, c) = (v.view::<3>(), random_members::<T>(rng, count, rows, 21));
        let check = |what,
                     work: &dyn Fn(&crate::array::RawView) -> Result<()>,
                     want: &dyn Fn(&HostMatrix, &HostMatrix) -> HostMatrix| {
            let mut result = Guarded::<T>::new(gpu, seed + 1, &c);
            work(&result.view_mut::<3>().raw).unwrap();
            result
                .finish()
                .iter()
                .zip(q.iter().zip(&c))
                .for_each(|(got, (q, c))| assert_close::<T>(what, got, &want(q, c)));
        };
        check("Q C", &|c| apply_reflectors(&v.raw, &tau.raw, false, c), &|q, c| q.times(c));
        check("Qᴴ C", &|c| apply_reflectors(&v.raw, &tau.raw, true, c), &|q, c| q.adjoint().times(c));
        let (reflectors, top) = (Reflectors::new(&v.raw, &tau.raw), HostMatrix::to_batch::<T>(&c, gpu));
        check("Q [top; 0]", &|c| reflectors.expand(Some(&top.raw.row_range(0..total)), c), &|q, c| {
            q.block(0..rows, 0..total).times(&c.block(0..total, 0..21))
        });
    }
}

/// In one launch or two, with ragged strips and pieces, and with one block for a whole batch. The columns beside C stay.
fn small_matrices_take_a_block_at_once<T: Scalar>(gpu: &Device) {
    let gpu = &gpu.tuned(|tuning| {
        (tuning.householder.small_entries, tuning.householder.short_rows, tuning.blas.processors) = (1 << 20, 290, 16);
    });
    let shapes = [([2, 2], 281, 32, 11), ([1, 3], 5, 1, 1), ([2, 2], 601, 13, 9), ([1, 1], 2100, 32, 3)];
    for (seed, ([blocks, count], rows, size, cols)) in (0..).zip(shapes) {
        let rng = &mut StdRng::seed_from_u64(seed);
        let (v, t) = (random_members::<T>(rng, blocks, rows, size), random_members::<T>(rng, blocks, size, size));
        let [v_raw, t_raw] = [&v, &t].map(|members| HostMatrix::to_batch::<T>(members, gpu).raw.clone());
        let block = BlockReflector { v: v_raw, t: t_raw, total: size };
        for op in [Op::None, Op::Adjoint] {
            let members = random_members::<T>(rng, count, rows, cols + 1);
            let result = HostMatrix::to_batch::<T>(&members, gpu);
            let c = result.raw.col_range(0..cols);
            assert!(small::suits(&block, &c) || gpu.capabilities().lanes < 8);
            gpu.call(|| block.apply(op == Op::Adjoint, &c)).unwrap();
            for (index, (got, before)) in HostMatrix::read_all(&result).iter().zip(&members).enumerate() {
                let (v, t, c) = (&v[index % blocks], &t[index % blocks], before.block(0..rows, 0..cols));
                let want = c.minus(&v.times(&applied(op, t).times(&v.adjoint().times(&c))));
                assert_close::<T>(&format!("{rows} rows, {op:?}"), &got.block(0..rows, 0..cols), &want);
                assert_eq!(got.block(0..rows, cols..cols + 1), before.block(0..rows, cols..cols + 1));
            }
        }
    }
}

for_each_scalar!(
    small_matrices_take_a_block_at_once,
    larfg_follows_lapack,
    any_length_stride_and_scale_is_reflected,
    larf_applies_from_each_side,
    blocks_equal_single_reflectors
);

#[test]
fn nan_stays_in_its_own_vector() {
    for gpu in devices() {
        let mut x = Matrix::from_column_major(gpu, 1, 2, &[f32::INFINITY, 0.0]).unwrap();
        let (mut alpha, mut tau) = (Vector::from_slice(gpu, &[1.0, 3.0]).unwrap(), Vector::zeros(gpu, 2).unwrap());
        larfg(&mut alpha, &mut x, &mut tau).unwrap();
        let results = [alpha.read().unwrap(), x.read_row_major().unwrap(), tau.read().unwrap()];
        assert_eq!(format!("{results:?}"), "[[NaN, 3.0], [NaN, 0.0], [NaN, 0.0]]");
    }
}
