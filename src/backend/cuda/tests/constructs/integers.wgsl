fn operators(a: u32, b: u32) {
    record_vector(vec4(a + b, a - b, a * b, ~a));
    record_vector(vec4(a / b, a % b, a & b, a | b));
    record_vector(vec4(a ^ b, a << (b % 32u), a >> (b % 32u), min(a, b) + max(a, b) * 3u));
    record_vector(vec4<u32>(vec4(a < b, a <= b, a == b, a != b)));
    let x = bitcast<i32>(a);
    let y = bitcast<i32>(b);
    record_vector(bitcast<vec4<u32>>(vec4(x / y, x % y, -x, x >> (b % 32u))));
    record_vector(bitcast<vec4<u32>>(vec4(abs(x), sign(x), clamp(x, -5, 1000), min(x, y))));
    record_bool(x > y);
    record_bool(x >= y && a > 5u || !(b < 9u));
    record_vector(vec4(countOneBits(a), countLeadingZeros(b), countTrailingZeros(b), reverseBits(a)));
    record_vector(vec4(firstLeadingBit(b), firstTrailingBit(b), u32(firstLeadingBit(x)), extractBits(a, b % 40u, 9u)));
    record(insertBits(a, b, b % 40u, 9u));
    record_signed(extractBits(x, 4u, 7u));
}

fn check(ids: Ids, a: u32, b: u32) {
    operators(a, (b >> (a % 32u)) | 1u);
    // Constant arguments are folded by the writer.
    operators(0xfffffff9u, 2u);
    operators(a, 1u);
    operators(a, 16u);
    record_vector(vec4(a / 3u, a % 96u, a / 0x80000001u, a / 0xffffffffu));
    record_vector(vec4(a / 7u, a % 7u, countTrailingZeros(params.zero), firstLeadingBit(params.zero)));
    let wide = (u64(a) << 32u) | u64(b);
    record_wide(wide * u64(b) + (wide >> (a % 64u)));
    record_wide(wide / u64(params.seven));
    record_wide(u64(i64(bitcast<i32>(a))));
    record_bool((a < b) == (a > 9u));
    record_bool(select(a < b, a % 2u == 0u, b % 2u == 0u));
}
