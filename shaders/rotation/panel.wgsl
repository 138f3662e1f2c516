// Finds the rotations that clear a panel of up to PANEL columns, for the steps `params.steps - 1` down to 0.
//
// In step u, row u enters the pipeline, and stage k rotates rows u + k and u + k + 1 to clear column k. Each stage keeps
// the upper row and hands the lower one on, so stage k runs k ticks behind stage 0. A thread is one column of one stage.

struct Params { matrix: View, cosines: View, sines: View, rows: u32, cols: u32, steps: u32 }

@group(0) @binding(0) var<storage, read_write> matrix: array<Scalar>;
@group(0) @binding(1) var<storage, read_write> cosines: array<Real>;
@group(0) @binding(2) var<storage, read_write> sines: array<Scalar>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let member = group.z;
    let stage = thread / PANEL;
    let col = thread % PANEL;
    // Every thread of a stage finds the rotation for itself, which saves a barrier a tick.
    var pivot = entry(member, params.steps + stage, stage);
    var kept = entry(member, params.steps + stage, col);
    var fetched = entry(member, params.steps - 1u - stage, col);
    let busy_steps = select(0u, params.steps, stage < params.cols);

    for (var first_tick = 0u; first_tick < params.steps + params.cols - 1u; first_tick += PANEL) {
        pipeline[thread] = fetched;
        fetched = entry(member, params.steps - 1u - (first_tick + PANEL + stage), col);
        workgroupBarrier();
        // Each thread remembers the rotation of one tick, so that storing them delays no tick.
        var remembered: Rotation;
        for (var line = 0u; line < PANEL; line++) {
            let upper = pipeline[inlet(stage, line) + col];
            let leading = pipeline[inlet(stage, line) + stage];
            if first_tick + line - stage < busy_steps {
                let rotation = with_carries(lartg(leading, pivot), pivot);
                pipeline[outlet(line) + thread] = rotated_lower(rotation.c, rotation.s, upper, kept);
                kept = next_kept(rotation.c, rotation.s, upper, kept);
                pivot = rotation.r;
                if line == col { remembered = rotation; }
            }
            workgroupBarrier();
        }
        let step = params.steps - 1u - (first_tick + col - stage);
        if step < busy_steps {
            cosines[at(params.cosines, member, step, stage)] = remembered.c;
            sines[at(params.sines, member, step, stage)] = remembered.s;
        }
    }
    if col >= stage { set_entry(member, stage, col, choose(kept, pivot, col == stage)); }
}
