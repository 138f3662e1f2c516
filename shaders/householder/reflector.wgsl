// The scalars of the reflector H = I - tau [1; v] [1; v]ᴴ with Hᴴ [alpha; x] = [beta; 0].

// v is x times `factor`.
struct Reflector { beta: Real, tau: Scalar, factor: Scalar }

// `squares` is |alpha|² + |x|². It must be far enough inside the range for its reciprocal to be normal.
fn reflector_of(alpha: Scalar, squares: Real) -> Reflector {
    let norm = root(squares);
    let beta = select(-norm, norm, has_sign_bit(re(alpha)));
    // The two terms have the same sign, so nothing cancels.
    let pivot = from_parts(re(alpha) - beta, im(alpha));
    let tau = scale(pivot, -divide(Real(1.0), beta));
    @if (IS_COMPLEX) {
        return Reflector(beta, tau, scale(conj(pivot), divide(Real(1.0), abs_squared(pivot))));
    } @else {
        return Reflector(beta, tau, divide(Real(1.0), pivot));
    }
}

// x has the magnitude bits `tail_bits`, and `tail` is the sum of the squares of x / 2^exponent. `factor` is for x so
// scaled, and beta is not scaled.
fn reflector_at_any_scale(alpha: Scalar, tail_bits: u32, tail: Real, exponent: i32) -> Reflector {
    if max(tail_bits, magnitude_bits(alpha)) >= INFINITY_BITS { return Reflector(real_nan(), nan(), nan()); }
    if tail_bits < NORMAL_BITS && is_zero(from_real(im(alpha))) { return Reflector(re(alpha), ZERO, ZERO); }
    let near_one = shifted(alpha, -exponent);
    let scaled = reflector_of(near_one, abs_squared_add(near_one, tail));
    return Reflector(re(shifted(from_real(scaled.beta), exponent)), scaled.tau, scaled.factor);
}
