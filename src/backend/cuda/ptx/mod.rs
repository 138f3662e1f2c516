//! Writes a kernel's naga IR as PTX.
//!
//! Every call is inlined and every composite is flattened into scalars, each a constant or a virtual register.
//! Integers and booleans are folded on the way, which keeps arrays with constant indices in registers and drops dead
//! branches. Everything else, from scheduling to register allocation, is left to the driver's assembler.
//!
//! The code for a statement can depend on what comes after it: a variable needs memory if any index into it is dynamic.
//! So a pass over the kernel collects [`Fact`]s as it writes, and is repeated until it learns nothing new.

mod arithmetic;
mod code;
mod copies;
mod entry;
mod expression;
mod facts;
mod flow;
mod layout;
mod math;
mod memory;
mod statement;
mod subgroup;
mod tensor;
mod variable;

use std::rc::Rc;

use naga::valid::FunctionInfo;
use naga::{Function, GlobalVariable, Handle, Module};
use rustc_hash::FxHashMap;

use self::code::{Code, Operand};
pub(super) use self::entry::{Arguments, MAX_PARAMS_BYTES};
use self::facts::{Fact, Facts, Site};
use self::flow::Flow;
use self::memory::Pointer;
use self::variable::Variable;
use crate::Error;
use crate::backend::KernelModule;

/// The threads of a warp, which is CUDA's subgroup.
pub(super) const LANES: u32 = 32;

/// The instruction set to write for: a compute capability times ten.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Target {
    Sm50 = 50,
    /// Adds integer reductions over a warp, asynchronous copies, and f64 tensor cores.
    Sm80 = 80,
    /// Adds launches that overlap the end of the one before.
    Sm90 = 90,
}

impl Target {
    /// The newest target that a card runs.
    pub(super) fn for_capability(capability: i32) -> Option<Self> {
        [Self::Sm90, Self::Sm80, Self::Sm50].into_iter().find(|&target| target as i32 <= capability)
    }

    /// Whether a kernel may start before the launch before it has ended, and then waits for that itself.
    pub(super) fn starts_early(self) -> bool {
        self >= Self::Sm90
    }

    /// The oldest PTX version with every instruction that is written for this target.
    fn ptx_version(self) -> &'static str {
        match self {
            Self::Sm50 => "6.3",
            Self::Sm80 => "7.0",
            Self::Sm90 => "7.8",
        }
    }
}

/// A kernel as PTX, with what a launch must know about it.
pub(super) struct Ptx {
    pub(super) text: String,
    /// The entry point's name, which is what NVIDIA's tools show.
    pub(super) name: String,
    pub(super) threads: [u32; 3],
    pub(super) dynamic_shared_bytes: u32,
    pub(super) arguments: Arguments,
}

pub(super) fn write(kernel: &KernelModule, target: Target) -> crate::Result<Ptx> {
    let mut facts = Facts::default();
    loop {
        let known = facts.count();
        let ptx = Writer::new(kernel, target, &mut facts).kernel().map_err(|Unsupported(what)| {
            Error::kernel(kernel.name, format!("the PTX writer does not support {what}"))
        })?;
        if facts.count() == known {
            return Ok(ptx);
        }
    }
}

/// The name of a construct that cannot be written.
struct Unsupported(String);

type Result<T> = std::result::Result<T, Unsupported>;

fn unsupported<T>(what: impl Into<String>) -> Result<T> {
    Err(Unsupported(what.into()))
}

/// The name of an IR enum's variant, without its fields.
fn variant_name(node: &impl std::fmt::Debug) -> String {
    format!("{node:?}").chars().take_while(char::is_ascii_alphanumeric).collect()
}

/// The scalars of a value, in the order of their addresses.
type Scalars = Rc<[Operand]>;

#[derive(Clone)]
enum Value {
    Data(Scalars),
    Pointer(Pointer),
}

/// One inlined call.
struct Frame<'a> {
    function: &'a Function,
    info: &'a FunctionInfo,
    site: Site,
    arguments: Vec<Value>,
    locals: Vec<Pointer>,
    /// For each expression, its value once it has been emitted.
    values: Vec<Option<Value>>,
    result: Option<Vec<Operand>>,
}

impl<'a> Frame<'a> {
    fn new(function: &'a Function, info: &'a FunctionInfo, site: Site, arguments: Vec<Value>) -> Self {
        let values = vec![None; function.expressions.len()];
        Self { function, info, site, arguments, locals: Vec::new(), values, result: None }
    }
}

/// One pass over a kernel.
struct Writer<'a> {
    kernel: &'a KernelModule,
    module: &'a Module,
    target: Target,
    facts: &'a mut Facts,
    code: Code,
    frame: Frame<'a>,
    flow: Flow,
    globals: FxHashMap<Handle<GlobalVariable>, Pointer>,
    variables: Vec<Variable>,
}

impl<'a> Writer<'a> {
    fn new(kernel: &'a KernelModule, target: Target, facts: &'a mut Facts) -> Self {
        let entry = &kernel.module.entry_points[0];
        Self {
            kernel,
            module: &kernel.module,
            target,
            facts,
            code: Code::default(),
            frame: Frame::new(&entry.function, kernel.info.get_entry_point(0), Site::ENTRY, Vec::new()),
            flow: Flow::new(entry.workgroup_size.iter().product()),
            globals: FxHashMap::default(),
            variables: Vec::new(),
        }
    }
}
