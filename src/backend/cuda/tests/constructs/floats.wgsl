fn check(ids: Ids, a: u32, b: u32) {
    let x = small_float(a);
    let y = small_float(b);
    let whole = f32(a % 100u + 1u);
    let exact = array(
        x + y, x - y, x * y, -x, abs(x), min(x, y), max(x, y), clamp(x, -3.0, 5.0), saturate(x), sign(x), step(x, y),
        floor(x), ceil(x), trunc(x), round(x), fract(x), fma(x, y, x), ldexp(x, i32(b % 5u) - 2), select(x, y, x < y),
        dot(vec3(x, y, 1.0), vec3(y, 2.0, x)), f32(bitcast<i32>(a) >> 12u), f32(a % 2u == 0u),
    );
    for (var i = 0; i < 22; i++) { record_float(exact[i]); }
    let rounded = array(
        x * whole / whole * 4.0, 1.0 / (1.0 / whole), sqrt(whole * whole), inverseSqrt(whole * whole) * whole * 9.0,
        length(vec2(3.0, 4.0) * whole), exp2(log2(whole)), exp(log(whole)), 50.0 * (sin(x) * sin(x) + cos(x) * cos(x)),
        (whole + 0.25) % 7.0,
    );
    for (var i = 0; i < 9; i++) { record_float(round(rounded[i])); }
    record_vector(vec4<u32>(vec4(x, y, x, y) <= vec4(y, x, x, 0.0)));
    record_vector(vec4(u32(abs(x)), u32(bool(x)), u32(any(vec2(x, y) > vec2(9.0))), u32(all(vec2(x, y) != vec2(y)))));

    let u = f64(x);
    let v = f64(y) + params.inner.wide;
    let n = f64(whole);
    let doubles = array(
        u + v, u * v, -u, abs(u), min(u, v), max(u, v), sign(u), floor(u), fma(u, v, u), ldexp(u, i32(b % 5u) - 2),
        round(u * n / n * 4.0), round(1.0 / (1.0 / n)), round(sqrt(n * n)), round(inverseSqrt(n * n) * n * 9.0),
        f64(a >> 12u), f64(f32(v)), dot(vec4(u, v, n, u), vec4(v)),
    );
    for (var i = 0; i < 17; i++) { record_double(doubles[i]); }
    record_wide(bitcast<u64>(v * n + 0.0625));
    record_double(bitcast<f64>(bitcast<u64>(n) + (1lu << 52u)));
    record_float(bitcast<f32>(bitcast<u32>(x) ^ 0x80000000u));
}
