// Checks a Hermitian matrix, and writes its lower triangle equilibrated. A workgroup takes a tile of SIDE x SIDE and its
// mirror image, which it turns in workgroup memory. Both views come transposed if that makes them column-major.

const ELEMENTS = SIDE * SIDE / THREADS;

@include("hermitian/input")
@include("prelude/workgroup")

struct Params {
    a: View,
    l: View,
    exponents: View,
    findings: View,
    order: u32,
    conjugate: u32,
    checks: u32,
    clears_upper: u32,
    // Whether `l` was transposed, and whether just one of the two was.
    is_transposed: u32,
    is_crossed: u32,
}

@group(0) @binding(0) var<storage, read> a: array<Scalar>;
@group(0) @binding(1) var<storage, read_write> l: array<Scalar>;
@group(0) @binding(2) var<storage, read> exponents: array<u32>;
@group(0) @binding(3) var<storage, read_write> findings: array<atomic<u32>>;

var<workgroup> turned: array<Scalar, SIDE * (SIDE + 1u)>;

fn exponent_at(member: u32, index: u32) -> i32 { return bitcast<i32>(exponents[at(params.exponents, member, min(index, params.order - 1u), 0u)]); }
fn entry_at(member: u32, row: u32, col: u32) -> Scalar { return a[at(params.a, member, min(row, params.order - 1u), min(col, params.order - 1u))]; }

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    let thread = thread_index(invocation);
    let member = group.z;
    // The diagonals of tiles wrap round, so that half of them meet each pair once.
    let tiles = (params.order + SIDE - 1u) / SIDE;
    if flat_group(group) >= tiles * (tiles + 1u) / 2u { return; }
    let pair = vec2(flat_group(group), flat_group(group) + flat_group(group) / tiles) % tiles * SIDE;
    let is_transposed = params.is_transposed != 0u;
    let is_crossed = params.is_crossed != 0u;
    let corner = select(pair, pair.yx, (pair.x < pair.y) != is_transposed);
    let down = thread % SIDE;
    let across = thread / SIDE;

    var straight: array<Scalar, ELEMENTS>;
    var col_exponents: array<i32, ELEMENTS>;
    let row = corner.x + down;
    let row_exponent = exponent_at(member, row);
    @unroll for (var e = 0u; e < ELEMENTS; e++) { col_exponents[e] = exponent_at(member, corner.y + e * THREADS / SIDE + across); }
    if params.checks != 0u || !is_crossed {
        @unroll for (var e = 0u; e < ELEMENTS; e++) { straight[e] = entry_at(member, row, corner.y + e * THREADS / SIDE + across); }
    }
    var mirrored: array<Scalar, ELEMENTS>;
    if params.checks != 0u || is_crossed {
        @unroll for (var e = 0u; e < ELEMENTS; e++) { mirrored[e] = entry_at(member, corner.y + down, corner.x + e * THREADS / SIDE + across); }
    }
    @unroll for (var e = 0u; e < ELEMENTS; e++) { turned[down * (SIDE + 1u) + e * THREADS / SIDE + across] = mirrored[e]; }
    workgroupBarrier();
    // L may take the place of A.
    storageBarrier();

    var found = Findings();
    @unroll for (var e = 0u; e < ELEMENTS; e++) {
        let col = corner.y + e * THREADS / SIDE + across;
        let other = turned[(e * THREADS / SIDE + across) * (SIDE + 1u) + down];
        let value = hermitian_value(choose(straight[e], other, is_crossed), false, row == col);
        let exists = max(row, col) < params.order;
        let is_kept = select(row >= col, row <= col, is_transposed);
        found = max(found, select(Findings(), findings_of(value, choose(other, straight[e], is_crossed)), exists & is_kept));
        let index = at(params.l, member, row, col);
        let entry = choose(ZERO, shifted(value, -row_exponent - col_exponents[e]), is_kept);
        if exists & (is_kept | (params.clears_upper != 0u)) { l[index] = entry; }
    }
    if params.clears_upper != 0u && corner.x != corner.y && corner.y + down < params.order {
        @unroll for (var e = 0u; e < ELEMENTS; e++) {
            l[at(params.l, member, corner.y + down, min(corner.x + e * THREADS / SIDE + across, params.order - 1u))] = ZERO;
        }
    }
    found = Findings(workgroup_max_bits(found.x, thread), workgroup_max_bits(found.y, thread));
    if thread < 2u {
        let index = at(params.findings, member, thread, 0u);
        let bits = select(found.x, found.y, thread == 1u);
        if bits > atomicLoad(&findings[index]) { atomicMax(&findings[index], bits); }
    }
}
