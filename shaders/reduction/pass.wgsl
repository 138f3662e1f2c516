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

// What is the same for all rows of a column is worked out by one of ROW_LANES neighbouring lanes, which has an `OwnRow`.
const ROW_LANES = min(LANES, COLS);
const OWN_COLS = COLS / ROW_LANES;
alias OwnRow = array<Scalar, OWN_COLS>;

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

// Chunks are counted from the last column, so that a column stays with its workgroup, and near it in the cache, from step to step.
fn first_col_of(group: u32, iteration: u32) -> u32 {
    // Odd steps go backwards, and so start with what the step before left in the cache.
    let place = select(iteration, params.iterations - 1u - iteration, (params.step & 1u) != 0u);
    return params.cols - (place * params.groups + group + 1u) * COLS;
}

// The last chunks may reach before the first column, and so have negative ones.
fn is_trailing(col: u32) -> bool { return i32(col) > i32(params.step); }

// Nobody writes the column of this step, so it can stand in for those before it.
fn loadable(col: u32) -> u32 { return u32(max(i32(col), i32(params.step))); }

fn column_start(col: u32) -> u32 { return entry(0u, 0u) / PACK + col * (params.a.col / PACK); }

fn load_column(col: u32) -> Column {
    let start = column_start(loadable(col));
    var column: Column;
    @unroll for (var p = 0u; p < PACKS; p++) {
        let values = unpack(load_pack(start + pack_rows[p]));
        @unroll for (var r = 0u; r < PACK; r++) { column[p * PACK + r] = values[r]; }
    }
    return column;
}

fn own_col(i: u32) -> u32 { return i * ROW_LANES + thread % ROW_LANES; }

fn whole_row(own: OwnRow) -> Row {
    var row: Row;
    @unroll for (var c = 0u; c < COLS; c++) {
        @if (ROW_LANES > 1u) { row[c] = lane_read(own[c / ROW_LANES], c % ROW_LANES, ROW_LANES); } @else { row[c] = own[c]; }
    }
    return row;
}

// After this, the first TERMS of the first `cols` columns of `terms` add up to their totals.
fn await_terms(buffer: u32, cols: u32) {
    workgroupBarrier();
    @if (SUBGROUPS > TERMS) {
        if thread < TERMS * cols {
            var sum = ZERO;
            @unroll for (var first = 0u; first < SUBGROUPS; first += TERMS) {
                sum = add(sum, terms[buffer][first + thread / cols][thread % cols]);
            }
            terms[buffer][thread / cols][thread % cols] = sum;
        }
        workgroupBarrier();
    }
}

fn sum_of_terms(buffer: u32, col: u32) -> Scalar {
    var sums = array(terms[buffer][0][col], ZERO);
    @unroll for (var term = 1u; term < TERMS; term++) { sums[term % 2u] = add(sums[term % 2u], terms[buffer][term][col]); }
    return opaque_scalar(add(sums[0], sums[1]));
}

// The sum of `partial` over the workgroup, in every thread. This has a barrier, and `buffer` must alternate.
fn total(partial: Real, buffer: u32) -> Real {
    let sum = lanes_sum_real(partial, LANES);
    if thread % LANES == 0u { terms[buffer][thread / LANES][0] = from_real(sum); }
    await_terms(buffer, 1u);
    return re(sum_of_terms(buffer, 0u));
}

// The same for each column. In each round of shuffles a lane hands half of its columns over, which leaves it its own.
fn own_totals(partial: Row, buffer: u32) -> OwnRow {
    var sums = partial;
    @unroll for (var mask = 1u; mask < LANES; mask *= 2u) {
        @if (mask < ROW_LANES) {
            @unroll for (var c = 0u; c < COLS / (2u * mask); c++) {
                let is_odd = (thread & mask) != 0u;
                let given = choose(sums[2u * c + 1u], sums[2u * c], is_odd);
                sums[c] = add(choose(sums[2u * c], sums[2u * c + 1u], is_odd), lane_xor(given, mask));
            }
        } @else {
            sums[0] = add(sums[0], lane_xor(sums[0], mask));
        }
    }
    if thread % LANES < ROW_LANES {
        @unroll for (var i = 0u; i < OWN_COLS; i++) { terms[buffer][thread / LANES][own_col(i)] = sums[i]; }
    }
    await_terms(buffer, COLS);
    var own: OwnRow;
    @unroll for (var i = 0u; i < OWN_COLS; i++) { own[i] = sum_of_terms(buffer, own_col(i)); }
    return own;
}

// Writes this workgroup's share of the matrix-vector product.
fn store_product(product: Column, group: u32) {
    let start = at(params.products, member, 0u, group) / PACK;
    @unroll for (var p = 0u; p < PACKS; p++) {
        if has_pack(p) { products[start + pack_rows[p]] = pack_of(product, p); }
    }
}
