// Householder QR of one node, TEAM * ROWS rows of a panel of at most WIDTH columns, in registers and in place.
//
// A team owns whole columns, so a step needs one barrier: the owner hands its column to all, and each team makes the
// same reflector of it. A finished column stays unscaled. Its product with each later reflector gives VᴴV, and from that T.
//
// The slots take turns as number 0, so that the code of a step exists once. A root writes `tau`, and T into `small`. The
// nodes under it start below the top `cols` rows, which go into `stack` as they are. Each writes its R there too, and into
// `small` the M for which its leading columns of Q are I - V M.

@include("qr/square")
@include("qr/team_sums")
@include("householder/reflector")

struct Params {
    source: View,
    magnitudes: View,
    a: View,
    small: View,
    tau: View,
    stack: View,
    v: View,
    rows: u32,
    cols: u32,
    // Whether `source` has yet to be scaled down by `magnitudes`.
    scales: u32,
    is_root: u32,
    writes_small: u32,
    // Whether `v` takes the reflectors with their ones and zeros.
    writes_v: u32,
}

@group(0) @binding(0) var<storage, read> source: array<Scalar>;
@group(0) @binding(1) var<storage, read> magnitudes: array<u32>;
@group(0) @binding(2) var<storage, read_write> a: array<Scalar>;
@group(0) @binding(3) var<storage, read_write> small: array<Scalar>;
@group(0) @binding(4) var<storage, read_write> tau: array<Scalar>;
@group(0) @binding(5) var<storage, read_write> stack: array<Scalar>;
@group(0) @binding(6) var<storage, read_write> v: array<Scalar>;

// A column starts with a norm near 1. What is left of it under this sum of squares counts as 0.
@if (IS_DOUBLE) { const NEGLIGIBLE = 0x1p-900lf; } @else { const NEGLIGIBLE = 0x1p-88f; }

// A thread's first row may hold a part of R. The others are whole packs.
const ROWS = 1u + BODY_ROWS;
const COLUMN_WORDS = BODY_ROWS * 4u / PACK;
const RESIDENT_GROUPS = select(1u, 2u, SLOTS * COLUMN_WORDS <= select(64u, 32u, IS_DOUBLE));

// The pivot column, and each team's share of the pivot row. Steps take turns with two of them.
struct Pivots {
    bodies: array<array<Pack, TEAM>, BODY_ROWS / PACK>,
    heads: array<Scalar, TEAM>,
    rows: array<Cells, TEAMS>,
}

var<workgroup> pivots: array<Pivots, 2>;
// What turns each finished column into its reflector.
var<workgroup> factors: array<Scalar, WIDTH>;

fn reflector_or_identity(alpha: Scalar, tail: Real) -> Reflector {
    let squares = abs_squared_add(alpha, tail);
    let reflector = reflector_of(alpha, max(squares, NEGLIGIBLE));
    let idle = (squares < NEGLIGIBLE) | is_zero(from_parts(tail, im(alpha)));
    let beta = select(reflector.beta, re(alpha), idle);
    return Reflector(beta, choose(reflector.tau, ZERO, idle), choose(reflector.factor, ZERO, idle));
}

// A thread's share of one column: every TEAM-th row from its lane.
alias Column = array<Scalar, ROWS>;

var<private> columns: array<Column, SLOTS>;

// Loads the columns, each scaled to a norm near 1, so that a small one keeps its digits. Returns the factors that take
// them from there to the scale of the matrix, whose largest entry has the magnitude `bits`.
fn load_columns(member: u32, first_row: u32, rows: u32, bits: u32) -> Cells {
    @unroll for (var slot = 0u; slot < SLOTS; slot++) {
        // Loads without branches overlap, so a thread past an edge reads the last entry again.
        let first = at(params.source, member, first_row, min(column_of(slot), params.cols - 1u));
        @unroll for (var i = 0u; i < ROWS; i++) { columns[slot][i] = source[first + min(lane + i * TEAM, rows - 1u)]; }
    }
    let end = select(0u, rows, bits < INFINITY_BITS);
    var sizes: Cells;
    @unroll for (var slot = 0u; slot < SLOTS; slot++) {
        var largest = Real(0.0);
        @unroll for (var i = 0u; i < ROWS; i++) {
            columns[slot][i] = choose(ZERO, columns[slot][i], lane + i * TEAM < end);
            largest = max(largest, abs(re(columns[slot][i])));
            @if (IS_COMPLEX) { largest = max(largest, abs(im(columns[slot][i]))); }
        }
        sizes[slot] = shifted(from_real(largest), -exponent_of(bits));
    }
    sizes = from_keepers(team_sums(sizes, Real(0.0)).kept);
    var rescales: Cells;
    @unroll for (var slot = 0u; slot < SLOTS; slot++) {
        const LIMIT = i32(EXPONENT_BIAS) - 1;
        let exponent = clamp(exponent_of(magnitude_bits(sizes[slot])) + exponent_of(bits), -LIMIT, LIMIT);
        @unroll for (var i = 0u; i < ROWS; i++) { columns[slot][i] = scale(columns[slot][i], power_of_two(-exponent)); }
        rescales[slot] = from_real(power_of_two(exponent - exponent_of(bits)));
    }
    return rescales;
}

// Makes reflector k of the column in slot 0 of its owner, and applies it to the others. The slots have moved up `turn`
// times. Column k of the tile takes VᴴV above the diagonal, and row k of R from there on. Returns the reflector's factor.
fn reflect_column(k: u32, turn: u32) -> Scalar {
    let pivot = &pivots[k % 2u];
    if team == k % TEAMS {
        (*pivot).heads[lane] = columns[0][0];
        @unroll for (var i = 1u; i < ROWS; i += PACK) {
            var values: array<Scalar, PACK>;
            @unroll for (var part = 0u; part < PACK; part++) { values[part] = columns[0][i + part]; }
            (*pivot).bodies[(i - 1u) / PACK][lane] = pack(values);
        }
    }
    if lane == k {
        @unroll for (var slot = 0u; slot < SLOTS; slot++) { (*pivot).rows[team][slot] = columns[slot][0]; }
    }
    workgroupBarrier();

    var x: Column;
    x[0] = choose(ZERO, (*pivot).heads[lane], lane > k);
    @unroll for (var i = 1u; i < ROWS; i += PACK) {
        let values = unpack((*pivot).bodies[(i - 1u) / PACK][lane]);
        @unroll for (var part = 0u; part < PACK; part++) { x[i + part] = values[part]; }
    }
    let alpha = (*pivot).heads[k];
    var heads: Kept;
    @unroll for (var nth = 0u; nth < KEPT; nth++) { heads[nth] = (*pivot).rows[team][kept_slot(nth)]; }
    var products = Cells();
    var squares = Real(0.0);
    @unroll for (var i = 0u; i < ROWS; i++) {
        squares = abs_squared_add(x[i], squares);
        @unroll for (var slot = 0u; slot < SLOTS; slot++) { products[slot] = conj_mul_add(x[i], columns[slot][i], products[slot]); }
    }
    let sums = team_sums(products, squares);
    let reflector = reflector_or_identity(alpha, sums.single);

    var kept: Kept;
    var cells: Kept;
    @unroll for (var nth = 0u; nth < KEPT; nth++) {
        let col = column_of((kept_slot(nth) + turn) % SLOTS);
        let projection = conj_mul_add(reflector.factor, sums.kept[nth], heads[nth]);
        let change = mul(choose(ZERO, conj(reflector.tau), col > k), projection);
        kept[nth] = opaque_scalar(mul(change, reflector.factor));
        cells[nth] = choose(choose(conj(projection), from_real(reflector.beta), col == k), sub(heads[nth], change), col > k);
    }
    let weights = from_keepers(kept);
    if lane < KEEPERS {
        @unroll for (var nth = 0u; nth < KEPT; nth++) { tile[k][column_of((kept_slot(nth) + turn) % SLOTS)] = cells[nth]; }
    }
    if lane + team == 0u {
        reciprocals[k] = reflector.tau;
        factors[k] = reflector.factor;
    }
    @unroll for (var slot = 0u; slot < SLOTS; slot++) {
        // The weight of a finished slot is 0, and a branch costs as much as a short column.
        if slot == 0u || COLUMN_WORDS <= 8u || slot + turn < SLOTS {
            @unroll for (var i = 0u; i < ROWS; i++) { columns[slot][i] = mul_sub(x[i], weights[slot], columns[slot][i]); }
        }
    }
    return reflector.factor;
}

// Stores the body of column `col`, which is in slot 0, and moves it to the last slot.
fn retire(member: u32, first_row: u32, rows: u32, col: u32, factor: Scalar) {
    let column = columns[0];
    let end = select(0u, rows, col < params.cols);
    let in_a = at(params.a, member, first_row + lane, col);
    @unroll for (var i = 1u; i < ROWS; i++) {
        if lane + i * TEAM < end { a[in_a + i * TEAM] = mul(column[i], factor); }
    }
    if params.writes_v != 0u {
        let in_v = at(params.v, member, lane, col);
        @unroll for (var i = 1u; i < ROWS; i++) {
            if lane + i * TEAM < end { v[in_v + i * TEAM] = mul(column[i], factor); }
        }
    }
    @unroll for (var slot = 1u; slot < SLOTS; slot++) { columns[slot - 1u] = columns[slot]; }
    columns[SLOTS - 1u] = column;
}

// Stores the first TEAM rows. Returns VᴴV above the diagonal, and the top of V below it.
fn store_heads(member: u32, node: u32, first_row: u32, rows: u32, rescales: Cells) -> Cells {
    let last = min(rows, params.cols) - 1u;
    let row = min(lane, last);
    var cells: Cells;
    @unroll for (var slot = 0u; slot < SLOTS; slot++) {
        let col = column_of(slot);
        let r = opaque_scalar(scale(opaque_scalar(tile[row][col]), re(rescales[slot])));
        let entry = mul(columns[slot][0], factors[min(col, last)]);
        cells[slot] = choose(entry, mul(conj(factors[row]), tile[min(col, last)][row]), lane < col);
        if col < params.cols && lane < rows {
            a[at(params.a, member, first_row + lane, col)] = choose(entry, r, lane <= col);
            if params.writes_v != 0u { v[at(params.v, member, lane, col)] = choose(identity()[slot], entry, lane > col); }
            if params.is_root == 0u && lane == row {
                stack[at(params.stack, member, (node + 1u) * params.cols + lane, col)] = choose(ZERO, r, lane <= col);
            }
        }
    }
    return cells;
}

@compute @workgroup_size(TEAM * TEAMS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    join_team(thread_index(invocation));
    let node = flat_group(group);
    let first_row = node * (TEAM * ROWS) + select(params.cols, 0u, params.is_root != 0u);
    if first_row >= params.rows { return; }
    let rows = min(params.rows - first_row, TEAM * ROWS);
    let steps = min(rows, params.cols);

    let measured = magnitudes[at(params.magnitudes, group.z, 0u, 0u)];
    let bits = select(EXPONENT_BIAS << EXPONENT_SHIFT, measured, params.scales != 0u);
    var top: Cells;
    @unroll for (var slot = 0u; slot < SLOTS; slot++) {
        top[slot] = source[at(params.source, group.z, min(lane, params.cols - 1u), min(column_of(slot), params.cols - 1u))];
    }
    let rescales = load_columns(group.z, first_row, rows, bits);
    @unroll for (var slot = 0u; slot < SLOTS; slot++) {
        if first_row == params.cols && max(lane, column_of(slot)) < params.cols {
            stack[at(params.stack, group.z, lane, column_of(slot))] = choose(ZERO, shifted(top[slot], -exponent_of(bits)), bits < INFINITY_BITS);
        }
    }

    // The bound is hidden so that the compiler does not unroll the loop.
    for (var turn = 0u; turn < SLOTS + params.hidden_zero; turn++) {
        var factor = ZERO;
        let end = min(steps, (turn + 1u) * TEAMS);
        for (var k = turn * TEAMS; k < end; k++) { factor = choose(factor, reflect_column(k, turn), team == k % TEAMS); }
        retire(group.z, first_row, rows, column_of(turn), factor);
    }
    workgroupBarrier();
    set_tile(store_heads(group.z, node, first_row, rows, rescales));

    var right = identity();
    if params.is_root == 0u {
        let adjoint = adjoint_of_tile();
        @unroll for (var slot = 0u; slot < SLOTS; slot++) {
            right[slot] = choose(right[slot], adjoint[slot], lane < column_of(slot));
        }
    } else if team == 0u && lane < steps {
        tau[at(params.tau, group.z, lane, 0u)] = reciprocals[lane];
    }
    if params.writes_small == 0u { return; }
    let solved = solve_upper(right, steps);
    @unroll for (var slot = 0u; slot < SLOTS; slot++) {
        if max(lane, column_of(slot)) < params.cols {
            small[at(params.small, group.z, lane, node * params.cols + column_of(slot))] = solved[slot];
        }
    }
}
