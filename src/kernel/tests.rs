//! Every kernel variant fits its device's limits and translates to each native shading language.

mod fxc;
mod limits;

use std::collections::{BTreeSet, HashSet};
use std::hash::BuildHasher;
use std::path::Path;

use naga::back::{hlsl, msl, spv};
use naga::{Expression, Handle, MathFunction as Math};
use rustc_hash::FxBuildHasher;

use crate::backend::KernelModule;
use crate::hardware::{Capabilities, DeviceInfo};
use crate::testing::catalog::{Catalog, assert_covers_every_kernel, described, webgpu_floor, with_tensor_cores};

fn assert_fits(kernel: &KernelModule, capabilities: &Capabilities) {
    let (name, module) = (kernel.name, &kernel.module);
    let used = |handle: naga::Handle<naga::GlobalVariable>| !kernel.info.get_entry_point(0)[handle].is_empty();
    let shared = module
        .global_variables
        .iter()
        .filter(|&(handle, variable)| variable.space == naga::AddressSpace::WorkGroup && used(handle));
    let bytes: u32 =
        shared.map(|(_, variable)| module.types[variable.ty].inner.size(module.to_ctx()).next_multiple_of(16)).sum();
    assert!(bytes as usize <= capabilities.workgroup_bytes, "{name} takes {bytes} bytes of workgroup memory");
    let threads: u32 = module.entry_points[0].workgroup_size.iter().product();
    assert!(threads as usize <= capabilities.max_threads, "{name} has {threads} threads");
}

fn assert_translates(kernel: &KernelModule, with_f64: bool) {
    let KernelModule { name, module, info, .. } = kernel;
    let options = spv::Options { lang_version: (1, 3), ..Default::default() };
    let words =
        spv::write_vec(module, info, &options, None).unwrap_or_else(|error| panic!("{name} as SPIR-V: {error}"));
    if let Some(folder) = std::env::var_os("GIVENS_DUMP_SPIRV") {
        let file = format!("{}-{:x}.spv", name.replace('/', "-"), FxBuildHasher.hash_one(&words));
        std::fs::write(Path::new(&folder).join(file), bytemuck::cast_slice(&words)).unwrap();
    }
    let arrays = module.types.iter().map(|(_, ty)| &ty.inner).filter(|ty| matches!(ty, naga::TypeInner::Array { .. }));
    let mut seen = HashSet::new();
    arrays.for_each(|array| assert!(seen.insert(array), "{name} has {array:?} twice, as types that cannot be mixed"));
    // Only Vulkan has f64.
    if with_f64 {
        return;
    }
    let options = msl::Options { lang_version: (2, 4), ..Default::default() };
    msl::write_string(module, info, &options, &Default::default())
        .unwrap_or_else(|error| panic!("{name} as MSL: {error}"));
    let immediates_target = Some(hlsl::BindTarget { space: 2, ..Default::default() });
    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, immediates_target, ..Default::default() };
    hlsl::Writer::new(String::new(), &options, &Default::default())
        .write(module, info, None)
        .unwrap_or_else(|error| panic!("{name} as HLSL: {error}"));
}

/// Else the perturbed run would pass a kernel that relies on exact division.
fn assert_divides_through_the_prelude(kernel: &KernelModule) {
    let KernelModule { name, module, info, .. } = kernel;
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    for (function, info) in functions.chain([(&module.entry_points[0].function, info.get_entry_point(0))]) {
        let is_inexact = |(handle, expression): (Handle<Expression>, &Expression)| match *expression {
            Expression::Binary { op: naga::BinaryOperator::Divide, .. } => {
                info[handle].ty.inner_with(&module.types).scalar_kind() == Some(naga::ScalarKind::Float)
            }
            Expression::Math { fun, .. } => matches!(fun, Math::Sqrt | Math::InverseSqrt | Math::Length),
            _ => false,
        };
        let function_name = function.name.as_deref().unwrap_or_default();
        let is_prelude = ["divide", "root", "inverse_root"].contains(&function_name);
        assert!(
            is_prelude || !function.expressions.iter().any(is_inexact),
            "{function_name} of {name} bypasses the prelude"
        );
    }
}

fn check(info: DeviceInfo) -> Catalog {
    let (capabilities, catalog) = (info.capabilities, Catalog::of(info));
    assert!(catalog.sources.len() <= catalog.kernels.len());
    for kernel in &catalog.kernels {
        assert_fits(kernel, &capabilities);
        assert_divides_through_the_prelude(kernel);
        assert_translates(kernel, capabilities.f64);
    }
    catalog
}

#[test]
fn variants_for_the_webgpu_floor_fit_and_translate() {
    assert!(!check(webgpu_floor()).kernels.is_empty());
}

#[test]
fn variants_for_apple_fit_and_translate() {
    assert!(!check(described("apple")).kernels.is_empty());
}

#[test]
fn variants_for_nvidia_fit_and_translate_and_cover_every_kernel() {
    let mut catalog = check(described("h100"));
    catalog.kernels.extend(Catalog::of_work(with_tensor_cores(), crate::blas::tests::exercise::<f64>).kernels);
    assert_covers_every_kernel(&catalog);
}

#[test]
#[ignore = "needs Node.js with npm's `webgpu`, whose folder GIVENS_TINT names; `.ci/run tint` sets that up"]
fn tint_accepts_every_single_precision_variant() {
    let mut nvidia = described("h100");
    nvidia.capabilities.f64 = false;
    let sources = [webgpu_floor(), described("apple"), nvidia].map(|info| Catalog::of(info).sources);
    let folder = tempfile::tempdir().unwrap();
    for (index, (name, source)) in BTreeSet::from_iter(sources.concat()).iter().enumerate() {
        std::fs::write(folder.path().join(format!("{}-{index}.wgsl", name.replace('/', "-"))), source).unwrap();
    }
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/tint.mjs");
    let packages = std::env::var_os("GIVENS_TINT").expect("GIVENS_TINT is not set");
    assert!(
        std::process::Command::new("node").arg(script).arg(packages).arg(folder.path()).status().unwrap().success()
    );
}
