// What the kernels that make one TILE_ROWS × TILE_COLS tile of c = alpha left rightᵀ + beta c share: their arguments,
// their place, and the last step. Both operands are outer × depth, and a workgroup sums one run of the depth.
//
// The kernel says by `row_step(i)` and `col_step(j)` how far a thread's rows and columns lie from its first.

@include("blas/update")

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
    @if (HERMITIAN) { upper: u32, first_col: u32, }
}

const DOWN = TILE_ROWS / THREAD_ROWS;
const ACROSS = TILE_COLS / THREAD_COLS;
const THREADS = DOWN * ACROSS;

@group(0) @binding(3) var<storage, read> left: array<Scalar>;
@group(0) @binding(4) var<storage, read> right: array<Scalar>;

// The tile's first row and column, and its run with the depths from `start` to `end`.
struct Tile { member: u32, row: u32, col: u32, run: u32, start: u32, end: u32 }

fn tile_of(group: vec3<u32>) -> Tile {
    let row_tiles = (params.rows + TILE_ROWS - 1u) / TILE_ROWS;
    let tiles = row_tiles * ((params.cols + TILE_COLS - 1u) / TILE_COLS);
    let run = flat_group(group) / tiles;
    let tile = flat_group(group) - run * tiles;
    let start = run * params.run;
    let end = min(start + params.run, params.depth);
    return Tile(group.z, tile % row_tiles * TILE_ROWS, tile / row_tiles * TILE_COLS, run, start, end);
}

@if (HERMITIAN) {
    fn is_below(tile: Tile) -> bool { return tile.row >= params.first_col + tile.col + TILE_COLS; }
    fn is_above(tile: Tile) -> bool { return tile.row + TILE_ROWS <= params.first_col + tile.col; }
}

fn is_idle(tile: Tile) -> bool {
    return tile.start >= params.depth @if (HERMITIAN) { || select(is_above(tile), is_below(tile), params.upper != 0u) };
}

fn is_whole(tile: Tile) -> bool {
    let is_inside = tile.row + TILE_ROWS <= params.rows && tile.col + TILE_COLS <= params.cols;
    return is_inside @if (HERMITIAN) { && (is_below(tile) || is_above(tile)) };
}

// Work that repeats for each depth or column stands in functions. Compilers inline them, and parse them only once.
alias Column = array<Scalar, THREAD_ROWS>;
alias Sums = array<Column, THREAD_COLS>;

fn weighted_column(weights: Weights, sums: Column) -> Column {
    var column: Column;
    @unroll for (var i = 0u; i < THREAD_ROWS; i++) { column[i] = weighted(weights, sums[i]); }
    return column;
}

// Past an edge this repeats the last entry.
fn plus_old_column(beta: Scalar, sums: Column, top: u32, row: u32) -> Column {
    var column: Column;
    @unroll for (var i = 0u; i < THREAD_ROWS; i++) {
        column[i] = plus_old(beta, c[top + min(row + row_step(i), params.rows - 1u) * params.c.row], sums[i]);
    }
    return column;
}

fn store_column(column: Column, first: u32) {
    @unroll for (var i = 0u; i < THREAD_ROWS; i++) { c[first + row_step(i) * params.c.row] = column[i]; }
}

fn store_column_at_edge(column: Column, first: u32, row: u32, col: u32) {
    @unroll for (var i = 0u; i < THREAD_ROWS; i++) {
        @if (HERMITIAN) {
            if row + row_step(i) < params.rows && is_in_triangle(row + row_step(i), col) {
                c[first + row_step(i) * params.c.row] = with_real_diagonal(column[i], row + row_step(i), col);
            }
        } @else {
            if row + row_step(i) < params.rows { c[first + row_step(i) * params.c.row] = column[i]; }
        }
    }
}

// `first` is the thread's first row and column in the tile.
fn update_tile(tile: Tile, first: vec2<u32>, weights: Weights, sums: ptr<function, Sums>) {
    let row = tile.row + first.x;
    let col = tile.col + first.y;
    let corner = at(params.c, tile.member, row, tile.run * params.cols + col);
    @unroll for (var j = 0u; j < THREAD_COLS; j++) { (*sums)[j] = weighted_column(weights, (*sums)[j]); }
    // All loads come first, since the compiler cannot move one past a store.
    if !is_zero(weights.beta) {
        @unroll for (var j = 0u; j < THREAD_COLS; j++) {
            let top = at(params.c, tile.member, 0u, min(col + col_step(j), params.cols - 1u));
            (*sums)[j] = plus_old_column(weights.beta, (*sums)[j], top, row);
        }
    }
    if is_whole(tile) {
        @unroll for (var j = 0u; j < THREAD_COLS; j++) { store_column((*sums)[j], corner + col_step(j) * params.c.col); }
        return;
    }
    @unroll for (var j = 0u; j < THREAD_COLS; j++) {
        if col + col_step(j) < params.cols {
            store_column_at_edge((*sums)[j], corner + col_step(j) * params.c.col, row, col + col_step(j));
        }
    }
}
