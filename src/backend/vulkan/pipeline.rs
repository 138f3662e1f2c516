//! Compiling a kernel to SPIR-V, and that to a pipeline which takes its buffers and parameters from the command buffer.

use std::ffi::CString;
use std::sync::Arc;

use ash::vk;
use naga::back::spv;

use super::{Context, error_of};
use crate::backend::KernelModule;
use crate::{Error, Result};

pub(super) struct Kernel {
    pub(super) pipeline: vk::Pipeline,
    pub(super) layout: vk::PipelineLayout,
    pub(super) threads: u64,
    buffers: vk::DescriptorSetLayout,
    module: vk::ShaderModule,
    context: Arc<Context>,
}

impl Kernel {
    pub(super) fn compile(context: &Arc<Context>, kernel: &KernelModule) -> Result<Self> {
        let entry = &kernel.module.entry_points[0];
        let name = CString::new(entry.name.as_str()).map_err(|error| Error::kernel(kernel.name, error))?;
        // Null handles may be destroyed, so a kernel that is only half made is dropped like any other.
        let mut compiled = Self {
            pipeline: vk::Pipeline::null(),
            layout: vk::PipelineLayout::null(),
            threads: entry.workgroup_size.iter().product::<u32>().into(),
            buffers: vk::DescriptorSetLayout::null(),
            module: vk::ShaderModule::null(),
            context: Arc::clone(context),
        };
        match compiled.create(kernel, &name, &spirv_of(kernel)?).map_err(error_of) {
            Err(Error::Driver { reason }) => Err(Error::kernel(kernel.name, reason)),
            created => created.map(|()| compiled),
        }
    }

    fn create(&mut self, kernel: &KernelModule, name: &CString, code: &[u32]) -> Result<(), vk::Result> {
        let (device, stage) = (&self.context.device, vk::ShaderStageFlags::COMPUTE);
        let binding = vk::DescriptorSetLayoutBinding::default().descriptor_type(vk::DescriptorType::STORAGE_BUFFER);
        let bindings: Vec<_> = (0..kernel.writable.len() as u32)
            .map(|number| binding.binding(number).descriptor_count(1).stage_flags(stage))
            .collect();
        let pushed = vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR;
        let buffers = vk::DescriptorSetLayoutCreateInfo::default().flags(pushed).bindings(&bindings);
        // SAFETY: the device has the extension for this flag.
        self.buffers = unsafe { device.create_descriptor_set_layout(&buffers, None) }?;

        let (sets, params) =
            ([self.buffers], [vk::PushConstantRange::default().stage_flags(stage).size(kernel.params_bytes)]);
        let params = &params[..usize::from(kernel.params_bytes > 0)];
        let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(params);
        // SAFETY: parameters are an immediate only if they fit the device's limit.
        self.layout = unsafe { device.create_pipeline_layout(&layout, None) }?;
        // SAFETY: naga wrote the code from a validated module, which uses only what the device was opened with.
        self.module = unsafe { device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None) }?;

        let mut stage = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(self.module).name(name);
        if self.context.owner.features().contains(wgpu::Features::SUBGROUP) {
            stage.flags = vk::PipelineShaderStageCreateFlags::ALLOW_VARYING_SUBGROUP_SIZE;
        }
        let mut unchecked = vk::PipelineRobustnessCreateInfoEXT::default()
            .storage_buffers(vk::PipelineRobustnessBufferBehaviorEXT::DISABLED);
        let mut pipeline = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout);
        // A fork's background runs in ranges of workgroups.
        pipeline.flags = vk::PipelineCreateFlags::DISPATCH_BASE;
        if self.context.can_skip_checks {
            pipeline = pipeline.push_next(&mut unchecked);
        }
        // SAFETY: the layout matches the module. Only this crate's shaders get here, and they index only within views,
        // which are checked against their buffers when they are made.
        let pipelines = unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[pipeline], None) };
        self.pipeline = pipelines.map_err(|(_, code)| code)?[0];
        Ok(())
    }
}

/// Without run-time checks, and without zeroing workgroup memory, as on the wgpu backend.
fn spirv_of(kernel: &KernelModule) -> Result<Vec<u32>> {
    let unchecked = naga::proc::BoundsCheckPolicy::Unchecked;
    let options = spv::Options {
        lang_version: (1, 5),
        flags: spv::WriterFlags::empty(),
        bounds_check_policies: naga::proc::BoundsCheckPolicies {
            index: unchecked,
            buffer: unchecked,
            ..Default::default()
        },
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: false,
        emit_int_div_checks: false,
        ..Default::default()
    };
    spv::write_vec(&kernel.module, &kernel.info, &options, None).map_err(|error| Error::kernel(kernel.name, error))
}

impl Drop for Kernel {
    fn drop(&mut self) {
        let device = &self.context.device;
        // SAFETY: this is the only owner, and each submission holds its kernels until it is done.
        unsafe {
            device.destroy_pipeline(self.pipeline, None);
            device.destroy_shader_module(self.module, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_set_layout(self.buffers, None);
        }
    }
}
