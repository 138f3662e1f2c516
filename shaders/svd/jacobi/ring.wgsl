// One-sided Jacobi in registers, for the SVD and for `eigh`. `Params` has `count`, `cols`, `teams` and `most_sweeps`.
//
// A team of threads holds one matrix W, stacked on the product V of its rotations. Each pair of columns x, y belongs to
// SPLIT neighbouring threads, which deal its rows out among them. In a step every pair is rotated, and then every y
// moves one pair down the ring. On odd steps one pair swaps x and y instead of rotating. That is the odd-even ordering:
// after as many steps as there are columns, all have met once, and they stand in reverse order.

@include("svd/jacobi/rotation")

// The exponent of the shortest column that is still rotated.
const VANISHED = -44;

const HEIGHT = ROWS + RIGHT_ROWS;
var<private> x: array<Scalar, HEIGHT>;
var<private> y: array<Scalar, HEIGHT>;

// For each team, and last for the threads that are left over.
var<workgroup> largest_entry: array<atomic<u32>, TEAMS + 1u>;
var<workgroup> largest_cosine: array<atomic<u32>, TEAMS + 1u>;
var<workgroup> largest_change: array<atomic<u32>, TEAMS + 1u>;
var<workgroup> sweeps_wanted: atomic<u32>;
var<workgroup> sweeps_granted: u32;
var<workgroup> column_values: array<Real, 2u * THREADS / SPLIT>;

struct Seat { thread: u32, team: u32, member: u32, exists: bool, pairs: u32, pair: u32, part: u32 }

fn seat_of(group: u32, thread: u32) -> Seat {
    let pairs = (params.cols + 1u) / 2u;
    let team = min(thread / SPLIT / pairs, params.teams);
    let member = group * params.teams + team;
    let exists = team < params.teams && member < params.count;
    return Seat(thread, team, member, exists, pairs, thread / SPLIT - team * pairs, thread % SPLIT);
}

fn clear_maxima(seat: Seat) {
    if seat.pair == 0u && seat.part == 0u {
        atomicStore(&largest_entry[seat.team], 0u);
        atomicStore(&largest_cosine[seat.team], 0u);
        atomicStore(&largest_change[seat.team], 0u);
    }
    if seat.thread == 0u { atomicStore(&sweeps_wanted, 0u); }
    workgroupBarrier();
}

// |x|^2 and |y|^2 in W.
fn squares() -> vec2<Real> {
    var sums = vec2<Real>();
    @unroll for (var i = 0u; i < ROWS; i++) { sums = vec2(abs_squared_add(x[i], sums.x), abs_squared_add(y[i], sums.y)); }
    return vec2(lanes_sum_real(sums.x, SPLIT), lanes_sum_real(sums.y, SPLIT));
}

// The columns of the input that x and y stem from, between sweeps.
fn columns(seat: Seat, sweeps: u32) -> vec2<u32> {
    let places = 2u * seat.pair + vec2(0u, 1u);
    return select(places, 2u * seat.pairs - 1u - places, sweeps % 2u == 1u);
}

// In that order NVIDIA's assembler needs no moves. But for long columns it then spills.
const WRITES_Y_FIRST = HEIGHT <= select(32u, 16u, IS_COMPLEX);

// Returns the magnitude bits of the cosine that it removed, and of the sine by which it moved either column.
fn rotate(settled: bool, swap: bool) -> vec2<u32> {
    let square = squares();
    var product = ZERO;
    @unroll for (var i = 0u; i < ROWS; i++) { product = conj_mul_add(x[i], y[i], product); }
    product = lanes_sum(product, SPLIT);

    let cosine = cosine_bits(square.x, square.y, product);
    let both_exist = min(high_bits(square.x), high_bits(square.y)) >= high_bits(power_of_two(2 * VANISHED));
    let rotates = !settled && !swap && both_exist && cosine > i32(high_bits(EPSILON));
    let rotation = jacobi_rotation(square.y - square.x, product, Real(1.0));
    let keep = select(select(Real(1.0), Real(0.0), swap), rotation.cosine, rotates);
    let y_into_x = choose(choose(ZERO, ONE, swap), neg(conj(rotation.sine)), rotates);
    let x_into_y = choose(choose(ZERO, ONE, swap), rotation.sine, rotates);
    @unroll for (var i = 0u; i < HEIGHT; i++) {
        let old_x = x[i];
        let old_y = y[i];
        @if (WRITES_Y_FIRST) { y[i] = mul_add(x_into_y, old_x, scale(old_y, keep)); }
        x[i] = mul_add(y_into_x, old_y, scale(old_x, keep));
        @if (!WRITES_Y_FIRST) { y[i] = mul_add(x_into_y, old_x, scale(old_y, keep)); }
    }
    return select(vec2(0u), vec2(u32(cosine), max(u32(cosine), magnitude_bits(rotation.sine))), rotates);
}

// The pairs of a team that lie in one run of LANES threads form a segment, which passes its y round by shuffles. Where
// the team has several, the last pair of each then passes what it got on to the segment before, by mail.
const RUNS = max(THREADS / LANES, 1u);
const BOXES = SPLIT * (RUNS + select(0u, TEAMS, TEAMS > 1u && SPLIT < LANES));
const PACKS = (HEIGHT + PACK - 1u) / PACK;
@if (MAIL_ROUNDS > 0u) { var<workgroup> mail: array<Pack, MAIL_ROUNDS * PACKS * BOXES>; }

struct Route { lane: u32, mails: bool, outbox: u32, inbox: u32 }

// Of the segment that starts with thread `start`.
fn box_of(seat: Seat, start: u32) -> u32 {
    return SPLIT * select(RUNS + seat.team, start / LANES, start % LANES == 0u) + seat.part;
}

fn route_of(seat: Seat) -> Route {
    let team_start = seat.team * seat.pairs * SPLIT;
    let team_end = team_start + seat.pairs * SPLIT;
    let start = max(team_start, seat.thread / LANES * LANES);
    let end = min(team_end, (seat.thread / LANES + 1u) * LANES);
    let is_last = seat.thread + SPLIT >= end;
    let source = select(seat.thread + SPLIT, start + seat.part, is_last);
    let mails = seat.exists && is_last && end - start < team_end - team_start;
    return Route(source % LANES, mails, box_of(seat, start), box_of(seat, select(end, team_start, end == team_end)));
}

fn pass_y_on(route: Route, step: u32) {
    @if (SPLIT < LANES) {
        @unroll for (var i = 0u; i < HEIGHT; i++) { y[i] = lane_read(y[i], route.lane, LANES); }
    }
    @if (MAIL_ROUNDS > 0u) {
        let round = step % MAIL_ROUNDS * PACKS * BOXES;
        @if (MAIL_ROUNDS == 1u) { workgroupBarrier(); }
        if route.mails {
            @unroll for (var p = 0u; p < PACKS; p++) {
                var entries: array<Scalar, PACK>;
                @unroll for (var i = 0u; i < PACK; i++) { entries[i] = y[min(p * PACK + i, HEIGHT - 1u)]; }
                mail[round + route.outbox + p * BOXES] = pack(entries);
            }
        }
        workgroupBarrier();
        if route.mails {
            @unroll for (var p = 0u; p < PACKS; p++) {
                let entries = unpack(mail[round + route.inbox + p * BOXES]);
                @unroll for (var i = 0u; i < PACK && p * PACK + i < HEIGHT; i++) { y[p * PACK + i] = entries[i]; }
            }
        }
    }
}

// Whether the team's last sweep left only rounding errors, judged from the results of `rotate`: a cosine that was
// removed comes back no larger than its product with the later sines.
fn has_settled(seat: Seat, sweeps: u32, largest: vec2<u32>) -> bool {
    // With the sweep in the upper half, the maxima need no clearing.
    atomicMax(&largest_cosine[seat.team], (sweeps << 16u) | (largest.x >> 16u));
    atomicMax(&largest_change[seat.team], (sweeps << 16u) | (largest.y >> 16u));
    workgroupBarrier();
    let cosine = from_high_bits(atomicLoad(&largest_cosine[seat.team]) << 16u);
    let change = from_high_bits(atomicLoad(&largest_change[seat.team]) << 16u);
    return !seat.exists || cosine * min(Real(1.0), 0.5 * Real(params.cols) * change) <= 4.0 * EPSILON;
}

// Where x and y belong in descending order. The column that pads an odd number comes last.
fn ranks(seat: Seat, cols: vec2<u32>, own: vec2<Real>) -> vec2<u32> {
    let first = 2u * seat.team * seat.pairs;
    if seat.exists && seat.part == 0u {
        column_values[first + cols.x] = own.x;
        column_values[first + cols.y] = own.y;
    }
    workgroupBarrier();
    var rank = vec2(0u);
    for (var col = 0u; col < select(0u, params.cols, seat.exists); col++) {
        let other = vec2(column_values[first + col]);
        rank += select(vec2<u32>(other > own), vec2<u32>(other >= own), vec2(col) < cols);
    }
    return rank;
}

struct Outcome { sweeps: u32, status: u32 }

// Sweeps until all teams have settled. One that has only moves its columns, so that its result does not depend on its
// neighbours. With COLUMNS_MAY_VANISH, the kernel's `replace_vanished` runs before each sweep.
fn orthogonalize(seat: Seat) -> Outcome {
    let route = route_of(seat);
    var settled = false;
    var sweeps = 0u;
    var largest_rotation = vec2(ONE_BITS);
    loop {
        @if (COLUMNS_MAY_VANISH) {
            if replace_vanished(seat, sweeps) { largest_rotation = vec2(ONE_BITS); }
        }
        settled = has_settled(seat, sweeps, largest_rotation);
        if !settled && seat.pair == 0u && seat.part == 0u { atomicMax(&sweeps_wanted, sweeps + 1u); }
        workgroupBarrier();
        if seat.thread == 0u { sweeps_granted = min(atomicLoad(&sweeps_wanted), params.most_sweeps); }
        if workgroupUniformLoad(&sweeps_granted) == sweeps { break; }

        largest_rotation = vec2(0u);
        let steps = (params.cols + 1u) / 2u * 2u;
        for (var step = 0u; step < steps; step++) {
            largest_rotation = max(largest_rotation, rotate(settled, 2u * seat.pair + step + 1u == steps));
            pass_y_on(route, step);
        }
        sweeps++;
    }
    return Outcome(sweeps, select(STATUS_NOT_CONVERGED, STATUS_OK, settled));
}
