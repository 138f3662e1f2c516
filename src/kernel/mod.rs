//! Launching a kernel, with its arguments passed by name.

mod arguments;
mod launch;
mod overlap;
#[cfg(test)]
mod tests;

pub(crate) use arguments::{Bindable, Placed, Source};
pub(crate) use launch::Kernel;
#[cfg(test)]
pub(crate) use launch::STAND_INS;

pub(crate) use crate::backend::Span;
pub(crate) use crate::shader::{Shader, shader, shader_constant};

/// `size` rounded up to four binary digits (…15, 16, 18, 20, … 32, 36…), for a constant that many sizes share.
pub(crate) fn bucket(size: usize) -> usize {
    size.next_multiple_of((size.next_power_of_two() / 16).max(1))
}
