//! From a `.wgsl` file and its constants to a module that a backend can compile.

mod aliases;
mod array_names;
mod assemble;
mod constant;
mod expand;
mod expression;
mod module;
mod prune;
mod signature;

pub(crate) use aliases::Aliases;
#[cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
pub(crate) use assemble::library_source;
#[cfg(test)]
pub(crate) use assemble::{assemble, assemble_footprint};
pub(crate) use constant::{find_constant, shader_constant};
pub(crate) use module::build_module;
pub(crate) use signature::{ParamKind, Signature};

use std::borrow::Cow;

use crate::scalar::Element;

/// The source of a kernel, before its scalar type and constants are chosen. Make one with [`shader!`].
pub(crate) struct Shader {
    pub(crate) name: &'static str,
    pub(crate) source: &'static str,
}

/// `static PANEL: Shader = shader!("qr/panel");` names a file under `shaders/`.
macro_rules! shader {
    ($name:literal) => {
        $crate::shader::Shader {
            name: $name,
            source: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl")),
        }
    };
}
pub(crate) use shader;

/// In a debug build, the file of this path under the folder `GIVENS_SHADERS`. It lets a kernel be tried without a build.
fn edited_source(path: &str) -> Option<String> {
    let folder = std::env::var_os("GIVENS_SHADERS").filter(|_| cfg!(debug_assertions))?;
    std::fs::read_to_string(std::path::Path::new(&folder).join(path)).ok()
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Constant {
    Size(usize),
    Flag(bool),
    /// WGSL that takes the place of each `@splice(NAME)` in the shader's own file.
    Code(Cow<'static, str>),
}

/// The flag of a variant whose launches each take a range of the workgroups, from `params.first_group` on.
pub(crate) const IS_CUT: &str = "IS_CUT";

/// A shader with everything chosen that is fixed at compile time.
#[derive(Clone)]
pub(crate) struct Variant {
    pub(crate) shader: &'static Shader,
    pub(crate) element: Element,
    pub(crate) constants: Vec<(&'static str, Constant)>,
}

impl Variant {
    fn is_cut(&self) -> bool {
        self.constants.iter().any(|(name, _)| *name == IS_CUT)
    }
}

impl PartialEq for Variant {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.shader, other.shader) && self.element == other.element && self.constants == other.constants
    }
}

impl Eq for Variant {}

impl std::hash::Hash for Variant {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.shader, state);
        self.element.hash(state);
        self.constants.iter().for_each(|(_, value)| value.hash(state));
    }
}

impl std::fmt::Display for Variant {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {:?}", self.shader.name, self.element)?;
        self.constants.iter().try_for_each(|(name, value)| match value {
            Constant::Size(size) => write!(f, " {name}={size}"),
            Constant::Flag(flag) => write!(f, " {name}={flag}"),
            Constant::Code(code) => write!(f, " {name}={code:?}"),
        })
    }
}
