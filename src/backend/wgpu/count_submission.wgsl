// The last kernel of a submission: it runs only if the driver let the others finish.

@group(0) @binding(0) var<storage, read_write> submissions: u32;

@compute @workgroup_size(1)
fn main() { submissions++; }
