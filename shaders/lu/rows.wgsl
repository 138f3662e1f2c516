// Gaussian elimination with partial pivoting in a panel of `params.cols` columns, at most PANEL, that a workgroup holds
// in registers. Each thread has ROWS whole rows that may become pivots, and RIDERS more that are only eliminated in.
// No row moves: each knows the position that LAPACK's interchanges would have given it.
//
// The including shader defines `on_step`, which every thread calls in every step, for its last row.

@include("lu/moves")
@include("lu/pivot")

const HELD = ROWS + RIDERS;
const TURN = 4u;
const PACKS = PANEL / PACK;
const SEGMENTS = THREADS / LANES;
// Where there are few segments, each offers its best row before the pivot is known, which saves a barrier.
const OFFERS = SEGMENTS <= 16u;
const SLOTS = select(1u, 2u * SEGMENTS, OFFERS);
// The position of a row that does not exist.
const NOWHERE = 0xffffffffu;
// The low bits of a key name the row. ROWS and THREADS are powers of two.
const NAMES = ROWS * THREADS - 1u;

var<private> tile: array<array<Scalar, PANEL>, HELD>;
var<private> positions: array<u32, HELD>;

var<workgroup> offered_rows: array<Pack, SLOTS * PACKS>;
var<workgroup> offered_positions: array<u32, SLOTS>;
@if (OFFERS) { var<workgroup> offered_keys: array<array<u32, SEGMENTS>, 2>; } @else { var<workgroup> best_keys: array<atomic<u32>, PANEL>; }

// Rows that are left come before all others, then larger entries, and then earlier rows. No two keys are equal.
fn key_of(entry: Scalar, is_left: bool, name: u32) -> u32 {
    return select(0u, (size_bits(entry) | 0x80000000u) & ~NAMES, is_left) | (NAMES - name);
}

// Where entry `col` of a row is. Past the last column it stays there, so that loads and stores need no branch.
fn along(view: View, first: u32, col: u32) -> u32 { return first + min(col, params.cols - 1u) * view.col; }

// The loop over TURN columns is a real one, which keeps the code short. Each step rotates their registers by one.
fn eliminate(thread: u32) {
    @unroll for (var i = 0u; i < HELD; i++) {
        @unroll for (var c = 0u; c < PANEL; c++) { tile[i][c] = choose(ZERO, tile[i][c], (positions[i] != NOWHERE) & (c < params.cols)); }
    }
    @if (!OFFERS) {
        if thread < PANEL { atomicStore(&best_keys[thread], 0u); }
        workgroupBarrier();
    }
    @unroll for (var first = 0u; first < PANEL; first += TURN) {
        for (var col = first; col < select(first, first + TURN, first < params.cols); col++) {
            var keys: array<u32, ROWS>;
            var best = 0u;
            @unroll for (var i = 0u; i < ROWS; i++) {
                keys[i] = key_of(tile[i][first], positions[i] >= col, i * THREADS + thread);
                best = max(best, keys[i]);
            }
            best = lanes_max_bits(best, LANES);
            var slot = 0u;
            @if (OFFERS) {
                slot = col % 2u * SEGMENTS + thread / LANES;
                if thread % LANES == 0u { offered_keys[col % 2u][thread / LANES] = best; }
            } @else {
                if thread % LANES == 0u { atomicMax(&best_keys[col], best); }
                workgroupBarrier();
                best = atomicLoad(&best_keys[col]);
            }
            @unroll for (var i = 0u; i < ROWS; i++) {
                if keys[i] == best {
                    offered_positions[slot] = positions[i];
                    @unroll for (var p = first / PACK; p < PACKS; p++) {
                        var values: array<Scalar, PACK>;
                        @unroll for (var k = 0u; k < PACK; k++) { values[k] = tile[i][p * PACK + k]; }
                        offered_rows[slot * PACKS + p] = pack(values);
                    }
                }
            }
            workgroupBarrier();
            @if (OFFERS) {
                let offered = offered_keys[col % 2u];
                best = 0u;
                @unroll for (var s = 0u; s < SEGMENTS; s++) { best = max(best, offered[s]); }
                slot = col % 2u * SEGMENTS + ~best % THREADS / LANES;
            }
            var across: array<Scalar, PANEL>;
            @unroll for (var p = first / PACK; p < PACKS; p++) {
                let values = unpack(offered_rows[slot * PACKS + p]);
                @unroll for (var k = 0u; k < PACK; k++) { across[p * PACK + k] = values[k]; }
            }
            let chosen = select(col, offered_positions[slot], col < params.cols);
            let factor = reciprocal_or_zero(across[first]);
            // The multipliers of this turn have come round to its end, and stay as they are.
            @unroll for (var j = 1u; j < TURN; j++) { across[first + j] = choose(ZERO, across[first + j], col + j < first + TURN); }
            @unroll for (var i = 0u; i < HELD; i++) {
                positions[i] = interchanged(positions[i], col, chosen);
                let entry = tile[i][first];
                let multiplier = choose(ZERO, mul(entry, factor), positions[i] > col);
                @if (i == HELD - 1u) { on_step(col, chosen, choose(ZERO, entry, positions[i] > col), across[first], multiplier); }
                @unroll for (var j = first + 1u; j < PANEL; j++) {
                    tile[i][j - u32(j < first + TURN)] = mul_sub(multiplier, across[j], tile[i][j]);
                }
                tile[i][first + TURN - 1u] = choose(entry, multiplier, positions[i] > col);
            }
        }
    }
}
