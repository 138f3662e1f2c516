//! WGSL's operators and conversions on scalars, folded where integers and booleans are constant.

use naga::{BinaryOperator as Op, UnaryOperator};

use super::LANES;
use super::code::{Code, Operand, Spread, Type, emit};

impl Code {
    pub(super) fn unary(&mut self, op: UnaryOperator, x: Operand) -> Operand {
        let ty = x.ty;
        match (op, x.integer()) {
            (UnaryOperator::Negate, Some(value)) => Operand::from_bits(ty, -value as u64),
            (UnaryOperator::Negate, None) if ty.is_float() => self.compute(ty, format_args!("neg.{ty}"), &[x]),
            (UnaryOperator::Negate, None) => self.compute(ty, format_args!("neg.s{}", 8 * ty.bytes()), &[x]),
            (_, Some(value)) => Operand::from_bits(ty, !value as u64),
            (_, None) => self.compute(ty, format_args!("not.{}", ty.untyped()), &[x]),
        }
    }

    pub(super) fn binary(&mut self, op: Op, a: Operand, b: Operand) -> Operand {
        if let Some(folded) = fold(op, a, b).or_else(|| simplify(op, a, b)) {
            return folded;
        }
        let result = match comparison(op) {
            Some(relation) => self.compare(relation, a, b),
            None if a.ty.is_float() => self.float_binary(op, a, b),
            None => self.integer_binary(op, a, b),
        };
        result.with_spread(index_spread(op, a, b).unwrap_or(result.spread))
    }

    fn compare(&mut self, relation: &str, a: Operand, b: Operand) -> Operand {
        let ty = a.ty;
        if ty == Type::Bool {
            let differ = self.binary(Op::ExclusiveOr, a, b);
            return if relation == "ne" { differ } else { self.unary(UnaryOperator::LogicalNot, differ) };
        }
        self.compute(Type::Bool, format_args!("setp.{relation}{}.{ty}", ty.flush()), &[a, b])
    }

    fn float_binary(&mut self, op: Op, a: Operand, b: Operand) -> Operand {
        let ty = a.ty;
        let is_reciprocal = a.source == Operand::number(ty, 1.0).source;
        let opcode = match op {
            // Fused with a product that made one addend, the two lanes of a butterfly would get different sums.
            Op::Add if self.is_shuffle_of(a, b) || self.is_shuffle_of(b, a) => "add.rn",
            Op::Add => "add",
            Op::Subtract => "sub",
            Op::Multiply => "mul",
            Op::Divide if is_reciprocal => {
                return self.compute(ty, if ty == Type::F32 { "rcp.approx.ftz.f32" } else { "rcp.rn.f64" }, &[b]);
            }
            Op::Divide if ty == Type::F32 => "div.full",
            Op::Divide => "div.rn",
            _ => {
                let quotient = self.binary(Op::Divide, a, b);
                let whole = self.round("rzi", quotient);
                let taken = self.binary(Op::Multiply, whole, b);
                return self.binary(Op::Subtract, a, taken);
            }
        };
        self.float(opcode, &[a, b])
    }

    fn is_shuffle_of(&self, result: Operand, input: Operand) -> bool {
        self.shuffled_from.get(&(result.source, result.ty)) == Some(&input.source)
    }

    /// A floating-point instruction on the type of its inputs.
    pub(super) fn float(&mut self, opcode: &str, inputs: &[Operand]) -> Operand {
        let ty = inputs[0].ty;
        self.compute(ty, format_args!("{opcode}{}.{ty}", ty.flush()), inputs)
    }

    /// Rounds to a whole number, in one of PTX's integer rounding modes.
    pub(super) fn round(&mut self, mode: &str, x: Operand) -> Operand {
        self.compute(x.ty, format_args!("cvt.{mode}{}.{1}.{1}", x.ty.flush(), x.ty), &[x])
    }

    fn integer_binary(&mut self, op: Op, a: Operand, b: Operand) -> Operand {
        let ty = a.ty;
        let untyped = ty.untyped();
        let power_of_two = b.bits().filter(|divisor| divisor.is_power_of_two() && !ty.is_signed());
        match (op, power_of_two) {
            (Op::Add, _) => self.compute(ty, format_args!("add.{ty}"), &[a, b]),
            (Op::Subtract, _) => self.compute(ty, format_args!("sub.{ty}"), &[a, b]),
            (Op::Multiply, _) => self.compute(ty, format_args!("mul.lo.{ty}"), &[a, b]),
            (Op::Divide, Some(divisor)) => self.binary(Op::ShiftRight, a, Operand::u32(divisor.ilog2())),
            (Op::Modulo, Some(divisor)) => self.binary(Op::And, a, Operand::from_bits(ty, divisor - 1)),
            (Op::Divide | Op::Modulo, None) if ty == Type::U32 && b.bits() > Some(0) => {
                let quotient = self.divide_by_constant(a, b.bits().unwrap_or(1));
                if op == Op::Divide {
                    return quotient;
                }
                let taken = self.binary(Op::Multiply, quotient, b);
                self.binary(Op::Subtract, a, taken)
            }
            (Op::Divide | Op::Modulo, _) => {
                let divisor = self.safe_divisor(a, b);
                self.compute(ty, format_args!("{}.{ty}", if op == Op::Divide { "div" } else { "rem" }), &[a, divisor])
            }
            (Op::ShiftLeft | Op::ShiftRight, _) => {
                // WGSL takes the count modulo the width, where PTX would clamp it.
                let count = self.binary(Op::And, b, Operand::u32(8 * ty.bytes() - 1));
                if op == Op::ShiftLeft {
                    self.compute(ty, format_args!("shl.{untyped}"), &[a, count])
                } else {
                    self.compute(ty, format_args!("shr.{ty}"), &[a, count])
                }
            }
            (Op::And | Op::LogicalAnd, _) => self.compute(ty, format_args!("and.{untyped}"), &[a, b]),
            (Op::InclusiveOr | Op::LogicalOr, _) => self.compute(ty, format_args!("or.{untyped}"), &[a, b]),
            _ => self.compute(ty, format_args!("xor.{untyped}"), &[a, b]),
        }
    }

    /// Multiplies by a 33-bit reciprocal (Granlund and Montgomery), which the assembler does not do by itself.
    fn divide_by_constant(&mut self, x: Operand, divisor: u64) -> Operand {
        let shift = divisor.ilog2();
        let reciprocal = (((2 << shift) - divisor) << 32) / divisor + 1;
        let high = self.compute(Type::U32, "mul.hi.u32", &[x, Operand::u32(reciprocal as u32)]);
        let rest = self.binary(Op::Subtract, x, high);
        let half_rest = self.binary(Op::ShiftRight, rest, Operand::u32(1));
        let half_sum = self.binary(Op::Add, high, half_rest);
        self.binary(Op::ShiftRight, half_sum, Operand::u32(shift))
    }

    /// WGSL divides by 1 where the divisor is 0 or the quotient would overflow.
    fn safe_divisor(&mut self, dividend: Operand, divisor: Operand) -> Operand {
        let ty = divisor.ty;
        let mut undefined = self.binary(Op::Equal, divisor, Operand::from_bits(ty, 0));
        if ty.is_signed() {
            let is_least = self.binary(Op::Equal, dividend, Operand::from_bits(ty, 1 << (8 * ty.bytes() - 1)));
            let negates = self.binary(Op::Equal, divisor, Operand::from_bits(ty, u64::MAX));
            let overflows = self.binary(Op::And, is_least, negates);
            undefined = self.binary(Op::InclusiveOr, undefined, overflows);
        }
        self.select(undefined, Operand::from_bits(ty, 1), divisor)
    }

    pub(super) fn select(&mut self, condition: Operand, accept: Operand, reject: Operand) -> Operand {
        let ty = accept.ty;
        match condition.bits() {
            Some(0) => reject,
            Some(_) => accept,
            None if accept.source == reject.source => accept,
            None if ty == Type::Bool => {
                let differ = self.binary(Op::ExclusiveOr, accept, reject);
                let flip = self.binary(Op::And, condition, differ);
                self.binary(Op::ExclusiveOr, reject, flip)
            }
            None => self.compute(ty, format_args!("selp.{ty}"), &[accept, reject, condition]),
        }
    }

    pub(super) fn convert(&mut self, x: Operand, to: Type) -> Operand {
        let from = x.ty;
        if from == to {
            return x;
        }
        if to == Type::Bool {
            return self.binary(Op::NotEqual, x, Operand::from_bits(from, 0));
        }
        if from == Type::Bool {
            return self.select(x, Operand::number(to, 1.0), Operand::from_bits(to, 0));
        }
        let rounding = match (from.is_float(), to.is_float(), x.integer()) {
            (false, false, Some(value)) => return Operand::from_bits(to, value as u64),
            (false, false, None) if from.bytes() == to.bytes() => return x.retyped(to),
            (false, false, None) => "",
            (true, false, _) => ".rzi",
            (true, true, _) if to == Type::F64 => "",
            (_, true, _) => ".rn",
        };
        let x = self.in_register(x);
        self.compute(to, format_args!("cvt{rounding}.{to}.{from}"), &[x])
    }

    /// The 32-bit words of a number, low word first.
    pub(super) fn words(&mut self, x: Operand) -> Vec<Operand> {
        match (x.ty.bytes(), x.bits()) {
            (8, Some(bits)) => vec![Operand::u32(bits as u32), Operand::u32((bits >> 32) as u32)],
            (8, None) => {
                let [low, high] = [(); 2].map(|()| self.register(Type::U32).derived_from(&[x]));
                emit!(self, "mov.b64 {{{low}, {high}}}, {x}");
                vec![low, high]
            }
            _ => vec![x.retyped(Type::U32)],
        }
    }

    /// The inverse of [`Self::words`].
    pub(super) fn join_words(&mut self, ty: Type, words: &[Operand]) -> Operand {
        let &[low, high] = words else { return words[0].retyped(ty) };
        if let (Some(low), Some(high)) = (low.bits(), high.bits()) {
            return Operand::from_bits(ty, low | high << 32);
        }
        let (low, high, joined) = (self.in_register(low), self.in_register(high), self.register(ty));
        emit!(self, "mov.b64 {joined}, {{{low}, {high}}}");
        joined.derived_from(words)
    }
}

fn comparison(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::Equal => "eq",
        Op::NotEqual => "ne",
        Op::Less => "lt",
        Op::LessEqual => "le",
        Op::Greater => "gt",
        Op::GreaterEqual => "ge",
        _ => return None,
    })
}

fn fold(op: Op, a: Operand, b: Operand) -> Option<Operand> {
    let (x, y) = (a.integer()?, b.integer()?);
    let count = y as u32 % (8 * a.ty.bytes());
    let value = match op {
        Op::Add => x + y,
        Op::Subtract => x - y,
        Op::Multiply => x.wrapping_mul(y),
        Op::Divide => x.checked_div(y).unwrap_or(x),
        Op::Modulo => x.checked_rem(y).unwrap_or(0),
        Op::Equal => (x == y).into(),
        Op::NotEqual => (x != y).into(),
        Op::Less => (x < y).into(),
        Op::LessEqual => (x <= y).into(),
        Op::Greater => (x > y).into(),
        Op::GreaterEqual => (x >= y).into(),
        Op::And | Op::LogicalAnd => x & y,
        Op::InclusiveOr | Op::LogicalOr => x | y,
        Op::ExclusiveOr => x ^ y,
        Op::ShiftLeft => x << count,
        Op::ShiftRight => x >> count,
    };
    Some(Operand::from_bits(if comparison(op).is_some() { Type::Bool } else { a.ty }, value as u64))
}

/// The result where one constant integer or boolean decides it.
fn simplify(op: Op, a: Operand, b: Operand) -> Option<Operand> {
    let commutes = matches!(
        op,
        Op::Add | Op::Multiply | Op::And | Op::LogicalAnd | Op::InclusiveOr | Op::LogicalOr | Op::ExclusiveOr
    );
    let (a, b) = if commutes && a.bits().is_some() { (b, a) } else { (a, b) };
    let is_bool = a.ty == Type::Bool;
    match (op, b.integer()?) {
        (Op::Add | Op::Subtract | Op::InclusiveOr | Op::LogicalOr | Op::ExclusiveOr, 0) => Some(a),
        (Op::ShiftLeft | Op::ShiftRight, 0) | (Op::Multiply | Op::Divide, 1) => Some(a),
        (Op::Multiply | Op::And | Op::LogicalAnd, 0) => Some(b),
        (Op::Modulo, 1) => Some(Operand::from_bits(a.ty, 0)),
        (Op::And | Op::LogicalAnd, 1) if is_bool => Some(a),
        (Op::InclusiveOr | Op::LogicalOr, 1) if is_bool => Some(b),
        _ => None,
    }
}

/// Follows a thread's index through the arithmetic that builds it, and that takes the warp's number back out of it.
fn index_spread(op: Op, a: Operand, b: Operand) -> Option<Spread> {
    let is_constant_warps = |x: Operand| x.bits().is_some_and(|bits| bits > 0 && bits.is_multiple_of(LANES.into()));
    let is_warps = |x: Operand| x.spread == Spread::WholeWarps || is_constant_warps(x);
    let is_lane = |x: Operand| x.spread == Spread::Lane;
    let (holds, spread) = match op {
        Op::Multiply => (is_warps(a) && b.is_uniform() || a.is_uniform() && is_warps(b), Spread::WholeWarps),
        Op::Add => (is_warps(a) && is_lane(b) || is_lane(a) && is_warps(b), Spread::Lane),
        Op::ShiftRight => (is_lane(a) && b.bits()? % 32 >= LANES.ilog2().into(), Spread::Uniform),
        Op::Divide => (is_lane(a) && is_constant_warps(b), Spread::Uniform),
        Op::And | Op::Less | Op::GreaterEqual => (is_lane(a) && is_warps(b), Spread::Uniform),
        _ => return None,
    };
    (holds && a.ty == Type::U32).then_some(spread)
}
