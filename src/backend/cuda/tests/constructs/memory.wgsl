struct Cell { wide: vec4<f64>, triple: vec3<u32>, last: u32, pair: vec2<f32>, flag: bool }

var<workgroup> cells: array<Cell, THREADS>;
var<workgroup> counters: array<atomic<u32>, 9>;
var<workgroup> least: atomic<i32>;
var<workgroup> rounds: u32;

fn check(ids: Ids, a: u32, b: u32) {
    record_vector(vec4(ids.local, arrayLength(&input)));
    record_vector(vec4(ids.global, ids.groups.x));
    cells[ids.thread] = Cell(vec4(f64(a % 99u), 1.0, 2.0, f64(b % 99u)), vec3(a, b, 3u), b, vec2(small_float(a)), a < b);
    if ids.thread < 9u { atomicStore(&counters[ids.thread], 0xf0f0u); }
    if ids.thread == 0u {
        atomicStore(&least, 0);
        rounds = a % 4u;
    }
    workgroupBarrier();
    let cell = cells[b % THREADS];
    record_double(dot(cell.wide, vec4<f64>(1.0, 2.0, 3.0, 4.0)));
    record_vector(vec4(cell.triple, cell.last + u32(cell.flag)));
    record_float(cells[a % THREADS].pair[b % 2u]);
    atomicAdd(&counters[0], a);
    atomicSub(&counters[1], a);
    atomicMax(&counters[2], a);
    atomicMin(&counters[3], a >> 16u);
    atomicAnd(&counters[4], a | 0xff00u);
    atomicOr(&counters[5], a & b & 0xf0f0fu);
    atomicXor(&counters[6], a);
    atomicMin(&least, bitcast<i32>(a));
    if ids.thread == 3u {
        record(atomicExchange(&counters[7], a));
        let refused = atomicCompareExchangeWeak(&counters[8], 1u, b);
        record(refused.old_value + u32(refused.exchanged));
        record_bool(atomicCompareExchangeWeak(&counters[8], 0xf0f0u, b).exchanged);
    }
    for (var round = workgroupUniformLoad(&rounds); round > 0u; round--) { record(round); }
    storageBarrier();
    record(atomicLoad(&counters[ids.thread % 9u]));
    record_signed(atomicLoad(&least));
}
