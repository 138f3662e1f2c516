// Fills the upper triangle of a Hermitian matrix from the lower one.

@include("hermitian/tiles")

struct Params { a: View, count: u32, order: u32, tile_shift: u32 }

@group(0) @binding(0) var<storage, read_write> a: array<Scalar>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    @unroll for (var element = 0u; element < ELEMENTS; element++) {
        let place = place_of(group, thread, element);
        if place.exists && place.row < place.col {
            a[at(params.a, place.member, place.row, place.col)] = conj(a[at(params.a, place.member, place.col, place.row)]);
        }
    }
}
