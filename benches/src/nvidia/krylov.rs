//! Conjugate gradients from cuSPARSE and cuBLAS, with the scalars on the device and no wait inside the loop.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::library::{Handle, call};
use super::{Input, Product, create_object};
use crate::Result;
use crate::number::Dtype;
use crate::timer::Timer;

/// Is given a call that queues one sparse product, and returns the milliseconds of whatever it does with that.
pub type Measure<'a> = &'a dyn Fn(&dyn Fn() -> Result<()>) -> Result<f64>;

const NO_TRANSPOSE: i32 = 0;
const POINTERS_TO_DEVICE: i32 = 1;
/// Room for any scalar.
const SLOT_BYTES: usize = 16;

/// cuBLAS cannot divide, so its users write this kernel. It stores a quotient of reals, and its negative a slot later.
const QUOTIENT: &str = "
.version 6.3
.target sm_50
.address_size 64
.visible .entry quotient(.param .u64 numerator, .param .u64 denominator, .param .u64 result) {
    .reg .u64 %address;
    .reg .REAL %x, %y;
    ld.param.u64 %address, [numerator];
    ld.REAL %x, [%address];
    ld.param.u64 %address, [denominator];
    ld.REAL %y, [%address];
    div.rn.REAL %x, %x, %y;
    neg.REAL %y, %x;
    ld.param.u64 %address, [result];
    st.REAL [%address], %x;
    st.REAL [%address+16], %y;
    ret;
}
\0";

impl Product<'_> {
    /// Times `steps` steps from x = 0, and reads their x into `solution`. `multiply` is this matrix's product.
    ///
    /// For p ← r + β·p, `geam` takes one launch but is slow on a long column, so `scal` and `axpy` are timed too.
    pub fn conjugate_gradients(
        &self,
        timer: Timer,
        multiply: &dyn Fn() -> Result<()>,
        b: Input,
        steps: usize,
        solution: &mut [u8],
    ) -> Result<f64> {
        let (nvidia, t, [n, ..], bytes) = (self.nvidia, b.dtype.letter(), b.sizes()?, b.bytes.len());
        let (driver, (blas, _)) = (&nvidia.driver, nvidia.blas()?);
        // A handle of its own, since the others' scalars are on the host.
        let handle = create_object(blas, "cublasCreate_v2")?;
        let (right, x, r) = (nvidia.upload(b.bytes)?, nvidia.allocate(bytes)?, nvidia.allocate(bytes)?);
        let (p, q) = (self.x.address, self.y.address);
        let mut slots = [[0_u64; 2]; 8];
        slots[0] = b.dtype.constant(1.0).0;
        let scalars = nvidia.upload(bytemuck::cast_slice(&slots))?;
        let [one, curvature, alpha, minus_alpha, beta, _, even_rho, odd_rho] =
            std::array::from_fn(|slot| scalars.address + (slot * SLOT_BYTES) as u64);

        let source = QUOTIENT.replace("REAL", if b.dtype.real() == Dtype::F32 { "f32" } else { "f64" });
        let (mut module, mut kernel): (Handle, Handle) = (null_mut(), null_mut());
        // SAFETY: the arguments are those of cuda.h and cublas_api.h, and both strings end in a zero.
        unsafe {
            call!(blas, "cublasSetPointerMode_v2", handle, POINTERS_TO_DEVICE)?;
            call!(driver, "cuModuleLoadData", &raw mut module, source.as_ptr())?;
            call!(driver, "cuModuleGetFunction", &raw mut kernel, module, c"quotient".as_ptr())?;
        }
        let dot = blas.function(format!("cublas{t}dot{}_v2", if b.dtype.is_complex() { "c" } else { "" }))?;
        let (axpy, geam) = (blas.function(format!("cublas{t}axpy_v2"))?, blas.function(format!("cublas{t}geam"))?);
        let scal = blas.function(format!("cublas{t}scal_v2"))?;
        let (copy, clear) = (driver.function("cuMemcpyDtoD_v2".into())?, driver.function("cuMemsetD8_v2".into())?);
        let launch = driver.function("cuLaunchKernel".into())?;

        let divide = |mut addresses: [u64; 3]| {
            let mut arguments = addresses.each_mut().map(|address| std::ptr::from_mut(address).cast::<c_void>());
            let (stream, extra): (Handle, *mut Handle) = (null_mut(), null_mut());
            // SAFETY: the arguments are those of cuda.h, and the kernel takes three addresses.
            unsafe {
                call!(launch => kernel, 1_u32, 1_u32, 1_u32, 1_u32, 1_u32, 1_u32, 0_u32, stream, arguments.as_mut_ptr(), extra)
            }
        };
        // SAFETY: the arguments are those of cuda.h and cublas_api.h, and each vector has n entries.
        let solve = |takes_geam| unsafe {
            call!(clear => x.address, 0_u8, bytes)?;
            call!(copy => r.address, right.address, bytes)?;
            call!(copy => p, right.address, bytes)?;
            call!(dot => handle, n, r.address, 1_i32, r.address, 1_i32, even_rho)?;
            [[even_rho, odd_rho], [odd_rho, even_rho]].into_iter().cycle().take(steps).try_for_each(
                |[rho, next_rho]| {
                    multiply()?;
                    call!(dot => handle, n, p, 1_i32, q, 1_i32, curvature)?;
                    divide([rho, curvature, alpha])?;
                    call!(axpy => handle, n, alpha, p, 1_i32, x.address, 1_i32)?;
                    call!(axpy => handle, n, minus_alpha, q, 1_i32, r.address, 1_i32)?;
                    call!(dot => handle, n, r.address, 1_i32, r.address, 1_i32, next_rho)?;
                    divide([next_rho, rho, beta])?;
                    if takes_geam {
                        return call!(geam => handle, NO_TRANSPOSE, NO_TRANSPOSE, n, 1_i32, one, r.address, n, beta, p, n, p, n);
                    }
                    call!(scal => handle, n, beta, p, 1_i32)?;
                    call!(axpy => handle, n, one, r.address, 1_i32, p, 1_i32)
                },
            )
        };
        let ms = timer.time(|| solve(true))?.0.min(timer.already_warm().time(|| solve(false))?.0);
        x.read(solution).map(|()| ms)
    }
}
