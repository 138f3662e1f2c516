// Applies the rotations of one panel to other columns, a thread each; or if ADJOINT, undoes them.
//
// A thread moves a window of PANEL rows along its column in registers: upwards, or downwards if ADJOINT. In each step
// one entry comes in, passes through PANEL rotations, and leaves at the other end.

struct Params { matrix: View, cosines: View, sines: View, rows: u32, cols: u32, steps: u32, stages: u32 }

@group(0) @binding(0) var<storage, read_write> matrix: array<Scalar>;
@group(0) @binding(1) var<storage, read> cosines: array<Real>;
@group(0) @binding(2) var<storage, read> sines: array<Scalar>;

struct Turn { s: Scalar, c: Real }

const TURNS_A_THREAD = (TILE * PANEL + THREADS - 1u) / THREADS;

var<workgroup> turns: array<Turn, TURNS_A_THREAD * THREADS>;

// What a thread loads for the next TILE steps while it works on these.
struct Fetched { entries: array<Scalar, TILE>, turns: array<Turn, TURNS_A_THREAD> }

var<private> member: u32;
var<private> col: u32;

fn entry(row: u32) -> Scalar {
    var value = ZERO;
    if row < params.rows && col < params.cols { value = matrix[at(params.matrix, member, row, col)]; }
    return value;
}

fn set_entry(row: u32, value: Scalar) {
    if row < params.rows && col < params.cols { matrix[at(params.matrix, member, row, col)] = value; }
}

// The steps are padded to whole tiles with the identity, which only moves the window.
fn padded_steps() -> u32 { return (params.steps + TILE - 1u) / TILE * TILE; }
fn step_of(tick: u32) -> u32 { return select(padded_steps() - 1u - tick, tick, ADJOINT); }

fn fetch(first_tick: u32, thread: u32) -> Fetched {
    var fetched: Fetched;
    @unroll for (var line = 0u; line < TILE; line++) {
        fetched.entries[line] = entry(step_of(first_tick + line) + select(0u, PANEL, ADJOINT));
    }
    @unroll for (var index = 0u; index < TURNS_A_THREAD; index++) {
        let step = step_of(first_tick + (index * THREADS + thread) / PANEL);
        let stage = thread % PANEL;
        fetched.turns[index] = Turn(ZERO, Real(1.0));
        if step < params.steps && stage < params.stages {
            let s = sines[at(params.sines, member, step, stage)];
            fetched.turns[index] = Turn(choose(s, conj(s), ADJOINT), cosines[at(params.cosines, member, step, stage)]);
        }
    }
    return fetched;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    member = group.z;
    col = flat_group(group) * THREADS + thread;
    var window: array<Scalar, PANEL>;
    @unroll for (var stage = 0u; stage < PANEL; stage++) { window[stage] = entry(select(padded_steps(), 0u, ADJOINT) + stage); }
    var next = fetch(0u, thread);

    for (var first_tick = 0u; first_tick < padded_steps(); first_tick += TILE) {
        var moving = next.entries;
        workgroupBarrier();
        @unroll for (var index = 0u; index < TURNS_A_THREAD; index++) { turns[index * THREADS + thread] = next.turns[index]; }
        workgroupBarrier();
        next = fetch(first_tick + TILE, thread);
        // The rotations of one wave are independent of each other.
        @unroll for (var wave = 0u; wave < TILE + PANEL - 1u; wave++) {
            @unroll for (var line = 0u; line < TILE; line++) {
                @if (line <= wave && wave < line + PANEL) {
                    const stage = select(wave - line, PANEL - 1u + line - wave, ADJOINT);
                    let turn = turns[line * PANEL + stage];
                    let kept = window[stage];
                    window[stage] = rotated_upper(turn.c, turn.s, moving[line], kept);
                    moving[line] = rotated_lower(turn.c, turn.s, moving[line], kept);
                }
            }
        }
        @unroll for (var line = 0u; line < TILE; line++) {
            set_entry(step_of(first_tick + line) + select(PANEL, 0u, ADJOINT), moving[line]);
        }
    }
    @unroll for (var stage = 0u; stage < PANEL; stage++) { set_entry(select(0u, padded_steps(), ADJOINT) + stage, window[stage]); }
}
