// Finds the rotations that clear a panel of up to PANEL columns, for the steps `params.steps - 1` down to 0.
//
// In step u, row u enters a pipeline of stages, and stage k rotates rows u + k and u + k + 1 to clear column k. Each
// stage keeps the upper row and hands the lower one on, so stage k runs k ticks behind stage 0. A thread is one column
// of one stage. Rows past the end count as zeros, whose rotations are the identity.

struct Params { panel: View, cosines: View, sines: View, rows: u32, cols: u32, steps: u32 }

@group(0) @binding(0) var<storage, read_write> panel: array<Scalar>;
@group(0) @binding(1) var<storage, read_write> cosines: array<Real>;
@group(0) @binding(2) var<storage, read_write> sines: array<Scalar>;

const THREADS = PANEL * PANEL;

// The next PANEL rows to enter, and for even and odd ticks the row that each stage receives.
var<workgroup> entering: array<Scalar, THREADS>;
var<workgroup> handed: array<Scalar, 2u * THREADS>;

// A row above the first has wrapped around, and so lies past the end too.
fn entry(member: u32, row: u32, col: u32) -> Scalar {
    if row >= params.rows || col >= params.cols { return ZERO; }
    return panel[at(params.panel, member, row, col)];
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let member = group.z;
    let stage = thread / PANEL;
    let col = thread % PANEL;
    // Every thread of a stage finds the rotation for itself, which saves a barrier a tick.
    var pivot = entry(member, params.steps + stage, stage);
    var kept = entry(member, params.steps + stage, col);
    var fetched = entry(member, params.steps - 1u - stage, col);

    for (var first_tick = 0u; first_tick < params.steps + params.cols - 1u; first_tick += PANEL) {
        entering[thread] = fetched;
        fetched = entry(member, params.steps - 1u - (first_tick + PANEL + stage), col);
        workgroupBarrier();
        for (var line = 0u; line < PANEL; line++) {
            let step = params.steps - 1u - (first_tick + line - stage);
            let received = line % 2u * THREADS + stage * PANEL;
            if step < params.steps && col >= stage && col < params.cols {
                var leading: Scalar;
                var upper: Scalar;
                if stage == 0u {
                    leading = entering[line * PANEL];
                    upper = entering[line * PANEL + col];
                } else {
                    leading = handed[received + stage];
                    upper = handed[received + col];
                }
                let rotation = lartg(leading, pivot);
                if col > stage {
                    handed[(line + 1u) % 2u * THREADS + thread + PANEL] = rotated_lower(rotation.c, rotation.s, upper, kept);
                } else {
                    cosines[at(params.cosines, member, step, stage)] = rotation.c;
                    sines[at(params.sines, member, step, stage)] = rotation.s;
                }
                pivot = rotation.r;
                kept = choose(rotated_upper(rotation.c, rotation.s, upper, kept), pivot, col == stage);
            }
            workgroupBarrier();
        }
    }
    if stage < params.rows && col >= stage && col < params.cols { panel[at(params.panel, member, stage, col)] = kept; }
}
