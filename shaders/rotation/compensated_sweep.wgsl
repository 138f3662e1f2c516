// Like `sweep.wgsl`, for COMPENSATED rotations. A tall matrix has few columns and long chains, so the stages run side by side.
//
// Rows flow through the same pipeline as in `panel.wgsl`; if ADJOINT, from the top down and through the stages in reverse.
// A thread is one column at one depth of the pipeline.

@include("rotation/pipeline")
@include("rotation/chain")
@include("rotation/rotate")

@group(0) @binding(1) var<storage, read> cosines: array<Real>;
@group(0) @binding(2) var<storage, read> sines: array<Scalar>;
@group(0) @binding(3) var<storage, read> phases: array<Scalar>;

// The rotation of each depth in the next PANEL ticks.
var<workgroup> next_cosines: array<Real, THREADS>;
var<workgroup> next_sines: array<Scalar, THREADS>;
var<workgroup> next_phases: array<Scalar, THREADS>;
var<workgroup> next_deficits: array<Real, THREADS>;

const ENTERING_ROW = select(0u, PANEL, ADJOINT);
const LEAVING_ROW = PANEL - ENTERING_ROW;

// The step at the pipeline's mouth in a tick. It is `block.steps` or more if there is none.
fn step_of(block: Block, tick: u32) -> u32 { return select(block.steps - 1u - tick, tick, ADJOINT); }

// What a thread loads for the next PANEL ticks while it works on these.
struct Fetched { entering: Scalar, s: Scalar, phase: Scalar, c: Real }

fn fetch(block: Block, first_tick: u32, thread: u32, col: u32) -> Fetched {
    let depth = thread / PANEL;
    let stage = select(depth, PANEL - 1u - depth, ADJOINT);
    let step = step_of(block, first_tick + thread % PANEL - depth);
    var fetched = Fetched(entry(block, step_of(block, first_tick + depth) + ENTERING_ROW, col), ZERO, ONE, Real(1.0));
    if step < block.steps && stage < block.stages {
        fetched.s = sines[rotation_at(params.sines, block, step, stage)];
        fetched.c = cosines[rotation_at(params.cosines, block, step, stage)];
        // Going down, the entry takes on the phase of g, which is the r of the step below.
        let owner = min(step + select(0u, 1u, ADJOINT), block.steps - 1u);
        fetched.phase = phases[rotation_at(params.phases, block, owner, stage)];
    }
    return fetched;
}

fn publish(fetched: Fetched, thread: u32) {
    let link = link_of(fetched.c, choose(fetched.s, conj(fetched.s), ADJOINT), fetched.phase);
    pipeline[thread] = fetched.entering;
    next_cosines[thread] = link.c;
    next_sines[thread] = link.s;
    next_phases[thread] = link.phase;
    next_deficits[thread] = link.deficit;
}

fn published_link(index: u32) -> Link {
    return Link(next_sines[index], next_phases[index], next_cosines[index], next_deficits[index]);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let share = share_of(group, PANEL, ADJOINT);
    if share.col >= params.cols { return; }
    let block = share.block;
    let col = share.col + thread % PANEL;
    let depth = thread / PANEL;
    let stage = select(depth, PANEL - 1u - depth, ADJOINT);
    var kept = start_chain(entry(block, select(block.steps, 0u, ADJOINT) + stage, col));
    var fetched = fetch(block, 0u, thread, col);

    for (var first_tick = 0u; first_tick < block.steps + PANEL - 1u; first_tick += PANEL) {
        publish(fetched, thread);
        fetched = fetch(block, first_tick + PANEL, thread, col);
        workgroupBarrier();
        @unroll for (var line = 0u; line < PANEL; line++) {
            let link = published_link(depth * PANEL + line);
            let received = pipeline[inlet(depth, line) + thread % PANEL];
            let passed = rotated_lower(link.c, link.s, received, kept.value);
            let step = step_of(block, first_tick + line - depth);
            if step < block.steps { kept = next_kept(kept, received, link, is_end(block, step)); }
            if depth < PANEL - 1u {
                pipeline[outlet(line) + thread] = passed;
            } else if step < block.steps {
                set_entry(block, step + LEAVING_ROW, col, passed);
            }
            workgroupBarrier();
        }
    }
    set_entry(block, select(0u, block.steps, ADJOINT) + stage, col, kept.value);
}
