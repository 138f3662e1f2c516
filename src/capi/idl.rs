//! What `capi/cuda_svd.pro` calls, in the portable convention of IDL's `CALL_EXTERNAL`.

use std::ffi::{CStr, c_int, c_void};

use super::gesvd::{ROW_MAJOR, gesvd};
use super::{Status, givens_last_error, guarded};
use crate::{Complex, Error, Scalar};

/// IDL's codes for FLOAT, DOUBLE, COMPLEX and DCOMPLEX.
const FLOAT: i64 = 4;
const DOUBLE: i64 = 5;
const COMPLEX: i64 = 6;
const DCOMPLEX: i64 = 9;

/// The arguments, all by reference: four LONG64s (type code, rows, columns, length of the message), A, W, U, VT, and a
/// byte array for the message.
#[unsafe(no_mangle)]
unsafe extern "C" fn givens_idl_gesvd(count: c_int, arguments: *const [*mut c_void; 6]) -> c_int {
    if count != 6 {
        return Status::InvalidArgument as c_int;
    }
    // SAFETY: there are six arguments, and the procedure makes the first of four LONG64s.
    let ([_, arrays @ .., message], [kind, m, n, room]) = unsafe { (*arguments, *(*arguments)[0].cast::<[i64; 4]>()) };
    // SAFETY: the procedure makes the arrays of this type and these sizes.
    let status = guarded(|| unsafe {
        match kind {
            FLOAT => packed_gesvd::<f32>(m, n, arrays),
            DOUBLE => packed_gesvd::<f64>(m, n, arrays),
            COMPLEX => packed_gesvd::<Complex<f32>>(m, n, arrays),
            DCOMPLEX => packed_gesvd::<Complex<f64>>(m, n, arrays),
            _ => Err(Error::invalid("gesvd", format!("IDL's type {kind} is not a floating-point type"))),
        }
    });
    // SAFETY: the message is a live C string, and the byte array has `room` bytes.
    unsafe {
        let text = CStr::from_ptr(givens_last_error()).to_bytes();
        message.cast::<u8>().copy_from_nonoverlapping(text.as_ptr(), text.len().min(room.try_into().unwrap_or(0)));
    }
    status
}

/// # Safety
/// The arrays hold `T` (W its real type) row by row, with no gaps.
unsafe fn packed_gesvd<T: Scalar>(m: i64, n: i64, [a, w, u, vt]: [*mut c_void; 4]) -> crate::Result<()> {
    // SAFETY: with no gaps, each leading dimension is the number of columns.
    unsafe { gesvd::<T>(ROW_MAJOR, (m, n), (a.cast(), n), w.cast(), (u.cast(), m.min(n)), (vt.cast(), n)) }
}
