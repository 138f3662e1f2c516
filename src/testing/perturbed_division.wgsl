// `prelude/division.wgsl` with the errors that WGSL allows, which real GPUs show and lavapipe does not: 2.5 ULP in a
// quotient, 2 in an inverse root, and both in a root. Equal arguments get equal errors, as in hardware.

fn perturbed(exact: Real, arguments: u32, most: u32) -> Real {
    let bits = real_magnitude_bits(exact);
    // Zero, infinity and NaN are exact, and nothing is pushed out of the range.
    let is_inside = bits >= 2u * NORMAL_BITS && bits < INFINITY_BITS - NORMAL_BITS;
    let steps = select(0, i32(((arguments * 2654435761u) >> 16u) % (2u * most + 1u)) - i32(most), is_inside);
    @if (IS_DOUBLE) { return bitcast<f64>(bitcast<i64>(exact) + i64(steps)); } @else { return bitcast<f32>(bitcast<i32>(exact) + steps); }
}

fn divide(x: Real, y: Real) -> Real {
    let quotient = perturbed(x / y, high_bits(x) + 31u * high_bits(y), 2u);
    // The reciprocal of such a divisor is subnormal, and is flushed.
    let is_too_large = real_magnitude_bits(y) > INFINITY_BITS - 2u * NORMAL_BITS && real_magnitude_bits(y) < INFINITY_BITS;
    return select(quotient, x * from_high_bits(params.hidden_zero), is_too_large && !IS_DOUBLE);
}

fn root(x: Real) -> Real { return perturbed(sqrt(x), high_bits(x), 4u); }
fn inverse_root(x: Real) -> Real { return perturbed(inverseSqrt(x), high_bits(x), 1u); }
