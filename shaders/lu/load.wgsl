// Loading a small matrix from the buffer `a` into a team's registers, with each column scaled by a power of two.
// `Params` has `a`, `count`, `rows` and `cols`.

@include("blas/factored/exponents")
@include("lu/eliminate")

// By which this thread's columns were scaled down.
var<private> exponents: array<i32, WIDTH>;

// The magnitude bits of the largest entry of each column, by `row_slot`, and of each matrix.
var<workgroup> column_bits: array<atomic<u32>, WIDTH * TEAMS * GROUPS>;
var<workgroup> matrix_bits: array<atomic<u32>, TEAMS>;

fn column_exponent(bits: u32) -> i32 { return select(exponent_of(bits), 0, bits < NORMAL_BITS); }

// That of column c * GROUPS + group, for any group.
fn exponent_of_column(seat: Seat, c: u32, group: u32) -> i32 {
    @if (TEAM > SEGMENT) { return column_exponent(atomicLoad(&column_bits[row_slot(seat, c, group)])); } @else { return exponents[c]; }
}

// Whether column c * GROUPS + group may be past the last, since COLS is rounded up by 1 at most. ROWS is not.
fn may_be_missing(c: u32) -> bool { return c + 2u >= COLS; }

// Entry k of the result is the largest of entry k * SEGMENT + lane in the segment. A lane hands half of its entries over
// in each round, which takes far fewer shuffles than a maximum for each.
fn dealt_maxima(own: array<u32, WIDTH>, lane: u32) -> array<u32, WIDTH> {
    var bits = own;
    @unroll for (var mask = 1u; mask < SEGMENT; mask *= 2u) {
        let is_odd = (lane & mask) != 0u;
        @unroll for (var k = 0u; 2u * k * mask < WIDTH; k++) {
            let even = bits[2u * k];
            let odd = bits[2u * k + u32((2u * k + 1u) * mask < WIDTH)];
            bits[k] = max(select(even, odd, is_odd), lane_xor_bits(select(odd, even, is_odd), mask));
        }
    }
    return bits;
}

fn scaling_exponent(bits: u32, c: u32) -> i32 {
    return select(excess(column_exponent(bits)), column_exponent(bits), (EXTRA == 0u) | (c < COLS));
}

// Sets `exponents` from the magnitude bits of this thread's share of each column. Returns those of the whole matrix.
fn measure_columns(seat: Seat, own: array<u32, WIDTH>) -> u32 {
    let lane = seat.part % SEGMENT;
    let dealt = dealt_maxima(own, lane);
    var largest = dealt[0];
    @unroll for (var first = SEGMENT; first < WIDTH; first += SEGMENT) { largest = max(largest, dealt[first / SEGMENT]); }
    largest = lanes_max_bits(largest, SEGMENT);
    @if (TEAM == SEGMENT) {
        @unroll for (var first = 0u; first < WIDTH; first += SEGMENT) {
            let exponent = bitcast<u32>(scaling_exponent(dealt[first / SEGMENT], first + lane));
            @unroll for (var c = first; c < min(first + SEGMENT, WIDTH); c++) { exponents[c] = bitcast<i32>(lane_read_bits(exponent, c - first, SEGMENT)); }
        }
        return largest;
    } @else {
        if seat.part == 0u {
            @unroll for (var c = 0u; c < WIDTH; c++) { atomicStore(&column_bits[row_slot(seat, c, seat.group)], 0u); }
            if seat.group == 0u { atomicStore(&matrix_bits[seat.team], 0u); }
        }
        workgroupBarrier();
        @unroll for (var first = 0u; first < WIDTH; first += SEGMENT) {
            if (first + SEGMENT <= WIDTH) | (first + lane < WIDTH) { atomicMax(&column_bits[row_slot(seat, first + lane, seat.group)], dealt[first / SEGMENT]); }
        }
        if lane == 0u { atomicMax(&matrix_bits[seat.team], largest); }
        workgroupBarrier();
        @unroll for (var c = 0u; c < WIDTH; c++) { exponents[c] = scaling_exponent(atomicLoad(&column_bits[row_slot(seat, c, seat.group)]), c); }
        return atomicLoad(&matrix_bits[seat.team]);
    }
}

// The EXTRA columns must be in place. Returns whether all entries are finite.
fn load_scaled(seat: Seat, member: u32) -> bool {
    let start = at(params.a, min(member, params.count - 1u), 0u, 0u);
    var bits: array<u32, WIDTH>;
    @unroll for (var c = 0u; c < WIDTH; c++) {
        let col = c * GROUPS + seat.group;
        @unroll for (var i = 0u; i < ROWS; i++) {
            @if (c < COLS) {
                let row = i * SPLIT + seat.part;
                let place = select(vec2(row, col), min(vec2(row, col), vec2(params.rows, params.cols) - 1u), vec2(i == ROWS - 1u, may_be_missing(c)));
                tile[c][i] = choose(ZERO, a[start + place.x * params.a.row + place.y * params.a.col], (place.x == row) & (place.y == col));
            }
            bits[c] = select(max(bits[c], magnitude_bits(tile[c][i])), magnitude_bits(tile[c][i]), i == 0u);
        }
    }
    let largest = measure_columns(seat, bits);
    @unroll for (var c = 0u; c < WIDTH; c++) {
        @unroll for (var i = 0u; i < ROWS; i++) { tile[c][i] = shifted(tile[c][i], -exponents[c]); }
    }
    return largest < INFINITY_BITS;
}
