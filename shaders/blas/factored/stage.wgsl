// Workgroup memory for one matrix of STAGE_ROWS x STAGE_COLS from each of TEAMS teams. The threads of a small team touch
// only short runs of a column, so whole members go through here, in the order in which they lie in memory.
//
// STAGE_SIDE threads of a team are neighbours in a column. `Params` has `count`.

const STAGE_AREA = STAGE_ROWS * STAGE_COLS;
const STAGE_ROUNDS = TEAMS * STAGE_AREA / THREADS;
// Odd multiples spread a subgroup over all banks.
const STAGE_PITCH = (STAGE_ROWS / STAGE_SIDE / 2u * 2u + 1u) * STAGE_SIDE;
const STAGE_STRIDE = (STAGE_PITCH * STAGE_COLS / TEAM / 2u * 2u + 1u) * TEAM;

var<workgroup> stage: array<Scalar, TEAMS * STAGE_STRIDE>;

struct Staged { team: u32, row: u32, col: u32 }

fn stage_slot(team: u32, row: u32, col: u32) -> u32 { return team * STAGE_STRIDE + col * STAGE_PITCH + row; }

// Entry round * THREADS + thread. The two terms are divided apart, since one is a constant and the other always the same.
fn staged(round: u32, thread: u32) -> Staged {
    let first = round * THREADS;
    var place = Staged(
        first / STAGE_AREA + thread / STAGE_AREA,
        first % STAGE_ROWS + thread % STAGE_ROWS,
        first / STAGE_ROWS % STAGE_COLS + thread / STAGE_ROWS % STAGE_COLS,
    );
    @if (THREADS % STAGE_ROWS != 0u || THREADS % STAGE_COLS != 0u) {
        place.col += u32(place.row >= STAGE_ROWS);
        place.row -= select(0u, STAGE_ROWS, place.row >= STAGE_ROWS);
        place.team += u32(place.col >= STAGE_COLS);
        place.col -= select(0u, STAGE_COLS, place.col >= STAGE_COLS);
    }
    return place;
}
