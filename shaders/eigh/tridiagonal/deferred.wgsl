// A step whose product with the matrix is taken before its reflector is known, which saves one exchange between all threads.
//
// The reflector's vector is u = e + factor x, where e is the unit vector of the `top` row and x is the column below that row.
// So y = A u = c + factor z, where c is column `top` of A and z = A x.

@include("eigh/tridiagonal/results")

// `form` is u^H y.
struct Step { found: Reflector, form: Real, w_top: Scalar }

// `alpha` is the column's entry in the top row, and `sums` has x^H x and x^H z.
fn step_of(alpha: Scalar, sums: vec2<Real>, c_top: Real, z_top: Scalar) -> Step {
    let found = reflector(alpha, sums.x);
    let beside = mul(found.factor, z_top);
    let form = fma(abs_squared(found.factor), sums.y, fma(2.0, re(beside), c_top));
    return Step(found, form, w_of(ONE, add(from_real(c_top), beside), found.tau, form));
}

// A row's entries of u, of w, and of column `top` after the update, which is the column of the next step.
struct Finished { u: Scalar, w: Scalar, next: Scalar }

fn finished(step: Step, row: u32, top: u32, x: Scalar, c: Scalar, z: Scalar) -> Finished {
    let exists = top <= row && row < params.rows;
    let u = opaque_scalar(u_of(x, row, top, step.found));
    let w = choose(w_of(u, mul_add(step.found.factor, z, c), step.found.tau, step.form), step.w_top, row == top);
    return Finished(u, choose(ZERO, w, exists), choose(ZERO, opaque_scalar(updated(c, u, w, ONE, step.w_top)), exists));
}
