//! Scalar operands and the instruction text.

use std::fmt::{self, Display, Write};

use rustc_hash::FxHashMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Type {
    Bool,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
}

impl Type {
    pub(super) fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub(super) fn is_signed(self) -> bool {
        matches!(self, Self::I32 | Self::I64)
    }

    /// The bytes in memory.
    pub(super) fn bytes(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// The type of the registers, which instructions that only move bits take as well.
    pub(super) fn untyped(self) -> &'static str {
        REGISTER_CLASSES[self.class()].0
    }

    /// The modifier that flushes subnormal numbers. It makes f32 division and roots one or two instructions, and is put
    /// on all f32 arithmetic so that comparisons agree with them about what is zero.
    pub(super) fn flush(self) -> &'static str {
        if self == Self::F32 { ".ftz" } else { "" }
    }

    fn class(self) -> usize {
        self.bytes() as usize / 4
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bool => "pred",
            Self::U32 => "u32",
            Self::I32 => "s32",
            Self::U64 => "u64",
            Self::I64 => "s64",
            Self::F32 => "f32",
            Self::F64 => "f64",
        })
    }
}

/// The PTX type and the name prefix of each class.
const REGISTER_CLASSES: [(&str, &str); 3] = [("pred", "%p"), ("b32", "%r"), ("b64", "%d")];

/// How a value differs between the lanes of a warp that run together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spread {
    Uniform,
    /// Uniform, and a multiple of the warp size.
    WholeWarps,
    /// The lane's number plus whole warps.
    Lane,
    Varying,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Register(u32),
    /// The bits, extended with zeros.
    Constant(u64),
}

/// A scalar. Its register is written once, unless it came from [`Code::register`].
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub(super) ty: Type,
    pub(super) source: Source,
    pub(super) spread: Spread,
}

impl Operand {
    /// Keeps as many of the low bits as the type has.
    pub(super) fn from_bits(ty: Type, bits: u64) -> Self {
        let mask = if ty == Type::Bool { 1 } else { u64::MAX >> (64 - 8 * ty.bytes()) };
        Self { ty, source: Source::Constant(bits & mask), spread: Spread::Uniform }
    }

    /// The value of any type that is nearest to `value`.
    pub(super) fn number(ty: Type, value: f64) -> Self {
        match ty {
            Type::F32 => Self::from_bits(ty, (value as f32).to_bits().into()),
            Type::F64 => Self::from_bits(ty, value.to_bits()),
            _ => Self::from_bits(ty, value as i64 as u64),
        }
    }

    pub(super) fn u32(value: u32) -> Self {
        Self::from_bits(Type::U32, value.into())
    }

    pub(super) fn bool(value: bool) -> Self {
        Self::from_bits(Type::Bool, value.into())
    }

    pub(super) fn bits(self) -> Option<u64> {
        match self.source {
            Source::Constant(bits) => Some(bits),
            Source::Register(_) => None,
        }
    }

    /// The value of an integer or boolean constant.
    pub(super) fn integer(self) -> Option<i128> {
        let bits = self.bits()?;
        match self.ty {
            Type::I32 => Some((bits as i32).into()),
            Type::I64 => Some((bits as i64).into()),
            Type::F32 | Type::F64 => None,
            Type::Bool | Type::U32 | Type::U64 => Some(bits.into()),
        }
    }

    pub(super) fn is_uniform(self) -> bool {
        matches!(self.spread, Spread::Uniform | Spread::WholeWarps)
    }

    /// The same bits as another type of the same size.
    pub(super) fn retyped(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    pub(super) fn with_spread(self, spread: Spread) -> Self {
        Self { spread, ..self }
    }

    /// Marks this as computed from `inputs` alone.
    pub(super) fn derived_from(self, inputs: &[Self]) -> Self {
        self.with_spread(if inputs.iter().all(|input| input.is_uniform()) { Spread::Uniform } else { Spread::Varying })
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.source, self.ty) {
            (Source::Register(number), ty) => write!(f, "{}{number}", REGISTER_CLASSES[ty.class()].1),
            (Source::Constant(bits), Type::F32) => write!(f, "0f{bits:08X}"),
            (Source::Constant(bits), Type::F64) => write!(f, "0d{bits:016X}"),
            (Source::Constant(bits), _) => write!(f, "{bits:#x}"),
        }
    }
}

/// Operands with commas between them.
pub(super) struct List<'a>(pub(super) &'a [Operand]);

impl Display for List<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(i, operand)| write!(f, "{}{operand}", if i > 0 { ", " } else { "" }))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Label(u32);

impl Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "L{}", self.0)
    }
}

/// The text between the braces of a kernel.
#[derive(Default)]
pub(super) struct Code {
    /// Declarations and parameter loads, which come before everything else.
    prologue: String,
    body: String,
    registers: [u32; 3],
    labels: u32,
    arguments: FxHashMap<(u32, Type), Operand>,
    /// For each result of a shuffle, what this lane put in.
    pub(super) shuffled_from: FxHashMap<(Source, Type), Source>,
}

/// Appends one instruction.
macro_rules! emit {
    ($code:expr, $($format:tt)*) => { $code.instruction(format_args!($($format)*)) };
}
pub(super) use emit;

fn append(text: &mut String, line: fmt::Arguments<'_>) {
    writeln!(text, "{line}").expect("a string takes any text");
}

impl Code {
    pub(super) fn instruction(&mut self, text: fmt::Arguments<'_>) {
        append(&mut self.body, format_args!("{text};"));
    }

    pub(super) fn declare(&mut self, text: fmt::Arguments<'_>) {
        append(&mut self.prologue, format_args!("{text};"));
    }

    /// A register that nothing has written yet.
    pub(super) fn register(&mut self, ty: Type) -> Operand {
        let count = &mut self.registers[ty.class()];
        *count += 1;
        Operand { ty, source: Source::Register(*count - 1), spread: Spread::Varying }
    }

    /// An instruction whose result depends on its inputs alone.
    pub(super) fn compute(&mut self, ty: Type, opcode: impl Display, inputs: &[Operand]) -> Operand {
        let result = self.register(ty);
        emit!(self, "{opcode} {result}, {}", List(inputs));
        result.derived_from(inputs)
    }

    pub(super) fn assign(&mut self, register: Operand, value: Operand) {
        emit!(self, "mov.{} {register}, {value}", register.ty.untyped());
    }

    pub(super) fn copy(&mut self, value: Operand) -> Operand {
        let register = self.register(value.ty);
        self.assign(register, value);
        register.with_spread(value.spread)
    }

    /// For the places where PTX takes no constant.
    pub(super) fn in_register(&mut self, value: Operand) -> Operand {
        if value.bits().is_some() { self.copy(value) } else { value }
    }

    /// A special register, or the address of a symbol.
    pub(super) fn named(&mut self, ty: Type, name: impl Display, spread: Spread) -> Operand {
        let register = self.register(ty);
        emit!(self, "mov.{ty} {register}, {name}");
        register.with_spread(spread)
    }

    /// The scalar at `offset` in the kernel's arguments.
    pub(super) fn argument(&mut self, ty: Type, offset: u32) -> Operand {
        if let Some(&loaded) = self.arguments.get(&(offset, ty)) {
            return loaded;
        }
        let register = self.register(ty).with_spread(Spread::Uniform);
        self.declare(format_args!("ld.param.{ty} {register}, [arguments+{offset}]"));
        self.arguments.insert((offset, ty), register);
        register
    }

    pub(super) fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    pub(super) fn place(&mut self, label: Label) {
        append(&mut self.body, format_args!("{label}:"));
    }
}

impl Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ((ty, prefix), count) in REGISTER_CLASSES.iter().zip(self.registers) {
            writeln!(f, ".reg .{ty} {prefix}<{}>;", count.max(1))?;
        }
        write!(f, "{}{}", self.prologue, self.body)
    }
}
