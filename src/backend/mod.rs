//! What the algorithms need from a GPU API. Nothing here knows any linear algebra.
//!
//! A backend is one queue: writes, launches and reads take effect in the order of the calls.

#[cfg(feature = "cuda-cudarc-019")]
pub(crate) mod cuda;
mod download;
#[cfg(debug_assertions)]
pub(crate) mod dropping;
mod fork;
#[cfg(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd"))]
pub(crate) mod vulkan;
#[cfg_attr(
    all(feature = "wgpu-30", not(feature = "wgpu-31")),
    allow(dead_code, unused_imports, reason = "only the older wgpu is shared")
)]
#[cfg_attr(feature = "wgpu-30", allow(clippy::duplicate_mod, reason = "`wgpu_30` includes it again"))]
pub(crate) mod wgpu;
#[cfg(feature = "wgpu-30")]
pub(crate) mod wgpu_30;
mod wgpu_release;
#[cfg(any(feature = "wgpu-30", target_family = "wasm"))]
mod wgsl;

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use download::{Alarm, Download, Fence, all_reached};
pub(crate) use fork::{Branch, Span};

use crate::hardware::DeviceInfo;
use crate::{Error, Result};

/// In a browser the device answers only once the caller has returned to the event loop.
pub(crate) const CAN_BLOCK: bool = !cfg!(target_family = "wasm");

pub(crate) fn cannot_block() -> Error {
    Error::Unsupported { device: "a browser".into(), feature: "calls that block: await the `_async` form".into() }
}

/// Runs a future on this thread, where that can be done.
pub(crate) fn block_on<R>(future: impl Future<Output = R>) -> Result<R> {
    if CAN_BLOCK { Ok(pollster::block_on(future)) } else { Err(cannot_block()) }
}

/// NVIDIA's drivers crash when several threads create instances or devices at once, with whichever release of wgpu. On
/// native targets wgpu does that work before it returns its future, so the lock need not be held while that is awaited.
static OPENING: parking_lot::Mutex<()> = parking_lot::Mutex::new(());

/// Allocation sizes and the starts of bindings are multiples of this many bytes.
pub(crate) const ALIGNMENT: u64 = 256;

/// The most storage buffers that a kernel binds, which is what WebGPU promises.
pub(crate) const MAX_BUFFERS: usize = 8;

pub(crate) trait Backend: Any + Send + Sync {
    fn info(&self) -> &DeviceInfo;

    /// Memory with unspecified contents. Dropping the last handle frees it once the work submitted so far is done.
    fn allocate(&self, bytes: u64) -> Result<Memory>;

    /// Returns once `data` may be reused. Offset and length are multiples of 4, here and in reads.
    fn write(&self, memory: &Memory, offset: u64, data: &[u8]) -> Result<()>;

    /// Starts a read, and does not block.
    fn start_read(&self, memory: &Memory, offset: u64, bytes: u64) -> Result<Download>;

    /// Starts a wait for all the work submitted so far, and does not block.
    fn start_wait(&self) -> Result<Download>;

    /// A read that blocks. A backend may take a large one in pieces, so that it needs little staging memory.
    fn read(&self, memory: &Memory, offset: u64, into: &mut [u8]) -> Result<()> {
        self.start_read(memory, offset, into.len() as u64)?.finish(into)
    }

    fn compile(&self, kernel: &KernelModule) -> Result<Pipeline>;

    /// Submits the launches; each sees the writes of those before it, but for the other [`Branch`] of its fork. May block to bound the work in flight.
    fn run(&self, launches: &[Launch]) -> Result<()>;

    /// How long after a submission the next calls should be held back, to share one.
    fn submission_gap(&self) -> Duration {
        Duration::ZERO
    }

    /// The backend whose memory this one works on, if that is another.
    #[allow(dead_code, reason = "only the features for sharing a device ask")]
    fn underlying(&self) -> Option<&dyn Backend> {
        None
    }
}

/// A backend's own allocation type, which it gets back by downcasting.
pub(crate) type Memory = Arc<dyn Any + Send + Sync>;

/// A backend's own compiled kernel type, which it gets back by downcasting.
pub(crate) type Pipeline = Arc<dyn Any + Send + Sync>;

/// A validated shader with one compute entry point.
///
/// Its storage buffers are bindings `0..n` of group 0. Its parameters are one struct named `params`: an immediate if
/// the device allows one of that size, else the uniform at binding 0 of group 1.
#[cfg_attr(test, derive(Clone))]
pub(crate) struct KernelModule {
    /// The shader's path, such as `blas/gemm`.
    pub(crate) name: &'static str,
    pub(crate) module: naga::Module,
    #[cfg_attr(
        not(any(test, feature = "cuda-cudarc-019", feature = "wgpu-30", target_family = "wasm")),
        allow(dead_code, reason = "wgpu validates for itself")
    )]
    pub(crate) info: naga::valid::ModuleInfo,
    /// For each binding, whether it is `read_write`.
    pub(crate) writable: Vec<bool>,
    pub(crate) params_bytes: u32,
    pub(crate) params_are_immediate: bool,
}

/// A backend gets only launches whose pipeline is compiled.
pub(crate) struct Launch<P = Pipeline> {
    pub(crate) pipeline: P,
    /// In the order of their binding numbers. Memory bound as writable is never bound read-only in the same launch.
    pub(crate) bindings: Vec<Binding>,
    /// The `params` struct, in WGSL's layout.
    pub(crate) params: Vec<u8>,
    /// No count is 0.
    pub(crate) groups: [u32; 3],
    pub(crate) branch: Option<Branch>,
}

/// Work that is recorded for an application to submit.
#[cfg_attr(
    not(any(feature = "wgpu-30", feature = "wgpu-31")),
    allow(dead_code, reason = "only an application's encoder reads the steps")
)]
pub(crate) enum Step<P = Pipeline> {
    Run(Vec<Launch<P>>),
    Write { memory: Memory, offset: u64, data: Vec<u8> },
}

/// A range of an allocation.
#[derive(Clone)]
pub(crate) struct Binding {
    pub(crate) memory: Memory,
    pub(crate) offset: u64,
    pub(crate) bytes: u64,
}
