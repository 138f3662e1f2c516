//! Compiled kernels and their launches.

use std::ffi::{CString, c_void};
use std::path::Path;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use cudarc::driver::sys;

use super::discovery::driver;
use super::driver::{Raw, Stream, call, check};
use super::module::Module;
use super::ptx::{self, Arguments, Ptx, Target};
use super::side::SideStream;
use super::{address_of, debug_variable};
use crate::backend::fork::stretches;
use crate::backend::{Branch, KernelModule, Launch};
use crate::{Error, Result};

pub(super) struct Kernel {
    /// Never reused, unlike the handle, so that it can key the graph cache.
    pub(super) id: u64,
    pub(super) name: &'static str,
    pub(super) function: Raw<sys::CUfunc_st>,
    module: Module,
    threads: [u32; 3],
    dynamic_shared_bytes: u32,
    arguments: Arguments,
    /// Whether the kernel itself waits for the launch before it, so that it may start early.
    waits_for_previous: bool,
}

impl Kernel {
    pub(super) fn compile(stream: &Arc<Stream>, kernel: &KernelModule, target: Target) -> Result<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let ptx = ptx::write(kernel, target)?;
        dump(&ptx, id)?;
        let c_string = |text: String| CString::new(text).map_err(|error| Error::kernel(kernel.name, error));
        let (text, name) = (c_string(ptx.text)?, c_string(ptx.name)?);
        let _current = stream.context.enter()?;
        let mut compiled = Self {
            id,
            name: kernel.name,
            function: Raw(null_mut()),
            module: Module::load(stream, &text).map_err(|error| blame(kernel.name, error))?,
            threads: ptx.threads,
            dynamic_shared_bytes: ptx.dynamic_shared_bytes,
            arguments: ptx.arguments,
            waits_for_previous: target.starts_early(),
        };
        let attribute = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        // SAFETY: the module is alive, and the driver writes one handle.
        call!(cuModuleGetFunction(&mut compiled.function.0, compiled.module.raw.0, name.as_ptr()))
            // SAFETY: the function was found.
            .and_then(|()| call!(cuFuncSetAttribute(compiled.function.0, attribute, ptx.dynamic_shared_bytes as i32)))
            .map_err(|error| blame(kernel.name, error))?;
        Ok(compiled)
    }
}

/// Writes the text to the folder that `GIVENS_DUMP_PTX` names, if it does.
pub(super) fn dump(ptx: &Ptx, variant: u64) -> Result<()> {
    let Some(folder) = debug_variable("GIVENS_DUMP_PTX") else { return Ok(()) };
    std::fs::create_dir_all(&folder)
        .and_then(|()| std::fs::write(Path::new(&folder).join(format!("{}_{variant}.ptx", ptx.name)), &ptx.text))
        .map_err(|error| Error::invalid("GIVENS_DUMP_PTX", error.to_string()))
}

fn blame(kernel: &str, error: Error) -> Error {
    if let Error::Driver { reason } = error { Error::kernel(kernel, reason) } else { error }
}

/// Launches with their arguments laid out.
pub(super) struct LaunchList<'a> {
    launches: Vec<PreparedLaunch<'a>>,
    /// For each launch its kernel's id, its grid, its branch and its arguments: lists with equal bytes do the same.
    pub(super) bytes: Vec<u8>,
}

pub(super) struct PreparedLaunch<'a> {
    pub(super) kernel: &'a Kernel,
    groups: [u32; 3],
    arguments_start: usize,
    branch: Option<Branch>,
}

impl<'a> LaunchList<'a> {
    pub(super) fn new(launches: &'a [Launch]) -> Result<Self> {
        let (mut bytes, mut last_fork) = (Vec::with_capacity(320 * launches.len()), None);
        let prepare = |launch: &'a Launch| {
            let kernel: &Kernel = launch.pipeline.downcast_ref().ok_or(Error::MixedDevices { routine: "cuda" })?;
            bytes.extend(kernel.id.to_le_bytes());
            bytes.extend_from_slice(bytemuck::bytes_of(&launch.groups));
            // The numbers of forks differ from call to call, so only where each one starts is kept.
            let fork = launch.branch.map(|branch| branch.fork);
            let is_urgent = launch.branch.is_some_and(|branch| branch.is_urgent);
            let starts_anew = std::mem::replace(&mut last_fork, fork) != fork;
            bytes.extend((u32::from(starts_anew) | u32::from(is_urgent) << 1).to_le_bytes());
            let arguments_start = bytes.len();
            bytes.extend_from_slice(&launch.params);
            bytes.resize(arguments_start + kernel.arguments.params_bytes as usize, 0);
            for binding in &launch.bindings {
                bytes.extend(address_of(&binding.memory, binding.offset)?.to_le_bytes());
                bytes.extend(binding.bytes.to_le_bytes());
            }
            if bytes.len() != arguments_start + kernel.arguments.bytes() as usize {
                return Err(Error::kernel(kernel.name, "the launch has the wrong number of bindings"));
            }
            Ok(PreparedLaunch { kernel, groups: launch.groups, arguments_start, branch: launch.branch })
        };
        let launches = launches.iter().map(prepare).collect::<Result<_>>()?;
        Ok(Self { launches, bytes })
    }

    pub(super) fn launches(&self) -> &[PreparedLaunch<'a>] {
        &self.launches
    }

    /// Needs the context to be current.
    pub(super) fn launch_all(&self, stream: &Stream, side: &mut Option<SideStream>) -> Result<()> {
        // A launch that waits for another stream does not start early.
        let chain = |stream: &Stream, launches: &[PreparedLaunch<'_>], has_crossed: bool| {
            let mut launches = launches.iter().enumerate();
            launches.try_for_each(|(index, launch)| self.launch(stream, launch, index > 0 || !has_crossed))
        };
        let mut has_joined = false;
        for (urgent, background) in stretches(&self.launches, |launch| launch.branch) {
            if background.is_empty() {
                chain(stream, urgent, has_joined)?;
            } else {
                let side = match side {
                    Some(side) => side,
                    None => side.insert(SideStream::new(&stream.context)?),
                };
                side.beside(stream, |side| {
                    chain(stream, urgent, has_joined).and_then(|()| chain(side, background, true))
                })?;
            }
            has_joined = !background.is_empty();
        }
        Ok(())
    }

    pub(super) fn launch(&self, stream: &Stream, launch: &PreparedLaunch<'_>, may_start_early: bool) -> Result<()> {
        let &PreparedLaunch { kernel, groups, arguments_start, branch } = launch;
        let Kernel { threads, dynamic_shared_bytes: shared_bytes, function: Raw(function), .. } = *kernel;
        let mut arguments = self.bytes[arguments_start..].as_ptr().cast_mut().cast();
        let stream = stream.raw.0;
        let starts_early = may_start_early && kernel.waits_for_previous;
        let is_urgent = branch.is_some_and(|branch| branch.is_urgent);
        let attributes = &ATTRIBUTES[usize::from(!starts_early)..1 + usize::from(is_urgent)];
        let launched = if let Some(launch_with) = LAUNCH_KERNEL_EX.filter(|_| !attributes.is_empty()) {
            let (attributes, attribute_count) = (attributes.as_ptr(), attributes.len() as u32);
            let config = LaunchConfig { groups, threads, shared_bytes, stream, attributes, attribute_count };
            // SAFETY: as below; the driver only reads the configuration.
            check("cuLaunchKernelEx", unsafe { launch_with(&config, function, &mut arguments, null_mut()) })
        } else {
            let ([gx, gy, gz], [tx, ty, tz]) = (groups, threads);
            // SAFETY: the driver copies the one argument, whose size `new` checked. Only this crate's shaders get here,
            // and they index only within views, which are checked against their buffers when they are made.
            call!(cuLaunchKernel(function, gx, gy, gz, tx, ty, tz, shared_bytes, stream, &mut arguments, null_mut()))
        };
        launched.map_err(|error| blame(kernel.name, error))
    }
}

/// `CUlaunchConfig`, which cudarc has only when it is pinned to a newer CUDA than this crate asks for.
#[repr(C)]
struct LaunchConfig {
    groups: [u32; 3],
    threads: [u32; 3],
    shared_bytes: u32,
    stream: sys::CUstream,
    attributes: *const LaunchAttribute,
    attribute_count: u32,
}

/// `CUlaunchAttribute`.
#[repr(C)]
struct LaunchAttribute {
    id: u64,
    value: [u64; 8],
}

/// `CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION`, switched on, and `CU_LAUNCH_ATTRIBUTE_PRIORITY`, one step
/// above the default.
static ATTRIBUTES: [LaunchAttribute; 2] = [
    LaunchAttribute { id: 6, value: [1, 0, 0, 0, 0, 0, 0, 0] },
    LaunchAttribute { id: 8, value: [(-1_i32).cast_unsigned() as u64, 0, 0, 0, 0, 0, 0, 0] },
];

type LaunchKernelEx =
    unsafe extern "C" fn(&LaunchConfig, sys::CUfunction, *mut *mut c_void, *mut *mut c_void) -> sys::CUresult;

/// Present from CUDA 12.3 on, the first version whose graphs keep early starts.
static LAUNCH_KERNEL_EX: LazyLock<Option<LaunchKernelEx>> = LazyLock::new(|| {
    let driver = driver().ok().filter(|driver| driver.version >= 12_030)?;
    // SAFETY: this is the function's signature, and the library is never unloaded.
    unsafe { driver.library.get("cuLaunchKernelEx") }.ok().map(|symbol| *symbol)
});
