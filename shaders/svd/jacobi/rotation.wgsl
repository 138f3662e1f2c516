// The rotation that makes two columns x and y orthogonal, and what stands in for a column that has vanished.

const ONE_BITS = EXPONENT_BIAS << EXPONENT_SHIFT;

// Roughly the magnitude bits of the cosine between x and y, or a negative number. Magnitude bits are close to a
// logarithm, so this needs no root and cannot underflow.
fn cosine_bits(x_square: Real, y_square: Real, product: Scalar) -> i32 {
    let lengths = (high_bits(x_square) + high_bits(y_square)) / 2u;
    return i32(magnitude_bits(product)) - i32(lengths) + i32(ONE_BITS);
}

// x <- cosine x - conj(sine) y and y <- sine x + cosine y.
struct Rotation { cosine: Real, sine: Scalar }

// The one of at most 45 degrees, from `difference` = |y|^2 - |x|^2 and x^H y = `product` * `ratio`. Its sine is returned
// without the factor `ratio`, which may be too small to hold.
fn jacobi_rotation(difference: Real, product: Scalar, ratio: Real) -> Rotation {
    // This is `power_of_two(-exponent_of(largest))` in fewer instructions.
    let largest = max(real_magnitude_bits(difference), magnitude_bits(scale(product, ratio)));
    let unit = from_high_bits(2u * ONE_BITS - clamp(largest & INFINITY_BITS, NORMAL_BITS, 2u * ONE_BITS - NORMAL_BITS));
    let adjacent = opaque(difference * unit);
    let half_opposite = opaque_scalar(scale(product, unit));
    let inverse_hypotenuse = inverse_root(fma(adjacent, adjacent, 4.0 * abs_squared(scale(half_opposite, ratio))));
    let cosine_square = fma(0.5 * abs(adjacent), inverse_hypotenuse, Real(0.5));
    let secant = inverse_root(cosine_square);
    let cosine = opaque(cosine_square * secant);
    let sine = scale(half_opposite, select(secant, -secant, has_sign_bit(difference)) * inverse_hypotenuse);
    // The error of the roots would add up over thousands of rotations; one Newton step removes it.
    let correction = -0.5 * opaque(abs_squared_add(scale(sine, ratio), opaque(fma(cosine, cosine, Real(-1.0)))));
    return Rotation(fma(cosine, correction, cosine), scale_add(sine, correction, sine));
}

// A pseudo-random number in [-1, 1].
fn noise(row: u32, seed: u32) -> Real {
    var bits = (row + 1u) * 0x9e3779b1u + seed * 0x85ebca6bu;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 13u)) * 0x297a2d39u;
    return Real(f32(bitcast<i32>(bits)) * 0x1p-31f);
}
