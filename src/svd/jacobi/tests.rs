use super::{fused, fused_fits, general};
use crate::array::{RawView, Statuses};
use crate::svd::Outputs;
use crate::testing::inputs::{hard, normal, with_values};
use crate::testing::ratios::{assert_close, assert_orthonormal, assert_small, scale_of, unit};
use crate::testing::{Guarded, HostMatrix, for_each_scalar, for_some};
use crate::{Device, Order, Result, Scalar, Status};

type Method = fn(&RawView, &Outputs) -> Result<Statuses>;
const METHODS: [(&str, Method); 2] = [("fused", fused), ("general", general)];

pub(crate) fn exercise<T: Scalar>(gpu: &Device) -> Result<()> {
    for shape in [[9999, 3, 3], [9999, 9, 12], [9999, 33, 33], [1, 300, 12], [1, 128, 128]] {
        let a = RawView::new(gpu, T::ELEMENT, shape, Order::ColumnMajor)?;
        fused(&a, &Outputs::thin(&a)?.0)?.check()?;
    }
    let a = RawView::new(gpu, T::ELEMENT, [1, 5, 4], Order::ColumnMajor)?;
    general(&a, &Outputs { u: None, s: a.workspace_of(a.element.real(), 4, 1)?, vt: None }).map(drop)
}

#[derive(PartialEq)]
struct Decomposed {
    u: HostMatrix,
    s: HostMatrix,
    vt: HostMatrix,
    status: Status,
}

/// Through views with odd strides. Vectors that are not `wanted` come back as the zeros that they were.
fn decompose<T: Scalar>(gpu: &Device, method: Method, members: &[HostMatrix], wanted: [bool; 2]) -> Vec<Decomposed> {
    let (m, n) = (members[0].rows, members[0].cols);
    let (k, seed) = (m.min(n), (m * 100 + n) as u64);
    let zeros = |rows, cols| vec![HostMatrix::from_fn(rows, cols, |_, _| 0.0); members.len()];
    let a = Guarded::<T>::new(gpu, seed, members);
    let (u, vt) = (Guarded::<T>::new(gpu, seed + 1, &zeros(m, k)), Guarded::<T>::new(gpu, seed + 2, &zeros(k, n)));
    let s = Guarded::<T::Real>::new(gpu, seed + 3, &zeros(k, 1));
    let outputs = Outputs {
        u: wanted[0].then(|| u.view::<3>().raw.clone()),
        s: s.view::<3>().raw.clone(),
        vt: wanted[1].then(|| vt.view::<3>().raw.clone()),
    };
    let statuses = gpu.scope(|| method(&a.view::<3>().raw, &outputs)).unwrap().read().unwrap();
    let parts = u.finish().into_iter().zip(s.finish()).zip(vt.finish()).zip(statuses);
    parts.map(|(((u, s), vt), status)| Decomposed { u, s, vt, status }).collect()
}

#[track_caller]
fn assert_decomposes<T: Scalar>(what: &str, a: &HostMatrix, Decomposed { u, s, vt, status }: &Decomposed) {
    let what = format!("{what} {} x {}", a.rows, a.cols);
    assert_eq!(*status, Status::Ok, "{what}");
    assert!(s.entries.is_sorted_by(|a, b| a.re >= b.re) && s.entries.iter().all(|value| value.re >= 0.0), "{what}");
    assert_orthonormal::<T>(&what, u);
    assert_orthonormal::<T>(&what, &vt.adjoint());
    let scale = scale_of(a);
    let product = HostMatrix::from_fn(u.rows, u.cols, |i, j| u[(i, j)] * (s[(j, 0)].re / scale)).times(vt);
    assert_close::<T>(&what, &product, &a.map(|entry| entry / scale));
}

fn hard_batches_decompose<T: Scalar>(gpu: &Device) {
    for (m, n) in [(1, 1), (3, 3), (7, 12), (24, 19)] {
        let (mut names, mut members): (Vec<_>, Vec<_>) = hard::<T>(1, m, n).into_iter().unzip();
        let a = normal::<T>(2, m, n);
        names.extend(["normal", "zero rows", "repeated columns"]);
        members.push(a.clone());
        members.push(HostMatrix::from_fn(m, n, |i, j| a[(i, j)] * f64::from(i % 2 == 0)));
        members.push(HostMatrix::from_fn(m, n, |i, j| a[(i, j / 3)]));
        for (method_name, method) in METHODS {
            let results = decompose::<T>(gpu, method, &members, [true; 2]);
            for ((name, a), result) in names.iter().zip(&members).zip(&results) {
                assert_decomposes::<T>(&format!("{method_name}, {name}"), a, result);
            }
            assert_eq!(results[0].s.norm1(), 0.0);
            assert_close::<T>("U of zeros", &results[0].u, &HostMatrix::identity(m, m.min(n)));
        }
    }
}

fn any_rank_and_scale_gives_its_values<T: Scalar>(gpu: &Device) {
    let in_parts = gpu.tuned(|tuning| tuning.launch_work = 1);
    let shapes = proptest::sample::select(&[(3, 3), (7, 12), (12, 8), (23, 20)]);
    for_some(8, (shapes, 0..20usize, -90..90i32, 0..1000u64), |((m, n), rank, power, seed)| {
        let values = HostMatrix::from_fn(m.min(n), 1, |i, _| rank.saturating_sub(i) as f64 * 2f64.powi(power));
        let spectrum: Vec<_> = values.entries.iter().map(|value| value.re).collect();
        let members = [seed, seed + 1].map(|seed| with_values::<T>(seed, m, n, &spectrum));
        for (name, method) in METHODS {
            for (a, result) in members.iter().zip(decompose::<T>(&in_parts, method, &members, [true; 2])) {
                assert_decomposes::<T>(name, a, &result);
                assert_close::<T>(name, &result.s, &values);
            }
        }
    });
}

fn a_failed_member_is_nan_and_leaves_the_others_alone<T: Scalar>(gpu: &Device) {
    let members: Vec<_> = (0..20).map(|seed| normal::<T>(seed, 3, 3)).collect();
    let mut spoilt = members.clone();
    spoilt[1][(2, 0)] = f64::NAN.into();
    spoilt[17][(0, 2)] = f64::INFINITY.into();
    let hurried = gpu.tuned(|tuning| tuning.jacobi.most_sweeps = 1);
    let is_nan = |result: &Decomposed| result.u.is_all_nan() && result.s.is_all_nan() && result.vt.is_all_nan();
    for (name, method) in METHODS {
        let sound = decompose::<T>(gpu, method, &members, [true; 2]);
        for (index, result) in decompose::<T>(gpu, method, &spoilt, [true; 2]).iter().enumerate() {
            let failed = result.status == Status::NotFinite && is_nan(result);
            assert!(if index % 16 == 1 { failed } else { *result == sound[index] }, "{name}, member {index}");
        }
        let cut_short = &decompose::<T>(&hurried, method, &members, [true; 2])[0];
        assert!(cut_short.status == Status::NotConverged && is_nan(cut_short), "{name}");
    }
}

fn either_side_can_be_left_out<T: Scalar>(gpu: &Device) {
    let a = [normal::<T>(3, 7, 12)];
    for (name, method) in METHODS {
        let both = decompose::<T>(gpu, method, &a, [true; 2]).remove(0);
        for wanted in [[true, false], [false, true]] {
            let one = decompose::<T>(gpu, method, &a, wanted).remove(0);
            assert_close::<T>(name, &one.s, &both.s);
            let (gram, vectors) = match wanted {
                [true, _] => (a[0].times(&a[0].adjoint()), one.u),
                _ => (a[0].adjoint().times(&a[0]), one.vt.adjoint()),
            };
            let weighted = HostMatrix::from_fn(vectors.rows, 7, |i, j| vectors[(i, j)] * one.s[(j, 0)]);
            assert_close::<T>(name, &weighted.times(&weighted.adjoint()), &gram);
        }
    }
}

/// As the columns move apart, each value tends to the distance of its column from the span of the larger ones.
fn graded_columns_keep_their_relative_accuracy<T: Scalar>(gpu: &Device) {
    let (b, step) = (normal::<T>(4, 12, 6), if T::ELEMENT.is_double() { 2f64.powi(-300) } else { 2f64.powi(-40) });
    let grade = |j: usize| step.powi(j as i32 - 3);
    let a = HostMatrix::from_fn(12, 6, |i, j| b[(i, 5 - j)] * grade(5 - j));
    let result = decompose::<T>(gpu, general, &[a], [true; 2]).remove(0);
    let mut rest = b;
    for j in 0..6 {
        let column = rest.block(0..12, j..j + 1);
        let square = column.adjoint().times(&column)[(0, 0)].re;
        assert_small("value", (result.s[(j, 0)].re / grade(j) / square.sqrt() - 1.0).abs() / unit::<T>(12, 6));
        rest = rest.minus(&column.times(&column.adjoint().times(&rest)).map(|entry| entry / square));
    }
}

fn right_vectors_are_recovered_at_any_rank_and_scale<T: Scalar>(gpu: &Device) {
    let gpu = &gpu.tuned(|tuning| tuning.jacobi.most_accumulated_words = 0);
    for (m, n) in [(7, 12), (12, 8)] {
        let (mut names, mut members): (Vec<_>, Vec<_>) = hard::<T>(1, m, n).into_iter().unzip();
        names.push("steep and repeated values");
        members.push(with_values::<T>(2, m, n, &[1.0, 1.0, 1e-3, 1e-6, 1e-6, 1e-12, 0.0, 0.0][..m.min(n)]));
        members.push(HostMatrix::from_fn(m, n, |_, _| f64::NAN));
        let results = decompose::<T>(gpu, fused, &members, [true; 2]);
        for ((name, a), result) in names.iter().zip(&members).zip(&results) {
            assert_decomposes::<T>(name, a, result);
        }
        let failed = &results[names.len()];
        assert!(failed.status == Status::NotFinite && failed.u.is_all_nan() && failed.vt.is_all_nan());
        // The recovered side alone needs the other as workspace.
        let (alone, both) = (decompose::<T>(gpu, fused, &members, [m < n, m > n]), &results[names.len() - 1]);
        assert!(if m < n { alone[names.len() - 1].u == both.u } else { alone[names.len() - 1].vt == both.vt });
    }
}

for_each_scalar!(
    hard_batches_decompose,
    any_rank_and_scale_gives_its_values,
    a_failed_member_is_nan_and_leaves_the_others_alone,
    either_side_can_be_left_out,
    graded_columns_keep_their_relative_accuracy,
    right_vectors_are_recovered_at_any_rank_and_scale,
);

#[test]
fn every_way_to_deal_out_a_matrix_decomposes_it() {
    for gpu in crate::testing::devices() {
        for (m, n) in [(1, 6), (2, 2), (16, 16), (33, 33), (90, 5), (64, 63), (128, 128)] {
            let members: Vec<_> = (0..3).map(|seed| normal::<f32>(seed, m, n)).collect();
            let fits = fused_fits(&HostMatrix::to_batch::<f32>(&members, gpu).raw);
            assert!(fits || m > 16);
            if fits {
                let results = decompose::<f32>(gpu, fused, &members, [true; 2]);
                members.iter().zip(&results).for_each(|(a, result)| assert_decomposes::<f32>("fused", a, result));
            }
        }
    }
}
