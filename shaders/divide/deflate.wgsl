// The first stage of a level.

@include("divide/level")
@include("divide/stages/deflate")

struct Params { table: View, bands: View, values: View, v: View, leaders: View, order: u32, depth: u32, only_edges: u32 }

@group(0) @binding(1) var<storage, read> bands: array<Real>;
@group(0) @binding(2) var<storage, read> values: array<Real>;
// The children's right vectors, or if `only_edges`, just two rows of each child's, as these columns.
@group(0) @binding(3) var<storage, read> v: array<Real>;
const LAST_ROW = 0u;
const FIRST_ROW = 1u;
const EDGES = 2u;
// For each index, the one that stands for its cluster.
@group(0) @binding(4) var<storage, read_write> leaders: array<u32>;

fn band(row: u32, column: u32) -> Real { return bands[at(params.bands, member, row, column)]; }
fn child_value(index: u32) -> Real { return values[at(params.values, member, index, 0u)]; }

fn child_edge(index: u32, block: Block, is_second: bool) -> Real {
    let in_vectors = vec2(joint_of(block) + u32(is_second), index - select(block.start, block.middle, is_second));
    let place = select(in_vectors, vec2(index, select(LAST_ROW, FIRST_ROW, is_second)), params.only_edges != 0u);
    return v[at(params.v, member, place.x, place.y)];
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    let index = team_index(group, invocation);
    if index >= params.order { return; }
    let leader = deflate(index);
    if lane == 0u { leaders[at(params.leaders, member, index, 0u)] = leader; }
}
