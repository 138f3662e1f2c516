// Checks, scales and factors small Hermitian matrices in one launch. Only the last tile of a thread may pass the order.

const BELOW = 0u;
const STAGE_ROWS = TILE * SIDE;
const STAGE_COLS = STAGE_ROWS;
const STAGE_SIDE = SIDE;
// Too few workgroups leave their processor idle at every barrier, which costs more than a few spills.
const RESIDENT_GROUPS = select(0u, select(2u, 3u, PACK == 4u), THREADS == 256u);

@include("cholesky/eliminate")
@include("cholesky/equilibrate")
@include("hermitian/input")
@include("blas/factored/stage")

struct Params { a: View, l: View, statuses: View, count: u32, order: u32, conjugate: u32, checks: u32, clears_upper: u32 }

@group(0) @binding(0) var<storage, read> a: array<Scalar>;
@group(0) @binding(1) var<storage, read_write> l: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> statuses: array<u32>;

// The findings, and the status of the pivots.
var<workgroup> team_words: array<array<atomic<u32>, 3>, TEAMS>;

// A place's row is taken along the axis on which A is contiguous.
fn stage_input(first_member: u32, thread: u32) {
    let is_row_major = params.a.col < params.a.row;
    let steps = select(vec2(params.a.row, params.a.col), vec2(params.a.col, params.a.row), is_row_major);
    let pitches = select(vec2(1u, STAGE_PITCH), vec2(STAGE_PITCH, 1u), is_row_major);
    // How far before and after the diagonal a read may go. Without checks, the diagonal stands in for the upper triangle.
    let reach = select(vec2(0u), vec2(STAGE_ROWS), vec2(is_row_major, !is_row_major) | vec2(params.checks != 0u));
    @unroll for (var round = 0u; round < STAGE_ROUNDS; round++) {
        let place = staged(round, thread);
        let col = min(place.col, params.order - 1u);
        let row = u32(clamp(i32(min(place.row, params.order - 1u)), i32(col - reach.x), i32(col + reach.y)));
        let start = at(params.a, min(first_member + place.team, params.count - 1u), 0u, 0u);
        stage[stage_slot(place.team, 0u, 0u) + place.row * pitches.x + place.col * pitches.y] = a[start + row * steps.x + col * steps.y];
    }
    workgroupBarrier();
}

fn stored(seat: Seat, member: u32, row: u32, col: u32) -> Scalar {
    @if (STAGES) { return stage[stage_slot(seat.team, row, col)]; } @else { return a[at(params.a, member, row, col)]; }
}

// Row or column i * SIDE + offset, or the last one in the place of those that do not exist.
fn within(i: u32, offset: u32) -> u32 { return select(i * SIDE + offset, min(i * SIDE + offset, params.order - 1u), i == TILE - 1u); }

fn is_written(row: u32, col: u32) -> bool { return (max(row, col) < params.order) & ((row >= col) | (params.clears_upper != 0u)); }

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup_id: vec3<u32>, invocation: Invocation) {
    let thread = thread_index(invocation);
    let seat = seat_of(thread);
    let first_member = workgroup_id.x * TEAMS;
    let exists = first_member + seat.team < params.count;
    let member = min(first_member + seat.team, params.count - 1u);
    @if (TEAM > LANES) { if thread % TEAM < 3u { atomicStore(&team_words[seat.team][thread % TEAM], 0u); } }
    @if (STAGES) { stage_input(first_member, thread); }

    var row_exponents: array<i32, TILE>;
    var found = Findings();
    @unroll for (var i = 0u; i < TILE; i++) {
        row_exponents[i] = root_exponent(stored(seat, member, within(i, seat.part), within(i, seat.part)));
    }
    @unroll for (var c = 0u; c < TILE; c++) {
        let col = within(c, seat.group);
        let col_exponent = root_exponent(stored(seat, member, col, col));
        @unroll for (var i = c; i < TILE; i++) {
            let row = select(within(i, seat.part), max(within(i, seat.part), col), i == c);
            let entry = hermitian_value(stored(seat, member, row, col), false, (i == c) & (row == col));
            // The stage has something in the place of a triangle that is not read.
            let mirrors = STAGES | (params.checks != 0u);
            found = max(found, findings_of(entry, stored(seat, member, select(row, col, mirrors), select(col, row, mirrors))));
            tile[c][i] = shifted(entry, -row_exponents[i] - col_exponent);
        }
    }

    var of_pivots = eliminate(seat, params.order);

    const SEGMENT = min(TEAM, LANES);
    found = Findings(lanes_max_bits(found.x, SEGMENT), lanes_max_bits(found.y, SEGMENT));
    of_pivots = lanes_max_bits(of_pivots, SEGMENT);
    @if (TEAM > LANES) {
        workgroupBarrier();
        if thread % LANES == 0u {
            atomicMax(&team_words[seat.team][0], found.x);
            atomicMax(&team_words[seat.team][1], found.y);
            atomicMax(&team_words[seat.team][2], of_pivots);
        }
        workgroupBarrier();
        found = Findings(atomicLoad(&team_words[seat.team][0]), atomicLoad(&team_words[seat.team][1]));
        of_pivots = atomicLoad(&team_words[seat.team][2]);
    }
    // L may take the place of A.
    storageBarrier();
    let status = max(hermitian_status(found), of_pivots);
    if exists && thread % TEAM == 0u { statuses[at(params.statuses, member, 0u, 0u)] = status; }
    let start = at(params.l, member, seat.part, seat.group);
    let steps = SIDE * vec2(params.l.row, params.l.col);
    @unroll for (var c = 0u; c < TILE; c++) {
        let col = c * SIDE + seat.group;
        @unroll for (var i = 0u; i < TILE; i++) {
            let row = i * SIDE + seat.part;
            var entry = ZERO;
            @if (i >= c) { entry = choose(ZERO, shifted(tile[c][i], row_exponents[i]), (i > c) | (row >= col)); }
            tile[c][i] = choose(entry, nan(), status != STATUS_OK);
            @if (STAGES) { stage[stage_slot(seat.team, row, col)] = tile[c][i]; }
        }
    }
    @if (STAGES) {
        workgroupBarrier();
        // A branch for each store takes more time than the store.
        if first_member + TEAMS <= params.count && params.order == STAGE_ROWS && params.clears_upper != 0u {
            @unroll for (var round = 0u; round < STAGE_ROUNDS; round++) {
                let place = staged(round, thread);
                l[at(params.l, first_member + place.team, place.row, place.col)] = stage[stage_slot(place.team, place.row, place.col)];
            }
            return;
        }
        @unroll for (var round = 0u; round < STAGE_ROUNDS; round++) {
            let place = staged(round, thread);
            let index = at(params.l, first_member + place.team, place.row, place.col);
            let entry = stage[stage_slot(place.team, place.row, place.col)];
            if (first_member + place.team < params.count) & is_written(place.row, place.col) { l[index] = entry; }
        }
    } @else {
        @unroll for (var c = 0u; c < TILE; c++) {
            @unroll for (var i = 0u; i < TILE; i++) {
                let index = start + i * steps.x + c * steps.y;
                if exists & is_written(i * SIDE + seat.part, c * SIDE + seat.group) { l[index] = tile[c][i]; }
            }
        }
    }
}
