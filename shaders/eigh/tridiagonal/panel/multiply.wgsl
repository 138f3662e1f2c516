// The products of the new x with a workgroup's tile, or with its rows of the terms.
//
// PLACES threads share a column, and each has PACKS packs of it. SLICES such teams take DEPTH neighbouring columns at a time.

const PLACES = max(16u, TILE / PACK / 4u);
const PACKS = TILE / PACK / PLACES;
const SLICES = THREADS / PLACES;
const DEPTH = min(4u, TILE / SLICES);
const STRIDE = SLICES * DEPTH;
// A team that is wider than a subgroup leaves the sum of each column in this many shares.
const COL_LANES = min(LANES, PLACES);
const COL_SHARES = PLACES / COL_LANES;

var<private> pack_rows: array<u32, PACKS>;
var<private> columns: array<array<Pack, PACKS>, DEPTH>;
var<private> row_weights: array<Rows, PACKS>;

fn is_backwards() -> bool { return (params.step & 1u) != 0u; }
fn place_of(p: u32) -> u32 { return p * PLACES + thread % PLACES; }

// Loads are unconditional. A thread whose rows or columns lie outside the tile loads other finite entries, which meet zeros.
fn take_packs() {
    @unroll for (var p = 0u; p < PACKS; p++) { pack_rows[p] = (corner.x + min(place_of(p) * PACK, extent.x - 1u)) / PACK; }
}

fn take_weights() {
    @unroll for (var p = 0u; p < PACKS; p++) { row_weights[p] = unpack(weights[place_of(p)]); }
}

fn iterations() -> u32 { return (extent.y + STRIDE - 1u) / STRIDE; }

fn first_col_of(iteration: u32) -> u32 {
    return select(iteration, iterations() - 1u - iteration, is_backwards()) * STRIDE + thread / PLACES * DEPTH;
}

fn load_column(given: u32) -> array<Pack, PACKS> {
    let col = max(corner.y + min(given, extent.y - 1u), params.step);
    var packs: array<Pack, PACKS>;
    // Threads above the diagonal all load the pack on it, which costs no traffic.
    @unroll for (var p = 0u; p < PACKS; p++) { packs[p] = a[column_at(params.a, col + 1u) + max(pack_rows[p], col / PACK)]; }
    return packs;
}

fn load_first_columns() {
    @unroll for (var d = 0u; d < DEPTH; d++) { columns[d] = load_column(first_col_of(0u) + d); }
}

// This thread's share of the product of a column's adjoint with x.
fn column_dot(column: array<Pack, PACKS>) -> Scalar {
    var sums = array<Scalar, 2>();
    @unroll for (var p = 0u; p < PACKS; p++) {
        let values = unpack(column[p]);
        @unroll for (var r = 0u; r < PACK; r++) { sums[p % 2u] = conj_mul_add(values[r], row_weights[p][r], sums[p % 2u]); }
    }
    return add(sums[0], sums[1]);
}

fn below_diagonal(column: array<Pack, PACKS>, col: u32) -> array<Pack, PACKS> {
    var kept: array<Pack, PACKS>;
    @unroll for (var p = 0u; p < PACKS; p++) {
        var values = unpack(column[p]);
        @unroll for (var r = 0u; r < PACK; r++) { values[r] = choose(ZERO, values[r], place_of(p) * PACK + r > col); }
        kept[p] = pack(values);
    }
    return kept;
}

fn add_column(sums: ptr<function, array<Rows, PACKS>>, column: array<Pack, PACKS>, weight: Scalar) {
    @unroll for (var p = 0u; p < PACKS; p++) {
        let values = unpack(column[p]);
        @unroll for (var r = 0u; r < PACK; r++) { (*sums)[p][r] = mul_add(values[r], weight, (*sums)[p][r]); }
    }
}

fn col_share_at(share: u32, place: u32) -> u32 { return share * (TILE / PACK + 1u) + place; }

fn sum_of_col_shares(place: u32) -> Pack {
    var sum = scratch[place];
    @unroll for (var share = 1u; share < COL_SHARES; share++) { sum += scratch[col_share_at(share, place)]; }
    return sum;
}

// Sums the `dots` of the columns from `first_col` on over the lanes of their team.
fn share_dots(dots: array<Scalar, DEPTH>, first_col: u32, is_of_tile: bool) {
    var sums: array<Rows, DEPTH / PACK>;
    @unroll for (var d = 0u; d < DEPTH; d++) { sums[d / PACK][d % PACK] = lanes_sum(dots[d], COL_LANES); }
    if thread % COL_LANES != 0u { return; }
    @unroll for (var k = 0u; k < DEPTH / PACK; k++) {
        let place = first_col / PACK + k;
        if COL_SHARES > 1u || !is_of_tile {
            scratch[col_share_at(thread % PLACES / COL_LANES, place)] = pack(sums[k]);
        } else if place * PACK < extent.y {
            next[column_at(params.next, 2u + block.x) + corner.y / PACK + place] = pack(sums[k]);
        }
    }
}

fn multiply_columns(row_sums: ptr<function, array<Rows, PACKS>>, iteration: u32, is_diagonal: bool, loads_more: bool) {
    let first_col = first_col_of(iteration);
    var col_weights: array<Rows, DEPTH / PACK>;
    @unroll for (var k = 0u; k < DEPTH / PACK; k++) { col_weights[k] = unpack(weights[(TILE + first_col) / PACK + k]); }
    var dots: array<Scalar, DEPTH>;
    @unroll for (var d = 0u; d < DEPTH; d++) {
        if is_diagonal { columns[d] = below_diagonal(columns[d], first_col + d); }
        dots[d] = column_dot(columns[d]);
        add_column(row_sums, columns[d], col_weights[d / PACK][d % PACK]);
        if loads_more { columns[d] = load_column(first_col_of(iteration + 1u) + d); }
    }
    share_dots(dots, first_col, true);
}

fn multiply_tile(tile: u32) {
    take_weights();
    var row_sums = array<Rows, PACKS>();
    var diagonal = Rows();
    if block.x == block.y {
        @unroll for (var r = 0u; r < PACK; r++) {
            let row = clamp(corner.x + min(thread * PACK + r, extent.x - 1u), params.step, params.rows - 1u);
            diagonal[r] = load_entry(entry(row, row));
        }
        for (var i = 0u; i + 1u < iterations(); i++) { multiply_columns(&row_sums, i, true, true); }
        @unroll for (var d = 0u; d < DEPTH; d++) { columns[d] = below_diagonal(columns[d], first_col_of(iterations() - 1u) + d); }
    } else {
        for (var i = 0u; i + 1u < iterations(); i++) { multiply_columns(&row_sums, i, false, true); }
    }
    multiply_columns(&row_sums, iterations() - 1u, false, false);

    @if (COL_SHARES > 1u) {
        workgroupBarrier();
        if thread * PACK < extent.y { next[column_at(params.next, 2u + block.x) + corner.y / PACK + thread] = sum_of_col_shares(thread); }
        workgroupBarrier();
    }
    var form = ZERO;
    @unroll for (var p = 0u; p < PACKS; p++) {
        scratch[thread / PLACES * TILE_PACKS + place_of(p)] = pack(row_sums[p]);
        @unroll for (var r = 0u; r < PACK; r++) { form = conj_mul_add(row_weights[p][r], row_sums[p][r], form); }
    }
    // The mirror image gives as much again, and the diagonal counts once.
    var whole_form = 2.0 * re(form);
    var own = unpack(weights[thread % TILE_PACKS]);
    @unroll for (var r = 0u; r < PACK; r++) {
        whole_form = fma(select(Real(0.0), re(diagonal[r]), thread < TILE_PACKS), abs_squared(own[r]), whole_form);
        own[r] = scale(own[r], re(diagonal[r]));
    }
    whole_form = workgroup_pair_sum(vec2(whole_form), thread).x;
    if thread == 0u { outgoing[slot_at(params.outgoing, params.blocks * SLOTS + tile)] = from_real(whole_form); }
    if thread * PACK < extent.x {
        var sum = pack(own);
        @unroll for (var slice = 0u; slice < SLICES; slice++) { sum += scratch[slice * TILE_PACKS + thread]; }
        next[column_at(params.next, 1u + block.y) + corner.x / PACK + thread] = sum;
    }
}

// The last two terms are this thread's `own`, and have not reached `panel` yet.
fn multiply_terms(own: Own) {
    take_weights();
    let older = max(params.new_terms, 2u) - 2u;
    for (var first = 0u; first < min(older, TERMS); first += STRIDE) {
        let first_col = first + thread / PLACES * DEPTH;
        var dots: array<Scalar, DEPTH>;
        @unroll for (var d = 0u; d < DEPTH; d++) {
            let start = column_at(params.panel, params.first_new_term + min(first_col + d, older - 1u));
            @unroll for (var p = 0u; p < PACKS; p++) { columns[d][p] = panel[start + pack_rows[p]]; }
        }
        @unroll for (var d = 0u; d < DEPTH; d++) { dots[d] = column_dot(columns[d]); }
        share_dots(dots, first_col, false);
    }

    // The first TILE_PACKS threads have the tile's rows, and the next ones have them again as its columns.
    let x = unpack(own.weights);
    let newest = unpack(select(own.u, own.w, thread >= TILE_PACKS));
    var dot = ZERO;
    var squares = Real(0.0);
    @unroll for (var r = 0u; r < PACK; r++) {
        dot = conj_mul_add(newest[r], x[r], dot);
        squares = abs_squared_add(x[r], squares);
    }
    let is_first = thread < TILE_PACKS;
    let halves = vec2(Real(u32(is_first)), Real(u32(!is_first)));
    let real_parts = workgroup_pair_sum(re(dot) * halves, thread);
    var imaginary_parts = vec2<Real>();
    @if (IS_COMPLEX) {
        workgroupBarrier();
        imaginary_parts = workgroup_pair_sum(im(dot) * halves, thread);
    }
    workgroupBarrier();
    squares = workgroup_pair_sum(squares * halves, thread).x;

    let first_slot = slot_at(params.outgoing, block.x * SLOTS);
    if thread == 0u { outgoing[first_slot + SQUARES_SLOT] = from_real(squares); }
    if thread < TERMS {
        var sum = choose(from_parts(real_parts.y, imaginary_parts.y), from_parts(real_parts.x, imaginary_parts.x), thread == older);
        if thread < older { sum = entry_in(sum_of_col_shares(thread / PACK), thread); }
        outgoing[first_slot + thread] = sum;
    }
}
