// Sets the diagonal of each member to one value and the rest to another.

struct Params {
    destination: View,
    @align(16) @size(16) elsewhere: Scalar,
    @size(16) diagonal: Scalar,
    count: u32,
    rows: u32,
    cols: u32,
    members_a_group: u32,
}

@group(0) @binding(0) var<storage, read_write> destination: array<Scalar>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    @unroll for (var element = 0u; element < ELEMENTS; element++) {
        let place = place_of(group, thread, element);
        if place.exists {
            destination[at_place(params.destination, place)] = choose(params.elsewhere, params.diagonal, place.row == place.col);
        }
    }
}
