// The whole SVD of small matrices with rows >= cols, in registers. Once the columns of W are orthogonal, their lengths
// are the values, and their directions the left vectors.

const COLUMNS_MAY_VANISH = true;
@include("svd/jacobi/ring")

struct Params {
    a: View,
    left: View,
    values: View,
    right: View,
    statuses: View,
    count: u32,
    rows: u32,
    cols: u32,
    // The matrices in a workgroup.
    teams: u32,
    with_left: u32,
    most_sweeps: u32,
}

@group(0) @binding(0) var<storage, read> a: array<Scalar>;
@group(0) @binding(1) var<storage, read_write> left: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> values: array<Real>;
@group(0) @binding(3) var<storage, read_write> right: array<Scalar>;
@group(0) @binding(4) var<storage, read_write> statuses: array<u32>;

// Exponents. The largest entry is scaled to TOP. A column shorter than VANISHED is replaced by entries of size SPARE,
// which the rotations turn into a vector that completes the basis. Values under NIL may stem from those, and are 0.
const TOP = select(50, 160, IS_DOUBLE);
const NIL = -26;
const SPARE = -32;

fn load(seat: Seat) -> u32 {
    let col = 2u * seat.pair;
    let first = at(params.a, seat.member, seat.part, col);
    var largest = 0u;
    @unroll for (var i = 0u; i < ROWS; i++) {
        let index = first + i * SPLIT * params.a.row;
        let inside = seat.exists && i * SPLIT + seat.part < params.rows;
        if inside { x[i] = a[index]; }
        if inside && col + 1u < params.cols { y[i] = a[index + params.a.col]; }
    }
    @unroll for (var i = 0u; i < ROWS; i++) { largest = max(largest, max(magnitude_bits(x[i]), magnitude_bits(y[i]))); }
    @unroll for (var i = 0u; i < RIGHT_ROWS; i++) {
        let row = i * SPLIT + seat.part;
        x[ROWS + i] = choose(ZERO, ONE, row == col);
        y[ROWS + i] = choose(ZERO, ONE, row == col + 1u);
    }
    return largest;
}

fn scaled_to_top(entry: Scalar, largest: u32) -> Scalar {
    return choose(shifted(shifted(entry, -exponent_of(largest)), TOP), ZERO, largest >= INFINITY_BITS);
}

// The first try is a unit vector, which gives the plainest basis if it works.
fn spare_entry(row: u32, col: u32, sweeps: u32) -> Scalar {
    let entry = select(noise(row, sweeps * 1024u + col), Real(row == col), sweeps == 0u);
    return from_real(select(Real(0.0), entry * power_of_two(SPARE), row < params.rows));
}

fn replace_vanished(seat: Seat, sweeps: u32) -> bool {
    let cols = columns(seat, sweeps);
    let short = squares() < vec2(power_of_two(2 * VANISHED));
    let replace_x = seat.exists && short.x && cols.x < params.cols;
    let replace_y = seat.exists && short.y && cols.y < params.cols;
    if replace_x || replace_y {
        // Hidden, or the compiler would keep what all sweeps share in registers.
        let part = seat.part + sweeps * params.hidden_zero;
        @unroll for (var i = 0u; i < ROWS; i++) {
            x[i] = choose(x[i], spare_entry(i * SPLIT + part, cols.x, sweeps), replace_x);
            y[i] = choose(y[i], spare_entry(i * SPLIT + part, cols.y, sweeps), replace_y);
        }
    }
    return replace_x || replace_y;
}

fn store(seat: Seat, sweeps: u32, largest: u32, status: u32) {
    let square = squares();
    var right_square = vec2(Real(1.0));
    @if (RIGHT_ROWS > 0u) {
        // Rounding has stretched W and V alike, so V's lengths tell by how much.
        var sums = vec2<Real>();
        @unroll for (var i = ROWS; i < HEIGHT; i++) { sums = vec2(abs_squared_add(x[i], sums.x), abs_squared_add(y[i], sums.y)); }
        right_square = vec2(lanes_sum_real(sums.x, SPLIT), lanes_sum_real(sums.y, SPLIT));
    }
    let cols = columns(seat, sweeps);
    let real_columns = cols < vec2(params.cols);
    let safe_square = select(vec2(Real(1.0)), square, real_columns);
    let safe_right_square = select(vec2(Real(1.0)), right_square, real_columns);
    let to_left = vec2(inverse_root(safe_square.x), inverse_root(safe_square.y));
    let to_right = vec2(inverse_root(safe_right_square.x), inverse_root(safe_right_square.y));
    var own = vec2(root(square.x), root(square.y)) * to_right;
    own = select(own, vec2<Real>(), own < vec2(power_of_two(NIL)));
    let rank = ranks(seat, cols, own);
    if !seat.exists { return; }

    let failed = status != STATUS_OK;
    if seat.pair == 0u && seat.part == 0u { statuses[at(params.statuses, seat.member, 0u, 0u)] = status; }
    @unroll for (var side = 0u; side < 2u; side++) {
        if real_columns[side] {
            let value = re(shifted(shifted(from_real(own[side]), -TOP), exponent_of(largest)));
            if seat.part == 0u { values[at(params.values, seat.member, rank[side], 0u)] = select(value, real_nan(), failed); }
            let in_left = at(params.left, seat.member, seat.part, rank[side]);
            let in_right = at(params.right, seat.member, seat.part, rank[side]);
            let left_rows = params.rows * params.with_left;
            @unroll for (var i = 0u; i < HEIGHT; i++) {
                @if (side == 0u) { let entry = x[i]; } @else { let entry = y[i]; }
                @if (i < ROWS) {
                    if i * SPLIT + seat.part < left_rows {
                        left[in_left + i * SPLIT * params.left.row] = choose(scale(entry, to_left[side]), nan(), failed);
                    }
                } @else {
                    if (i - ROWS) * SPLIT + seat.part < params.cols {
                        right[in_right + (i - ROWS) * SPLIT * params.right.row] = choose(scale(conj(entry), to_right[side]), nan(), failed);
                    }
                }
            }
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    let seat = seat_of(group.x, thread_index(invocation));
    clear_maxima(seat);
    atomicMax(&largest_entry[seat.team], load(seat));
    workgroupBarrier();
    let largest = atomicLoad(&largest_entry[seat.team]);
    @unroll for (var i = 0u; i < ROWS; i++) {
        x[i] = scaled_to_top(x[i], largest);
        y[i] = scaled_to_top(y[i], largest);
    }

    let outcome = orthogonalize(seat);
    store(seat, outcome.sweeps, largest, select(outcome.status, STATUS_NOT_FINITE, largest >= INFINITY_BITS));
}
