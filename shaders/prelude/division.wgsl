// Kernels divide and take roots only through these, so that tests can add the error that WGSL allows.
// A divisor must lie between 2^-126 and 2^126 in f32.
fn divide(x: Real, y: Real) -> Real { return x / y; }
fn root(x: Real) -> Real { return sqrt(x); }
fn inverse_root(x: Real) -> Real { return inverseSqrt(x); }
