// Multiplies slices by up to VECTORS vectors; or if DIAGONAL, adds up each row's entries on the diagonal.
// TEAMS says whether any slice has several lanes to a row.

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
}

@group(0) @binding(3) var<storage, read_write> partials: array<Scalar>;
@group(0) @binding(4) var<storage, read> x: array<Scalar>;

var<private> sums: array<array<Scalar, OWN_LANES>, VECTORS>;

// Adds the terms of BURST steps. All their loads start before any is needed.
fn accumulate(slice: Slice, member: u32, first_step: u32) {
    var entries: array<Entries, BURST>;
    var cols: array<Columns, BURST>;
    @unroll for (var i = 0u; i < BURST; i++) {
        // Steps past the end load the last one again, which needs no branch.
        let step = min(first_step + i, slice.steps - 1u);
        cols[i] = load_columns(slice, step, slot_of(member, step));
        entries[i] = load_entries(slice, slot_of(member, step));
    }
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
                    let next = choose(sum, add(sum, entries[i][own]), cols[i][own] == row_of(slice, lane_of(member, own) >> slice.team_shift));
                } @else {
                    let next = mul_add(entries[i][own], factors[i][own], sum);
                }
                sums[vector][own] = choose(sum, next, i == 0u || first_step + i < slice.steps);
            }
        }
    }
}

@if (TEAMS) { var<workgroup> lane_sums: array<Scalar, THREADS * OWN_LANES>; }

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let slice = read_slice(flat_group(group) * (THREADS / SLICE_THREADS) + thread / SLICE_THREADS);
    let member = thread % SLICE_THREADS;
    var rows: array<u32, OWN_LANES>;
    @unroll for (var own = 0u; own < OWN_LANES; own++) { rows[own] = row_of(slice, lane_of(member, own)); }

    for (var step = 0u; step < slice.steps; step += BURST) { accumulate(slice, member, step); }

    // From here on, lane i stands for the slice's row i.
    @unroll for (var vector = 0u; vector < VECTORS; vector++) {
        @if (TEAMS) {
            let first_lane = thread / SLICE_THREADS * SLICE_LANES;
            @if (vector > 0u) { workgroupBarrier(); }
            @unroll for (var own = 0u; own < OWN_LANES; own++) { lane_sums[first_lane + lane_of(member, own)] = sums[vector][own]; }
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
}
