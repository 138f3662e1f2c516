//! Block sizes and switch points. Tests override them, so that small inputs reach every path.

use crate::backend::DeviceInfo;

/// One field for each family of algorithms, whose module defines the type and its defaults.
#[derive(Debug, Clone)]
pub(crate) struct Tuning {
    pub(crate) blas: crate::blas::BlasTuning,
    pub(crate) householder: crate::householder::HouseholderTuning,
    pub(crate) qr: crate::qr::QrTuning,
    pub(crate) rotation: crate::rotation::RotationTuning,
    pub(crate) sparse: crate::sparse::SparseTuning,
    pub(crate) fused_qr: crate::qr::fused::FusedTuning,
    /// The workspace that a batch of least-squares problems may take beyond twice its size.
    pub(crate) lstsq_spare_bytes: usize,
    pub(crate) jacobi: crate::svd::jacobi::JacobiTuning,
    pub(crate) svd: crate::svd::SvdTuning,
}

impl Tuning {
    pub(super) fn new(info: &DeviceInfo) -> Self {
        Self {
            blas: crate::blas::BlasTuning::new(info),
            householder: crate::householder::HouseholderTuning::new(info),
            qr: crate::qr::QrTuning::new(info),
            rotation: crate::rotation::RotationTuning::new(),
            sparse: crate::sparse::SparseTuning::new(info),
            fused_qr: crate::qr::fused::FusedTuning::new(info),
            lstsq_spare_bytes: 32 << 20,
            jacobi: crate::svd::jacobi::JacobiTuning::new(info),
            svd: crate::svd::SvdTuning::new(info),
        }
    }
}

/// `default`, unless this is a debug build and `GIVENS_TUNING` (such as `qr.block=128,svd.pass_groups=64`) names
/// another value.
pub(crate) fn knob(name: &str, default: usize) -> usize {
    let overrides = std::env::var("GIVENS_TUNING").ok().filter(|_| cfg!(debug_assertions)).unwrap_or_default();
    let value = overrides.split(',').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')?.parse().ok());
    value.unwrap_or(default)
}
