// Puts the factored diagonal blocks in their place, undoes the equilibration, and writes the statuses. A member that failed
// becomes NaN. A workgroup takes ROWS rows and SPAN columns, and mostly finds nothing to do outside the blocks.

const THREADS = 256u;
const ROWS = 32u;
const SPAN = 512u;
const RUN = 4u;

@include("hermitian/verdict")

struct Params {
    l: View,
    blocks: View,
    exponents: View,
    findings: View,
    failures: View,
    statuses: View,
    order: u32,
    block_cols: u32,
    clears_upper: u32,
}

@group(0) @binding(0) var<storage, read_write> l: array<Scalar>;
// The blocks, one under the other.
@group(0) @binding(1) var<storage, read> blocks: array<Scalar>;
@group(0) @binding(2) var<storage, read> exponents: array<u32>;
@group(0) @binding(3) var<storage, read> findings: array<u32>;
@group(0) @binding(4) var<storage, read> failures: array<u32>;
@group(0) @binding(5) var<storage, read_write> statuses: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    const STEP = THREADS / ROWS;
    let member = group.z;
    let strips = (params.order + ROWS - 1u) / ROWS;
    let row = flat_group(group) % strips * ROWS + thread % ROWS;
    let first = flat_group(group) / strips * SPAN + thread / ROWS;
    let end = min(flat_group(group) / strips * SPAN + SPAN, params.order);
    if row >= params.order { return; }
    let found = vec2(findings[at(params.findings, member, 0u, 0u)], findings[at(params.findings, member, 1u, 0u)]);
    let status = max(hermitian_status(found), failures[at(params.failures, member, 0u, 0u)]);
    let exponent = bitcast<i32>(exponents[at(params.exponents, member, row, 0u)]);
    if row == 0u && first == 0u { statuses[at(params.statuses, member, 0u, 0u)] = status; }
    let start = at(params.l, member, row, 0u);
    if status != STATUS_OK {
        for (var col = first; col < select(min(end, row + 1u), end, params.clears_upper != 0u); col += STEP) { l[start + col * params.l.col] = nan(); }
        return;
    }
    let block_start = row - row % params.block_cols;
    let from_blocks = max(first, block_start + thread / ROWS);
    for (var col = from_blocks; col < min(end, row + 1u); col += RUN * STEP) {
        var entries: array<Scalar, RUN>;
        @unroll for (var i = 0u; i < RUN; i++) { entries[i] = blocks[at(params.blocks, member, row, min(col + i * STEP, row) - block_start)]; }
        @unroll for (var i = 0u; i < RUN; i++) {
            if col + i * STEP < min(end, row + 1u) { l[start + (col + i * STEP) * params.l.col] = shifted(entries[i], exponent); }
        }
    }
    let scaled_end = select(min(end, block_start), 0u, exponent == 0);
    for (var col = first; col < scaled_end; col += RUN * STEP) {
        var entries: array<Scalar, RUN>;
        @unroll for (var i = 0u; i < RUN; i++) { entries[i] = l[start + select(col, col + i * STEP, col + i * STEP < scaled_end) * params.l.col]; }
        @unroll for (var i = 0u; i < RUN; i++) {
            if col + i * STEP < scaled_end { l[start + (col + i * STEP) * params.l.col] = shifted(entries[i], exponent); }
        }
    }
}
