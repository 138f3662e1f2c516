// Applies the rotations of one panel to other columns, PANEL of them a workgroup; or if ADJOINT, undoes them.
//
// Rows flow through the same pipeline as in `panel.wgsl`; if ADJOINT, from the top down and through the stages in reverse.
// A thread is one column at one depth of the pipeline.

struct Params { matrix: View, cosines: View, sines: View, rows: u32, cols: u32, steps: u32, stages: u32 }

@group(0) @binding(0) var<storage, read_write> matrix: array<Scalar>;
@group(0) @binding(1) var<storage, read> cosines: array<Real>;
@group(0) @binding(2) var<storage, read> sines: array<Scalar>;

// The rotation of each depth in the next PANEL ticks.
var<workgroup> next_cosines: array<Real, THREADS>;
var<workgroup> next_sines: array<Scalar, THREADS>;

const ENTERING_ROW = select(0u, PANEL, ADJOINT);
const LEAVING_ROW = PANEL - ENTERING_ROW;

// The step at the pipeline's mouth in a tick. It is `params.steps` or more if there is none.
fn step_of(tick: u32) -> u32 { return select(params.steps - 1u - tick, tick, ADJOINT); }

// What a thread loads for the next PANEL ticks while it works on these.
struct Fetched { entering: Scalar, s: Scalar, c: Real }

fn fetch(member: u32, first_tick: u32, thread: u32, col: u32) -> Fetched {
    let depth = thread / PANEL;
    let stage = select(depth, PANEL - 1u - depth, ADJOINT);
    let step = step_of(first_tick + thread % PANEL - depth);
    var fetched = Fetched(entry(member, step_of(first_tick + depth) + ENTERING_ROW, col), ZERO, Real(1.0));
    if step < params.steps && stage < params.stages {
        fetched.s = sines[at(params.sines, member, step, stage)];
        fetched.c = cosines[at(params.cosines, member, step, stage)];
    }
    return fetched;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let member = group.z;
    let col = flat_group(group) * PANEL + thread % PANEL;
    let depth = thread / PANEL;
    let stage = select(depth, PANEL - 1u - depth, ADJOINT);
    var kept = entry(member, select(params.steps, 0u, ADJOINT) + stage, col);
    var fetched = fetch(member, 0u, thread, col);

    for (var first_tick = 0u; first_tick < params.steps + PANEL - 1u; first_tick += PANEL) {
        pipeline[thread] = fetched.entering;
        next_cosines[thread] = fetched.c;
        next_sines[thread] = choose(fetched.s, conj(fetched.s), ADJOINT);
        fetched = fetch(member, first_tick + PANEL, thread, col);
        workgroupBarrier();
        @unroll for (var line = 0u; line < PANEL; line++) {
            let c = next_cosines[depth * PANEL + line];
            let s = next_sines[depth * PANEL + line];
            let received = pipeline[inlet(depth, line) + thread % PANEL];
            let passed = rotated_lower(c, s, received, kept);
            let step = step_of(first_tick + line - depth);
            if step < params.steps { kept = next_kept(c, s, received, kept); }
            if depth < PANEL - 1u {
                pipeline[outlet(line) + thread] = passed;
            } else if step < params.steps {
                set_entry(member, step + LEAVING_ROW, col, passed);
            }
            workgroupBarrier();
        }
    }
    set_entry(member, select(0u, params.steps, ADJOINT) + stage, col, kept);
}
