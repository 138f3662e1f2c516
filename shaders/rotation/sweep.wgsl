// Applies the rotations of each block of a wave to other columns; or if ADJOINT, undoes them.
//
// A thread takes one column through all stages, and holds the entry that each stage keeps in a register.

@include("rotation/block")
@include("rotation/rotate")

@group(0) @binding(1) var<storage, read> cosines: array<Real>;
@group(0) @binding(2) var<storage, read> sines: array<Scalar>;

// The steps whose rotations the workgroup loads together. A thread loads its entries AHEAD steps ahead.
const STAGED = 32u;

struct Turn { s: Scalar, c: Real }

var<workgroup> turns: array<Turn, STAGED * PANEL>;
var<private> kept: array<Scalar, PANEL>;

const ENTERING_ROW = select(0u, PANEL, ADJOINT);
const LEAVING_ROW = PANEL - ENTERING_ROW;

// It is `block.steps` or more past the end.
fn step_of(block: Block, nth: u32) -> u32 { return select(block.steps - 1u - nth, nth, ADJOINT); }
fn stage_of(depth: u32) -> u32 { return select(depth, PANEL - 1u - depth, ADJOINT); }

fn stage_turns(block: Block, first: u32, thread: u32) {
    @unroll for (var i = 0u; i < STAGED * PANEL; i += THREADS) {
        let step = step_of(block, first + (i + thread) / PANEL);
        let stage = stage_of(thread % PANEL);
        let exists = (step < block.steps) & (stage < block.stages);
        let place = select(vec2(0u), vec2(step, stage), exists);
        let s = sines[rotation_at(params.sines, block, place.x, place.y)];
        let c = cosines[rotation_at(params.cosines, block, place.x, place.y)];
        turns[i + thread] = Turn(choose(ZERO, choose(s, conj(s), ADJOINT), exists), select(Real(1.0), c, exists));
    }
}

fn entering(block: Block, nth: u32, col: u32) -> Scalar {
    return entry(block, step_of(block, nth) + ENTERING_ROW, col);
}

// Returns the entry that leaves the last stage.
fn pass_through(first_turn: u32, entered: Scalar) -> Scalar {
    var passed = entered;
    @unroll for (var depth = 0u; depth < PANEL; depth++) {
        let turn = turns[first_turn + depth];
        let received = passed;
        passed = rotated_lower(turn.c, turn.s, received, kept[depth]);
        kept[depth] = rotated_upper(turn.c, turn.s, received, kept[depth]);
    }
    return passed;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let share = share_of(group, THREADS, ADJOINT);
    if share.col >= params.cols { return; }
    let block = share.block;
    let col = share.col + thread;
    @unroll for (var depth = 0u; depth < PANEL; depth++) {
        kept[depth] = entry(block, select(block.steps, 0u, ADJOINT) + stage_of(depth), col);
    }
    var ahead: array<Scalar, AHEAD>;
    @unroll for (var i = 0u; i < AHEAD; i++) { ahead[i] = entering(block, i, col); }

    for (var first = 0u; first < block.steps; first += STAGED) {
        workgroupBarrier();
        stage_turns(block, first, thread);
        workgroupBarrier();
        let end = select(0u, min(first + STAGED, block.steps), col < params.cols);
        var nth = first;
        for (; nth + AHEAD <= end; nth += AHEAD) {
            var current = ahead;
            @unroll for (var i = 0u; i < AHEAD; i++) { ahead[i] = entering(block, nth + AHEAD + i, col); }
            @unroll for (var i = 0u; i < AHEAD; i++) { current[i] = pass_through((nth - first + i) * PANEL, current[i]); }
            @unroll for (var i = 0u; i < AHEAD; i++) { set_entry(block, step_of(block, nth + i) + LEAVING_ROW, col, current[i]); }
        }
        @if (AHEAD > 1u) {
            for (; nth < end; nth++) {
                set_entry(block, step_of(block, nth) + LEAVING_ROW, col, pass_through((nth - first) * PANEL, ahead[0]));
                @unroll for (var i = 1u; i < AHEAD; i++) { ahead[i - 1u] = ahead[i]; }
            }
        }
    }
    @unroll for (var depth = 0u; depth < PANEL; depth++) {
        set_entry(block, select(0u, block.steps, ADJOINT) + stage_of(depth), col, kept[depth]);
    }
}
