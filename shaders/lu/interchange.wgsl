// Applies the interchanges of `params.size` factored columns to others, as xLASWP but all at once. In those to the right
// it then solves for the rows of U. `a` starts in the row of the first pivot.

@include("blas/substitution")
@include("lu/moves")

struct Params {
    a: View,
    moves: View,
    size: u32,
    team: u32,
    // Where the factored columns start.
    factored: u32,
    // The columns before `left_end` take the first `left_groups` workgroups.
    left_start: u32,
    left_end: u32,
    left_groups: u32,
    right_start: u32,
    right_end: u32,
}

@group(0) @binding(0) var<storage, read_write> a: array<Scalar>;
@group(0) @binding(1) var<storage, read> moves: array<u32>;

fn triangle_entry(member: u32, row: u32, col: u32) -> Scalar { return a[at(params.a, member, row, params.factored + col)]; }
fn over_diagonal(x: Scalar) -> Scalar { return x; }

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    let thread = thread_index(invocation);
    let member = group.z;
    let row = thread & (params.team - 1u);
    let is_left = flat_group(group) < params.left_groups;
    let team = ((flat_group(group) - select(params.left_groups, 0u, is_left)) * THREADS + thread) >> firstTrailingBit(params.team);
    let first_col = select(params.right_start, params.left_start, is_left) + team * COLUMNS;
    let last_col = select(params.right_end, params.left_end, is_left) - 1u;
    let end = select(0u, last_col + 1u, row < params.size);
    let own = min(row, params.size - 1u);

    let source = moves[at(params.moves, member, own, SOURCES)];
    let destination = moves[at(params.moves, member, own, DESTINATIONS)];
    var first_entries: array<Scalar, AHEAD>;
    if !is_left { first_entries = fetch(member, row, 0u); }
    var arriving: Sides;
    var leaving: Sides;
    @unroll for (var j = 0u; j < COLUMNS; j++) {
        leaving[j] = a[at(params.a, member, own, min(first_col + j, last_col))];
        arriving[j] = a[at(params.a, member, source, min(first_col + j, last_col))];
    }
    storageBarrier();
    @unroll for (var j = 0u; j < COLUMNS; j++) {
        if (first_col + j < end) & (destination >= params.size) { a[at(params.a, member, destination, first_col + j)] = leaving[j]; }
    }
    if !is_left { arriving = substitute(member, thread, arriving, first_entries); }
    @unroll for (var j = 0u; j < COLUMNS; j++) {
        if first_col + j < end { a[at(params.a, member, row, first_col + j)] = arriving[j]; }
    }
}
