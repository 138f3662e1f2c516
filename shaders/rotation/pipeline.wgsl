// A pipeline of PANEL stages that rows of PANEL entries flow through, one stage a tick. `Params` has `matrix`, `rows` and `cols`.

const THREADS = PANEL * PANEL;

// The next PANEL rows to enter; then for even and for odd ticks, the row that each stage has handed on.
var<workgroup> pipeline: array<Scalar, 3u * THREADS>;

// Where the row starts that the stage at `depth` receives in tick `line` of PANEL.
fn inlet(depth: u32, line: u32) -> u32 { return select(outlet(line + 1u) + (depth - 1u) * PANEL, line * PANEL, depth == 0u); }

// Where the stages put their rows in that tick.
fn outlet(line: u32) -> u32 { return (1u + line % 2u) * THREADS; }

// Rows past the end count as zeros. One above the first has wrapped around, and so lies past the end too.
fn entry(member: u32, row: u32, col: u32) -> Scalar {
    var value = ZERO;
    if row < params.rows && col < params.cols { value = matrix[at(params.matrix, member, row, col)]; }
    return value;
}

fn set_entry(member: u32, row: u32, col: u32, value: Scalar) {
    if row < params.rows && col < params.cols { matrix[at(params.matrix, member, row, col)] = value; }
}
