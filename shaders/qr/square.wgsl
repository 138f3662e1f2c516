// Matrices of at most WIDTH × WIDTH, spread over a workgroup of 8 teams of 32 threads. A thread holds `Cells`: of the
// row numbered like its lane, every eighth column from the one numbered like its team. One further matrix lies in `tile`.

const TEAM = 32u;
const TEAMS = 8u;
const SLOTS = WIDTH / TEAMS;

alias Cells = array<Scalar, SLOTS>;

// By column, then row. The extra row spreads a row over all banks.
var<workgroup> tile: array<array<Scalar, WIDTH + 1u>, WIDTH>;
// The reciprocals of the diagonal of `tile`, for `solve_upper`.
var<workgroup> reciprocals: array<Scalar, WIDTH>;

var<private> lane: u32;
var<private> team: u32;

fn join_team(thread: u32) {
    lane = thread % TEAM;
    team = thread / TEAM;
}

fn column_of(slot: u32) -> u32 { return slot * TEAMS + team; }

// What thread `row` of this team holds. Calls in a row must alternate between odd and even rows, or a barrier part them.
@if (LANES >= TEAM) {
    fn from_row(cells: Cells, row: u32) -> Cells {
        var values: Cells;
        @unroll for (var slot = 0u; slot < SLOTS; slot++) { values[slot] = lane_read(cells[slot], row, TEAM); }
        return values;
    }
} @else {
    var<workgroup> handed_rows: array<array<Cells, TEAMS>, 2>;

    fn from_row(cells: Cells, row: u32) -> Cells {
        if lane == row { handed_rows[row % 2u][team] = cells; }
        workgroupBarrier();
        return handed_rows[row % 2u][team];
    }
}

fn identity() -> Cells {
    var cells: Cells;
    @unroll for (var slot = 0u; slot < SLOTS; slot++) { cells[slot] = choose(ZERO, ONE, lane == column_of(slot)); }
    return cells;
}

fn set_tile(cells: Cells) {
    workgroupBarrier();
    if lane < WIDTH {
        @unroll for (var slot = 0u; slot < SLOTS; slot++) { tile[column_of(slot)][lane] = cells[slot]; }
    }
    workgroupBarrier();
}

fn adjoint_of_tile() -> Cells {
    var cells: Cells;
    @unroll for (var slot = 0u; slot < SLOTS; slot++) { cells[slot] = conj(tile[lane % WIDTH][column_of(slot)]); }
    return cells;
}

// Solves with what the tile holds above its diagonal, and `reciprocals`. Rows from `size` on become 0.
fn solve_upper(right: Cells, size: u32) -> Cells {
    var cells = right;
    for (var end = size; end > 0u; end--) {
        let inner = end - 1u;
        let row = from_row(cells, inner);
        let weight = choose(ZERO, mul(tile[inner][lane % WIDTH], reciprocals[inner]), lane < inner);
        @unroll for (var slot = 0u; slot < SLOTS; slot++) { cells[slot] = mul_sub(weight, row[slot], cells[slot]); }
    }
    @unroll for (var slot = 0u; slot < SLOTS; slot++) {
        cells[slot] = choose(ZERO, mul(cells[slot], reciprocals[lane % WIDTH]), lane < size);
    }
    return cells;
}
