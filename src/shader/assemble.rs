//! Joining a kernel, its constants and the prelude into one WGSL module.

use std::borrow::Cow;
use std::fmt::Write;

use super::array_names::spell_out_arrays;
use super::expand::{Loops, expand};
use super::prune::prune;
use super::{Constant, IS_CUT, Variant};
use crate::hardware::Capabilities;

const PRELUDE: &str = r#"@include("prelude/real") @include("prelude/scalar") @include("prelude/lanes")"#;

/// The part of the prelude that only kernels have.
const ARGUMENTS: &str = r#"@include("prelude/arguments")"#;

/// With `GIVENS_TEST_PERTURB` set, the tests' division and roots are as inexact as WGSL allows.
fn division() -> &'static str {
    #[cfg(test)]
    if std::env::var_os("GIVENS_TEST_PERTURB").is_some() {
        return include_str!("../testing/perturbed_division.wgsl");
    }
    r#"@include("prelude/division")"#
}

/// The whole kernel.
pub(crate) fn assemble(variant: &Variant, capabilities: &Capabilities) -> Result<String, String> {
    let source = join(variant, capabilities.lanes, ARGUMENTS, Loops::Unrolled)?;
    // The PTX writer looks for `RESIDENT_GROUPS` by its name.
    let source = prune(&source, &["var<storage", "var<uniform", "@compute", "const RESIDENT_GROUPS"]);
    with_hidden_params(variant, &spell_out_arrays(source))
}

/// Only the kernel's buffers and parameters, which take next to no time to parse.
pub(super) fn assemble_interface(variant: &Variant, capabilities: &Capabilities) -> Result<String, String> {
    let source = join(variant, capabilities.lanes, ARGUMENTS, Loops::Dropped)?;
    with_hidden_params(variant, &prune(&source, &["var<storage", "var<uniform"]))
}

/// Only the kernel's workgroup memory, used or not, and an empty entry point of its size.
#[cfg(test)]
pub(crate) fn assemble_footprint(variant: &Variant, lanes: usize) -> Result<String, String> {
    let source = join(variant, lanes, ARGUMENTS, Loops::Dropped)?;
    let (before, entry) = source.split_once("@compute").ok_or("the kernel has no entry point")?;
    let (size, rest) = entry.split_once("fn main").ok_or("the entry point is not `main`")?;
    let source = format!("{before} @compute {size} fn main() {{}} fn former_main{rest}");
    Ok(prune(&source, &["var<workgroup", "@compute"]))
}

/// The functions of a shader that has no entry point, for any device. They still read `params.hidden_zero`.
#[cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
pub(crate) fn library_source(
    shader: &'static super::Shader,
    element: crate::scalar::Element,
    sizes: &[(&'static str, usize)],
) -> crate::Result<String> {
    let constants = sizes.iter().map(|&(name, size)| (name, Constant::Size(size))).collect();
    join(&Variant { shader, element, constants }, 1, "", Loops::Unrolled)
        .map_err(|reason| crate::Error::kernel(shader.name, reason))
}

fn join(variant: &Variant, lanes: usize, arguments: &str, loops: Loops) -> Result<String, String> {
    let element = variant.element;
    let needs_f64 = element.is_double() || variant.shader.source.contains("prelude/tensor");
    let mut source = String::from(if needs_f64 { "enable wgpu_f64;\n" } else { "" });
    let given = [
        ("IS_DOUBLE", Constant::Flag(element.is_double())),
        ("IS_COMPLEX", Constant::Flag(element.is_complex())),
        ("LANES", Constant::Size(lanes)),
    ];
    let is_whole = (!variant.is_cut()).then_some((IS_CUT, Constant::Flag(false)));
    let edited = super::edited_source(&format!("{}.wgsl", variant.shader.name));
    let mut own_source = edited.map_or(Cow::from(variant.shader.source), Cow::from);
    for (name, value) in given.iter().chain(&is_whole).chain(&variant.constants) {
        // Writing to a `String` cannot fail.
        let _ = match value {
            Constant::Size(size) => writeln!(source, "const {name} = {size}u;"),
            Constant::Flag(flag) => writeln!(source, "const {name} = {flag};"),
            Constant::Code(code) => {
                own_source = own_source.replace(&format!("@splice({name})"), code).into();
                Ok(())
            }
        };
    }
    source.extend([PRELUDE, division(), arguments, &own_source]);
    expand(&source, loops)
}

/// Adds the members that the prelude reads to the kernel's `Params`.
fn with_hidden_params(variant: &Variant, source: &str) -> Result<String, String> {
    let start = source.find("struct Params").ok_or("the kernel declares no `struct Params`")?;
    let (members, rest) = source.split_at(start + source[start..].find('}').ok_or("`Params` is not closed")?);
    let first_group = if variant.is_cut() { "first_group: u32, " } else { "" };
    Ok(format!("{}, {first_group}hidden_zero: u32 {rest}", members.trim_end().trim_end_matches(',')))
}
