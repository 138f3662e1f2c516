//! Choosing a device.

use super::Device;
use crate::backend;
use crate::hardware::{BackendKind, Capabilities, DeviceInfo, Hardware};
use crate::{Error, Result};

const INSTALL_HINT: &str = if cfg!(target_family = "wasm") {
    "use a browser that has WebGPU turned on, and a page that is served over HTTPS or from localhost"
} else {
    "install your GPU's Vulkan, Metal or DirectX 12 driver, or without a GPU Mesa's software adapter lavapipe \
     (Debian and Ubuntu: apt-get install mesa-vulkan-drivers)"
};

/// Chooses a [`Device`]. What is not set here comes from `GIVENS_BACKEND`, `GIVENS_DEVICE` and `GIVENS_HARDWARE`, or
/// else is the best.
///
/// ```
/// let gpu = givens::Device::builder().backend(givens::BackendKind::Wgpu).webgpu_limits(true).build()?;
/// assert!(!gpu.info().supports_f64());
/// # Ok::<(), givens::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct DeviceBuilder {
    backend: Option<BackendKind>,
    selector: Option<Selector>,
    ceiling: Option<Capabilities>,
    hardware: Option<Hardware>,
}

#[derive(Debug, Clone)]
enum Selector {
    Index(usize),
    Name(String),
}

impl DeviceBuilder {
    /// Takes only devices of this backend.
    pub fn backend(mut self, backend: BackendKind) -> Self {
        self.backend = Some(backend);
        self
    }

    /// Takes the best device whose name contains `name`, in any letter case.
    pub fn name(mut self, name: &str) -> Self {
        self.selector = Some(Selector::Name(name.to_owned()));
        self
    }

    /// Takes the device at this index of [`Device::list`].
    pub fn index(mut self, index: usize) -> Self {
        self.selector = Some(Selector::Index(index));
        self
    }

    /// Takes the device that a user's text means, as `GIVENS_DEVICE` does: one or two digits are an
    /// [`index`](Self::index), and anything else, such as `4090`, is part of a [`name`](Self::name).
    pub fn name_or_index(self, text: &str) -> Self {
        // By the text alone, so that `1` on a machine with one device is an error and does not find "H100".
        match text.parse() {
            Ok(index) if text.len() <= 2 => self.index(index),
            _ => self.name(text),
        }
    }

    /// Cuts the device down to what WebGPU promises of every GPU: 128 MiB a matrix, no f64 and no subgroups.
    /// A program that works so works on any device. Implies the wgpu backend.
    pub fn webgpu_limits(mut self, limited: bool) -> Self {
        self.ceiling = limited.then_some(Capabilities::FLOOR);
        self
    }

    /// Tunes the kernels for this hardware, in place of the device's own description. Subgroups, workgroup memory and
    /// f64 are used as far as both have them. `GIVENS_HARDWARE` names a [family](Hardware::of_family) to the same end.
    pub fn hardware(mut self, hardware: Hardware) -> Self {
        self.hardware = Some(hardware);
        self
    }

    /// Opens the device.
    pub fn build(self) -> Result<Device> {
        backend::block_on(self.build_async())?
    }

    /// Like [`build`](Self::build), as a future for any executor. It never waits for the GPU, but loading a native
    /// driver still takes the thread some tenths of a second.
    pub async fn build_async(self) -> Result<Device> {
        let request = self.completed_by(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))?;
        let mut failure = None;
        let mut index = 0;
        for kind in [BackendKind::Cuda, BackendKind::Wgpu] {
            let wanted = request.backend.is_none_or(|backend| backend == kind);
            // Loading a driver takes time, so an unwanted one is listed only to count its devices.
            if !wanted && !matches!(request.selector, Some(Selector::Index(_))) {
                continue;
            }
            let found = match candidates(kind).await {
                Err(error) if request.backend == Some(kind) => return Err(error),
                Err(error) => {
                    log::info!("not using {kind}: {error}");
                    continue;
                }
                Ok(found) => found,
            };
            for Candidate { info, handle } in found {
                index += 1;
                if wanted && request.selector.as_ref().is_none_or(|selector| selector.matches(index - 1, &info)) {
                    let hardware = request.hardware.unwrap_or(info.hardware);
                    let ceiling = request.ceiling.unwrap_or(info.capabilities);
                    match handle.open(info.described_as(hardware, ceiling)).await {
                        Ok(device) => return Ok(device),
                        Err(error) => log::warn!("trying the next device: {}", failure.insert(error)),
                    }
                }
            }
        }
        match failure {
            Some(error) => Err(error),
            None => Err(request.nothing_matches(&list().await)),
        }
    }

    fn completed_by(mut self, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        if self.ceiling.is_some() {
            if self.backend == Some(BackendKind::Cuda) {
                return Err(Error::invalid("DeviceBuilder", "WebGPU's limits apply only to the wgpu backend"));
            }
            self.backend = Some(BackendKind::Wgpu);
        }
        if self.backend.is_none() {
            let name = variable("GIVENS_BACKEND").filter(|name| !name.eq_ignore_ascii_case("auto"));
            let unknown = |name| Error::invalid("GIVENS_BACKEND", format!("{name:?} is none of auto, wgpu and cuda"));
            self.backend = name.map(|name| name.parse().map_err(|_| unknown(name))).transpose()?;
        }
        match self.hardware {
            Some(hardware) => hardware.validate()?,
            None => self.hardware = variable("GIVENS_HARDWARE").map(|name| Hardware::of_family(&name)).transpose()?,
        }
        Ok(match variable("GIVENS_DEVICE") {
            Some(text) if self.selector.is_none() => self.name_or_index(&text),
            _ => self,
        })
    }

    fn nothing_matches(&self, devices: &[DeviceInfo]) -> Error {
        let devices: Vec<_> = devices.iter().enumerate().map(|(index, info)| format!("{index}: {info}")).collect();
        let backend = self.backend.map_or(String::new(), |backend| format!("{backend} "));
        let wanted = match &self.selector {
            Some(Selector::Index(index)) if !devices.is_empty() => format!("has index {index}"),
            Some(Selector::Name(name)) if !devices.is_empty() => format!("has {name:?} in its name"),
            _ => return Error::NoDevice { reason: format!("no {backend}adapter was found; {INSTALL_HINT}") },
        };
        Error::NoDevice { reason: format!("no {backend}device {wanted}; the devices are {}", devices.join(", ")) }
    }
}

impl Selector {
    fn matches(&self, index: usize, info: &DeviceInfo) -> bool {
        match self {
            Self::Index(wanted) => *wanted == index,
            Self::Name(name) => info.name.to_lowercase().contains(&name.to_lowercase()),
        }
    }
}

struct Candidate {
    info: DeviceInfo,
    handle: Handle,
}

enum Handle {
    Wgpu(backend::wgpu::Adapter),
    #[cfg(feature = "cuda-cudarc-019")]
    Cuda {
        ordinal: usize,
    },
}

impl Handle {
    async fn open(self, info: DeviceInfo) -> Result<Device> {
        let backend: Box<dyn backend::Backend> = match self {
            Self::Wgpu(adapter) => open_adapter(&adapter, info).await?,
            #[cfg(feature = "cuda-cudarc-019")]
            Self::Cuda { ordinal } => Box::new(backend::cuda::open(ordinal, info)?),
        };
        #[cfg(debug_assertions)]
        let backend = backend::dropping::wrap_if_asked(backend)?;
        Device::from_backend(backend)
    }
}

async fn open_adapter(adapter: &backend::wgpu::Adapter, info: DeviceInfo) -> Result<Box<dyn backend::Backend>> {
    #[cfg(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd"))]
    if let Some(direct) = backend::vulkan::open(adapter, &info).await? {
        return Ok(Box::new(direct));
    }
    Ok(Box::new(backend::wgpu::open(adapter, info).await?))
}

async fn candidates(kind: BackendKind) -> Result<Vec<Candidate>> {
    match kind {
        BackendKind::Wgpu => {
            let adapters = backend::wgpu::adapters().await.into_iter();
            Ok(adapters.map(|(adapter, info)| Candidate { info, handle: Handle::Wgpu(adapter) }).collect())
        }
        #[cfg(feature = "cuda-cudarc-019")]
        BackendKind::Cuda => {
            let devices = backend::cuda::devices()?.into_iter();
            Ok(devices.map(|(ordinal, info)| Candidate { info, handle: Handle::Cuda { ordinal } }).collect())
        }
        #[cfg(not(feature = "cuda-cudarc-019"))]
        BackendKind::Cuda => Err(Error::NoDevice { reason: "givens was built without its `cuda` feature".into() }),
    }
}

pub(super) async fn list() -> Vec<DeviceInfo> {
    let mut devices = Vec::new();
    for kind in [BackendKind::Cuda, BackendKind::Wgpu] {
        devices.extend(candidates(kind).await.unwrap_or_default().into_iter().map(|candidate| candidate.info));
    }
    devices
}

#[cfg(test)]
mod tests {
    use super::*;

    fn environment(name: &str) -> Option<String> {
        let values = [("GIVENS_BACKEND", "CUDA"), ("GIVENS_DEVICE", "2"), ("GIVENS_HARDWARE", "gcn")];
        values.into_iter().find(|&(variable, _)| variable == name).map(|(_, value)| value.to_owned())
    }

    #[test]
    fn the_environment_fills_only_what_the_builder_leaves_open() {
        let open = Device::builder().completed_by(environment).unwrap();
        assert!(matches!((open.backend, open.selector), (Some(BackendKind::Cuda), Some(Selector::Index(2)))));
        assert_eq!(open.hardware.map(|hardware| hardware.family), Some("gcn"));
        let set = Device::builder().backend(BackendKind::Wgpu).name("x").completed_by(environment).unwrap();
        assert!(matches!((set.backend, set.selector), (Some(BackendKind::Wgpu), Some(Selector::Name(_)))));
        let error = Device::builder().completed_by(|_| Some("opencl".into())).unwrap_err().to_string();
        assert!(error.contains("GIVENS_BACKEND") && error.contains("opencl"), "{error}");
    }

    #[test]
    fn only_a_short_number_is_an_index() {
        let selector = |text: &str| {
            let variable = |name: &str| (name == "GIVENS_DEVICE").then(|| text.to_owned());
            Device::builder().completed_by(variable).unwrap().selector
        };
        assert!(matches!(selector("12"), Some(Selector::Index(12))));
        for text in ["100", "4090", "T4"] {
            assert!(matches!(selector(text), Some(Selector::Name(name)) if name == text), "{text}");
        }
    }

    #[test]
    fn a_description_applies_as_far_as_the_limits_allow() {
        let open = |hardware| Device::builder().backend(BackendKind::Wgpu).hardware(hardware).build();
        let [h100, apple] = ["h100", "apple"].map(|family| Hardware::of_family(family).unwrap());
        let own = Device::list().into_iter().find(|info| info.backend == BackendKind::Wgpu).unwrap();
        let large = open(h100).unwrap();
        assert_eq!((large.tuning().blas.processors, large.info().workgroup_bytes()), (132, own.workgroup_bytes()));
        let small = open(apple.with_workgroup_bytes(20_000).with_subgroup_sizes(1..=1)).unwrap();
        assert_eq!((small.info().workgroup_bytes(), small.info().subgroup_size()), (20_000, None));
        assert!(!small.info().supports_f64());
        assert!(open(apple.with_processors(0)).unwrap_err().to_string().contains("processors is 0"));
    }

    #[test]
    fn an_unknown_name_lists_the_devices() {
        let error = Device::builder().name("no such card").build().unwrap_err().to_string();
        assert!(error.contains("no such card") && error.contains(Device::list()[0].name()), "{error}");
    }
}
