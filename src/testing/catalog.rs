//! Every kernel variant that a kind of device would compile, collected with no device.
//!
//! A backend that runs nothing lets each family of routines go through its shapes, however large, at no cost.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use num_complex::Complex;
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use crate::backend::{Backend, Download, Fence, KernelModule, Launch, Memory, Pipeline};
use crate::hardware::{Capabilities, Hardware};
use crate::kernel::STAND_INS;
use crate::shader::Variant;
use crate::{BackendKind, Batch, Device, DeviceInfo, DeviceKind, Error, Matrix, Result, Scalar};

/// Each family calls its routines on shapes that reach all its kernels. Reads give zeros.
fn exercise<T: Scalar>(gpu: &Device) -> Result<()> {
    crate::array::tests::exercise::<T>(gpu)?;
    crate::blas::tests::exercise::<T>(gpu)?;
    crate::householder::tests::exercise::<T>(gpu)?;
    crate::lstsq::tests::exercise::<T>(gpu)?;
    crate::qr::tests::exercise::<T>(gpu)?;
    crate::rotation::tests::exercise::<T>(gpu)?;
    crate::sparse::tests::exercise::<T>(gpu)?;
    crate::qr::fused::tests::exercise::<T>(gpu)?;
    crate::svd::jacobi::tests::exercise::<T>(gpu)?;
    crate::svd::tests::exercise::<T>(gpu)?;
    crate::elementwise::tests::exercise::<T>(gpu)?;
    crate::qr::pivoted::tests::exercise::<T>(gpu)?;
    crate::cholesky::tests::exercise::<T>(gpu)?;
    crate::lu::tests::exercise::<T>(gpu)?;
    crate::update::tests::exercise::<T>(gpu)?;
    crate::eigh::tests::exercise::<T>(gpu)?;
    crate::iterative::tests::exercise::<T>(gpu)?;
    crate::spectrum::tests::exercise::<T>(gpu)?;
    Ok(())
}

/// A GPU of this [family](Hardware::of_family), with the limits that it has through wgpu.
pub(crate) fn described(family: &str) -> DeviceInfo {
    let hardware = Hardware::of_family(family).unwrap().without_matrix_instructions();
    let capabilities = Capabilities {
        f64: true,
        lanes: 32,
        max_threads: 1024,
        workgroup_bytes: if family == "h100" { 48 << 10 } else { 64 << 10 },
        max_immediate_bytes: 256,
        max_binding_bytes: 2 << 30,
        max_buffer_bytes: 2 << 30,
        ..Capabilities::FLOOR
    };
    let (name, driver, kind) = (family.to_owned(), String::new(), DeviceKind::Discrete);
    let info = DeviceInfo { name, backend: BackendKind::Wgpu, api: "none", driver, kind, capabilities, hardware };
    info.described_as(hardware, capabilities)
}

/// An H100 with the tensor cores and the workgroup memory that it has on CUDA.
pub(crate) fn with_tensor_cores() -> DeviceInfo {
    let (hardware, plain) = (Hardware::of_family("h100").unwrap(), described("h100"));
    let capabilities = Capabilities { workgroup_bytes: hardware.workgroup_bytes, ..plain.capabilities };
    DeviceInfo { capabilities, hardware, ..plain }
}

/// A large GPU, cut down to what WebGPU promises.
pub(crate) fn webgpu_floor() -> DeviceInfo {
    let info = described("geforce");
    info.clone().described_as(info.hardware, Capabilities::FLOOR)
}

/// Shapes on both sides of the switch points of the kernels whose variants follow their sizes. They are too many to parse.
fn sweep<T: Scalar>(gpu: &Device) -> Result<()> {
    exercise::<T>(gpu)?;
    let squares = [2, 4, 8, 12, 16, 24, 32, 48, 64, 96, 128].map(|size| (size, size));
    for (rows, cols) in squares.into_iter().chain([(64, 8), (256, 16), (500, 32), (1000, 8)]) {
        for count in [1, 500] {
            let a = Batch::<T>::zeros(gpu, count, rows, cols)?;
            a.svd()?;
            a.qr()?.q()?;
        }
    }
    Matrix::<T>::zeros(gpu, 50_000, 32)?.qr()?.q().map(drop)
}

thread_local! {
    static LISTED: RefCell<Option<FxHashSet<Variant>>> = const { RefCell::new(None) };
}

/// Whether this thread only lists its launches' variants. If so, this one is now among them.
pub(crate) fn lists_instead(variant: &Variant) -> bool {
    LISTED.with_borrow_mut(|listed| listed.as_mut().map(|listed| listed.insert(variant.clone())).is_some())
}

/// The variants of more shapes than a [`Catalog`] has, for each scalar of the device. No shader is read.
pub(crate) fn variants_of(info: DeviceInfo) -> FxHashSet<Variant> {
    let gpu = Device::from_backend(Box::new(Collector::new(info).0)).unwrap();
    LISTED.set(Some(FxHashSet::default()));
    sweep::<f32>(&gpu).and_then(|()| sweep::<Complex<f32>>(&gpu)).unwrap();
    if gpu.info().supports_f64() {
        sweep::<f64>(&gpu).and_then(|()| sweep::<Complex<f64>>(&gpu)).unwrap();
    }
    LISTED.take().unwrap()
}

pub(crate) struct Catalog {
    pub(crate) kernels: Vec<KernelModule>,
    /// The name and WGSL of each variant.
    pub(crate) sources: Vec<(&'static str, String)>,
    pub(crate) submissions: usize,
    /// The kernels that each submission launches.
    pub(crate) launches: Vec<Vec<&'static str>>,
}

impl Catalog {
    pub(crate) fn of(info: DeviceInfo) -> Self {
        Self::of_work(info, |gpu| {
            exercise::<f32>(gpu)?;
            exercise::<Complex<f32>>(gpu)?;
            if gpu.info().supports_f64() {
                exercise::<f64>(gpu)?;
                exercise::<Complex<f64>>(gpu)?;
            }
            Ok(())
        })
    }

    pub(crate) fn of_work(info: DeviceInfo, work: impl FnOnce(&Device) -> Result<()>) -> Self {
        let (collector, lists) = Collector::new(info);
        let (kernels, launches) = (Arc::clone(&collector.kernels), Arc::clone(&collector.launches));
        let gpu = Device::from_backend(Box::new(collector)).unwrap();
        let stand_ins = STAND_INS.get();
        work(&gpu).unwrap();
        assert_eq!(STAND_INS.get(), stand_ins, "a kernel takes one buffer as two types, which costs a copy");
        Self {
            kernels: std::mem::take(&mut kernels.lock()),
            sources: gpu.kernels().sources(),
            launches: std::mem::take(&mut launches.lock()),
            submissions: lists.try_iter().count(),
        }
    }
}

pub(crate) fn assert_covers_every_kernel(catalog: &Catalog) {
    let mut sources = Vec::new();
    let shaders = Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    let mut folders = vec![shaders.clone()];
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else {
                let name = path.strip_prefix(&shaders).unwrap().with_extension("").to_string_lossy().replace('\\', "/");
                sources.push((name, std::fs::read_to_string(&path).unwrap()));
            }
        }
    }
    // An entry point that several kernels share is launched under their names.
    let is_included = |name: &str| sources.iter().any(|(_, source)| source.contains(&format!("@include(\"{name}\")")));
    let missed: Vec<_> = sources
        .iter()
        .filter(|(name, source)| source.contains("@compute") && !is_included(name))
        .filter(|(name, _)| !catalog.kernels.iter().any(|kernel| kernel.name == name))
        .map(|(name, _)| name)
        .collect();
    assert!(missed.is_empty(), "no launch reaches {missed:?}");
}

/// A backend that runs nothing.
pub(crate) struct Collector {
    info: DeviceInfo,
    kernels: Arc<Mutex<Vec<KernelModule>>>,
    launches: Arc<Mutex<Vec<Vec<&'static str>>>>,
    lists: Sender<usize>,
    pub(crate) refuses_next_list: AtomicBool,
}

impl Collector {
    /// With the length of each list of launches that it is handed.
    pub(crate) fn new(info: DeviceInfo) -> (Self, Receiver<usize>) {
        let (lists, lengths) = channel();
        (
            Self { info, kernels: Arc::default(), launches: Arc::default(), lists, refuses_next_list: false.into() },
            lengths,
        )
    }
}

impl Backend for Collector {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn allocate(&self, _: u64) -> Result<Memory> {
        Ok(Arc::new(()))
    }

    fn write(&self, _: &Memory, _: u64, _: &[u8]) -> Result<()> {
        Ok(())
    }

    fn start_read(&self, _: &Memory, _: u64, _: u64) -> Result<Download> {
        self.start_wait()
    }

    fn start_wait(&self) -> Result<Download> {
        Ok(Download::new(Arc::new(Reached), |into| {
            into.fill(0);
            Ok(())
        }))
    }

    fn compile(&self, kernel: &KernelModule) -> Result<Pipeline> {
        self.kernels.lock().push(kernel.clone());
        Ok(Arc::new(kernel.name))
    }

    fn run(&self, launches: &[Launch]) -> Result<()> {
        if self.refuses_next_list.swap(false, Ordering::Relaxed) {
            return Err(Error::out_of_memory(0));
        }
        let names = launches.iter().filter_map(|launch| launch.pipeline.downcast_ref().copied());
        self.launches.lock().push(names.collect());
        self.lists.send(launches.len()).unwrap();
        Ok(())
    }
}

struct Reached;

impl Fence for Reached {
    fn is_reached(&self) -> Result<bool> {
        Ok(true)
    }

    fn wait(&self, _: Duration) -> Result<()> {
        Ok(())
    }
}
