// The half of a step of xLABRD that reads the trailing matrix A, once. It finds the left reflector I - tau u u^H, the row
// y = conj(tau) u^H A of its update, the pivot row that this leaves, and the product of A with that row's adjoint. From
// that product `panel_rows` makes the right reflector's update.
//
// A still lacks the panel's earlier updates, left * right. So each column is extended by its column of `right`, of which
// each of the first PANEL_TERMS threads holds one entry, and the same sums then give the corrections too.
//
// If IS_SEGMENTED, only the first segment of the columns stays in registers, and the others are read twice.

@include("svd/bidiagonal/results")
@include("reduction/pass")
@include("svd/bidiagonal/panel")

struct Params {
    a: View,
    left: View,
    right: View,
    // The products of the column below the diagonal with each column of `left`, and its sum of squares in SQUARES_SLOT.
    incoming: View,
    // The products of each row of `right` with the new pivot row.
    outgoing: View,
    products: View,
    bands: View,
    scalars: View,
    rows: u32,
    cols: u32,
    step: u32,
    // The terms that the panel has gathered so far.
    terms: u32,
    incoming_parts: u32,
    segments: u32,
    groups: u32,
    iterations: u32,
}

@group(0) @binding(0) var<storage, read> a: array<Pack>;
@group(0) @binding(1) var<storage, read_write> left: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> right: array<Scalar>;
@group(0) @binding(3) var<storage, read> incoming: array<Pack>;
@group(0) @binding(4) var<storage, read_write> outgoing: array<Scalar>;
@group(0) @binding(5) var<storage, read_write> products: array<Pack>;
@group(0) @binding(6) var<storage, read_write> bands: array<Real>;
@group(0) @binding(7) var<storage, read_write> scalars: array<Scalar>;

const TILE_SUBGROUPS = PANEL_TERMS / LANES;
const SUM_LOADS = 8u;

// Each subgroup's share of the chunk's entries in the pivot row, corrections included. It is double-buffered as in `total`.
var<workgroup> tops: array<array<Row, TILE_SUBGROUPS>, 2>;

// The diagonal entry, which xLARFG calls alpha.
var<workgroup> alpha: Scalar;

var<private> extension_start: u32;

fn load_pack(index: u32) -> Pack { return a[index]; }

struct Chunk { columns: array<Column, COLS>, extension: Row }

fn load_chunk(first_col: u32) -> Chunk {
    var chunk = Chunk();
    @unroll for (var c = 0u; c < COLS; c++) {
        chunk.columns[c] = load_column(first_col + c);
        if thread < params.terms { chunk.extension[c] = right[extension_start + loadable(first_col + c) * PANEL_TERMS]; }
    }
    return chunk;
}

fn incoming_slice() -> Pack {
    var sum = Pack();
    for (var first = 0u; first < params.incoming_parts; first += SUM_LOADS * SUM_SLICES) {
        var loaded: array<Pack, SUM_LOADS>;
        @unroll for (var i = 0u; i < SUM_LOADS; i++) { loaded[i] = load_incoming(first + i * SUM_SLICES + thread / SUM_PACKS, thread); }
        @unroll for (var i = 0u; i < SUM_LOADS; i++) { sum = part_added(sum, loaded[i], first + i * SUM_SLICES + thread / SUM_PACKS); }
    }
    return sum;
}

fn u_of(column: Column, found: Reflector) -> Column {
    var u: Column;
    @unroll for (var r = 0u; r < ROWS; r++) {
        u[r] = choose(choose(ZERO, mul(column[r], found.factor), is_active(r)), ONE, row_of(r) == params.step);
    }
    return u;
}

fn add_later_dots(dots: ptr<function, Row>, first_col: u32, found: Reflector) {
    for (var segment = 1u; segment < params.segments; segment++) {
        take_segment(segment);
        let u = u_of(load_column(params.step), found);
        @unroll for (var c = 0u; c < COLS; c++) {
            let column = load_column(first_col + c);
            @unroll for (var r = 0u; r < ROWS; r++) { (*dots)[c] = conj_mul_add(u[r], column[r], (*dots)[c]); }
        }
    }
    take_segment(0u);
}

// These rows of the workgroup's product wait in `products` from one iteration to the next.
fn add_later_products(weights: Row, first_col: u32, group: u32, is_first: bool) {
    for (var end = params.segments; end > 1u; end--) {
        take_segment(end - 1u);
        var product = Column();
        @unroll for (var p = 0u; p < PACKS; p++) {
            if has_pack(p) & !is_first {
                let values = unpack(products[at(params.products, member, 0u, group) / PACK + pack_rows[p]]);
                @unroll for (var r = 0u; r < PACK; r++) { product[p * PACK + r] = values[r]; }
            }
        }
        @unroll for (var c = 0u; c < COLS; c++) {
            let column = load_column(first_col + c);
            @unroll for (var r = 0u; r < ROWS; r++) { product[r] = mul_add(column[r], weights[c], product[r]); }
        }
        store_product(product, group);
    }
    take_segment(0u);
}

fn keep_u(u: Column) {
    let kept = at(params.left, member, 0u, params.terms);
    @unroll for (var r = 0u; r < ROWS; r++) {
        if is_active(r) { left[kept + row_of(r)] = u[r]; }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    member = group.z;
    take_rows(invocation);
    let step = params.step;

    var u = load_column(step);
    extension_start = at(params.right, member, thread, 0u);
    var left_top = ZERO;
    if thread < params.terms { left_top = left[at(params.left, member, step, thread)]; }
    var next = load_chunk(first_col_of(group.x, 0u));
    share_incoming(incoming_slice(), thread);
    if holds_top() { alpha = top_of(u); }
    workgroupBarrier();

    let found = reflector(alpha, re(incoming_sum(SQUARES_SLOT)));
    // This thread's entry of u^H left.
    var u_left = ZERO;
    if thread < params.terms { u_left = conj_mul_add(found.factor, incoming_sum(thread), left_top); }
    u = u_of(u, found);

    // This workgroup's shares of the products of A, and of `right`, with the adjoint of the new pivot row.
    var product: Column;
    var extension_product = ZERO;
    for (var iteration = 0u; iteration < params.iterations; iteration++) {
        let first_col = first_col_of(group.x, iteration);
        let chunk = next;
        if iteration + 1u < params.iterations { next = load_chunk(first_col_of(group.x, iteration + 1u)); }

        // u^H (A - left * right), and the pivot row of A - left * right.
        var dots = Row();
        @unroll for (var c = 0u; c < COLS; c++) {
            dots[c] = neg(mul(u_left, chunk.extension[c]));
            @unroll for (var r = 0u; r < ROWS; r++) { dots[c] = conj_mul_add(u[r], chunk.columns[c][r], dots[c]); }
        }
        if thread / LANES < TILE_SUBGROUPS {
            @unroll for (var c = 0u; c < COLS; c++) {
                let own = mul_sub(left_top, chunk.extension[c], top_of(chunk.columns[c]));
                let sum = lanes_sum(own, LANES);
                if thread % LANES == 0u { tops[iteration & 1u][thread / LANES][c] = sum; }
            }
        }
        @if (IS_SEGMENTED) { add_later_dots(&dots, first_col, found); }
        dots = whole_row(own_totals(dots, iteration & 1u));

        var weights: Row;
        @unroll for (var c = 0u; c < COLS; c++) {
            let col = first_col + c;
            let y = opaque_scalar(mul(conj(found.tau), dots[c]));
            var top = neg(y);
            @unroll for (var subgroup = 0u; subgroup < TILE_SUBGROUPS; subgroup++) { top = add(top, tops[iteration & 1u][subgroup][c]); }
            top = opaque_scalar(top);
            // The first column meets the 1 of v, which the other half of the step adds itself.
            let weight = choose(conj(top), ZERO, col == step + 1u || !is_trailing(col));
            weights[c] = weight;
            @unroll for (var r = 0u; r < ROWS; r++) { product[r] = mul_add(chunk.columns[c][r], weight, product[r]); }

            // Two threads append y and the pivot row to `right`, as this step's terms.
            let new_term = thread - params.terms;
            let extension = choose(chunk.extension[c], choose(y, top, new_term == 1u), new_term < 2u);
            extension_product = mul_add(extension, weight, extension_product);
            if new_term < 2u && is_trailing(col) { right[extension_start + col * PANEL_TERMS] = extension; }
        }
        @if (IS_SEGMENTED) { add_later_products(weights, first_col, group.x, iteration == 0u); }
    }
    store_product(product, group.x);
    if thread < PANEL_TERMS { outgoing[at(params.outgoing, member, thread, group.x)] = extension_product; }

    // Every workgroup has found the same reflector, and the last one stores it.
    if group.x + 1u < params.groups { return; }
    keep_u(u);
    @if (IS_SEGMENTED) {
        for (var segment = 1u; segment < params.segments; segment++) {
            take_segment(segment);
            keep_u(u_of(load_column(step), found));
        }
    }
    if thread == 0u { keep_left(found, step); }
}
