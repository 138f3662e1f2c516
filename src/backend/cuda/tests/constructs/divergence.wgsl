// The test repeats this on the host: the lanes that reach a survey together must be exactly those that it counts.

fn survey(a: u32) {
    record_vector(vec4(subgroupBallot(true).x, subgroupAdd(a), subgroupBroadcastFirst(a), subgroupExclusiveAdd(a)));
    record(u32(subgroupMax(f32(a % 999u)) + subgroupAdd(f32(a % 999u))));
}

fn unless_odd(a: u32, b: u32) {
    if b % 4u < 2u {
        if a % 2u == 1u { return; }
    }
    survey(a);
}

fn check(ids: Ids, a: u32, b: u32) {
    if a < b { survey(a); } else { survey(a); }
    survey(a);
    unless_odd(a, b);
    for (var i = 0u; i < a % 6u; i++) {
        if b % 3u == 0u {
            if i == 2u { break; }
        } else if i == b % 4u {
            continue;
        }
        survey(a);
    }
    survey(a);
    switch a % 3u {
        case 0u: { survey(a); }
        default: { survey(a); }
    }
    if b % 5u == 0u { return; }
    survey(a);
}
