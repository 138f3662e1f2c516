//! One module for each subcommand.

mod convert;
mod devices;
mod larfg;
mod lstsq;
mod qr;
mod rotg;
mod selftest;
mod spmv;
mod svd;

use crate::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Singular value decomposition A = U·diag(s)·Vᴴ; writes s.npy, u.npy and vt.npy
    Svd(svd::Svd),
    /// QR factorization A = Q·R; writes q.npy and r.npy
    Qr(qr::Qr),
    /// Least squares: the shortest X that minimises ‖A·X − B‖; writes x.npy
    Lstsq(lstsq::Lstsq),
    /// Sparse product Y = A·X; writes y.npy
    Spmv(spmv::Spmv),
    /// Plane rotations that turn each (a, b) into (r, 0), as BLAS's rotg; writes r.npy, c.npy, s.npy and, if real, z.npy
    Rotg(rotg::Rotg),
    /// Householder reflectors that turn [α, x…] into [β, 0…], as LAPACK's larfg; writes beta.npy, tau.npy and v.npy
    Larfg(larfg::Larfg),
    /// Convert between Matrix Market and .npy, keeping every digit; needs no device
    Convert(convert::Convert),
    /// List the devices, with their backend, f64 support and limits
    Devices(devices::Devices),
    /// Check the accuracy of every routine on a device, and print a report to paste into a bug
    Selftest(selftest::Selftest),
}

impl Command {
    pub(crate) fn run(self) -> Result<()> {
        match self {
            Self::Svd(command) => command.run(),
            Self::Qr(command) => command.run(),
            Self::Lstsq(command) => command.run(),
            Self::Spmv(command) => command.run(),
            Self::Rotg(command) => command.run(),
            Self::Larfg(command) => command.run(),
            Self::Convert(command) => command.run(),
            Self::Devices(command) => command.run(),
            Self::Selftest(command) => command.run(),
        }
    }
}
