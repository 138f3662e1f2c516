//! Launches that go straight to Vulkan, on a wgpu device of our own. Transfers stay with wgpu.
//!
//! wgpu puts a barrier for all shader stages between any two launches, checks every access to a buffer, and chains its
//! submissions by semaphores. Here a barrier names the compute stage alone, and the branches of a fork have none between
//! them. A device that lacks what this needs, or that an application shares with us, gets the wgpu backend alone.

mod commands;
mod memory;
mod open;
mod pipeline;
#[cfg(test)]
mod tests;
mod timeline;

use std::sync::Arc;
use std::time::Duration;

use ash::vk;
pub(crate) use open::open;

use self::memory::Buffers;
use self::pipeline::Kernel;
use self::timeline::Timeline;
use super::wgpu::WgpuBackend;
use super::{Backend, DeviceInfo, Download, KernelModule, Launch, Memory, Pipeline};
use crate::{Error, Result};

pub(crate) struct VulkanBackend {
    /// It comes first so that it waits for its work before anything else is dropped.
    timeline: Arc<Timeline>,
    context: Arc<Context>,
    buffers: Buffers,
    plain: WgpuBackend,
}

/// The raw handles of a wgpu device.
struct Context {
    device: ash::Device,
    push_descriptors: ash::khr::push_descriptor::Device,
    /// Whether a pipeline can be told to leave out the checks of its buffer accesses.
    can_skip_checks: bool,
    /// Keeps the handles alive.
    owner: wgpu::Device,
}

fn error_of(code: vk::Result) -> Error {
    match code {
        vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => Error::out_of_memory(0),
        vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost { reason: code.to_string() },
        _ => Error::Driver { reason: code.to_string() },
    }
}

impl Backend for VulkanBackend {
    fn info(&self) -> &DeviceInfo {
        self.plain.info()
    }

    fn allocate(&self, bytes: u64) -> Result<Memory> {
        self.timeline.release_finished()?;
        self.buffers.allocate(&self.context, bytes)
    }

    fn write(&self, memory: &Memory, offset: u64, data: &[u8]) -> Result<()> {
        self.plain.write(memory, offset, data)
    }

    fn read(&self, memory: &Memory, offset: u64, into: &mut [u8]) -> Result<()> {
        self.plain.read(memory, offset, into)
    }

    fn start_read(&self, memory: &Memory, offset: u64, bytes: u64) -> Result<Download> {
        self.plain.start_read(memory, offset, bytes)
    }

    fn start_wait(&self) -> Result<Download> {
        let transfers = (!self.plain.is_idle()).then(|| self.plain.start_wait()).transpose()?;
        let fence = self.timeline.fence(transfers.as_ref().map(|transfers| Arc::clone(&transfers.fence)));
        Ok(Download::new(fence, |nothing| transfers.map_or(Ok(()), |transfers| transfers.finish(nothing))))
    }

    fn compile(&self, kernel: &KernelModule) -> Result<Pipeline> {
        if kernel.params_are_immediate {
            Ok(Arc::new(Kernel::compile(&self.context, kernel)?))
        } else {
            self.plain.compile(kernel)
        }
    }

    fn run(&self, launches: &[Launch]) -> Result<()> {
        let is_ours = |launch: &Launch| launch.pipeline.is::<Kernel>();
        launches.chunk_by(|one, next| is_ours(one) == is_ours(next)).try_for_each(|launches| {
            if is_ours(&launches[0]) { commands::submit(self, launches) } else { self.plain.run(launches) }
        })
    }

    fn submission_gap(&self) -> Duration {
        self.plain.submission_gap()
    }

    fn underlying(&self) -> Option<&dyn Backend> {
        Some(&self.plain)
    }
}
