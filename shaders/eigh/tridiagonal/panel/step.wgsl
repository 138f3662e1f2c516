// One step of xLATRD in one launch, which reads the lower triangle of the trailing matrix once.
//
// A panel leaves the matrix as it is, and gathers its updates as A - U W^H - W U^H. `panel` has the columns of U and W in
// turn, which are its terms. The step before has left its column x and, in parts, z = A x and the products of x with the terms.
//
// A workgroup takes one tile of the triangle. It finishes the step before for its own rows and columns, which gives it those
// entries of the new x, and multiplies them by the tile and by its mirror image. For each row of tiles one more workgroup,
// the keeper, stores what it has finished, and multiplies x by the terms.

const THREADS = 256u;
// The most terms of a panel. In `incoming` their products with x are followed by x^H x.
const MOST_TERMS = 64u;
const SQUARES_SLOT = MOST_TERMS;
const SLOTS = MOST_TERMS + 1u;

@include("eigh/tridiagonal/deferred")
@include("reduction/entries")
@include("reduction/sums")
@include("eigh/tridiagonal/panel/finish")
@include("eigh/tridiagonal/panel/multiply")

struct Params {
    a: View,
    panel: View,
    // x, and then the parts of z: one from each tile in a row of the whole matrix, and two from the one on the diagonal.
    previous: View,
    next: View,
    // SLOTS for each row of tiles, and then each tile's share of x^H z.
    incoming: View,
    outgoing: View,
    bands: View,
    taus: View,
    rows: u32,
    cols: u32,
    step: u32,
    // The side of a tile, which is at most TILE, and the rows of tiles.
    tile: u32,
    blocks: u32,
    previous_blocks: u32,
    // The columns of `panel` that the step before has seen, and those of the panel that it joins.
    first_term: u32,
    terms: u32,
    first_new_term: u32,
    new_terms: u32,
    // Where the terms are kept again, with U and W swapped, as the other operand of the product that applies them.
    first_swapped: u32,
}

@group(0) @binding(0) var<storage, read_write> a: array<Pack>;
@group(0) @binding(1) var<storage, read_write> panel: array<Pack>;
@group(0) @binding(2) var<storage, read> previous: array<Pack>;
@group(0) @binding(3) var<storage, read_write> next: array<Pack>;
@group(0) @binding(4) var<storage, read> incoming: array<Scalar>;
@group(0) @binding(5) var<storage, read_write> outgoing: array<Scalar>;
@group(0) @binding(6) var<storage, read_write> bands: array<Real>;
@group(0) @binding(7) var<storage, read_write> taus: array<Scalar>;

const TILE_PACKS = TILE / PACK;

alias Rows = array<Scalar, PACK>;

// The new x in the tile's rows, and then in its columns.
var<workgroup> weights: array<Pack, 2u * TILE_PACKS>;
var<workgroup> scratch: array<Pack, max(2u * THREADS, max(SLICES * TILE_PACKS, COL_SHARES * (TILE_PACKS + 1u)))>;

var<private> thread: u32;
// The tile's row and column among the tiles and in the matrix, and its rows and columns that lie inside the matrix.
var<private> block: vec2<u32>;
var<private> corner: vec2<u32>;
var<private> extent: vec2<u32>;

fn tiles_of(blocks: u32) -> u32 { return blocks * (blocks + 1u) / 2u; }
fn slot_at(view: View, slot: u32) -> u32 { return view.offset + member * view.batch + slot; }

// The first pack of a column.
fn column_at(view: View, col: u32) -> u32 { return (view.offset + member * view.batch) / PACK + col * (view.col / PACK); }

fn entry_in(packed: Pack, row: u32) -> Scalar {
    let values = unpack(packed);
    var found = values[0];
    @unroll for (var r = 1u; r < PACK; r++) { found = choose(found, values[r], row % PACK == r); }
    return found;
}

// Rows r and blocks - 1 - r of the triangle together fill one row of a rectangle.
fn block_of(tile: u32) -> vec2<u32> {
    let row = tile / (params.blocks + 1u);
    let col = tile % (params.blocks + 1u);
    return select(vec2(params.blocks - 1u - row, col - row - 1u), vec2(row, col), col <= row);
}

fn keep(own: Own) {
    let place = corner.x / PACK + thread;
    next[column_at(params.next, 0u) + place] = own.next;
    if params.step == 0u { return; }
    let term = params.new_terms - 2u;
    a[column_at(params.a, params.step - 1u) + place] = own.u;
    panel[column_at(params.panel, params.first_new_term + term) + place] = own.u;
    panel[column_at(params.panel, params.first_new_term + term + 1u) + place] = own.w;
    panel[column_at(params.panel, params.first_swapped + term) + place] = own.w;
    panel[column_at(params.panel, params.first_swapped + term + 1u) + place] = own.u;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    member = group.z;
    thread = thread_index(invocation);
    let is_keeper = group_in_row(group) < params.blocks;
    let nth = group_in_row(group) - params.blocks;
    // Odd steps go backwards, and so start with what the step before left in the cache.
    let tile = select(nth, tiles_of(params.blocks) - 1u - nth, is_backwards());
    block = select(block_of(tile), vec2(group_in_row(group)), is_keeper);
    corner = params.step / ROW_TILE * ROW_TILE + block * params.tile;
    extent = min(vec2(params.tile), params.rows - corner);

    let gathered = gather_step_before();
    take_packs();
    if !is_keeper { load_first_columns(); }
    workgroupBarrier();
    let own = finish_step_before(gathered, is_keeper & (block.x == 0u));
    if thread < 2u * TILE_PACKS { weights[thread] = own.weights; }
    workgroupBarrier();
    if is_keeper {
        if thread * PACK < extent.x { keep(own); }
        multiply_terms(own);
    } else {
        multiply_tile(tile);
    }
}
