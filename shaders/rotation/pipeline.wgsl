// A pipeline of PANEL stages that rows of PANEL entries flow through, one stage a tick.

@include("rotation/block")

const THREADS = PANEL * PANEL;

// The next PANEL rows to enter; then for even and for odd ticks, the row that each stage has handed on.
var<workgroup> pipeline: array<Scalar, 3u * THREADS>;

// Where the row starts that the stage at `depth` receives in tick `line` of PANEL.
fn inlet(depth: u32, line: u32) -> u32 { return select(outlet(line + 1u) + (depth - 1u) * PANEL, line * PANEL, depth == 0u); }

// Where the stages put their rows in that tick.
fn outlet(line: u32) -> u32 { return (1u + line % 2u) * THREADS; }

fn is_end(block: Block, step: u32) -> bool { return step == 0u || step == block.steps - 1u; }
