// The last step of a product: c = alpha sum + beta c. As in the BLAS, a term whose weight is 0 may hold NaN.

@group(0) @binding(0) var<storage, read_write> c: array<Scalar>;
@group(0) @binding(1) var<storage, read> alpha: array<Scalar>;
@group(0) @binding(2) var<storage, read> beta: array<Scalar>;

struct Weights { alpha: Scalar, beta: Scalar }

fn weights_of(member: u32) -> Weights {
    return Weights(
        coefficient(params.alpha, alpha[coefficient_at(params.alpha, member)]),
        coefficient(params.beta, beta[coefficient_at(params.beta, member)]),
    );
}

fn weighted(weights: Weights, sum: Scalar) -> Scalar {
    return choose(mul(weights.alpha, sum), ZERO, is_zero(weights.alpha));
}

fn update(member: u32, row: u32, col: u32, sum: Scalar) {
    let weights = weights_of(member);
    let index = at(params.c, member, row, col);
    var value = weighted(weights, sum);
    if !is_zero(weights.beta) { value = mul_add(weights.beta, c[index], value); }
    c[index] = value;
}
