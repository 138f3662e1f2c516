//! Block sizes and switch points, derived from the description of the hardware. They were measured on an H100, and
//! scale from there with the registers, processors and cache. Tests override them, so that small inputs reach every path.

mod blas;
pub(crate) mod direct;
pub(crate) mod eigh;
pub(crate) mod elementwise;
pub(crate) mod iterative;
mod qr;
mod reduction;
mod sparse;
mod svd;

pub(crate) use blas::{BlasTuning, LARGEST_SUBSTITUTION, Tile};
#[cfg(test)]
pub(crate) use blas::{TENSOR_TILES, TILES};
pub(crate) use qr::{FusedQrTuning, HouseholderTuning, QrTuning, RotationTuning};
pub(crate) use sparse::SparseTuning;
pub(crate) use svd::{JacobiTuning, SvdTuning};

use crate::hardware::{DeviceInfo, Hardware};

/// The time that one launch or submission may take at the hardware's peak rate. Kernels reach a quarter of that or
/// more, and watchdogs allow about 2 s.
const LAUNCH_NANOSECONDS: u64 = 20_000_000;

#[derive(Debug, Clone)]
pub(crate) struct Tuning {
    /// The most f32 multiply-adds in one launch or submission, which keeps it clear of watchdogs.
    pub(crate) launch_work: u64,
    pub(crate) blas: BlasTuning,
    pub(crate) householder: HouseholderTuning,
    pub(crate) qr: QrTuning,
    pub(crate) fused_qr: FusedQrTuning,
    pub(crate) rotation: RotationTuning,
    pub(crate) sparse: SparseTuning,
    /// The workspace that a batch of least-squares problems may take beyond twice its size.
    pub(crate) lstsq_spare_bytes: usize,
    pub(crate) jacobi: JacobiTuning,
    pub(crate) reduction: reduction::ReductionTuning,
    pub(crate) svd: SvdTuning,
    pub(crate) elementwise: elementwise::ElementwiseTuning,
    pub(crate) iterative: iterative::IterativeTuning,
    pub(crate) eigh: eigh::EighTuning,
    pub(crate) direct: direct::DirectTuning,
}

impl Tuning {
    pub(crate) fn new(info: &DeviceInfo) -> Self {
        let hardware = &info.hardware;
        Self {
            launch_work: (hardware.processors * hardware.f32_rate) as u64 * LAUNCH_NANOSECONDS,
            blas: BlasTuning::new(hardware),
            householder: HouseholderTuning::new(hardware),
            qr: QrTuning::new(info),
            fused_qr: FusedQrTuning::new(hardware),
            rotation: RotationTuning::new(hardware),
            sparse: SparseTuning::new(info),
            lstsq_spare_bytes: 32 << 20,
            jacobi: JacobiTuning::new(hardware),
            reduction: reduction::ReductionTuning::new(hardware),
            svd: SvdTuning::new(info),
            elementwise: elementwise::ElementwiseTuning::new(info),
            iterative: iterative::IterativeTuning::new(info),
            eigh: eigh::EighTuning::new(info),
            direct: direct::DirectTuning::new(info),
        }
    }
}

/// `default`, unless this is a debug build and `GIVENS_TUNING` (such as `qr.wide_block=128,svd.pass_groups=64`) names
/// another value.
pub(crate) fn knob(name: &str, default: usize) -> usize {
    let overrides = std::env::var("GIVENS_TUNING").ok().filter(|_| cfg!(debug_assertions)).unwrap_or_default();
    let value = overrides.split(',').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')?.parse().ok());
    value.unwrap_or(default)
}

/// The registers of a thread that kernels may reckon with. NVIDIA's 255 count as 256.
fn thread_words(hardware: &Hardware) -> usize {
    hardware.thread_registers.next_multiple_of(2).min(256) * hardware.register_yield / 100
}

/// About as many threads as the device has arithmetic units, as a power of two. A launch with fewer leaves some idle.
fn busy_threads(hardware: &Hardware) -> usize {
    128 << hardware.processors.ilog2()
}
