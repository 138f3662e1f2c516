// Factors small matrices into LAPACK's packed form. If U STAYS_SCALED, the exponents of its columns go to `col_words`.

const FIRST_STORED = 0u;
const STAGE_COLS = COLS;

@include("lu/load")
@include("lu/store")

struct Params {
    a: View,
    packed: View,
    pivots: View,
    col_words: View,
    statuses: View,
    count: u32,
    rows: u32,
    cols: u32,
}

@group(0) @binding(0) var<storage, read> a: array<Scalar>;
@group(0) @binding(1) var<storage, read_write> packed: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> pivots: array<u32>;
@group(0) @binding(3) var<storage, read_write> col_words: array<u32>;
@group(0) @binding(4) var<storage, read_write> statuses: array<u32>;

fn on_pivot(pivot: Scalar, is_interchanged: bool) {}

fn write_result(member: u32, row: u32, col: u32, entry: Scalar) { packed[at(params.packed, member, row, col)] = entry; }

// Neighbouring threads write the exponents of neighbouring columns.
alias OwnExponents = array<i32, (COLS + SPLIT - 1u) / SPLIT>;

fn own_exponents(seat: Seat) -> OwnExponents {
    var own: OwnExponents;
    @unroll for (var c = 0u; c < COLS; c++) { own[c / SPLIT] = select(own[c / SPLIT], exponents[c], seat.part == c % SPLIT); }
    return own;
}

fn write_exponents(seat: Seat, member: u32, own: OwnExponents) {
    @unroll for (var first = 0u; first < COLS; first += SPLIT) {
        let col = (first + seat.part) * GROUPS + seat.group;
        if (member < params.count) & (col < params.cols) { col_words[at(params.col_words, member, col, 0u)] = word_of(own[first / SPLIT]); }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup_id: vec3<u32>, invocation: Invocation) {
    let thread = thread_index(invocation);
    let seat = seat_of(thread);
    let member = workgroup_id.x * TEAMS + seat.team;
    let steps = min(params.rows, params.cols);
    let was_finite = load_scaled(seat, member);
    let own = own_exponents(seat);
    let is_sound = eliminate(seat, steps) && was_finite;

    // Unscaled factors may take the place of A.
    @if (STAYS_SCALED) { write_exponents(seat, member, own); } @else { storageBarrier(); }
    if member < params.count && seat.group == 0u {
        if seat.part == 0u { statuses[at(params.statuses, member, 0u, 0u)] = select(STATUS_NOT_FINITE, STATUS_OK, is_sound); }
        @unroll for (var i = 0u; i < ROWS; i++) {
            if i * SPLIT + seat.part < steps { pivots[at(params.pivots, member, i * SPLIT + seat.part, 0u)] = interchanges[i]; }
        }
    }
    @unroll for (var c = 0u; c < COLS; c++) {
        @unroll for (var i = 0u; i < ROWS; i++) {
            @if (!STAYS_SCALED) { tile[c][i] = shifted(tile[c][i], select(0, exponents[c], positions[i] <= c * GROUPS + seat.group)); }
            tile[c][i] = choose(nan(), tile[c][i], is_sound);
        }
    }
    store(workgroup_id.x * TEAMS, thread, params.cols);
}
