//! Buffers that wgpu can copy to and from, but does not own.
//!
//! wgpu knows nothing of our launches. It would clear a buffer of its own at the first read, and free it while they run.

use std::sync::{Arc, Weak};

use ash::vk;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use wgpu::hal::api::Vulkan;
use wgpu::hal::{self, Device as _};

use super::Context;
use crate::backend::Memory;
use crate::backend::wgpu::{Allocation, MEMORY_USAGE};
use crate::{Error, Result};

/// It lives while wgpu's buffer or a submission of ours holds it.
pub(super) struct Storage {
    pub(super) raw: vk::Buffer,
    /// `None` only in `drop`.
    buffer: Option<hal::vulkan::Buffer>,
    context: Arc<Context>,
}

#[derive(Default)]
pub(super) struct Buffers(Mutex<FxHashMap<vk::Buffer, Weak<Storage>>>);

impl Buffers {
    pub(super) fn allocate(&self, context: &Arc<Context>, size: u64) -> Result<Memory> {
        use wgpu::BufferUses as Uses;
        let usage = Uses::STORAGE_READ_ONLY | Uses::STORAGE_READ_WRITE | Uses::COPY_SRC | Uses::COPY_DST;
        let descriptor = hal::BufferDescriptor { label: None, size, usage, memory_flags: hal::MemoryFlags::empty() };
        // SAFETY: the pool asks for sizes that are positive and within the limits. The storage frees the buffer.
        let created = unsafe { context.owner.as_hal::<Vulkan>().map(|device| device.create_buffer(&descriptor)) };
        let buffer = match created.unwrap_or(Err(hal::DeviceError::Lost)) {
            Ok((buffer, _)) => buffer,
            Err(hal::DeviceError::OutOfMemory) => return Err(Error::out_of_memory(size)),
            Err(error) => return Err(Error::DeviceLost { reason: error.to_string() }),
        };
        // SAFETY: only the storage destroys the handle.
        let raw = unsafe { buffer.raw_handle() };
        let storage = Arc::new(Storage { raw, buffer: Some(buffer), context: Arc::clone(context) });
        let mut known = self.0.lock();
        if known.len() == known.capacity() {
            known.retain(|_, storage| storage.strong_count() > 0);
        }
        known.insert(raw, Arc::downgrade(&storage));
        drop(known);
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage: MEMORY_USAGE, mapped_at_creation: false };
        // SAFETY: the callback keeps the handle alive, which has this size and these usages. The contents of new memory
        // are unspecified, and any bits are valid entries.
        Ok(Allocation::adopt(unsafe {
            let borrowed = hal::vulkan::Buffer::from_raw_externally_owned(raw, Box::new(move || drop(storage)));
            context.owner.create_buffer_from_hal::<Vulkan>(borrowed, &descriptor)
        }))
    }

    /// Fails for a buffer of another device, or one that the application has destroyed.
    pub(super) fn storage_of(&self, memory: &Memory) -> Result<Arc<Storage>> {
        // SAFETY: the handle serves only as a key.
        let raw = unsafe { Allocation::of(memory)?.buffer.as_hal::<Vulkan>().map(|buffer| buffer.raw_handle()) };
        raw.and_then(|raw| self.0.lock().get(&raw)?.upgrade()).ok_or(Error::MixedDevices { routine: "wgpu" })
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        // SAFETY: this device made the buffer, and no work that uses it is left.
        unsafe {
            if let Some((device, buffer)) = self.context.owner.as_hal::<Vulkan>().zip(self.buffer.take()) {
                device.destroy_buffer(buffer);
            }
        }
    }
}
