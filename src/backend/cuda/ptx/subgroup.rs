//! Subgroup operations as warp instructions.

use naga::{BinaryOperator as Op, CollectiveOperation, Expression, Function, GatherMode, Handle, SubgroupOperation};

use super::code::{Operand, Spread, Type, emit};
use super::{LANES, Result, Scalars, Target, Writer, unsupported, variant_name};

/// How `shfl` finds the lane to read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shuffle {
    Index,
    Butterfly,
    Up,
    Down,
}

impl Writer<'_> {
    pub(super) fn gather(&mut self, mode: GatherMode, scalars: &[Operand]) -> Result<Scalars> {
        let (shuffle, lane) = match mode {
            GatherMode::BroadcastFirst => {
                let live = self.live_lanes();
                (Shuffle::Index, if self.flow.is_full() { Operand::u32(0) } else { self.code.first_trailing_bit(live) })
            }
            GatherMode::Broadcast(lane) | GatherMode::Shuffle(lane) => (Shuffle::Index, self.scalar(lane)?),
            GatherMode::ShuffleXor(bits) => (Shuffle::Butterfly, self.scalar(bits)?),
            GatherMode::ShuffleUp(distance) => (Shuffle::Up, self.scalar(distance)?),
            GatherMode::ShuffleDown(distance) => (Shuffle::Down, self.scalar(distance)?),
            _ => return unsupported(format!("the subgroup operation {}", variant_name(&mode))),
        };
        Ok(scalars.iter().map(|&scalar| self.shuffle(shuffle, scalar, lane)).collect())
    }

    pub(super) fn shuffle(&mut self, shuffle: Shuffle, x: Operand, lane: Operand) -> Operand {
        if x.bits().is_some() {
            return x;
        }
        let mask = self.lane_mask();
        let (mode, bound) = match shuffle {
            Shuffle::Index => ("idx", LANES - 1),
            Shuffle::Butterfly => ("bfly", LANES - 1),
            Shuffle::Up => ("up", 0),
            Shuffle::Down => ("down", LANES - 1),
        };
        let ty = if x.ty == Type::Bool { Type::U32 } else { x.ty };
        let number = self.code.convert(x, ty);
        let mut words = self.code.words(number);
        for word in &mut words {
            *word = self.code.compute(
                Type::U32,
                format_args!("shfl.sync.{mode}.b32"),
                &[*word, lane, Operand::u32(bound), mask],
            );
        }
        let number = self.code.join_words(ty, &words);
        let result = self.code.convert(number, x.ty);
        self.code.shuffled_from.insert((result.source, result.ty), x.source);
        result.with_spread(if shuffle == Shuffle::Index && lane.is_uniform() {
            Spread::Uniform
        } else {
            Spread::Varying
        })
    }

    /// Exactly the lanes that run the current statement.
    fn live_lanes(&mut self) -> Operand {
        let mask = self.lane_mask();
        if self.flow.is_full() { mask } else { self.ballot(Operand::bool(true), mask) }
    }

    pub(super) fn collective(&mut self, op: SubgroupOperation, extent: CollectiveOperation, x: Operand) -> Operand {
        let is_reduction = extent == CollectiveOperation::Reduce;
        let spread = if is_reduction { Spread::Uniform } else { Spread::Varying };
        let x = self.code.in_register(x);
        if let Some(opcode) = self.reduction_instruction(op, x.ty).filter(|_| is_reduction) {
            let mask = self.lane_mask();
            return self.code.compute(x.ty, opcode, &[x, mask]).with_spread(spread);
        }
        let live = self.live_lanes();
        if self.flow.is_full() {
            return self.over_all_lanes(op, extent, x).with_spread(spread);
        }
        let (result, some_missing, done) = (self.code.register(x.ty), self.code.label(), self.code.label());
        let is_full = self.code.binary(Op::Equal, live, Operand::u32(u32::MAX));
        emit!(self.code, "@!{is_full} bra {some_missing}");
        let combined = self.over_all_lanes(op, extent, x);
        self.code.assign(result, combined);
        emit!(self.code, "bra {done}");
        self.code.place(some_missing);
        self.lane_by_lane(op, extent, x, live, result);
        self.code.place(done);
        result.with_spread(spread)
    }

    /// The result of this call, if it is one of `lanes_max_bits` of `shaders/prelude/lanes.wgsl` for a whole warp.
    pub(super) fn warp_maximum(
        &mut self,
        function: Handle<Function>,
        arguments: &[Handle<Expression>],
    ) -> Result<Option<Operand>> {
        let is_maximum = self.module.functions[function].name.as_deref() == Some("lanes_max_bits");
        if !is_maximum || self.scalar(arguments[1])?.bits() != Some(LANES.into()) {
            return Ok(None);
        }
        let x = self.scalar(arguments[0])?;
        Ok(Some(self.collective(SubgroupOperation::Max, CollectiveOperation::Reduce, x)))
    }

    fn reduction_instruction(&self, op: SubgroupOperation, ty: Type) -> Option<String> {
        let has_redux = self.target >= Target::Sm80 && matches!(ty, Type::U32 | Type::I32);
        Some(match op {
            SubgroupOperation::All => "vote.sync.all.pred".into(),
            SubgroupOperation::Any => "vote.sync.any.pred".into(),
            SubgroupOperation::Add if has_redux => format!("redux.sync.add.{ty}"),
            SubgroupOperation::Min if has_redux => format!("redux.sync.min.{ty}"),
            SubgroupOperation::Max if has_redux => format!("redux.sync.max.{ty}"),
            SubgroupOperation::And if has_redux => "redux.sync.and.b32".into(),
            SubgroupOperation::Or if has_redux => "redux.sync.or.b32".into(),
            SubgroupOperation::Xor if has_redux => "redux.sync.xor.b32".into(),
            _ => return None,
        })
    }

    /// In five steps, for a warp with no lane missing.
    fn over_all_lanes(&mut self, op: SubgroupOperation, extent: CollectiveOperation, mut x: Operand) -> Operand {
        let distances = (0..LANES.ilog2()).map(|step| Operand::u32(1 << step));
        if extent == CollectiveOperation::Reduce {
            return distances.fold(x, |x, distance| {
                let other = self.shuffle(Shuffle::Butterfly, x, distance);
                self.combine(op, x, other)
            });
        }
        if extent == CollectiveOperation::ExclusiveScan {
            x = self.value_below(op, x, Operand::u32(1));
        }
        distances.fold(x, |x, distance| {
            let below = self.value_below(op, x, distance);
            self.combine(op, below, x)
        })
    }

    /// `x` of the lane that is `distance` lower, or the identity where there is none.
    fn value_below(&mut self, op: SubgroupOperation, x: Operand, distance: Operand) -> Operand {
        let (below, lane) = (self.shuffle(Shuffle::Up, x, distance), self.lane());
        let exists = self.code.binary(Op::GreaterEqual, lane, distance);
        self.code.select(exists, below, identity(op, x.ty))
    }

    /// A loop over the bits of `live`.
    fn lane_by_lane(
        &mut self,
        op: SubgroupOperation,
        extent: CollectiveOperation,
        x: Operand,
        live: Operand,
        result: Operand,
    ) {
        let (left, own_lane, head) = (self.code.copy(live), self.lane(), self.code.label());
        self.code.assign(result, identity(op, x.ty));
        self.code.place(head);
        let lane = self.code.first_trailing_bit(left);
        let counts = match extent {
            CollectiveOperation::Reduce => Operand::bool(true),
            CollectiveOperation::InclusiveScan => self.code.binary(Op::LessEqual, lane, own_lane),
            CollectiveOperation::ExclusiveScan => self.code.binary(Op::Less, lane, own_lane),
        };
        let other = self.shuffle(Shuffle::Index, x, lane);
        let combined = self.combine(op, result, other);
        let next = self.code.select(counts, combined, result);
        self.code.assign(result, next);
        let lowered = self.code.binary(Op::Subtract, left, Operand::u32(1));
        emit!(self.code, "and.b32 {left}, {left}, {lowered}");
        let more = self.code.binary(Op::NotEqual, left, Operand::u32(0));
        emit!(self.code, "@{more} bra {head}");
    }

    fn combine(&mut self, op: SubgroupOperation, a: Operand, b: Operand) -> Operand {
        match op {
            SubgroupOperation::Add => self.code.binary(Op::Add, a, b),
            SubgroupOperation::Mul => self.code.binary(Op::Multiply, a, b),
            SubgroupOperation::Min => self.code.min(a, b),
            SubgroupOperation::Max => self.code.max(a, b),
            SubgroupOperation::All | SubgroupOperation::And => self.code.binary(Op::And, a, b),
            SubgroupOperation::Any | SubgroupOperation::Or => self.code.binary(Op::InclusiveOr, a, b),
            SubgroupOperation::Xor => self.code.binary(Op::ExclusiveOr, a, b),
        }
    }

    pub(super) fn lane(&mut self) -> Operand {
        self.code.named(Type::U32, "%laneid", Spread::Lane)
    }
}

fn identity(op: SubgroupOperation, ty: Type) -> Operand {
    let sign_bit = if ty.is_signed() { 1 << (8 * ty.bytes() - 1) } else { 0 };
    match op {
        SubgroupOperation::Mul => Operand::number(ty, 1.0),
        SubgroupOperation::Min if ty.is_float() => Operand::number(ty, f64::INFINITY),
        SubgroupOperation::Max if ty.is_float() => Operand::number(ty, f64::NEG_INFINITY),
        SubgroupOperation::Min => Operand::from_bits(ty, !sign_bit),
        SubgroupOperation::Max => Operand::from_bits(ty, sign_bit),
        SubgroupOperation::All | SubgroupOperation::And => Operand::from_bits(ty, u64::MAX),
        _ => Operand::from_bits(ty, 0),
    }
}
