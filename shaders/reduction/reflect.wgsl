// C <- H_1 H_2 ... H_k C, one reflector at a time, for columns that are short enough to stay in registers.
//
// TEAM lanes share COLS columns, and each holds PACKS packs of each. The reflectors pass through workgroup memory, STAGE at a time.
// Reflector k has its 1 in row `first_row` + k.

struct Params { vectors: View, taus: View, c: View, rows: u32, cols: u32, reflectors: u32, first_row: u32 }

@group(0) @binding(0) var<storage, read> vectors: array<Pack>;
@group(0) @binding(1) var<storage, read> taus: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> c: array<Scalar>;

const HEIGHT = TEAM * PACKS;
const LOADS = (STAGE * HEIGHT + THREADS - 1u) / THREADS;
// The packs above the reflectors are skipped in runs of this many, each with its own copy of the loop.
const RUN = (PACKS + 3u) / 4u;

alias Rows = array<Scalar, PACK>;

var<workgroup> staged: array<Pack, STAGE * HEIGHT>;
var<workgroup> staged_taus: array<Scalar, STAGE>;

var<private> member: u32;
var<private> thread: u32;
var<private> entries: array<array<Rows, PACKS>, COLS>;

// The reflector and the pack of one of this thread's loads.
fn place_of(load: u32) -> vec2<u32> {
    let index = min(load * THREADS + thread, STAGE * HEIGHT - 1u);
    return vec2(index / HEIGHT, index % HEIGHT);
}

struct Stage { packs: array<Pack, LOADS>, tau: Scalar }

fn load_stage(first: u32) -> Stage {
    var stage: Stage;
    @unroll for (var load = 0u; load < LOADS; load++) {
        let place = place_of(load);
        let col = min(first + place.x, params.reflectors - 1u);
        let row = clamp(place.y * PACK, params.first_row + col, params.rows - 1u);
        stage.packs[load] = vectors[(params.vectors.offset + member * params.vectors.batch + col * params.vectors.col + row) / PACK];
    }
    stage.tau = taus[at(params.taus, member, min(first + thread, params.reflectors - 1u), 0u)];
    return stage;
}

// Puts in the 1 on the diagonal, and the zeros above it and past the end.
fn share_stage(stage: Stage, first: u32) {
    @unroll for (var load = 0u; load < LOADS; load++) {
        let place = place_of(load);
        let top = params.first_row + first + place.x;
        var values = unpack(stage.packs[load]);
        @unroll for (var r = 0u; r < PACK; r++) {
            let row = place.y * PACK + r;
            values[r] = choose(choose(ZERO, values[r], (top < row) & (row < params.rows)), ONE, row == top);
        }
        if (load + 1u) * THREADS <= STAGE * HEIGHT || load * THREADS + thread < STAGE * HEIGHT { staged[place.x * HEIGHT + place.y] = pack(values); }
    }
    if thread < STAGE { staged_taus[thread] = stage.tau; }
}

fn first_row_of(p: u32) -> u32 { return (p * TEAM + thread % TEAM) * PACK; }

fn load_rows(p: u32, col: u32) -> Rows {
    var values = Rows();
    @unroll for (var r = 0u; r < PACK; r++) {
        if (first_row_of(p) + r < params.rows) & (col < params.cols) { values[r] = c[at(params.c, member, first_row_of(p) + r, col)]; }
    }
    return values;
}

fn store_rows(p: u32, col: u32, values: Rows) {
    @unroll for (var r = 0u; r < PACK; r++) {
        if (first_row_of(p) + r < params.rows) & (col < params.cols) { c[at(params.c, member, first_row_of(p) + r, col)] = values[r]; }
    }
}

// A single column would leave one long chain of additions, so there each pack has its own sum.
fn add_dot(u: Rows, values: Rows, before: Scalar) -> Scalar {
    var sum = choose(before, ZERO, COLS == 1u);
    @unroll for (var r = 0u; r < PACK; r++) { sum = conj_mul_add(u[r], values[r], sum); }
    @if (COLS == 1u) { return add(before, sum); } @else { return sum; }
}

fn less(values: Rows, u: Rows, weight: Scalar) -> Rows {
    var rest: Rows;
    @unroll for (var r = 0u; r < PACK; r++) { rest[r] = mul_sub(u[r], weight, values[r]); }
    return rest;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    member = group.z;
    thread = thread_index(invocation);
    let first_col = (group_in_row(group) * THREADS + thread) / TEAM * COLS;
    let stages = (params.reflectors + STAGE - 1u) / STAGE;
    var stage = load_stage((stages - 1u) * STAGE);
    @unroll for (var col = 0u; col < COLS; col++) {
        @unroll for (var p = 0u; p < PACKS; p++) { entries[col][p] = load_rows(p, first_col + col); }
    }

    for (var end = stages; end > 0u; end--) {
        let first = (end - 1u) * STAGE;
        share_stage(stage, first);
        workgroupBarrier();
        stage = load_stage(max(first, STAGE) - STAGE);
        @unroll for (var skipped = 0u; skipped < PACKS; skipped += RUN) {
            if first / (RUN * TEAM * PACK) * RUN == skipped {
                for (var nth = min(STAGE, params.reflectors - first); nth > 0u; nth--) {
                    let start = (nth - 1u) * HEIGHT + thread % TEAM;
                    var u: array<Rows, PACKS>;
                    var dots = array<Scalar, COLS>();
                    @unroll for (var p = skipped; p < PACKS; p++) {
                        u[p] = unpack(staged[start + p * TEAM]);
                        @unroll for (var col = 0u; col < COLS; col++) { dots[col] = add_dot(u[p], entries[col][p], dots[col]); }
                    }
                    @unroll for (var col = 0u; col < COLS; col++) { dots[col] = mul(staged_taus[nth - 1u], lanes_sum(dots[col], TEAM)); }
                    @unroll for (var p = skipped; p < PACKS; p++) {
                        @unroll for (var col = 0u; col < COLS; col++) { entries[col][p] = less(entries[col][p], u[p], dots[col]); }
                    }
                }
            }
        }
        workgroupBarrier();
    }

    @unroll for (var col = 0u; col < COLS; col++) {
        @unroll for (var p = 0u; p < PACKS; p++) { store_rows(p, first_col + col, entries[col][p]); }
    }
}
