//! LAPACK's test ratios. They divide by min(m, n) + √max(m, n), since the longer side would let a tall matrix pass
//! with no correct digit.

use super::HostMatrix;
use crate::Scalar;

const THRESHOLD: f64 = 30.0;

/// The error that one unit of a ratio stands for.
pub(crate) fn unit<T: Scalar>(rows: usize, cols: usize) -> f64 {
    T::ELEMENT.epsilon() * (rows.min(cols) as f64 + (rows.max(cols).max(1) as f64).sqrt())
}

#[track_caller]
pub(crate) fn assert_small(what: &str, ratio: f64) {
    assert!(ratio < THRESHOLD, "{what}: the ratio is {ratio:.3e}, and the limit {THRESHOLD}");
}

/// A power of two near the largest entry, which keeps the checks themselves from overflowing.
pub(crate) fn scale_of(a: &HostMatrix) -> f64 {
    let largest = a.entries.iter().map(|entry| entry.re.abs().max(entry.im.abs())).fold(f64::MIN_POSITIVE, f64::max);
    largest.log2().floor().exp2()
}

/// The columns of `q` are orthonormal.
#[track_caller]
pub(crate) fn assert_orthonormal<T: Scalar>(what: &str, q: &HostMatrix) {
    let error = q.adjoint().times(q).minus(&HostMatrix::identity(q.cols, q.cols)).norm1();
    assert_small(&format!("{what}, orthogonality"), error / unit::<T>(q.rows, q.cols));
}

/// `got` equals `want`, relative to the norm of `want`.
#[track_caller]
pub(crate) fn assert_close<T: Scalar>(what: &str, got: &HostMatrix, want: &HostMatrix) {
    let scale = scale_of(want);
    let (got, want) = (got.map(|entry| entry / scale), want.map(|entry| entry / scale));
    assert_small(what, got.minus(&want).norm1() / want.norm1().max(1e-300) / unit::<T>(want.rows, want.cols));
}
