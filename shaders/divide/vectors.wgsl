// Writes `width` columns of each block's merge matrix, from `first_col` on.

@include("divide/level")
@include("divide/stages/vectors")

struct Params {
    table: View,
    merge: View,
    leaders: View,
    ranks: View,
    order: u32,
    depth: u32,
    first_col: u32,
    width: u32,
    is_left: u32,
}

@group(0) @binding(1) var<storage, read_write> merge: array<Real>;
@group(0) @binding(2) var<storage, read> leaders: array<u32>;
@group(0) @binding(3) var<storage, read> ranks: array<u32>;

// Each child's rows form a column-major matrix.
fn store(block: Block, row: u32, col: u32, entry: Real) {
    let start = select(block.start, block.middle, row >= block.middle);
    let end = select(block.middle, block.end, row >= block.middle);
    merge[at(params.merge, member, 0u, 0u) + start * params.width + col * (end - start) + row - start] = entry;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    let index = team_index(group, invocation);
    if index >= params.order { return; }
    // Earlier columns wrap round to large numbers.
    let col = ranks[at(params.ranks, member, index, 0u)] - params.first_col;
    if col >= params.width { return; }
    let block = block_of(index);
    if cell(index, WEIGHT) == 0.0 {
        let found = deflated_of(index, leaders[at(params.leaders, member, index, 0u)], params.is_left != 0u);
        for (var row = block.start + lane; row < block.end; row += TEAM) { store(block, row, col, deflated_entry(found, row)); }
        return;
    }
    let found = root_of(index, params.is_left != 0u);
    let factor = normalizer_of(found, block);
    for (var first = block.start; first < block.end; first += STRIDE * TEAM) {
        var entries: array<Real, STRIDE>;
        @unroll for (var i = 0u; i < STRIDE; i++) { entries[i] = root_entry(found, nth(first, i), block); }
        @unroll for (var i = 0u; i < STRIDE; i++) {
            if nth(first, i) < block.end { store(block, nth(first, i), col, entries[i] * factor); }
        }
    }
}
