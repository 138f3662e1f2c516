// The running sums of a thread's lanes of one slice. The kernel defines `entry_of_x`, which with one vector must give
// zero for padding. MARKS says whether popular columns are marked. Only a kernel that READS_COPIES of their entries is
// asked for them by their marks.

@include("sparse/slice")
@include("sparse/output")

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
    @if (DIAGONAL) { block: u32, first_col: u32, }
    @if (READS_COPIES) { first_copy: u32, groups: u32, }
}

@group(0) @binding(3) var<storage, read_write> partials: array<Scalar>;
@group(0) @binding(4) var<storage, read> x: array<Scalar>;

var<private> sums: array<array<Scalar, OWN_LANES>, VECTORS>;

alias Burst = array<Stored, BURST>;

// Steps past the end stand for the last one, which needs no branch.
fn clamped(slice: Slice, step: u32) -> u32 { return min(step, slice.steps - 1u); }

fn load_burst(slice: Slice, member: u32, first_step: u32) -> Burst {
    var burst: Burst;
    @unroll for (var i = 0u; i < BURST; i++) { burst[i] = load_step(slice, member, clamped(slice, first_step + i)); }
    return burst;
}

fn accumulate(slice: Slice, member: u32, first_step: u32, burst: Burst) {
    var cols: array<Columns, BURST>;
    @unroll for (var i = 0u; i < BURST; i++) {
        cols[i] = columns_of(slice, member, clamped(slice, first_step + i), burst[i]);
        @unroll for (var own = 0u; own < OWN_LANES; own++) {
            @if (MARKS && !READS_COPIES) { cols[i][own] = unmarked(cols[i][own]); }
            // Scattered reads of x are too dear to repeat for a step past the end.
            @if (MARKS && i > 0u) { cols[i][own] = select(cols[i][own], PADDING, first_step + i >= slice.steps); }
        }
    }
    @unroll for (var vector = 0u; vector < VECTORS; vector++) {
        @if (!DIAGONAL) {
            var factors: array<Entries, BURST>;
            @unroll for (var i = 0u; i < BURST; i++) {
                @unroll for (var own = 0u; own < OWN_LANES; own++) { factors[i][own] = entry_of_x(cols[i][own], vector); }
            }
        }
        @unroll for (var i = 0u; i < BURST; i++) {
            @unroll for (var own = 0u; own < OWN_LANES; own++) {
                let sum = sums[vector][own];
                @if (DIAGONAL) {
                    let row = row_of(slice, lane_of(member, own) >> slice.team_shift);
                    let col = row - row % params.block + params.first_col + vector;
                    let next = choose(sum, add(sum, burst[i].entries[own]), cols[i][own] == col);
                } @else {
                    let next = mul_add(burst[i].entries[own], factors[i][own], sum);
                }
                let counts = (i == 0u || first_step + i < slice.steps) && (VECTORS == 1u || cols[i][own] != PADDING);
                sums[vector][own] = choose(sum, next, counts);
            }
        }
    }
}

fn add_up(slice: Slice, member: u32) {
    if slice.steps > 0u {
        // The next steps load while these gather from x. Within one pass, compilers would put those loads last.
        var next = load_burst(slice, member, 0u);
        for (var step = 0u; step < slice.steps; step += BURST) {
            let burst = next;
            next = load_burst(slice, member, step + BURST);
            accumulate(slice, member, step, burst);
        }
    }
}
