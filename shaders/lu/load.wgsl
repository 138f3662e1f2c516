// Loading a small matrix from the buffer `a` into a team's registers, with each column scaled by a power of two.
// `Params` has `a`, `count`, `rows` and `cols`.

@include("blas/factored/exponents")
@include("lu/eliminate")

// By which this thread's columns were scaled down.
var<private> exponents: array<i32, WIDTH>;

// The magnitude bits of the largest entry of each column, laid out like `shared_row`, and of each matrix.
var<workgroup> column_bits: array<atomic<u32>, WIDTH * TEAMS * GROUPS>;
var<workgroup> matrix_bits: array<atomic<u32>, TEAMS>;

fn column_exponent(bits: u32) -> i32 { return select(exponent_of(bits), 0, bits < NORMAL_BITS); }

// That of column c * GROUPS + group, for any group.
fn exponent_of_column(seat: Seat, c: u32, group: u32) -> i32 {
    @if (TEAM > SEGMENT) { return column_exponent(atomicLoad(&column_bits[row_slot(seat, c, group)])); } @else { return exponents[c]; }
}

// Whether column c * GROUPS + group may be past the last, since COLS is rounded up by 1 at most. ROWS is not.
fn may_be_missing(c: u32) -> bool { return c + 2u >= COLS; }

// The EXTRA columns must be in place. Returns whether all entries are finite.
fn load_scaled(seat: Seat, member: u32) -> bool {
    let start = at(params.a, min(member, params.count - 1u), 0u, 0u);
    var bits: array<u32, WIDTH>;
    var largest = 0u;
    @unroll for (var c = 0u; c < WIDTH; c++) {
        let col = c * GROUPS + seat.group;
        @unroll for (var i = 0u; i < ROWS; i++) {
            @if (c < COLS) {
                let row = i * SPLIT + seat.part;
                let place = select(vec2(row, col), min(vec2(row, col), vec2(params.rows, params.cols) - 1u), vec2(i == ROWS - 1u, may_be_missing(c)));
                tile[c][i] = choose(ZERO, a[start + place.x * params.a.row + place.y * params.a.col], (place.x == row) & (place.y == col));
            }
            bits[c] = max(bits[c], magnitude_bits(tile[c][i]));
        }
        bits[c] = lanes_max_bits(bits[c], SEGMENT);
        largest = max(largest, bits[c]);
    }
    @if (TEAM > SEGMENT) {
        if seat.part == 0u {
            @unroll for (var c = 0u; c < WIDTH; c++) { atomicStore(&column_bits[row_slot(seat, c, seat.group)], 0u); }
            if seat.group == 0u { atomicStore(&matrix_bits[seat.team], 0u); }
        }
        workgroupBarrier();
        if seat.part % SEGMENT == 0u {
            @unroll for (var c = 0u; c < WIDTH; c++) { atomicMax(&column_bits[row_slot(seat, c, seat.group)], bits[c]); }
            atomicMax(&matrix_bits[seat.team], largest);
        }
        workgroupBarrier();
        @unroll for (var c = 0u; c < WIDTH; c++) { bits[c] = atomicLoad(&column_bits[row_slot(seat, c, seat.group)]); }
        largest = atomicLoad(&matrix_bits[seat.team]);
    }
    @unroll for (var c = 0u; c < WIDTH; c++) {
        exponents[c] = select(excess(column_exponent(bits[c])), column_exponent(bits[c]), c < COLS);
        @unroll for (var i = 0u; i < ROWS; i++) { tile[c][i] = shifted(tile[c][i], -exponents[c]); }
    }
    return largest < INFINITY_BITS;
}
