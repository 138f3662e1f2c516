//! From a `.wgsl` file to a launch: assembly, the cache of compiled variants, and arguments passed by name.

mod arguments;
mod assemble;
mod cache;
mod expand;
mod expression;
mod launch;
mod signature;
#[cfg(test)]
mod tests;

#[cfg(feature = "wgpu-31")]
pub(crate) use assemble::library_source;
pub(crate) use cache::KernelCache;
pub(crate) use launch::Kernel;

use crate::scalar::Element;

/// The source of a kernel, before its scalar type and constants are chosen. Make one with [`shader!`].
pub(crate) struct Shader {
    pub(crate) name: &'static str,
    /// The kernel's own file, then the files whose functions it calls.
    pub(crate) files: &'static [&'static str],
}

/// `static PANEL: Shader = shader!("qr/panel", "prelude/workgroup");` names files under `shaders/`, the kernel's first.
macro_rules! shader {
    ($name:literal $(, $library:literal)* $(,)?) => {
        $crate::kernel::Shader {
            name: $name,
            files: &[
                include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl")),
                $(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $library, ".wgsl")),)*
            ],
        }
    };
}
pub(crate) use shader;

/// `size` rounded up to four binary digits (…15, 16, 18, 20, … 32, 36…), for a constant that many sizes share.
pub(crate) fn bucket(size: usize) -> usize {
    size.next_multiple_of((size.next_power_of_two() / 16).max(1))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Constant {
    Size(usize),
    Flag(bool),
}

/// A shader with everything chosen that is fixed at compile time.
#[derive(Clone)]
struct Variant {
    shader: &'static Shader,
    element: Element,
    constants: Vec<(&'static str, Constant)>,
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
