// The second stage of a level.

@include("divide/level")
@include("divide/stages/secular")

struct Params { table: View, statuses: View, order: u32, depth: u32 }

@group(0) @binding(1) var<storage, read_write> statuses: array<atomic<u32>>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    let index = team_index(group, invocation);
    if index >= params.order { return; }
    if !find_root(index) { atomicMax(&statuses[at(params.statuses, member, 0u, 0u)], STATUS_NOT_CONVERGED); }
}
