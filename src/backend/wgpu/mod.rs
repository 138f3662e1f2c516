//! The backend for Vulkan, Metal and DirectX 12.

mod adapter;
mod dispatch;
mod pipeline;
mod queue;
mod transfer;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) use adapter::{adapters, open};
use parking_lot::Mutex;

use self::dispatch::Dispatcher;
use self::queue::Queue;
use self::transfer::Staging;
use super::{Backend, DeviceInfo, Download, KernelModule, Launch, Memory, Pipeline};
use crate::{Error, Result};

pub(crate) struct WgpuBackend {
    info: DeviceInfo,
    queue: Arc<Queue>,
    dispatcher: Mutex<Dispatcher>,
    staging: Mutex<Staging>,
}

impl WgpuBackend {
    fn new(info: DeviceInfo, queue: Queue) -> Self {
        Self { info, queue: Arc::new(queue), dispatcher: Mutex::default(), staging: Mutex::default() }
    }
}

struct Allocation {
    /// Never reused, unlike an address, so that it can key the bind group cache.
    id: u64,
    buffer: wgpu::Buffer,
}

impl Allocation {
    fn of(memory: &Memory) -> Result<&Self> {
        memory.downcast_ref().ok_or(Error::MixedDevices { routine: "wgpu" })
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // Cached bind groups would keep the memory alive otherwise.
        self.buffer.destroy();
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
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
        Ok(Arc::new(Allocation { id: next_id(), buffer: self.queue.create_buffer(bytes, usage)? }))
    }

    fn write(&self, memory: &Memory, offset: u64, data: &[u8]) -> Result<()> {
        self.staging.lock().upload(&self.queue, &Allocation::of(memory)?.buffer, offset, data)
    }

    fn read(&self, memory: &Memory, offset: u64, into: &mut [u8]) -> Result<()> {
        self.staging.lock().download(&self.queue, &Allocation::of(memory)?.buffer, offset, into)
    }

    fn start_read(&self, memory: &Memory, offset: u64, bytes: u64) -> Result<Box<dyn Download>> {
        transfer::start_download(&self.queue, &Allocation::of(memory)?.buffer, offset, bytes)
    }

    fn compile(&self, kernel: &KernelModule) -> Result<Pipeline> {
        Ok(Arc::new(pipeline::compile(&self.queue, kernel)?))
    }

    fn run(&self, launches: &[Launch]) -> Result<()> {
        self.dispatcher.lock().run(&self.queue, launches)
    }

    fn wait(&self) -> Result<()> {
        self.queue.wait(None)
    }
}
