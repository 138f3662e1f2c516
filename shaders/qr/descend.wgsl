// One step down a tree: replaces the reflectors V of a node by its Q times [X; 0], which is [X; 0] - V (M X).
// X is the node's share of the reflectors of the level above. A workgroup takes one piece of a node, and a thread a row
// at a time. The first also brings the top `cols` rows back.

@include("qr/square")

struct Params {
    a: View,
    mixers: View,
    above: View,
    v: View,
    rows: u32,
    cols: u32,
    node_rows: u32,
    pieces: u32,
    // A power of two.
    piece_rows: u32,
    // Whether `v` takes the reflectors with their ones and zeros.
    writes_v: u32,
}

@group(0) @binding(0) var<storage, read_write> a: array<Scalar>;
@group(0) @binding(1) var<storage, read> mixers: array<Scalar>;
@group(0) @binding(2) var<storage, read> above: array<Scalar>;
@group(0) @binding(3) var<storage, read_write> v: array<Scalar>;

const PACKS = (SLOTS + PACK - 1u) / PACK;

// X and then M X, with each thread's cells in packs.
var<workgroup> weights: array<array<array<Pack, PACKS>, WIDTH>, TEAMS>;

alias Row = array<Scalar, WIDTH>;

fn set_weights(cells: Cells) {
    @unroll for (var nth = 0u; nth < PACKS; nth++) {
        var values: array<Scalar, PACK>;
        @unroll for (var part = 0u; part < PACK; part++) { values[part] = cells[(nth * PACK + part) % SLOTS]; }
        if lane < WIDTH { weights[team][lane][nth] = pack(values); }
    }
}

// `sums` plus `entry` times one row of the weights, in the columns of team `owner`.
fn plus_weighted(sums: Cells, entry: Scalar, owner: u32, inner: u32) -> Cells {
    var cells = sums;
    @unroll for (var nth = 0u; nth < PACKS; nth++) {
        let values = unpack(weights[owner][inner][nth]);
        @unroll for (var part = 0u; part < min(PACK, SLOTS); part++) {
            cells[nth * PACK + part] = mul_add(entry, values[part], cells[nth * PACK + part]);
        }
    }
    return cells;
}

// A row of the node's V, as it is stored.
fn load_row(member: u32, row: u32) -> Row {
    var entries: Row;
    let first = at(params.a, member, row, 0u);
    @unroll for (var col = 0u; col < WIDTH; col++) { entries[col] = a[first + min(col, params.cols - 1u) * params.a.col]; }
    return entries;
}

fn restore_top(member: u32) {
    @unroll for (var slot = 0u; slot < SLOTS; slot++) {
        let col = column_of(slot);
        if max(lane, col) < params.cols {
            let entry = above[at(params.above, member, lane, col)];
            a[at(params.a, member, lane, col)] = entry;
            if params.writes_v != 0u { v[at(params.v, member, lane, col)] = choose(identity()[slot], entry, lane > col); }
        }
    }
}

@compute @workgroup_size(TEAM * TEAMS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    let thread = thread_index(invocation);
    join_team(thread);
    let node = flat_group(group) / params.pieces;
    let first_row = params.cols + node * params.node_rows;
    let start = flat_group(group) % params.pieces * params.piece_rows;
    if first_row + start >= params.rows { return; }
    let rows = min(params.rows - first_row, params.node_rows);
    let end = min(rows, start + params.piece_rows);

    var mixer: Cells;
    var x: Cells;
    @unroll for (var slot = 0u; slot < SLOTS; slot++) {
        let row = min(lane, min(rows, params.cols) - 1u);
        let col = min(column_of(slot), params.cols - 1u);
        let exists = row == lane && col == column_of(slot);
        mixer[slot] = choose(ZERO, mixers[at(params.mixers, group.z, row, node * params.cols + col)], exists);
        x[slot] = choose(ZERO, above[at(params.above, group.z, (node + 1u) * params.cols + row, col)], exists);
    }
    // Several threads share each row of a short piece. They have all read it before the first writes.
    let span = min(params.piece_rows, TEAM * TEAMS);
    var row = start + thread % span;
    var entries = Row();
    if row < end { entries = load_row(group.z, first_row + row); }

    set_weights(x);
    set_tile(mixer);
    var mixed = Cells();
    @unroll for (var inner = 0u; inner < WIDTH; inner++) { mixed = plus_weighted(mixed, neg(tile[inner][lane % WIDTH]), team, inner); }
    workgroupBarrier();
    set_weights(mixed);
    set_tile(x);

    while row < end {
        if row < WIDTH {
            @unroll for (var col = 0u; col < WIDTH; col++) { entries[col] = choose(choose(ZERO, ONE, row == col), entries[col], col < row); }
        }
        for (var owner = thread / span; owner < min(TEAMS, params.cols); owner += TEAM * TEAMS / span) {
            var sums = Cells();
            if row < WIDTH {
                @unroll for (var slot = 0u; slot < SLOTS; slot++) { sums[slot] = tile[slot * TEAMS + owner][row]; }
            }
            @unroll for (var inner = 0u; inner < WIDTH; inner++) { sums = plus_weighted(sums, entries[inner], owner, inner); }
            @unroll for (var slot = 0u; slot < SLOTS; slot++) {
                let col = slot * TEAMS + owner;
                if col < params.cols { a[at(params.a, group.z, first_row + row, col)] = sums[slot]; }
                if (col < params.cols) & (params.writes_v != 0u) { v[at(params.v, group.z, first_row + row, col)] = sums[slot]; }
            }
        }
        row += TEAM * TEAMS;
        if row < end { entries = load_row(group.z, first_row + row); }
    }
    if flat_group(group) == 0u { restore_top(group.z); }
}
