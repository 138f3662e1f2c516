// How a pass over the trailing matrix is shared out. A workgroup takes COLS columns a turn, and a thread ROWS rows of each.
// The first TOP_ROWS threads hold the row of this step among theirs.

const WARPS = THREADS / LANES;
// Without subgroups a thread cannot add up all the others' terms, so they are added in two rounds.
const TERMS = min(WARPS, 16u);

alias Column = array<Scalar, ROWS>;
alias Row = array<Scalar, COLS>;

// Two, used in turn, so that one barrier a turn is enough.
var<workgroup> terms: array<array<Row, WARPS>, 2>;

var<private> thread: u32;
var<private> first_row: u32;

fn take_rows(invocation: Invocation) {
    thread = thread_index(invocation);
    first_row = params.step / TOP_ROWS * TOP_ROWS + thread;
}

fn row_of(slot: u32) -> u32 { return first_row + slot * THREADS; }
fn is_active(slot: u32) -> bool { return (slot > 0u || first_row >= params.step) && row_of(slot) < params.rows; }

fn first_col_of(group: u32, turn: u32) -> u32 {
    // Odd steps go backwards, and so start with what the step before left in the cache.
    let place = select(turn, params.turns - 1u - turn, (params.step & 1u) != 0u);
    return select(params.cols, params.step + 1u + (place * params.groups + group) * COLS, turn < params.turns);
}

// Zeros outside the trailing matrix.
fn load_column(col: u32) -> Column {
    var column = Column();
    @unroll for (var r = 0u; r < ROWS; r++) {
        if col < params.cols && is_active(r) { column[r] = a[entry(row_of(r), col)]; }
    }
    return column;
}

// The sums over the workgroup. It has a barrier.
fn total(partial: Row, buffer: u32) -> Row {
    @unroll for (var c = 0u; c < COLS; c++) {
        let sum = lanes_sum(partial[c], LANES);
        if thread % LANES == 0u { terms[buffer][thread / LANES][c] = sum; }
    }
    workgroupBarrier();
    @if (WARPS > TERMS) {
        if thread < TERMS * COLS {
            var sum = ZERO;
            @unroll for (var first = 0u; first < WARPS; first += TERMS) {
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

fn store_product(product: Column, group: u32) {
    @unroll for (var r = 0u; r < ROWS; r++) {
        if is_active(r) { products[at(params.products, member, 0u, group) + row_of(r)] = product[r]; }
    }
}
