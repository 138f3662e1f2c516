//! Finding adapters and opening them.

use std::sync::LazyLock;

use super::wgpu::Features;
use super::{F64_FEATURES, WgpuBackend, wgpu};
use crate::backend::{ALIGNMENT, MAX_BUFFERS, OPENING};
use crate::hardware::{BackendKind, Capabilities, DeviceInfo, DeviceKind, Hardware, MAX_GROUPS, Vendor};
use crate::{Error, Result};

/// No kernel gains from wider teams.
const MAX_LANES: usize = 32;

/// Where there are threads, it is used only under the lock [`OPENING`].
static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::PRIMARY;
    descriptor.flags = wgpu::InstanceFlags::empty();
    wgpu::Instance::new(descriptor)
});

/// Every adapter, the most preferred first.
pub(crate) async fn adapters() -> Vec<(wgpu::Adapter, DeviceInfo)> {
    let mut described: Vec<_> = enumerate()
        .await
        .into_iter()
        .map(|adapter| {
            let processors = super::vulkan::processors_of_adapter(&adapter);
            let info = describe(&adapter.get_info(), adapter.features(), &adapter.limits(), processors);
            (adapter, info)
        })
        .collect();
    described.sort_by_key(|(_, info)| preference(info.kind));
    described
}

#[cfg(not(target_family = "wasm"))]
fn enumerate() -> impl Future<Output = Vec<wgpu::Adapter>> {
    let _one_at_a_time = OPENING.lock();
    INSTANCE.enumerate_adapters(wgpu::Backends::PRIMARY)
}

/// A browser shows one adapter, which unless it is asked for speed is the one that saves power.
#[cfg(target_family = "wasm")]
async fn enumerate() -> Vec<wgpu::Adapter> {
    let power_preference = wgpu::PowerPreference::HighPerformance;
    let request = INSTANCE.request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() });
    request.await.into_iter().collect()
}

/// The lower, the better.
fn preference(kind: DeviceKind) -> u8 {
    match kind {
        DeviceKind::Discrete => 0,
        DeviceKind::Integrated => 1,
        DeviceKind::Other => 2,
        DeviceKind::Software => 3,
    }
}

/// Asks for the capabilities in `info` and no others, so that wgpu enforces them.
pub(crate) fn descriptor_for(adapter: &wgpu::Adapter, info: &DeviceInfo) -> wgpu::DeviceDescriptor<'static> {
    let capabilities = &info.capabilities;
    let mut features = Features::empty();
    features.set(F64_FEATURES, capabilities.f64);
    features.set(Features::SUBGROUP, capabilities.lanes > 1);
    features.set(Features::IMMEDIATES, capabilities.max_immediate_bytes > 0);
    let limits = wgpu::Limits {
        max_compute_invocations_per_workgroup: capabilities.max_threads as u32,
        max_compute_workgroup_size_x: capabilities.max_threads as u32,
        max_compute_workgroup_storage_size: capabilities.workgroup_bytes as u32,
        max_immediate_size: capabilities.max_immediate_bytes,
        max_storage_buffer_binding_size: capabilities.max_binding_bytes,
        max_buffer_size: capabilities.max_buffer_bytes,
        // One more for the watch.
        max_storage_buffers_per_shader_stage: adapter
            .limits()
            .max_storage_buffers_per_shader_stage
            .min(MAX_BUFFERS as u32 + 1),
        ..wgpu::Limits::defaults().or_worse_values_from(&adapter.limits())
    };
    wgpu::DeviceDescriptor {
        label: Some("givens"),
        required_features: features,
        required_limits: limits,
        ..Default::default()
    }
}

pub(crate) async fn open(adapter: &wgpu::Adapter, info: DeviceInfo) -> Result<WgpuBackend> {
    let request = {
        let _one_at_a_time = OPENING.lock();
        adapter.request_device(&descriptor_for(adapter, &info))
    };
    let (device, queue) =
        request.await.map_err(|error| Error::NoDevice { reason: format!("{} did not open: {error}", info.name) })?;
    WgpuBackend::owning(info, device, queue).await
}

/// A device such as an application would open, with those of `wanted` that the adapter has.
#[cfg(all(test, any(feature = "wgpu-30", feature = "wgpu-31")))]
pub(crate) fn open_raw(wanted: Features, required_limits: wgpu::Limits) -> (wgpu::Device, wgpu::Queue) {
    let (adapter, _) = pollster::block_on(adapters()).remove(0);
    let _one_at_a_time = OPENING.lock();
    let required_features = adapter.features() & wanted;
    let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
    pollster::block_on(adapter.request_device(&descriptor)).unwrap()
}

/// `processors` is their number, if the driver tells it.
pub(super) fn describe(
    adapter: &wgpu::AdapterInfo,
    features: Features,
    limits: &wgpu::Limits,
    processors: Option<usize>,
) -> DeviceInfo {
    // wgpu can neither set immediates nor enable subgroups in a browser's shaders.
    let features = if adapter.backend == wgpu::Backend::BrowserWebGpu { Features::empty() } else { features };
    let kind = match adapter.device_type {
        wgpu::DeviceType::DiscreteGpu => DeviceKind::Discrete,
        wgpu::DeviceType::IntegratedGpu => DeviceKind::Integrated,
        wgpu::DeviceType::Cpu => DeviceKind::Software,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => DeviceKind::Other,
    };
    let reported_sizes = [adapter.subgroup_min_size, adapter.subgroup_max_size].map(|size| size.clamp(1, 128) as usize);
    let guess = Hardware::guess(Vendor::of(adapter.vendor, &adapter.name), &adapter.name, kind, reported_sizes[0]);
    // wgpu does not name its compiler, but DXC gives subgroups and FXC does not.
    let is_fxc = adapter.backend == wgpu::Backend::Dx12 && !features.contains(Features::SUBGROUP);
    let guess = if is_fxc { guess.behind_fxc() } else { guess };
    let hardware = Hardware {
        processors: processors.unwrap_or(guess.processors),
        // wgpu reports 4 to 64 for every Metal device, so there the table knows better.
        subgroup_sizes: if adapter.backend == wgpu::Backend::Metal { guess.subgroup_sizes } else { reported_sizes },
        workgroup_bytes: limits.max_compute_workgroup_storage_size as usize,
        ..guess.without_matrix_instructions().with_f64(features.contains(F64_FEATURES))
    };
    // Sizes must also fit the `usize` of a 32-bit host.
    let whole_blocks = |bytes: u64| bytes.min(isize::MAX as u64) / ALIGNMENT * ALIGNMENT;
    let threads = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
    DeviceInfo {
        // Browsers withhold the name.
        name: if adapter.name.is_empty() { "unnamed adapter".into() } else { adapter.name.clone() },
        backend: BackendKind::Wgpu,
        api: match adapter.backend {
            wgpu::Backend::Vulkan => "Vulkan",
            wgpu::Backend::Metal => "Metal",
            wgpu::Backend::Dx12 => "DirectX 12",
            wgpu::Backend::BrowserWebGpu => "WebGPU",
            // Only an application's own device can be of another API.
            other => other.to_str(),
        },
        driver: format!("{} {}", adapter.driver, adapter.driver_info).trim().to_owned(),
        kind,
        capabilities: Capabilities {
            f64: hardware.f64_slowdown.is_some(),
            lanes: if features.contains(Features::SUBGROUP) { hardware.subgroup_sizes[0].min(MAX_LANES) } else { 1 },
            replays_launches: false,
            has_streams: false,
            max_threads: 1 << threads.clamp(1, 1024).ilog2(),
            max_groups: MAX_GROUPS,
            workgroup_bytes: hardware.workgroup_bytes,
            max_immediate_bytes: if features.contains(Features::IMMEDIATES) { limits.max_immediate_size } else { 0 },
            max_binding_bytes: whole_blocks(limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)),
            max_buffer_bytes: whole_blocks(limits.max_buffer_size),
        },
        hardware,
    }
}
