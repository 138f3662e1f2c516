// One step of xGEBD2, in one pass that reads and writes the trailing matrix.
//
// The step before left its right reflector G = I - tau v v^H unapplied: the row above holds conj(v) before its scaling,
// and `previous` the product of the trailing matrix with that row, in parts. Every workgroup finishes G from them, finds
// this step's left reflector H, and then takes its share of the columns. A column stays in registers while G and H are
// applied to it and while it is added to the product for the next step.

@include("svd/bidiagonal/results")
@include("reduction/pass")
@include("reduction/entries")

struct Params {
    a: View,
    previous: View,
    products: View,
    bands: View,
    scalars: View,
    rows: u32,
    cols: u32,
    step: u32,
    previous_parts: u32,
    groups: u32,
    iterations: u32,
}

@group(0) @binding(0) var<storage, read_write> a: array<Pack>;
@group(0) @binding(1) var<storage, read> previous: array<Pack>;
@group(0) @binding(2) var<storage, read_write> products: array<Pack>;
@group(0) @binding(3) var<storage, read_write> bands: array<Real>;
@group(0) @binding(4) var<storage, read_write> scalars: array<Scalar>;

// The parts of the product that a thread loads at a time.
const PART_LOADS = COLS;

// The chunk's entries in the pivot row. They are double-buffered as in `total`.
var<workgroup> tops: array<Row, 2>;

struct Chunk { columns: array<Column, COLS>, above: Row }

fn load_pack(index: u32) -> Pack { return a[index]; }

// The first step has no row above, and multiplies what it loads by 0.
fn load_above(col: u32) -> Scalar { return load_entry(entry(max(params.step, 1u) - 1u, loadable(col))); }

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
    for (var first = 0u; first < params.previous_parts; first += PART_LOADS) {
        @unroll for (var part = 0u; part < PART_LOADS; part++) {
            let start = at(params.previous, member, 0u, min(first + part, params.previous_parts - 1u)) / PACK;
            @unroll for (var p = 0u; p < PACKS; p++) {
                let values = unpack(previous[start + pack_rows[p]]);
                @unroll for (var r = 0u; r < PACK; r++) {
                    product[p * PACK + r] = add(product[p * PACK + r], choose(ZERO, values[r], first + part < params.previous_parts));
                }
            }
        }
    }
    return product;
}

// The product's entry in the row above is that row's own sum of squares.
fn row_squares_above() -> Real {
    var sum = Real(0.0);
    for (var first = 0u; first < params.previous_parts; first += LANES) {
        let part = first + thread % LANES;
        let index = at(params.previous, member, params.step - 1u, min(part, params.previous_parts - 1u));
        let values = unpack(previous[index / PACK]);
        @unroll for (var r = 0u; r < PACK; r++) {
            sum += select(Real(0.0), re(values[r]), r == index % PACK && part < params.previous_parts);
        }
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
    let corner = choose(ZERO, load_above(step), step > 0u);
    let row_squares = row_squares_above();
    var x = previous_product();
    let right = reflector(conj(corner), lanes_sum_real(row_squares, LANES));

    // x = tau A v, so that A G = A - x v^H.
    var squares: Row;
    @unroll for (var r = 0u; r < ROWS; r++) {
        x[r] = choose(ZERO, mul(right.tau, mul_add(right.factor, x[r], u[r])), is_active(r));
        u[r] = choose(ZERO, opaque_scalar(sub(u[r], x[r])), is_active(r));
        if row_of(r) > step { squares[0] = from_real(abs_squared_add(u[r], re(squares[0]))); }
    }
    if holds_top() { tops[1][0] = top_of(u); }
    let tail_squared = re(total(squares, 1u)[0]);
    let left = reflector(tops[1][0], tail_squared);
    @unroll for (var r = 0u; r < ROWS; r++) {
        u[r] = choose(mul(u[r], left.factor), ONE, row_of(r) == step);
    }

    var product: Column;
    for (var iteration = 0u; iteration < params.iterations; iteration++) {
        let first_col = first_col_of(group.x, iteration);
        var chunk = next;
        if iteration + 1u < params.iterations { next = load_chunk(first_col_of(group.x, iteration + 1u)); }

        var dots = Row();
        @unroll for (var c = 0u; c < COLS; c++) {
            let conj_v = mul(chunk.above[c], conj(right.factor));
            @unroll for (var r = 0u; r < ROWS; r++) {
                chunk.columns[c][r] = mul_sub(x[r], conj_v, chunk.columns[c][r]);
                dots[c] = conj_mul_add(u[r], chunk.columns[c][r], dots[c]);
            }
            if holds_top() { tops[iteration & 1u][c] = top_of(chunk.columns[c]); }
        }
        dots = total(dots, iteration & 1u);

        @unroll for (var c = 0u; c < COLS; c++) {
            let col = first_col + c;
            let y = opaque_scalar(mul(conj(left.tau), dots[c]));
            let top = opaque_scalar(sub(tops[iteration & 1u][c], y));
            // The first column meets the 1 of v, which the next step adds itself.
            let weight = choose(conj(top), ZERO, col == step + 1u || col >= params.cols);
            @unroll for (var r = 0u; r < ROWS; r++) {
                chunk.columns[c][r] = mul_sub(u[r], y, chunk.columns[c][r]);
                product[r] = mul_add(chunk.columns[c][r], weight, product[r]);
            }
            let start = entry(0u, col) / PACK;
            @unroll for (var p = 0u; p < PACKS; p++) {
                if col < params.cols && has_pack(p) { a[start + pack_rows[p]] = pack_of(chunk.columns[c], p); }
            }
        }
    }
    store_product(product, group.x);

    // Every workgroup has found the same reflectors, and the last one stores them.
    if group.x + 1u < params.groups { return; }
    @unroll for (var r = 0u; r < ROWS; r++) {
        if is_active(r) { store_entry(kept_entry(0u, step) / PACK + pack_rows[r / PACK], r % PACK, u[r]); }
    }
    if thread == 0u {
        keep_left(left, step);
        // The first step has no right reflector, and so writes the 0 that ends the superdiagonal.
        keep_right(right, select(step, params.cols, step == 0u) - 1u);
    }
}
