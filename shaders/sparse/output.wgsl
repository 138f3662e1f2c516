// y ← alpha * sum + beta * y. `Params` has `y`, `alpha`, `beta`, `partials`, `rows` and `vectors`.

@group(0) @binding(0) var<storage, read_write> y: array<Scalar>;
@group(0) @binding(1) var<storage, read> alpha: array<Scalar>;
@group(0) @binding(2) var<storage, read> beta: array<Scalar>;

fn write_sum(row: u32, vector: u32, sum: Scalar) {
    // The diagonal of a tall matrix is shorter than its rows.
    if row >= params.rows { return; }
    var y_factor = params.beta.value;
    var sum_factor = params.alpha.value;
    if params.beta.on_device != 0u { y_factor = beta[params.beta.offset]; }
    if params.alpha.on_device != 0u { sum_factor = alpha[params.alpha.offset]; }
    let index = at(params.y, 0u, row, vector);
    var result = choose(mul(sum_factor, sum), ZERO, is_zero(sum_factor));
    if !is_zero(y_factor) { result = mul_add(y_factor, y[index], result); }
    y[index] = result;
}
