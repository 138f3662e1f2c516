//! Where the scalars of a type lie, in memory and in a flattened value.

use naga::{ArraySize, Module, ScalarKind, TypeInner, VectorSize};

use super::code::{Operand, Type};
use super::{Result, Scalars, unsupported, variant_name};

/// One scalar of a type.
#[derive(Clone, Copy)]
pub(super) struct Leaf {
    pub(super) ty: Type,
    pub(super) offset: u32,
}

/// A member of a struct, or the first element of an array, matrix or vector.
pub(super) struct Part {
    /// The bytes before a member.
    pub(super) offset: u32,
    /// The scalars before a member.
    pub(super) first: usize,
    /// The bytes from one element to the next; 0 for a member.
    pub(super) stride: u32,
    pub(super) scalars: usize,
    /// How many elements there are, if that is fixed; 1 for a member.
    pub(super) count: Option<u32>,
}

pub(super) fn scalar_type(scalar: naga::Scalar) -> Result<Type> {
    Ok(match (scalar.kind, scalar.width) {
        (ScalarKind::Bool, _) => Type::Bool,
        (ScalarKind::Uint, 4) => Type::U32,
        (ScalarKind::Uint, 8) => Type::U64,
        (ScalarKind::Sint, 4) => Type::I32,
        (ScalarKind::Sint, 8) => Type::I64,
        (ScalarKind::Float, 4) => Type::F32,
        (ScalarKind::Float, 8) => Type::F64,
        (kind, width) => return unsupported(format!("{kind:?} scalars of {width} bytes")),
    })
}

fn column_stride(rows: VectorSize, scalar: naga::Scalar) -> u32 {
    u32::from(rows).next_power_of_two() * u32::from(scalar.width)
}

fn fixed_length(size: ArraySize) -> Option<u32> {
    match size {
        ArraySize::Constant(length) => Some(length.get()),
        ArraySize::Pending(_) | ArraySize::Dynamic => None,
    }
}

fn scalar_count(module: &Module, ty: &TypeInner) -> usize {
    match *ty {
        TypeInner::Vector { size, .. } => size as usize,
        TypeInner::Matrix { columns, rows, .. } => columns as usize * rows as usize,
        TypeInner::Array { base, size, .. } => {
            fixed_length(size).unwrap_or(0) as usize * scalar_count(module, &module.types[base].inner)
        }
        TypeInner::Struct { ref members, .. } => {
            members.iter().map(|member| scalar_count(module, &module.types[member.ty].inner)).sum()
        }
        _ => 1,
    }
}

/// The part of a composite that an index selects. `member` counts for structs only.
pub(super) fn part(module: &Module, ty: &TypeInner, member: usize) -> Result<Part> {
    let count_of = |ty| scalar_count(module, &module.types[ty].inner);
    let elements = |stride, scalars, count| Ok(Part { offset: 0, first: 0, stride, scalars, count });
    match *ty {
        TypeInner::Vector { size, scalar } => elements(scalar.width.into(), 1, Some(size.into())),
        TypeInner::Matrix { columns, rows, scalar } => {
            elements(column_stride(rows, scalar), rows as usize, Some(columns.into()))
        }
        TypeInner::Array { base, size, stride } => elements(stride, count_of(base), fixed_length(size)),
        TypeInner::Struct { ref members, .. } => Ok(Part {
            offset: members[member].offset,
            first: members[..member].iter().map(|member| count_of(member.ty)).sum(),
            stride: 0,
            scalars: count_of(members[member].ty),
            count: Some(1),
        }),
        _ => unsupported(format!("an index into the type {}", variant_name(ty))),
    }
}

pub(super) fn leaves(module: &Module, ty: &TypeInner) -> Result<Vec<Leaf>> {
    let mut leaves = Vec::new();
    collect_leaves(module, ty, 0, &mut leaves)?;
    Ok(leaves)
}

fn collect_leaves(module: &Module, ty: &TypeInner, offset: u32, leaves: &mut Vec<Leaf>) -> Result<()> {
    let mut repeat = |element: &TypeInner, count: u32, stride: u32| {
        (0..count).try_for_each(|i| collect_leaves(module, element, offset + i * stride, leaves))
    };
    match *ty {
        TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => {
            leaves.push(Leaf { ty: scalar_type(scalar)?, offset });
            Ok(())
        }
        TypeInner::Vector { size, scalar } => repeat(&TypeInner::Scalar(scalar), size.into(), scalar.width.into()),
        TypeInner::Matrix { columns, rows, scalar } => {
            repeat(&TypeInner::Vector { size: rows, scalar }, columns.into(), column_stride(rows, scalar))
        }
        TypeInner::Array { base, size: ArraySize::Constant(length), stride } => {
            repeat(&module.types[base].inner, length.get(), stride)
        }
        TypeInner::Struct { ref members, .. } => members.iter().try_for_each(|member| {
            collect_leaves(module, &module.types[member.ty].inner, offset + member.offset, leaves)
        }),
        _ => unsupported(format!("values of the type {}", variant_name(ty))),
    }
}

pub(super) fn zero(module: &Module, ty: &TypeInner) -> Result<Scalars> {
    Ok(leaves(module, ty)?.iter().map(|leaf| Operand::from_bits(leaf.ty, 0)).collect())
}
