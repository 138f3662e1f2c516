// The rotations that one workgroup finds or applies: those of a panel of PANEL columns, in a run of steps.
//
// In step u of the panel that starts at column j, stage k rotates rows j + u + k and j + u + k + 1.

struct Params {
    matrix: View,
    cosines: View,
    sines: View,
    @if (COMPENSATED) { phases: View, }
    rows: u32,
    cols: u32,
    cleared_cols: u32,
    // The wave.
    first_panel: u32,
    first_run: u32,
    blocks: u32,
    run_steps: u32,
}

@group(0) @binding(0) var<storage, read_write> matrix: array<Scalar>;

// `row` is that of the first step, and `col` the panel's first column. The functions below count rows from `row`.
struct Block { member: u32, row: u32, col: u32, rows: u32, steps: u32, stages: u32 }

// The next block of a wave is one panel to the right and one run further down.
fn block_of(member: u32, nth: u32) -> Block {
    let col = (params.first_panel + nth) * PANEL;
    let row = col + (params.first_run + nth) * params.run_steps;
    let steps = min(params.run_steps, params.rows - 1u - row);
    return Block(member, row, col, min(steps + PANEL, params.rows - row), steps, min(PANEL, params.cleared_cols - col));
}

// Rows past the end count as zeros. One above the first has wrapped around, and so lies past the end too.
fn entry(block: Block, row: u32, col: u32) -> Scalar {
    var value = ZERO;
    if row < block.rows && col < params.cols { value = matrix[at(params.matrix, block.member, block.row + row, col)]; }
    return value;
}

fn set_entry(block: Block, row: u32, col: u32, value: Scalar) {
    if row < block.rows && col < params.cols { matrix[at(params.matrix, block.member, block.row + row, col)] = value; }
}

// Where the cosines, the sines or the phases hold a rotation.
fn rotation_at(view: View, block: Block, step: u32, stage: u32) -> u32 {
    return at(view, block.member, block.row + step, block.col + stage);
}

// What a workgroup of a sweep takes: a block, and `width` columns from `col` on, which may lie past the end.
struct Share { block: Block, col: u32 }

// Sweeps begin right of the panel. Those that form Q begin under it, since the columns to its left are still those of
// the identity, and are 0 in the rows that it rotates.
fn share_of(group: vec3<u32>, width: u32, forms_q: bool) -> Share {
    let block = block_of(group.z, flat_group(group) % params.blocks);
    return Share(block, block.col + select(PANEL, 0u, forms_q) + flat_group(group) / params.blocks * width);
}
