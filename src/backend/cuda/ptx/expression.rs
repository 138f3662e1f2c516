//! Expressions, as flat lists of scalars.

use std::borrow::Cow;

use naga::{Arena, BinaryOperator as Op, Expression, Handle, Literal, RelationalFunction, TypeInner};

use super::code::{Operand, Type};
use super::layout::{self, scalar_type};
use super::memory::{Pointer, Space};
use super::{Arguments, Result, Scalars, Value, Writer, unsupported, variant_name};

impl<'a> Writer<'a> {
    pub(super) fn type_of(&self, expression: Handle<Expression>) -> &'a TypeInner {
        self.frame.info[expression].ty.inner_with(&self.module.types)
    }

    /// The value of an expression that has been emitted, or that needs no `Emit`.
    pub(super) fn value(&mut self, expression: Handle<Expression>) -> Result<Value> {
        if let Some(value) = &self.frame.values[expression.index()] {
            return Ok(value.clone());
        }
        let expressions = &self.frame.function.expressions;
        Ok(match expressions[expression] {
            Expression::FunctionArgument(index) => self.frame.arguments[index as usize].clone(),
            Expression::LocalVariable(local) => Value::Pointer(self.frame.locals[local.index()]),
            Expression::GlobalVariable(global) => match self.globals.get(&global) {
                Some(&pointer) => Value::Pointer(pointer),
                None => return unsupported("a global variable that the entry point does not use"),
            },
            _ => Value::Data(self.constant(expressions, expression)?),
        })
    }

    pub(super) fn data(&mut self, expression: Handle<Expression>) -> Result<Scalars> {
        match self.value(expression)? {
            Value::Data(scalars) => Ok(scalars),
            Value::Pointer(_) => unsupported("a pointer used as data"),
        }
    }

    pub(super) fn scalar(&mut self, expression: Handle<Expression>) -> Result<Operand> {
        Ok(self.data(expression)?[0])
    }

    /// A pointer, and the type that it points at.
    pub(super) fn pointer(&mut self, expression: Handle<Expression>) -> Result<(Pointer, Cow<'a, TypeInner>)> {
        let Value::Pointer(pointer) = self.value(expression)? else { return unsupported("data used as a pointer") };
        Ok(match *self.type_of(expression) {
            TypeInner::Pointer { base, .. } => (pointer, Cow::Borrowed(&self.module.types[base].inner)),
            TypeInner::ValuePointer { size, scalar, .. } => {
                (pointer, Cow::Owned(size.map_or(TypeInner::Scalar(scalar), |size| TypeInner::Vector { size, scalar })))
            }
            ref other => return unsupported(format!("pointers of the type {}", variant_name(other))),
        })
    }

    /// An expression that naga has evaluated already.
    pub(super) fn constant(&self, arena: &Arena<Expression>, expression: Handle<Expression>) -> Result<Scalars> {
        match arena[expression] {
            Expression::Literal(literal) => Ok([literal_operand(literal)?].into()),
            Expression::Constant(constant) => {
                self.constant(&self.module.global_expressions, self.module.constants[constant].init)
            }
            Expression::ZeroValue(ty) => layout::zero(self.module, &self.module.types[ty].inner),
            Expression::Splat { size, value } => Ok(self.constant(arena, value)?.repeat(size as usize).into()),
            Expression::Compose { ref components, .. } => {
                let parts = components.iter().map(|&part| self.constant(arena, part));
                Ok(parts.collect::<Result<Vec<_>>>()?.concat().into())
            }
            ref other => unsupported(format!("the expression {}", variant_name(other))),
        }
    }

    /// Writes the code of an expression that an `Emit` covers.
    pub(super) fn evaluate(&mut self, handle: Handle<Expression>) -> Result<Value> {
        let expression = &self.frame.function.expressions[handle];
        Ok(Value::Data(match *expression {
            Expression::Access { base, index } => {
                let index = self.scalar(index)?;
                return self.access(base, index);
            }
            Expression::AccessIndex { base, index } => return self.access(base, Operand::u32(index)),
            Expression::Compose { ref components, .. } => {
                components.iter().map(|&part| self.data(part)).collect::<Result<Vec<_>>>()?.concat().into()
            }
            Expression::Splat { size, value } => self.data(value)?.repeat(size as usize).into(),
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.data(vector)?;
                pattern[..size as usize].iter().map(|&component| vector[component as usize]).collect()
            }
            Expression::Load { pointer } => {
                let (pointer, pointee) = self.pointer(pointer)?;
                self.load(pointer, &pointee)?
            }
            Expression::Unary { op, expr } => self.data(expr)?.iter().map(|&x| self.code.unary(op, x)).collect(),
            Expression::Binary { op, left, right } => {
                let (a, b) = (self.data(left)?, self.data(right)?);
                let is_matrix = |side| matches!(self.type_of(side), TypeInner::Matrix { .. });
                if op == Op::Multiply && a.len().min(b.len()) > 1 && (is_matrix(left) || is_matrix(right)) {
                    return unsupported("products of WGSL matrices");
                }
                (0..a.len().max(b.len())).map(|i| self.code.binary(op, a[i % a.len()], b[i % b.len()])).collect()
            }
            Expression::Select { condition, accept, reject } => {
                let (conditions, accept, reject) = (self.data(condition)?, self.data(accept)?, self.data(reject)?);
                (0..accept.len())
                    .map(|i| self.code.select(conditions[i % conditions.len()], accept[i], reject[i]))
                    .collect()
            }
            Expression::Relational { fun: fun @ (RelationalFunction::All | RelationalFunction::Any), argument } => {
                let all = fun == RelationalFunction::All;
                let op = if all { Op::And } else { Op::InclusiveOr };
                [self.data(argument)?.iter().fold(Operand::bool(all), |so_far, &x| self.code.binary(op, so_far, x))]
                    .into()
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let arguments = [Some(arg), arg1, arg2, arg3].into_iter().flatten().map(|argument| self.data(argument));
                let arguments = arguments.collect::<Result<Vec<_>>>()?;
                self.code.math(fun, &arguments)?
            }
            Expression::As { expr, target } => {
                let target = scalar_type(target)?;
                self.data(expr)?.iter().map(|&x| self.code.convert(x, target)).collect()
            }
            Expression::Bitcast { expr, ty } => {
                let (scalars, leaves) = (self.data(expr)?, layout::leaves(self.module, &self.module.types[ty].inner)?);
                if scalars.len() != leaves.len() {
                    return unsupported("a bitcast that changes the width of its scalars");
                }
                scalars.iter().map(|x| x.retyped(leaves[0].ty)).collect()
            }
            Expression::ArrayLength(array) => [self.array_length(array)?].into(),
            _ => return unsupported(format!("the expression {}", variant_name(expression))),
        }))
    }

    fn access(&mut self, base: Handle<Expression>, index: Operand) -> Result<Value> {
        let module = self.module;
        let locate = |ty: &TypeInner| {
            let part = layout::part(module, ty, index.bits().unwrap_or(0) as usize)?;
            Ok((part, if matches!(ty, TypeInner::Struct { .. }) { Operand::u32(0) } else { index }))
        };
        let Value::Data(scalars) = self.value(base)? else {
            let (pointer, pointee) = self.pointer(base)?;
            let (part, index) = locate(&pointee)?;
            return Ok(Value::Pointer(self.advance(pointer, &part, index)));
        };
        let (part, index) = locate(self.type_of(base))?;
        let element = |i: u64| &scalars[part.first + i as usize * part.scalars..][..part.scalars];
        let last = u64::from(part.count.unwrap_or(1) - 1);
        if let Some(index) = index.bits() {
            return Ok(Value::Data(element(index.min(last)).into()));
        }
        // Registers have no addresses, so a dynamic index is a chain of selections.
        let mut chosen = element(last).to_vec();
        for i in 0..last {
            let is_it = self.code.binary(Op::Equal, index, Operand::from_bits(index.ty, i));
            for (chosen, &candidate) in chosen.iter_mut().zip(element(i)) {
                *chosen = self.code.select(is_it, candidate, *chosen);
            }
        }
        Ok(Value::Data(chosen.into()))
    }

    fn array_length(&mut self, array: Handle<Expression>) -> Result<Operand> {
        let (pointer, pointee) = self.pointer(array)?;
        let (Pointer::Memory(address), &TypeInner::Array { stride, .. }) = (pointer, &*pointee) else {
            return unsupported("arrayLength of anything but an array in memory");
        };
        let Space::Storage { binding, .. } = address.space else { return unsupported("arrayLength outside storage") };
        let wide = |value: u32| Operand::from_bits(Type::U64, value.into());
        let bound = self.code.argument(Type::U64, Arguments::of(self.kernel).size_offset(binding));
        let bytes = self.code.binary(Op::Subtract, bound, wide(address.offset));
        let length = self.code.binary(Op::Divide, bytes, wide(stride));
        let length = self.code.min(length, wide(u32::MAX));
        Ok(self.code.convert(length, Type::U32))
    }
}

fn literal_operand(literal: Literal) -> Result<Operand> {
    let bits = match literal {
        Literal::F64(value) => value.to_bits(),
        Literal::F32(value) => value.to_bits().into(),
        Literal::U32(value) => value.into(),
        Literal::I32(value) => value as u64,
        Literal::U64(value) => value,
        Literal::I64(value) => value as u64,
        Literal::Bool(value) => value.into(),
        _ => return unsupported(format!("{} literals", variant_name(&literal))),
    };
    Ok(Operand::from_bits(scalar_type(literal.scalar())?, bits))
}
