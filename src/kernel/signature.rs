//! The names, types and places of a kernel's buffers and parameters, read from its parsed source.

use naga::{AddressSpace, StorageAccess, TypeInner};

pub(super) struct Signature {
    /// In the order of their declarations, which is the order of their bindings.
    pub(super) buffers: Vec<BufferSlot>,
    pub(super) params: Vec<ParamSlot>,
    pub(super) params_bytes: u32,
}

pub(super) struct BufferSlot {
    pub(super) name: String,
    pub(super) writable: bool,
}

pub(super) struct ParamSlot {
    pub(super) name: String,
    pub(super) offset: usize,
    pub(super) kind: ParamKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ParamKind {
    Uint,
    Real,
    Complex,
    View,
    Coefficient,
}

impl Signature {
    pub(super) fn of(module: &naga::Module) -> Result<Self, String> {
        let mut signature = Self { buffers: Vec::new(), params: Vec::new(), params_bytes: 0 };
        for (_, variable) in module.global_variables.iter() {
            match (variable.space, &module.types[variable.ty].inner) {
                (AddressSpace::Storage { access }, _) => signature.buffers.push(BufferSlot {
                    name: variable.name.clone().unwrap_or_default(),
                    writable: access.contains(StorageAccess::STORE),
                }),
                (AddressSpace::Uniform, TypeInner::Struct { members, span }) => {
                    signature.params_bytes = *span;
                    // The last member is the hidden zero, which nobody sets.
                    for member in &members[..members.len() - 1] {
                        signature.params.push(ParamSlot::of(module, member)?);
                    }
                }
                _ => {}
            }
        }
        Ok(signature)
    }
}

impl ParamSlot {
    fn of(module: &naga::Module, member: &naga::StructMember) -> Result<Self, String> {
        let (name, ty) = (member.name.clone().unwrap_or_default(), &module.types[member.ty]);
        let kind = match (&ty.inner, ty.name.as_deref()) {
            (TypeInner::Scalar(naga::Scalar::U32), _) => ParamKind::Uint,
            (TypeInner::Scalar(naga::Scalar { kind: naga::ScalarKind::Float, .. }), _) => ParamKind::Real,
            (_, Some("Scalar")) => ParamKind::Complex,
            (_, Some("View")) => ParamKind::View,
            (_, Some("Coefficient")) => ParamKind::Coefficient,
            _ => return Err(format!("parameter `{name}` is none of u32, Real, Scalar, View and Coefficient")),
        };
        Ok(Self { name, offset: member.offset as usize, kind })
    }
}
