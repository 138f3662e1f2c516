//! `givens_?gesvd`.

use std::ffi::c_int;

use super::{device, guarded};
use crate::array::RawView;
use crate::svd::{SvdOptions, Vectors};
use crate::{Complex, Error, Matrix, Order, Result, Scalar};

pub(super) const ROW_MAJOR: c_int = 101;
const COL_MAJOR: c_int = 102;

fn invalid(problem: String) -> Error {
    Error::invalid("gesvd", problem)
}

/// A caller's matrix: `lines` rows or columns of `length` entries, `stride` apart.
struct Strided<T> {
    start: *mut T,
    lines: usize,
    length: usize,
    stride: usize,
}

impl<T: Scalar> Strided<T> {
    fn new(name: &str, start: *mut T, order: Order, [rows, cols]: [usize; 2], stride: i64) -> Result<Self> {
        let (lines, length) = if order == Order::RowMajor { (rows, cols) } else { (cols, rows) };
        let stride = usize::try_from(stride)
            .ok()
            .filter(|&stride| stride >= length)
            .ok_or_else(|| invalid(format!("ld{name} is {stride}, and must be at least {length}")))?;
        let lines = if length == 0 { 0 } else { lines };
        if lines > 0 && (start.is_null() || !start.is_aligned()) {
            return Err(invalid(format!("{name} is null or misaligned")));
        }
        if lines.saturating_mul(stride) > isize::MAX as usize / size_of::<T>() {
            return Err(invalid(format!(
                "{name} is {rows} x {cols} with a leading dimension of {stride}, which no memory holds"
            )));
        }
        Ok(Self { start, lines, length, stride })
    }

    /// # Safety
    /// The caller's pointer is valid for reading all lines.
    unsafe fn upload(&self, to: &RawView, order: Order) -> Result<()> {
        if self.lines == 0 {
            return Ok(());
        }
        // SAFETY: each range below lies within the lines, and `new` has checked the alignment.
        let entries = |offset, count| unsafe { std::slice::from_raw_parts(self.start.add(offset), count) };
        if self.stride == self.length {
            return to.upload(order, bytemuck::cast_slice(entries(0, self.lines * self.length)));
        }
        let lines: Vec<_> = (0..self.lines).map(|line| entries(line * self.stride, self.length)).collect();
        to.upload(order, bytemuck::cast_slice(&lines.concat()))
    }

    /// # Safety
    /// The caller's pointer is valid for writing all lines.
    unsafe fn store(&self, packed: &[T]) {
        for (line, entries) in packed.chunks_exact(self.length.max(1)).enumerate().take(self.lines) {
            // SAFETY: the line is one of the caller's, and `packed` is memory of our own.
            unsafe { self.start.add(line * self.stride).copy_from_nonoverlapping(entries.as_ptr(), entries.len()) };
        }
    }
}

/// Each matrix comes with its leading dimension.
///
/// # Safety
/// The pointers are as `capi/givens.h` describes them.
pub(super) unsafe fn gesvd<T: Scalar>(
    layout: c_int,
    (m, n): (i64, i64),
    (a, lda): (*const T, i64),
    s: *mut T::Real,
    u: (*mut T, i64),
    vt: (*mut T, i64),
) -> Result<()> {
    let order = match layout {
        ROW_MAJOR => Order::RowMajor,
        COL_MAJOR => Order::ColumnMajor,
        _ => {
            return Err(invalid(format!("layout is {layout}, which is neither GIVENS_ROW_MAJOR nor GIVENS_COL_MAJOR")));
        }
    };
    let (Ok(rows), Ok(cols)) = (usize::try_from(m), usize::try_from(n)) else {
        return Err(invalid(format!("m and n are {m} and {n}, and must not be negative")));
    };
    let k = rows.min(cols);
    let optional = |name, (start, stride): (*mut T, i64), shape| {
        (!start.is_null()).then(|| Strided::new(name, start, order, shape, stride)).transpose()
    };
    let a = Strided::new("a", a.cast_mut(), order, [rows, cols], lda)?;
    let s = Strided::new("s", s, Order::RowMajor, [1, k], m.min(n))?;
    let (u, vt) = (optional("u", u, [rows, k])?, optional("vt", vt, [k, cols])?);

    // Allocating first refuses a size past the device's limit before any of A is read.
    let on_device = RawView::new(&device()?, T::ELEMENT, [1, rows, cols], order)?;
    // SAFETY: the caller promises that A can be read.
    unsafe { a.upload(&on_device, order) }?;
    let wanted = |factor: &Option<_>| if factor.is_some() { Vectors::Thin } else { Vectors::None };
    let svd = Matrix::<T>::from_raw(on_device, None).svd_with(SvdOptions::new().u(wanted(&u)).v(wanted(&vt)))?;

    // All is read before anything is stored, so that a failure leaves the caller's arrays alone.
    let values = svd.s().read()?;
    let mut factors = Vec::new();
    for (target, factor) in [(u, svd.u()), (vt, svd.vt())] {
        if let Some((target, factor)) = target.zip(factor) {
            factors.push((target, factor.checked()?.download::<T>(order)?));
        }
    }
    // SAFETY: the caller promises that s, U and VT can be written.
    unsafe {
        s.store(&values);
        factors.iter().for_each(|(target, entries)| target.store(entries));
    }
    Ok(())
}

macro_rules! export {
    ($name:ident, $scalar:ty) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            layout: c_int,
            m: i64,
            n: i64,
            a: *const $scalar,
            lda: i64,
            s: *mut <$scalar as Scalar>::Real,
            u: *mut $scalar,
            ldu: i64,
            vt: *mut $scalar,
            ldvt: i64,
        ) -> c_int {
            // SAFETY: the header asks of the caller what `gesvd` needs.
            guarded(|| unsafe { gesvd(layout, (m, n), (a, lda), s, (u, ldu), (vt, ldvt)) })
        }
    };
}

export!(givens_sgesvd, f32);
export!(givens_dgesvd, f64);
export!(givens_cgesvd, Complex<f32>);
export!(givens_zgesvd, Complex<f64>);
