//! Householder QR.

pub(crate) mod fused;
