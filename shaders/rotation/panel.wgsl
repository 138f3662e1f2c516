// Finds the rotations of each block of a wave, from its last step down to its first.
//
// In step u, row u enters the pipeline, and stage k rotates rows u + k and u + k + 1 to clear column k. Each stage keeps
// the upper row and hands the lower one on, so stage k runs k ticks behind stage 0. A thread is one column of one stage.

@include("rotation/pipeline")
@include("rotation/chain")
@include("rotation/generate")
@include("rotation/rotate")

@group(0) @binding(1) var<storage, read_write> cosines: array<Real>;
@group(0) @binding(2) var<storage, read_write> sines: array<Scalar>;
@if (COMPENSATED) { @group(0) @binding(3) var<storage, read_write> phases: array<Scalar>; }

// The phase that `lartg` gives r, which only a compensated chain needs.
fn phase_of_r(f: Scalar) -> Scalar {
    @if (COMPENSATED) {
        return choose(phase(shifted(f, -exponent_of(magnitude_bits(f)))), ONE, is_zero(f));
    } @else {
        return ONE;
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let block = block_of(group.z, group_in_row(group));
    let stage = thread / PANEL;
    let col = thread % PANEL;
    // Every thread of a stage finds the rotation for itself, which saves a barrier a tick.
    var pivot = start_chain(entry(block, block.steps + stage, block.col + stage));
    var kept = start_chain(entry(block, block.steps + stage, block.col + col));
    var fetched = entry(block, block.steps - 1u - stage, block.col + col);
    let busy_steps = select(0u, block.steps, stage < block.stages);

    for (var first_tick = 0u; first_tick < block.steps + block.stages - 1u; first_tick += PANEL) {
        pipeline[thread] = fetched;
        fetched = entry(block, block.steps - 1u - (first_tick + PANEL + stage), block.col + col);
        workgroupBarrier();
        // Each thread remembers the rotation of one tick, so that storing them delays no tick.
        var remembered: Link;
        for (var line = 0u; line < PANEL; line++) {
            let upper = pipeline[inlet(stage, line) + col];
            let leading = pipeline[inlet(stage, line) + stage];
            if first_tick + line - stage < busy_steps {
                let step = block.steps - 1u - (first_tick + line - stage);
                let rotation = lartg(leading, pivot.value);
                let link = link_of(rotation.c, rotation.s, phase_of_r(leading));
                pipeline[outlet(line) + thread] = rotated_lower(link.c, link.s, upper, kept.value);
                kept = next_kept(kept, upper, link, is_end(block, step));
                pivot = next_pivot(pivot, rotation.r, link, is_end(block, step));
                if line == col { remembered = link; }
            }
            workgroupBarrier();
        }
        let step = block.steps - 1u - (first_tick + col - stage);
        if step < busy_steps {
            cosines[rotation_at(params.cosines, block, step, stage)] = remembered.c;
            sines[rotation_at(params.sines, block, step, stage)] = remembered.s;
            @if (COMPENSATED) { phases[rotation_at(params.phases, block, step, stage)] = remembered.phase; }
        }
    }
    if col >= stage { set_entry(block, stage, block.col + col, choose(kept.value, pivot.value, col == stage)); }
}
