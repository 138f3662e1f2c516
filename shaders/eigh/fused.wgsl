// The eigenproblems of small matrices, in registers, by one-sided Jacobi on W = A + shift I.
//
// The shift makes W positive definite, so that its singular vectors are the eigenvectors of A, with +λ and -λ apart. The
// orthogonal columns point along those, and so the product of the rotations is not needed, which halves the work. The
// values are Rayleigh quotients of A itself, and lose nothing to the shift.

const COLUMNS_MAY_VANISH = false;
@include("svd/jacobi/ring")
@include("eigh/small")

struct Params {
    a: View,
    values: View,
    vectors: View,
    statuses: View,
    count: u32,
    cols: u32,
    teams: u32,
    conjugate: u32,
    checks: u32,
    first_wanted: u32,
    wanted: u32,
    with_vectors: u32,
    most_sweeps: u32,
}

// The least eigenvalue of W is at least this, where the largest entry of A is about 1.
const MARGIN = Real(0.25);

fn row_of(seat: Seat, slot: u32) -> u32 { return slot * SPLIT + seat.part; }

fn team_max_bits(seat: Seat, own: u32) -> u32 {
    atomicMax(&largest_entry[seat.team], own);
    workgroupBarrier();
    let largest = atomicLoad(&largest_entry[seat.team]);
    workgroupBarrier();
    if seat.pair == 0u && seat.part == 0u { atomicStore(&largest_entry[seat.team], 0u); }
    workgroupBarrier();
    return largest;
}

// Loads have no branches, so that they all wait for memory together. Threads with no entry load a neighbour's.
fn loadable(seat: Seat, row: u32, col: u32) -> vec3<u32> { return min(vec3(seat.member, row, col), vec3(params.count, params.cols, params.cols) - 1u); }

fn given_entry(seat: Seat, row: u32, col: u32) -> Scalar {
    let place = loadable(seat, row, col);
    return hermitian_entry(place.x, place.y, place.z);
}

// What `inspect` finds of that entry, or of its mirror image in the lower triangle.
fn checked(seat: Seat, row: u32, col: u32, entry: Scalar) -> Findings {
    let place = loadable(seat, row, col);
    let upper = a[at(params.a, place.x, min(place.y, place.z), max(place.y, place.z))];
    return Findings(magnitude_bits(upper), magnitude_bits(sub(entry, choose(upper, conj(upper), place.y >= place.z))));
}

// An entry's share of how far its column's Gershgorin disc reaches below 0.
fn reach(entry: Scalar, is_diagonal: bool) -> Real { return select(abs(re(entry)) + abs(im(entry)), -re(entry), is_diagonal); }

fn load_shifted(seat: Seat) -> Verdict {
    let col = 2u * seat.pair;
    @unroll for (var i = 0u; i < ROWS; i++) {
        x[i] = given_entry(seat, row_of(seat, i), col);
        y[i] = given_entry(seat, row_of(seat, i), col + 1u);
    }
    var findings = Findings();
    if params.checks != 0u {
        @unroll for (var i = 0u; i < ROWS; i++) {
            findings = max(findings, max(checked(seat, row_of(seat, i), col, x[i]), checked(seat, row_of(seat, i), col + 1u, y[i])));
        }
    }
    @unroll for (var i = 0u; i < ROWS; i++) {
        findings.x = max(findings.x, max(magnitude_bits(x[i]), magnitude_bits(y[i])));
        let exists = seat.exists & (row_of(seat, i) < params.cols);
        x[i] = choose(ZERO, x[i], exists);
        y[i] = choose(ZERO, y[i], exists & (col + 1u < params.cols));
    }
    let verdict = verdict_of(Findings(team_max_bits(seat, findings.x), team_max_bits(seat, findings.y)));

    var reaches = vec2<Real>();
    @unroll for (var i = 0u; i < ROWS; i++) {
        x[i] = scaled_down(x[i], verdict);
        y[i] = scaled_down(y[i], verdict);
        reaches += vec2(reach(x[i], row_of(seat, i) == col), reach(y[i], row_of(seat, i) == col + 1u));
    }
    let own = max(max(lanes_sum_real(reaches.x, SPLIT), lanes_sum_real(reaches.y, SPLIT)), Real(0.0));
    let shift = from_real(from_high_bits(team_max_bits(seat, real_magnitude_bits(own))) + MARGIN);
    @unroll for (var i = 0u; i < ROWS; i++) {
        x[i] = add(x[i], choose(ZERO, shift, row_of(seat, i) == col));
        y[i] = add(y[i], choose(ZERO, shift, row_of(seat, i) == col + 1u && col + 1u < params.cols));
    }
    return verdict;
}

// The second step leaves an exact unit vector of a column with one entry, which the reciprocal alone would not.
fn over(entry: Scalar, divisor: Real, reciprocal: Real) -> Scalar {
    let rough = opaque_scalar(scale(entry, reciprocal));
    return scale_add(opaque_scalar(scale_add(rough, -divisor, entry)), reciprocal, rough);
}

fn normalize_columns() {
    let square = max(squares(), vec2(EPSILON));
    let lengths = vec2(root(square.x), root(square.y));
    let reciprocals = vec2(divide(Real(1.0), lengths.x), divide(Real(1.0), lengths.y));
    @unroll for (var i = 0u; i < ROWS; i++) {
        x[i] = over(x[i], lengths.x, reciprocals.x);
        y[i] = over(y[i], lengths.y, reciprocals.y);
    }
}

// x^H A x and y^H A y, from the lower triangle. The loop has no branch, since it is unrolled.
fn rayleigh_quotients(seat: Seat, verdict: Verdict) -> vec2<Real> {
    let member = min(seat.member, params.count - 1u);
    let unit = power_of_two(-verdict.exponent);
    var sums = vec2<Real>();
    for (var col = 0u; col < params.cols; col++) {
        let start = at(params.a, member, 0u, col);
        var x_dot = ZERO;
        var y_dot = ZERO;
        var x_entry = ZERO;
        var y_entry = ZERO;
        @unroll for (var i = 0u; i < ROWS; i++) {
            // Rows past the end meet zeros in x and y.
            let stored = a[start + max(min(row_of(seat, i), params.cols - 1u), col) * params.a.row];
            let below = (row_of(seat, i) > col) & (col + 1u < params.cols);
            let entry = opaque_scalar(scale(choose(ZERO, choose(stored, conj(stored), params.conjugate != 0u), below), unit));
            x_dot = conj_mul_add(x[i], entry, x_dot);
            y_dot = conj_mul_add(y[i], entry, y_dot);
            x_entry = choose(x_entry, x[i], col / SPLIT == i);
            y_entry = choose(y_entry, y[i], col / SPLIT == i);
        }
        x_entry = lane_read(x_entry, col % SPLIT, SPLIT);
        y_entry = lane_read(y_entry, col % SPLIT, SPLIT);
        let diagonal = select(Real(0.0), opaque(re(a[start + col * params.a.row]) * unit), seat.part == 0u);
        sums += 2.0 * vec2(re(mul(x_dot, x_entry)), re(mul(y_dot, y_entry))) + diagonal * vec2(abs_squared(x_entry), abs_squared(y_entry));
    }
    let quotients = vec2(lanes_sum_real(sums.x, SPLIT), lanes_sum_real(sums.y, SPLIT));
    return select(vec2<Real>(), quotients, verdict.status <= STATUS_NOT_CONVERGED);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    let seat = seat_of(group.x, thread_index(invocation));
    clear_maxima(seat);
    var verdict = load_shifted(seat);
    let outcome = orthogonalize(seat);
    verdict.status = max(verdict.status, outcome.status);

    normalize_columns();
    let own = rayleigh_quotients(seat, verdict);
    let cols = columns(seat, outcome.sweeps);
    let rank = ranks(seat, cols, -own);
    if !seat.exists { return; }
    if seat.pair == 0u && seat.part == 0u { statuses[at(params.statuses, seat.member, 0u, 0u)] = verdict.status; }
    @unroll for (var side = 0u; side < 2u; side++) {
        let place = place_of_rank(rank[side]);
        if cols[side] < params.cols && place < params.wanted {
            if seat.part == 0u { store_value(seat.member, place, own[side], verdict); }
            @unroll for (var i = 0u; i < ROWS; i++) {
                @if (side == 0u) { let entry = x[i]; } @else { let entry = y[i]; }
                if row_of(seat, i) < params.cols * params.with_vectors { store_entry(seat.member, row_of(seat, i), place, entry, verdict); }
            }
        }
    }
}
