// All the steps of xGEBD2 from `params.step` on, for a trailing matrix that one workgroup keeps in its registers.
//
// The matrix is cut into blocks of SIDE × SIDE, and each thread has one entry of every block. When a row and a column of
// blocks are finished, the others move up, so that the code always finds the next line in the first.
//
// A step has two halves, one for each reflector. A half applies the update of the one before, and multiplies the matrix by the
// line that its own reflector is to clear. The reflector is only found after that, and scales the product.

@include("svd/bidiagonal/results")

const THREADS = SIDE * SIDE;
@include("reduction/sums")

struct Params { a: View, bands: View, scalars: View, rows: u32, cols: u32, step: u32 }

@group(0) @binding(0) var<storage, read_write> a: array<Scalar>;
@group(0) @binding(1) var<storage, read_write> bands: array<Real>;
@group(0) @binding(2) var<storage, read_write> scalars: array<Scalar>;

// At most THREADS, since each row and column has a thread that finishes its half of a step.
const SIZE = SIDE * BLOCKS;
// These keep the stores of 32 neighbouring threads in different banks.
const ROW_STRIDE = SIZE + SIDE * (1u - BLOCKS % 2u);
const COL_STRIDE = SIZE + 32u / SIDE;
// Finished blocks are skipped in runs of this many.
const RUN = 2u;

// An index's entry of the line that is to be cleared, and of the update of the reflector that made that line.
struct Vectors { line: Scalar, update: Scalar }

// The last run may reach one block past the end, where these hold zeros.
var<workgroup> of_rows: array<Vectors, SIZE + SIDE>;
var<workgroup> of_cols: array<Vectors, SIZE + SIDE>;
var<workgroup> next_line: array<Scalar, SIZE>;
var<workgroup> shares: array<Scalar, SIDE * max(ROW_STRIDE, COL_STRIDE)>;
var<workgroup> head: Scalar;

var<private> entries: array<array<Scalar, BLOCKS>, BLOCKS>;

fn sum_of_shares(index: u32, stride: u32) -> Scalar {
    var sums = array<Scalar, 4>();
    @unroll for (var i = 0u; i < SIDE; i++) { sums[i % 4u] = add(sums[i % 4u], shares[i * stride + index]); }
    return add(add(sums[0], sums[1]), add(sums[2], sums[3]));
}

// Applies the left reflector's update to the first `blocks` rows and columns of blocks, and shares their product with the
// adjoint of the row. `own` is this thread's row and column in the first block.
fn multiply_by_row(own: vec2<u32>, blocks: u32, holds_next: bool) {
    var column: array<Scalar, BLOCKS>;
    var row: array<Vectors, BLOCKS>;
    var sums: array<Scalar, BLOCKS>;
    @unroll for (var end = RUN; end <= BLOCKS; end += RUN) {
        if end - RUN < blocks {
            @unroll for (var i = end - RUN; i < end; i++) {
                column[i] = of_rows[own.x + i * SIDE].line;
                row[i] = of_cols[own.y + i * SIDE];
            }
            // The blocks of this run's rows, and those above them in its columns.
            @unroll for (var j = 0u; j < end; j++) {
                @unroll for (var i = (end - RUN) * (j < end - RUN); i < end; i++) {
                    entries[i][j] = mul_sub(column[i], row[j].update, entries[i][j]);
                    sums[i] = conj_mul_add(row[j].line, entries[i][j], sums[i]);
                }
            }
        }
    }
    let first_share = own.y % SIDE * ROW_STRIDE + own.x;
    @unroll for (var i = 0u; i < BLOCKS; i++) {
        if i < blocks { shares[first_share + i * SIDE] = sums[i]; }
        if holds_next & (i < blocks) { next_line[own.x + i * SIDE] = entries[i][0]; }
    }
}

// The same for the right reflector's update, and the product of the column's adjoint with the matrix.
fn multiply_by_column(own: vec2<u32>, blocks: u32, holds_next: bool) {
    var row: array<Scalar, BLOCKS>;
    var column: array<Vectors, BLOCKS>;
    var sums: array<Scalar, BLOCKS>;
    @unroll for (var end = RUN; end <= BLOCKS; end += RUN) {
        if end - RUN < blocks {
            @unroll for (var i = end - RUN; i < end; i++) {
                column[i] = of_rows[own.x + i * SIDE];
                row[i] = of_cols[own.y + i * SIDE].line;
            }
            @unroll for (var i = 0u; i < end; i++) {
                @unroll for (var j = (end - RUN) * (i < end - RUN); j < end; j++) {
                    entries[i][j] = mul_sub(column[i].update, row[j], entries[i][j]);
                    sums[j] = conj_mul_add(column[i].line, entries[i][j], sums[j]);
                }
            }
        }
    }
    let first_share = own.x % SIDE * COL_STRIDE + own.y;
    @unroll for (var j = 0u; j < BLOCKS; j++) {
        if j < blocks { shares[first_share + j * SIDE] = sums[j]; }
        if holds_next & (j < blocks) { next_line[own.y + j * SIDE] = entries[0][j]; }
    }
}

fn given_entry(place: vec2<u32>, size: vec2<u32>) -> Scalar {
    let inside = params.step + min(place, size - 1u);
    return choose(ZERO, a[entry(inside.x, inside.y)], all(place < size));
}

// The reflector of a line. This thread has its entry `own`, and `tail` is that or 0. This has a barrier.
fn reflector_of_line(own: Scalar, tail: Scalar, is_top: bool, thread: u32) -> Reflector {
    if is_top { head = own; }
    let squares = workgroup_pair_sum(vec2(abs_squared(tail)), thread).x;
    return reflector(head, squares);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    member = group.z;
    let thread = thread_index(invocation);
    let own = vec2(thread % SIDE, thread / SIDE);
    let start = params.step;
    let size = vec2(params.rows, params.cols) - start;
    @unroll for (var i = 0u; i < BLOCKS; i++) {
        @unroll for (var j = 0u; j < BLOCKS; j++) { entries[i][j] = given_entry(own + vec2(i, j) * SIDE, size); }
    }

    // An unblocked step leaves its right reflector unapplied, in the row above.
    var above = ZERO;
    if start > 0u && thread < size.y { above = a[entry(start - 1u, start + thread)]; }
    var update = ZERO;
    if thread < SIZE { of_rows[thread] = Vectors(); }
    if thread < SIDE {
        of_rows[SIZE + thread] = Vectors();
        of_cols[SIZE + thread] = Vectors();
    }

    for (var first = 0u; first < size.y; first += SIDE) {
        let blocks = (size.x - first + SIDE - 1u) / SIDE;
        for (var top = first; top < min(first + SIDE, size.y); top++) {
            let row_tail = choose(ZERO, above, thread > top);
            if thread < SIZE { of_cols[thread] = Vectors(row_tail, update); }
            let right = reflector_of_line(conj(above), row_tail, thread == top, thread);
            multiply_by_row(own + first, blocks, own.y == top - first);
            // The first step has no right reflector, and so writes the 0 that ends the superdiagonal.
            if thread == 0u { keep_right(right, select(start + top, params.cols, start + top == 0u) - 1u); }
            workgroupBarrier();

            var below = ZERO;
            update = ZERO;
            if (top <= thread) & (thread < size.x) {
                let x = opaque_scalar(mul(right.tau, mul_add(right.factor, sum_of_shares(thread, ROW_STRIDE), next_line[thread])));
                below = opaque_scalar(sub(next_line[thread], x));
                update = mul(x, conj(right.factor));
            }
            let column_tail = choose(ZERO, below, thread > top);
            if thread < SIZE { of_rows[thread] = Vectors(column_tail, update); }
            let left = reflector_of_line(below, column_tail, thread == top, thread);
            multiply_by_column(own + first, blocks, own.x == top - first);
            if thread == 0u { keep_left(left, start + top); }
            if (top < thread) & (thread < size.x) { a[kept_entry(start + thread, start + top)] = mul(below, left.factor); }
            workgroupBarrier();

            above = ZERO;
            update = ZERO;
            if (top < thread) & (thread < size.y) {
                let y = opaque_scalar(mul(conj(left.tau), conj_mul_add(left.factor, sum_of_shares(thread, COL_STRIDE), next_line[thread])));
                above = opaque_scalar(sub(next_line[thread], y));
                update = mul(y, left.factor);
                a[entry(start + top, start + thread)] = above;
            }
        }
        @unroll for (var i = 1u; i < BLOCKS; i++) {
            @unroll for (var j = 1u; j < BLOCKS; j++) { entries[i - 1u][j - 1u] = entries[i][j]; }
        }
    }
}
