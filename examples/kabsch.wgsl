// The application's side of `kabsch.rs`.

@group(0) @binding(0) var<storage, read_write> matrices: array<mat3x3<f32>>;
// The bits of a float that is not negative, which order as it does.
@group(0) @binding(1) var<storage, read_write> worst_error: atomic<u32>;

const POINTS = 12u;

// Four numbers in (-1, 1) that depend on the seed alone.
fn noise(seed: u32) -> vec4<f32> {
    var bits = (vec4(0u, 1u, 2u, 3u) + 4u * seed + 1u) * 2654435761u;
    bits = (bits ^ (bits >> vec4(15u))) * 2246822519u;
    return (vec4<f32>((bits ^ (bits >> vec4(13u))) >> vec4(16u)) - 32767.5) / 32768.0;
}

// Turns a point by the cloud's own unit quaternion.
fn turned(cloud: u32, point: vec3<f32>) -> vec3<f32> {
    let q = normalize(noise(cloud * (POINTS + 1u) + POINTS));
    return point + 2.0 * cross(q.xyz, cross(q.xyz, point) + q.w * point);
}

@compute @workgroup_size(64)
fn observe(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&matrices) { return; }
    var covariance = mat3x3<f32>();
    for (var i = 0u; i < POINTS; i++) {
        let before = noise(id.x * (POINTS + 1u) + i).xyz;
        let after = turned(id.x, before);
        covariance += mat3x3(after * before.x, after * before.y, after * before.z);
    }
    matrices[id.x] = covariance;
}

@compute @workgroup_size(64)
fn compare(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&matrices) { return; }
    for (var col = 0u; col < 3u; col++) {
        let axis = vec3<f32>(vec3(0u, 1u, 2u) == vec3(col));
        let errors = bitcast<vec3<u32>>(abs(matrices[id.x][col] - turned(id.x, axis)));
        let error = max(errors.x, max(errors.y, errors.z));
        if error > atomicLoad(&worst_error) { atomicMax(&worst_error, error); }
    }
}
