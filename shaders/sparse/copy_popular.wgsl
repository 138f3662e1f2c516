// Copies the entries of x in the popular columns side by side, in the order of their list.

struct Params { x: View, columns: u32, copies: View, places: u32 }

@group(0) @binding(0) var<storage, read> x: array<Scalar>;
@group(0) @binding(1) var<storage, read> columns: array<u32>;
@group(0) @binding(2) var<storage, read_write> copies: array<Scalar>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let place = flat_group(group) * THREADS + thread;
    if place < params.places {
        copies[at(params.copies, 0u, place, 0u)] = x[at(params.x, 0u, columns[params.columns + place], 0u)];
    }
}
