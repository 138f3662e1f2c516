// Householder QR of small matrices in registers, into LAPACK's packed form.
//
// A team of GROUPS x SPLIT threads holds one matrix. Its columns are dealt out to the groups, COLS each, and a group's
// rows to its SPLIT threads, ROWS each, in runs of RUN. For every column, its group makes the reflector and all groups
// apply it.
//
// If it REDUCES a least-squares problem, every group also holds the right-hand side b, and reflects that too. Then the
// reflectors are not stored: `packed` takes R, and `side` takes Qᴴ b, scaled down as `side_words` says.

@include("array/scaling")
@include("qr/scaled_reflector")

struct Params {
    a: View,
    packed: View,
    words: View,
    @if (REDUCES) { b: View, side: View, side_words: View, } @else { tau: View, }
    count: u32,
    rows: u32,
    cols: u32,
}

@if (LOADS_PACKS) { alias Loaded = Pack; } @else { alias Loaded = Scalar; }
@if (RUN > 1u) { alias Stored = Pack; } @else { alias Stored = Scalar; }

@group(0) @binding(0) var<storage, read> a: array<Loaded>;
@group(0) @binding(1) var<storage, read_write> packed: array<Stored>;
// The magnitude bits of each member's largest entry, and its status.
@group(0) @binding(2) var<storage, read_write> words: array<u32>;
@if (REDUCES) {
    @group(0) @binding(3) var<storage, read> b: array<Scalar>;
    @group(0) @binding(4) var<storage, read_write> side: array<Scalar>;
    // The status is that of the whole problem.
    @group(0) @binding(5) var<storage, read_write> side_words: array<u32>;
} @else {
    @group(0) @binding(3) var<storage, read_write> tau: array<Scalar>;
}

const TEAM = GROUPS * SPLIT;
const TEAMS = THREADS / TEAM;
const HELD = COLS + u32(REDUCES);
const PACKS = (ROWS + PACK - 1u) / PACK;

// A team within one subgroup needs neither workgroup memory nor barriers.
@if (SHARES) {
    var<workgroup> largest_entry: array<atomic<u32>, TEAMS>;
    // Two of each, so that the next reflector can be written while the last is still being read.
    var<workgroup> shared_vector: array<Pack, 2u * PACKS * TEAMS * SPLIT>;
    var<workgroup> shared_tau: array<Scalar, 2u * TEAMS>;
}

fn row_of(i: u32, part: u32) -> u32 { return (i / RUN * SPLIT + part) * RUN + i % RUN; }

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup_id: vec3<u32>, invocation: Invocation) {
    let thread = thread_index(invocation);
    let team = thread / TEAM;
    let group = thread / SPLIT % GROUPS;
    let part = thread % SPLIT;
    let member = workgroup_id.x * TEAMS + team;
    let rows = select(0u, params.rows, member < params.count);
    let steps = min(params.rows, params.cols);

    var tile: array<array<Scalar, ROWS>, HELD>;
    @unroll for (var c = 0u; c < COLS; c++) {
        let first = at(params.a, member, part * RUN, c * GROUPS + group);
        let height = select(0u, rows, c * GROUPS + group < params.cols);
        @unroll for (var i = 0u; i < ROWS; i += select(1u, RUN, LOADS_PACKS)) {
            if row_of(i, part) < height {
                @if (LOADS_PACKS) {
                    let entries = unpack(a[first / RUN + i / RUN * SPLIT]);
                    @unroll for (var j = 0u; j < RUN; j++) { tile[c][i + j] = entries[j]; }
                } @else {
                    tile[c][i] = a[first + row_of(i, 0u) * params.a.row];
                }
            }
        }
    }
    @if (REDUCES) {
        @unroll for (var i = 0u; i < ROWS; i++) {
            if row_of(i, part) < rows { tile[COLS][i] = b[at(params.b, member, row_of(i, part), 0u)]; }
        }
    }
    var exponents: array<i32, HELD>;
    var largest = 0u;
    var side_bits = 0u;
    @unroll for (var c = 0u; c < HELD; c++) {
        var bits = 0u;
        @unroll for (var i = 0u; i < ROWS; i++) { bits = max(bits, magnitude_bits(tile[c][i])); }
        bits = lanes_max_bits(bits, SPLIT);
        @if (c < COLS) { largest = max(largest, bits); } @else { side_bits = bits; }
        exponents[c] = exponent_of(bits);
        let factor = power_of_two(-exponents[c]);
        @unroll for (var i = 0u; i < ROWS; i++) { tile[c][i] = opaque_scalar(scale(tile[c][i], factor)); }
    }
    @if (SHARES) {
        if thread % TEAM == 0u { atomicStore(&largest_entry[team], 0u); }
        workgroupBarrier();
        if part == 0u { atomicMax(&largest_entry[team], largest); }
    } @else {
        largest = lanes_max_bits(largest, TEAM);
    }

    var taus: array<Scalar, COLS>;
    @unroll for (var c = 0u; c < COLS && c * GROUPS < ROWS * SPLIT; c++) {
        // A thread's rows before TOP are finished, and those from BELOW on lie under every diagonal entry of this round.
        const TOP = c * GROUPS / (SPLIT * RUN) * RUN + select(0u, c * GROUPS % RUN, SPLIT == 1u);
        const BELOW = select(((c + 1u) * GROUPS + SPLIT * RUN - 1u) / (SPLIT * RUN) * RUN, (c + 1u) * GROUPS, SPLIT == 1u);
        for (var col = c * GROUPS; col < min((c + 1u) * GROUPS, steps); col++) {
            var v: array<Scalar, ROWS>;
            var factor = ZERO;
            let slot = (col % 2u * PACKS * TEAMS + team) * SPLIT + part;
            let owns = group == col % GROUPS;
            // Shuffles are best kept out of branches, so without sharing every group goes through the motions.
            if owns || !SHARES {
                var alpha = ZERO;
                var squares: array<Real, 2>;
                @unroll for (var i = TOP; i < ROWS; i++) {
                    v[i] = tile[c][i];
                    @if (!SHARES && GROUPS > 1u) { v[i] = lane_read(v[i], col % GROUPS * SPLIT + part, TEAM); }
                    @if (i < BELOW) {
                        alpha = choose(alpha, v[i], row_of(i, part) == col);
                        v[i] = choose(ZERO, v[i], row_of(i, part) > col);
                    }
                    squares[i % 2u] = abs_squared_add(v[i], squares[i % 2u]);
                }
                @if (SPLIT > 1u) { alpha = lane_read(alpha, col / RUN % SPLIT, SPLIT); }
                let reflector = reflector_or_identity(alpha, lanes_sum_real(squares[0] + squares[1], SPLIT));
                taus[c] = choose(taus[c], reflector.tau, owns);
                factor = conj(reflector.tau);
                @unroll for (var i = TOP; i < ROWS; i++) {
                    v[i] = mul(v[i], reflector.factor);
                    @if (i < BELOW) {
                        let row = row_of(i, part);
                        tile[c][i] = choose(tile[c][i], choose(v[i], from_real(reflector.beta), row == col), owns & (row >= col));
                        v[i] = choose(v[i], ONE, row == col);
                    } @else {
                        tile[c][i] = choose(tile[c][i], v[i], owns);
                    }
                }
                @if (SHARES) {
                    @unroll for (var p = TOP / PACK; p < PACKS; p++) {
                        var entries: array<Scalar, PACK>;
                        @unroll for (var i = 0u; i < PACK && p * PACK + i < ROWS; i++) { entries[i] = v[p * PACK + i]; }
                        shared_vector[slot + p * TEAMS * SPLIT] = pack(entries);
                    }
                    if part == 0u { shared_tau[col % 2u * TEAMS + team] = factor; }
                }
            }
            @if (SHARES) {
                workgroupBarrier();
                factor = shared_tau[col % 2u * TEAMS + team];
                @unroll for (var p = TOP / PACK; p < PACKS; p++) {
                    let entries = unpack(shared_vector[slot + p * TEAMS * SPLIT]);
                    @unroll for (var i = 0u; i < PACK && p * PACK + i < ROWS; i++) { v[p * PACK + i] = entries[i]; }
                }
            }
            @unroll for (var other = c + u32(GROUPS == 1u); other < HELD; other++) {
                var product = ZERO;
                @unroll for (var i = TOP; i < ROWS; i++) { product = conj_mul_add(v[i], tile[other][i], product); }
                let amount = choose(ZERO, mul(factor, lanes_sum(product, SPLIT)), (other > c) | (group > col % GROUPS));
                @unroll for (var i = TOP; i < ROWS; i++) { tile[other][i] = mul_sub(v[i], amount, tile[other][i]); }
            }
        }
    }

    @if (SHARES) {
        workgroupBarrier();
        largest = atomicLoad(&largest_entry[team]);
    }
    if rows == 0u { return; }
    let failed = largest >= INFINITY_BITS;
    if thread % TEAM == 0u {
        words[at(params.words, member, MAGNITUDE_WORD, 0u)] = largest & INFINITY_BITS;
        words[at(params.words, member, STATUS_WORD, 0u)] = select(STATUS_OK, STATUS_NOT_FINITE, failed);
    }
    @if (REDUCES) {
        let either_failed = max(largest, side_bits) >= INFINITY_BITS;
        if thread % TEAM == 0u {
            side_words[at(params.side_words, member, MAGNITUDE_WORD, 0u)] = side_bits & INFINITY_BITS;
            side_words[at(params.side_words, member, STATUS_WORD, 0u)] = select(STATUS_OK, STATUS_NOT_FINITE, either_failed);
        }
        @unroll for (var i = 0u; i < ROWS; i++) {
            if group == 0u && row_of(i, part) < rows {
                side[at(params.side, member, row_of(i, part), 0u)] = choose(tile[COLS][i], ZERO, either_failed);
            }
        }
    }
    @unroll for (var c = 0u; c < COLS; c++) {
        let col = c * GROUPS + group;
        @if (!REDUCES) {
            if col < steps && part == 0u { tau[at(params.tau, member, col, 0u)] = choose(taus[c], ZERO, failed); }
        }
        // From the column's scale to the matrix's. The least exponent gives 0.
        let rescale = power_of_two(max(exponents[c] - exponent_of(largest), -i32(EXPONENT_BIAS)));
        let first = at(params.packed, member, part * RUN, col);
        let height = select(0u, select(rows, steps, REDUCES), col < params.cols);
        @unroll for (var i = 0u; i < ROWS; i += RUN) {
            var entries: array<Scalar, RUN>;
            @unroll for (var j = 0u; j < RUN; j++) {
                let below = choose(tile[c][i + j], ZERO, REDUCES);
                let entry = choose(below, scale(tile[c][i + j], rescale), row_of(i + j, part) <= col);
                entries[j] = choose(entry, ZERO, failed);
            }
            if row_of(i, part) < height {
                @if (RUN > 1u) {
                    packed[first / RUN + i / RUN * SPLIT] = pack(entries);
                } @else {
                    packed[first + i * SPLIT * params.packed.row] = entries[0];
                }
            }
        }
    }
}
