// Plane rotations [c s; -conj(s) c] that take [f; g] to [r; 0], at any scale. These functions use no bindings.

struct Rotation { c: Real, s: Scalar, r: Scalar }

// Whether x is between 2^-48 and 2^48, where its square is far from both ends of the range.
fn is_moderate(x: Scalar) -> bool {
    return magnitude_bits(x) - ((EXPONENT_BIAS - 48u) << EXPONENT_SHIFT) < (96u << EXPONENT_SHIFT);
}

struct Length { value: Real, inverse: Real }

// A GPU's roots err to one side, which would add up along a column of rotations. One Newton step removes that.
fn length_from_square(square: Real) -> Length {
    let inverse = opaque(inverse_root(square));
    let value = square * inverse;
    let half = Real(0.5) * inverse;
    return Length(fma(fma(-value, value, square), half, value), fma(fma(-value, inverse, Real(1.0)), half, inverse));
}

// x / |x| for a moderate x.
fn phase(x: Scalar) -> Scalar {
    @if (IS_COMPLEX) {
        return scale(x, length_from_square(abs_squared(x)).inverse);
    } @else {
        return select(ONE, -ONE, has_sign_bit(x));
    }
}

// The rotation whose r has the phase `direction`, which makes conj(direction) * f real. The larger of f and g is moderate.
fn rotation_towards(direction: Scalar, f: Scalar, g: Scalar) -> Rotation {
    let length = length_from_square(abs_squared_add(f, abs_squared(g)));
    let c = re(mul(conj(direction), f)) * length.inverse;
    return Rotation(c, scale(mul(direction, conj(g)), length.inverse), scale(direction, length.value));
}

// The same at any scale, with the phase of `leader`. That has a scale of its own, since it may be far the smaller.
fn scaled_rotation(leader: Scalar, f: Scalar, g: Scalar) -> Rotation {
    let exponent = exponent_of(max(magnitude_bits(f), magnitude_bits(g)));
    let direction = phase(shifted(leader, -exponent_of(magnitude_bits(leader))));
    let rotation = rotation_towards(direction, shifted(f, -exponent), shifted(g, -exponent));
    return Rotation(rotation.c, rotation.s, shifted(rotation.r, exponent));
}

// LAPACK's: c is not negative, and r has the phase of f, or is |g| if f is 0.
fn lartg(f: Scalar, g: Scalar) -> Rotation {
    if is_moderate(f) & is_moderate(g) { return rotation_towards(phase(f), f, g); }
    if is_zero(g) { return Rotation(Real(1.0), ZERO, f); }
    return scaled_rotation(choose(f, ONE, is_zero(f)), choose(f, ZERO, is_zero(f)), g);
}

// Classic BLAS's: a real r has the sign of the larger entry, and a complex one the phase of a.
fn rotg(a: Scalar, b: Scalar) -> Rotation {
    @if (IS_COMPLEX) {
        if is_zero(a) { return Rotation(Real(0.0), ONE, b); }
        return lartg(a, b);
    } @else {
        let leader = select(b, a, abs(a) > abs(b));
        if is_moderate(a) & is_moderate(b) { return rotation_towards(phase(leader), a, b); }
        if is_zero(b) { return Rotation(ONE, ZERO, a); }
        if is_zero(a) { return Rotation(ZERO, ONE, b); }
        return scaled_rotation(leader, a, b);
    }
}

@if (!IS_COMPLEX) {
    // The one number from which c and s of `rotg(a, b)` can be recovered.
    fn rotg_z(a: Real, b: Real, rotation: Rotation) -> Real {
        if is_zero(b) || abs(a) > abs(b) { return rotation.s; }
        if is_zero(rotation.c) { return ONE; }
        return divide(ONE, opaque(rotation.c));
    }
}
