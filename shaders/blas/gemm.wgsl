// One tile of a product, by plain multiply-adds.
//
// Slabs of DEPTH pass through workgroup memory while the next ones are fetched. A pack holds entries that lie a whole
// tile / PACK apart, so that neighbouring threads touch neighbouring entries of any view, whatever its alignment, and
// still read workgroup memory 16 bytes at a time.

@include("blas/gemm_tile")

const LEFT_PACKS = TILE_ROWS / PACK;
const RIGHT_PACKS = TILE_COLS / PACK;
const LEFT_LOADS = max(LEFT_PACKS * DEPTH / THREADS, 1u);
const RIGHT_LOADS = max(RIGHT_PACKS * DEPTH / THREADS, 1u);
// A thread whose sums take 64 registers makes do with 128 in all.
const RESIDENT_GROUPS = select(256u, 512u, THREAD_ROWS * THREAD_COLS <= 16u * PACK) / THREADS;

// The extra pack spreads the depths over all banks.
var<workgroup> left_slabs: array<array<array<Pack, LEFT_PACKS + 1u>, DEPTH>, STAGES>;
var<workgroup> right_slabs: array<array<array<Pack, RIGHT_PACKS + 1u>, DEPTH>, STAGES>;

// What a workgroup takes of one operand.
struct Operand { view: View, packs: u32, along_depth: bool, member: u32, first: u32, end: u32, slab_depth: u32 }

struct Slot { outer: u32, depth: u32 }

// Threads run along the axis that is contiguous in memory. Those that a small slab has no pack for repeat another's.
fn first_slot(operand: Operand, thread: u32) -> Slot {
    let index = thread % (operand.packs * DEPTH);
    if operand.along_depth { return Slot(index / DEPTH, index % DEPTH); }
    return Slot(index % operand.packs, index / operand.packs);
}

// How far a thread's pack number `load` lies from its first.
fn slot_step(operand: Operand, load: u32) -> Slot {
    if operand.along_depth { return Slot(load * THREADS / DEPTH, 0u); }
    return Slot(load * THREADS % operand.packs, load * THREADS / operand.packs);
}

fn slot_of(operand: Operand, thread: u32, load: u32) -> Slot {
    let first = first_slot(operand, thread);
    let step = slot_step(operand, load);
    return Slot(first.outer + step.outer, first.depth + step.depth);
}

// The loop over the depth has no branch, so that the compiler can spread its loads among the multiplications. Past an
// edge of c the last row or column is loaded again, and its sums are never stored. In a run that is shorter than a
// slab the last depth is loaded again, and `stage_slabs` zeroes it.
fn index_of(operand: Operand, slot: Slot, part: u32, first_depth: u32) -> u32 {
    let outer = min(operand.first + slot.outer + part * operand.packs, operand.end - 1u);
    return at(operand.view, operand.member, outer, min(slot.depth, operand.slab_depth - 1u)) + first_depth * operand.view.col;
}

alias Fetched = array<Scalar, PACK>;

fn fetch_left(operand: Operand, slot: Slot, first_depth: u32) -> Fetched {
    var values: Fetched;
    @unroll for (var part = 0u; part < PACK; part++) { values[part] = left[index_of(operand, slot, part, first_depth)]; }
    return values;
}

fn fetch_right(operand: Operand, slot: Slot, first_depth: u32) -> Fetched {
    var values: Fetched;
    @unroll for (var part = 0u; part < PACK; part++) { values[part] = right[index_of(operand, slot, part, first_depth)]; }
    return values;
}

fn staged(fetched: Fetched, counts: bool, conjugate: u32) -> Pack {
    var values: Fetched;
    @unroll for (var i = 0u; i < PACK; i++) {
        values[i] = choose(ZERO, fetched[i], counts);
        @if (IS_COMPLEX) { values[i] = choose(values[i], conj(values[i]), conjugate != 0u); }
    }
    return pack(values);
}

// A thread's share of the next slabs, on its way from the operands to workgroup memory.
var<private> next_left: array<Fetched, LEFT_LOADS>;
var<private> next_right: array<Fetched, RIGHT_LOADS>;

fn fetch_slabs(rows: Operand, cols: Operand, thread: u32, first_depth: u32) {
    @unroll for (var load = 0u; load < LEFT_LOADS; load++) {
        next_left[load] = fetch_left(rows, slot_of(rows, thread, load), first_depth);
    }
    @unroll for (var load = 0u; load < RIGHT_LOADS; load++) {
        next_right[load] = fetch_right(cols, slot_of(cols, thread, load), first_depth);
    }
}

// Only the first `terms` depths of the slabs count.
fn stage_slabs(rows: Operand, cols: Operand, thread: u32, slab: u32, terms: u32) {
    @unroll for (var load = 0u; load < LEFT_LOADS; load++) {
        let slot = slot_of(rows, thread, load);
        if THREADS <= LEFT_PACKS * DEPTH || thread < LEFT_PACKS * DEPTH {
            left_slabs[slab][slot.depth][slot.outer] = staged(next_left[load], slot.depth < terms, params.conjugate_left);
        }
    }
    @unroll for (var load = 0u; load < RIGHT_LOADS; load++) {
        let slot = slot_of(cols, thread, load);
        if THREADS <= RIGHT_PACKS * DEPTH || thread < RIGHT_PACKS * DEPTH {
            right_slabs[slab][slot.depth][slot.outer] = staged(next_right[load], slot.depth < terms, params.conjugate_right);
        }
    }
}

// How far a thread's row or column number `i` lies from its first.
fn row_step(i: u32) -> u32 { return i / PACK * DOWN + i % PACK * LEFT_PACKS; }
fn col_step(j: u32) -> u32 { return j / PACK * ACROSS + j % PACK * RIGHT_PACKS; }

// Of four neighbours, two share each pack, which halves the cost of reading it.
fn first_entry(thread: u32) -> vec2<u32> {
    return vec2(thread / 4u % (DOWN / 2u) * 2u + thread % 2u, thread / (2u * DOWN) * 2u + thread / 2u % 2u);
}

fn add_outer_product(sums: ptr<function, Sums>, slab: u32, depth: u32, first: vec2<u32>) {
    var column: Column;
    @unroll for (var i = 0u; i < THREAD_ROWS; i += PACK) {
        let values = unpack(left_slabs[slab][depth][first.x + i / PACK * DOWN]);
        @unroll for (var part = 0u; part < PACK; part++) { column[i + part] = values[part]; }
    }
    @unroll for (var j = 0u; j < THREAD_COLS; j += PACK) {
        let values = unpack(right_slabs[slab][depth][first.y + j / PACK * ACROSS]);
        @unroll for (var part = 0u; part < PACK; part++) {
            @unroll for (var i = 0u; i < THREAD_ROWS; i++) {
                (*sums)[j + part][i] = mul_add(column[i], values[part], (*sums)[j + part][i]);
            }
        }
    }
}

fn multiply_slabs(sums: ptr<function, Sums>, slab: u32, thread: u32) {
    let first = first_entry(thread);
    @unroll for (var depth = 0u; depth < DEPTH; depth++) { add_outer_product(sums, slab, depth, first); }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = tile_of(group);
    if is_idle(tile) { return; }

    var sums: Sums;
    let slab_depth = min(DEPTH, tile.end - tile.start);
    let rows = Operand(params.left, LEFT_PACKS, LEFT_ALONG_DEPTH, tile.member, tile.row, params.rows, slab_depth);
    let cols = Operand(params.right, RIGHT_PACKS, RIGHT_ALONG_DEPTH, tile.member, tile.col, params.cols, slab_depth);

    // The first slab takes the terms that whole slabs leave over, so that each later one lies inside the run.
    var terms = (tile.end - tile.start - 1u) % DEPTH + 1u;
    var slab = 0u;
    fetch_slabs(rows, cols, thread, tile.start);
    for (var next = tile.start + terms; next <= tile.end; next += DEPTH) {
        stage_slabs(rows, cols, thread, slab, terms);
        workgroupBarrier();
        fetch_slabs(rows, cols, thread, min(next, tile.end - slab_depth));
        multiply_slabs(&sums, slab, thread);
        terms = DEPTH;
        slab ^= 1u;
    }
    update_tile(tile, first_entry(thread), weights_of(tile.member), &sums);
}
