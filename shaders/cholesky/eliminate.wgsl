// Right-looking Cholesky factorization in registers.
//
// A team of SIDE x SIDE threads holds a lower triangle, dealt out cyclically in both directions, TILE rows and columns to
// a thread. Under the triangle each thread may have BELOW more rows, which end up multiplied by the inverse of Lᴴ.

const TEAM = SIDE * SIDE;
const TEAMS = THREADS / TEAM;
const HEIGHT = TILE + BELOW;
const PACKS = (HEIGHT + PACK - 1u) / PACK;

// tile[c][i] is the entry in row i * SIDE + part and column c * SIDE + group. Those above the diagonal are scratch, and so
// are those past the order.
var<private> tile: array<array<Scalar, PACKS * PACK>, TILE>;

// The pivot's column. There are two, so that the next can be written while the last is still being read.
var<workgroup> shared_column: array<Pack, 2u * PACKS * TEAMS * SIDE>;

struct Seat { team: u32, group: u32, part: u32 }

fn seat_of(thread: u32) -> Seat { return Seat(thread / TEAM, thread / SIDE % SIDE, thread % SIDE); }

// Returns the status of the first pivot in this thread's columns that is not positive. Later columns are then of no use.
fn eliminate(seat: Seat, order: u32) -> u32 {
    var pivots: array<Real, TILE>;
    @unroll for (var c = 0u; c < TILE; c++) {
        for (var col = c * SIDE; col < min((c + 1u) * SIDE, order); col++) {
            let owner = col % SIDE;
            var down = tile[c];
            var across = tile[c];
            var pivot = re(tile[c][c]);
            @if (SIDE > 1u) {
                let first = (col % 2u * PACKS * TEAMS + seat.team) * SIDE;
                if seat.group == owner {
                    @unroll for (var p = c / PACK; p < PACKS; p++) {
                        var values: array<Scalar, PACK>;
                        @unroll for (var k = 0u; k < PACK; k++) { values[k] = down[p * PACK + k]; }
                        shared_column[first + p * TEAMS * SIDE + seat.part] = pack(values);
                    }
                }
                workgroupBarrier();
                pivot = re(unpack(shared_column[first + c / PACK * TEAMS * SIDE + owner])[c % PACK]);
                @unroll for (var p = c / PACK; p < PACKS; p++) {
                    let values = unpack(shared_column[first + p * TEAMS * SIDE + seat.part]);
                    @unroll for (var k = 0u; k < PACK; k++) { down[p * PACK + k] = values[k]; }
                    @if (p * PACK < TILE) {
                        let mirrored = unpack(shared_column[first + p * TEAMS * SIDE + seat.group]);
                        @unroll for (var k = 0u; k < PACK; k++) { across[p * PACK + k] = mirrored[k]; }
                    }
                }
            }
            pivots[c] = select(pivots[c], pivot, seat.group == owner);
            // Columns are divided by their roots only in the end, which shortens a step.
            let factor = inverse_root(pivot);
            @unroll for (var j = c; j < TILE; j++) {
                let amount = conj(scale(across[j], factor * factor));
                @unroll for (var i = j; i < HEIGHT; i++) {
                    tile[j][i] = choose(tile[j][i], mul_sub(down[i], amount, tile[j][i]), (j > c) | (seat.group > owner));
                }
            }
        }
    }
    var status = STATUS_OK;
    @unroll for (var c = 0u; c < TILE; c++) {
        let col = c * SIDE + seat.group;
        let is_positive = (high_bits(pivots[c]) >= NORMAL_BITS) & (high_bits(pivots[c]) < INFINITY_BITS);
        status = max(status, select(STATUS_NOT_POSITIVE_DEFINITE - col, STATUS_OK, is_positive | (col >= order)));
        let factor = inverse_root(pivots[c]);
        @unroll for (var i = c; i < HEIGHT; i++) { tile[c][i] = scale(tile[c][i], factor); }
        tile[c][c] = choose(tile[c][c], from_real(root(pivots[c])), seat.part == seat.group);
    }
    return status;
}
