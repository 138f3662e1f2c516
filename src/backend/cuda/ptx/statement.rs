//! Statements, with calls inlined.

use naga::{Barrier, BinaryOperator as Op, Block, Expression, Function, Handle, Statement, SwitchCase, SwitchValue};

use super::code::{Operand, Spread, emit};
use super::flow::Kind;
use super::{Fact, Frame, Result, Scalars, Site, Value, Writer, layout, unsupported, variant_name};

impl<'a> Writer<'a> {
    /// The body of the current frame's function.
    pub(super) fn function_body(&mut self) -> Result<()> {
        let function = self.frame.function;
        for (_, local) in function.local_variables.iter() {
            let site = self.site(local);
            let initial = local.init.map(|init| self.constant(&function.expressions, init)).transpose()?;
            let pointer = self.declare_variable(site, local.ty, initial)?;
            self.frame.locals.push(pointer);
        }
        self.block(&function.body)
    }

    pub(super) fn site<T: 'static>(&mut self, node: &T) -> Site {
        self.facts.site(self.frame.site, node)
    }

    fn block(&mut self, statements: &'a [Statement]) -> Result<()> {
        for statement in statements {
            if self.flow.reachable {
                self.statement(statement)?;
            }
        }
        Ok(())
    }

    fn statement(&mut self, statement: &'a Statement) -> Result<()> {
        match *statement {
            Statement::Emit(ref expressions) => {
                for expression in expressions.clone() {
                    self.frame.values[expression.index()] = Some(self.evaluate(expression)?);
                }
            }
            Statement::Block(ref block) => self.block(block)?,
            Statement::If { condition, ref accept, ref reject } => {
                let (site, condition) = (self.site(statement), self.scalar(condition)?);
                self.branch(site, condition, &|writer, holds| writer.block(if holds { accept } else { reject }))?;
            }
            Statement::Switch { selector, ref cases } => {
                let (site, selector) = (self.site(statement), self.scalar(selector)?);
                let groups: Vec<_> = cases.split_inclusive(|case| !case.fall_through).collect();
                if cases.iter().any(|case| case.fall_through && !case.body.is_empty()) {
                    return unsupported("a switch case that falls through");
                }
                self.region(Kind::Switch, site, |writer, _| writer.switch(selector, &groups, None))?;
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                let site = self.site(statement);
                self.region(Kind::Loop, site, |writer, depth| writer.rotated_loop(depth, body, continuing, break_if))?;
            }
            Statement::Break => self.jump_to_innermost(&[Kind::Loop, Kind::Switch]),
            Statement::Continue => self.jump_to_innermost(&[Kind::LoopBody]),
            Statement::Return { value } => self.return_from_call(value)?,
            Statement::ControlBarrier(Barrier::SUB_GROUP) => {
                let mask = self.lane_mask();
                emit!(self.code, "bar.warp.sync {mask}");
            }
            Statement::ControlBarrier(_) => emit!(self.code, "bar.sync 0"),
            Statement::Store { pointer, value } => {
                let ((pointer, pointee), scalars) = (self.pointer(pointer)?, self.data(value)?);
                self.store(pointer, &pointee, &scalars)?;
            }
            Statement::Atomic { pointer, fun, value, result } => {
                let ((pointer, _), value) = (self.pointer(pointer)?, self.scalar(value)?);
                let old = self.atomic(pointer, fun, value)?;
                if let Some(result) = result {
                    self.define(result, old);
                }
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                let (pointer, pointee) = self.pointer(pointer)?;
                emit!(self.code, "bar.sync 0");
                let loaded = self.load(pointer, &pointee)?;
                emit!(self.code, "bar.sync 0");
                self.define(result, loaded.iter().map(|scalar| scalar.with_spread(Spread::Uniform)).collect());
            }
            Statement::Call { function, ref arguments, result } => {
                let site = self.site(statement);
                let returned = self.call(site, function, arguments)?;
                if let Some(result) = result {
                    let returned = returned.map_or_else(|| layout::zero(self.module, self.type_of(result)), Ok)?;
                    self.define(result, returned);
                }
            }
            Statement::SubgroupBallot { result, predicate } => {
                let condition = predicate.map_or(Ok(Operand::bool(true)), |predicate| self.scalar(predicate))?;
                let (mask, zero) = (self.lane_mask(), Operand::u32(0));
                let lanes = self.ballot(condition, mask);
                self.define(result, [lanes, zero, zero, zero].into());
            }
            Statement::SubgroupGather { mode, argument, result } => {
                let scalars = self.data(argument)?;
                let gathered = self.gather(mode, &scalars)?;
                self.define(result, gathered);
            }
            Statement::SubgroupCollectiveOperation { op, collective_op, argument, result } => {
                let scalars = self.data(argument)?;
                let combined = scalars.iter().map(|&scalar| self.collective(op, collective_op, scalar)).collect();
                self.define(result, combined);
            }
            _ => return unsupported(format!("the statement {}", variant_name(statement))),
        }
        Ok(())
    }

    fn define(&mut self, expression: Handle<Expression>, scalars: Scalars) {
        self.frame.values[expression.index()] = Some(Value::Data(scalars));
    }

    fn jump_to_innermost(&mut self, kinds: &[Kind]) {
        self.jump(self.flow.innermost(kinds).expect("validation puts every jump inside its target"));
    }

    /// A chain of branches. The cases of a group share the body of its last one.
    fn switch(&mut self, selector: Operand, groups: &[&'a [SwitchCase]], default: Option<&'a Block>) -> Result<()> {
        let Some((&group, later)) = groups.split_first() else {
            return default.map_or(Ok(()), |body| self.block(body));
        };
        let body = &group[group.len() - 1].body;
        let mut matches = Operand::bool(false);
        for case in group {
            let bits = match case.value {
                SwitchValue::I32(value) => value as u64,
                SwitchValue::U32(value) => value.into(),
                SwitchValue::Default => return self.switch(selector, later, Some(body)),
            };
            let equal = self.code.binary(Op::Equal, selector, Operand::from_bits(selector.ty, bits));
            matches = self.code.binary(Op::InclusiveOr, matches, equal);
        }
        let site = self.site(&group[0]);
        self.branch(site, matches, &|writer, holds| {
            if holds { writer.block(body) } else { writer.switch(selector, later, default) }
        })
    }

    /// Moves a loop's opening test to its end, with a copy in front: the assembler unrolls only loops of that form.
    fn rotated_loop(
        &mut self,
        depth: usize,
        body: &'a Block,
        continuing: &'a Block,
        break_if: Option<Handle<Expression>>,
    ) -> Result<()> {
        let (test, rest) = body.split_at(self.opening_test_length(body));
        self.block(test)?;
        if !self.flow.reachable {
            return Ok(());
        }
        self.repeat(depth, |writer| {
            // The body may use the values that the test computed.
            writer.block(&test[..test.len().saturating_sub(1)])?;
            let site = writer.site(body);
            writer.region(Kind::LoopBody, site, |writer, _| writer.block(rest))?;
            writer.block(continuing)?;
            if let Some(condition) = break_if.filter(|_| writer.flow.reachable) {
                let (site, condition) =
                    (writer.site(&writer.frame.function.expressions[condition]), writer.scalar(condition)?);
                writer.branch(site, condition, &|writer, holds| {
                    if holds {
                        writer.jump(depth);
                    }
                    Ok(())
                })?;
            }
            writer.block(test)
        })
    }

    fn call(
        &mut self,
        site: Site,
        function: Handle<Function>,
        arguments: &[Handle<Expression>],
    ) -> Result<Option<Scalars>> {
        if self.is_tensor_product(function) {
            return self.tensor_product(arguments).map(Some);
        }
        if let Some(largest) = self.warp_maximum(function, arguments)? {
            return Ok(Some(std::iter::once(largest).collect()));
        }
        if self.copy_call(function, arguments)? {
            return Ok(None);
        }
        let arguments = arguments.iter().map(|&argument| self.value(argument)).collect::<Result<_>>()?;
        let callee = Frame::new(&self.module.functions[function], &self.kernel.info[function], site, arguments);
        let caller = std::mem::replace(&mut self.frame, callee);
        self.region(Kind::Call, site, |writer, _| writer.function_body())?;
        let result = std::mem::replace(&mut self.frame, caller).result;
        // A return that is certain leaves no jump behind.
        self.flow.reachable = true;
        let is_split = self.facts.holds(site, Fact::Split);
        let settle = |scalar: Operand| if is_split { scalar.with_spread(Spread::Varying) } else { scalar };
        Ok(result.map(|scalars| scalars.into_iter().map(settle).collect()))
    }

    fn return_from_call(&mut self, value: Option<Handle<Expression>>) -> Result<()> {
        let Some(call) = self.flow.innermost(&[Kind::Call]) else {
            self.exit();
            return Ok(());
        };
        let scalars = value.map(|value| self.data(value)).transpose()?.unwrap_or_default();
        if self.flow.is_certain_from(call) {
            self.frame.result = Some(scalars.to_vec());
            self.flow.reachable = false;
            return Ok(());
        }
        let registers = self.frame.result.get_or_insert_with(|| {
            scalars.iter().map(|scalar| self.code.register(scalar.ty).with_spread(Spread::Uniform)).collect()
        });
        for (register, &scalar) in registers.iter_mut().zip(&*scalars) {
            self.code.assign(*register, scalar);
            *register = register.derived_from(&[*register, scalar]);
        }
        self.jump(call);
        Ok(())
    }

    /// How many statements make up the test that opens a `for` or `while` loop; 0 if there is none.
    fn opening_test_length(&self, body: &[Statement]) -> usize {
        // The test's expressions are evaluated twice, and an atomic may change in between.
        let loads_atomic = |expression: Handle<Expression>| match self.frame.function.expressions[expression] {
            Expression::Load { pointer } => self.type_of(pointer).is_atomic_pointer(&self.module.types),
            _ => false,
        };
        let is_repeatable =
            |statement: &&Statement| matches!(statement, Statement::Emit(range) if !range.clone().any(loads_atomic));
        let emits = body.iter().take_while(is_repeatable).count();
        let Some(Statement::If { accept, reject, .. }) = body.get(emits) else { return 0 };
        if matches!((&accept[..], &reject[..]), ([], [Statement::Break]) | ([Statement::Break], [])) {
            emits + 1
        } else {
            0
        }
    }
}
