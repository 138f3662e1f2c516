// Gaussian elimination with partial pivoting, in registers.
//
// A team of GROUPS x SPLIT threads holds one matrix. Its columns are dealt out cyclically to the groups, COLS each, and
// its rows to the SPLIT threads of a group, ROWS each. Each thread may have EXTRA more columns, which are only carried
// along. No row moves: each knows the position that LAPACK's interchanges would have given it.
//
// The including shader defines `on_pivot`, which every thread calls in every step.

@include("lu/moves")
@include("lu/pivot")

const TEAM = GROUPS * SPLIT;
const TEAMS = THREADS / TEAM;
const WIDTH = COLS + EXTRA;
// The threads of a group that can exchange by shuffles, and how many such runs it has.
const SEGMENT = min(SPLIT, LANES);
const SEGMENTS = SPLIT / SEGMENT;
// With one barrier a step, the next column is written while the last is still being read.
const COPIES = select(1u, 2u, SEGMENTS == 1u && GROUPS > 1u);

// tile[c][i] is the entry in row i * SPLIT + part and column c * GROUPS + group. Rows that do not exist hold zeros.
var<private> tile: array<array<Scalar, ROWS>, WIDTH>;
var<private> positions: array<u32, ROWS>;
// For each row's first position, that from which its pivot came.
var<private> interchanges: array<u32, ROWS>;

var<workgroup> shared_keys: array<u32, COPIES * TEAMS * SEGMENTS>;
var<workgroup> shared_column: array<array<Scalar, ROWS>, COPIES * TEAMS * SPLIT>;
var<workgroup> shared_row: array<Scalar, WIDTH * TEAMS * GROUPS>;

struct Seat { team: u32, group: u32, part: u32 }

fn seat_of(thread: u32) -> Seat { return Seat(thread / TEAM, thread / SPLIT % GROUPS, thread % SPLIT); }
fn row_slot(seat: Seat, c: u32, group: u32) -> u32 { return (c * TEAMS + seat.team) * GROUPS + group; }

// The leading bits of an entry's size, and then its position: the largest key names the pivot, the first among equals.
// POSITIONS is a power of two. Where bits can be spared, the last ones tell which thread has the row.
const HOLDERS = select(1u, SPLIT, POSITIONS * SPLIT <= 1024u);

fn pivot_key(entry: Scalar, position: u32, part: u32) -> u32 {
    return ((size_bits(entry) << 1u) & ~(POSITIONS * HOLDERS - 1u)) | ((POSITIONS - 1u - position) * HOLDERS + part % HOLDERS);
}

// The largest key in this thread's segment of a column.
fn best_key(seat: Seat, down: array<Scalar, ROWS>, col: u32) -> u32 {
    var key = 0u;
    @unroll for (var i = 0u; i < ROWS; i++) { key = max(key, select(0u, pivot_key(down[i], positions[i], seat.part), positions[i] >= col)); }
    return lanes_max_bits(key, SEGMENT);
}

// The entry of a column in the row at `position`, which the thread `holder` of this group has.
fn shuffled(down: array<Scalar, ROWS>, position: u32, holder: u32) -> Scalar {
    var entry = down[0];
    @unroll for (var i = 1u; i < ROWS; i++) { entry = choose(entry, down[i], positions[i] == position); }
    return lane_read(entry, holder, SEGMENT);
}

// Returns whether all pivots are finite. In a square matrix they are unless an entry was not, or has overflowed.
fn eliminate(seat: Seat, steps: u32) -> bool {
    var largest_pivot = 0u;
    @unroll for (var i = 0u; i < ROWS; i++) { positions[i] = i * SPLIT + seat.part; }
    @unroll for (var c = 0u; c < COLS && c * GROUPS < ROWS * SPLIT; c++) {
        for (var col = c * GROUPS; col < min((c + 1u) * GROUPS, steps); col++) {
            let owner = col % GROUPS;
            let owns = seat.group == owner;
            var down = tile[c];
            var key = 0u;
            @if (TEAM == SEGMENT) {
                key = best_key(seat, down, col);
            } @else {
                let copy = col % COPIES * TEAMS + seat.team;
                if owns {
                    shared_column[copy * SPLIT + seat.part] = down;
                    key = best_key(seat, down, col);
                    if seat.part % SEGMENT == 0u { shared_keys[copy * SEGMENTS + seat.part / SEGMENT] = key; }
                }
                workgroupBarrier();
                @unroll for (var s = 0u; s < SEGMENTS; s++) { key = max(key, shared_keys[copy * SEGMENTS + s]); }
                down = shared_column[copy * SPLIT + seat.part];
            }

            let chosen = ~key / HOLDERS % POSITIONS;
            var across: array<Scalar, WIDTH>;
            var pivot: Scalar;
            @if (SEGMENTS == 1u) {
                var holder = key % HOLDERS;
                @if (HOLDERS < SPLIT) {
                    @unroll for (var i = 0u; i < ROWS; i++) { holder = select(holder, seat.part, positions[i] == chosen); }
                    holder = lanes_max_bits(holder, SEGMENT);
                }
                pivot = shuffled(down, chosen, holder);
                @unroll for (var j = c + 1u - min(GROUPS - 1u, 1u); j < WIDTH; j++) { across[j] = shuffled(tile[j], chosen, holder); }
            } @else {
                @unroll for (var i = 0u; i < ROWS; i++) {
                    if positions[i] == chosen {
                        @unroll for (var j = c; j < WIDTH; j++) { shared_row[row_slot(seat, j, seat.group)] = tile[j][i]; }
                    }
                }
                workgroupBarrier();
                pivot = shared_row[row_slot(seat, c, owner)];
                @unroll for (var j = c; j < WIDTH; j++) { across[j] = shared_row[row_slot(seat, j, seat.group)]; }
            }
            on_pivot(pivot, chosen != col);
            largest_pivot = max(largest_pivot, magnitude_bits(pivot));

            let factor = reciprocal_or_zero(pivot);
            across[c] = choose(ZERO, across[c], seat.group > owner);
            @unroll for (var i = 0u; i < ROWS; i++) {
                @if (i * SPLIT < (c + 1u) * GROUPS && (i + 1u) * SPLIT > c * GROUPS) {
                    interchanges[i] = select(interchanges[i], chosen, i * SPLIT + seat.part == col);
                }
                positions[i] = interchanged(positions[i], col, chosen);
                let multiplier = choose(ZERO, mul(down[i], factor), positions[i] > col);
                @unroll for (var j = c + 1u - min(GROUPS - 1u, 1u); j < WIDTH; j++) { tile[j][i] = mul_sub(multiplier, across[j], tile[j][i]); }
                tile[c][i] = choose(tile[c][i], multiplier, owns & (positions[i] > col));
            }
            @if (GROUPS == 1u) { break; }
        }
    }
    return largest_pivot < INFINITY_BITS;
}
