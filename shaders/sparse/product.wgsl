// Multiplies slices by up to VECTORS vectors; or if DIAGONAL, adds up each row's entries on the diagonal.
// `src/sparse/slice.rs` describes the format. TEAMS says whether any slice has several lanes to a row.

struct Params {
    x: View,
    y: View,
    partials: View,
    alpha: Coefficient,
    beta: Coefficient,
    // These three start their buffers, so their offsets are 0.
    headers: u32,
    words: u32,
    values: u32,
    slices: u32,
    rows: u32,
    vectors: u32,
}

@group(0) @binding(3) var<storage, read_write> partials: array<Scalar>;
@group(0) @binding(4) var<storage, read> x: array<Scalar>;
@group(0) @binding(5) var<storage, read> headers: array<vec4<u32>>;
@group(0) @binding(6) var<storage, read> words: array<u32>;
@group(0) @binding(7) var<storage, read> values: array<Scalar>;

const SLICE_LANES = 32u;
const PADDING = 0xffffffffu;
const NARROW_PADDING = 0xffffu;

struct Slice {
    first_slot: u32,
    first_word: u32,
    // The first row if they are not listed, or a piece's partial sum.
    destination: u32,
    steps: u32,
    team_shift: u32,
    rows: u32,
    narrow: bool,
    lists_rows: bool,
    is_piece: bool,
}

// Threads past the last slice get an empty one.
fn read_slice(index: u32) -> Slice {
    var header = vec4(0u);
    if index < params.slices { header = headers[index]; }
    let flags = header.w >> 25u;
    let rows = (header.w >> 19u) & 63u;
    return Slice(header.x, header.y, header.z, header.w & 0xffffu, (header.w >> 16u) & 7u, rows, (flags & 1u) != 0u, (flags & 2u) != 0u, (flags & 4u) != 0u);
}

fn whole_sectors(word_count: u32) -> u32 { return (word_count + 7u) & ~7u; }

var<private> sums: array<Scalar, VECTORS>;

// Takes BURST steps at a time, and starts all their loads before it needs any.
fn accumulate(slice: Slice, lane: u32, row: u32) {
    let bases = slice.first_word + select(0u, whole_sectors(slice.rows), slice.lists_rows);
    let offsets = bases + whole_sectors(slice.steps) + lane / 2u;
    for (var first = 0u; first < slice.steps; first += BURST) {
        var cols: array<u32, BURST>;
        var entries: array<Scalar, BURST>;
        // Steps past the end load the last one again, since loads without branches overlap.
        var steps: array<u32, BURST>;
        @unroll for (var i = 0u; i < BURST; i++) {
            steps[i] = min(first + i, slice.steps - 1u);
            entries[i] = values[slice.first_slot + lane + steps[i] * SLICE_LANES];
        }
        if slice.narrow {
            @unroll for (var i = 0u; i < BURST; i++) {
                let offset = (words[offsets + steps[i] * (SLICE_LANES / 2u)] >> (lane % 2u * 16u)) & 0xffffu;
                cols[i] = select(words[bases + steps[i]] + offset, PADDING, offset == NARROW_PADDING);
            }
        } else {
            @unroll for (var i = 0u; i < BURST; i++) { cols[i] = words[bases + lane + steps[i] * SLICE_LANES]; }
        }
        @if (DIAGONAL) {
            @unroll for (var i = 0u; i < BURST; i++) {
                if first + i < slice.steps && cols[i] == row { sums[0] = add(sums[0], entries[i]); }
            }
        } @else {
            @unroll for (var vector = 0u; vector < VECTORS; vector++) {
                let column_of_x = at(params.x, 0u, 0u, min(vector, params.vectors - 1u));
                var factors: array<Scalar, BURST>;
                @unroll for (var i = 0u; i < BURST; i++) {
                    factors[i] = ZERO;
                    if first + i < slice.steps && cols[i] != PADDING { factors[i] = x[column_of_x + cols[i] * params.x.row]; }
                }
                @unroll for (var i = 0u; i < BURST; i++) {
                    sums[vector] = mul_add(choose(ZERO, entries[i], first + i < slice.steps), factors[i], sums[vector]);
                }
            }
        }
    }
}

@if (TEAMS) {
    const RUN = min(LANES, SLICE_LANES);
    @if (RUN < SLICE_LANES) { var<workgroup> run_sums: array<Scalar, THREADS / RUN>; }

    // The sum over a team, in its first thread. All threads call this, whatever their teams.
    fn team_sum(own: Scalar, team: u32, thread: u32) -> Scalar {
        var sum = own;
        @unroll for (var mask = 1u; mask < RUN; mask *= 2u) { sum = add(sum, choose(ZERO, lane_xor(sum, mask), mask < team)); }
        @if (RUN < SLICE_LANES) {
            workgroupBarrier();
            if thread % RUN == 0u { run_sums[thread / RUN] = sum; }
            workgroupBarrier();
            if thread % team == 0u {
                for (var run = 1u; run < team / RUN; run++) { sum = add(sum, run_sums[thread / RUN + run]); }
            }
        }
        return sum;
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    let thread = thread_index(invocation);
    let slice = read_slice(flat_group(group) * (THREADS / SLICE_LANES) + thread / SLICE_LANES);
    let lane = thread % SLICE_LANES;
    let nth_row = lane >> slice.team_shift;
    var row = slice.destination + nth_row;
    if slice.lists_rows && nth_row < slice.rows { row = words[slice.first_word + nth_row]; }

    @unroll for (var vector = 0u; vector < VECTORS; vector++) { sums[vector] = ZERO; }
    accumulate(slice, lane, row);

    let writes = nth_row < slice.rows && lane == nth_row << slice.team_shift;
    @unroll for (var vector = 0u; vector < VECTORS; vector++) {
        @if (TEAMS) { sums[vector] = team_sum(sums[vector], 1u << slice.team_shift, thread); }
        if writes && vector < params.vectors {
            if slice.is_piece {
                partials[at(params.partials, 0u, slice.destination, vector)] = sums[vector];
            } else {
                write_sum(row, vector, sums[vector]);
            }
        }
    }
}
