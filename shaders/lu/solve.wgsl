// Solves small systems A X = B: elimination on both sides, and then back substitution. Without a B, it inverts A.

const FIRST_STORED = COLS;
const STAGE_COLS = EXTRA;

@include("lu/load")
@include("lu/store")

struct Params { a: View, b: View, x: View, statuses: View, count: u32, rows: u32, cols: u32, sides: u32, has_b: u32 }

@group(0) @binding(0) var<storage, read> a: array<Scalar>;
@group(0) @binding(1) var<storage, read> b: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> x: array<Scalar>;
@group(0) @binding(3) var<storage, read_write> statuses: array<u32>;

var<private> is_singular: bool;

// A row's entries of B, and after them its pivot.
var<workgroup> shared_sides: array<Scalar, (EXTRA + 1u) * TEAMS * GROUPS>;

fn on_pivot(pivot: Scalar, is_interchanged: bool) { is_singular = is_singular || is_zero(pivot); }

// The row at position k gets unknown k. Returns the exponent of that unknown's column of A, for each row.
fn substitute_back(seat: Seat) -> array<i32, ROWS> {
    var row_exponents: array<i32, ROWS>;
    @unroll for (var c = COLS - 1u; c < COLS; c--) {
        for (var end = min((c + 1u) * GROUPS, params.cols); end > c * GROUPS; end--) {
            let col = end - 1u;
            let owner = col % GROUPS;
            var down = tile[c];
            var unknowns: array<Scalar, EXTRA>;
            var pivot = ZERO;
            @if (TEAM > 1u) { workgroupBarrier(); }
            @if (TEAM > 1u) { if seat.group == owner { share_column(seat, down); } }
            @unroll for (var i = 0u; i < ROWS; i++) {
                if positions[i] == col {
                    row_exponents[i] = exponent_of_column(seat, c, owner);
                    @if (TEAM > 1u) { shared_sides[row_slot(seat, EXTRA, seat.group)] = down[i]; } @else { pivot = down[i]; }
                    @unroll for (var j = COLS; j < WIDTH; j++) {
                        @if (TEAM > 1u) { shared_sides[row_slot(seat, j - COLS, seat.group)] = tile[j][i]; } @else { unknowns[j - COLS] = tile[j][i]; }
                    }
                }
            }
            @if (TEAM > 1u) {
                workgroupBarrier();
                pivot = shared_sides[row_slot(seat, EXTRA, owner)];
                down = column_shared(seat);
                @unroll for (var j = COLS; j < WIDTH; j++) { unknowns[j - COLS] = shared_sides[row_slot(seat, j - COLS, seat.group)]; }
            }
            let factor = reciprocal_or_zero(pivot);
            @unroll for (var j = COLS; j < WIDTH; j++) {
                let unknown = mul(unknowns[j - COLS], factor);
                @unroll for (var i = 0u; i < ROWS; i++) {
                    let rest = mul_sub(choose(ZERO, down[i], positions[i] < col), unknown, tile[j][i]);
                    tile[j][i] = choose(rest, unknown, positions[i] == col);
                }
            }
        }
    }
    return row_exponents;
}

fn write_result(member: u32, row: u32, col: u32, entry: Scalar) { x[at(params.x, member, row, col)] = entry; }

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup_id: vec3<u32>, invocation: Invocation) {
    let thread = thread_index(invocation);
    let seat = seat_of(thread);
    let member = workgroup_id.x * TEAMS + seat.team;
    let exists = member < params.count;
    @unroll for (var j = COLS; j < WIDTH; j++) {
        @unroll for (var i = 0u; i < ROWS; i++) { tile[j][i] = choose(ZERO, ONE, i * SPLIT + seat.part == (j - COLS) * GROUPS + seat.group); }
    }
    if params.has_b != 0u {
        @unroll for (var j = COLS; j < WIDTH; j++) {
            let side = min((j - COLS) * GROUPS + seat.group, params.sides - 1u);
            @unroll for (var i = 0u; i < ROWS; i++) {
                let row = i * SPLIT + seat.part;
                tile[j][i] = choose(ZERO, b[at(params.b, min(member, params.count - 1u), min(row, params.rows - 1u), side)], row < params.rows);
            }
        }
    }
    let was_finite = load_scaled(seat, member);
    let is_sound = eliminate(seat, params.rows) && was_finite;
    let row_exponents = substitute_back(seat);

    let status = select(STATUS_NOT_FINITE, select(STATUS_OK, STATUS_SINGULAR, is_singular), is_sound);
    if exists && seat.part == 0u && seat.group == 0u { statuses[at(params.statuses, member, 0u, 0u)] = status; }
    @unroll for (var j = COLS; j < WIDTH; j++) {
        @unroll for (var i = 0u; i < ROWS; i++) {
            tile[j][i] = choose(shifted_far(tile[j][i], exponents[j] - row_exponents[i]), nan(), status != STATUS_OK);
        }
    }
    store(workgroup_id.x * TEAMS, thread, params.sides);
}
