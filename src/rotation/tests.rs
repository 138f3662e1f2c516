use approx::assert_abs_diff_eq;
use proptest::prelude::*;

use super::*;
use crate::testing::inputs::{hard, normal};
use crate::testing::ratios::{assert_close, assert_orthonormal, assert_small, scale_of};
use crate::testing::{Guarded, HostMatrix, Wide, devices, for_each_scalar, for_some};
use crate::{Batch, Device, Error, Matrix, Result, Scalar, Status, Vector};

pub(crate) fn exercise<T: Scalar>(gpu: &Device) -> Result<()> {
    let zeros = || Vector::<T>::zeros(gpu, 3);
    let (mut a, mut b, mut c, mut s) = (zeros()?, zeros()?, Vector::zeros(gpu, 3)?, zeros()?);
    rotg(&mut a, &mut b, &mut c, &mut s)?;
    lartg(&a, &b, &mut c, &mut s, &mut zeros()?)?;
    rot(&mut a, &mut b, T::Real::default(), T::default())?;
    [40, 1030].into_iter().try_for_each(|rows| Matrix::<T>::zeros(gpu, rows, 40)?.givens_qr()?.full_q().map(drop))
}

for_each_scalar!(
    rotg_and_lartg_follow_their_conventions,
    rot_applies_each_members_rotation,
    qr_matches_one_rotation_at_a_time,
    qr_survives_hard_matrices,
    qr_keeps_its_accuracy_at_any_height,
);

/// [c, s, r] with r of the phase of `leader`.
fn reference(leader: Wide, f: Wide, g: Wide) -> [Wide; 3] {
    let phase = if leader == Wide::ZERO { Wide::ONE } else { leader / leader.norm() };
    let length = f.norm().hypot(g.norm());
    [phase.conj() * (f / length), phase * (g.conj() / length), phase * length]
}

fn reference_lartg(f: Wide, g: Wide) -> [Wide; 3] {
    if g == Wide::ZERO { [Wide::ONE, Wide::ZERO, f] } else { reference(f, f, g) }
}

/// [c, s, r, what b becomes].
fn reference_rotg(complex: bool, a: Wide, b: Wide) -> [Wide; 4] {
    let a_leads = complex || a.norm() > b.norm();
    let [c, s, r] = match (a == Wide::ZERO, b == Wide::ZERO) {
        (true, true) if !complex => return [Wide::ONE, Wide::ZERO, Wide::ZERO, Wide::ZERO],
        (true, _) => return [Wide::ZERO, Wide::ONE, b, if complex { b } else { Wide::ONE }],
        _ => reference(if a_leads { a } else { b }, a, b),
    };
    let z = if a_leads { s } else { Wide::from(1.0 / c.re) };
    [c, s, r, if complex { b } else { z }]
}

/// Pairs of every kind: plain values with ties and zeros, the ends of the range, and random ones far apart.
fn pairs<T: Scalar>(seed: u64, rows: usize, cols: usize) -> [HostMatrix; 2] {
    let plain =
        [0.0, 1.0, -1.0, 3.0, -4.0].map(Wide::from).into_iter().chain([Wide::new(0.0, 2.0), Wide::new(-3.0, 1.0)]);
    let plain: Vec<Wide> = plain.collect();
    let extreme = if T::ELEMENT.is_double() { 2f64.powi(1020) } else { 2f64.powi(124) };
    [0, 1].map(|side| {
        let (random, exponents) =
            (normal::<T>(2 * seed + side, rows, cols), normal::<f64>(seed + 9 * side, rows, cols));
        let entry = |i: usize, j: usize| {
            let nth = (seed as usize % 49 + (i + j * rows) / 4) / 7usize.pow(side as u32) % 7;
            let far = random[(i, j)] * 10f64.powf(exponents[(i, j)].re.clamp(-2.0, 2.0) * 7.0);
            [plain[nth], plain[nth] * extreme, plain[nth] / extreme, far][(i + j * rows) % 4]
        };
        HostMatrix::from_fn(rows, cols, entry).rounded::<T>()
    })
}

fn rotg_and_lartg_follow_their_conventions<T: Scalar>(gpu: &Device) {
    for_some(6, (0..1000u64, 1..4usize, 0..700usize, 1..5usize), |(seed, count, rows, cols)| {
        let inputs: Vec<_> = (0..count).map(|member| pairs::<T>(seed + member as u64, rows, cols)).collect();
        let side = |side: usize| inputs.iter().map(|pair| pair[side].clone()).collect::<Vec<_>>();
        let [mut a, mut b, mut s, mut sine, mut r] =
            [0, 1, 2, 3, 4].map(|nth| Guarded::<T>::new(gpu, seed + nth, &side(nth as usize % 2)));
        let [mut c, mut cosine] = [5, 6].map(|nth| Guarded::<T::Real>::new(gpu, seed + nth, &side(0)));
        lartg::<T, 3>(&a.view(), &b.view(), &mut cosine.view_mut(), &mut sine.view_mut(), &mut r.view_mut()).unwrap();
        rotg::<T, 3>(&mut a.view_mut(), &mut b.view_mut(), &mut c.view_mut(), &mut s.view_mut()).unwrap();

        let got = [c.finish(), s.finish(), a.finish(), b.finish(), cosine.finish(), sine.finish(), r.finish()];
        for (member, [a, b]) in inputs.iter().enumerate() {
            for (index, (&a, &b)) in a.entries.iter().zip(&b.entries).enumerate() {
                let wanted = reference_rotg(T::ELEMENT.is_complex(), a, b).into_iter().chain(reference_lartg(a, b));
                for (output, (got, want)) in got.iter().zip(wanted).enumerate() {
                    let error = (got[member].entries[index] - want).norm() / want.norm().max(f64::MIN_POSITIVE);
                    assert_small(&format!("output {output} of ({a:e}, {b:e})"), error / T::ELEMENT.epsilon());
                }
            }
        }
    });
}

fn rot_applies_each_members_rotation<T: Scalar>(gpu: &Device) {
    for_some(
        6,
        (0..1000u64, 1..5usize, 0..900usize, 1..5usize, any::<bool>()),
        |(seed, count, rows, cols, on_host)| {
            let members =
                |seed| (0..count as u64).map(|member| normal::<T>(seed + member, rows, cols)).collect::<Vec<_>>();
            let (x, y, c, s) =
                (members(seed), members(seed + 9), normal::<T::Real>(seed, count, 1), normal::<T>(seed + 1, count, 1));
            let (mut new_x, mut new_y) = (Guarded::<T>::new(gpu, seed, &x), Guarded::<T>::new(gpu, seed + 1, &y));
            if on_host {
                rot::<T, 3>(
                    &mut new_x.view_mut(),
                    &mut new_y.view_mut(),
                    c.narrowed::<T::Real>()[0],
                    s.narrowed::<T>()[0],
                )
                .unwrap();
            } else {
                rot::<T, 3>(&mut new_x.view_mut(), &mut new_y.view_mut(), &c.to_vector(gpu), &s.to_vector(gpu))
                    .unwrap();
            }
            for (member, (new_x, new_y)) in new_x.finish().iter().zip(&new_y.finish()).enumerate() {
                let (x, y, own) = (&x[member], &y[member], if on_host { 0 } else { member });
                let (c, s) = (c.entries[own], s.entries[own]);
                assert_close::<T>("x", new_x, &HostMatrix::from_fn(rows, cols, |i, j| c * x[(i, j)] + s * y[(i, j)]));
                assert_close::<T>(
                    "y",
                    new_y,
                    &HostMatrix::from_fn(rows, cols, |i, j| c * y[(i, j)] - s.conj() * x[(i, j)]),
                );
            }
        },
    );
}

fn sequential_r(a: &HostMatrix) -> HostMatrix {
    let mut r = a.clone();
    for (j, i) in (0..a.cols).flat_map(|j| (j + 1..a.rows).rev().map(move |i| (j, i))) {
        let [c, s, _] = reference_lartg(r[(i - 1, j)], r[(i, j)]);
        for col in j..a.cols {
            let (upper, lower) = (r[(i - 1, col)], r[(i, col)]);
            (r[(i - 1, col)], r[(i, col)]) = (c * upper + s * lower, c * lower - s.conj() * upper);
        }
        r[(i, j)] = Wide::ZERO;
    }
    r
}

/// Checks both forms of the factors of each member, and returns the full R.
fn checked_r<T: Scalar>(qr: &GivensQr<T, 3>, members: &[HostMatrix]) -> Vec<HostMatrix> {
    let full_r = qr.full_r().unwrap();
    for (q, r) in [(qr.q().unwrap(), &qr.r().unwrap()), (qr.full_q().unwrap(), &full_r)] {
        for ((q, r), a) in HostMatrix::read_all(&q).iter().zip(HostMatrix::read_all(r)).zip(members) {
            let scaled = |matrix: &HostMatrix| matrix.map(|entry| entry / scale_of(a));
            assert!((0..r.cols).all(|j| (j + 1..r.rows).all(|i| r[(i, j)] == Wide::ZERO)));
            assert_orthonormal::<T>("Q", q);
            assert_close::<T>("Q R", &q.times(&scaled(&r)), &scaled(a));
        }
    }
    HostMatrix::read_all(&full_r)
}

fn qr_matches_one_rotation_at_a_time<T: Scalar>(gpu: &Device) {
    let side = || prop_oneof![1 => 0..4usize, 2 => 0..40usize];
    let check = |(seed, rows, cols, steps)| {
        let gpu = gpu.tuned(|tuning| (tuning.rotation.fewest_steps, tuning.rotation.most_steps) = (steps, steps));
        let dense = normal::<T>(seed, rows, cols);
        // Exact zeros reach the two special cases of the rotation.
        let upper = HostMatrix::from_fn(rows, cols, |i, j| dense[(i, j)] * f64::from(i <= j));
        let flipped = HostMatrix::from_fn(rows, cols, |i, j| f64::from(rows - 1 - i == j) * dense[(i, j)]);
        let members = [dense, upper, flipped];
        let qr = Guarded::<T>::new(&gpu, seed, &members).view::<3>().givens_qr().unwrap();
        for (r, a) in checked_r(&qr, &members).iter().zip(&members) {
            assert!(r.minus(&sequential_r(a)).norm1() <= T::ELEMENT.epsilon().sqrt() * a.norm1(), "R differs");
        }
    };
    for_some(7, (0..1000u64, side(), side(), 8..50usize), check);
    // Waves of several blocks, of several workgroups each; and a run that is staged in parts.
    check((2, 36, 150, 9));
    check((3, 45, 20, 40));
    // This one is tall enough for compensated rotations.
    check((1, 130, 18, 50));
}

fn qr_survives_hard_matrices<T: Scalar>(gpu: &Device) {
    for (rows, cols) in [(21, 18), (9, 19)] {
        let members: Vec<_> = hard::<T>(1, rows, cols).into_iter().map(|(_, a)| a).collect();
        checked_r(&HostMatrix::to_batch::<T>(&members, gpu).givens_qr().unwrap(), &members);
    }
}

/// Matrices whose rotations are much alike all the way up, so that their rounding errors do not cancel.
fn repetitive<T: Scalar>(rows: usize, cols: usize) -> Vec<(&'static str, HostMatrix)> {
    let random = normal::<T>(rows as u64, rows, cols);
    let graded = |i: usize, smallest: f64| smallest.powf(1.0 - i as f64 / rows as f64);
    let phase = |i: usize| Wide::cis([0.7, 2.9, -1.1][i % 3]);
    let kinds: [(_, &dyn Fn(usize, usize) -> Wide); 8] = [
        ("constant", &|_, _| Wide::new(0.1, 0.0)),
        ("constant with a phase", &|_, j| Wide::new(0.3, 0.7 + j as f64)),
        ("graded", &|i, j| random[(i, j)] * graded(i, 1e-20)),
        ("smoothly graded", &|i, j| phase(i + j) * graded(i, 1e-3)),
        ("graded upwards", &|i, j| phase(j) * graded(rows - i, 1e-3)),
        ("one large row", &|i, j| if i + 1 == rows { random[(i, j)] } else { phase(i * j) * 1e-9 }),
        // Without compensation, these two leave a real |s| an ulp away from 1 in every row.
        ("1.7 under dust", &|i, _| if i + 1 == rows { 1.7 } else { 1e-9 }.into()),
        ("1.8 under dust", &|i, _| if i + 1 == rows { 1.8 } else { 1e-9 }.into()),
    ];
    kinds.map(|(name, entry)| (name, HostMatrix::from_fn(rows, cols, entry).rounded::<T>())).into()
}

fn qr_keeps_its_accuracy_at_any_height<T: Scalar>(gpu: &Device) {
    for (rows, cols) in [(22, 1), (90, 2), (300, 18), (1024, 2), (5000, 2)] {
        let (names, members): (Vec<_>, Vec<_>) = repetitive::<T>(rows, cols).into_iter().unzip();
        let qr = HostMatrix::to_batch::<T>(&members, gpu).givens_qr().unwrap();
        let (q, r) = (HostMatrix::read_all(&qr.q().unwrap()), HostMatrix::read_all(&qr.r().unwrap()));
        for (index, name) in names.iter().enumerate() {
            let what = format!("{name}, {rows} x {cols}");
            assert_orthonormal::<T>(&what, &q[index]);
            assert_close::<T>(&what, &q[index].times(&r[index]), &members[index]);
        }
    }
}

#[test]
fn qr_reports_the_member_that_is_not_finite() {
    for gpu in devices() {
        let batch = Batch::from_row_major(gpu, 2, 2, 1, &[3.0f32, 4.0, 1.0, f32::INFINITY]).unwrap();
        let qr = batch.givens_qr().unwrap();
        assert_eq!(qr.statuses().read().unwrap(), [Status::Ok, Status::NotFinite]);
        for factor in [qr.r(), qr.full_r(), qr.q(), qr.full_q()].map(Result::unwrap) {
            assert_eq!(factor.read_row_major(), Err(Error::NotFinite { member: Some(1) }));
            assert!(HostMatrix::read_all(&factor.partial())[1].is_all_nan());
        }
        assert_abs_diff_eq!(qr.r().unwrap().member(0).unwrap().read_row_major().unwrap()[0], 5.0, epsilon = 1e-5);
    }
}

#[test]
fn a_tall_column_keeps_entries_whose_squares_are_under_an_ulp() {
    for gpu in devices() {
        let (rows, dense) = (12_000, normal::<f32>(1, 12_000, 2));
        let first = |i: usize| Wide::from(if i == rows - 1 { 1.0 } else { 2.4e-4 });
        let a =
            HostMatrix::from_fn(rows, 2, |i, j| if j == 0 { first(i) } else { dense[(i, j)] * 1e-4 }).rounded::<f32>();
        let qr = a.to_matrix::<f32>(gpu).givens_qr().unwrap();
        let (q, r) = (HostMatrix::read(&qr.q().unwrap()), HostMatrix::read(&qr.r().unwrap()));
        assert_orthonormal::<f32>("Q", &q);
        assert_close::<f32>("Q R", &q.times(&r), &a);
    }
}

#[test]
fn unequal_lengths_are_refused() {
    let zeros = |len| Vector::<f32>::zeros(&devices()[0], len).unwrap();
    let error = rotg(&mut zeros(12), &mut zeros(5), &mut zeros(12), &mut zeros(12)).unwrap_err();
    assert_eq!(error.to_string(), "rotg: b is 5 x 1, but must be 12 x 1");
    assert!(rot(&mut zeros(3), &mut zeros(3), &zeros(2), 0.0).is_err());
}
