//! Loading the driver, and describing and opening its devices.

use std::ffi::{CStr, c_int};
use std::sync::LazyLock;

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute};
use libloading::Library;

use super::CudaBackend;
use super::driver::{Context, Stream, call};
use super::ptx::{LANES, MAX_PARAMS_BYTES, Target};
use crate::backend::ALIGNMENT;
use crate::hardware::{BackendKind, Capabilities, DeviceInfo, DeviceKind, Hardware, MatrixInstruction, Vendor};
use crate::{Error, Result};

/// CUDA 11.4, of the R470 drivers. cudarc panics on a missing symbol, and this version has all that are called.
const OLDEST_DRIVER: c_int = 11_040;

const LIBRARY_NAME: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

pub(super) struct Driver {
    pub(super) library: Library,
    /// The newest CUDA version that it supports, as 1000 · major + 10 · minor.
    pub(super) version: c_int,
}

pub(super) fn driver() -> Result<&'static Driver> {
    static DRIVER: LazyLock<Result<Driver, String>> = LazyLock::new(load);
    DRIVER.as_ref().map_err(|reason| Error::NoDevice { reason: reason.clone() })
}

fn load() -> Result<Driver, String> {
    // SAFETY: the driver's initialisers may run in any process.
    let library = unsafe { Library::new(LIBRARY_NAME) }
        .map_err(|_| format!("the CUDA backend needs NVIDIA's driver, and its library {LIBRARY_NAME} was not found"))?;
    let mut version = 0;
    // SAFETY: every version of the driver has this function, with this signature.
    if let Ok(get_version) = unsafe { library.get::<unsafe extern "C" fn(*mut c_int) -> u32>("cuDriverGetVersion") } {
        // SAFETY: it writes one integer, and needs no initialisation.
        unsafe { get_version(&mut version) };
    }
    require_version(version)?;
    // SAFETY: no pointer is passed.
    call!(cuInit(0)).map_err(|error| format!("NVIDIA's driver did not start: {error}"))?;
    Ok(Driver { library, version })
}

fn require_version(version: c_int) -> Result<(), String> {
    if version >= OLDEST_DRIVER {
        return Ok(());
    }
    let (found, needed) = (version_name(version), version_name(OLDEST_DRIVER));
    Err(format!("NVIDIA's driver supports {found}, and the CUDA backend needs {needed}: update the driver"))
}

fn version_name(version: c_int) -> String {
    format!("CUDA {}.{}", version / 1000, version % 1000 / 10)
}

/// The devices that can run the kernels, each with its ordinal. An error says why there is none.
pub(crate) fn devices() -> Result<Vec<(usize, DeviceInfo)>> {
    driver()?;
    let mut count = 0;
    // SAFETY: the driver writes one integer.
    call!(cuDeviceGetCount(&mut count))?;
    let described = (0..count as usize).map(|ordinal| Ok((ordinal, describe(device_at(ordinal)?)?.0)));
    let (usable, refused): (Vec<_>, Vec<_>) = described.partition(Result::is_ok);
    if usable.is_empty() {
        let none = || Error::NoDevice { reason: "NVIDIA's driver found no GPU".into() };
        return Err(refused.into_iter().find_map(Result::err).unwrap_or_else(none));
    }
    usable.into_iter().collect()
}

/// Opens the device as `info` describes it.
pub(crate) fn open(ordinal: usize, info: DeviceInfo) -> Result<CudaBackend> {
    driver()?;
    let device = device_at(ordinal)?;
    let (_, target) = describe(device)?;
    Ok(CudaBackend::new(info, target, Stream::new(Context::retain(device)?)?))
}

/// # Safety
///
/// The stream and its context must outlive the backend and its memory.
pub(crate) unsafe fn open_on_stream(stream: sys::CUstream) -> Result<CudaBackend> {
    // `CU_STREAM_PER_THREAD` names another stream on each thread, and transfers use several.
    if stream.addr() == 2 {
        return Err(Error::invalid("device", "the per-thread default stream cannot be shared; create a stream"));
    }
    driver()?;
    // SAFETY: the caller's promise is the one that this needs.
    let stream = unsafe { Stream::borrow(stream) }?;
    let (info, target) = describe(stream.context.device()?)?;
    Ok(CudaBackend::new(info, target, stream))
}

fn device_at(ordinal: usize) -> Result<sys::CUdevice> {
    let mut device = 0;
    // SAFETY: the driver checks the ordinal and writes one integer.
    call!(cuDeviceGet(&mut device, ordinal.try_into().unwrap_or(c_int::MAX)))?;
    Ok(device)
}

fn describe(device: sys::CUdevice) -> Result<(DeviceInfo, Target)> {
    let attribute = |attribute| {
        let mut value = 0;
        // SAFETY: the driver writes one integer.
        call!(cuDeviceGetAttribute(&mut value, attribute, device)).map(|()| value)
    };
    let (mut name, mut memory) = ([0_u8; 256], 0);
    // SAFETY: the driver writes at most 255 bytes.
    call!(cuDeviceGetName(name.as_mut_ptr().cast(), 255, device))?;
    // SAFETY: the driver writes one size.
    call!(cuDeviceTotalMem_v2(&mut memory, device))?;
    let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned();
    let major = attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
    let minor = attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    let target = Target::for_capability(10 * major + minor).ok_or_else(|| Error::NoDevice {
        reason: format!("{name} has compute capability {major}.{minor}, and the CUDA backend needs 5.0"),
    })?;
    let shared_bytes = attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?
        .max(attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?);
    let is_integrated = attribute(Attribute::CU_DEVICE_ATTRIBUTE_INTEGRATED)? != 0;
    let kind = if is_integrated { DeviceKind::Integrated } else { DeviceKind::Discrete };
    let size = |name| attribute(name).map(|value| value.max(1) as usize);
    // Of the cards that have the f64 matrix instruction, only those for data centres run it on tensor cores.
    let matrix_instructions: &[_] = match (major, minor) {
        (8 | 9, 0) => &[MatrixInstruction::F64],
        (10, 0) => &[MatrixInstruction::SLOW_F64],
        _ => &[],
    };
    let f32_units = if matches!((major, minor), (6 | 8, 0) | (7, _)) { 64 } else { 128 };
    let hardware = Hardware {
        processors: size(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        processor_registers: size(Attribute::CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR)?,
        workgroup_bytes: shared_bytes as usize,
        cache_bytes: size(Attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?.max(1 << 10),
        // The clock is in kHz, and is a peak that a busy card stays about an eighth under.
        f32_rate: (f32_units * size(Attribute::CU_DEVICE_ATTRIBUTE_CLOCK_RATE)? / 1_150_000).max(1),
        f64_slowdown: Some(size(Attribute::CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO)?),
        matrix_instructions,
        ..Hardware::guess(Vendor::Nvidia, &name, kind, LANES as usize)
    };
    let info = DeviceInfo {
        name,
        backend: BackendKind::Cuda,
        api: "CUDA",
        driver: format!("NVIDIA, for {}", version_name(driver()?.version)),
        kind,
        capabilities: capabilities(shared_bytes as usize, memory as u64),
        hardware,
    };
    Ok((info, target))
}

pub(super) fn capabilities(workgroup_bytes: usize, memory_bytes: u64) -> Capabilities {
    let memory_bytes = memory_bytes / ALIGNMENT * ALIGNMENT;
    Capabilities {
        f64: true,
        lanes: LANES as usize,
        replays_launches: true,
        has_streams: true,
        max_threads: 1024,
        max_groups: i32::MAX as usize,
        workgroup_bytes,
        max_immediate_bytes: MAX_PARAMS_BYTES,
        max_binding_bytes: memory_bytes,
        max_buffer_bytes: memory_bytes,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_driver_is_refused_with_both_versions() {
        let reason = require_version(10_020).unwrap_err();
        assert!(reason.contains("CUDA 10.2") && reason.contains("CUDA 11.4"), "{reason}");
        assert_eq!(require_version(13_000), Ok(()));
    }
}
