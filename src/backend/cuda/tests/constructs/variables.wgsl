struct Mixed { flags: array<bool, 3>, values: array<vec4<u32>, 2>, wide: f64 }

var<private> counter = 5u;
var<private> history: array<u32, 4>;

fn bump(values: ptr<function, array<u32, 4>>, at: u32) -> u32 {
    (*values)[at] += counter;
    counter++;
    return (*values)[at];
}

fn fresh(x: u32) -> u32 {
    var sum: u32;
    sum += x;
    return sum;
}

fn check(ids: Ids, a: u32, b: u32) {
    var fixed = array(a, b, 3u, 4u);
    let before = fixed;
    record(bump(&fixed, 1u) + bump(&fixed, 1u) + before[1]);
    var indexed = fixed;
    record(bump(&indexed, a % 4u) + indexed[b % 4u]);
    history[a % 4u] = b;
    record(history[b % 4u]);
    var mixed: Mixed;
    mixed.flags[a % 3u] = true;
    mixed.values[b % 2u] = vec4(a);
    mixed.values[1][a % 4u] = b;
    let copy = mixed;
    record_vector(copy.values[0] + copy.values[1] + u32(copy.flags[1]) + u32(copy.wide));

    var x = a;
    var y = 1u;
    for (var i = 0u; i < b % 5u; i++) {
        var local: u32;
        local += fresh(i);
        let old = x;
        x = y + local;
        y = old;
    }
    if a % 2u == 0u { y = 8u; } else { record(y); }
    record_vector(vec4(x, y, counter, fixed[1]));
}
