// C ← C - V op(T) (Vᴴ C) for at most SIZE reflectors, where C is so small that launches take most of the time.
//
// A workgroup takes COLS columns. If it PROJECTS, it takes all their rows and forms Vᴴ C itself. Otherwise it takes one
// piece of them, and adds up the runs of that product. Both V and C have contiguous columns, and LANES is at least TEAMS.

struct Params {
    v: View,
    t: View,
    c: View,
    @if (!PROJECTS) { partials: View, runs: u32, }
    size: u32,
    rows: u32,
    cols: u32,
    piece_rows: u32,
    conjugate: u32,
}

@group(0) @binding(0) var<storage, read> v: array<Scalar>;
@group(0) @binding(1) var<storage, read> t: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> c: array<Scalar>;
@if (!PROJECTS) { @group(0) @binding(3) var<storage, read> partials: array<Scalar>; }

const SIZE = 32u;
const TEAMS = 8u;
const THREADS = SIZE * TEAMS;
const SLOTS = SIZE / TEAMS;
const NEIGHBOURS = min(LANES, SIZE);
const SHARES = select(TEAMS / COLS, SIZE / NEIGHBOURS, PROJECTS);
// The rows or runs whose loads are in flight together.
const AT_ONCE = select(8u * PACK, 16u * PACK / (SLOTS + COLS) + 1u, PROJECTS);

// Their sum is Vᴴ C.
var<workgroup> shares: array<array<array<Scalar, SIZE>, COLS>, SHARES>;
var<workgroup> weights: array<array<Pack, COLS / PACK>, SIZE>;

alias Entries = array<Scalar, COLS>;

// Past an edge, this and `load_row` read the last entry again.
fn load_entries(member: u32, row: u32, first_col: u32) -> Entries {
    var entries: Entries;
    @unroll for (var j = 0u; j < COLS; j++) { entries[j] = c[at(params.c, member, 0u, min(first_col + j, params.cols - 1u)) + row]; }
    return entries;
}

struct Row { of_v: array<Scalar, SIZE>, of_c: Entries }

fn load_row(member: u32, row: u32, first_col: u32) -> Row {
    var entries: Row;
    @unroll for (var k = 0u; k < SIZE; k++) { entries.of_v[k] = v[at(params.v, member, 0u, min(k, params.size - 1u)) + row]; }
    entries.of_c = load_entries(member, row, first_col);
    return entries;
}

@if (PROJECTS) {
    // A team takes SLOTS reflectors, and each of its threads every SIZE-th row.
    fn write_shares(member: u32, first_col: u32, lane: u32, team: u32) {
        var sums: array<Entries, SLOTS>;
        for (var first = 0u; first < params.rows; first += AT_ONCE * SIZE) {
            @unroll for (var i = 0u; i < AT_ONCE; i++) {
                let row = min(first + i * SIZE + lane, params.rows - 1u);
                let entries = load_entries(member, row, first_col);
                @unroll for (var slot = 0u; slot < SLOTS; slot++) {
                    let stored = v[at(params.v, member, 0u, min(team * SLOTS + slot, params.size - 1u)) + row];
                    let factor = choose(ZERO, stored, first + i * SIZE + lane < params.rows);
                    @unroll for (var j = 0u; j < COLS; j++) { sums[slot][j] = conj_mul_add(factor, entries[j], sums[slot][j]); }
                }
            }
        }
        @unroll for (var j = 0u; j < COLS; j++) {
            var kept = ZERO;
            @unroll for (var slot = 0u; slot < SLOTS; slot++) { kept = choose(kept, lanes_sum(sums[slot][j], NEIGHBOURS), lane % SLOTS == slot); }
            if lane % NEIGHBOURS < SLOTS { shares[lane / NEIGHBOURS][j][team * SLOTS + lane % SLOTS] = kept; }
        }
    }
} @else {
    fn write_shares(member: u32, first_col: u32, lane: u32, team: u32) {
        let start = at(params.partials, member, min(lane, params.size - 1u), min(first_col + team % COLS, params.cols - 1u));
        var sums = array(ZERO, ZERO);
        for (var first = team / COLS; first < params.runs; first += AT_ONCE * SHARES) {
            @unroll for (var i = 0u; i < AT_ONCE; i++) {
                let run = first + i * SHARES;
                let partial = partials[start + min(run, params.runs - 1u) * params.cols * params.partials.col];
                sums[i % 2u] = add(sums[i % 2u], choose(ZERO, partial, run < params.runs));
            }
        }
        shares[team / COLS][team % COLS][lane] = add(sums[0], sums[1]);
    }
}

// TEAMS neighbours share row `k` of op(T), and each has every TEAMS-th entry of it.
fn write_weights(of_t: array<Scalar, SLOTS>, k: u32, part: u32) {
    @unroll for (var nth = 0u; nth < COLS / PACK; nth++) {
        var values: array<Scalar, PACK>;
        @unroll for (var j = 0u; j < PACK; j++) {
            var sum = ZERO;
            @unroll for (var slot = 0u; slot < SLOTS; slot++) {
                var projected = shares[0][nth * PACK + j][slot * TEAMS + part];
                @unroll for (var share = 1u; share < SHARES; share++) { projected = add(projected, shares[share][nth * PACK + j][slot * TEAMS + part]); }
                sum = mul_add(of_t[slot], projected, sum);
            }
            values[j] = lanes_sum(sum, TEAMS);
        }
        if part == 0u { weights[k][nth] = pack(values); }
    }
}

// `sums` plus `factor` times row `k` of the weights.
fn plus_weighted(sums: Entries, factor: Scalar, k: u32) -> Entries {
    var entries = sums;
    @unroll for (var nth = 0u; nth < COLS / PACK; nth++) {
        let values = unpack(weights[k][nth]);
        @unroll for (var j = 0u; j < PACK; j++) { entries[nth * PACK + j] = mul_add(factor, values[j], entries[nth * PACK + j]); }
    }
    return entries;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    let thread = thread_index(invocation);
    let strips = (params.cols + COLS - 1u) / COLS;
    let first_col = flat_group(group) % strips * COLS;
    let start = flat_group(group) / strips * params.piece_rows;
    if start >= params.rows { return; }
    let end = min(start + params.piece_rows, params.rows);

    var of_t: array<Scalar, SLOTS>;
    @unroll for (var slot = 0u; slot < SLOTS; slot++) {
        let place = vec2(thread / TEAMS, slot * TEAMS + thread % TEAMS);
        let entry = t[at(params.t, group.z, min(place.x, params.size - 1u), min(place.y, params.size - 1u))];
        of_t[slot] = choose(ZERO, choose(entry, conj(entry), params.conjugate != 0u), max(place.x, place.y) < params.size);
    }
    var row = start + thread;
    var entries = load_row(group.z, min(row, end - 1u), first_col);
    write_shares(group.z, first_col, thread % SIZE, thread / SIZE);
    workgroupBarrier();
    write_weights(of_t, thread / TEAMS, thread % TEAMS);
    workgroupBarrier();

    while row < end {
        // A compiler would move all weights out of the loop, and run out of registers.
        let zero = row & params.hidden_zero;
        var sums = Entries();
        @unroll for (var k = 0u; k < SIZE; k++) { sums = plus_weighted(sums, entries.of_v[k], k + zero); }
        @unroll for (var j = 0u; j < COLS; j++) {
            if first_col + j < params.cols { c[at(params.c, group.z, 0u, first_col + j) + row] = sub(entries.of_c[j], sums[j]); }
        }
        row += THREADS;
        if row < end { entries = load_row(group.z, row, first_col); }
    }
}
