//! The functions of `shaders/prelude/copies.wgsl`, as asynchronous copies in place of their portable bodies.

use naga::{AddressSpace, Expression, Function, Handle};

use super::code::{Operand, emit};
use super::memory::{Address, Pointer};
use super::{Result, Target, Writer, layout, unsupported};

impl Writer<'_> {
    /// Returns whether `function` is one of them, and has been written.
    pub(super) fn copy_call(&mut self, function: Handle<Function>, arguments: &[Handle<Expression>]) -> Result<bool> {
        match self.module.functions[function].name.as_deref().filter(|_| self.target >= Target::Sm80) {
            Some("commit_copies") => emit!(self.code, "cp.async.commit_group"),
            Some("await_copies") => {
                let Some(unfinished) = self.scalar(arguments[0])?.bits() else {
                    return unsupported("await_copies of a number that is not constant");
                };
                emit!(self.code, "cp.async.wait_group {unfinished}");
            }
            Some(name) if name.starts_with("start_copy_") => self.start_copy(function, arguments)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn start_copy(&mut self, function: Handle<Function>, arguments: &[Handle<Expression>]) -> Result<()> {
        let (slot, bytes) = self.entry_of(function, arguments[0], |space| space == AddressSpace::WorkGroup)?;
        let (source, _) = self.entry_of(function, arguments[1], is_storage)?;
        let exists = self.scalar(arguments[2])?;
        // What is not read is filled with zeros.
        let read = self.code.select(exists, Operand::u32(bytes), Operand::u32(0));
        emit!(self.code, "cp.async.ca.shared.global {slot}, {source}, {bytes}, {read}");
        Ok(())
    }

    /// The address and the bytes of an entry of the array that `function` uses in some address space.
    fn entry_of(
        &mut self,
        function: Handle<Function>,
        index: Handle<Expression>,
        is_wanted: fn(AddressSpace) -> bool,
    ) -> Result<(Address, u32)> {
        let (module, uses) = (self.module, &self.kernel.info[function]);
        let mut globals = module.global_variables.iter();
        let Some((array, global)) = globals.find(|&(array, global)| is_wanted(global.space) && !uses[array].is_empty())
        else {
            return unsupported("a copy that is not from storage to workgroup memory");
        };
        let (part, index) = (layout::part(module, &module.types[global.ty].inner, 0)?, self.scalar(index)?);
        match self.advance(self.globals[&array], &part, index) {
            Pointer::Memory(address) => Ok((address, part.stride)),
            Pointer::Registers { .. } => unsupported("a copy of registers"),
        }
    }
}

fn is_storage(space: AddressSpace) -> bool {
    matches!(space, AddressSpace::Storage { .. })
}
