// `Real` and its bits. Every compiler is taken to be fast-math: it may reassociate, flush subnormals and assume that
// there is no NaN. So values are classified by their bits and scaled by exact powers of two.

@if (IS_DOUBLE) {
    alias Real = f64;
    const EPSILON = 0x1p-52lf;
    const EXPONENT_BIAS = 1023u;
    // Where the exponent starts in `high_bits`.
    const EXPONENT_SHIFT = 20u;

    fn high_bits(x: Real) -> u32 { return u32(bitcast<u64>(x) >> 32u); }
    fn from_high_bits(bits: u32) -> Real { return bitcast<f64>(u64(bits) << 32u); }

    // `x`, hidden from the optimiser, which then cannot regroup the operations on its two sides.
    fn opaque(x: Real) -> Real { return bitcast<f64>(bitcast<u64>(x) | u64(params.hidden_zero)); }
} @else {
    alias Real = f32;
    const EPSILON = 0x1p-23f;
    const EXPONENT_BIAS = 127u;
    const EXPONENT_SHIFT = 23u;

    fn high_bits(x: Real) -> u32 { return bitcast<u32>(x); }
    fn from_high_bits(bits: u32) -> Real { return bitcast<f32>(bits); }
    fn opaque(x: Real) -> Real { return bitcast<f32>(bitcast<u32>(x) | params.hidden_zero); }
}

// Magnitude bits order like the magnitudes. Those under NORMAL_BITS count as 0; from INFINITY_BITS up they are not finite.
const NORMAL_BITS = 1u << EXPONENT_SHIFT;
const INFINITY_BITS = (2u * EXPONENT_BIAS + 1u) << EXPONENT_SHIFT;

fn real_magnitude_bits(x: Real) -> u32 { return high_bits(x) & 0x7fffffffu; }

// True for -0 too.
fn has_sign_bit(x: Real) -> bool { return high_bits(x) >= 0x80000000u; }

fn real_nan() -> Real { return from_high_bits(0x7fffffffu ^ params.hidden_zero); }

// The exponent of magnitude bits, clamped so that both 2^e and 2^-e are normal.
fn exponent_of(bits: u32) -> i32 {
    return i32(clamp(bits >> EXPONENT_SHIFT, 1u, 2u * EXPONENT_BIAS - 1u)) - i32(EXPONENT_BIAS);
}

fn power_of_two(exponent: i32) -> Real { return from_high_bits(u32(exponent + i32(EXPONENT_BIAS)) << EXPONENT_SHIFT); }
