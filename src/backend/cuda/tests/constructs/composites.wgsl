struct Pair { parts: vec2<u32> }
struct Nest { flag: bool, pairs: array<Pair, 3>, triple: vec3<f32>, wide: f64 }

const PRIMES = array(2u, 3u, 5u, 7u);

fn swapped(pair: Pair) -> Pair { return Pair(pair.parts.yx); }

fn check(ids: Ids, a: u32, b: u32) {
    let nest = Nest(a < b, array(Pair(vec2(a, b)), swapped(Pair(vec2(a, 1u))), Pair()), vec3(small_float(a)), 2.5);
    record_vector(vec4(nest.pairs[1].parts, nest.pairs[b % 3u].parts));
    record_vector(vec4(a, b, 3u, 4u).wzxx * 2u + vec4(PRIMES[a % 4u]));
    record(vec3(a, b, 9u)[b % 3u]);
    record_bool(nest.flag);
    record_float(nest.triple.z);
    record_double(nest.wide);
    record_vector(select(vec4(a), vec4(b), vec4(true, (a < b), false, (a > b))));
    var columns = mat2x3(nest.triple, vec3(1.0, 2.0, 3.0)) * 2.0;
    columns[a % 2u][b % 3u] = 7.0;
    record_float(columns[1].y + columns[0][2]);
    record_vector(params.table[a % 4u] + params.table);
    record(params.inner.pair.y);
}
