// Negates the last singular value and left vector of each real member whose U V^T is a reflection.
//
// `packed` and `tau` hold the QR of U V^T. Each reflector has determinant -1, and R is diagonal with entries of +-1.

struct Params { packed: View, tau: View, u: View, values: View, count: u32, size: u32 }

@group(0) @binding(0) var<storage, read> packed: array<Real>;
@group(0) @binding(1) var<storage, read> tau: array<Real>;
@group(0) @binding(2) var<storage, read_write> u: array<Real>;
@group(0) @binding(3) var<storage, read_write> values: array<Real>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let member = group.x * THREADS + thread;
    if member >= params.count { return; }
    var reflects = false;
    for (var i = 0u; i < params.size; i++) {
        reflects = reflects != (has_sign_bit(packed[at(params.packed, member, i, i)]) == is_zero(tau[at(params.tau, member, i, 0u)]));
    }
    if !reflects { return; }
    let last = params.size - 1u;
    values[at(params.values, member, last, 0u)] *= Real(-1.0);
    for (var row = 0u; row < params.size; row++) { u[at(params.u, member, row, last)] *= Real(-1.0); }
}
