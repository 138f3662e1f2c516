// Solves a x = b in place, for a triangle of at most THREADS rows. An upper triangle is walked from its far corner,
// which makes it a lower one.

@include("blas/substitution")

struct Params {
    a: View,
    b: View,
    reciprocals: View,
    count: u32,
    size: u32,
    cols: u32,
    team: u32,
    // 0 if a member takes several workgroups.
    members_a_group: u32,
    upper: u32,
    conjugate: u32,
}

// The values of DIAGONAL.
const DIAGONAL_STORED = 0u;
const DIAGONAL_UNIT = 1u;
// With this one, b counts as the identity, whatever it holds.
const DIAGONAL_RECIPROCALS = 2u;

@group(0) @binding(0) var<storage, read> a: array<Scalar>;
@group(0) @binding(1) var<storage, read_write> b: array<Scalar>;
@group(0) @binding(2) var<storage, read> reciprocals: array<Scalar>;

// The reciprocal of the diagonal is factor * 2^-exponent, since it may be out of range itself.
var<private> factor: Scalar;
var<private> exponent: i32;

fn index_of(step: u32) -> u32 { return select(step, params.size - 1u - step, params.upper != 0u); }

fn triangle_entry(member: u32, row: u32, col: u32) -> Scalar {
    let entry = a[at(params.a, member, index_of(row), index_of(col))];
    return choose(entry, conj(entry), params.conjugate != 0u);
}

fn over_diagonal(x: Scalar) -> Scalar {
    @if (DIAGONAL == DIAGONAL_STORED) { return shifted(mul(x, factor), -exponent); }
    @if (DIAGONAL == DIAGONAL_UNIT) { return x; }
    @if (DIAGONAL == DIAGONAL_RECIPROCALS) { return mul(x, factor); }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    let thread = thread_index(invocation);
    let team = thread >> firstTrailingBit(params.team);
    let seat = thread & (params.team - 1u);
    var member = group.z;
    var first_col = (flat_group(group) * (THREADS >> firstTrailingBit(params.team)) + team) * COLUMNS;
    var exists = seat < params.size;
    if params.members_a_group != 0u {
        let teams_a_member = (params.cols + COLUMNS - 1u) / COLUMNS;
        member = group.x * params.members_a_group + team / teams_a_member;
        first_col = team % teams_a_member * COLUMNS;
        exists = exists && team / teams_a_member < params.members_a_group && member < params.count;
        member = min(member, params.count - 1u);
    }
    let own = min(seat, params.size - 1u);
    let row = index_of(own);

    let first_entries = fetch(member, seat, 0u);
    var sides: Sides;
    @unroll for (var j = 0u; j < COLUMNS; j++) {
        @if (DIAGONAL == DIAGONAL_RECIPROCALS) {
            sides[j] = choose(ZERO, ONE, row == first_col + j);
        } @else {
            sides[j] = b[at(params.b, member, row, min(first_col + j, params.cols - 1u))];
        }
    }
    @if (DIAGONAL == DIAGONAL_STORED) {
        let pivot = triangle_entry(member, own, own);
        exponent = exponent_of(magnitude_bits(pivot));
        let near_one = shifted(pivot, -exponent);
        factor = scale(conj(near_one), divide(Real(1.0), abs_squared(near_one)));
        @if (!IS_COMPLEX) { factor = divide(Real(1.0), near_one); }
    }
    @if (DIAGONAL == DIAGONAL_RECIPROCALS) { factor = reciprocals[at(params.reciprocals, member, row, 0u)]; }

    let x = substitute(member, thread, sides, first_entries);
    @unroll for (var j = 0u; j < COLUMNS; j++) {
        if exists & (first_col + j < params.cols) { b[at(params.b, member, row, first_col + j)] = x[j]; }
    }
}
