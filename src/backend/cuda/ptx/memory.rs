//! Pointers, and loads, stores and atomics through them.

use std::fmt::{self, Display};

use naga::{AtomicFunction, BinaryOperator as Op, TypeInner, UnaryOperator};

use super::code::{List, Operand, Spread, Type, emit};
use super::layout::{self, Leaf, Part};
use super::{Result, Scalars, Writer, unsupported};

/// The bytes of the widest load. Every variable in memory starts at a multiple of it.
pub(super) const WIDEST_ACCESS: u32 = 16;

#[derive(Clone, Copy)]
pub(super) enum Pointer {
    /// The scalars of a variable in registers, from `first` on.
    Registers {
        variable: usize,
        first: usize,
    },
    Memory(Address),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Space {
    Storage {
        binding: u32,
        caching: Caching,
    },
    Shared,
    Local,
    /// The kernel's arguments, at a constant offset.
    Arguments,
    /// The kernel's arguments, at an offset known only at run time.
    IndexedArguments,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Caching {
    Normal,
    /// Nothing writes the memory during the launch.
    ReadOnly,
    /// Every access goes to memory that all workgroups see.
    Volatile,
}

/// `base + offset` in a state space.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub(super) space: Space,
    base: Operand,
    pub(super) offset: u32,
    /// A power of two that divides `base`.
    alignment: u32,
}

impl Address {
    pub(super) fn new(space: Space, base: Operand, offset: u32) -> Self {
        Self { space, base, offset, alignment: WIDEST_ACCESS }
    }

    fn plus(self, bytes: u32) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }

    /// How many of `leaves`, from the first on, one instruction can move.
    fn vector_length(self, leaves: &[Leaf]) -> usize {
        let Leaf { ty, offset } = leaves[0];
        let fits = |&length: &usize| {
            let bytes = length as u32 * ty.bytes();
            let follows = |(leaf, i): (&Leaf, u32)| leaf.ty == ty && leaf.offset == offset + i * ty.bytes();
            bytes <= self.alignment
                && (self.offset + offset).is_multiple_of(bytes)
                && leaves.get(..length).is_some_and(|run| run.iter().zip(0..).all(follows))
        };
        if ty == Type::Bool { 1 } else { [4, 2].into_iter().find(fits).unwrap_or(1) }
    }

    fn state_space(self) -> &'static str {
        match self.space {
            Space::Storage { .. } => "global",
            Space::Shared => "shared",
            Space::Local => "local",
            Space::Arguments | Space::IndexedArguments => "param",
        }
    }

    fn caching(self, pointee: &TypeInner) -> Caching {
        match (self.space, pointee) {
            (_, TypeInner::Atomic(_)) => Caching::Volatile,
            (Space::Storage { caching, .. }, _) => caching,
            _ => Caching::Normal,
        }
    }

    /// What follows `ld` or `st` for `length` scalars.
    fn modifiers(self, caching: Caching, ty: Type, length: usize) -> impl Display {
        let (before, after) = match caching {
            Caching::Normal => ("", ""),
            Caching::ReadOnly => ("", ".nc"),
            Caching::Volatile => (".volatile", ""),
        };
        let vector = ["", ".v2", ".v4"][length / 2];
        fmt::from_fn(move |f| {
            write!(f, "{before}.{}{after}{vector}.", self.state_space())?;
            if ty == Type::Bool { f.write_str("u8") } else { ty.fmt(f) }
        })
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}+{}]", self.base, self.offset)
    }
}

impl Writer<'_> {
    /// The pointer to element `index` of what `pointer` points at. For a member of a struct the index is 0.
    pub(super) fn advance(&mut self, pointer: Pointer, part: &Part, index: Operand) -> Pointer {
        let index = self.code.convert(index, Type::U32);
        // Unrolled code holds indices past the end in branches that never run.
        let constant = index.bits().map(|index| part.count.map_or(index, |count| index.min(u64::from(count) - 1)));
        match pointer {
            Pointer::Registers { variable, first } => {
                if constant.is_none() {
                    self.move_to_memory(variable);
                }
                Pointer::Registers {
                    variable,
                    first: first + part.first + constant.unwrap_or(0) as usize * part.scalars,
                }
            }
            Pointer::Memory(address) => {
                let address = address.plus(part.offset);
                match constant.map(|index| index * u64::from(part.stride)) {
                    Some(bytes) if bytes + u64::from(address.offset) < 1 << 30 => {
                        Pointer::Memory(address.plus(bytes as u32))
                    }
                    _ => Pointer::Memory(self.add_scaled(address, index, part.stride)),
                }
            }
        }
    }

    fn add_scaled(&mut self, mut address: Address, index: Operand, stride: u32) -> Address {
        if address.space == Space::Arguments {
            address.space = Space::IndexedArguments;
            address.base = self.code.named(Type::U64, "arguments", Spread::Uniform);
        }
        // The assembler unrolls loops over a separate product and sum, but not over `mad.wide`.
        let bytes = match address.base.ty {
            Type::U64 => self.code.compute(Type::U64, "mul.wide.u32", &[index, Operand::u32(stride)]),
            _ => self.code.binary(Op::Multiply, index, Operand::u32(stride)),
        };
        let base = self.code.binary(Op::Add, address.base, bytes);
        Address { base, alignment: address.alignment.min(1 << stride.trailing_zeros()), ..address }
    }

    pub(super) fn load(&mut self, pointer: Pointer, pointee: &TypeInner) -> Result<Scalars> {
        let leaves = layout::leaves(self.module, pointee)?;
        let address = match pointer {
            Pointer::Registers { variable, first } => {
                return Ok((first..first + leaves.len()).map(|leaf| self.read_variable(variable, leaf)).collect());
            }
            Pointer::Memory(Address { space: Space::Arguments, offset, .. }) => {
                return Ok(leaves.iter().map(|leaf| self.code.argument(leaf.ty, offset + leaf.offset)).collect());
            }
            Pointer::Memory(address) => address,
        };
        let caching = address.caching(pointee);
        let is_uniform = address.base.is_uniform() && address.space != Space::Local && caching != Caching::Volatile;
        let spread = if is_uniform { Spread::Uniform } else { Spread::Varying };
        let mut scalars = Vec::with_capacity(leaves.len());
        while let Some(&Leaf { ty, offset }) = leaves.get(scalars.len()) {
            let length = address.vector_length(&leaves[scalars.len()..]);
            let loaded: Vec<_> = (0..length).map(|_| self.code.register(stored_type(ty)).with_spread(spread)).collect();
            emit!(
                self.code,
                "ld{} {{{}}}, {}",
                address.modifiers(caching, ty, length),
                List(&loaded),
                address.plus(offset)
            );
            scalars.extend(loaded.into_iter().map(|scalar| self.code.convert(scalar, ty)));
        }
        Ok(scalars.into())
    }

    pub(super) fn store(&mut self, pointer: Pointer, pointee: &TypeInner, scalars: &[Operand]) -> Result<()> {
        let address = match pointer {
            Pointer::Registers { variable, first } => {
                self.write_variable(variable, first, scalars);
                return Ok(());
            }
            Pointer::Memory(address) => address,
        };
        let leaves = layout::leaves(self.module, pointee)?;
        let mut done = 0;
        while let Some(&Leaf { ty, offset }) = leaves.get(done) {
            let length = address.vector_length(&leaves[done..]);
            let stored: Vec<_> = scalars[done..done + length]
                .iter()
                .map(|&scalar| {
                    let scalar = self.code.convert(scalar, stored_type(ty));
                    self.code.in_register(scalar)
                })
                .collect();
            let modifiers = address.modifiers(address.caching(pointee), ty, length);
            emit!(self.code, "st{modifiers} {}, {{{}}}", address.plus(offset), List(&stored));
            done += length;
        }
        Ok(())
    }

    /// Returns the old value, and for a compare-exchange whether it was replaced.
    pub(super) fn atomic(&mut self, pointer: Pointer, function: AtomicFunction, value: Operand) -> Result<Scalars> {
        let Pointer::Memory(address) = pointer else { return unsupported("atomics on private variables") };
        let ty = value.ty;
        if ty.is_float() || ty.bytes() != 4 {
            return unsupported(format!("atomics on {ty}"));
        }
        let typed = ty.to_string();
        let (name, suffix, inputs) = match function {
            AtomicFunction::Add => ("add", &*typed, vec![value]),
            AtomicFunction::Subtract => ("add", &*typed, vec![self.code.unary(UnaryOperator::Negate, value)]),
            AtomicFunction::Min => ("min", &*typed, vec![value]),
            AtomicFunction::Max => ("max", &*typed, vec![value]),
            AtomicFunction::And => ("and", "b32", vec![value]),
            AtomicFunction::InclusiveOr => ("or", "b32", vec![value]),
            AtomicFunction::ExclusiveOr => ("xor", "b32", vec![value]),
            AtomicFunction::Exchange { compare: None } => ("exch", "b32", vec![value]),
            AtomicFunction::Exchange { compare: Some(expected) } => ("cas", "b32", vec![self.scalar(expected)?, value]),
        };
        let old = self.code.register(ty);
        emit!(self.code, "atom.{}.{name}.{suffix} {old}, {address}, {}", address.state_space(), List(&inputs));
        Ok(match *inputs {
            [expected, _] => [old, self.code.binary(Op::Equal, old, expected)].into(),
            _ => [old].into(),
        })
    }
}

/// Predicates have no form in memory.
fn stored_type(ty: Type) -> Type {
    if ty == Type::Bool { Type::U32 } else { ty }
}
