//! Recording a list of launches as dispatches and barriers.
//!
//! A barrier holds up the whole queue. So the background of a fork is dealt out in ranges of workgroups, each of which
//! runs beside one deep urgent launch, and what is left of it runs afterwards.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use super::VulkanBackend;
use super::pipeline::Kernel;
use crate::backend::fork::stretches;
use crate::backend::wgpu::INVOCATIONS_A_PROCESSOR;
use crate::backend::{Backend, Launch, MAX_BUFFERS, Memory, Span};
use crate::{Error, Result};

/// The workgroups of a product that a processor runs at a time.
const RESIDENT_GROUPS: u32 = 2;

/// In one submission, or in several if a watchdog might find that too long.
pub(super) fn submit(backend: &VulkanBackend, mut launches: &[Launch]) -> Result<()> {
    let most_invocations = INVOCATIONS_A_PROCESSOR * backend.info().hardware.processors as u64;
    while !launches.is_empty() {
        backend.timeline.submit(&backend.plain, |commands| {
            let mut recorder = Recorder::new(backend, commands);
            for (urgent, background) in stretches(launches, |launch| launch.branch) {
                if !background.is_empty() && recorder.invocations < most_invocations {
                    recorder.fork(urgent, background)?;
                    launches = &launches[urgent.len() + background.len()..];
                    continue;
                }
                for launch in urgent {
                    if recorder.invocations >= most_invocations {
                        return Ok(recorder.finish());
                    }
                    recorder.chain(launch)?;
                    launches = &launches[1..];
                }
            }
            Ok(recorder.finish())
        })?;
    }
    Ok(())
}

struct Recorder<'a> {
    backend: &'a VulkanBackend,
    commands: vk::CommandBuffer,
    /// By the address of the memory.
    buffers: FxHashMap<usize, vk::Buffer>,
    used: Vec<Memory>,
    pipeline: vk::Pipeline,
    invocations: u64,
}

impl<'a> Recorder<'a> {
    fn new(backend: &'a VulkanBackend, commands: vk::CommandBuffer) -> Self {
        let (buffers, used, pipeline, invocations) = Default::default();
        Self { backend, commands, buffers, used, pipeline, invocations }
    }

    fn chain(&mut self, launch: &Launch) -> Result<()> {
        self.before_launches();
        self.dispatch(launch, 0..launch.groups[longest_axis(launch)])
    }

    /// Each deep urgent launch gets as much of a wide one as can start at once beside it. More would hold up the next.
    /// The background's other launches go whole, beside whichever comes.
    fn fork(&mut self, urgent: &[Launch], mut background: &[Launch]) -> Result<()> {
        let processors = self.backend.info().hardware.processors as u32;
        let mut start = 0;
        for launch in urgent {
            self.chain(launch)?;
            let Some(next) = background.first() else { continue };
            let len = next.groups[longest_axis(next)];
            let end = if span_of(next) != Span::Wide {
                len
            } else if span_of(launch) == Span::Deep && groups_of(launch) <= processors / 2 {
                let room = RESIDENT_GROUPS * (processors - groups_of(launch));
                len.min(start + (room / (groups_of(next) / len)).max(1))
            } else {
                continue;
            };
            self.dispatch(next, start..end)?;
            (background, start) = if end == len { (&background[1..], 0) } else { (background, end) };
        }
        for launch in background {
            self.before_launches();
            self.dispatch(launch, std::mem::take(&mut start)..launch.groups[longest_axis(launch)])?;
        }
        Ok(())
    }

    /// The first launch of a submission may follow wgpu's copies.
    fn before_launches(&self) {
        self.barrier([self.pipeline == vk::Pipeline::null(), false]);
    }

    fn finish(self) -> Vec<Memory> {
        self.barrier([false, true]);
        self.used
    }

    /// Orders the launches before it and after it, and on each side the copies too if asked.
    fn barrier(&self, with_copies: [bool; 2]) {
        let [(earlier, written), (later, used)] = with_copies.map(|with_copies| {
            use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
            let launches = (Stage::COMPUTE_SHADER, Access::SHADER_READ | Access::SHADER_WRITE);
            let copies = (Stage::TRANSFER, Access::TRANSFER_READ | Access::TRANSFER_WRITE);
            if with_copies { (launches.0 | copies.0, launches.1 | copies.1) } else { launches }
        });
        let memory = [vk::MemoryBarrier::default().src_access_mask(written).dst_access_mask(used)];
        let device = &self.backend.context.device;
        // SAFETY: the command buffer is being recorded, and each access belongs to one of the stages.
        unsafe { device.cmd_pipeline_barrier(self.commands, earlier, later, Default::default(), &memory, &[], &[]) };
    }

    /// Runs the workgroups in `range` along the launch's longest axis.
    fn dispatch(&mut self, launch: &Launch, range: Range<u32>) -> Result<()> {
        let kernel: &Kernel = launch.pipeline.downcast_ref().ok_or(Error::MixedDevices { routine: "wgpu" })?;
        let mut buffers = [vk::DescriptorBufferInfo::default(); MAX_BUFFERS];
        for (info, binding) in buffers.iter_mut().zip(&launch.bindings) {
            *info = info.buffer(self.buffer_of(&binding.memory)?).offset(binding.offset).range(binding.bytes);
        }
        // One write runs on through the following bindings.
        let write = vk::WriteDescriptorSet::default().descriptor_type(vk::DescriptorType::STORAGE_BUFFER);
        let writes = [write.buffer_info(&buffers[..launch.bindings.len()])];
        let (mut first, mut groups, axis) = ([0; 3], launch.groups, longest_axis(launch));
        (first[axis], groups[axis]) = (range.start, range.len() as u32);
        self.invocations += groups.iter().fold(kernel.threads, |all, &groups| all * u64::from(groups));
        let (context, commands, compute) = (&self.backend.context, self.commands, vk::PipelineBindPoint::COMPUTE);
        // SAFETY: the command buffer is being recorded. A launch has the buffers and parameters that its kernel
        // declares, with ranges and a grid that were checked against the limits. `used` keeps all of it alive.
        unsafe {
            if std::mem::replace(&mut self.pipeline, kernel.pipeline) != kernel.pipeline {
                self.used.push(Arc::clone(&launch.pipeline));
                context.device.cmd_bind_pipeline(commands, compute, kernel.pipeline);
            }
            context.push_descriptors.cmd_push_descriptor_set(commands, compute, kernel.layout, 0, &writes);
            if !launch.params.is_empty() {
                let stage = vk::ShaderStageFlags::COMPUTE;
                context.device.cmd_push_constants(commands, kernel.layout, stage, 0, &launch.params);
            }
            match (first, groups) {
                ([0, 0, 0], [wide, high, deep]) => context.device.cmd_dispatch(commands, wide, high, deep),
                ([x, y, z], [wide, high, deep]) => {
                    context.device.cmd_dispatch_base(commands, x, y, z, wide, high, deep)
                }
            }
        }
        Ok(())
    }

    fn buffer_of(&mut self, memory: &Memory) -> Result<vk::Buffer> {
        Ok(match self.buffers.entry(Arc::as_ptr(memory).addr()) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                let storage = self.backend.buffers.storage_of(memory)?;
                let raw = *place.insert(storage.raw);
                self.used.push(storage);
                raw
            }
        })
    }
}

fn span_of(launch: &Launch) -> Span {
    launch.branch.map(|branch| branch.span).unwrap_or_default()
}

fn longest_axis(launch: &Launch) -> usize {
    (0..3).max_by_key(|&axis| launch.groups[axis]).unwrap_or_default()
}

fn groups_of(launch: &Launch) -> u32 {
    launch.groups.into_iter().fold(1, u32::saturating_mul)
}
