//! The backend for Vulkan, Metal, DirectX 12 and WebGPU.
//!
//! It is built once for each release of wgpu, so its files take `wgpu` from their parent, and not from the crates.

mod adapter;
#[cfg(target_family = "wasm")]
mod browser;
mod dispatch;
#[cfg(not(target_family = "wasm"))]
mod metal;
mod pipeline;
mod probe;
#[cfg(not(target_family = "wasm"))]
mod queue;
#[cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
mod sharing;
#[cfg(not(target_family = "wasm"))]
mod signal;
mod subgroups;
#[cfg(test)]
mod tests;
mod transfer;
#[cfg(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd"))]
mod vulkan;
/// wgpu has no Vulkan on the other systems.
#[cfg(not(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd")))]
mod vulkan {
    use super::wgpu;

    pub(super) fn processors_of_adapter(_: &wgpu::Adapter) -> Option<usize> {
        None
    }

    #[cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
    pub(super) fn processors_of_device(_: &wgpu::Device) -> Option<usize> {
        None
    }
}
mod watch;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

#[cfg(all(test, any(feature = "wgpu-30", feature = "wgpu-31")))]
pub(crate) use adapter::open_raw;
pub(crate) use adapter::{adapters, open};
use parking_lot::Mutex;
#[cfg(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd"))]
pub(crate) use {adapter::descriptor_for, dispatch::INVOCATIONS_A_PROCESSOR};

#[cfg(target_family = "wasm")]
use self::browser::{Queue, Signal, Submission};
use self::dispatch::Dispatcher;
use self::transfer::Staging;
use self::watch::Watch;
pub(crate) use self::wgpu::Adapter;
use self::wgpu::BufferUsages;
#[cfg(not(target_family = "wasm"))]
use self::{queue::Queue, queue::Submission, signal::Signal};
#[cfg(not(target_family = "wasm"))]
use super::wgpu_release as release;
#[cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
pub(crate) use super::wgpu_release::in_dialect;
pub(crate) use super::wgpu_release::{naga, wgpu};
use crate::backend::{Backend, DeviceInfo, Download, KernelModule, Launch, Memory, Pipeline};
use crate::{Error, Result};

/// Kernels read the exponent of an f64 through a u64.
pub(crate) const F64_FEATURES: wgpu::Features = wgpu::Features::SHADER_F64.union(wgpu::Features::SHADER_INT64);

pub(crate) const MEMORY_USAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

pub(crate) struct WgpuBackend {
    info: DeviceInfo,
    queue: Arc<Queue>,
    dispatcher: Mutex<Dispatcher>,
    staging: Arc<Staging>,
    watch: Option<Arc<Watch>>,
    #[cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
    shared: Mutex<sharing::SharedAllocations>,
    /// Tells when an application submits its encoder.
    #[cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
    beacon: std::sync::OnceLock<wgpu::Buffer>,
}

impl WgpuBackend {
    /// On a device that nobody else uses.
    pub(crate) async fn owning(info: DeviceInfo, device: wgpu::Device, queue: wgpu::Queue) -> Result<Self> {
        Self::new(info, Queue::owning(device, queue)).await
    }

    /// Whether all its submissions are known to be done.
    #[cfg(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd"))]
    pub(crate) fn is_idle(&self) -> bool {
        self.queue.is_idle()
    }

    /// Runs `submit` while wgpu leaves the queue of a device of our own alone.
    #[cfg(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd"))]
    pub(crate) fn with_queue<R>(&self, submit: impl FnOnce() -> R) -> R {
        self.queue.exclusively(submit)
    }

    async fn new(info: DeviceInfo, queue: Queue) -> Result<Self> {
        let queue = Arc::new(queue);
        let watch = Watch::if_needed(&queue)?;
        let mut backend = Self {
            info,
            dispatcher: Mutex::default(),
            staging: Staging::new(&queue, watch.clone()),
            watch,
            queue,
            #[cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
            shared: Mutex::default(),
            #[cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
            beacon: std::sync::OnceLock::new(),
        };
        let lanes = backend.info.capabilities.lanes;
        if lanes > 1 && !matches!(subgroups::exchange_within(&backend, lanes).await, Ok(true)) {
            log::warn!("not using the subgroups of {}: a trial of {lanes} lanes failed", backend.info);
            backend.info.capabilities.lanes = 1;
        }
        Ok(backend)
    }
}

pub(crate) struct Allocation {
    /// Never reused, unlike an address, so that it can key the bind group cache.
    id: u64,
    pub(crate) buffer: wgpu::Buffer,
    /// Whether the application holds the buffer too.
    is_shared: AtomicBool,
}

impl Allocation {
    pub(crate) fn adopt(buffer: wgpu::Buffer) -> Memory {
        Arc::new(Self { id: next_id(), buffer, is_shared: AtomicBool::new(false) })
    }

    pub(crate) fn of(memory: &Memory) -> Result<&Self> {
        memory.downcast_ref().ok_or(Error::MixedDevices { routine: "wgpu" })
    }

    fn for_use(memory: &Memory, usage: BufferUsages) -> Result<&wgpu::Buffer> {
        let buffer = &Self::of(memory)?.buffer;
        require_usage(buffer, usage).map(|()| buffer)
    }
}

fn require_usage(buffer: &wgpu::Buffer, usage: BufferUsages) -> Result<()> {
    match usage.difference(buffer.usage()).iter_names().next() {
        Some((missing, _)) => Err(Error::invalid("import", format!("the buffer lacks the usage {missing}"))),
        None => Ok(()),
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // Cached bind groups would keep the memory alive otherwise.
        if !*self.is_shared.get_mut() {
            self.buffer.destroy();
        }
    }
}

fn next_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Backend for WgpuBackend {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn allocate(&self, bytes: u64) -> Result<Memory> {
        self.queue.create_buffer(bytes, MEMORY_USAGE).map(Allocation::adopt)
    }

    fn write(&self, memory: &Memory, offset: u64, data: &[u8]) -> Result<()> {
        let target = Allocation::for_use(memory, BufferUsages::COPY_DST)?;
        self.staging.upload(target, offset, data)
    }

    fn read(&self, memory: &Memory, offset: u64, into: &mut [u8]) -> Result<()> {
        let source = Allocation::for_use(memory, BufferUsages::COPY_SRC)?;
        self.staging.download(source, offset, into)
    }

    fn start_read(&self, memory: &Memory, offset: u64, bytes: u64) -> Result<Download> {
        let source = Allocation::for_use(memory, BufferUsages::COPY_SRC)?;
        self.staging.start_download(source, offset, bytes)
    }

    fn start_wait(&self) -> Result<Download> {
        #[cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
        self.forget_dropped_buffers();
        match &self.watch {
            Some(watch) => watch.start_read(&self.queue, |_| ()).map(|(_, check)| check),
            None => Ok(Download::new(Arc::new(Signal::after(&self.queue, self.queue.latest()?)), |_| Ok(()))),
        }
    }

    fn compile(&self, kernel: &KernelModule) -> Result<Pipeline> {
        Ok(Arc::new(pipeline::compile(&self.queue, kernel, self.watch.as_deref())?))
    }

    fn run(&self, launches: &[Launch]) -> Result<()> {
        #[cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
        self.forget_dropped_buffers();
        self.dispatcher.lock().run(self, launches)
    }

    fn submission_gap(&self) -> Duration {
        self.queue.submission_gap
    }
}
