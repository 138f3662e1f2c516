//! Small shaders that together use every IR construct that the writer supports.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::super::ptx::{self, Ptx, Target};
use super::{assemble, nvidia_backend};
use crate::backend::{Backend, Binding, KernelModule, Launch, wgpu};

macro_rules! constructs {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("constructs/", $name, ".wgsl")))),*] };
}

const CONSTRUCTS: [(&str, &str); 8] =
    constructs!("integers", "floats", "composites", "variables", "control_flow", "memory", "subgroups", "divergence");

const TARGETS: [Target; 3] = [Target::Sm50, Target::Sm80, Target::Sm90];

const GROUPS: usize = 3;
const THREADS: usize = 64 * GROUPS;
const RECORDS: usize = 256;

/// The harness's `Params`; words 2 and 3 are the f64 1.5.
const PARAMS: [u32; 12] = [0, 7, 0, 0x3ff8_0000, 11, 12, 0, 0, 1, 2, 3, 4];

pub(super) fn kernel(name: &'static str, check: &str) -> KernelModule {
    let source = [include_str!("constructs/harness.wgsl"), check].concat();
    let module =
        naga::front::wgsl::parse_str(&source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    let info = info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
    let params_bytes = size_of_val(&PARAMS) as u32;
    KernelModule { name, module, info, writable: vec![false, true], params_bytes, params_are_immediate: true }
}

fn text(check: &str) -> String {
    ptx::write(&kernel("test", check), Target::Sm90).unwrap().text
}

/// The random input, and each thread's records.
fn run(backend: &dyn Backend, kernel: &KernelModule) -> (Vec<u32>, Vec<u32>) {
    let input: Vec<u32> = StdRng::seed_from_u64(3).random_iter().take(2 * THREADS).collect();
    let mut output = vec![0_u32; THREADS * RECORDS];
    let bindings = [&input, &output].map(|words| {
        let bytes = size_of_val(&words[..]) as u64;
        let memory = backend.allocate(bytes).unwrap();
        backend.write(&memory, 0, bytemuck::cast_slice(words)).unwrap();
        Binding { memory, offset: 0, bytes }
    });
    let (pipeline, params) = (backend.compile(kernel).unwrap(), bytemuck::bytes_of(&PARAMS).to_vec());
    backend
        .run(&[Launch { pipeline, bindings: bindings.to_vec(), params, groups: [GROUPS as u32, 1, 1], branch: None }])
        .unwrap();
    backend.read(&bindings[1].memory, 0, bytemuck::cast_slice_mut(&mut output)).unwrap();
    (input, output)
}

fn tensor_kernel() -> KernelModule {
    let check = "fn check(ids: Ids, a: u32, b: u32) {
        let x = vec4<f64>(vec4(small_float(a), small_float(b), small_float(a >> 8u), small_float(b >> 8u)));
        let d = tensor_multiply_add(x.xy, x.z, x.wzyx, ids.thread);
        for (var i = 0; i < 4; i++) { record_double(d[i]); }
    }";
    kernel("tensor", &[include_str!("../../../../shaders/prelude/tensor.wgsl"), check].concat())
}

fn copying_kernel() -> KernelModule {
    let check = "var<workgroup> slots: array<u32, 2u * THREADS>;
    fn start_copy_input(slot: u32, index: u32, exists: bool) { slots[slot] = select(0u, input[index], exists); }
    fn check(ids: Ids, a: u32, b: u32) {
        start_copy_input(ids.thread, a % THREADS, b % 2u == 0u);
        commit_copies();
        start_copy_input(THREADS + ids.thread, b % THREADS, true);
        commit_copies();
        await_copies(1u);
        workgroupBarrier();
        record(slots[b % THREADS]);
        await_copies(0u);
        record(slots[THREADS + ids.thread]);
    }";
    kernel("copies", &[include_str!("../../../../shaders/prelude/copies.wgsl"), check].concat())
}

fn every_construct(target: Target) -> Vec<Ptx> {
    let kernels = CONSTRUCTS.iter().map(|(name, check)| kernel(name, check)).chain([tensor_kernel(), copying_kernel()]);
    kernels.map(|kernel| ptx::write(&kernel, target).unwrap()).collect()
}

#[test]
fn every_construct_is_written() {
    TARGETS.into_iter().flat_map(every_construct).for_each(|ptx| assert!(ptx.text.contains(".entry"), "{}", ptx.name));
}

#[test]
#[ignore = "needs NVIDIA's assembler, which GIVENS_PTXAS names; `.ci/run test` sets that up"]
fn ptxas_assembles_every_construct() {
    TARGETS.into_iter().for_each(|target| assemble(target, every_construct(target)));
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn every_construct_computes_what_it_does_through_wgpu() {
    let cuda = nvidia_backend();
    let same_card = pollster::block_on(wgpu::adapters()).into_iter().find(|(_, info)| info.name == cuda.info.name);
    let (adapter, info) = same_card.expect("wgpu does not reach the NVIDIA GPU");
    let wgpu = pollster::block_on(wgpu::open(&adapter, info)).unwrap();
    let differences: Vec<_> = CONSTRUCTS
        .into_iter()
        .filter(|&(name, _)| name != "divergence")
        .filter_map(|(name, check)| {
            let kernel = kernel(name, check);
            let ((_, ours), (_, theirs)) = (run(&cuda, &kernel), run(&wgpu, &kernel));
            assert!(ours.iter().any(|&word| word != 0), "{name} recorded nothing");
            let differing = (0..ours.len()).filter(|&i| ours[i] != theirs[i]);
            let by_record: std::collections::BTreeMap<_, _> =
                differing.map(|i| (i % RECORDS, (i / RECORDS, ours[i], theirs[i]))).collect();
            (!by_record.is_empty()).then(|| format!("{name}: {by_record:x?}"))
        })
        .collect();
    assert!(differences.is_empty(), "record: (thread, CUDA, wgpu)\n{}", differences.join("\n"));
}

#[test]
fn a_kernel_that_starts_early_does_not_read_through_the_read_only_cache() {
    let reader = kernel("reader", "fn check(ids: Ids, a: u32, b: u32) { record(a + b); }");
    let [late, early] = [Target::Sm80, Target::Sm90].map(|target| ptx::write(&reader, target).unwrap().text);
    assert!(late.contains("ld.global.nc") && !late.contains("griddepcontrol"));
    assert!(early.contains("griddepcontrol.wait") && !early.contains(".nc"));
}

/// wgpu is no reference here: Vulkan does not bring lanes together again after every branch.
#[test]
#[ignore = "needs an NVIDIA GPU"]
fn subgroup_operations_count_the_lanes_that_get_there() {
    let cuda = nvidia_backend();
    let (input, output) = run(&cuda, &kernel("divergence", include_str!("constructs/divergence.wgsl")));
    for (input, output) in input.chunks(2 * 32).zip(output.chunks(RECORDS * 32)) {
        let mut expected = vec![Vec::new(); 32];
        let mut survey = |gets_there: &dyn Fn(u32, u32) -> bool| {
            let lanes: Vec<_> = (0..32).filter(|lane| gets_there(input[2 * lane], input[2 * lane + 1])).collect();
            let values: Vec<_> = lanes.iter().map(|lane| input[2 * lane]).collect();
            let sum = |values: &[u32]| values.iter().fold(0_u32, |sum, &value| sum.wrapping_add(value));
            let small: Vec<_> = values.iter().map(|value| value % 999).collect();
            for (rank, &lane) in lanes.iter().enumerate() {
                let ballot = lanes.iter().map(|lane| 1 << lane).sum();
                let floats = small.iter().max().unwrap() + sum(&small);
                expected[lane].extend([ballot, sum(&values), values[0], sum(&values[..rank]), floats]);
            }
        };
        survey(&|a, b| a < b);
        survey(&|a, b| a >= b);
        survey(&|_, _| true);
        survey(&|a, b| b % 4 >= 2 || a % 2 == 0);
        (0..6).for_each(|i| survey(&|a, b| i < a % 6 && if b % 3 == 0 { i < 2 } else { i != b % 4 }));
        survey(&|_, _| true);
        survey(&|a, _| a % 3 == 0);
        survey(&|a, _| a % 3 != 0);
        survey(&|_, b| b % 5 != 0);
        for (expected, records) in expected.iter().zip(output.chunks(RECORDS)) {
            assert_eq!(records[..expected.len()], expected[..]);
        }
    }
}

/// wgpu is no reference here: the crate compiles its shaders without the checks that define these cases.
#[test]
#[ignore = "needs an NVIDIA GPU"]
fn division_by_zero_and_long_shifts_follow_wgsl() {
    let cuda = nvidia_backend();
    let check = "fn check(ids: Ids, a: u32, b: u32) {
        record_vector(vec4(a / params.zero, a % params.zero, a << b, a >> b));
        record_signed(bitcast<i32>(params.zero + 0x80000000u) / (i32(params.zero) - 1));
    }";
    let (input, output) = run(&cuda, &kernel("undefined", check));
    for (input, records) in input.chunks(2).zip(output.chunks(RECORDS)) {
        let (a, b) = (input[0], input[1]);
        assert_eq!(records[..5], [a, 0, a.wrapping_shl(b), a.wrapping_shr(b), 1 << 31]);
    }
}

#[test]
fn newer_targets_multiply_tensors_in_one_instruction() {
    for target in [Target::Sm80, Target::Sm90] {
        let ptx = ptx::write(&tensor_kernel(), target).unwrap();
        assert!(ptx.text.contains("mma.sync") && !ptx.text.contains("bar.sync"));
    }
}

#[test]
fn newer_targets_copy_without_registers() {
    for target in TARGETS {
        let text = ptx::write(&copying_kernel(), target).unwrap().text;
        for instruction in ["cp.async.ca", "cp.async.commit_group", "cp.async.wait_group 1"] {
            assert_eq!(text.contains(instruction), target >= Target::Sm80, "{instruction}");
        }
        assert_eq!(text.contains("st.shared"), target < Target::Sm80);
    }
}

/// The oldest target takes the portable body. A card runs the code for older targets too.
#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_newer_instructions_do_what_the_portable_bodies_do() {
    let mut cuda = nvidia_backend();
    let targets = Vec::from_iter(TARGETS.into_iter().filter(|&target| target <= cuda.target));
    for kernel in [tensor_kernel(), copying_kernel()] {
        let records = Vec::from_iter(targets.iter().map(|&target| {
            cuda.target = target;
            run(&cuda, &kernel).1
        }));
        assert!(records[0].iter().any(|&word| word != 0), "nothing was recorded");
        assert!(records.windows(2).all(|pair| pair[0] == pair[1]), "{}", kernel.name);
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_shader_may_use_all_of_the_shared_memory() {
    let cuda = nvidia_backend();
    let words = cuda.info.workgroup_bytes() / 4;
    let check = format!(
        "var<workgroup> words: array<u32, {words}>;
        fn check(ids: Ids, a: u32, b: u32) {{
            words[{words}u - 1u - ids.thread] = a;
            workgroupBarrier();
            record(words[{words}u - 1u - (ids.thread ^ 33u)]);
        }}"
    );
    let (input, output) = run(&cuda, &kernel("shared", &check));
    assert!((0..THREADS).all(|thread| output[thread * RECORDS] == input[2 * (thread ^ 33)]));
}

#[test]
fn constant_indices_through_calls_keep_an_array_in_registers() {
    let with_index = |index| {
        text(&format!(
            "fn put(values: ptr<function, array<u32, 8>>, at: u32, x: u32) {{ if at < 4u {{ (*values)[2u * at] = x; }} }}
            fn check(ids: Ids, a: u32, b: u32) {{ var values: array<u32, 8>; put(&values, {index}, a); record(values[6]); }}"
        ))
    };
    assert!(!with_index("3u").contains(".local") && !with_index("3u").contains("bra"));
    assert!(with_index("b").contains(".local"));
}

#[test]
fn shuffles_take_a_constant_mask_unless_lanes_may_part() {
    let votes = |condition| {
        let check = format!(
            "fn check(ids: Ids, a: u32, b: u32) {{
                for (var i = 0u; i < params.seven; i++) {{ if {condition} {{ break; }} record(subgroupShuffleXor(a, 1u)); }}
            }}"
        );
        text(&check).contains("vote.sync.ballot")
    };
    for uniform in
        ["input[i] > 3u", "ids.subgroup == i", "ids.thread / 32u == i", "ids.thread >= 32u * i", "subgroupAny(a < i)"]
    {
        assert!(!votes(uniform), "{uniform}");
    }
    for varying in ["a > i", "ids.thread / 16u == i", "ids.thread > 32u", "input[ids.lane] > 3u"] {
        assert!(votes(varying), "{varying}");
    }
}

#[test]
fn an_atomic_in_the_test_of_a_loop_is_loaded_once_a_turn() {
    let check = "var<workgroup> left: atomic<u32>;
        fn check(ids: Ids, a: u32, b: u32) { loop { let seen = atomicLoad(&left); if seen == 0u { break; } record(seen); } }";
    assert_eq!(text(check).matches("ld.volatile").count(), 1);
}

#[test]
fn an_unsupported_construct_is_named() {
    for (expression, name) in
        [("tanh(x)", "Tanh"), ("(mat2x2(x, x, x, x) * vec2(x)).x", "matrices"), ("quadSwapX(x)", "QuadSwap")]
    {
        let check = format!("fn check(ids: Ids, a: u32, b: u32) {{ let x = f32(a); record_float({expression}); }}");
        let error = ptx::write(&kernel("odd", &check), Target::Sm90).err().unwrap().to_string();
        assert!(error.contains("odd") && error.contains(name), "{error}");
    }
}
