// Householder QR of one leaf, TEAM * ROWS rows of a panel of at most WIDTH columns, in registers and in place.
//
// A team owns whole columns, so a step needs one barrier: the owner hands its column to all, and each team makes the
// same reflector of it. A finished column stays unscaled until the end. Its product with each later reflector gives
// VᴴV, and from that T.
//
// The only leaf of a panel writes `tau`, T into `small`, and V with its ones and zeros into `v`. A leaf of a tree writes
// its R into `stack`, and into `small` the M for which its leading columns of Q are I - V M.

struct Params {
    a: View,
    small: View,
    tau: View,
    v: View,
    stack: View,
    rows: u32,
    cols: u32,
    in_tree: u32,
    writes_v: u32,
    writes_stack: u32,
    level: u32,
    first_slot: u32,
}

@group(0) @binding(0) var<storage, read_write> a: array<Scalar>;
@group(0) @binding(1) var<storage, read_write> small: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> tau: array<Scalar>;
@group(0) @binding(3) var<storage, read_write> v: array<Scalar>;
@group(0) @binding(4) var<storage, read_write> stack: array<Scalar>;

// A column starts with a 1-norm near 1. What is left of it under this sum of squares counts as 0.
@if (IS_DOUBLE) { const NEGLIGIBLE = 0x1p-900lf; } @else { const NEGLIGIBLE = 0x1p-88f; }

var<workgroup> pivot_columns: array<array<array<Pack, TEAM>, ROWS / PACK>, 2>;
var<workgroup> pivot_rows: array<array<Scalar, WIDTH>, 2>;

// One for each slot, and one for the pivot column.
alias Sums = array<Scalar, SLOTS + 1u>;

const NEIGHBOURS = min(LANES, TEAM);
@if (NEIGHBOURS < TEAM) { var<workgroup> partial_sums: array<array<Sums, TEAM / NEIGHBOURS>, TEAMS>; }

// A barrier must part two calls.
fn team_sums(own: Sums) -> Sums {
    var sums: Sums;
    @unroll for (var slot = 0u; slot <= SLOTS; slot++) { sums[slot] = lanes_sum(own[slot], NEIGHBOURS); }
    @if (NEIGHBOURS < TEAM) {
        if lane % NEIGHBOURS == 0u { partial_sums[team][lane / NEIGHBOURS] = sums; }
        workgroupBarrier();
        sums = Sums();
        for (var part = 0u; part < TEAM / NEIGHBOURS; part++) {
            @unroll for (var slot = 0u; slot <= SLOTS; slot++) { sums[slot] = add(sums[slot], partial_sums[team][part][slot]); }
        }
    }
    return sums;
}

fn reflector_or_identity(alpha: Scalar, tail: Real) -> Reflector {
    let squares = abs_squared_add(alpha, tail);
    let reflector = reflector_of(alpha, max(squares, NEGLIGIBLE));
    let idle = squares < NEGLIGIBLE || is_zero(from_parts(tail, im(alpha)));
    return Reflector(select(reflector.beta, re(alpha), idle), choose(reflector.tau, ZERO, idle), choose(reflector.factor, ZERO, idle));
}

@compute @workgroup_size(TEAM * TEAMS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    join_team(thread_index(invocation));
    let leaf = flat_group(group);
    let first_row = leaf * (TEAM * ROWS);
    if first_row >= params.rows { return; }
    let rows = min(params.rows - first_row, TEAM * ROWS);
    let steps = min(rows, params.cols);

    var entries: array<array<Scalar, ROWS>, SLOTS>;
    var sizes: Sums;
    @unroll for (var slot = 0u; slot < SLOTS; slot++) {
        let first = at(params.a, group.z, first_row + lane, column_of(slot));
        let end = select(0u, rows, column_of(slot) < params.cols);
        @unroll for (var i = 0u; i < ROWS; i++) {
            if lane + i * TEAM < end { entries[slot][i] = a[first + i * TEAM]; }
        }
    }
    @unroll for (var slot = 0u; slot < SLOTS; slot++) {
        var size = Real(0.0);
        @unroll for (var i = 0u; i < ROWS; i++) { size += abs(re(entries[slot][i])) + abs(im(entries[slot][i])); }
        sizes[slot] = from_real(size);
    }
    sizes = team_sums(sizes);
    var exponents: array<i32, SLOTS>;
    @unroll for (var slot = 0u; slot < SLOTS; slot++) {
        exponents[slot] = exponent_of(magnitude_bits(sizes[slot]));
        @unroll for (var i = 0u; i < ROWS; i++) { entries[slot][i] = opaque_scalar(scale(entries[slot][i], power_of_two(-exponents[slot]))); }
    }

    var factors: Cells;
    @unroll for (var current = 0u; current < SLOTS; current++) {
        for (var k = current * TEAMS; k < min(steps, (current + 1u) * TEAMS); k++) {
            if column_of(current) == k {
                @unroll for (var i = 0u; i < ROWS; i += PACK) {
                    var values: array<Scalar, PACK>;
                    @unroll for (var part = 0u; part < PACK; part++) { values[part] = entries[current][i + part]; }
                    @if (i == 0u) { values[0] = choose(ZERO, values[0], lane > k); }
                    pivot_columns[k % 2u][i / PACK][lane] = pack(values);
                }
            }
            if lane == k {
                @unroll for (var slot = 0u; slot < SLOTS; slot++) { pivot_rows[k % 2u][column_of(slot)] = entries[slot][0]; }
            }
            workgroupBarrier();

            var x: array<Scalar, ROWS>;
            var sums = Sums();
            @unroll for (var i = 0u; i < ROWS; i += PACK) {
                let values = unpack(pivot_columns[k % 2u][i / PACK][lane]);
                @unroll for (var part = 0u; part < PACK; part++) {
                    x[i + part] = values[part];
                    sums[SLOTS] = from_real(abs_squared_add(values[part], re(sums[SLOTS])));
                    @unroll for (var slot = 0u; slot < SLOTS; slot++) { sums[slot] = conj_mul_add(values[part], entries[slot][i + part], sums[slot]); }
                }
            }
            sums = team_sums(sums);
            let reflector = reflector_or_identity(pivot_rows[k % 2u][k], re(sums[SLOTS]));

            @unroll for (var slot = 0u; slot < SLOTS; slot++) {
                let col = column_of(slot);
                let projection = opaque_scalar(conj_mul_add(reflector.factor, sums[slot], pivot_rows[k % 2u][col]));
                @if (slot <= current) {
                    if lane == 0u && col < k { tile[k][col] = conj(mul(factors[slot], projection)); }
                }
                @if (slot >= current) {
                    let change = choose(ZERO, mul(conj(reflector.tau), projection), slot > current || col > k);
                    let weight = opaque_scalar(mul(change, reflector.factor));
                    @unroll for (var i = 0u; i < ROWS; i++) { entries[slot][i] = mul_sub(x[i], weight, entries[slot][i]); }
                    entries[slot][0] = sub(entries[slot][0], choose(ZERO, change, lane == k));
                }
            }
            let owns = column_of(current) == k;
            factors[current] = choose(factors[current], reflector.factor, owns);
            if owns && lane == k {
                entries[current][0] = from_real(reflector.beta);
                reciprocals[k] = reflector.tau;
            }
        }
    }

    @unroll for (var slot = 0u; slot < SLOTS; slot++) {
        let col = column_of(slot);
        let end = select(0u, rows, col < params.cols);
        let r = shifted(entries[slot][0], exponents[slot]);
        @unroll for (var i = 0u; i < ROWS; i++) { entries[slot][i] = mul(entries[slot][i], factors[slot]); }
        let first = at(params.a, group.z, first_row + lane, col);
        @unroll for (var i = 0u; i < ROWS; i++) {
            if lane + i * TEAM < end { a[first + i * TEAM] = choose(entries[slot][i], r, i == 0u && lane <= col); }
        }
        if params.writes_stack != 0u && lane < min(steps, end) {
            stack[at(params.stack, group.z, leaf * params.cols + lane, col)] = choose(ZERO, r, lane <= col);
        }
        if params.writes_v != 0u {
            let first_of_v = at(params.v, group.z, lane, col);
            @unroll for (var i = 0u; i < ROWS; i++) {
                let value = choose(entries[slot][i], choose(ZERO, ONE, lane == col), i == 0u && lane <= col);
                if lane + i * TEAM < end { v[first_of_v + i * TEAM] = value; }
            }
        }
        // VᴴV lies above the diagonal of the tile, and the top of V now goes below it.
        if lane > col && lane < WIDTH { tile[col][lane] = entries[slot][0]; }
    }
    workgroupBarrier();

    var right = identity();
    if params.in_tree != 0u {
        let adjoint = adjoint_of_tile();
        @unroll for (var slot = 0u; slot < SLOTS; slot++) { right[slot] = choose(right[slot], adjoint[slot], lane < column_of(slot)); }
    } else if team == 0u && lane < steps {
        tau[at(params.tau, group.z, lane, 0u)] = reciprocals[lane];
    }
    let solved = solve_upper(right, steps);
    let first_col = select(params.first_slot + leaf, params.level, leaf == 0u) * params.cols;
    @unroll for (var slot = 0u; slot < SLOTS; slot++) {
        if max(lane, column_of(slot)) < params.cols { small[at(params.small, group.z, lane, first_col + column_of(slot))] = solved[slot]; }
    }
}
