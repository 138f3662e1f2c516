// One round of the tournament for a panel's pivots. Each workgroup takes GROUPS x COLS columns of the sketch, and passes
// on the first `picks` that a pivoted QR of them chooses.
//
// A group has SPLIT threads, with ROWS rows each. Only R decides the pivots, and modified Gram–Schmidt finds that as
// accurately as reflectors do, with all rows treated alike.

@include("qr/scaled_reflector")

// In the first round all columns enter, and `entrants` is not read.
struct Params { sketch: View, entrants: View, winners: View, rows: u32, cols: u32, picks: u32, is_first_round: u32 }

@group(0) @binding(0) var<storage, read> sketch: array<Scalar>;
@group(0) @binding(1) var<storage, read> entrants: array<u32>;
@group(0) @binding(2) var<storage, read_write> winners: array<u32>;

const PACKS = (ROWS + PACK - 1u) / PACK;
const MOST_PICKS = 32u;
// The low bits of a key tell the columns of a node apart, and favour the first. Its other bits are those of the norm.
const INDEX_MASK = (2u << firstLeadingBit(GROUPS * COLS - 1u)) - 1u;

alias Column = array<Scalar, ROWS>;

var<workgroup> best_keys: array<atomic<u32>, MOST_PICKS>;
var<workgroup> pivot: array<array<Pack, SPLIT>, PACKS>;
var<workgroup> pivot_squares: Real;

// xᴴ y over a group, in two chains.
fn inner_product(x: Column, y: Column) -> Scalar {
    var sums = array(ZERO, ZERO);
    @unroll for (var i = 0u; i < ROWS; i++) { sums[i % 2u] = conj_mul_add(x[i], y[i], sums[i % 2u]); }
    return lanes_sum(add(sums[0], sums[1]), SPLIT);
}

fn squares_of(x: Column) -> Real {
    var sums = array(Real(0.0), Real(0.0));
    @unroll for (var i = 0u; i < ROWS; i++) { sums[i % 2u] = abs_squared_add(x[i], sums[i % 2u]); }
    return lanes_sum_real(sums[0] + sums[1], SPLIT);
}

fn set_pivot(x: Column, squares: Real, part: u32) {
    @unroll for (var p = 0u; p < PACKS; p++) {
        var entries: array<Scalar, PACK>;
        @unroll for (var i = 0u; i < PACK; i++) { entries[i] = x[min(p * PACK + i, ROWS - 1u)]; }
        pivot[p][part] = pack(entries);
    }
    if part == 0u { pivot_squares = squares; }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    let thread = thread_index(invocation);
    let part = thread % SPLIT;
    let node = flat_group(group);
    let first_col = node * GROUPS * COLS;
    if first_col >= params.cols { return; }
    if thread < MOST_PICKS { atomicStore(&best_keys[thread], 0u); }

    var tile: array<Column, COLS>;
    var indices: array<u32, COLS>;
    // What takes each column, once it is scaled to about 1, back to the scale of the sketch.
    var weights: array<Real, COLS>;
    // The step at which each column was chosen, or MOST_PICKS while it is still in.
    var steps: array<u32, COLS>;
    @unroll for (var c = 0u; c < COLS; c++) {
        let col = first_col + c * GROUPS + thread / SPLIT;
        steps[c] = MOST_PICKS + u32(col >= params.cols);
        indices[c] = min(col, params.cols - 1u);
        if params.is_first_round == 0u { indices[c] = entrants[at(params.entrants, group.z, indices[c], 0u)]; }
    }
    @unroll for (var c = 0u; c < COLS; c++) {
        var bits = 0u;
        @unroll for (var i = 0u; i < ROWS; i++) {
            let row = i * SPLIT + part;
            tile[c][i] = choose(ZERO, sketch[at(params.sketch, group.z, min(row, params.rows - 1u), indices[c])], row < params.rows);
            bits = max(bits, magnitude_bits(tile[c][i]));
        }
        let exponent = exponent_of(lanes_max_bits(bits, SPLIT));
        weights[c] = power_of_two(exponent);
        @unroll for (var i = 0u; i < ROWS; i++) { tile[c][i] = opaque_scalar(scale(tile[c][i], power_of_two(-exponent))); }
    }
    workgroupBarrier();

    for (var step = 0u; step < min(params.picks, params.cols - first_col); step++) {
        var squares: array<Real, COLS>;
        var keys: array<u32, COLS>;
        var best = 0u;
        @unroll for (var c = 0u; c < COLS; c++) {
            squares[c] = squares_of(tile[c]);
            let bits = real_magnitude_bits(opaque(root(squares[c])) * weights[c]);
            keys[c] = select(0u, (0x80000000u | bits | INDEX_MASK) - (c * GROUPS + thread / SPLIT), steps[c] == MOST_PICKS);
            best = max(best, keys[c]);
        }
        best = lanes_max_bits(best, LANES);
        if thread % LANES == 0u { atomicMax(&best_keys[step], best); }
        workgroupBarrier();
        best = atomicLoad(&best_keys[step]);
        @unroll for (var c = 0u; c < COLS; c++) {
            if keys[c] == best { set_pivot(tile[c], squares[c], part); }
            steps[c] = select(steps[c], step, keys[c] == best);
        }
        workgroupBarrier();

        var x: Column;
        @unroll for (var p = 0u; p < PACKS; p++) {
            let entries = unpack(pivot[p][part]);
            @unroll for (var i = 0u; i < PACK && p * PACK + i < ROWS; i++) { x[p * PACK + i] = entries[i]; }
        }
        let least = power_of_two(NEGLIGIBLE);
        let reciprocal = select(Real(0.0), divide(Real(1.0), max(pivot_squares, least)), pivot_squares > least);
        @unroll for (var c = 0u; c < COLS; c++) {
            let amount = opaque_scalar(scale(inner_product(x, tile[c]), reciprocal));
            @unroll for (var i = 0u; i < ROWS; i++) { tile[c][i] = mul_sub(x[i], amount, tile[c][i]); }
        }
    }

    @unroll for (var c = 0u; c < COLS; c++) {
        if steps[c] < MOST_PICKS && part == 0u { winners[at(params.winners, group.z, node * params.picks + steps[c], 0u)] = indices[c]; }
    }
}
