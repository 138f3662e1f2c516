fn check(ids: Ids, a: u32, b: u32) {
    record_vector(vec4(ids.lane, ids.subgroup, ids.lanes, ids.subgroups));
    record_vector(subgroupShuffle(vec4(a, b, 1u, ids.thread), b % 32u));
    record_vector(vec4(subgroupShuffleXor(a, 5u), subgroupBroadcast(a, 3u), subgroupBroadcastFirst(b), subgroupBallot(a < b).x));
    record(select(0u, subgroupShuffleUp(a, 2u), ids.lane >= 2u) + select(0u, subgroupShuffleDown(b, 3u), ids.lane < 29u));
    record_vector(vec4(subgroupAdd(a), subgroupMin(a), subgroupMax(a), subgroupMul(a | 1u)));
    record_vector(vec4(subgroupAnd(a | 0xffffu), subgroupOr(a & 0xffu), subgroupXor(a), u32(subgroupMin(bitcast<i32>(a)))));
    record_vector(vec4(subgroupInclusiveAdd(a), subgroupExclusiveAdd(a), subgroupExclusiveMul(a | 1u), subgroupAdd(1u)));
    record_bool(subgroupAll(a % 50u != 0u));
    record_bool(subgroupAny(a % 50u == 0u));
    let x = small_float(a);
    record_float(subgroupAdd(x) + subgroupMax(x) - subgroupMin(x) + subgroupInclusiveAdd(x));
    record_double(subgroupAdd(f64(x)) + subgroupShuffleXor(vec2(f64(x)), 16u).y + subgroupMax(f64(x)));
    if ids.subgroup == 1u { record(subgroupAdd(b)); }
}
