// Multiplies slices by up to VECTORS vectors; or if DIAGONAL, adds up each row's entries in the columns from
// `first_col` on of its block on the diagonal. TEAMS says whether any slice has several lanes to a row.
// If DOTS, which needs one vector and no teams, each workgroup leaves its share of xᴴ·A·x in `partials`.

@include("sparse/sums")
@if (DOTS) { @include("prelude/workgroup") }

@if (!DIAGONAL) {
    fn entry_of_x(col: u32, vector: u32) -> Scalar {
        @if (VECTORS > 1u) {
            // So many loads are faster without a branch each.
            return x[at(params.x, 0u, select(col, 0u, col == PADDING), min(vector, params.vectors - 1u))];
        } @else {
            var entry = ZERO;
            if col != PADDING { entry = x[at(params.x, 0u, col, 0u)]; }
            return entry;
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

    add_up(slice, member);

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
