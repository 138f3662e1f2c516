// Turns at most THREADS interchanges into moves. A thread traces one row through them, in both directions.

@include("lu/moves")

struct Params { pivots: View, moves: View, steps: u32, first_row: u32 }

@group(0) @binding(0) var<storage, read> pivots: array<u32>;
@group(0) @binding(1) var<storage, read_write> moves: array<u32>;

const RUN = 8u;

var<workgroup> partners: array<u32, THREADS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    var partner = thread;
    if thread < params.steps { partner = pivots[at(params.pivots, group.z, thread, 0u)] - params.first_row; }
    partners[thread] = partner;
    workgroupBarrier();
    let steps = (params.steps + RUN - 1u) / RUN * RUN;
    var source = thread;
    var destination = thread;
    for (var first = 0u; first < steps; first += RUN) {
        @unroll for (var i = 0u; i < RUN; i++) {
            destination = interchanged(destination, first + i, partners[first + i]);
            source = interchanged(source, steps - 1u - first - i, partners[steps - 1u - first - i]);
        }
    }
    if thread < params.steps {
        moves[at(params.moves, group.z, thread, SOURCES)] = source;
        moves[at(params.moves, group.z, thread, DESTINATIONS)] = destination;
    }
}
