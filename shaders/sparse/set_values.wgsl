// Gives each slot the new value of its entry, if that is one of `params.len` from `params.first`.

struct Params { source: View, origins: u32, values: u32, slots: u32, first: u32, len: u32, conjugate: u32 }

@group(0) @binding(0) var<storage, read> source: array<Scalar>;
@group(0) @binding(1) var<storage, read> origins: array<u32>;
@group(0) @binding(2) var<storage, read_write> values: array<Scalar>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let slot = flat_group(group) * THREADS + thread;
    if slot >= params.slots { return; }
    // Earlier entries wrap around, and padding has the largest origin, so both fail the test.
    let index = origins[slot] - params.first;
    if index < params.len {
        let value = source[at(params.source, 0u, index, 0u)];
        values[slot] = choose(value, conj(value), params.conjugate != 0u);
    }
}
