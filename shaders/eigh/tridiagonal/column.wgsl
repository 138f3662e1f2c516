// The reflector of a step, for kernels in which every workgroup holds the step's whole column.

@include("eigh/tridiagonal/results")
@include("reduction/pass")
@include("reduction/entries")

var<workgroup> diagonal_entry: Scalar;
var<workgroup> subdiagonal_entry: Scalar;

fn load_pack(index: u32) -> Pack { return a[index]; }

// Turns the column into u. This takes buffer 1 of `total`.
fn reflect_column(u: ptr<function, Column>) -> Reflector {
    var squares = Real(0.0);
    @unroll for (var r = 0u; r < ROWS; r++) {
        if row_of(r) > params.step + 1u && is_active(r) { squares = abs_squared_add((*u)[r], squares); }
        @if (r < PACK) {
            if row_of(r) == params.step { diagonal_entry = (*u)[r]; }
            if row_of(r) == params.step + 1u { subdiagonal_entry = (*u)[r]; }
        }
    }
    let tail_squared = total(squares, 1u);
    let found = reflector(subdiagonal_entry, tail_squared);
    @unroll for (var r = 0u; r < ROWS; r++) { (*u)[r] = u_of((*u)[r], row_of(r), params.step + 1u, found); }
    return found;
}

// Every workgroup has found the same reflector, and so only one calls this.
fn keep_reflector(u: Column, found: Reflector) {
    @unroll for (var p = 0u; p < PACKS; p++) {
        if has_pack(p) { a[kept_entry(0u, params.step) / PACK + pack_rows[p]] = pack_of(u, p); }
    }
    if thread == 0u { keep_step(params.step, diagonal_entry, found); }
}
