//! Opening a wgpu device with the two extensions that direct launches use.

use std::sync::Arc;

use ash::{ext, khr, vk};
use wgpu::hal::api::Vulkan;

use super::timeline::Timeline;
use super::{Context, VulkanBackend};
use crate::Result;
use crate::backend::wgpu::{WgpuBackend, descriptor_for};
use crate::backend::{DeviceInfo, OPENING};
use crate::hardware::DeviceKind;
use crate::tuning::knob;

/// Room for the parameters of nearly every kernel. The others go through wgpu, at the cost of a submission each.
const LEAST_IMMEDIATE_BYTES: u32 = 256;

/// `None` for an adapter that is better served by wgpu alone. A software adapter gains nothing, and needs wgpu's watch.
pub(crate) async fn open(adapter: &wgpu::Adapter, info: &DeviceInfo) -> Result<Option<VulkanBackend>> {
    let gains = info.kind != DeviceKind::Software && info.capabilities.max_immediate_bytes >= LEAST_IMMEDIATE_BYTES;
    if knob("vulkan.direct", gains.into()) == 0 {
        return Ok(None);
    }
    open_if_able(adapter, info).await
}

pub(super) async fn open_if_able(adapter: &wgpu::Adapter, info: &DeviceInfo) -> Result<Option<VulkanBackend>> {
    let Some((device, queue)) = open_device(adapter, &descriptor_for(adapter, info)) else { return Ok(None) };
    // SAFETY: the context keeps the device alive, and nothing destroys these handles but its drop.
    let Some(raw) = (unsafe { device.as_hal::<Vulkan>() }) else { return Ok(None) };
    let context = Arc::new(Context {
        device: raw.raw_device().clone(),
        push_descriptors: khr::push_descriptor::Device::new(raw.shared_instance().raw_instance(), raw.raw_device()),
        can_skip_checks: raw.enabled_device_extensions().contains(&ext::pipeline_robustness::NAME),
        owner: device.clone(),
    });
    let timeline = Arc::new(Timeline::new(&context, raw.raw_queue(), raw.queue_family_index())?);
    drop(raw);
    let plain = WgpuBackend::owning(info.clone(), device, queue).await?;
    Ok(Some(VulkanBackend { timeline, context, buffers: Default::default(), plain }))
}

fn open_device(
    adapter: &wgpu::Adapter,
    descriptor: &wgpu::DeviceDescriptor<'_>,
) -> Option<(wgpu::Device, wgpu::Queue)> {
    let _one_at_a_time = OPENING.lock();
    // SAFETY: the adapter is only queried and opened, while the guard keeps it alive.
    let raw = unsafe { adapter.as_hal::<Vulkan>() }?;
    let capabilities = raw.physical_device_capabilities();
    // Version 1.2 has timeline semaphores, which wgpu then enables.
    let version = capabilities.properties().api_version.min(raw.shared_instance().instance_api_version());
    if version < vk::API_VERSION_1_2 || !capabilities.supports_extension(khr::push_descriptor::NAME) {
        return None;
    }
    let mut robustness = capabilities
        .supports_extension(ext::pipeline_robustness::NAME)
        .then(|| vk::PhysicalDevicePipelineRobustnessFeaturesEXT::default().pipeline_robustness(true));
    let robustness = robustness.as_mut();
    // SAFETY: the adapter belongs to the instance.
    let families = unsafe {
        raw.shared_instance().raw_instance().get_physical_device_queue_family_properties(raw.raw_physical_device())
    };
    // A queue with no graphics stages starts its launches a little sooner.
    let kinds = vk::QueueFlags::COMPUTE | vk::QueueFlags::GRAPHICS;
    let family = families.iter().position(|family| family.queue_flags & kinds == vk::QueueFlags::COMPUTE);
    let (features, limits) = (descriptor.required_features, &descriptor.required_limits);
    // SAFETY: the features and limits were derived from the adapter's own. The callback only adds extensions that the
    // device has, and the feature that one of them requires of every driver.
    let opened = unsafe {
        raw.open_with_callback(
            features,
            limits,
            &descriptor.memory_hints,
            Some(Box::new(move |arguments| {
                arguments.extensions.push(khr::push_descriptor::NAME);
                if let Some(family) = family {
                    arguments.queue_create_infos[0].queue_family_index = family as u32;
                }
                if let Some(robustness) = robustness {
                    arguments.extensions.push(ext::pipeline_robustness::NAME);
                    *arguments.create_info = arguments.create_info.push_next(robustness);
                }
            })),
        )
    };
    // wgpu's own attempt, which follows a failure, gives the better message.
    // SAFETY: the device was opened from this adapter, with these features.
    unsafe { adapter.create_device_from_hal(opened.ok()?, descriptor) }.ok()
}
