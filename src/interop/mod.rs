//! Other crates' types. Each module has a feature, and both carry that crate's version, so that a later version can be
//! added beside it.
//!
//! `sprs` needs no module: its CSR arrays are those of [`Csr`](crate::sparse::Csr).

#[cfg(feature = "faer-024")]
pub mod faer_024;
#[cfg(feature = "nalgebra-035")]
pub mod nalgebra_035;
#[cfg(feature = "ndarray-017")]
pub mod ndarray_017;
