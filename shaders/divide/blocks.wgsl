// The blocks that one level of divide and conquer merges. `Params` has the `order` of the whole matrix.
// TEAM threads, at most LANES, work together on one index of a block.

// Indices that a thread takes at a time.
const STRIDE = 4u;

// Its first child has the indices before `middle`, and its second the rest.
struct Block { start: u32, middle: u32, end: u32 }

var<private> member: u32;
var<private> level_depth: u32;
var<private> lane: u32;

// A thread's index `i` in one iteration of a loop over a block. All lanes share the counter `first`, since lanes that
// leave a loop at different times need not reconverge for the sum that follows.
fn nth(first: u32, i: u32) -> u32 { return first + i * TEAM + lane; }

fn boundary(block: u32, depth: u32) -> u32 { return (block * params.order) >> depth; }

fn block_of(index: u32) -> Block {
    let block = (((index + 1u) << level_depth) - 1u) / params.order;
    return Block(boundary(block, level_depth), boundary(2u * block + 1u, level_depth + 1u), boundary(block + 1u, level_depth));
}

// The last row of the first child joins the two. A block of one index has no such row, and passes through unchanged.
fn joint_of(block: Block) -> u32 { return select(block.middle - 1u, 0xffffffffu, block.end - block.start == 1u); }
