// Plane rotations [c s; -conj(s) c] that take [f; g] to [r; 0], at any scale. These functions use no bindings.

struct Rotation { c: Real, s: Scalar, r: Scalar }

// x / |x| for x other than 0. It has a scale of its own, since x may be far smaller than its partner.
fn phase(x: Scalar) -> Scalar {
    @if (IS_COMPLEX) {
        let scaled = shifted(x, -exponent_of(magnitude_bits(x)));
        return scale(scaled, divide(Real(1.0), root(abs_squared(scaled))));
    } @else {
        return select(ONE, -ONE, has_sign_bit(x));
    }
}

// The rotation whose r has the phase `direction`, which makes conj(direction) * f real. f and g are not both 0.
fn rotation_towards(direction: Scalar, f: Scalar, g: Scalar) -> Rotation {
    let exponent = exponent_of(max(magnitude_bits(f), magnitude_bits(g)));
    let upper = shifted(f, -exponent);
    let lower = shifted(g, -exponent);
    let length = root(abs_squared_add(upper, abs_squared(lower)));
    let inverse = divide(Real(1.0), length);
    let c = re(mul(conj(direction), upper)) * inverse;
    return Rotation(c, scale(mul(direction, conj(lower)), inverse), shifted(scale(direction, length), exponent));
}

// LAPACK's: c is not negative, and r has the phase of f, or is |g| if f is 0.
fn lartg(f: Scalar, g: Scalar) -> Rotation {
    if is_zero(g) { return Rotation(Real(1.0), ZERO, f); }
    if is_zero(f) { return rotation_towards(ONE, ZERO, g); }
    return rotation_towards(phase(f), f, g);
}

// Classic BLAS's: a real r has the sign of the larger entry, and a complex one the phase of a.
fn rotg(a: Scalar, b: Scalar) -> Rotation {
    @if (IS_COMPLEX) {
        if is_zero(a) { return Rotation(Real(0.0), ONE, b); }
        return lartg(a, b);
    } @else {
        if is_zero(b) { return Rotation(ONE, ZERO, a); }
        if is_zero(a) { return Rotation(ZERO, ONE, b); }
        return rotation_towards(phase(select(b, a, abs(a) > abs(b))), a, b);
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
