// All the steps of xHETD2 from `params.step` on, for a trailing matrix whose lower triangle one workgroup keeps in its registers.
//
// The matrix is cut into blocks of SIDE × SIDE, and each thread has one entry of every block on or below the diagonal. When
// a column of blocks is finished, the others move up, so that the code always finds the next column in the first.

@include("eigh/tridiagonal/deferred")

const THREADS = SIDE * SIDE;
@include("reduction/sums")

struct Params { a: View, previous: View, bands: View, taus: View, rows: u32, cols: u32, step: u32, is_pending: u32 }

@group(0) @binding(0) var<storage, read_write> a: array<Scalar>;
@group(0) @binding(1) var<storage, read> previous: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> bands: array<Real>;
@group(0) @binding(3) var<storage, read_write> taus: array<Scalar>;

// At most THREADS, since each row has a thread that finishes its step.
const SIZE = SIDE * BLOCKS;
// These keep the stores of 32 neighbouring threads in different banks.
const ROW_STRIDE = SIZE + SIDE * (1u - BLOCKS % 2u);
const COL_STRIDE = SIZE + 32u / SIDE;

// An index's entries of the pending update, and of the x of this step.
struct Vectors { @align(16) u: Scalar, w: Scalar, x: Scalar }

// Threads load one block ahead, and drop what they find past the end.
var<workgroup> vectors: array<Vectors, SIZE + SIDE>;
var<workgroup> next_column: array<Scalar, SIZE>;
// The shares of z from the blocks, and from their mirror images.
var<workgroup> row_shares: array<Scalar, SIDE * ROW_STRIDE>;
var<workgroup> col_shares: array<Scalar, SIDE * COL_STRIDE>;
var<workgroup> top_alpha: Scalar;
var<workgroup> top_z: Scalar;

// Block (i, j) is at i (i + 1) / 2 + j.
var<private> entries: array<Scalar, BLOCKS * (BLOCKS + 1u) / 2u>;

// Applies the pending update to the first `blocks` rows of blocks, and shares their products with x. `own` is this thread's
// row and column in the first block.
fn update_and_multiply(own: vec2<u32>, blocks: u32, holds_next: bool) {
    var of_cols: array<Vectors, BLOCKS>;
    var col_sums: array<Scalar, BLOCKS>;
    let first_shares = own.yx % SIDE * vec2(ROW_STRIDE, COL_STRIDE) + own;
    var of_next_row = vectors[own.x];
    of_cols[0] = vectors[own.y];
    @unroll for (var i = 0u; i < BLOCKS; i++) {
        if i < blocks {
            let of_row = of_next_row;
            @if (i + 1u < BLOCKS) {
                of_next_row = vectors[own.x + (i + 1u) * SIDE];
                of_cols[i + 1u] = vectors[own.y + (i + 1u) * SIDE];
            }
            const FIRST = i * (i + 1u) / 2u;
            var sum = ZERO;
            @unroll for (var j = 0u; j <= i; j++) {
                entries[FIRST + j] = updated(entries[FIRST + j], of_row.u, of_row.w, of_cols[j].u, of_cols[j].w);
                sum = mul_add(entries[FIRST + j], of_cols[j].x, sum);
                @if (j < i) { col_sums[j] = conj_mul_add(entries[FIRST + j], of_row.x, col_sums[j]); }
            }
            row_shares[first_shares.x + i * SIDE] = sum;
            if holds_next { next_column[own.x + i * SIDE] = entries[FIRST]; }
        }
    }
    @unroll for (var j = 0u; j < BLOCKS; j++) {
        if j < blocks { col_shares[first_shares.y + j * SIDE] = col_sums[j]; }
    }
}

fn sum_of_shares(index: u32) -> Scalar {
    var sums = array<Scalar, 4>();
    @unroll for (var i = 0u; i < SIDE; i++) {
        sums[i % 4u] = add(sums[i % 4u], add(row_shares[i * ROW_STRIDE + index], col_shares[i * COL_STRIDE + index]));
    }
    return add(add(sums[0], sums[1]), add(sums[2], sums[3]));
}

fn load_entries(own: vec2<u32>, order: u32) {
    @unroll for (var i = 0u; i < BLOCKS; i++) {
        @unroll for (var j = 0u; j <= i; j++) { entries[i * (i + 1u) / 2u + j] = lower_entry(own + vec2(i, j) * SIDE, order); }
    }
}

fn lower_entry(place: vec2<u32>, order: u32) -> Scalar {
    let inside = params.step + min(place, vec2(order - 1u));
    let stored = a[entry(max(inside.x, inside.y), min(inside.x, inside.y))];
    return choose(ZERO, choose(stored, conj(stored), place.x < place.y), max(place.x, place.y) < order);
}

// The update that an unblocked step has left to this kernel.
fn share_pending_update(thread: u32) {
    let row = params.step + thread;
    var u = ZERO;
    var y = ZERO;
    var tau = ZERO;
    if params.is_pending != 0u && row < params.rows {
        u = previous[at(params.previous, member, row, U_COLUMN)];
        y = previous[at(params.previous, member, row, Y_COLUMN)];
        tau = taus[at(params.taus, member, params.step - 1u, 0u)];
    }
    let form = workgroup_pair_sum(vec2(re(mul(conj(u), y))), thread).x;
    if thread < SIZE { vectors[thread] = Vectors(u, w_of(u, y, tau, form), ZERO); }
    if thread < SIDE { vectors[SIZE + thread] = Vectors(); }
    workgroupBarrier();
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    member = group.z;
    let thread = thread_index(invocation);
    let own = vec2(thread % SIDE, thread / SIDE);
    let start = params.step;
    let order = params.rows - start;
    load_entries(own, order);
    share_pending_update(thread);

    // This thread's entry of the column before `top`. The first iteration has none, and so only fetches the next.
    var x = ZERO;
    for (var first = 0u; first < order; first += SIDE) {
        for (var top = first; top < min(first + SIDE, order); top++) {
            update_and_multiply(own + first, (order - first + SIDE - 1u) / SIDE, own.y == top - first);
            workgroupBarrier();

            let is_active = (top <= thread) & (thread < order);
            var z = ZERO;
            var c = ZERO;
            if is_active {
                z = sum_of_shares(thread);
                c = next_column[thread];
            }
            if thread == top {
                top_alpha = x;
                top_z = z;
            }
            let c_top = re(next_column[top]);
            let tail = choose(ZERO, x, thread > top);
            let sums = workgroup_pair_sum(vec2(abs_squared(tail), re(mul(conj(tail), z))), thread);
            // One past the rows of the blocks that are left, a thread may still hold the diagonal entry.
            if (thread + 1u >= first) & (thread < SIZE) {
                let step = step_of(top_alpha, sums, c_top, top_z);
                let now = finished(step, start + thread, start + top, x, c, z);
                vectors[thread] = Vectors(now.u, now.w, choose(ZERO, now.next, thread > top + 1u));
                if is_active & (top > 0u) { a[kept_entry(start + thread, start + top - 1u)] = now.u; }
                if thread + 1u == top { keep_step(start + thread, x, step.found); }
                x = now.next;
            }
            workgroupBarrier();
        }
        @unroll for (var i = 1u; i < BLOCKS; i++) {
            @unroll for (var j = 1u; j <= i; j++) { entries[i * (i - 1u) / 2u + j - 1u] = entries[i * (i + 1u) / 2u + j]; }
        }
    }
    if thread + 1u == order { keep_step(start + thread, x, Reflector()); }
}
