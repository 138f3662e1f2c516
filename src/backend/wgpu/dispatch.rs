//! Encoding a list of launches as one compute pass.

use std::num::NonZeroU64;

use rustc_hash::FxHashMap;

use super::pipeline::ComputeKernel;
use super::{Allocation, Queue};
use crate::backend::{ALIGNMENT, Launch};
use crate::{Error, Result};

const MAX_CACHED_BIND_GROUPS: usize = 2048;

/// Holds the parameters of one submission, on devices without immediates.
const PARAMS_BUFFER_BYTES: u64 = 128 << 10;
const MAX_LAUNCHES_A_SUBMISSION: usize = 128;

#[derive(Default)]
pub(super) struct Dispatcher {
    /// By the kernel's id, then the id, offset and size of each binding; by the id alone for a group of parameters.
    bind_groups: FxHashMap<Vec<u64>, wgpu::BindGroup>,
    params_buffer: Option<wgpu::Buffer>,
}

struct Dispatch<'a> {
    launch: &'a Launch,
    kernel: &'a ComputeKernel,
    buffers: wgpu::BindGroup,
    /// With the dynamic offset.
    params: Option<(wgpu::BindGroup, u32)>,
}

impl Dispatcher {
    pub(super) fn run(&mut self, queue: &Queue, launches: &[Launch]) -> Result<()> {
        for launches in launches.chunks(MAX_LAUNCHES_A_SUBMISSION) {
            let mut uniforms = Vec::new();
            let dispatches: Vec<_> =
                launches.iter().map(|launch| self.prepare(queue, launch, &mut uniforms)).collect::<Result<_>>()?;
            queue.submit(|encoder| {
                // The write lands after earlier submissions and before this one, so one buffer serves them all.
                if let Some(buffer) = self.params_buffer.as_ref().filter(|_| !uniforms.is_empty()) {
                    queue.queue.write_buffer(buffer, 0, &uniforms);
                }
                encode(encoder, &dispatches);
            })?;
        }
        Ok(())
    }

    fn prepare<'a>(&mut self, queue: &Queue, launch: &'a Launch, uniforms: &mut Vec<u8>) -> Result<Dispatch<'a>> {
        let kernel: &ComputeKernel = launch.pipeline.downcast_ref().ok_or(Error::MixedDevices { routine: "wgpu" })?;
        let mut key = Vec::with_capacity(1 + 3 * launch.bindings.len());
        key.push(kernel.id);
        let mut ranges = Vec::with_capacity(launch.bindings.len());
        for binding in &launch.bindings {
            let Allocation { id, buffer, .. } = Allocation::of(&binding.memory)?;
            key.extend([*id, binding.offset, binding.bytes]);
            ranges.push(wgpu::BufferBinding { buffer, offset: binding.offset, size: NonZeroU64::new(binding.bytes) });
        }
        let buffers = self.bind_group(queue, key, &kernel.buffers_layout, ranges)?;

        let mut params = None;
        if let Some(layout) = &kernel.params_layout {
            let buffer = self.params_buffer(queue)?;
            let range =
                wgpu::BufferBinding { buffer: &buffer, offset: 0, size: NonZeroU64::new(launch.params.len() as u64) };
            params = Some((self.bind_group(queue, vec![kernel.id], layout, vec![range])?, uniforms.len() as u32));
            uniforms.extend(&launch.params);
            uniforms.resize(uniforms.len().next_multiple_of(ALIGNMENT as usize), 0);
        }
        Ok(Dispatch { launch, kernel, buffers, params })
    }

    fn params_buffer(&mut self, queue: &Queue) -> Result<wgpu::Buffer> {
        if let Some(buffer) = &self.params_buffer {
            return Ok(buffer.clone());
        }
        let buffer =
            queue.create_buffer(PARAMS_BUFFER_BYTES, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST)?;
        Ok(self.params_buffer.insert(buffer).clone())
    }

    fn bind_group(
        &mut self,
        queue: &Queue,
        key: Vec<u64>,
        layout: &wgpu::BindGroupLayout,
        ranges: Vec<wgpu::BufferBinding<'_>>,
    ) -> Result<wgpu::BindGroup> {
        if let Some(group) = self.bind_groups.get(&key) {
            return Ok(group.clone());
        }
        let entries: Vec<_> = (0..)
            .zip(ranges)
            .map(|(binding, range)| wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(range) })
            .collect();
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
        let group = queue.checked(0, || queue.device.create_bind_group(&descriptor))?;
        if self.bind_groups.len() == MAX_CACHED_BIND_GROUPS {
            self.bind_groups.clear();
        }
        self.bind_groups.insert(key, group.clone());
        Ok(group)
    }
}

fn encode(encoder: &mut wgpu::CommandEncoder, dispatches: &[Dispatch<'_>]) {
    let mut pass = encoder.begin_compute_pass(&Default::default());
    for Dispatch { launch, kernel, buffers, params } in dispatches {
        pass.set_pipeline(&kernel.pipeline);
        pass.set_bind_group(0, buffers, &[]);
        match params {
            Some((group, offset)) => pass.set_bind_group(1, group, &[*offset]),
            None => pass.set_immediates(0, &launch.params),
        }
        let [x, y, z] = launch.groups;
        pass.dispatch_workgroups(x, y, z);
    }
}
