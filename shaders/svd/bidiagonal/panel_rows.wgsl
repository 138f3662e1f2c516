// The half of a step of xLABRD that goes by rows. It finishes the right reflector of the step before and its update x,
// applies the panel's updates to this step's column, and stores the last step's two reflectors in the matrix.

@include("svd/bidiagonal/results")
@include("svd/bidiagonal/panel")

struct Params {
    a: View,
    left: View,
    right: View,
    // The products of each row of `right` with the last one, which is the pivot row of the step before.
    incoming: View,
    // The products of the column below the diagonal with each column of `left`, and its sum of squares in SQUARES_SLOT.
    outgoing: View,
    products: View,
    bands: View,
    scalars: View,
    rows: u32,
    cols: u32,
    step: u32,
    // The terms that the panel has gathered so far. It is 0 only before the first step.
    terms: u32,
    incoming_parts: u32,
}

@group(0) @binding(0) var<storage, read_write> a: array<Scalar>;
@group(0) @binding(1) var<storage, read_write> left: array<Scalar>;
@group(0) @binding(2) var<storage, read> right: array<Scalar>;
@group(0) @binding(3) var<storage, read> incoming: array<Pack>;
@group(0) @binding(4) var<storage, read_write> outgoing: array<Scalar>;
@group(0) @binding(5) var<storage, read> products: array<Pack>;
@group(0) @binding(6) var<storage, read_write> bands: array<Real>;
@group(0) @binding(7) var<storage, read_write> scalars: array<Scalar>;

// A workgroup takes ROW_TILE rows, and SLICES threads share the sums of each.
const SLICES = THREADS / ROW_TILE;
const OWN_TERMS = PANEL_TERMS / SLICES;

// The parts of the product are added up like those of `incoming`, and with them.
const ROW_PACKS = ROW_TILE / PACK;
const PRODUCT_SLICES = THREADS / ROW_PACKS;
const PRODUCT_SHARES = THREADS / max(ROW_PACKS, LANES);
const PARTS_AT_ONCE = PRODUCT_LOADS * PRODUCT_SLICES;

// This workgroup's rows of each column of `left`. In the end SQUARES_SLOT holds the updated column of the matrix.
var<workgroup> tile: array<array<Scalar, ROW_TILE + 1u>, PANEL_TERMS>;
var<workgroup> column_slices: array<array<Scalar, ROW_TILE>, SLICES>;
var<workgroup> product_slices: array<array<Scalar, ROW_TILE>, SLICES>;
var<workgroup> product_shares: array<array<Scalar, ROW_TILE>, PRODUCT_SHARES>;

fn share_parts(first_row: u32, thread: u32) {
    let place = min(first_row + thread % ROW_PACKS * PACK, params.rows - 1u);
    var product = Pack();
    var sum = Pack();
    for (var first = 0u; first < params.incoming_parts; first += PARTS_AT_ONCE) {
        var of_product: array<Pack, PRODUCT_LOADS>;
        var of_sum: array<Pack, PARTS_AT_ONCE / SUM_SLICES>;
        @unroll for (var i = 0u; i < PRODUCT_LOADS; i++) {
            let part = min(first + i * PRODUCT_SLICES + thread / ROW_PACKS, params.incoming_parts - 1u);
            of_product[i] = products[at(params.products, member, place, part) / PACK];
        }
        @unroll for (var i = 0u; i < PARTS_AT_ONCE / SUM_SLICES; i++) { of_sum[i] = load_incoming(first + i * SUM_SLICES + thread / SUM_PACKS, thread); }
        @unroll for (var i = 0u; i < PRODUCT_LOADS; i++) { product = part_added(product, of_product[i], first + i * PRODUCT_SLICES + thread / ROW_PACKS); }
        @unroll for (var i = 0u; i < PARTS_AT_ONCE / SUM_SLICES; i++) { sum = part_added(sum, of_sum[i], first + i * SUM_SLICES + thread / SUM_PACKS); }
    }
    share_incoming(sum, thread);
    let sums = folded(product, ROW_PACKS);
    if thread % max(ROW_PACKS, LANES) < ROW_PACKS {
        @unroll for (var r = 0u; r < PACK; r++) { product_shares[thread / max(ROW_PACKS, LANES)][thread % ROW_PACKS * PACK + r] = sums[r]; }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    member = group.z;
    let thread = thread_index(invocation);
    let step = params.step;
    let place = thread % ROW_TILE;
    let slice = thread / ROW_TILE;
    let given_row = (step / ROW_TILE + group.x) * ROW_TILE + place;
    // Threads with no row of their own load a neighbour's, and drop what they find.
    let row = clamp(given_row, step, params.rows - 1u);
    let last = max(params.terms, 1u) - 1u;

    var lefts: array<Scalar, OWN_TERMS>;
    var rights: array<Scalar, OWN_TERMS>;
    @unroll for (var own = 0u; own < OWN_TERMS; own++) {
        let term = own * SLICES + slice;
        lefts[own] = left[at(params.left, member, row, min(term, max(last, 1u) - 1u))];
        rights[own] = right[at(params.right, member, term, step)];
    }
    var column = ZERO;
    var corner = ZERO;
    var above = ZERO;
    if slice == 0u && row == given_row {
        column = a[entry(row, step)];
        if last > 0u { corner = right[at(params.right, member, last, step)]; }
        if last > 0u && row < params.cols { above = right[at(params.right, member, last, row)]; }
    }
    share_parts(given_row - place, thread);
    workgroupBarrier();

    var product = ZERO;
    for (var share = slice; share < PRODUCT_SHARES; share += SLICES) { product = add(product, product_shares[share][place]); }
    @unroll for (var own = 0u; own < OWN_TERMS; own++) {
        let exists = own * SLICES + slice < last;
        lefts[own] = choose(ZERO, lefts[own], exists);
        column = mul_sub(lefts[own], choose(ZERO, rights[own], exists), column);
        product = mul_sub(lefts[own], incoming_sum(own * SLICES + slice), product);
        tile[own * SLICES + slice][place] = lefts[own];
    }
    column_slices[slice][place] = column;
    product_slices[slice][place] = product;
    workgroupBarrier();

    if slice == 0u {
        @unroll for (var other = 1u; other < SLICES; other++) {
            column = add(column, column_slices[other][place]);
            product = add(product, product_slices[other][place]);
        }
        let found = reflector(conj(corner), re(incoming_sum(last)));
        let x = mul(found.tau, mul_add(found.factor, product, column));
        column = opaque_scalar(sub(column, x));
        tile[last][place] = mul(x, conj(found.factor));
        if row == given_row && last > 0u {
            left[at(params.left, member, row, last)] = tile[last][place];
            a[entry(row, step)] = column;
            a[kept_entry(row, step - 1u)] = tile[last - 1u][place];
            if row < params.cols { a[entry(step - 1u, row)] = above; }
            if row == step { keep_right(found, step - 1u); }
        }
        tile[SQUARES_SLOT][place] = choose(ZERO, column, row == given_row && row > step);
    }
    workgroupBarrier();

    if thread < PANEL_TERMS {
        var sums = array<Scalar, 2>();
        @unroll for (var i = 0u; i < ROW_TILE; i++) {
            sums[i % 2u] = conj_mul_add(tile[SQUARES_SLOT][i], tile[thread][i], sums[i % 2u]);
        }
        outgoing[at(params.outgoing, member, thread, group.x)] = add(sums[0], sums[1]);
    }
}
