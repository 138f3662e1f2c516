// What the kernels of one level share: the blocks that it merges, and what they find out about each index of a block.
// Their `Params` have `order` and `depth`. A team of LANES threads works on one index.

// The columns of `table`, which has a row for each index.
// The singular value of the child, rounded to a multiple of EPSILON.
const POLE = 0u;
// The entry of the row that joins the children; 0 if negligible.
const Z = 1u;
// The sum of z^2 over all indices of this pole.
const CLUSTER_WEIGHT = 2u;
// That sum for the one index that stands for them in the secular equation, and else 0.
const WEIGHT = 3u;
// That index.
const LEADER = 4u;
// The new singular value is the root of ORIGIN^2 + SHIFT, where ORIGIN is the nearest pole.
const ORIGIN = 5u;
const SHIFT = 6u;
const VALUE = 7u;
// The z for which the computed values are exact.
const EXACT_Z = 8u;
// The place of VALUE in the merged block, from the largest down.
const RANK = 9u;

// Indices that a thread takes at a time.
const STRIDE = 4u;

struct Block { start: u32, middle: u32, end: u32 }

var<private> member: u32;
var<private> lane: u32;

// Loops count by a `first` that all lanes share: after a loop that they leave apart, they may not rejoin for a sum.
fn nth(first: u32, i: u32) -> u32 { return first + i * LANES + lane; }

fn boundary(block: u32, depth: u32) -> u32 { return (block * params.order) >> depth; }

fn block_of(index: u32) -> Block {
    let block = (((index + 1u) << params.depth) - 1u) / params.order;
    return Block(boundary(block, params.depth), boundary(2u * block + 1u, params.depth + 1u), boundary(block + 1u, params.depth));
}

// The last row of the left child joins the two. A block of one index has no such row, and passes through unchanged.
fn joint_of(block: Block) -> u32 { return select(block.middle - 1u, 0xffffffffu, block.end - block.start == 1u); }

// Where the merge matrix of a block keeps an entry: each child's rows form a column-major matrix of `width` columns.
fn merge_entry(block: Block, width: u32, row: u32, col: u32) -> u32 {
    let start = select(block.start, block.middle, row >= block.middle);
    let end = select(block.middle, block.end, row >= block.middle);
    return start * width + col * (end - start) + row - start;
}

fn team_index(group: vec3<u32>, invocation: Invocation) -> u32 {
    let thread = thread_index(invocation);
    member = group.z;
    lane = thread % LANES;
    return (group.x * THREADS + thread) / LANES;
}

// pole^2 - origin^2, to a few roundings of itself.
fn squares_gap(pole: Real, origin: Real) -> Real { return opaque(opaque(pole - origin) * (pole + origin)); }
