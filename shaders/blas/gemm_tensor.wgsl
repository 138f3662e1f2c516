// One tile of a product, on f64 tensor cores. Single precision is widened on its way into them, and rounded at the end.
//
// Slabs of DEPTH are copied into a ring of STAGES in workgroup memory, without passing through registers. A step takes
// four depths, and reads the factors of the next step while it multiplies. 32 threads share a block of the tile, 8 down
// and 4 across.

@include("blas/gemm_tile")
@include("prelude/copies")
@include("prelude/tensor")

const STEPS = DEPTH / 4u;
const BLOCKS_DOWN = DOWN / 8u;
const PARTS = select(1u, 2u, IS_COMPLEX);
// The sums take two registers a part, and the rest about a hundred.
const RESIDENT_GROUPS = 512u * 128u / (2u * PARTS * THREAD_ROWS * THREAD_COLS + 96u) / THREADS;

// A slab has the order of its operand. The padding puts the factors of a step into different banks.
const LEFT_PITCH = select(TILE_ROWS + 2u * PACK, DEPTH + 4u, LEFT_ALONG_DEPTH);
const RIGHT_PITCH = select(TILE_COLS + 2u * PACK, DEPTH + 4u, RIGHT_ALONG_DEPTH);
const LEFT_SLAB = LEFT_PITCH * select(DEPTH, TILE_ROWS, LEFT_ALONG_DEPTH);
const RIGHT_SLAB = RIGHT_PITCH * select(DEPTH, TILE_COLS, RIGHT_ALONG_DEPTH);
const LEFT_COPIES = TILE_ROWS * DEPTH / THREADS;
const RIGHT_COPIES = TILE_COLS * DEPTH / THREADS;
// The copies of a slab are spread over this many steps.
const SHARES = select(STEPS - 1u, 1u, STAGES == 2u);

var<workgroup> left_slabs: array<Scalar, STAGES * LEFT_SLAB>;
var<workgroup> right_slabs: array<Scalar, STAGES * RIGHT_SLAB>;

fn start_copy_left(slot: u32, index: u32, exists: bool) {
    left_slabs[slot] = choose(ZERO, left[select(0u, index, exists)], exists);
}

fn start_copy_right(slot: u32, index: u32, exists: bool) {
    right_slabs[slot] = choose(ZERO, right[select(0u, index, exists)], exists);
}

// Places in a slab are (outer, depth).
struct Layout { outer: u32, along_depth: bool, pitch: u32 }

const LEFT = Layout(TILE_ROWS, LEFT_ALONG_DEPTH, LEFT_PITCH);
const RIGHT = Layout(TILE_COLS, RIGHT_ALONG_DEPTH, RIGHT_PITCH);

fn slot_of(slab: Layout, place: vec2<u32>) -> u32 {
    return select(place.x + place.y * slab.pitch, place.x * slab.pitch + place.y, slab.along_depth);
}

// The place of the slab's entry number `nth`, counted along the axis that is contiguous in memory.
fn place_of(slab: Layout, nth: u32) -> vec2<u32> {
    return select(vec2(nth % slab.outer, nth / slab.outer), vec2(nth / DEPTH, nth % DEPTH), slab.along_depth);
}

// A thread's first entry of a slab: where it goes, where it comes from, and how far the operand reaches from there.
struct Source { slot: u32, index: u32, reach: vec2<i32> }

fn source_of(slab: Layout, view: View, member: u32, first: vec2<u32>, end: vec2<u32>, thread: u32) -> Source {
    let place = place_of(slab, thread);
    let entry = first + place;
    return Source(slot_of(slab, place), at(view, member, entry.x, entry.y), vec2<i32>(end - entry));
}

struct Copy { slot: u32, index: u32, exists: bool }

fn copy_of(slab: Layout, view: View, source: Source, nth: u32) -> Copy {
    let step = place_of(slab, nth * THREADS);
    let index = source.index + step.x * view.row + step.y * view.col;
    return Copy(source.slot + slot_of(slab, step), index, all(vec2<i32>(step) < source.reach));
}

// Starts one share of the copies of the slabs from `depth` on. Past an edge they hold zeros.
fn start_share(tile: Tile, thread: u32, depth: u32, stage: u32, share: u32) {
    let rows = source_of(LEFT, params.left, tile.member, vec2(tile.row, depth), vec2(params.rows, tile.end), thread);
    let cols = source_of(RIGHT, params.right, tile.member, vec2(tile.col, depth), vec2(params.cols, tile.end), thread);
    @unroll for (var nth = 0u; nth < LEFT_COPIES; nth++) {
        if nth * SHARES / (LEFT_COPIES + RIGHT_COPIES) == share {
            let copy = copy_of(LEFT, params.left, rows, nth);
            start_copy_left(stage * LEFT_SLAB + copy.slot, copy.index, copy.exists);
        }
    }
    @unroll for (var nth = 0u; nth < RIGHT_COPIES; nth++) {
        if (LEFT_COPIES + nth) * SHARES / (LEFT_COPIES + RIGHT_COPIES) == share {
            let copy = copy_of(RIGHT, params.right, cols, nth);
            start_copy_right(stage * RIGHT_SLAB + copy.slot, copy.index, copy.exists);
        }
    }
    if share == SHARES - 1u { commit_copies(); }
}

// The first row and column of a thread's block in the tile.
fn block_of(thread: u32) -> vec2<u32> {
    return vec2(thread / 32u % BLOCKS_DOWN * 8u * THREAD_ROWS, thread / 32u / BLOCKS_DOWN * 4u * THREAD_COLS);
}

fn row_step(i: u32) -> u32 { return 8u * i; }
fn col_step(j: u32) -> u32 { return j / 2u * 8u + j % 2u; }

struct Factors { left: Column, right: array<Scalar, THREAD_COLS / 2u> }

fn read_factors(thread: u32, stage: u32, step: u32) -> Factors {
    let outer = block_of(thread) + thread / 4u % 8u;
    let rows = stage * LEFT_SLAB + slot_of(LEFT, vec2(outer.x, thread % 4u));
    let cols = stage * RIGHT_SLAB + slot_of(RIGHT, vec2(outer.y, thread % 4u));
    var factors: Factors;
    @unroll for (var i = 0u; i < THREAD_ROWS; i++) {
        factors.left[i] = left_slabs[rows + slot_of(LEFT, vec2(8u * i, 4u * step))];
    }
    @unroll for (var j = 0u; j < THREAD_COLS / 2u; j++) {
        factors.right[j] = right_slabs[cols + slot_of(RIGHT, vec2(8u * j, 4u * step))];
    }
    return factors;
}

// The results of the instructions, each for two rows and two columns, with real and imaginary parts apart.
alias Fragments = array<array<array<vec4<f64>, PARTS>, THREAD_ROWS / 2u>, THREAD_COLS / 2u>;

fn multiply_part(fragments: ptr<function, Fragments>, factors: Factors, part: u32, thread: u32) {
    // The conjugate of the left factor is moved to the right one and to the result.
    let flip = (params.conjugate_left ^ params.conjugate_right) << 31u;
    @unroll for (var j = 0u; j < THREAD_COLS / 2u; j++) {
        let b = f64(select(re(factors.right[j]), with_sign_flipped(im(factors.right[j]), flip), part == 1u));
        @unroll for (var i = 0u; i < THREAD_ROWS / 2u; i++) {
            let d = &(*fragments)[j][i];
            let real = vec2<f64>(vec2(re(factors.left[2u * i]), re(factors.left[2u * i + 1u])));
            (*d)[part] = tensor_multiply_add(real, b, (*d)[part], thread);
            @if (IS_COMPLEX) {
                let imaginary = vec2<f64>(vec2(im(factors.left[2u * i]), im(factors.left[2u * i + 1u])));
                (*d)[1u - part] = tensor_multiply_add(imaginary, select(b, -b, part == 1u), (*d)[1u - part], thread);
            }
        }
    }
}

// By its bits, which leaves the f64 units to the products.
fn with_sign_flipped(x: Real, flip: u32) -> Real {
    @if (IS_DOUBLE) { return bitcast<f64>(bitcast<u64>(x) ^ (u64(flip) << 32u)); } @else { return bitcast<f32>(bitcast<u32>(x) ^ flip); }
}

fn sums_of(fragments: Fragments) -> Sums {
    var sums: Sums;
    @unroll for (var j = 0u; j < THREAD_COLS; j++) {
        @unroll for (var i = 0u; i < THREAD_ROWS; i++) {
            let d = fragments[j / 2u][i / 2u];
            let imaginary = with_sign_flipped(Real(d[PARTS - 1u][i % 2u * 2u + j % 2u]), params.conjugate_left << 31u);
            sums[j][i] = from_parts(Real(d[0][i % 2u * 2u + j % 2u]), imaginary);
        }
    }
    return sums;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = tile_of(group);
    if is_idle(tile) { return; }

    for (var stage = 0u; stage < STAGES - 1u; stage++) {
        @unroll for (var share = 0u; share < SHARES; share++) { start_share(tile, thread, tile.start + stage * DEPTH, stage, share); }
    }
    let weights = weights_of(tile.member);
    await_copies(STAGES - 2u);
    workgroupBarrier();

    var fragments: Fragments;
    var factors = read_factors(thread, 0u, 0u);
    var stage = 0u;
    var free_stage = STAGES - 1u;
    for (var depth = tile.start; depth < tile.end; depth += DEPTH) {
        @unroll for (var step = 0u; step < STEPS; step++) {
            @if (step == STEPS - 1u) {
                await_copies(STAGES - 2u);
                workgroupBarrier();
                free_stage = stage;
                stage = select(stage + 1u, 0u, stage == STAGES - 1u);
            }
            let next = read_factors(thread, stage, (step + 1u) % STEPS);
            @if (step < SHARES) { start_share(tile, thread, depth + (STAGES - 1u) * DEPTH, free_stage, step); }
            @unroll for (var part = 0u; part < PARTS; part++) { multiply_part(&fragments, factors, part, thread); }
            factors = next;
        }
    }
    await_copies(0u);
    var sums = sums_of(fragments);
    update_tile(tile, block_of(thread) + vec2(thread / 4u % 8u, thread % 4u * 2u), weights, &sums);
}
