//! Encoding a list of launches as one compute pass.

use std::num::NonZeroU64;

use rustc_hash::FxHashMap;

use super::pipeline::ComputeKernel;
use super::watch::Transfer;
use super::{Allocation, Queue, Watch, WgpuBackend, wgpu};
use crate::backend::{ALIGNMENT, Launch};
use crate::{Error, Result};

const MAX_CACHED_BIND_GROUPS: usize = 2048;

/// Holds the parameters of one submission, on devices without immediates.
const PARAMS_BUFFER_BYTES: u64 = 128 << 10;
const MAX_LAUNCHES_A_SUBMISSION: usize = 128;

/// Watchdogs time whole submissions, so one ends early once it has started this many invocations on each processor.
pub(crate) const INVOCATIONS_A_PROCESSOR: u64 = 1 << 17;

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
    pub(super) fn run(&mut self, backend: &WgpuBackend, mut launches: &[Launch]) -> Result<()> {
        let (queue, watch) = (&*backend.queue, backend.watch.as_deref());
        let invocations = INVOCATIONS_A_PROCESSOR * backend.info.hardware.processors as u64;
        while !launches.is_empty() {
            let (dispatches, uniforms) = self.prepare_some(queue, &mut launches, invocations)?;
            let record = |encoder: &mut _| self.encode(queue, encoder, &dispatches, &uniforms, watch);
            match watch {
                Some(watch) => watch.submit(queue, !uniforms.is_empty(), record).map(drop),
                None => queue.submit(record).map(drop),
            }?;
        }
        Ok(())
    }

    /// Drops the bind groups that hold one of these allocations.
    #[cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
    pub(super) fn forget(&mut self, allocations: &[u64]) {
        self.bind_groups.retain(|key, _| !key.iter().skip(1).step_by(3).any(|id| allocations.contains(id)));
    }

    /// Takes one submission's worth off the front of `launches`, and returns it with its uniform parameters.
    fn prepare_some<'a>(
        &mut self,
        queue: &Queue,
        launches: &mut &'a [Launch],
        mut invocations: u64,
    ) -> Result<(Vec<Dispatch<'a>>, Vec<u8>)> {
        let (mut dispatches, mut uniforms) = (Vec::new(), Vec::new());
        while invocations > 0
            && dispatches.len() < MAX_LAUNCHES_A_SUBMISSION
            && let Some(launch) = launches.split_off_first()
        {
            let dispatch = self.prepare(queue, launch, &mut uniforms)?;
            invocations = invocations.saturating_sub(
                launch.groups.iter().fold(dispatch.kernel.threads, |all, &groups| all * u64::from(groups)),
            );
            dispatches.push(dispatch);
        }
        Ok((dispatches, uniforms))
    }

    fn encode(
        &self,
        queue: &Queue,
        encoder: &mut wgpu::CommandEncoder,
        dispatches: &[Dispatch<'_>],
        uniforms: &[u8],
        watch: Option<&Watch>,
    ) {
        // The write lands after earlier submissions and before the next, so one buffer serves them all.
        if let Some(buffer) = self.params_buffer.as_ref().filter(|_| !uniforms.is_empty()) {
            queue.queue.write_buffer(buffer, 0, uniforms);
            watch.inspect(|watch| watch.confirm(queue, encoder, Transfer::Write));
        }
        let mut pass = encoder.begin_compute_pass(&Default::default());
        dispatches.iter().for_each(|dispatch| dispatch.encode(&mut pass));
        watch.inspect(|watch| watch.count(&mut pass));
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
        ranges.extend(kernel.watch_words.as_ref().map(wgpu::Buffer::as_entire_buffer_binding));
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

impl Dispatch<'_> {
    fn encode(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(&self.kernel.pipeline);
        pass.set_bind_group(0, &self.buffers, &[]);
        match &self.params {
            Some((group, offset)) => pass.set_bind_group(1, group, &[*offset]),
            None if self.launch.params.is_empty() => {}
            None => pass.set_immediates(0, &self.launch.params),
        }
        let [x, y, z] = self.launch.groups;
        pass.dispatch_workgroups(x, y, z);
    }
}

/// Encodes for a submission at an unknown time, so each pass gets a parameter buffer of its own. The passes are as long
/// as they can be, since Metal loses the device if too many wait.
#[cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
pub(super) fn encode_apart(queue: &Queue, encoder: &mut wgpu::CommandEncoder, mut launches: &[Launch]) -> Result<()> {
    while !launches.is_empty() {
        let mut dispatcher = Dispatcher::default();
        let (dispatches, uniforms) = dispatcher.prepare_some(queue, &mut launches, u64::MAX)?;
        queue.checked(0, || dispatcher.encode(queue, encoder, &dispatches, &uniforms, None))?;
    }
    Ok(())
}
