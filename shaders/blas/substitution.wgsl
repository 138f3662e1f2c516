// Forward substitution with a lower triangle of `params.size` rows, at most THREADS.
//
// A team of `params.team` threads, a power of two and at least AHEAD, has a thread for each row and takes COLUMNS
// right-hand sides. The lanes that hold the next RUN rows finish them by shuffles, and then hand them to the later ones.
//
// The including shader defines `triangle_entry(member, row, col)`, and `over_diagonal(x)` for this thread's row.

const RUN = min(LANES, AHEAD);

alias Sides = array<Scalar, COLUMNS>;

var<workgroup> finished: array<Sides, THREADS>;

// The entries of a row are fetched while the steps before them run. Rows that are done stay near the others in memory.
fn fetch(member: u32, seat: u32, first: u32) -> array<Scalar, AHEAD> {
    var entries: array<Scalar, AHEAD>;
    @unroll for (var i = 0u; i < AHEAD; i++) {
        let col = min(first + i, params.size - 1u);
        entries[i] = triangle_entry(member, clamp(seat, col, params.size - 1u), col);
    }
    return entries;
}

fn unknowns_of(sides: Sides) -> Sides {
    var unknowns: Sides;
    @unroll for (var j = 0u; j < COLUMNS; j++) { unknowns[j] = over_diagonal(sides[j]); }
    return unknowns;
}

// `first_entries` are those that `fetch` gives from column 0.
fn substitute(member: u32, thread: u32, sides: Sides, first_entries: array<Scalar, AHEAD>) -> Sides {
    let seat = thread & (params.team - 1u);
    let segment = (thread / LANES) & ((params.team - 1u) / LANES);
    let width = min(params.team, LANES);
    var x = sides;
    var next = first_entries;
    for (var first = 0u; first < params.size; first += AHEAD) {
        let entries = next;
        if first + AHEAD < min((segment + 1u) * LANES, params.size) { next = fetch(member, seat, first + AHEAD); }
        @unroll for (var run = 0u; run < AHEAD; run += RUN) {
            let start = first + run;
            if segment == start / LANES {
                @unroll for (var i = 0u; i < RUN; i++) {
                    @unroll for (var j = 0u; j < COLUMNS; j++) {
                        let unknown = lane_read(over_diagonal(x[j]), start % LANES + i, width);
                        x[j] = choose(x[j], mul_sub(entries[run + i], unknown, x[j]), seat > start + i);
                    }
                }
                if seat / RUN == start / RUN { finished[thread] = unknowns_of(x); }
            }
            if params.team > LANES { workgroupBarrier(); }
            if segment > start / LANES {
                @unroll for (var i = 0u; i < RUN; i++) {
                    let unknowns = finished[thread - seat + start + i];
                    @unroll for (var j = 0u; j < COLUMNS; j++) { x[j] = mul_sub(entries[run + i], unknowns[j], x[j]); }
                }
            }
        }
    }
    return unknowns_of(x);
}
