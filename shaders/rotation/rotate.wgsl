// The two entries of [c s; -conj(s) c] * [upper; lower].

fn rotated_upper(c: Real, s: Scalar, upper: Scalar, lower: Scalar) -> Scalar { return mul_add(s, lower, scale(upper, c)); }
fn rotated_lower(c: Real, s: Scalar, upper: Scalar, lower: Scalar) -> Scalar { return mul_sub(conj(s), upper, scale(lower, c)); }
