// The third stage of a level.

@include("divide/level")
@include("divide/stages/refit")

struct Params { table: View, values: View, ranks: View, order: u32, depth: u32 }

@group(0) @binding(1) var<storage, read_write> values: array<Real>;
// The place of each index's value in its block, from the largest down; for a tridiagonal matrix, from the smallest up.
@group(0) @binding(2) var<storage, read_write> ranks: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    let index = team_index(group, invocation);
    if index >= params.order { return; }
    let rank = refit(index);
    if lane == 0u {
        ranks[at(params.ranks, member, index, 0u)] = rank;
        values[at(params.values, member, block_of(index).start + rank, 0u)] = cell(index, VALUE);
    }
}
