//! What a device is and what it can do.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// The GPU API that runs the kernels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BackendKind {
    /// Vulkan, Metal or DirectX 12, through wgpu.
    Wgpu,
    /// NVIDIA's driver. Needs the `cuda` feature.
    Cuda,
}

impl fmt::Display for BackendKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Wgpu => "wgpu",
            Self::Cuda => "cuda",
        })
    }
}

impl FromStr for BackendKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        [Self::Wgpu, Self::Cuda]
            .into_iter()
            .find(|kind| name.eq_ignore_ascii_case(&kind.to_string()))
            .ok_or_else(|| Error::invalid("backend", format!("{name:?} is neither \"wgpu\" nor \"cuda\"")))
    }
}

/// The kind of hardware behind a device.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A GPU with memory of its own.
    Discrete,
    /// A GPU that shares the host's memory.
    Integrated,
    /// A virtual GPU, or one that the driver does not classify.
    Other,
    /// A driver that runs on the CPU: right, but slow.
    Software,
}

impl fmt::Display for DeviceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Discrete => "discrete GPU",
            Self::Integrated => "integrated GPU",
            Self::Other => "GPU",
            Self::Software => "software adapter",
        })
    }
}

/// The name, backend and limits of a device.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DeviceInfo {
    pub(crate) name: String,
    pub(crate) backend: BackendKind,
    pub(crate) api: &'static str,
    pub(crate) driver: String,
    pub(crate) kind: DeviceKind,
    pub(crate) capabilities: Capabilities,
}

/// What algorithms choose their kernel variants by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Capabilities {
    pub(crate) f64: bool,
    /// A power of two that divides every subgroup's size; 1 without subgroup operations.
    pub(crate) lanes: usize,
    /// Whether the f64 matrix products of the shader prelude run on tensor cores.
    pub(crate) f64_tensor_cores: bool,
    /// Whether a repeated list of launches is replayed, which about halves the time of a short launch.
    pub(crate) replays_launches: bool,
    /// Invocations in one workgroup.
    pub(crate) max_threads: usize,
    /// Workgroups along x in one launch.
    pub(crate) max_groups: usize,
    pub(crate) workgroup_bytes: usize,
    /// 0 without immediates.
    pub(crate) max_immediate_bytes: u32,
    pub(crate) max_binding_bytes: u64,
    pub(crate) max_buffer_bytes: u64,
}

impl Capabilities {
    /// What WebGPU promises of every device.
    pub(crate) const FLOOR: Self = Self {
        f64: false,
        lanes: 1,
        f64_tensor_cores: false,
        replays_launches: false,
        max_threads: 256,
        max_groups: super::MAX_GROUPS,
        workgroup_bytes: 16 << 10,
        max_immediate_bytes: 0,
        max_binding_bytes: 128 << 20,
        max_buffer_bytes: 256 << 20,
    };

    /// What both have.
    pub(crate) fn limited_to(self, ceiling: Self) -> Self {
        Self {
            f64: self.f64 && ceiling.f64,
            lanes: self.lanes.min(ceiling.lanes),
            f64_tensor_cores: self.f64_tensor_cores && ceiling.f64_tensor_cores,
            replays_launches: self.replays_launches && ceiling.replays_launches,
            max_threads: self.max_threads.min(ceiling.max_threads),
            max_groups: self.max_groups.min(ceiling.max_groups),
            workgroup_bytes: self.workgroup_bytes.min(ceiling.workgroup_bytes),
            max_immediate_bytes: self.max_immediate_bytes.min(ceiling.max_immediate_bytes),
            max_binding_bytes: self.max_binding_bytes.min(ceiling.max_binding_bytes),
            max_buffer_bytes: self.max_buffer_bytes.min(ceiling.max_buffer_bytes),
        }
    }
}

impl DeviceInfo {
    /// The name that the driver gives the device.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The backend that drives it.
    pub fn backend(&self) -> BackendKind {
        self.backend
    }

    /// The native API under the backend, such as `Vulkan`, `Metal`, `DirectX 12` or `CUDA`.
    pub fn api(&self) -> &str {
        self.api
    }

    /// The driver's name and version, as far as it tells them.
    pub fn driver(&self) -> &str {
        &self.driver
    }

    /// The kind of hardware.
    pub fn kind(&self) -> DeviceKind {
        self.kind
    }

    /// Whether `f64` and `Complex<f64>` work.
    pub fn supports_f64(&self) -> bool {
        self.capabilities.f64
    }

    /// The smallest subgroup size, if kernels use subgroup operations.
    pub fn subgroup_size(&self) -> Option<usize> {
        Some(self.capabilities.lanes).filter(|&lanes| lanes > 1)
    }

    /// The bytes of shared memory that one workgroup may use.
    pub fn workgroup_bytes(&self) -> usize {
        self.capabilities.workgroup_bytes
    }

    /// The bytes that one dense matrix or vector may span.
    pub fn max_matrix_bytes(&self) -> u64 {
        self.capabilities.max_binding_bytes
    }

    /// The bytes that one batch may hold.
    pub fn max_batch_bytes(&self) -> u64 {
        self.capabilities.max_buffer_bytes
    }
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}, {})", self.name, self.api, self.kind)
    }
}
