//! WGSL's built-in numeric functions.

use naga::{BinaryOperator as Op, MathFunction as Math, UnaryOperator};

use super::code::{Code, Operand, Type};
use super::{Result, Scalars, unsupported};

impl Code {
    pub(super) fn math(&mut self, function: Math, arguments: &[Scalars]) -> Result<Scalars> {
        match function {
            Math::Dot => Ok([self.dot(&arguments[0], &arguments[1])].into()),
            Math::Length => {
                let square = self.dot(&arguments[0], &arguments[0]);
                Ok([self.scalar_math(Math::Sqrt, &[square])?].into())
            }
            _ => (0..arguments[0].len())
                .map(|i| {
                    let scalars: Vec<_> = arguments.iter().map(|argument| argument[i % argument.len()]).collect();
                    self.scalar_math(function, &scalars)
                })
                .collect(),
        }
    }

    fn dot(&mut self, a: &[Operand], b: &[Operand]) -> Operand {
        let first = self.binary(Op::Multiply, a[0], b[0]);
        a.iter().zip(b).skip(1).fold(first, |sum, (&a, &b)| {
            let product = self.binary(Op::Multiply, a, b);
            self.binary(Op::Add, sum, product)
        })
    }

    fn scalar_math(&mut self, function: Math, arguments: &[Operand]) -> Result<Operand> {
        let x = arguments[0];
        let ty = x.ty;
        let single = ty == Type::F32;
        let number = |value| Operand::number(ty, value);
        Ok(match function {
            Math::Abs => match x.integer() {
                Some(value) => Operand::from_bits(ty, value.unsigned_abs() as u64),
                None if ty.is_float() || ty.is_signed() => self.compute(ty, format_args!("abs.{ty}"), &[x]),
                None => x,
            },
            Math::Min => self.min(x, arguments[1]),
            Math::Max => self.max(x, arguments[1]),
            Math::Clamp => self.clamp(x, arguments[1], arguments[2]),
            Math::Saturate => self.clamp(x, number(0.0), number(1.0)),
            Math::Sign => {
                let [above, below] = [Op::Greater, Op::Less].map(|op| self.binary(op, x, number(0.0)));
                let unless_above = self.select(below, number(-1.0), number(0.0));
                self.select(above, number(1.0), unless_above)
            }
            Math::Step => {
                let reached = self.binary(Op::LessEqual, x, arguments[1]);
                self.convert(reached, ty)
            }
            Math::Ceil => self.round("rpi", x),
            Math::Floor => self.round("rmi", x),
            Math::Round => self.round("rni", x),
            Math::Trunc => self.round("rzi", x),
            Math::Fract => {
                let whole = self.round("rmi", x);
                self.binary(Op::Subtract, x, whole)
            }
            Math::Fma => self.float("fma.rn", arguments),
            Math::Sqrt => self.float(if single { "sqrt.approx" } else { "sqrt.rn" }, &[x]),
            Math::InverseSqrt => self.float("rsqrt.approx", &[x]),
            Math::Ldexp => self.ldexp(x, arguments[1]),
            Math::Sin if single => self.float("sin.approx", &[x]),
            Math::Cos if single => self.float("cos.approx", &[x]),
            Math::Exp2 if single => self.float("ex2.approx", &[x]),
            Math::Log2 if single => self.float("lg2.approx", &[x]),
            Math::Exp if single => {
                let exponent = self.binary(Op::Multiply, x, number(std::f64::consts::LOG2_E));
                self.float("ex2.approx", &[exponent])
            }
            Math::Log if single => {
                let exponent = self.float("lg2.approx", &[x]);
                self.binary(Op::Multiply, exponent, number(std::f64::consts::LN_2))
            }
            _ => match self.bit_math(function, arguments) {
                Some(result) => result,
                None => return unsupported(format!("the function {function:?} on {ty}")),
            },
        })
    }

    pub(super) fn min(&mut self, a: Operand, b: Operand) -> Operand {
        match (a.integer(), b.integer()) {
            (Some(x), Some(y)) => Operand::from_bits(a.ty, x.min(y) as u64),
            _ => self.compute(a.ty, format_args!("min{}.{}", a.ty.flush(), a.ty), &[a, b]),
        }
    }

    pub(super) fn max(&mut self, a: Operand, b: Operand) -> Operand {
        match (a.integer(), b.integer()) {
            (Some(x), Some(y)) => Operand::from_bits(a.ty, x.max(y) as u64),
            _ => self.compute(a.ty, format_args!("max{}.{}", a.ty.flush(), a.ty), &[a, b]),
        }
    }

    fn clamp(&mut self, x: Operand, low: Operand, high: Operand) -> Operand {
        let raised = self.max(x, low);
        self.min(raised, high)
    }

    /// Three factors that are normal numbers reach from any finite number to any other.
    fn ldexp(&mut self, mut x: Operand, mut exponent: Operand) -> Operand {
        let (bias, fraction_bits_in_top_word) = if x.ty == Type::F32 { (127.0, 23) } else { (1023.0, 20) };
        let integer = |value| Operand::number(Type::I32, value);
        for _ in 0..3 {
            let step = self.clamp(exponent, integer(1.0 - bias), integer(bias));
            exponent = self.binary(Op::Subtract, exponent, step);
            let biased = self.binary(Op::Add, step, integer(bias));
            let top = self.binary(Op::ShiftLeft, biased, Operand::u32(fraction_bits_in_top_word));
            let factor =
                if x.ty == Type::F32 { top.retyped(x.ty) } else { self.join_words(x.ty, &[Operand::u32(0), top]) };
            x = self.float("mul.rn", &[x, factor]);
        }
        x
    }

    fn bit_math(&mut self, function: Math, arguments: &[Operand]) -> Option<Operand> {
        let x = arguments[0];
        let ty = x.ty;
        if !matches!(ty, Type::U32 | Type::I32) {
            return None;
        }
        if let Some(folded) = x.bits().and_then(|bits| fold_bits(function, bits as u32, ty)) {
            return Some(Operand::u32(folded).retyped(ty));
        }
        Some(match function {
            Math::CountOneBits => self.compute(ty, "popc.b32", &[x]),
            Math::CountLeadingZeros => self.compute(ty, "clz.b32", &[x]),
            Math::ReverseBits => self.compute(ty, "brev.b32", &[x]),
            Math::FirstLeadingBit => self.compute(ty, format_args!("bfind.{ty}"), &[x]),
            Math::FirstTrailingBit => self.first_trailing_bit(x),
            Math::CountTrailingZeros => {
                let reversed = self.compute(ty, "brev.b32", &[x]);
                self.compute(ty, "clz.b32", &[reversed])
            }
            Math::ExtractBits => {
                let [offset, count] = self.bit_range(arguments[1], arguments[2]);
                self.compute(ty, format_args!("bfe.{ty}"), &[x, offset, count])
            }
            Math::InsertBits => {
                let [offset, count] = self.bit_range(arguments[2], arguments[3]);
                self.compute(ty, "bfi.b32", &[arguments[1], x, offset, count])
            }
            _ => return None,
        })
    }

    /// All ones if no bit is set.
    pub(super) fn first_trailing_bit(&mut self, x: Operand) -> Operand {
        let negated = self.unary(UnaryOperator::Negate, x);
        let lowest = self.binary(Op::And, x, negated);
        self.compute(x.ty, "bfind.u32", &[lowest])
    }

    /// Cuts a bit field off at the end of the word.
    fn bit_range(&mut self, offset: Operand, count: Operand) -> [Operand; 2] {
        let offset = self.min(offset, Operand::u32(32));
        let room = self.binary(Op::Subtract, Operand::u32(32), offset);
        [offset, self.min(count, room)]
    }
}

fn fold_bits(function: Math, x: u32, ty: Type) -> Option<u32> {
    match function {
        Math::CountOneBits => Some(x.count_ones()),
        Math::CountLeadingZeros => Some(x.leading_zeros()),
        Math::CountTrailingZeros => Some(x.trailing_zeros()),
        Math::ReverseBits => Some(x.reverse_bits()),
        Math::FirstTrailingBit if x != 0 => Some(x.trailing_zeros()),
        Math::FirstLeadingBit if ty == Type::U32 => x.checked_ilog2(),
        _ => None,
    }
}
