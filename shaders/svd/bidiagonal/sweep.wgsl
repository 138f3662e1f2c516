// One step of the reduction to bidiagonal form, in one pass that reads and writes the trailing matrix.
//
// The step before left its right reflector G = I - tau v v^H unapplied: the row above holds conj(v) before its scaling,
// and `previous` the product of the trailing matrix with that row, in parts. Every workgroup finishes G from them, finds
// this step's left reflector H, and then takes its share of the columns. A column stays in registers while G and H are
// applied to it and while it is added to the product for the next step.

struct Params {
    a: View,
    previous: View,
    products: View,
    bands: View,
    taus: View,
    rows: u32,
    cols: u32,
    step: u32,
    previous_parts: u32,
    groups: u32,
    turns: u32,
}

@group(0) @binding(0) var<storage, read_write> a: array<Scalar>;
@group(0) @binding(1) var<storage, read> previous: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> products: array<Scalar>;
@group(0) @binding(3) var<storage, read_write> bands: array<Real>;
@group(0) @binding(4) var<storage, read_write> taus: array<Scalar>;

// The entries in the row of this step, for each buffer of `total`.
var<workgroup> tops: array<Row, 2>;

struct Chunk { columns: array<Column, COLS>, above: Row }

fn load_above(col: u32) -> Scalar {
    var above = ZERO;
    if col < params.cols && params.step > 0u { above = a[entry(params.step - 1u, col)]; }
    return above;
}

fn load_chunk(first_col: u32) -> Chunk {
    var chunk: Chunk;
    @unroll for (var c = 0u; c < COLS; c++) {
        chunk.columns[c] = load_column(first_col + c);
        chunk.above[c] = load_above(first_col + c);
    }
    return chunk;
}

fn previous_product() -> Column {
    var product: Column;
    for (var first = 0u; first < params.previous_parts; first += PARTS) {
        var parts = array<Column, PARTS>();
        @unroll for (var part = 0u; part < PARTS; part++) {
            @unroll for (var r = 0u; r < ROWS; r++) {
                if first + part < params.previous_parts && is_active(r) {
                    parts[part][r] = previous[at(params.previous, member, 0u, first + part) + row_of(r)];
                }
            }
        }
        @unroll for (var part = 0u; part < PARTS; part++) {
            @unroll for (var r = 0u; r < ROWS; r++) { product[r] = add(product[r], parts[part][r]); }
        }
    }
    return product;
}

// The product's entry in the row above is that row's own sum of squares.
fn row_squares_above() -> Real {
    var sum = Real(0.0);
    for (var first = 0u; first < params.previous_parts; first += LANES) {
        let part = first + thread % LANES;
        if part < params.previous_parts { sum += re(previous[at(params.previous, member, params.step - 1u, part)]); }
    }
    return sum;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    member = group.z;
    take_rows(invocation);
    let step = params.step;

    var u = load_column(step);
    var next = load_chunk(first_col_of(group.x, 0u));
    let corner = load_above(step);
    let row_squares = row_squares_above();
    var x = previous_product();
    let right = reflector(conj(corner), lanes_sum_real(row_squares, LANES));

    // x = tau A v, so that A G = A - x v^H.
    var squares: Row;
    @unroll for (var r = 0u; r < ROWS; r++) {
        x[r] = mul(right.tau, mul_add(right.tail_factor, x[r], u[r]));
        u[r] = opaque_scalar(sub(u[r], x[r]));
        if row_of(r) > step { squares[0] = from_real(abs_squared_add(u[r], re(squares[0]))); }
    }
    if first_row == step { tops[1][0] = u[0]; }
    let tail_squared = re(total(squares, 1u)[0]);
    let left = reflector(tops[1][0], tail_squared);
    @unroll for (var r = 0u; r < ROWS; r++) {
        u[r] = choose(mul(u[r], left.tail_factor), ONE, row_of(r) == step);
        if group.x == 0u && is_active(r) { a[kept_entry(row_of(r), step)] = u[r]; }
    }
    if group.x == 0u && thread == 0u {
        keep(left, step, 0u);
        // The first step has no right reflector, and so writes the 0 that ends the superdiagonal.
        keep(right, select(step, params.cols, step == 0u) - 1u, 1u);
    }

    var product: Column;
    for (var turn = 0u; turn < params.turns; turn++) {
        let first_col = first_col_of(group.x, turn);
        var chunk = next;
        if turn + 1u < params.turns { next = load_chunk(first_col_of(group.x, turn + 1u)); }

        var dots = Row();
        @unroll for (var c = 0u; c < COLS; c++) {
            chunk.above[c] = mul(conj(chunk.above[c]), right.tail_factor);
            @unroll for (var r = 0u; r < ROWS; r++) {
                chunk.columns[c][r] = mul_sub(x[r], conj(chunk.above[c]), chunk.columns[c][r]);
                dots[c] = conj_mul_add(u[r], chunk.columns[c][r], dots[c]);
            }
            if first_row == step { tops[turn & 1u][c] = chunk.columns[c][0]; }
        }
        dots = total(dots, turn & 1u);

        @unroll for (var c = 0u; c < COLS; c++) {
            let col = first_col + c;
            let y = opaque_scalar(mul(conj(left.tau), dots[c]));
            let top = opaque_scalar(sub(tops[turn & 1u][c], y));
            // The first column meets the 1 of v, which the next step adds itself.
            let weight = choose(conj(top), ZERO, col == step + 1u);
            @unroll for (var r = 0u; r < ROWS; r++) {
                let updated = choose(mul_sub(u[r], y, chunk.columns[c][r]), top, r == 0u && first_row == step);
                product[r] = mul_add(updated, weight, product[r]);
                if col < params.cols && is_active(r) { a[entry(row_of(r), col)] = updated; }
            }
            if thread == c && col < params.cols && step > 0u { a[entry(step - 1u, col)] = chunk.above[c]; }
        }
    }
    store_product(product, group.x);
}
