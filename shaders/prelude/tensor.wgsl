// The f64 matrix product of a tensor core. The PTX writer puts one instruction in place of this body.
//
// Each aligned run of 32 threads makes one D = A B + C, with A of 16 × 4 and B of 4 × 8. With g = thread / 4 % 8 and
// t = thread % 4, a thread gives A[g][t] and A[g + 8][t], and B[t][g]. Of C and D it has the columns 2 t and 2 t + 1,
// first in row g and then in row g + 8. All THREADS call it, in uniform control flow, with `local_invocation_index`.

var<workgroup> tensor_factors: array<vec3<f64>, THREADS>;

fn tensor_multiply_add(a: vec2<f64>, b: f64, c: vec4<f64>, thread: u32) -> vec4<f64> {
    tensor_factors[thread] = vec3(a, b);
    workgroupBarrier();
    var d = c;
    for (var k = 0u; k < 4u; k++) {
        let rows = tensor_factors[thread / 4u * 4u + k].xy;
        let first_col = thread / 32u * 32u + thread % 4u * 8u + k;
        d = fma(rows.xxyy, vec2(tensor_factors[first_col].z, tensor_factors[first_col + 4u].z).xyxy, d);
    }
    workgroupBarrier();
    return d;
}
