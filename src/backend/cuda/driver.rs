//! Owners of the driver's handles, and its result codes as errors.

use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cudarc::driver::sys::{self, CUresult};

use crate::backend::Fence;
use crate::{Error, Result};

/// Calls a function of the driver. The comment before each use says why its arguments are sound.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        // SAFETY: see the place of use. The symbol exists: discovery refuses a driver older than these functions.
        let code = unsafe { cudarc::driver::sys::$function($($argument),*) };
        $crate::backend::cuda::driver::check(stringify!($function), code)
    }};
}
pub(super) use call;

pub(super) fn check(function: &str, code: CUresult) -> Result<()> {
    // Newer drivers return codes that the enum of an older CUDA lacks, so only the number is safe to look at.
    let number = code as u32;
    let reason = || {
        let text = cudarc::driver::DriverError(code).error_string().map(|text| text.to_string_lossy().into_owned());
        format!("{function}: {} (CUDA error {number})", text.as_deref().unwrap_or("unknown error"))
    };
    match number {
        0 => Ok(()),
        2 => Err(Error::out_of_memory(0)),
        // Faults of the hardware or in a kernel, and a watchdog's timeout: they end the context.
        4 | 214 | 220 | 700 | 702 | 709 | 710 | 714..=719 | 999 => Err(Error::DeviceLost { reason: reason() }),
        _ => Err(Error::Driver { reason: reason() }),
    }
}

/// Puts the size into an out-of-memory error.
pub(super) fn needing(bytes: u64, error: Error) -> Error {
    if matches!(error, Error::OutOfMemory { .. }) { Error::out_of_memory(bytes) } else { error }
}

/// A handle of the driver.
pub(super) struct Raw<T>(pub(super) *mut T);

// SAFETY: any thread may use the driver's handles; those that allow one user at a time are kept behind a lock.
unsafe impl<T> Send for Raw<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Raw<T> {}

/// A device's primary context, which CUDA's runtime and other libraries in the process share, or an application's.
pub(super) struct Context {
    raw: Raw<sys::CUctx_st>,
    /// The device whose primary context was retained.
    retained: Option<sys::CUdevice>,
}

/// Gives the thread its former context back when dropped.
pub(super) struct Current(PhantomData<*const ()>);

impl Context {
    pub(super) fn retain(device: sys::CUdevice) -> Result<Arc<Self>> {
        let mut raw = null_mut();
        // SAFETY: the driver checks the device and writes one handle.
        call!(cuDevicePrimaryCtxRetain(&mut raw, device))?;
        Ok(Arc::new(Self { raw: Raw(raw), retained: Some(device) }))
    }

    pub(super) fn device(&self) -> Result<sys::CUdevice> {
        let (_current, mut device) = (self.enter()?, 0);
        // SAFETY: the driver writes one integer.
        call!(cuCtxGetDevice(&mut device)).map(|()| device)
    }

    pub(super) fn enter(&self) -> Result<Current> {
        // SAFETY: the context is alive.
        call!(cuCtxPushCurrent_v2(self.raw.0))?;
        Ok(Current(PhantomData))
    }

    /// Frees something of this context in a `drop`, which has nobody to tell of a failure.
    pub(super) fn release(&self, free: impl FnOnce() -> CUresult) {
        if let Err(error) = self.enter().and_then(|_current| check("freeing a resource", free())) {
            log::debug!("{error}");
        }
    }
}

impl Drop for Current {
    fn drop(&mut self) {
        // SAFETY: this pops what `enter` pushed on this thread.
        let _ = call!(cuCtxPopCurrent_v2(&mut null_mut()));
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let Some(device) = self.retained else { return };
        // SAFETY: everything made in the context holds an `Arc` of it, so nothing of ours is left.
        let _ = call!(cuDevicePrimaryCtxRelease_v2(device));
    }
}

pub(super) struct Stream {
    pub(super) raw: Raw<sys::CUstream_st>,
    pub(super) context: Arc<Context>,
    is_ours: bool,
}

impl Stream {
    pub(super) fn new(context: Arc<Context>) -> Result<Self> {
        let _current = context.enter()?;
        let mut raw = null_mut();
        // SAFETY: the driver writes one handle.
        call!(cuStreamCreate(&mut raw, sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32))?;
        Ok(Self { raw: Raw(raw), context, is_ours: true })
    }

    /// # Safety
    ///
    /// The stream and its context must outlive the result.
    pub(super) unsafe fn borrow(raw: sys::CUstream) -> Result<Self> {
        let mut context = null_mut();
        // SAFETY: the caller vouches for the stream, and the driver writes one handle.
        call!(cuStreamGetCtx(raw, &mut context))?;
        Ok(Self { raw: Raw(raw), context: Arc::new(Context { raw: Raw(context), retained: None }), is_ours: false })
    }

    pub(super) fn wait(&self) -> Result<()> {
        let _current = self.context.enter()?;
        // SAFETY: the stream is alive.
        call!(cuStreamSynchronize(self.raw.0))
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.is_ours {
            // SAFETY: this is the only owner. The driver lets queued work finish.
            self.context.release(|| unsafe { sys::cuStreamDestroy_v2(self.raw.0) });
        }
    }
}

/// A mark in a stream. Its methods need the context to be current.
pub(super) struct Event {
    raw: Raw<sys::CUevent_st>,
    context: Arc<Context>,
}

impl Event {
    pub(super) fn new(context: &Arc<Context>, flags: u32) -> Result<Self> {
        let mut raw = null_mut();
        // SAFETY: the driver writes one handle.
        call!(cuEventCreate(&mut raw, flags))?;
        Ok(Self { raw: Raw(raw), context: Arc::clone(context) })
    }

    /// The end of the stream as it is now. A thread that waits for it sleeps.
    pub(super) fn fence(stream: &Stream) -> Result<Self> {
        use sys::CUevent_flags::{CU_EVENT_BLOCKING_SYNC, CU_EVENT_DISABLE_TIMING};
        let _current = stream.context.enter()?;
        let event = Self::new(&stream.context, CU_EVENT_BLOCKING_SYNC as u32 | CU_EVENT_DISABLE_TIMING as u32)?;
        event.record(stream).map(|()| event)
    }

    pub(super) fn record(&self, stream: &Stream) -> Result<()> {
        // SAFETY: both handles are alive.
        call!(cuEventRecord(self.raw.0, stream.raw.0))
    }

    /// What `stream` gets from now on waits for the place where the event was last recorded.
    pub(super) fn hold_up(&self, stream: &Stream) -> Result<()> {
        // SAFETY: both handles are alive.
        call!(cuStreamWaitEvent(stream.raw.0, self.raw.0, 0))
    }

    /// Returns at once if the event was never recorded.
    pub(super) fn wait(&self) -> Result<()> {
        // SAFETY: the event is alive.
        call!(cuEventSynchronize(self.raw.0))
    }

    fn query(&self) -> Result<bool> {
        // SAFETY: the event is alive.
        let code = unsafe { sys::cuEventQuery(self.raw.0) };
        if code == CUresult::CUDA_ERROR_NOT_READY { Ok(false) } else { check("cuEventQuery", code).map(|()| true) }
    }

    pub(super) fn milliseconds_since(&self, earlier: &Self) -> Result<f32> {
        self.wait()?;
        // SAFETY: both events are alive.
        unsafe { cudarc::driver::result::event::elapsed(earlier.raw.0, self.raw.0) }
            .or_else(|error| check("cuEventElapsedTime", error.0).map(|()| 0.0))
    }
}

impl Fence for Event {
    fn is_reached(&self) -> Result<bool> {
        let _current = self.context.enter()?;
        self.query()
    }

    fn wait(&self, polling: Duration) -> Result<()> {
        let (_current, start) = (self.context.enter()?, Instant::now());
        while start.elapsed() < polling {
            if self.query()? {
                return Ok(());
            }
        }
        self.wait()
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: this is the only owner.
        self.context.release(|| unsafe { sys::cuEventDestroy_v2(self.raw.0) });
    }
}
