// How a pass over the trailing matrix is shared out. In each iteration a workgroup takes COLS whole columns, and a thread
// ROWS rows of each, which it loads through the kernel's `load_pack`. The pivot row, `params.step`, is in the first pack of
// one of the first ROW_TILE threads.
//
// Loads are unconditional, since a branch would cost more than the load. A thread whose rows or columns lie outside the
// trailing matrix loads other finite entries, which are then multiplied by zeros.

@include("reduction/matrix")

const PACKS = ROWS / PACK;
const SUBGROUPS = THREADS / LANES;
// Without subgroups a thread cannot add up all the others' terms, so they are added in two rounds.
const TERMS = min(SUBGROUPS, 16u);

alias Column = array<Scalar, ROWS>;
alias Row = array<Scalar, COLS>;

// Each subgroup's share of the inner products. It is double-buffered, so that an iteration needs only one barrier.
var<workgroup> terms: array<array<Row, SUBGROUPS>, 2>;

var<private> thread: u32;
var<private> first_row: u32;
var<private> pack_rows: array<u32, PACKS>;

fn take_rows(invocation: Invocation) {
    thread = thread_index(invocation);
    take_segment(0u);
}

// Columns that are too tall for a workgroup's registers are taken in several segments.
fn take_segment(segment: u32) {
    first_row = params.step / ROW_TILE * ROW_TILE + segment * (THREADS * ROWS) + thread * PACK;
    @unroll for (var p = 0u; p < PACKS; p++) { pack_rows[p] = min(row_of(p * PACK), params.rows - 1u) / PACK; }
}

fn row_of(slot: u32) -> u32 { return first_row + slot / PACK * (THREADS * PACK) + slot % PACK; }
fn is_active(slot: u32) -> bool { return row_of(slot) >= params.step && row_of(slot) < params.rows; }
fn has_pack(p: u32) -> bool { return row_of(p * PACK) < params.rows; }

fn pack_of(column: Column, p: u32) -> Pack {
    var values: array<Scalar, PACK>;
    @unroll for (var r = 0u; r < ROWS; r++) {
        if r / PACK == p { values[r % PACK] = column[r]; }
    }
    return pack(values);
}

// The entry in the pivot row, or 0 in the threads that do not hold it.
fn top_of(column: Column) -> Scalar {
    var top = ZERO;
    @unroll for (var r = 0u; r < PACK; r++) { top = choose(top, column[r], row_of(r) == params.step); }
    return top;
}

fn holds_top() -> bool { return first_row == params.step / PACK * PACK; }

fn first_col_of(group: u32, iteration: u32) -> u32 {
    // Odd steps go backwards, and so start with what the step before left in the cache.
    let place = select(iteration, params.iterations - 1u - iteration, (params.step & 1u) != 0u);
    return params.step + 1u + (place * params.groups + group) * COLS;
}

// Nobody writes the column of this step, so it can stand in for those past the end.
fn loadable(col: u32) -> u32 { return select(params.step, col, col < params.cols); }

fn load_column(col: u32) -> Column {
    let start = entry(0u, loadable(col)) / PACK;
    var column: Column;
    @unroll for (var p = 0u; p < PACKS; p++) {
        let values = unpack(load_pack(start + pack_rows[p]));
        @unroll for (var r = 0u; r < PACK; r++) { column[p * PACK + r] = values[r]; }
    }
    return column;
}

// The sums of `partial` over the workgroup, in every thread. This has a barrier, and `buffer` must alternate.
fn total(partial: Row, buffer: u32) -> Row {
    @unroll for (var c = 0u; c < COLS; c++) {
        let sum = lanes_sum(partial[c], LANES);
        if thread % LANES == 0u { terms[buffer][thread / LANES][c] = sum; }
    }
    workgroupBarrier();
    @if (SUBGROUPS > TERMS) {
        if thread < TERMS * COLS {
            var sum = ZERO;
            @unroll for (var first = 0u; first < SUBGROUPS; first += TERMS) {
                sum = add(sum, terms[buffer][first + thread / COLS][thread % COLS]);
            }
            terms[buffer][thread / COLS][thread % COLS] = sum;
        }
        workgroupBarrier();
    }
    var sums = Row();
    @unroll for (var c = 0u; c < COLS; c++) {
        @unroll for (var term = 0u; term < TERMS; term++) { sums[c] = add(sums[c], terms[buffer][term][c]); }
        sums[c] = opaque_scalar(sums[c]);
    }
    return sums;
}

// Writes this workgroup's share of the matrix-vector product.
fn store_product(product: Column, group: u32) {
    let start = at(params.products, member, 0u, group) / PACK;
    @unroll for (var p = 0u; p < PACKS; p++) {
        if has_pack(p) { products[start + pack_rows[p]] = pack_of(product, p); }
    }
}
