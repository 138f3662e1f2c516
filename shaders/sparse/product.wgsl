// Multiplies slices by up to VECTORS vectors; or if DIAGONAL, adds up each row's entries in the columns from
// `first_col` on of its block on the diagonal. TEAMS says whether any slice has several lanes to a row.
// If DOTS, which needs one vector and no teams, each workgroup leaves its share of xᴴ·A·x in `partials`.

@include("sparse/slice")
@include("sparse/output")
@if (DOTS) { @include("prelude/workgroup") }

struct Params {
    x: View,
    y: View,
    partials: View,
    alpha: Coefficient,
    beta: Coefficient,
    // These three start their buffers, so their offsets are 0.
    headers: u32,
    words: u32,
    values: u32,
    slices: u32,
    rows: u32,
    vectors: u32,
    @if (DIAGONAL) { block: u32, first_col: u32, }
}

@group(0) @binding(3) var<storage, read_write> partials: array<Scalar>;
@group(0) @binding(4) var<storage, read> x: array<Scalar>;

var<private> sums: array<array<Scalar, OWN_LANES>, VECTORS>;

alias Burst = array<Stored, BURST>;

// Steps past the end stand for the last one, which needs no branch.
fn clamped(slice: Slice, step: u32) -> u32 { return min(step, slice.steps - 1u); }

fn load_burst(slice: Slice, member: u32, first_step: u32) -> Burst {
    var burst: Burst;
    @unroll for (var i = 0u; i < BURST; i++) { burst[i] = load_step(slice, member, clamped(slice, first_step + i)); }
    return burst;
}

fn accumulate(slice: Slice, member: u32, first_step: u32, burst: Burst) {
    var cols: array<Columns, BURST>;
    @unroll for (var i = 0u; i < BURST; i++) { cols[i] = columns_of(slice, member, clamped(slice, first_step + i), burst[i]); }
    @unroll for (var vector = 0u; vector < VECTORS; vector++) {
        let column_of_x = at(params.x, 0u, 0u, min(vector, params.vectors - 1u));
        var factors: array<Entries, BURST>;
        @unroll for (var i = 0u; i < BURST; i++) {
            @unroll for (var own = 0u; own < OWN_LANES; own++) {
                factors[i][own] = ZERO;
                @if (!DIAGONAL) {
                    if cols[i][own] != PADDING { factors[i][own] = x[column_of_x + cols[i][own] * params.x.row]; }
                }
            }
        }
        @unroll for (var i = 0u; i < BURST; i++) {
            @unroll for (var own = 0u; own < OWN_LANES; own++) {
                let sum = sums[vector][own];
                @if (DIAGONAL) {
                    let row = row_of(slice, lane_of(member, own) >> slice.team_shift);
                    let col = row - row % params.block + params.first_col + vector;
                    let next = choose(sum, add(sum, burst[i].entries[own]), cols[i][own] == col);
                } @else {
                    let next = mul_add(burst[i].entries[own], factors[i][own], sum);
                }
                sums[vector][own] = choose(sum, next, i == 0u || first_step + i < slice.steps);
            }
        }
    }
}

fn own_rows(slice: Slice, member: u32) -> array<u32, OWN_LANES> {
    var rows: array<u32, OWN_LANES>;
    @unroll for (var own = 0u; own < OWN_LANES; own++) { rows[own] = row_of(slice, lane_of(member, own)); }
    return rows;
}

@if (TEAMS) { var<workgroup> lane_sums: array<Scalar, THREADS * OWN_LANES>; }

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @if (DOTS) { invocation: Invocation } @else { @builtin(local_invocation_index) thread: u32 }
) {
    @if (DOTS) { let thread = thread_index(invocation); }
    let slice = read_slice(flat_group(group) * (THREADS / SLICE_THREADS) + thread / SLICE_THREADS);
    let member = thread % SLICE_THREADS;
    // These load while the loop runs, if it has registers to spare.
    @if (!DOTS) { let rows = own_rows(slice, member); }

    if slice.steps > 0u {
        // The next steps load while these gather from x. Within one pass, compilers would put those loads last.
        var next = load_burst(slice, member, 0u);
        for (var step = 0u; step < slice.steps; step += BURST) {
            let burst = next;
            next = load_burst(slice, member, step + BURST);
            accumulate(slice, member, step, burst);
        }
    }

    @if (DOTS) {
        let rows = own_rows(slice, member);
        var share = ZERO;
        @unroll for (var own = 0u; own < OWN_LANES; own++) {
            if lane_of(member, own) < slice.rows { share = conj_mul_add(x[at(params.x, 0u, rows[own], 0u)], sums[0][own], share); }
        }
    }

    // From here on, lane i stands for the slice's row i.
    @unroll for (var vector = 0u; vector < VECTORS; vector++) {
        @if (TEAMS) {
            let first_lane = thread / SLICE_THREADS * SLICE_LANES;
            @if (vector > 0u) { workgroupBarrier(); }
            @unroll for (var own = 0u; own < OWN_LANES; own++) {
                lane_sums[first_lane + lane_of(member, own)] = sums[vector][own];
            }
            workgroupBarrier();
        }
        @unroll for (var own = 0u; own < OWN_LANES; own++) {
            if lane_of(member, own) < slice.rows && vector < params.vectors {
                var sum = sums[vector][own];
                @if (TEAMS) {
                    let leader = first_lane + (lane_of(member, own) << slice.team_shift);
                    sum = lane_sums[leader];
                    for (var lane = 1u; lane < (1u << slice.team_shift); lane++) { sum = add(sum, lane_sums[leader + lane]); }
                    if slice.is_piece {
                        partials[at(params.partials, 0u, slice.destination, vector)] = sum;
                    } else {
                        write_sum(rows[own], vector, sum);
                    }
                } @else {
                    write_sum(rows[own], vector, sum);
                }
            }
        }
    }
    @if (DOTS) {
        share = workgroup_sum(share, thread);
        let exists = flat_group(group) * (THREADS / SLICE_THREADS) < params.slices;
        if thread == 0u && exists { partials[at(params.partials, 0u, flat_group(group), 0u)] = share; }
    }
}
