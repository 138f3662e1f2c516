// Factors a panel, and writes each row where its interchanges take it.
//
// Without RIDERS one workgroup holds all rows. With them, every workgroup plays the last round of the tournament for
// itself and carries its own rows along, which saves a launch. A row that lost an early round has not met the pivots, and
// may get a large multiplier, or have an entry under a pivot of 0. That sets `needs_repair`.

@include("lu/rows")

struct Params {
    source: View,
    panel: View,
    candidates: View,
    pivots: View,
    moves: View,
    needs_repair: View,
    rows: u32,
    cols: u32,
    candidate_count: u32,
    // Where the panel starts in its matrix.
    first_row: u32,
}

// The panel itself, or with RIDERS a copy of it.
@group(0) @binding(0) var<storage, read> source: array<Scalar>;
@group(0) @binding(1) var<storage, read_write> panel: array<Scalar>;
@group(0) @binding(2) var<storage, read> candidates: array<u32>;
@group(0) @binding(3) var<storage, read_write> pivots: array<u32>;
@group(0) @binding(4) var<storage, read_write> moves: array<u32>;
@group(0) @binding(5) var<storage, read_write> needs_repair: array<atomic<u32>>;

// The largest real or imaginary part of a multiplier.
const LARGEST = Real(8.0);
const FIRST_WRITTEN = ROWS * RIDERS;

var<private> own_col: u32;
var<private> own_pivot: u32;
var<private> is_unstable: bool;

fn on_step(col: u32, chosen: u32, entry: Scalar, pivot: Scalar, multiplier: Scalar) {
    own_pivot = select(own_pivot, chosen, col == own_col);
    @if (RIDERS > 0u) {
        let is_lost = is_zero(pivot) & !is_zero(entry);
        is_unstable |= is_finite(entry) & is_finite(pivot) & (is_lost | (magnitude_bits(multiplier) > high_bits(LARGEST)));
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    let thread = thread_index(invocation);
    let member = group.z;
    own_col = flat_group(group) * THREADS + thread;
    @unroll for (var i = 0u; i < HELD; i++) {
        @if (i < FIRST_WRITTEN) {
            positions[i] = NOWHERE;
            if i * THREADS + thread < params.candidate_count { positions[i] = candidates[at(params.candidates, member, i * THREADS + thread, 0u)]; }
        } @else {
            let row = (i - FIRST_WRITTEN) * THREADS + own_col;
            positions[i] = select(NOWHERE, row, row < params.rows);
        }
    }
    @unroll for (var i = HELD - 1u; i < HELD; i--) {
        let start = at(params.source, member, min(positions[i], params.rows - 1u), 0u);
        @unroll for (var c = 0u; c < PANEL; c++) { tile[i][c] = source[along(params.source, start, c)]; }
    }
    eliminate(thread);

    @if (RIDERS == 0u) { storageBarrier(); }
    if is_unstable { atomicStore(&needs_repair[at(params.needs_repair, member, 0u, 0u)], 1u); }
    if own_col < params.cols {
        pivots[at(params.pivots, member, own_col, 0u)] = params.first_row + own_pivot;
        moves[at(params.moves, member, own_col, DESTINATIONS)] = positions[FIRST_WRITTEN];
    }
    @unroll for (var i = FIRST_WRITTEN; i < HELD; i++) {
        if positions[i] < params.cols { moves[at(params.moves, member, positions[i], SOURCES)] = (i - FIRST_WRITTEN) * THREADS + own_col; }
        if positions[i] != NOWHERE {
            // The last column is written after those past it.
            let start = at(params.panel, member, positions[i], 0u);
            @unroll for (var c = PANEL - 1u; c < PANEL; c--) { panel[along(params.panel, start, c)] = tile[i][c]; }
        }
    }
}
