// Each file beside this one defines `check`, which gets two random words and records what it computes from them.
// Floating-point results are exact or rounded coarsely, so that every right compiler records the same words.

enable wgpu_f64;

struct Inner { wide: f64, pair: vec2<u32> }
struct Params { zero: u32, seven: u32, inner: Inner, table: vec4<u32> }

var<immediate> params: Params;
@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;

const THREADS = 64u;
const RECORDS = 256u;

struct Ids {
    @builtin(local_invocation_index) thread: u32,
    @builtin(local_invocation_id) local: vec3<u32>,
    @builtin(global_invocation_id) global: vec3<u32>,
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_size) lanes: u32,
    @builtin(num_subgroups) subgroups: u32,
}

var<private> next: u32;

fn record(x: u32) {
    output[next] = x;
    next += 1u;
}

fn record_signed(x: i32) { record(bitcast<u32>(x)); }
fn record_bool(x: bool) { record(u32(x)); }
fn record_wide(x: u64) { record(u32(x)); record(u32(x >> 32u)); }
fn record_float(x: f32) { record_signed(i32(x * 16.0)); }
fn record_double(x: f64) { record_signed(i32(x * 16.0)); }
fn record_vector(x: vec4<u32>) { record(x.x); record(x.y); record(x.z); record(x.w); }

// A multiple of 1/4 in [-32, 32).
fn small_float(x: u32) -> f32 { return f32(i32(x & 255u) - 128) / 4.0; }

@compute @workgroup_size(THREADS)
fn main(ids: Ids) {
    let index = ids.group.x * THREADS + ids.thread;
    next = index * RECORDS;
    check(ids, input[2u * index], input[2u * index + 1u]);
}
