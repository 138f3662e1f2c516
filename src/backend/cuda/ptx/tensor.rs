//! `tensor_multiply_add` of `shaders/prelude/tensor.wgsl`, as an instruction in place of its portable body.

use naga::{Expression, Function, GlobalVariable, Handle};

use super::code::{List, Type, emit};
use super::{Result, Scalars, Target, Writer, unsupported};

impl Writer<'_> {
    pub(super) fn is_tensor_product(&self, function: Handle<Function>) -> bool {
        self.target >= Target::Sm80 && self.module.functions[function].name.as_deref() == Some("tensor_multiply_add")
    }

    /// Whether only the portable body needs this variable.
    pub(super) fn is_tensor_scratch(&self, global: Handle<GlobalVariable>) -> bool {
        let mut functions = self.module.functions.iter().map(|(function, _)| function);
        functions.any(|function| self.is_tensor_product(function) && !self.kernel.info[function][global].is_empty())
    }

    pub(super) fn tensor_product(&mut self, arguments: &[Handle<Expression>]) -> Result<Scalars> {
        self.lane_mask();
        if !self.flow.is_full() {
            return unsupported("tensor_multiply_add where a warp may not be whole");
        }
        let mut operands = Vec::new();
        for &argument in &arguments[..3] {
            operands.push(self.data(argument)?.iter().map(|&scalar| self.code.in_register(scalar)).collect::<Vec<_>>());
        }
        let d: Scalars = (0..4).map(|_| self.code.register(Type::F64)).collect();
        // Before sm_90 there is only the shape of 8 rows, which runs at half the rate there.
        let rows = if self.target >= Target::Sm90 { 2 } else { 1 };
        for ((a, c), d) in operands[0].chunks(rows).zip(operands[2].chunks(2 * rows)).zip(d.chunks(2 * rows)) {
            let [d, a, b, c] = [d, a, &operands[1], c].map(List);
            emit!(
                self.code,
                "mma.sync.aligned.m{}n8k4.row.col.f64.f64.f64.f64 {{{d}}}, {{{a}}}, {{{b}}}, {{{c}}}",
                8 * rows
            );
        }
        Ok(d)
    }
}
