// What the kernels share that take one stage of one level, at `params.depth`, and keep its table in device memory.

@include("divide/table")

@group(0) @binding(0) var<storage, read_write> table: array<Real>;

fn cell(index: u32, column: u32) -> Real { return table[at(params.table, member, 0u, column) + index]; }

fn set_cell(index: u32, column: u32, value: Real) {
    if lane == 0u { table[at(params.table, member, 0u, column) + index] = value; }
}

fn team_index(group: vec3<u32>, invocation: Invocation) -> u32 {
    let thread = thread_index(invocation);
    member = group.z;
    level_depth = params.depth;
    lane = thread % TEAM;
    return (group_in_row(group) * THREADS + thread) / TEAM;
}
