//! A trial of a device's subgroups.
//!
//! Kernels number their threads by subgroup and lane, which needs subgroups that are filled and no smaller than the
//! driver says. Nothing promises either, so a device that fails the trial gets the kernels without subgroups.

use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::backend::{Alarm, Backend, Binding, KernelModule, Launch};
use crate::{Error, Result};

const NAME: &str = "subgroups";
const THREADS: u32 = 256;

/// Whether aligned runs of `lanes` threads can exchange values.
pub(super) async fn exchange_within(backend: &dyn Backend, lanes: usize) -> Result<bool> {
    let module =
        naga::front::wgsl::parse_str(include_str!("subgroups.wgsl")).map_err(|error| Error::kernel(NAME, error))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(&module)
        .map_err(|error| Error::kernel(NAME, error))?;
    let kernel =
        KernelModule { name: NAME, module, info, writable: vec![true], params_bytes: 0, params_are_immediate: true };

    let mask = lanes as u32 - 1;
    let mut words = [u32::MAX; 1 + THREADS as usize];
    words[0] = mask;
    let bytes = size_of_val(&words) as u64;
    let memory = backend.allocate(bytes)?;
    backend.write(&memory, 0, bytemuck::cast_slice(&words))?;
    let bindings = vec![Binding { memory: memory.clone(), offset: 0, bytes }];
    backend.run(&[Launch {
        pipeline: backend.compile(&kernel)?,
        bindings,
        params: Vec::new(),
        groups: [1; 3],
        branch: None,
    }])?;
    let download = backend.start_read(&memory, 0, bytes)?;
    let (sleepers, mut alarm) = (Alarm::sleepers(), Alarm::default());
    std::future::poll_fn(|context| alarm.poll(std::slice::from_ref(&download.fence), &sleepers, context)).await?;
    download.finish(bytemuck::cast_slice_mut(&mut words))?;
    Ok(words[1..].iter().copied().eq((0..THREADS).map(|thread| thread ^ mask)))
}
