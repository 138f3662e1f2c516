//! Describing one launch, and splitting it where its batch exceeds a binding or a grid, or where it would run too long.

use std::borrow::Cow;
use std::ops::Range;

use num_complex::Complex;

use super::arguments::{Argument, Arguments, Bindable, Source, part_of};
use crate::backend::{Launch, Span};
use crate::hardware::MAX_GROUPS;
use crate::ranges::chunks;
use crate::scalar::Element;
use crate::shader::{Constant, IS_CUT, Shader, Variant, shader_constant};
use crate::{Device, Error, Result};

/// The row length of a grid that is too long for one row.
const FOLD: usize = shader_constant!("prelude/arguments", "FOLD");

#[cfg(test)]
thread_local! {
    /// How many views this thread has had to copy out of the way.
    pub(crate) static STAND_INS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

/// The f32 multiply-adds that a byte of memory traffic counts as. GPUs do 10 to 20 in that time, but unlike arithmetic
/// it runs near its peak rate.
const WORK_OF_A_BYTE: u64 = 4;

/// A launch under construction. Every buffer and every member of the shader's `Params` must be given, by its name.
#[must_use]
#[derive(Clone)]
pub(crate) struct Kernel<'a> {
    device: &'a Device,
    variant: Variant,
    arguments: Arguments<'a>,
    /// The time that one member takes, in f32 multiply-adds; 0 if the launch is never long.
    work: u64,
    span: Span,
}

impl<'a> Kernel<'a> {
    /// `element` decides what `Scalar` and `Real` are in the shader; `U32` gives f32.
    pub(crate) fn new(shader: &'static Shader, device: &'a Device, element: Element) -> Self {
        Self {
            device,
            variant: Variant { shader, element, constants: Vec::with_capacity(12) },
            arguments: Arguments::new(),
            work: 0,
            span: Span::Brief,
        }
    }

    /// Declares `const name = value;` as a u32. Each distinct value costs a compilation.
    pub(crate) fn constant(mut self, name: &'static str, value: usize) -> Self {
        self.variant.constants.push((name, Constant::Size(value)));
        self
    }

    /// Declares `const name = value;` as a bool.
    pub(crate) fn flag(mut self, name: &'static str, value: bool) -> Self {
        self.variant.constants.push((name, Constant::Flag(value)));
        self
    }

    /// Puts `code` in the place of each `@splice(name)`. Each distinct text costs a compilation.
    pub(crate) fn splice(mut self, name: &'static str, code: impl Into<Cow<'static, str>>) -> Self {
        self.variant.constants.push((name, Constant::Code(code.into())));
        self
    }

    /// Binds the buffer `name`, and sets `params.name` to the view: a `View`, or a u32 for its offset alone.
    pub(crate) fn view(self, name: &'static str, view: &'a impl Bindable) -> Self {
        self.optional_view(name, Some(view))
    }

    /// Like [`view`](Self::view), for a buffer that the kernel leaves alone when there is none.
    pub(crate) fn optional_view(self, name: &'static str, view: Option<&'a impl Bindable>) -> Self {
        self.with(name, Argument::View(view.map(|view| view as _)))
    }

    /// Binds the buffer `name` and sets `params.name`, a `Coefficient`.
    pub(crate) fn coefficient(self, name: &'static str, value: impl Into<Source<'a>>) -> Self {
        self.with(name, Argument::Coefficient(value.into()))
    }

    pub(crate) fn uint(self, name: &'static str, value: usize) -> Self {
        self.with(name, Argument::Uint(value))
    }

    /// Sets a `Real` or a `Scalar`.
    pub(crate) fn number(self, name: &'static str, value: impl Into<Complex<f64>>) -> Self {
        self.with(name, Argument::Number(value.into()))
    }

    /// Says that a member takes about the product of `sizes` in multiply-adds. A launch that would then come near a
    /// watchdog's limit is cut, and does not share a submission with too many others.
    pub(crate) fn multiply_adds<const N: usize>(self, sizes: [usize; N]) -> Self {
        Self { work: self.work.max(self.device.work_of(self.variant.element, &sizes)), ..self }
    }

    /// Likewise, for the scalars that a member loads and stores.
    pub(crate) fn traffic<const N: usize>(self, sizes: [usize; N]) -> Self {
        let of_a_scalar = WORK_OF_A_BYTE * self.variant.element.bytes() as u64;
        let work = sizes.into_iter().fold(of_a_scalar, |work, size| work.saturating_mul(size as u64));
        Self { work: self.work.max(work), ..self }
    }

    /// For a kernel that may run in a fork, and is not brief.
    pub(crate) fn span(self, span: Span) -> Self {
        Self { span, ..self }
    }

    fn with(mut self, name: &'static str, argument: Argument<'a>) -> Self {
        self.arguments.push(name, argument);
        self
    }

    /// Runs an x × y grid of workgroups for each of `count` members; `workgroup_id.z` is the member.
    ///
    /// A batch that is too large for one launch takes several. Each sees its members numbered from 0, in every view
    /// that has `count` of them, and their number in `params.count` if the shader declares that.
    pub(crate) fn launch(self, [x, y]: [usize; 2], count: usize) -> Result<()> {
        self.launch_in_parts(count, MAX_GROUPS, |members| [x, y, members])
    }

    /// Like [`launch`](Self::launch), for any number of `groups` a member, which the shader numbers by `flat_group`.
    /// A few more may run.
    pub(crate) fn launch_flat(self, groups: usize, count: usize) -> Result<()> {
        if self.is_too_long(1) && groups > 1 {
            return self.launch_cut(groups, count);
        }
        let fits = groups <= self.device.capabilities().max_groups;
        self.launch(if fits { [groups, 1] } else { [FOLD, groups.div_ceil(FOLD)] }, count)
    }

    /// Like [`launch`](Self::launch), for one row of `groups` a member, which the shader numbers by `group_in_row`.
    pub(crate) fn launch_row(self, groups: usize, count: usize) -> Result<()> {
        if self.is_too_long(1) && groups > 1 { self.launch_cut(groups, count) } else { self.launch([groups, 1], count) }
    }

    /// Like [`launch`](Self::launch), for small members: workgroup x takes those from `x * per_group`, below `params.count`.
    pub(crate) fn launch_packed(self, per_group: usize, count: usize) -> Result<()> {
        let most = self.device.capabilities().max_groups.saturating_mul(per_group);
        self.launch_in_parts(count, most, |members| [members.div_ceil(per_group), 1, 1])
    }

    /// Estimates are rough, so a launch that is only a little over its budget stays whole.
    fn is_too_long(&self, members: usize) -> bool {
        self.work.saturating_mul(members as u64) / 2 > self.device.tuning().launch_work
    }

    /// Runs the workgroups of each member in several launches, by a variant that is told its first.
    fn launch_cut(self, groups: usize, count: usize) -> Result<()> {
        let of_a_group = self.work.div_ceil(groups as u64);
        let most =
            (self.device.tuning().launch_work / of_a_group).clamp(1, self.device.capabilities().max_groups as u64);
        let kernel = self.flag(IS_CUT, true);
        chunks(0..groups, most as usize).try_for_each(|part| {
            let work = of_a_group.saturating_mul(part.len() as u64);
            Self { work, ..kernel.clone() }.uint("first_group", part.start).launch([part.len(), 1], count)
        })
    }

    fn launch_in_parts(self, count: usize, most_members: usize, grid: impl Fn(usize) -> [usize; 3]) -> Result<()> {
        if count == 0 || grid(count).contains(&0) {
            return Ok(());
        }
        self.device.require_support(self.variant.element)?;
        #[cfg(test)]
        if crate::testing::catalog::lists_instead(&self.variant) {
            return Ok(());
        }
        let mut step = self.arguments.members_that_fit(count)?.min(most_members);
        if self.is_too_long(step) {
            step = (self.device.tuning().launch_work / self.work).max(1) as usize;
        }
        chunks(0..count, step).try_for_each(|members| {
            self.announce(grid(members.len()), members.len())?;
            self.enqueue(&self.arguments, &grid, members, count)
        })
    }

    fn announce(&self, groups: [usize; 3], members: usize) -> Result<()> {
        if self.work == 0 {
            return Ok(());
        }
        // Too few workgroups leave processors idle, and take that much longer.
        let groups = groups.into_iter().fold(1, usize::saturating_mul);
        let slowdown = (self.device.info().hardware.processors / groups).max(1);
        self.device.expect_work(self.work.saturating_mul((members * slowdown) as u64))
    }

    fn enqueue(
        &self,
        arguments: &Arguments<'_>,
        grid: &dyn Fn(usize) -> [usize; 3],
        members: Range<usize>,
        count: usize,
    ) -> Result<()> {
        let groups = grid(members.len());
        let (device, name) = (self.device, self.variant.shader.name);
        let limits = [device.capabilities().max_groups, MAX_GROUPS, MAX_GROUPS];
        if let Some((asked, allowed)) = groups.into_iter().zip(limits).find(|(asked, allowed)| asked > allowed) {
            let what = format!("the input of {name}");
            return Err(Error::TooLarge {
                what,
                asked: asked as u64,
                allowed: allowed as u64,
                unit: "workgroups",
                remedy: "pass fewer rows or columns at a time",
            });
        }
        let program = device.kernels().program(&self.variant)?;
        let bound = match arguments.bind(device, &self.variant, &program.signature, &members, count)? {
            Ok(bound) => bound,
            // Only an application's imports get here for their types, and only huge buffers for their width.
            Err(clash) => {
                let slot = &program.signature.buffers[clash.slot];
                let view = arguments.view(&slot.name).ok_or_else(|| Error::kernel(name, "a placeholder clashes"))?;
                if clash.is_too_wide && members.len() > 1 && view.count() == count {
                    return chunks(members.clone(), members.len().div_ceil(2))
                        .try_for_each(|half| self.enqueue(arguments, grid, half, count));
                }
                #[cfg(test)]
                STAND_INS.set(STAND_INS.get() + 1);
                return view.with_stand_in(part_of(view, &members, count), slot.writable, &|stand_in| {
                    self.enqueue(&arguments.replacing(&slot.name, stand_in), grid, members.clone(), count)
                });
            }
        };
        #[cfg(any(test, debug_assertions))]
        super::overlap::assert_apart(name, &bound.bindings, &bound.aliases.writable());
        let pipeline = device.kernels().compilation(&program, bound.aliases);
        device.enqueue(Launch {
            pipeline,
            branch: crate::device::branch_for(&bound.bindings, self.span),
            bindings: bound.bindings,
            params: bound.params,
            groups: groups.map(|n| n as u32),
        })
    }
}
