// One step of xHETD2, in one pass that reads and writes both triangles of the trailing matrix.
//
// The step before left its update unapplied. Every workgroup finishes w, updates this step's column, finds its reflector,
// and then takes its share of the other columns. Each is updated, and its inner product with the new u is a whole entry of
// the new y, so that nothing needs adding up between launches.

@include("eigh/tridiagonal/column")

struct Params {
    a: View,
    previous: View,
    // What `previous` will be to the next step.
    products: View,
    bands: View,
    taus: View,
    rows: u32,
    cols: u32,
    step: u32,
    groups: u32,
    iterations: u32,
}

@group(0) @binding(0) var<storage, read_write> a: array<Pack>;
@group(0) @binding(1) var<storage, read> previous: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> products: array<Scalar>;
@group(0) @binding(3) var<storage, read_write> bands: array<Real>;
@group(0) @binding(4) var<storage, read_write> taus: array<Scalar>;

// The columns, and the entries of the pending u and y that belong to them.
struct Chunk { columns: array<Column, COLS>, u: OwnRow, y: OwnRow }

fn pending(row: u32, column: u32) -> Scalar {
    let stored = previous[at(params.previous, member, min(row, params.rows - 1u), column)];
    return choose(ZERO, stored, params.step > 0u && params.step <= row && row < params.rows);
}

fn load_chunk(first_col: u32) -> Chunk {
    var chunk: Chunk;
    @unroll for (var c = 0u; c < COLS; c++) { chunk.columns[c] = load_column(first_col + c); }
    @unroll for (var i = 0u; i < OWN_COLS; i++) {
        chunk.u[i] = pending(first_col + own_col(i), U_COLUMN);
        chunk.y[i] = pending(first_col + own_col(i), Y_COLUMN);
    }
    return chunk;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    member = group.z;
    take_rows(invocation);
    let step = params.step;

    var u = load_column(step);
    var next = load_chunk(first_col_of(group.x, 0u));
    var tau = ZERO;
    if step > 0u { tau = taus[at(params.taus, member, step - 1u, 0u)]; }
    let u_top = pending(step, U_COLUMN);
    let y_top = pending(step, Y_COLUMN);
    var old_u: Column;
    var w: Column;
    var own_form = ZERO;
    @unroll for (var r = 0u; r < ROWS; r++) {
        old_u[r] = pending(row_of(r), U_COLUMN);
        w[r] = pending(row_of(r), Y_COLUMN);
        own_form = conj_mul_add(old_u[r], w[r], own_form);
    }
    let form = total(re(own_form), 0u);

    let w_top = w_of(u_top, y_top, tau, form);
    @unroll for (var r = 0u; r < ROWS; r++) {
        w[r] = w_of(old_u[r], w[r], tau, form);
        u[r] = opaque_scalar(updated(u[r], old_u[r], w[r], u_top, w_top));
    }
    let found = reflect_column(&u);

    for (var iteration = 0u; iteration < params.iterations; iteration++) {
        let first_col = first_col_of(group.x, iteration);
        var chunk = next;
        if iteration + 1u < params.iterations { next = load_chunk(first_col_of(group.x, iteration + 1u)); }

        var own_w: OwnRow;
        @unroll for (var i = 0u; i < OWN_COLS; i++) { own_w[i] = w_of(chunk.u[i], chunk.y[i], tau, form); }
        let u_cols = whole_row(chunk.u);
        let w_cols = whole_row(own_w);
        var dots = Row();
        @unroll for (var c = 0u; c < COLS; c++) {
            @unroll for (var r = 0u; r < ROWS; r++) {
                chunk.columns[c][r] = updated(chunk.columns[c][r], old_u[r], w[r], u_cols[c], w_cols[c]);
                dots[c] = conj_mul_add(chunk.columns[c][r], u[r], dots[c]);
            }
        }
        // The stores follow the barrier, since threads without rows of their own load those of the last.
        let y = own_totals(dots, iteration & 1u);
        @unroll for (var c = 0u; c < COLS; c++) {
            let col = first_col + c;
            @unroll for (var p = 0u; p < PACKS; p++) {
                if is_trailing(col) && has_pack(p) { a[column_start(col) + pack_rows[p]] = pack_of(chunk.columns[c], p); }
            }
        }
        @unroll for (var i = 0u; i < OWN_COLS; i++) {
            let col = first_col + own_col(i);
            if is_trailing(col) && thread < ROW_LANES { products[at(params.products, member, col, Y_COLUMN)] = y[i]; }
        }
    }

    if group.x + 1u < params.groups { return; }
    keep_reflector(u, found);
    @unroll for (var r = 0u; r < ROWS; r++) {
        if is_active(r) { products[at(params.products, member, row_of(r), U_COLUMN)] = u[r]; }
    }
}
