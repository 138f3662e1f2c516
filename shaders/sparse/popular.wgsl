// Multiplies slices with marked columns by one vector. The entries of x for the marks follow the pieces' sums in
// `partials`, and each workgroup holds the first HELD of them in its own memory.
//
// That copy is paid once, since a workgroup then takes slices from all over the matrix. In each turn a run of LANES threads
// takes RUN_SLICES, which must be at least 1.

@include("sparse/sums")

const RESIDENT_GROUPS = 1u;
const RUN_SLICES = LANES / SLICE_THREADS;
const COPY_LOADS = 8u;

// The last one is the zero that padding reads.
var<workgroup> held_entries: array<Scalar, HELD + 1u>;
// Slices differ in length, so a run takes the next turn when it is done. No sum depends on which run takes it.
var<workgroup> turns_taken: atomic<u32>;

fn copy_of_x(place: u32) -> Scalar { return partials[params.partials.offset + params.first_copy + place]; }

fn entry_of_x(col: u32, vector: u32) -> Scalar {
    var entry = held_entries[min(col - MARK, HELD)];
    if col < MARK { entry = x[at(params.x, 0u, col, 0u)]; }
    if col >= MARK + HELD && col != PADDING { entry = copy_of_x(col - MARK); }
    return entry;
}

fn hold_entries(thread: u32) {
    for (var first = thread; first < HELD; first += COPY_LOADS * THREADS) {
        var entries: array<Scalar, COPY_LOADS>;
        @unroll for (var i = 0u; i < COPY_LOADS; i++) { entries[i] = copy_of_x(min(first + i * THREADS, HELD - 1u)); }
        @unroll for (var i = 0u; i < COPY_LOADS; i++) {
            if first + i * THREADS < HELD { held_entries[first + i * THREADS] = entries[i]; }
        }
    }
}

// Leaves the sum of each team in its first lane.
fn add_teams(team: u32) {
    @unroll for (var distance = 1u; distance < SLICE_THREADS; distance *= 2u) {
        @unroll for (var own = 0u; own < OWN_LANES; own++) {
            let sum = sums[0][own];
            sums[0][own] = choose(sum, add(sum, lane_xor(sum, distance)), distance < team);
        }
    }
    @unroll for (var distance = 1u; distance < OWN_LANES; distance *= 2u) {
        @unroll for (var own = 0u; own < OWN_LANES; own += 2u * distance) {
            let sum = sums[0][own];
            sums[0][own] = choose(sum, add(sum, sums[0][own + distance]), distance * SLICE_THREADS < team);
        }
    }
}

fn multiply(slice: Slice, member: u32) {
    var rows: array<u32, OWN_LANES>;
    @unroll for (var own = 0u; own < OWN_LANES; own++) {
        rows[own] = row_of(slice, lane_of(member, own) >> slice.team_shift);
        sums[0][own] = ZERO;
    }
    add_up(slice, member);
    add_teams(1u << slice.team_shift);
    @unroll for (var own = 0u; own < OWN_LANES; own++) {
        let nth = lane_of(member, own) >> slice.team_shift;
        if (nth << slice.team_shift) == lane_of(member, own) && nth < slice.rows {
            if slice.is_piece {
                partials[at(params.partials, 0u, slice.destination, 0u)] = sums[0][own];
            } else {
                write_sum(rows[own], 0u, sums[0][own]);
            }
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    let thread = thread_index(invocation);
    hold_entries(thread);
    if thread == 0u {
        held_entries[HELD] = ZERO;
        atomicStore(&turns_taken, THREADS / LANES);
    }
    workgroupBarrier();

    var turn = thread / LANES;
    loop {
        let first_slice = (turn * params.groups + group_in_row(group)) * RUN_SLICES;
        if first_slice >= params.slices { break; }
        multiply(read_slice(first_slice + thread % LANES / SLICE_THREADS), thread % SLICE_THREADS);
        if thread % LANES == 0u { turn = atomicAdd(&turns_taken, 1u); }
        turn = lane_read_bits(turn, 0u, LANES);
    }
}
