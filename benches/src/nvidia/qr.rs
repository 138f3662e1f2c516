//! cuSOLVER's QR.

use super::library::call;
use super::{Buffer, Input, Nvidia, create_object};
use crate::Result;
use crate::timer::Timer;

impl Nvidia {
    pub fn geqrf(&self, timer: Timer, a: Input) -> Result<f64> {
        let mut qr = Householder::new(self, a, 0)?;
        self.time_overwriting(timer, a.bytes, &mut |a| qr.factor(a))
    }

    /// Forming the thin Q of a finished factorization.
    pub fn orgqr(&self, timer: Timer, a: Input) -> Result<f64> {
        let mut qr = Householder::new(self, a, a.shape.rank())?;
        let (packed, mut bytes) = (self.upload(a.bytes)?, vec![0; a.bytes.len()]);
        qr.factor(packed.address)?;
        packed.read(&mut bytes)?;
        self.time_overwriting(timer, &bytes, &mut |a| qr.form_q(a))
    }

    /// The factorization, and then the full Q in its place.
    pub fn geqrf_and_orgqr(&self, timer: Timer, a: Input) -> Result<f64> {
        let mut qr = Householder::new(self, a, a.shape.rows)?;
        let mut bytes = a.bytes.to_vec();
        bytes.resize(bytes.len().max(a.shape.rows.pow(2) * a.dtype.bytes()), 0);
        self.time_overwriting(timer, &bytes, &mut |a| qr.factor(a).and_then(|()| qr.form_q(a)))
    }
}

/// The workspace of one factorization.
struct Householder<'a> {
    nvidia: &'a Nvidia,
    input: Input<'a>,
    settings: super::Handle,
    tau: Buffer<'a>,
    info: Buffer<'a>,
    work: Buffer<'a>,
    host_work: Vec<u8>,
    q_columns: i32,
    form_name: String,
}

impl<'a> Householder<'a> {
    fn new(nvidia: &'a Nvidia, input: Input<'a>, q_columns: usize) -> Result<Self> {
        let ((solver, handle), dtype, [m, n, _]) = (nvidia.solver()?, input.dtype, input.sizes()?);
        let settings = create_object(solver, "cusolverDnCreateParams")?;
        let form_name = format!("cusolverDn{}{}", dtype.letter(), if dtype.is_complex() { "ungqr" } else { "orgqr" });
        let (q_columns, code) = (i32::try_from(q_columns)?, dtype.code());
        let (mut bytes, mut host_bytes, mut form_len) = (0_usize, 0_usize, 0_i32);
        // SAFETY: the arguments are those of cusolverDn.h; size queries do not touch the matrices.
        unsafe {
            call! { solver, "cusolverDnXgeqrf_bufferSize", handle, settings, i64::from(m), i64::from(n), code, 0_u64,
            i64::from(m), code, 0_u64, code, &raw mut bytes, &raw mut host_bytes }?;
            if q_columns > 0 {
                call!(
                    solver,
                    "{form_name}_bufferSize",
                    handle,
                    m,
                    q_columns,
                    m.min(n),
                    0_u64,
                    m,
                    0_u64,
                    &raw mut form_len
                )?;
            }
        }
        let work = nvidia.allocate(bytes.max(form_len as usize * dtype.bytes()))?;
        let (tau, info) = (nvidia.allocate(input.shape.rank() * dtype.bytes())?, nvidia.allocate(4)?);
        Ok(Self { nvidia, input, settings, tau, info, work, host_work: vec![0; host_bytes], q_columns, form_name })
    }

    fn factor(&mut self, a: u64) -> Result<()> {
        let ((solver, handle), code) = (self.nvidia.solver()?, self.input.dtype.code());
        let [m, n, _] = self.input.sizes()?.map(i64::from);
        // SAFETY: the arguments are those of cusolverDn.h, and the workspaces have the sizes that it asked for.
        unsafe {
            call! { solver, "cusolverDnXgeqrf", handle, self.settings, m, n, code, a, m, code, self.tau.address, code,
            self.work.address, self.work.bytes, self.host_work.as_mut_ptr(), self.host_work.len(), self.info.address }
        }
    }

    fn form_q(&self, a: u64) -> Result<()> {
        let ((solver, handle), [m, n, _], name) = (self.nvidia.solver()?, self.input.sizes()?, &self.form_name);
        let work_len = i32::try_from(self.work.bytes / self.input.dtype.bytes())?;
        // SAFETY: the arguments are those of cusolverDn.h, and `a` has room for the columns of Q.
        unsafe {
            call! { solver, "{name}", handle, m, self.q_columns, m.min(n), a, m, self.tau.address, self.work.address,
            work_len, self.info.address }
        }
    }
}
