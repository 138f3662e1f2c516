// Factors a panel again, with partial pivoting, if the tournament's pivots have proved unstable. That is rare, so one
// workgroup does it, in `copy`. No row moves until the end, and each is read and written by one thread alone.

@include("prelude/workgroup")
@include("lu/moves")
@include("lu/pivot")

struct Params { panel: View, pivots: View, moves: View, copy: View, needs_repair: View, rows: u32, cols: u32, first_row: u32 }

@group(0) @binding(0) var<storage, read_write> panel: array<Scalar>;
@group(0) @binding(1) var<storage, read_write> pivots: array<u32>;
@group(0) @binding(2) var<storage, read_write> copy: array<Scalar>;
@group(0) @binding(3) var<storage, read> needs_repair: array<u32>;
@group(0) @binding(4) var<storage, read_write> moves: array<u32>;

// So many rows an iteration keep the loops of an invocation short.
const RUN = 4u;

// The rows that were chosen, and in the end LAPACK's interchanges.
var<workgroup> pivot_rows: array<u32, PANEL>;
// The latest row of U.
var<workgroup> across: array<Scalar, PANEL>;

// This thread's candidate for the next pivot. Its key is above 0 even if its entry is 0.
var<private> best_key: u32;
var<private> best_row: u32;

// Eliminates the column before `col` in one row, and enters the row for the pivot of `col`. The unrolled loops have no
// branches, with which SwiftShader compiles for minutes.
fn visit(member: u32, row: u32, col: u32) {
    var is_left = row < params.rows;
    @unroll for (var k = 0u; k < PANEL; k++) { is_left &= (k >= col) | (pivot_rows[k] != row); }
    if !is_left { return; }
    if col > 0u {
        let multiplier = mul(copy[at(params.copy, member, row, col - 1u)], reciprocal_or_zero(across[col - 1u]));
        copy[at(params.copy, member, row, col - 1u)] = multiplier;
        @unroll for (var j = 1u; j < PANEL; j++) {
            let index = at(params.copy, member, row, min(j, params.cols - 1u));
            copy[index] = choose(copy[index], mul_sub(multiplier, across[j], copy[index]), (j >= col) & (j < params.cols));
        }
    }
    if col == params.cols { return; }
    let key = magnitude_bits(copy[at(params.copy, member, row, col)]) + 1u;
    best_row = select(best_row, row, key > best_key);
    best_key = max(best_key, key);
}

// One thread calls it.
fn turn_into_interchanges() {
    // An earlier interchange may have moved a pivot row down from among the first ones.
    for (var col = 0u; col < params.cols; col++) {
        var row = pivot_rows[col];
        for (var hops = 0u; hops < col && row < col; hops++) { row = pivot_rows[row]; }
        pivot_rows[col] = row;
    }
}

fn put_in_place(member: u32, row: u32) {
    var position = row;
    @unroll for (var k = 0u; k < PANEL; k++) { position = interchanged(position, k, select(k, pivot_rows[k], k < params.cols)); }
    @unroll for (var k = 0u; k < PANEL; k++) {
        let col = min(k, params.cols - 1u);
        panel[at(params.panel, member, position, col)] = copy[at(params.copy, member, row, col)];
    }
    if row < params.cols { moves[at(params.moves, member, row, DESTINATIONS)] = position; }
    if position < params.cols { moves[at(params.moves, member, position, SOURCES)] = row; }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    let thread = thread_index(invocation);
    let member = group.z;
    if needs_repair[at(params.needs_repair, member, 0u, 0u)] == 0u { return; }
    for (var col = 0u; col <= params.cols; col++) {
        best_key = 0u;
        for (var first = 0u; first < params.rows; first += RUN * THREADS) {
            @unroll for (var i = 0u; i < RUN; i++) { visit(member, first + i * THREADS + thread, col); }
        }
        workgroupBarrier();
        if col == params.cols { break; }
        let key = workgroup_max_bits(best_key, thread);
        let chosen = ~workgroup_max_bits(select(0u, ~best_row, best_key == key), thread);
        if chosen % THREADS == thread {
            pivot_rows[col] = chosen;
            // After a real loop here FXC would take `col` to differ between threads, and refuse the barriers.
            @unroll for (var k = 0u; k < PANEL; k++) {
                let j = clamp(k, col, params.cols - 1u);
                across[j] = copy[at(params.copy, member, chosen, j)];
            }
        }
        workgroupBarrier();
    }
    if thread == 0u { turn_into_interchanges(); }
    workgroupBarrier();
    if thread < params.cols { pivots[at(params.pivots, member, thread, 0u)] = params.first_row + pivot_rows[thread]; }
    for (var row = thread; row < params.rows; row += THREADS) { put_in_place(member, row); }
}
