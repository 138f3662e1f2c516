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

// A thread loads its rows of up to PART_LOADS parts of the product at a time, in whole runs, which need no clamping.
const LONGEST_PART_RUN = 8u;
const PART_RUN = min(PART_LOADS, LONGEST_PART_RUN);

// The chunk's entries in the pivot row. They are double-buffered as in `total`.
var<workgroup> tops: array<Row, 2>;

struct Chunk { columns: array<Column, COLS>, above: OwnRow }

fn load_pack(index: u32) -> Pack { return a[index]; }

// The first step has no row above, and multiplies what it loads by 0.
fn load_above(col: u32) -> Scalar { return load_entry(entry(max(params.step, 1u) - 1u, loadable(col))); }

fn load_chunk(first_col: u32) -> Chunk {
    var chunk: Chunk;
    @unroll for (var c = 0u; c < COLS; c++) { chunk.columns[c] = load_column(first_col + c); }
    @unroll for (var i = 0u; i < OWN_COLS; i++) { chunk.above[i] = load_above(first_col + own_col(i)); }
    return chunk;
}

// The product's entry in the row above is that row's own sum of squares, of which each lane gets a share.
struct Summed { product: array<Pack, PACKS>, row_squares: Real }

fn part_start(part: u32) -> u32 { return at(params.previous, member, 0u, 0u) / PACK + part * (params.previous.col / PACK); }

fn squares_in(part: u32) -> Real {
    let row = params.step - 1u;
    return previous[part_start(part) + row / PACK][row % PACK * select(1u, 2u, IS_COMPLEX)];
}

fn sum_of_parts() -> Summed {
    const SQUARES_LOADS = (PART_LOADS + LANES - 1u) / LANES;
    let in_runs = params.previous_parts / PART_RUN * PART_RUN;
    var summed = Summed();
    for (var first = 0u; first < in_runs; first += PART_LOADS) {
        let count = min(PART_LOADS, in_runs - first);
        var squares: array<Real, SQUARES_LOADS>;
        var parts: array<array<Pack, PACKS>, PART_LOADS>;
        @unroll for (var i = 0u; i < SQUARES_LOADS; i++) { squares[i] = squares_in(first + min(i * LANES + thread % LANES, count - 1u)); }
        @unroll for (var run = 0u; run < PART_LOADS; run += PART_RUN) {
            if run == 0u || run < count {
                @unroll for (var i = run; i < run + PART_RUN; i++) {
                    @unroll for (var p = 0u; p < PACKS; p++) { parts[i][p] = previous[part_start(first + i) + pack_rows[p]]; }
                }
            }
        }
        @unroll for (var i = 0u; i < SQUARES_LOADS; i++) { summed.row_squares += select(Real(0.0), squares[i], i * LANES + thread % LANES < count); }
        @unroll for (var i = 0u; i < PART_LOADS; i++) {
            @unroll for (var p = 0u; p < PACKS; p++) { summed.product[p] += parts[i][p]; }
        }
    }
    for (var part = in_runs; part < params.previous_parts; part++) {
        summed.row_squares += select(Real(0.0), squares_in(part), thread % LANES == 0u);
        @unroll for (var p = 0u; p < PACKS; p++) { summed.product[p] += previous[part_start(part) + pack_rows[p]]; }
    }
    return summed;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    member = group.z;
    take_rows(invocation);
    let step = params.step;

    var u = load_column(step);
    var next = load_chunk(first_col_of(group.x, 0u));
    let corner = load_above(step);
    let summed = sum_of_parts();
    var x: Column;
    let right = reflector(choose(ZERO, conj(corner), step > 0u), lanes_sum_real(summed.row_squares, LANES));

    // x = tau A v, so that A G = A - x v^H.
    var squares = Real(0.0);
    @unroll for (var r = 0u; r < ROWS; r++) {
        x[r] = choose(ZERO, mul(right.tau, mul_add(right.factor, unpack(summed.product[r / PACK])[r % PACK], u[r])), is_active(r));
        u[r] = choose(ZERO, opaque_scalar(sub(u[r], x[r])), is_active(r));
        if row_of(r) > step { squares = abs_squared_add(u[r], squares); }
    }
    if holds_top() { tops[1][0] = top_of(u); }
    let tail_squared = total(squares, 1u);
    let left = reflector(tops[1][0], tail_squared);
    @unroll for (var r = 0u; r < ROWS; r++) {
        u[r] = choose(mul(u[r], left.factor), ONE, row_of(r) == step);
    }

    var product: Column;
    for (var iteration = 0u; iteration < params.iterations; iteration++) {
        let first_col = first_col_of(group.x, iteration);
        var chunk = next;
        if iteration + 1u < params.iterations { next = load_chunk(first_col_of(group.x, iteration + 1u)); }

        @unroll for (var i = 0u; i < OWN_COLS; i++) { chunk.above[i] = mul(chunk.above[i], conj(right.factor)); }
        let conj_v = whole_row(chunk.above);
        var dots = Row();
        @unroll for (var c = 0u; c < COLS; c++) {
            @unroll for (var r = 0u; r < ROWS; r++) {
                chunk.columns[c][r] = mul_sub(x[r], conj_v[c], chunk.columns[c][r]);
                dots[c] = conj_mul_add(u[r], chunk.columns[c][r], dots[c]);
            }
        }
        if holds_top() {
            @unroll for (var c = 0u; c < COLS; c++) { tops[iteration & 1u][c] = top_of(chunk.columns[c]); }
        }

        var own_y = own_totals(dots, iteration & 1u);
        var own_weights: OwnRow;
        @unroll for (var i = 0u; i < OWN_COLS; i++) {
            own_y[i] = opaque_scalar(mul(conj(left.tau), own_y[i]));
            let top = opaque_scalar(sub(tops[iteration & 1u][own_col(i)], own_y[i]));
            // The first column meets the 1 of v, which the next step adds itself.
            let col = first_col + own_col(i);
            own_weights[i] = choose(ZERO, conj(top), (col != step + 1u) & is_trailing(col));
        }
        let y = whole_row(own_y);
        let weights = whole_row(own_weights);
        @unroll for (var c = 0u; c < COLS; c++) {
            @unroll for (var r = 0u; r < ROWS; r++) {
                chunk.columns[c][r] = mul_sub(u[r], y[c], chunk.columns[c][r]);
                product[r] = mul_add(chunk.columns[c][r], weights[c], product[r]);
            }
            let start = column_start(first_col + c);
            @unroll for (var p = 0u; p < PACKS; p++) {
                if is_trailing(first_col + c) & has_pack(p) { a[start + pack_rows[p]] = pack_of(chunk.columns[c], p); }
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
