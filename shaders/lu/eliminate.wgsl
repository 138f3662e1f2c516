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
const PACKS = (WIDTH + PACK - 1u) / PACK;
// The group with the step's column then chooses the pivot alone, and the positions pass from one such group to the next.
const OWNER_CHOOSES = SEGMENTS == 1u && GROUPS > 1u;

alias Column = array<Scalar, ROWS>;

// tile[c][i] is the entry in row i * SPLIT + part and column c * GROUPS + group. Rows that do not exist hold zeros.
var<private> tile: array<Column, WIDTH>;
var<private> positions: array<u32, ROWS>;
// For each row's first position, that from which its pivot came.
var<private> interchanges: array<u32, ROWS>;

var<workgroup> shared_keys: array<u32, TEAMS * SEGMENTS>;
var<workgroup> shared_choices: array<Choice, TEAMS>;
var<workgroup> shared_positions: array<u32, ROWS * TEAMS * SPLIT>;
var<workgroup> shared_column: array<Scalar, ROWS * TEAMS * SPLIT>;
var<workgroup> shared_row: array<Pack, PACKS * TEAMS * GROUPS>;

struct Seat { team: u32, group: u32, part: u32 }
// The pivot, and its row as it was loaded and as the interchanges have it.
struct Choice { pivot: Scalar, row: u32, position: u32 }

fn seat_of(thread: u32) -> Seat { return Seat(thread / TEAM, thread / SPLIT % GROUPS, thread % SPLIT); }
fn row_slot(seat: Seat, c: u32, group: u32) -> u32 { return (c * TEAMS + seat.team) * GROUPS + group; }
fn column_slot(seat: Seat, i: u32) -> u32 { return (i * TEAMS + seat.team) * SPLIT + seat.part; }

fn share_column(seat: Seat, down: Column) {
    @unroll for (var i = 0u; i < ROWS; i++) { shared_column[column_slot(seat, i)] = down[i]; }
}

fn column_shared(seat: Seat) -> Column {
    var down: Column;
    @unroll for (var i = 0u; i < ROWS; i++) { down[i] = shared_column[column_slot(seat, i)]; }
    return down;
}

fn hand_positions_on(seat: Seat) {
    @unroll for (var i = 0u; i < ROWS; i++) { shared_positions[column_slot(seat, i)] = positions[i]; }
}

fn take_positions(seat: Seat) {
    @unroll for (var i = 0u; i < ROWS; i++) { positions[i] = shared_positions[column_slot(seat, i)]; }
}

// The leading bits of an entry's size, and then its position: the largest key names the pivot, the first among equals.
// POSITIONS is a power of two. Where bits can be spared, the last ones tell which thread has the row.
const HOLDERS = select(1u, SPLIT, POSITIONS * SPLIT <= 1024u);

fn pivot_key(entry: Scalar, position: u32, part: u32) -> u32 {
    return ((size_bits(entry) << 1u) & ~(POSITIONS * HOLDERS - 1u)) | ((POSITIONS - 1u - position) * HOLDERS + part % HOLDERS);
}

fn position_in(key: u32) -> u32 { return ~key / HOLDERS % POSITIONS; }

// The largest key in this thread's segment of a column.
fn best_key(seat: Seat, down: Column, col: u32) -> u32 {
    var key = 0u;
    @unroll for (var i = 0u; i < ROWS; i++) {
        let own = select(0u, pivot_key(down[i], positions[i], seat.part), positions[i] >= col);
        key = select(max(key, own), own, i == 0u);
    }
    return lanes_max_bits(key, SEGMENT);
}

// The entry of a column in the row at `position`, which the thread `holder` of this group has.
fn shuffled(down: Column, position: u32, holder: u32) -> Scalar {
    var entry = down[0];
    @unroll for (var i = 1u; i < ROWS; i++) { entry = choose(entry, down[i], positions[i] == position); }
    return lane_read(entry, holder, SEGMENT);
}

// Shares the choice, the positions after it, and the column with zeros in all rows that are done.
fn choose_alone(seat: Seat, down: Column, col: u32) {
    take_positions(seat);
    let chosen = position_in(best_key(seat, down, col));
    var choice = Choice(ZERO, POSITIONS, chosen);
    var under: Column;
    @unroll for (var i = 0u; i < ROWS; i++) {
        choice.pivot = choose(choice.pivot, down[i], positions[i] == chosen);
        choice.row = select(choice.row, i * SPLIT + seat.part, positions[i] == chosen);
        positions[i] = interchanged(positions[i], col, chosen);
        under[i] = choose(ZERO, down[i], positions[i] > col);
    }
    share_column(seat, under);
    hand_positions_on(seat);
    if choice.row != POSITIONS { shared_choices[seat.team] = choice; }
}

// Returns whether all pivots are finite. In a square matrix they are unless an entry was not, or has overflowed.
fn eliminate(seat: Seat, steps: u32) -> bool {
    var largest_pivot = 0u;
    @unroll for (var i = 0u; i < ROWS; i++) { positions[i] = i * SPLIT + seat.part; }
    @if (OWNER_CHOOSES) { if seat.group == 0u { hand_positions_on(seat); } }
    @unroll for (var c = 0u; c < COLS && c * GROUPS < ROWS * SPLIT; c++) {
        for (var col = c * GROUPS; col < select(min((c + 1u) * GROUPS, steps), steps, GROUPS == 1u); col++) {
            let owner = col % GROUPS;
            let owns = seat.group == owner;
            var down = tile[c];
            var across: array<Scalar, PACKS * PACK>;
            @if (TEAM == SEGMENT) {
                let key = best_key(seat, down, col);
                let chosen = position_in(key);
                var holder = key % HOLDERS;
                @if (HOLDERS < SPLIT) {
                    @unroll for (var i = 0u; i < ROWS; i++) { holder = select(holder, seat.part, positions[i] == chosen); }
                    holder = lanes_max_bits(holder, SEGMENT);
                }
                @unroll for (var j = c; j < WIDTH; j++) { across[j] = shuffled(tile[j], chosen, holder); }
                let pivot = across[c];
            } @else {
                @if (OWNER_CHOOSES) {
                    if owns { choose_alone(seat, down, col); }
                    workgroupBarrier();
                    let choice = shared_choices[seat.team];
                    let chosen = choice.position;
                    let pivot = choice.pivot;
                } @else {
                    var key = 0u;
                    if owns {
                        share_column(seat, down);
                        key = best_key(seat, down, col);
                        if seat.part % SEGMENT == 0u { shared_keys[seat.team * SEGMENTS + seat.part / SEGMENT] = key; }
                    }
                    workgroupBarrier();
                    @unroll for (var s = 0u; s < SEGMENTS; s++) { key = max(key, shared_keys[seat.team * SEGMENTS + s]); }
                    let chosen = position_in(key);
                }
                down = column_shared(seat);
                @unroll for (var i = 0u; i < ROWS; i++) {
                    @if (OWNER_CHOOSES) { let holds = choice.row == i * SPLIT + seat.part; } @else { let holds = positions[i] == chosen; }
                    if holds {
                        @unroll for (var p = c / PACK; p < PACKS; p++) {
                            var values: array<Scalar, PACK>;
                            @unroll for (var j = p * PACK; j < min((p + 1u) * PACK, WIDTH); j++) { values[j % PACK] = tile[j][i]; }
                            shared_row[row_slot(seat, p, seat.group)] = pack(values);
                        }
                    }
                }
                workgroupBarrier();
                @if (!OWNER_CHOOSES) { let pivot = unpack(shared_row[row_slot(seat, c / PACK, owner)])[c % PACK]; }
                @unroll for (var p = c / PACK; p < PACKS; p++) {
                    let values = unpack(shared_row[row_slot(seat, p, seat.group)]);
                    @unroll for (var k = 0u; k < PACK; k++) { across[p * PACK + k] = values[k]; }
                }
            }
            on_pivot(pivot, chosen != col);
            largest_pivot = max(largest_pivot, magnitude_bits(pivot));

            let factor = reciprocal_or_zero(pivot);
            across[c] = choose(ZERO, across[c], seat.group > owner);
            @unroll for (var i = 0u; i < ROWS; i++) {
                @if (i * SPLIT < (c + 1u) * GROUPS && (i + 1u) * SPLIT > c * GROUPS) {
                    interchanges[i] = select(interchanges[i], chosen, i * SPLIT + seat.part == col);
                }
                @if (!OWNER_CHOOSES) { positions[i] = interchanged(positions[i], col, chosen); }
                let multiplier = choose(ZERO, mul(down[i], factor), OWNER_CHOOSES | (positions[i] > col));
                @unroll for (var j = c + 1u - min(GROUPS - 1u, 1u); j < WIDTH; j++) { tile[j][i] = mul_sub(multiplier, across[j], tile[j][i]); }
                tile[c][i] = choose(tile[c][i], multiplier, owns & (positions[i] > col));
            }
            @if (GROUPS == 1u) { break; }
        }
    }
    @if (OWNER_CHOOSES) { take_positions(seat); }
    return largest_pivot < INFINITY_BITS;
}
