// Gives each column of the Q of a QR the sign of R's diagonal entry, and conjugates it. NaN where a member failed.

@include("array/elementwise")

struct Params { packed: View, q: View, right: View, statuses: View, count: u32, rows: u32, cols: u32, members_a_group: u32 }

@group(0) @binding(0) var<storage, read> packed: array<Scalar>;
@group(0) @binding(1) var<storage, read> q: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> right: array<Scalar>;
@group(0) @binding(3) var<storage, read> statuses: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    for (var element = 0u; element < ELEMENTS; element++) {
        let place = place_of(group, thread, element);
        if place.exists {
            let entry = conj(q[at_place(params.q, place)]);
            let negates = has_sign_bit(re(packed[at(params.packed, place.member, place.col, place.col)]));
            let failed = statuses[at(params.statuses, place.member, 0u, 0u)] != STATUS_OK;
            right[at_place(params.right, place)] = choose(choose(entry, neg(entry), negates), nan(), failed);
        }
    }
}
