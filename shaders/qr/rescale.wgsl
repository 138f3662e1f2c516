// Multiplies each member, or its upper triangle, by the scale that one matrix was measured to have, over that of another.

struct Params {
    x: View,
    numerators: View,
    denominators: View,
    count: u32,
    rows: u32,
    cols: u32,
    members_a_group: u32,
    divides: u32,
    upper: u32,
}

@group(0) @binding(0) var<storage, read_write> x: array<Scalar>;
@group(0) @binding(1) var<storage, read> numerators: array<u32>;
@group(0) @binding(2) var<storage, read> denominators: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    for (var element = 0u; element < ELEMENTS; element++) {
        let place = place_of(group, thread, element);
        if !place.exists || (params.upper != 0u && place.row > place.col) { continue; }
        var exponent = exponent_of(numerators[at(params.numerators, place.member, 0u, 0u)]);
        if params.divides != 0u { exponent -= exponent_of(denominators[at(params.denominators, place.member, 0u, 0u)]); }
        // The quotient may be out of range where the result is not.
        let index = at_place(params.x, place);
        x[index] = shifted(shifted(x[index], exponent / 2), exponent - exponent / 2);
    }
}
