//! Kabsch alignment of a million point clouds inside a wgpu application, with no copy and no readback.
//!
//! The application's own shader turns each cloud by a known rotation, and sums the cross-covariance of the two copies
//! into an `array<mat3x3<f32>>`. The rotation nearest to that matrix is the one that aligns them. givens writes it into
//! another of the application's buffers, whose next shader compares it with the truth. All three are one submission.
//!
//! `cargo run --release --features wgpu-31 --example kabsch [CLOUDS]`

use std::borrow::Cow;
use std::error::Error;
use std::time::Instant;

use givens::interop::wgpu_31 as interop;
use givens::svd::{PolarOptions, polar_into};
use wgpu::BufferUsages;

/// WGSL pads each column of a `mat3x3` to four entries.
const MAT3X3_STRIDES: [usize; 3] = [12, 1, 4];
const THREADS: usize = 64;

fn main() -> Result<(), Box<dyn Error>> {
    let clouds: usize = std::env::args().nth(1).map_or(Ok(1_000_000), |text| text.parse())?;
    let options =
        wgpu::RequestAdapterOptions { power_preference: wgpu::PowerPreference::HighPerformance, ..Default::default() };
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&options))?;
    let required_features = adapter.features() & interop::OPTIONAL_FEATURES;
    let descriptor =
        wgpu::DeviceDescriptor { required_features, required_limits: adapter.limits(), ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
    let most = (device.limits().max_storage_buffer_binding_size as usize / 48).min(THREADS * 65_535);
    if !(1..=most).contains(&clouds) {
        return Err(format!("this device takes 1 to {most} clouds, not {clouds}").into());
    }

    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
    let [covariances, rotations, worst_error] = [12 * clouds, 12 * clouds, 1].map(|entries| {
        device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 4 * entries as u64,
            usage,
            mapped_at_creation: false,
        })
    });
    let source = wgpu::ShaderSource::Naga(Cow::Owned(naga::front::wgsl::parse_str(include_str!("kabsch.wgsl"))?));
    let shader = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let observe = Step::new(&device, &shader, "observe", &[&covariances]);
    let compare = Step::new(&device, &shader, "compare", &[&rotations, &worst_error]);

    let gpu = interop::device(&device, &queue)?;
    let (input, mut output) = (interop::import::<f32>(&gpu, &covariances)?, interop::import::<f32>(&gpu, &rotations)?);
    let input = input.strided(0, [clouds, 3, 3], MAT3X3_STRIDES)?;
    let mut output = output.strided_mut(0, [clouds, 3, 3], MAT3X3_STRIDES)?;
    let mut align = || polar_into(&input, &mut output, None, PolarOptions::new().proper_rotation(true));
    gpu.prepare(&mut align)?;

    let start = Instant::now();
    let mut encoder = device.create_command_encoder(&Default::default());
    observe.encode(&mut encoder, clouds);
    let statuses = interop::record(&gpu, &mut encoder, &mut align)?;
    compare.encode(&mut encoder, clouds);
    queue.submit([encoder.finish()]);

    let mut pending = interop::import::<f32>(&gpu, &worst_error)?.read_async()?;
    while !pending.is_ready()? {
        // An application would draw its next frame here.
        std::thread::yield_now();
    }
    let (error, elapsed) = (pending.wait()?[0], start.elapsed());
    statuses.check()?;
    println!("aligned {clouds} clouds in {elapsed:.1?} on {}; the worst entry is off by {error:.1e}", gpu.info());
    if error < 1e-4 { Ok(()) } else { Err("the rotations are wrong".into()) }
}

/// One of the application's own compute shaders, with its buffers.
struct Step(wgpu::ComputePipeline, wgpu::BindGroup);

impl Step {
    fn new(device: &wgpu::Device, module: &wgpu::ShaderModule, entry_point: &str, buffers: &[&wgpu::Buffer]) -> Self {
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module,
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            cache: None,
        });
        let entries = (0..)
            .zip(buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
        let (layout, entries) = (&pipeline.get_bind_group_layout(0), &entries.collect::<Vec<_>>());
        Self(pipeline, device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }))
    }

    fn encode(&self, encoder: &mut wgpu::CommandEncoder, clouds: usize) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.0);
        pass.set_bind_group(0, &self.1, &[]);
        pass.dispatch_workgroups(clouds.div_ceil(THREADS) as u32, 1, 1);
    }
}
