// Does what `prelude/lanes.wgsl` relies on: each thread, numbered by its subgroup and lane, writes the number of its
// partner in a shuffle. The largest distance comes in as word 0.

@group(0) @binding(0) var<storage, read_write> words: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(subgroup_id) subgroup: u32, @builtin(subgroup_size) size: u32, @builtin(subgroup_invocation_id) lane: u32) {
    let thread = subgroup * size + lane;
    let partner = subgroupShuffleXor(thread, words[0]);
    if thread < 256u { words[1u + thread] = partner; }
}
