// `Scalar` and its arithmetic, real or complex.

@if (IS_COMPLEX) {
    // A struct, so that `a * b` does not compile.
    struct Scalar { parts: vec2<Real> }

    fn from_parts(real: Real, imaginary: Real) -> Scalar { return Scalar(vec2(real, imaginary)); }
    fn re(x: Scalar) -> Real { return x.parts.x; }
    fn im(x: Scalar) -> Real { return x.parts.y; }
    fn add(x: Scalar, y: Scalar) -> Scalar { return Scalar(x.parts + y.parts); }
    fn sub(x: Scalar, y: Scalar) -> Scalar { return Scalar(x.parts - y.parts); }
    fn neg(x: Scalar) -> Scalar { return Scalar(-x.parts); }
    fn conj(x: Scalar) -> Scalar { return from_parts(re(x), -im(x)); }
    fn scale(x: Scalar, factor: Real) -> Scalar { return Scalar(x.parts * factor); }
    fn scale_add(x: Scalar, factor: Real, y: Scalar) -> Scalar { return Scalar(fma(x.parts, vec2(factor), y.parts)); }
    fn mul(x: Scalar, y: Scalar) -> Scalar {
        return from_parts(fma(re(x), re(y), -(im(x) * im(y))), fma(re(x), im(y), im(x) * re(y)));
    }
    fn mul_add(x: Scalar, y: Scalar, z: Scalar) -> Scalar {
        return from_parts(fma(re(x), re(y), fma(-im(x), im(y), re(z))), fma(re(x), im(y), fma(im(x), re(y), im(z))));
    }
    fn abs_squared(x: Scalar) -> Real { return fma(re(x), re(x), im(x) * im(x)); }
    fn abs_squared_add(x: Scalar, sum: Real) -> Real { return fma(re(x), re(x), fma(im(x), im(x), sum)); }
    fn choose(if_false: Scalar, if_true: Scalar, condition: bool) -> Scalar {
        return Scalar(select(if_false.parts, if_true.parts, condition));
    }
    // Of the larger part.
    fn magnitude_bits(x: Scalar) -> u32 { return max(real_magnitude_bits(re(x)), real_magnitude_bits(im(x))); }
    fn opaque_scalar(x: Scalar) -> Scalar { return from_parts(opaque(re(x)), opaque(im(x))); }

    const ZERO = Scalar(vec2<Real>(0.0, 0.0));
    const ONE = Scalar(vec2<Real>(1.0, 0.0));
} @else {
    alias Scalar = Real;

    fn from_parts(real: Real, imaginary: Real) -> Scalar { return real; }
    fn re(x: Scalar) -> Real { return x; }
    fn im(x: Scalar) -> Real { return Real(0.0); }
    fn add(x: Scalar, y: Scalar) -> Scalar { return x + y; }
    fn sub(x: Scalar, y: Scalar) -> Scalar { return x - y; }
    fn neg(x: Scalar) -> Scalar { return -x; }
    fn conj(x: Scalar) -> Scalar { return x; }
    fn scale(x: Scalar, factor: Real) -> Scalar { return x * factor; }
    fn scale_add(x: Scalar, factor: Real, y: Scalar) -> Scalar { return fma(x, factor, y); }
    fn mul(x: Scalar, y: Scalar) -> Scalar { return x * y; }
    fn mul_add(x: Scalar, y: Scalar, z: Scalar) -> Scalar { return fma(x, y, z); }
    fn abs_squared(x: Scalar) -> Real { return x * x; }
    fn abs_squared_add(x: Scalar, sum: Real) -> Real { return fma(x, x, sum); }
    fn choose(if_false: Scalar, if_true: Scalar, condition: bool) -> Scalar { return select(if_false, if_true, condition); }
    fn magnitude_bits(x: Scalar) -> u32 { return real_magnitude_bits(x); }
    fn opaque_scalar(x: Scalar) -> Scalar { return opaque(x); }

    const ZERO = Real(0.0);
    const ONE = Real(1.0);
}

fn from_real(x: Real) -> Scalar { return from_parts(x, Real(0.0)); }
fn nan() -> Scalar { return from_parts(real_nan(), real_nan()); }

// conj(x) * y + z
fn conj_mul_add(x: Scalar, y: Scalar, z: Scalar) -> Scalar { return mul_add(conj(x), y, z); }

// z - x * y
fn mul_sub(x: Scalar, y: Scalar, z: Scalar) -> Scalar { return mul_add(neg(x), y, z); }

// True for subnormals too, and false for NaN.
fn is_zero(x: Scalar) -> bool { return magnitude_bits(x) < NORMAL_BITS; }
fn is_finite(x: Scalar) -> bool { return magnitude_bits(x) < INFINITY_BITS; }

// x * 2^exponent, kept apart from the arithmetic around it.
fn shifted(x: Scalar, exponent: i32) -> Scalar { return opaque_scalar(scale(opaque_scalar(x), power_of_two(exponent))); }

// A `Pack` is the PACK scalars that one 16-byte load moves.
@if (IS_DOUBLE) { alias Pack = vec2<f64>; } @else { alias Pack = vec4<f32>; }
const PACK = select(4u, 2u, IS_DOUBLE) / select(1u, 2u, IS_COMPLEX);

fn unpack(packed: Pack) -> array<Scalar, PACK> {
    var values: array<Scalar, PACK>;
    @unroll for (var i = 0u; i < PACK; i++) {
        @if (IS_COMPLEX) { values[i] = from_parts(packed[2u * i], packed[2u * i + 1u]); } @else { values[i] = packed[i]; }
    }
    return values;
}

fn pack(values: array<Scalar, PACK>) -> Pack {
    var packed: Pack;
    @unroll for (var i = 0u; i < PACK; i++) {
        @if (IS_COMPLEX) {
            packed[2u * i] = re(values[i]);
            packed[2u * i + 1u] = im(values[i]);
        } @else {
            packed[i] = values[i];
        }
    }
    return packed;
}
