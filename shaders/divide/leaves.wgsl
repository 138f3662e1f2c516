// Solves the small blocks at the foot of the tree, with all their levels in one launch. A workgroup takes one block of
// `params.order`, at most WIDTH, and keeps its table and its vectors in workgroup memory. A thread takes one index.
//
// It also copies the `given` rows of the bands, and fills the rest with padding.

const TEAM = 1u;
@include("divide/stages/deflate")
@include("divide/stages/secular")
@include("divide/stages/refit")
@include("divide/stages/vectors")

struct Params {
    given_bands: View,
    bands: View,
    values: View,
    u: View,
    v: View,
    statuses: View,
    padding: Real,
    given: u32,
    padded: u32,
    order: u32,
    levels: u32,
}

@group(0) @binding(0) var<storage, read> given_bands: array<Real>;
@group(0) @binding(1) var<storage, read_write> bands: array<Real>;
@group(0) @binding(2) var<storage, read_write> values: array<Real>;
@group(0) @binding(3) var<storage, read_write> u: array<Real>;
@group(0) @binding(4) var<storage, read_write> v: array<Real>;
@group(0) @binding(5) var<storage, read_write> statuses: array<atomic<u32>>;

// The rows of a child's vectors that a thread multiplies at a time.
const RUN = min(WIDTH / 2u, 16u);
// Each column has only the rows of its own block. The levels take turns between a larger and a smaller half.
const LARGE_STRIDE = WIDTH / 2u + 4u;
const SMALL_STRIDE = WIDTH / 4u + 4u;
const SIDE_ENTRIES = WIDTH * (LARGE_STRIDE + SMALL_STRIDE) + RUN;
const RIGHT = 0u;
const LEFT = 1u;

var<workgroup> table: array<Real, TABLE_COLUMNS * WIDTH>;
var<workgroup> own_bands: array<Real, BANDS * WIDTH>;
var<workgroup> child_values: array<Real, WIDTH>;
// SIDES is 2 with the left vectors, and otherwise 1.
var<workgroup> vectors: array<Real, SIDES * SIDE_ENTRIES>;

// The first index of this workgroup's block, among all.
var<private> origin: u32;

fn cell(index: u32, column: u32) -> Real { return table[column * WIDTH + index]; }
fn set_cell(index: u32, column: u32, value: Real) { table[column * WIDTH + index] = value; }
fn band(row: u32, column: u32) -> Real { return own_bands[column * WIDTH + row]; }
fn child_value(index: u32) -> Real { return child_values[index]; }

// Where the vector of `index` starts, in a block at this depth.
fn vector_at(side: u32, depth: u32, index: u32) -> u32 {
    return side * SIDE_ENTRIES + 4u * select(WIDTH * LARGE_STRIDE / 4u + index * (SMALL_STRIDE / 4u), index * (LARGE_STRIDE / 4u), (depth & 1u) != 0u);
}

fn child_edge(index: u32, block: Block, is_second: bool) -> Real {
    return vectors[vector_at(RIGHT, level_depth + 1u, index) + select(block.middle - block.start - 1u, 0u, is_second)];
}

fn given_band(row: u32, column: u32, padding: Real) -> Real {
    return select(padding, given_bands[at(params.given_bands, member, min(row, params.given - 1u), column)], row < params.given);
}

// Sums past the `last` row are stored in that row, before its own.
fn store_run(side: u32, block: Block, first: u32, last: u32, col: u32, sums: array<Real, RUN>) {
    if level_depth > 0u {
        let start = vector_at(side, level_depth, block.start + col) - block.start;
        @unroll for (var r = RUN; r > 0u; r--) { vectors[start + min(first + r - 1u, last)] = sums[r - 1u]; }
    } else if side == LEFT {
        @unroll for (var r = RUN; r > 0u; r--) { u[at(params.u, member, origin + min(first + r - 1u, last), col)] = sums[r - 1u]; }
    } else {
        @unroll for (var r = RUN; r > 0u; r--) { v[at(params.v, member, origin + min(first + r - 1u, last), col)] = sums[r - 1u]; }
    }
}

// Solves the block of one index.
fn start_from(index: u32) {
    let row = origin + index;
    let diagonal = given_band(row, DIAGONAL, params.padding);
    let beside = given_band(row, OFF_DIAGONAL, Real(0.0));
    own_bands[DIAGONAL * WIDTH + index] = diagonal;
    own_bands[OFF_DIAGONAL * WIDTH + index] = beside;
    bands[at(params.bands, member, row, DIAGONAL)] = diagonal;
    bands[at(params.bands, member, row, OFF_DIAGONAL)] = beside;
    vectors[vector_at(RIGHT, params.levels, index)] = Real(1.0);
    @if (IS_TRIDIAGONAL) {
        // Cuppen's method writes each coupling b as a term of rank one, which takes |b| from the two diagonal entries beside
        // it. The row before the first wraps round into the padding.
        child_values[index] = diagonal - abs(beside) - abs(given_band(row - 1u, OFF_DIAGONAL, Real(0.0)));
    } @else {
        // Each block lacks its only row, which joins it to the next, so its value is 0; but the last has its row.
        let entry = select(Real(0.0), diagonal, row + 1u == params.padded);
        child_values[index] = abs(entry);
        @if (SIDES > LEFT) { vectors[vector_at(LEFT, params.levels, index)] = select(Real(1.0), Real(-1.0), entry < 0.0); }
    }
}

// Multiplies the children's vectors by this index's column of the merge matrix, whose entries are made as they are needed.
fn merge_vectors(side: u32, index: u32, leader: u32, rank: u32) {
    let block = block_of(index);
    let is_root = cell(index, WEIGHT) > 0.0;
    let found = root_of(index, side == LEFT);
    let factor = normalizer_of(found, block);
    let deflated = deflated_of(index, leader, side == LEFT);
    for (var child = 0u; child < 2u; child++) {
        let start = select(block.start, block.middle, child == 1u);
        let end = select(block.middle, block.end, child == 1u);
        for (var run = 0u; run * RUN < end - start; run++) {
            var sums = array<Real, RUN>();
            for (var k = start; k < end; k++) {
                let entry = select(deflated_entry(deflated, k), root_entry(found, k, block) * factor, is_root);
                let first = vector_at(side, level_depth + 1u, k) + run * RUN;
                @unroll for (var r = 0u; r < RUN; r++) { sums[r] = fma(vectors[first + r], entry, sums[r]); }
            }
            store_run(side, block, start + run * RUN, end - 1u, rank, sums);
        }
    }
}

@compute @workgroup_size(WIDTH)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    member = group.z;
    origin = group_in_row(group) * params.order;
    for (var i = index; i < SIDES * SIDE_ENTRIES; i += WIDTH) { vectors[i] = Real(0.0); }
    @unroll for (var column = 0u; column < TABLE_COLUMNS; column++) { set_cell(index, column, Real(0.0)); }
    workgroupBarrier();
    let exists = index < params.order;
    if exists { start_from(index); }

    for (var end = params.levels; end > 0u; end--) {
        level_depth = end - 1u;
        var leader = 0u;
        var rank = 0u;
        workgroupBarrier();
        if exists { leader = deflate(index); }
        workgroupBarrier();
        if exists {
            if !find_root(index) { atomicMax(&statuses[at(params.statuses, member, 0u, 0u)], STATUS_NOT_CONVERGED); }
        }
        workgroupBarrier();
        if exists {
            rank = refit(index);
            child_values[block_of(index).start + rank] = cell(index, VALUE);
        }
        workgroupBarrier();
        if exists {
            for (var side = 0u; side < SIDES; side++) { merge_vectors(side, index, leader, rank); }
        }
    }
    if exists { values[at(params.values, member, origin + index, 0u)] = child_values[index]; }
}
