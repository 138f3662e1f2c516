// c <- Q c, or Q^H c if ADJOINT, for short columns, which stay in registers while all the reflectors pass.
//
// The columns of a member are dealt out to `params.groups` groups, COLS each, and a group's rows to its SPLIT threads.

struct Params {
    packed: View,
    tau: View,
    c: View,
    count: u32,
    rows: u32,
    cols: u32,
    reflectors: u32,
    groups: u32,
    // 0 if a member takes several workgroups.
    members_a_workgroup: u32,
    // Whether to start from the identity, whatever c holds.
    from_identity: u32,
}

@group(0) @binding(0) var<storage, read> packed: array<Scalar>;
@group(0) @binding(1) var<storage, read> tau: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> c: array<Scalar>;

// The reflectors go in stages, each of which skips the rows above it.
const STAGE_ROWS = (ROWS + 3u) / 4u;
const STAGES = (ROWS + STAGE_ROWS - 1u) / STAGE_ROWS;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup_id: vec3<u32>, invocation: Invocation) {
    let thread = thread_index(invocation);
    let part = thread % SPLIT;
    var member = workgroup_id.z;
    var group = flat_group(workgroup_id) * (THREADS / SPLIT) + thread / SPLIT;
    var exists = group < params.groups;
    if params.members_a_workgroup != 0u {
        let nth = thread / SPLIT / params.groups;
        member = workgroup_id.x * params.members_a_workgroup + nth;
        group = thread / SPLIT - nth * params.groups;
        exists = nth < params.members_a_workgroup && member < params.count;
    }
    let rows = select(0u, params.rows, exists);

    var tile: array<array<Scalar, ROWS>, COLS>;
    @unroll for (var j = 0u; j < COLS; j++) {
        let col = j * params.groups + group;
        let first = at(params.c, member, part, col);
        let height = select(0u, rows, col < params.cols && params.from_identity == 0u);
        @unroll for (var i = 0u; i < ROWS; i++) {
            tile[j][i] = choose(ZERO, ONE, i * SPLIT + part == col && col < rows);
            if i * SPLIT + part < height { tile[j][i] = c[first + i * SPLIT * params.c.row]; }
        }
    }

    @unroll for (var stage = 0u; stage < STAGES; stage++) {
        const TOP = STAGE_ROWS * select(STAGES - 1u - stage, stage, ADJOINT);
        let end = clamp(params.reflectors, TOP * SPLIT, (TOP + STAGE_ROWS) * SPLIT);
        for (var step = TOP * SPLIT; step < end; step++) {
            let pivot = select(end - 1u - (step - TOP * SPLIT), step, ADJOINT);
            let first = at(params.packed, member, part, pivot);
            var factor = ZERO;
            if exists { factor = tau[at(params.tau, member, pivot, 0u)]; }
            var v: array<Scalar, ROWS>;
            @unroll for (var i = TOP; i < ROWS; i++) {
                let row = i * SPLIT + part;
                const MAY_BE_ABOVE = i < TOP + STAGE_ROWS;
                v[i] = choose(ZERO, ONE, MAY_BE_ABOVE && row == pivot);
                if row < rows && (!MAY_BE_ABOVE || row > pivot) { v[i] = packed[first + i * SPLIT * params.packed.row]; }
            }
            @unroll for (var j = 0u; j < COLS; j++) {
                var product = ZERO;
                @unroll for (var i = TOP; i < ROWS; i++) { product = conj_mul_add(v[i], tile[j][i], product); }
                let amount = mul(choose(factor, conj(factor), ADJOINT), lanes_sum(product, SPLIT));
                @unroll for (var i = TOP; i < ROWS; i++) { tile[j][i] = mul_sub(v[i], amount, tile[j][i]); }
            }
        }
    }

    @unroll for (var j = 0u; j < COLS; j++) {
        let col = j * params.groups + group;
        let first = at(params.c, member, part, col);
        let height = select(0u, rows, col < params.cols);
        @unroll for (var i = 0u; i < ROWS; i++) {
            if i * SPLIT + part < height { c[first + i * SPLIT * params.c.row] = tile[j][i]; }
        }
    }
}
