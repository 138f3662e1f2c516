// Comparing candidates for a pivot, and dividing by it.

// The leading bits of an entry's size, with any sign. That of a complex entry is within 12% of its modulus, and needs no square.
fn size_bits(entry: Scalar) -> u32 {
    var size = re(entry);
    @if (IS_COMPLEX) { size = fma(min(abs(re(entry)), abs(im(entry))), Real(0.5), max(abs(re(entry)), abs(im(entry)))); }
    return high_bits(size);
}

// 1 / pivot. A zero pivot has only zeros under it, whose multipliers are 0.
fn reciprocal_or_zero(pivot: Scalar) -> Scalar {
    let divisor = choose(pivot, ONE, is_zero(pivot));
    @if (IS_COMPLEX) {
        let exponent = exponent_of(magnitude_bits(divisor));
        let near_one = shifted(divisor, -exponent);
        let reciprocal = shifted(scale(conj(near_one), divide(Real(1.0), abs_squared(near_one))), -exponent);
    } @else {
        let reciprocal = divide(Real(1.0), divisor);
    }
    return choose(reciprocal, ZERO, is_zero(pivot));
}
