// Notes the exponent by which each row is equilibrated, before the diagonal may be overwritten, and clears the `Findings`
// and the status of the pivots.

@include("cholesky/equilibrate")

struct Params { a: View, exponents: View, findings: View, order: u32, words: u32 }

@group(0) @binding(0) var<storage, read> a: array<Scalar>;
@group(0) @binding(1) var<storage, read_write> exponents: array<u32>;
@group(0) @binding(2) var<storage, read_write> findings: array<u32>;

// Rows within this many binary digits of 1 are far from both ends of the range. They stay as they are, which saves a pass.
const HARMLESS = 12;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let row = flat_group(group) * THREADS + thread;
    if row < params.words { findings[at(params.findings, group.z, row, 0u)] = 0u; }
    if row >= params.order { return; }
    let exponent = root_exponent(a[at(params.a, group.z, row, row)]);
    exponents[at(params.exponents, group.z, row, 0u)] = bitcast<u32>(select(exponent, 0, abs(exponent) <= HARMLESS));
}
