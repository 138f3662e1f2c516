// One TILE_ROWS × TILE_COLS tile of c = alpha left rightᵀ + beta c, over one run of the inner dimension.
//
// Both operands are outer × depth. Slabs of DEPTH pass through workgroup memory while the next ones are fetched. A pack
// holds entries that lie a whole tile / PACK apart, so that neighbouring threads touch neighbouring entries of any view,
// whatever its alignment, and still read workgroup memory 16 bytes at a time.

struct Params {
    left: View,
    right: View,
    c: View,
    alpha: Coefficient,
    beta: Coefficient,
    rows: u32,
    cols: u32,
    depth: u32,
    // Run number r covers the depths from r * run, and writes the columns of c from r * cols.
    run: u32,
    conjugate_left: u32,
    conjugate_right: u32,
}

const DOWN = TILE_ROWS / THREAD_ROWS;
const ACROSS = TILE_COLS / THREAD_COLS;
const THREADS = DOWN * ACROSS;
const LEFT_PACKS = TILE_ROWS / PACK;
const RIGHT_PACKS = TILE_COLS / PACK;
const LEFT_LOADS = max(LEFT_PACKS * DEPTH / THREADS, 1u);
const RIGHT_LOADS = max(RIGHT_PACKS * DEPTH / THREADS, 1u);

@group(0) @binding(3) var<storage, read> left: array<Scalar>;
@group(0) @binding(4) var<storage, read> right: array<Scalar>;

// The extra pack spreads the depths over all banks.
var<workgroup> left_slabs: array<array<array<Pack, LEFT_PACKS + 1u>, DEPTH>, 2>;
var<workgroup> right_slabs: array<array<array<Pack, RIGHT_PACKS + 1u>, DEPTH>, 2>;

struct Slot { outer: u32, depth: u32 }

// Threads run along the axis that is contiguous in memory. Those that a small slab has no pack for repeat another's.
fn slot_of(thread: u32, load: u32, packs: u32, along_depth: bool) -> Slot {
    let index = thread % (packs * DEPTH);
    let fast = select(packs, DEPTH, along_depth);
    var near = index % fast;
    var far = index / fast;
    if fast <= THREADS { far += load * (THREADS / fast); } else {
        near += load * THREADS % fast;
        far += load * THREADS / fast;
    }
    if along_depth { return Slot(far, near); }
    return Slot(near, far);
}

fn left_slot(thread: u32, load: u32) -> Slot { return slot_of(thread, load, LEFT_PACKS, LEFT_ALONG_DEPTH); }
fn right_slot(thread: u32, load: u32) -> Slot { return slot_of(thread, load, RIGHT_PACKS, RIGHT_ALONG_DEPTH); }

fn staged(fetched: array<Scalar, PACK>, conjugate: u32) -> Pack {
    var values = fetched;
    @if (IS_COMPLEX) {
        @unroll for (var i = 0u; i < PACK; i++) { values[i] = choose(values[i], conj(values[i]), conjugate != 0u); }
    }
    return pack(values);
}

// Past an edge of c the last row or column is read again, and what comes of it is not stored.
fn fetch_left(member: u32, row: u32, depth: u32, end: u32) -> array<Scalar, PACK> {
    var values = array<Scalar, PACK>();
    if depth < end {
        @unroll for (var i = 0u; i < PACK; i++) {
            values[i] = left[at(params.left, member, min(row + i * LEFT_PACKS, params.rows - 1u), depth)];
        }
    }
    return values;
}

fn fetch_right(member: u32, col: u32, depth: u32, end: u32) -> array<Scalar, PACK> {
    var values = array<Scalar, PACK>();
    if depth < end {
        @unroll for (var i = 0u; i < PACK; i++) {
            values[i] = right[at(params.right, member, min(col + i * RIGHT_PACKS, params.cols - 1u), depth)];
        }
    }
    return values;
}

// How far a thread's row or column number `i` lies from its first.
fn row_step(i: u32) -> u32 { return i / PACK * DOWN + i % PACK * LEFT_PACKS; }

alias Sums = array<array<Scalar, THREAD_ROWS>, THREAD_COLS>;

// For tensor cores, `gemm_tensor.wgsl` has these.
@if (!TENSOR) {
    fn col_step(j: u32) -> u32 { return j / PACK * ACROSS + j % PACK * RIGHT_PACKS; }

    // Of four neighbours, two share each pack, which halves the cost of reading it.
    fn first_entry(thread: u32) -> vec2<u32> {
        return vec2(thread / 4u % (DOWN / 2u) * 2u + thread % 2u, thread / (2u * DOWN) * 2u + thread / 2u % 2u);
    }

    fn multiply_slabs(sums: ptr<function, Sums>, slab: u32, thread: u32) {
        let first = first_entry(thread);
        @unroll for (var depth = 0u; depth < DEPTH; depth++) {
            var column: array<Scalar, THREAD_ROWS>;
            @unroll for (var i = 0u; i < THREAD_ROWS; i += PACK) {
                let values = unpack(left_slabs[slab][depth][first.x + i / PACK * DOWN]);
                @unroll for (var part = 0u; part < PACK; part++) { column[i + part] = values[part]; }
            }
            @unroll for (var j = 0u; j < THREAD_COLS; j += PACK) {
                let values = unpack(right_slabs[slab][depth][first.y + j / PACK * ACROSS]);
                @unroll for (var part = 0u; part < PACK; part++) {
                    @unroll for (var i = 0u; i < THREAD_ROWS; i++) { (*sums)[j + part][i] = mul_add(column[i], values[part], (*sums)[j + part][i]); }
                }
            }
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let member = group.z;
    let row_tiles = (params.rows + TILE_ROWS - 1u) / TILE_ROWS;
    let tiles = row_tiles * ((params.cols + TILE_COLS - 1u) / TILE_COLS);
    let run = flat_group(group) / tiles;
    let tile = flat_group(group) - run * tiles;
    let first_row = tile % row_tiles * TILE_ROWS;
    let first_col = tile / row_tiles * TILE_COLS;
    let start = run * params.run;
    if start >= params.depth { return; }
    let end = min(start + params.run, params.depth);

    var sums: Sums;
    var next_left: array<array<Scalar, PACK>, LEFT_LOADS>;
    var next_right: array<array<Scalar, PACK>, RIGHT_LOADS>;
    @unroll for (var load = 0u; load < LEFT_LOADS; load++) {
        let slot = left_slot(thread, load);
        next_left[load] = fetch_left(member, first_row + slot.outer, start + slot.depth, end);
    }
    @unroll for (var load = 0u; load < RIGHT_LOADS; load++) {
        let slot = right_slot(thread, load);
        next_right[load] = fetch_right(member, first_col + slot.outer, start + slot.depth, end);
    }

    var slab = 0u;
    for (var next = start + DEPTH; next < end + DEPTH; next += DEPTH) {
        @unroll for (var load = 0u; load < LEFT_LOADS; load++) {
            let slot = left_slot(thread, load);
            if thread < LEFT_PACKS * DEPTH { left_slabs[slab][slot.depth][slot.outer] = staged(next_left[load], params.conjugate_left); }
        }
        @unroll for (var load = 0u; load < RIGHT_LOADS; load++) {
            let slot = right_slot(thread, load);
            if thread < RIGHT_PACKS * DEPTH { right_slabs[slab][slot.depth][slot.outer] = staged(next_right[load], params.conjugate_right); }
        }
        workgroupBarrier();
        @unroll for (var load = 0u; load < LEFT_LOADS; load++) {
            let slot = left_slot(thread, load);
            next_left[load] = fetch_left(member, first_row + slot.outer, next + slot.depth, end);
        }
        @unroll for (var load = 0u; load < RIGHT_LOADS; load++) {
            let slot = right_slot(thread, load);
            next_right[load] = fetch_right(member, first_col + slot.outer, next + slot.depth, end);
        }
        multiply_slabs(&sums, slab, thread);
        slab ^= 1u;
    }

    let weights = weights_of(member);
    let row = first_row + first_entry(thread).x;
    let col = first_col + first_entry(thread).y;
    let corner = at(params.c, member, row, run * params.cols + col);
    @unroll for (var j = 0u; j < THREAD_COLS; j++) {
        @unroll for (var i = 0u; i < THREAD_ROWS; i++) { sums[j][i] = weighted(weights, sums[j][i]); }
    }
    // All loads come first, since the compiler cannot move one past a store.
    if !is_zero(weights.beta) {
        @unroll for (var j = 0u; j < THREAD_COLS; j++) {
            @unroll for (var i = 0u; i < THREAD_ROWS; i++) {
                let old = c[at(params.c, member, min(row + row_step(i), params.rows - 1u), min(col + col_step(j), params.cols - 1u))];
                sums[j][i] = mul_add(weights.beta, old, sums[j][i]);
            }
        }
    }
    @unroll for (var j = 0u; j < THREAD_COLS; j++) {
        if col + col_step(j) < params.cols {
            @unroll for (var i = 0u; i < THREAD_ROWS; i++) {
                if row + row_step(i) < params.rows { c[corner + row_step(i) * params.c.row + col_step(j) * params.c.col] = sums[j][i]; }
            }
        }
    }
}
