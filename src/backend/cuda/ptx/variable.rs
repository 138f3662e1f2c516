//! Function and private variables.
//!
//! Each scalar of a variable has a register of its own, which every store writes. A load takes the stored operand
//! itself as long as every path to the load passes that store, so constants flow through variables.

use naga::Handle;

use super::code::{Operand, Spread, Type};
use super::flow::Scope;
use super::memory::{Address, Pointer, Space, WIDEST_ACCESS};
use super::{Fact, Result, Scalars, Site, Writer, layout};

/// A variable in registers.
pub(super) struct Variable {
    site: Site,
    /// How many regions were open at its declaration.
    depth: usize,
    registers: Vec<Operand>,
    /// What each register was last seen to hold, and where.
    contents: Vec<(Operand, Scope)>,
}

impl Writer<'_> {
    /// A variable that starts as `initial`, or else as zero.
    pub(super) fn declare_variable(
        &mut self,
        site: Site,
        ty: Handle<naga::Type>,
        initial: Option<Scalars>,
    ) -> Result<Pointer> {
        let ty = &self.module.types[ty].inner;
        let initial = initial.map_or_else(|| layout::zero(self.module, ty), Ok)?;
        let pointer = if self.facts.holds(site, Fact::InMemory) {
            let name = self.code.label();
            let bytes = ty.size(self.module.to_ctx());
            self.code.declare(format_args!(".local .align {WIDEST_ACCESS} .b8 local{name}[{bytes}]"));
            let base = self.code.named(Type::U64, format_args!("local{name}"), Spread::Uniform);
            Pointer::Memory(Address::new(Space::Local, base, 0))
        } else {
            self.variables.push(Variable {
                site,
                depth: self.flow.depth(),
                registers: initial.iter().map(|scalar| self.code.register(scalar.ty)).collect(),
                contents: initial.iter().map(|&scalar| (scalar, self.flow.scope())).collect(),
            });
            Pointer::Registers { variable: self.variables.len() - 1, first: 0 }
        };
        self.store(pointer, ty, &initial)?;
        Ok(pointer)
    }

    /// Takes effect in the next pass; the code of this one is thrown away.
    pub(super) fn move_to_memory(&mut self, variable: usize) {
        self.facts.learn(self.variables[variable].site, Fact::InMemory);
    }

    pub(super) fn read_variable(&mut self, variable: usize, leaf: usize) -> Operand {
        let variable = &mut self.variables[variable];
        let (content, scope) = variable.contents[leaf];
        if self.flow.still_holds(scope) {
            return content;
        }
        let varies = self.facts.holds(variable.site, Fact::Varying(leaf));
        let content = self.code.copy(variable.registers[leaf].with_spread(if varies {
            Spread::Varying
        } else {
            Spread::Uniform
        }));
        variable.contents[leaf] = (content, self.flow.scope());
        content
    }

    pub(super) fn write_variable(&mut self, variable: usize, first: usize, scalars: &[Operand]) {
        let variable = &mut self.variables[variable];
        let by_some_lanes = self.flow.is_split_from(variable.depth);
        for (leaf, &scalar) in (first..).zip(scalars) {
            if by_some_lanes || !scalar.is_uniform() {
                self.facts.learn(variable.site, Fact::Varying(leaf));
            }
            self.code.assign(variable.registers[leaf], scalar);
            variable.contents[leaf] = (scalar, self.flow.scope());
        }
    }
}
