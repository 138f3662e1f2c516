use super::{Determinant, Lu, Pivots, getrf, getri, getrs};
use crate::blas::Op;
use crate::blas::factored::tests::{assert_estimates, assert_solves, extremes, for_two_scalars, reference};
use crate::testing::catalog::{Catalog, described};
use crate::testing::inputs::{hard, normal};
use crate::testing::ratios::{assert_close, assert_small, scale_of, unit};
use crate::testing::tour::{batch, matrix};
use crate::testing::workspace::{SPARE_BYTES, workspace};
use crate::testing::{Guarded, HostMatrix, Wide, devices, for_each_scalar, for_some};
use crate::{Batch, Device, Matrix, Result, Scalar, Status, Vector};

pub(crate) fn exercise<T: Scalar>(gpu: &Device) -> Result<()> {
    [3, 8, 40, 700].into_iter().try_for_each(|order| use_all(&Batch::<T>::zeros(gpu, 2, order, order)?))?;
    getrf(&mut Matrix::<T>::zeros(gpu, 3, 3)?)?;
    Matrix::<T>::zeros(gpu, 9000, 40)?.lu().map(drop)
}

pub(crate) fn tour<T: Scalar>(gpu: &Device) -> Result<()> {
    use_all(&batch::<T>(gpu, 21, 7, 7))?;
    matrix::<T>(&with_small_workgroups(gpu), 75, 70).lu()?.statuses().check()?;
    matrix::<T>(gpu, 1201, 45).lu()?.statuses().check()
}

fn use_all<T: Scalar>(a: &Batch<T>) -> Result<()> {
    a.solve(&a.block(.., ..1)?)?;
    a.determinant()?;
    let lu = a.lu()?;
    lu.solve_adjoint(&a.block(.., ..1)?)?;
    lu.determinant()?;
    lu.reciprocal_condition()?.read().map(drop)
}

pub(crate) fn check_each_path<T: Scalar>(gpu: &Device) {
    for (rows, cols) in [(19, 19), (30, 30), (600, 40)] {
        let members = [1, 2].map(|seed| normal::<T>(seed, rows, cols));
        assert_factors("LU", &members, &HostMatrix::to_batch::<T>(&members, gpu).lu().unwrap());
    }
    for order in [3, 20] {
        let a = normal::<T>(3, order, order);
        let inverse = HostMatrix::read(&a.to_matrix::<T>(gpu).inverse().unwrap());
        assert_solves::<T>("inverse", &a, &inverse, &HostMatrix::identity(order, order));
    }
}

/// Matrices of more than about 16 rows or columns go by blocks of two panels of 8 columns. Those panels get a tournament
/// from 33 or 65 rows on, by the scalar.
fn with_small_workgroups(gpu: &Device) -> Device {
    gpu.tuned(|tuning| {
        let direct = &mut tuning.direct;
        (direct.most_tile, direct.lu_threads) = (4, 16);
        (direct.lu_panel, direct.lu_panel_threads, direct.lu_block) = (8, 16, 16);
        direct.lu_narrow_steps = 64;
    })
}

#[track_caller]
fn assert_factors<T: Scalar>(what: &str, members: &[HostMatrix], lu: &Lu<T, 3>) {
    let [l, u] = [lu.l(), lu.u()].map(|factor| HostMatrix::read_all(&factor.unwrap()));
    let permutations = lu.permutation().unwrap().read().unwrap();
    for (member, (a, p)) in members.iter().zip(permutations.chunks(members[0].rows)).enumerate() {
        let (l, u, what, scale) = (&l[member], &u[member], format!("{what}, member {member}"), scale_of(a));
        assert!((0..a.rows).all(|row| p.contains(&row)), "{what}: {p:?}");
        assert!(
            (0..l.cols).all(|j| l[(j, j)] == Wide::ONE && (0..j).all(|i| [l[(i, j)], u[(j, i)]] == [Wide::ZERO; 2]))
        );
        let largest = l.entries.iter().map(|entry| entry.norm()).fold(0.0, f64::max);
        assert!(largest <= if a.rows <= 32 { 1.13 } else { 16.0 }, "{what}: a multiplier of {largest}");
        let permuted = HostMatrix::from_fn(a.rows, a.cols, |i, j| a[(p[i], j)] / scale);
        assert_close::<T>(&what, &l.times(&u.map(|entry| entry / scale)), &permuted);
    }
}

fn hard_matrices_of_any_shape_are_factored<T: Scalar>(gpu: &Device) {
    let gpu = &with_small_workgroups(gpu);
    let check = |(seed, rows, cols)| {
        let mut members = Vec::from_iter(hard::<T>(seed, rows, cols).into_iter().map(|(_, a)| a));
        // U may be several times larger than A.
        members[9] = members[9].map(|entry| entry / 16.0);
        // Large rows of rank 1 leave only rounding errors to compete with the small ones.
        let a = normal::<T>(seed, rows, cols);
        let graded = |i: usize, j| if i % 9 < 4 { a[(i, j)] * 1e-25 } else { a[(i, 0)] * a[(0, j)] };
        members.push(HostMatrix::from_fn(rows, cols, graded).rounded::<T>());
        let lu = Guarded::<T>::new(gpu, seed, &members).view::<3>().lu().unwrap();
        assert_factors(&format!("{rows} x {cols}"), &members, &lu);
    };
    [(1, 3, 3), (2, 5, 14), (3, 150, 19)].into_iter().for_each(check);
    for_some(4, (0..1000u64, 17..50usize, 17..50usize), check);
}

/// Each way for a team to exchange its pivot rows, and for a panel's workgroup, with teams that have no member.
#[test]
fn every_layout_gives_the_pivots_of_lapack() {
    let wide = devices()[0].tuned(|tuning| tuning.direct.lu_panel_threads = 256);
    let small = with_small_workgroups(&devices()[0]);
    for (gpu, rows, cols) in [(&wide, 4, 4), (&wide, 8, 8), (&wide, 15, 15), (&wide, 200, 9), (&small, 31, 53)] {
        // Column 0 is all ties, and so is column 1 once the first row is taken off.
        let member = |seed| {
            let random = normal::<f32>(seed, rows, cols);
            HostMatrix::from_fn(
                rows,
                cols,
                |i, j| if j < 2 { f64::from(i > 0 || j == 0).into() } else { random[(i, j)] },
            )
        };
        let members = [1, 2, 3].map(member);
        let lu = HostMatrix::to_batch::<f32>(&members, gpu).lu().unwrap();
        assert_factors("LU", &members, &lu);
        assert!(lu.permutation().unwrap().read().unwrap().chunks(rows).all(|p| p[..2] == [0, 1]));
        let l = HostMatrix::read_all(&lu.l().unwrap());
        assert!(l.iter().flat_map(|l| &l.entries).all(|entry| entry.norm() <= 1.001));
    }
}

/// In the last round the zero column uses up row 1. Its twin, row 20, has lost the first round, and is left with a 1 in
/// the next column, where no candidate has more than `tiny`.
#[test]
fn a_row_that_lost_the_tournament_may_still_be_a_pivot() {
    let random = normal::<f32>(1, 1300, 12);
    let member = |first: usize, tiny: f64| {
        let entry = |row, col: usize| match row {
            0 => [1.0, 0.0, 0.0, 0.0][col],
            1 | 20 => [0.0, 1.0, 0.0, 1.0][col],
            2 => [1.0, 1.0, 0.0, 0.0][col],
            1280 => [0.0, 0.0, 0.0, tiny][col],
            1281 => [2.0, -2.0, 0.0, 0.0][col],
            _ => 0.0,
        };
        HostMatrix::from_fn(1300, 12, |i, j| match j {
            _ if i.min(j) < first => f64::from(i == j).into(),
            _ if j < first + 4 => entry(i - first, j - first).into(),
            _ => random[(i, j)] * f64::from(i != 20),
        })
    };
    let members = [member(0, 0.0), random.clone(), member(8, 0.0), member(8, 2f64.powi(-20))];
    for gpu in devices().iter().map(with_small_workgroups) {
        assert_factors("LU", &members, &HostMatrix::to_batch::<f32>(&members, &gpu).lu().unwrap());
    }
}

/// One matrix at three scales, and with its columns at both ends of the range.
fn scaled_members<T: Scalar>(a: &HostMatrix) -> [HostMatrix; 4] {
    let [tiny, huge] = extremes::<T>();
    [[1.0; 2], [tiny * 4096.0; 2], [huge; 2], [tiny.sqrt() / 4096.0, huge.sqrt() * 4096.0]]
        .map(|sizes| HostMatrix::from_fn(a.rows, a.cols, |i, j| a[(i, j)] * sizes[j % 2]).rounded::<T>())
}

fn systems_are_solved_at_any_scale<T: Scalar>(gpu: &Device) {
    let gpu = &with_small_workgroups(gpu);
    for order in [3, 7, 37] {
        let (members, mut sides) =
            (scaled_members::<T>(&normal::<T>(1, order, order)), scaled_members::<T>(&normal::<T>(2, order, 2)));
        sides[3] = sides[0].clone();
        let (a, b) = (Guarded::<T>::new(gpu, 1, &members), Guarded::<T>::new(gpu, 2, &sides));
        let (a, b) = (a.view::<3>(), b.view::<3>());
        let lu = a.lu().unwrap();
        let check = |what, x: Result<Batch<T>>, op: fn(&HostMatrix) -> HostMatrix| {
            let x = HostMatrix::read_all(&x.unwrap());
            (0..4).for_each(|member| assert_solves::<T>(what, &op(&members[member]), &x[member], &sides[member]));
        };
        check("in one call", a.solve(&b), HostMatrix::clone);
        check("refined", lu.solve_refined(&a, &b, 1), HostMatrix::clone);
        check("transposed", lu.solve_transposed(&b), HostMatrix::transposed);
        check("adjoint", lu.solve_adjoint(&b), HostMatrix::adjoint);

        let shared = HostMatrix::read_all(&a.member(0).unwrap().solve(&b).unwrap());
        (0..4).for_each(|member| assert_solves::<T>("one A", &members[0], &shared[member], &sides[member]));
        for inverse in [a.inverse(), lu.inverse()] {
            let inverse = HostMatrix::read_all(&inverse.unwrap());
            let identity = HostMatrix::identity(order, order);
            for member in [0, 1, 3] {
                assert_solves::<T>("inverse", &members[member], &inverse[member], &identity);
            }
        }
    }
}

fn determinants_and_conditions_are_near_the_true_ones<T: Scalar>(gpu: &Device) {
    let gpu = &with_small_workgroups(gpu);
    for order in [7, 19] {
        let a = normal::<T>(3, order, order);
        let mut members = scaled_members::<T>(&a).to_vec();
        members.push(HostMatrix::from_fn(order, order, |i, j| a[(i, j)] * f64::from(j != 1)));
        let (on_device, (inverse, sign, logarithm)) = (HostMatrix::to_batch::<T>(&members, gpu), reference(&a));
        let (lu, allowed) = (on_device.lu().unwrap(), unit::<T>(order, order) * a.norm1() * inverse.norm1());
        let check = |determinant: Determinant<T>| {
            let (signs, logarithms) = (HostMatrix::read(determinant.sign()), HostMatrix::read(determinant.log_abs()));
            for (member, scaled) in members[..4].iter().enumerate() {
                let want = logarithm + (0..order).map(|j| (scaled[(0, j)].norm() / a[(0, j)].norm()).ln()).sum::<f64>();
                let error = (logarithms.entries[member].re - want).abs();
                assert_small("ln |det|", error / (allowed + T::ELEMENT.epsilon() * want.abs()));
                assert_small("sign", (signs.entries[member] - sign).norm() / allowed);
            }
            assert_eq!((signs.entries[4], logarithms.entries[4].re), (Wide::ZERO, f64::NEG_INFINITY));
        };
        check(on_device.determinant().unwrap());
        check(lu.determinant().unwrap());
        let estimates = HostMatrix::read(&lu.reciprocal_condition().unwrap()).entries;
        estimates[..3].iter().for_each(|estimate| assert_estimates(estimate.re, &a));
        assert!(estimates[3].re < 1e-30 && estimates[4] == Wide::ZERO, "{estimates:?}");
    }
}

fn lapack_forms_are_those_of_lapack<T: Scalar>(gpu: &Device) {
    let gpu = &with_small_workgroups(gpu);
    for (seed, order) in [(1, 7), (2, 37), (3, 37)] {
        let (a, b) = (normal::<T>(seed, order, order).map(|entry| entry * 1024.0), normal::<T>(4, order, 2));
        let mut packed = Guarded::<T>::new(gpu, seed, std::slice::from_ref(&a));
        let interchanges = getrf(&mut packed.view_mut::<2>()).unwrap().read().unwrap();
        let factors = HostMatrix::read(&packed.view::<2>());
        let l =
            HostMatrix::from_fn(order, order, |i, j| if i > j { factors[(i, j)] } else { f64::from(i == j).into() });
        let u = HostMatrix::from_fn(order, order, |i, j| factors[(i, j)] * f64::from(i <= j));
        let mut p = Vec::from_iter(0..order);
        interchanges.iter().enumerate().for_each(|(row, &other)| p.swap(row, other));
        assert_close::<T>("L·U", &l.times(&u), &HostMatrix::from_fn(order, order, |i, j| a[(p[i], j)]));

        let pivots = Pivots::from_slice(gpu, 1, order, &interchanges).unwrap();
        for (op, a) in [(Op::None, a.clone()), (Op::Adjoint, a.adjoint())] {
            let mut x = Guarded::<T>::new(gpu, seed, std::slice::from_ref(&b));
            getrs(op, &packed.view::<2>(), &pivots, &mut x.view_mut::<2>()).unwrap().check().unwrap();
            assert_solves::<T>("getrs", &a, &x.finish()[0], &b);
        }
        getri(&mut packed.view_mut::<2>(), &pivots).unwrap().check().unwrap();
        assert_solves::<T>("getri", &a, &packed.finish()[0], &HostMatrix::identity(order, order));
    }
}

for_each_scalar!(hard_matrices_of_any_shape_are_factored);
for_two_scalars!(
    systems_are_solved_at_any_scale,
    determinants_and_conditions_are_near_the_true_ones,
    lapack_forms_are_those_of_lapack,
);

/// It doubles the last column of U in every step.
fn wilkinson(order: usize) -> HostMatrix {
    HostMatrix::from_fn(order, order, |i, j| if i == j || j == order - 1 { 1.0 } else { -f64::from(i > j) })
}

#[test]
fn growth_past_the_range_is_a_status() -> Result<()> {
    let gpu = &devices()[0];
    // Only the last pivot overflows, and the factor keeps it clear of the edge, where rounding would decide.
    let grows = wilkinson(129).map(|entry| entry * 1.5);
    let lu = HostMatrix::to_batch::<f32>(&[grows, normal::<f32>(1, 129, 129)], gpu).lu()?;
    assert_eq!(lu.determinant()?.statuses().read()?, [Status::NotFinite, Status::Ok]);
    Ok(())
}

#[test]
fn refinement_makes_up_for_growth() -> Result<()> {
    let (gpu, order) = (&with_small_workgroups(&devices()[0]), 20);
    let (a, b) = (wilkinson(order), normal::<f32>(1, order, 1));
    let (on_device, side) = (a.to_matrix::<f32>(gpu), b.to_vector::<f32>(gpu));
    let lu = on_device.lu()?;
    assert!(b.minus(&a.times(&HostMatrix::read(&lu.solve(&side)?))).norm1() > 1e-3);
    assert!(b.minus(&a.times(&HostMatrix::read(&lu.solve_refined(&on_device, &side, 2)?))).norm1() < 1e-4);
    Ok(())
}

#[test]
fn a_failed_member_names_its_cause_and_spoils_no_other() {
    for (gpu, order) in devices().iter().flat_map(|gpu| [3, 7, 37].map(|order| (with_small_workgroups(gpu), order))) {
        let (a, b) = (normal::<f32>(1, order, order), normal::<f32>(2, order, 2));
        let times = |a: &HostMatrix, by: f64| {
            HostMatrix::from_fn(a.rows, a.cols, |i, j| a[(i, j)] * if j == 1 { by } else { 1.0 })
        };
        let members = HostMatrix::to_batch::<f32>(&[0.0, 1.0, f64::INFINITY, 1.0].map(|by| times(&a, by)), &gpu);
        let x = members.solve(&HostMatrix::to_batch(&[1.0, 1.0, 1.0, f64::NAN].map(|by| times(&b, by)), &gpu)).unwrap();
        let causes = [Status::Singular, Status::Ok, Status::NotFinite, Status::NotFinite];
        assert_eq!(x.statuses.as_ref().unwrap().read().unwrap(), causes);
        let x = HostMatrix::read_all(&x.partial());
        assert!([0, 2, 3].iter().all(|&member| x[member].is_all_nan()));
        assert_solves::<f32>("X", &a, &x[1], &b);

        let lu = members.lu().unwrap();
        assert_eq!(lu.statuses().read().unwrap(), [Status::Ok, Status::Ok, Status::NotFinite, Status::Ok]);
        assert!(
            [lu.l(), lu.u()].into_iter().all(|factor| HostMatrix::read_all(&factor.unwrap().partial())[2].is_all_nan())
        );
        assert!(members.determinant().unwrap().log_abs().partial().read().unwrap()[2].is_nan());
    }
}

#[test]
fn empty_matrices_are_factored_and_wrong_arguments_refused() -> Result<()> {
    let gpu = &devices()[0];
    let empty = Batch::<f32>::zeros(gpu, 2, 0, 0)?;
    let determinant = empty.determinant()?;
    assert_eq!((determinant.sign().read()?, determinant.log_abs().read()?), (vec![1.0; 2], vec![0.0; 2]));
    assert_eq!(
        (empty.inverse()?.read_row_major()?, empty.lu()?.reciprocal_condition()?.read()?),
        (vec![], vec![1.0; 2])
    );
    assert_eq!(Matrix::<f32>::zeros(gpu, 3, 0)?.lu()?.permutation()?.read()?, [0, 1, 2]);

    let (mut narrow, square) = (Matrix::<f32>::zeros(gpu, 3, 0)?, Matrix::<f32>::zeros(gpu, 3, 3)?);
    let errors = [
        (narrow.inverse().err(), "inverse: A is 3 x 0, but must be square"),
        (narrow.lu()?.determinant().err(), "determinant: A is 3 x 0, but must be square"),
        (square.solve(&Vector::zeros(gpu, 2)?).err(), "B needs 3 rows for each member, but is 2 x 1"),
        (getrs(Op::None, &square, &getrf(&mut narrow)?, &mut Vector::zeros(gpu, 3)?).err(), "1 x 0, among 3 rows"),
        (Pivots::from_slice(gpu, 1, 2, &[2, 1]).err(), "row 2 is not within 0..2"),
    ];
    errors.into_iter().for_each(|(error, end)| assert!(error.unwrap().to_string().ends_with(end), "{end}"));
    Ok(())
}

#[test]
fn small_batches_take_one_launch_and_no_batch_more_than_one_copy() {
    let catalog = Catalog::of_work(described("h100"), |gpu| {
        let a = Batch::<f32>::from_column_major(gpu, 500, 4, 4, &vec![0.0; 500 * 4 * 4])?;
        gpu.scope(|| Ok((a.lu()?, a.solve(&a.block(.., ..3)?)?, a.inverse()?, a.determinant()?, a.cholesky()?)))?;
        gpu.wait()
    });
    assert_eq!(catalog.launches.concat(), ["lu/factor", "lu/solve", "lu/solve", "lu/determinant", "cholesky/fused"]);
    Catalog::of_work(described("h100"), |gpu| {
        for (count, order) in [(1, 8193), (5000, 129), (20_000_000, 3)] {
            let (a, bound) = (Batch::<f32>::zeros(gpu, count, order, order)?, 4 * (count * order * order) as u64);
            assert!(workspace(gpu, || a.lu())? <= SPARE_BYTES);
            assert!(workspace(gpu, || a.inverse())? <= bound + SPARE_BYTES);
        }
        Ok(())
    });
}
