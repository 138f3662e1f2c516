fn search(limit: u32, wanted: u32) -> u32 {
    for (var i = 0u; i < limit; i++) {
        for (var j = 0u; j < i; j++) {
            if i * j == wanted { return i * 100u + j; }
            if j > 4u { break; }
        }
    }
    return 0u;
}

fn classify(x: i32) -> u32 {
    var result = 0u;
    switch x {
        case -1, 2: { return 7u; }
        case 0, default: { result = 1u; }
        case 3: {
            if params.seven == 7u { break; }
            result = 9u;
        }
    }
    return result + 20u;
}

fn check(ids: Ids, a: u32, b: u32) {
    record(search(a % 9u, b % 13u));
    record_vector(vec4(classify(i32(a % 6u) - 1), classify(2), classify(3), classify(4)));
    var sum = 0u;
    var i = 0u;
    loop {
        let doubled = 2u * i;
        if doubled > a % 20u { break; }
        switch i % 3u {
            case 0u: { continue; }
            default: { sum += doubled; }
        }
        sum *= 3u;
        continuing {
            i = doubled / 2u + 1u;
            break if i == b % 8u;
        }
    }
    record(sum + i);
    while i > 2u && sum % 7u != 0u { i--; sum++; }
    record(sum + i);
    if a % 3u == 0u { return; } else if a % 3u == 1u { record(1u); } else { record(2u); }
    record(b);
}
