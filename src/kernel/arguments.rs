//! Matching named arguments to a kernel's signature, and laying them out as bindings and parameter bytes.

use std::ops::Range;

use num_complex::Complex;

use super::overlap::{Clash, share_bindings};
use crate::backend::{Binding, MAX_BUFFERS};
use crate::shader::{Aliases, ParamKind, Signature, Variant};
use crate::{Device, Error, Result};

/// A strided batch in device memory.
pub(crate) trait Bindable {
    fn device(&self) -> &Device;

    fn count(&self) -> usize;

    /// How many members one binding takes, wherever they start.
    fn members_a_binding(&self) -> Result<usize>;

    /// Places these members, or all.
    fn bind(&self, members: Option<Range<usize>>) -> Result<Placed>;

    /// Calls `launch` with a copy of these members, or all, that has the same strides and alignment in other memory.
    /// If that `writes` it, it is then copied back.
    fn with_stand_in(
        &self,
        members: Option<Range<usize>>,
        writes: bool,
        launch: &dyn Fn(&dyn Bindable) -> Result<()>,
    ) -> Result<()>;
}

/// A view in a binding that covers it.
pub(crate) struct Placed {
    pub(crate) binding: Binding,
    /// The shaders' `View`.
    pub(crate) layout: [u32; 4],
    pub(crate) element_bytes: u64,
    /// How far the binding may be widened.
    pub(crate) most_bytes: u64,
}

/// Where the value of a shader's `Coefficient` comes from.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Host(Complex<f64>),
    Device(&'a dyn Bindable),
}

#[derive(Clone, Copy)]
pub(super) enum Argument<'a> {
    Uint(usize),
    Number(Complex<f64>),
    View(Option<&'a dyn Bindable>),
    Coefficient(Source<'a>),
}

impl<'a> Argument<'a> {
    fn view(self) -> Option<&'a dyn Bindable> {
        match self {
            Self::View(view) => view,
            Self::Coefficient(Source::Device(view)) => Some(view),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub(super) struct Arguments<'a>(Vec<(&'static str, Argument<'a>)>);

pub(super) struct Bound {
    pub(super) bindings: Vec<Binding>,
    pub(super) params: Vec<u8>,
    pub(super) aliases: Aliases,
}

impl<'a> Arguments<'a> {
    pub(super) fn new() -> Self {
        Self(Vec::with_capacity(16))
    }

    pub(super) fn push(&mut self, name: &'static str, argument: Argument<'a>) {
        self.0.push((name, argument));
    }

    /// How many of `count` members every view can bind at once.
    pub(super) fn members_that_fit(&self, count: usize) -> Result<usize> {
        // Binding a single member reports it if it is too large.
        if count == 1 {
            return Ok(1);
        }
        let mut views = self.0.iter().filter_map(|(_, argument)| argument.view());
        views.try_fold(count, |most, view| {
            Ok(if view.count() == count { most.min(view.members_a_binding()?) } else { most })
        })
    }

    /// The view that was given for this buffer.
    pub(super) fn view(&self, buffer: &str) -> Option<&'a dyn Bindable> {
        self.0.iter().find(|(name, _)| *name == buffer)?.1.view()
    }

    /// These arguments, with another view for one buffer.
    pub(super) fn replacing(&self, buffer: &str, view: &'a dyn Bindable) -> Self {
        let replaced = |&(name, argument): &(&'static str, Argument<'a>)| match argument {
            Argument::View(_) if name == buffer => (name, Argument::View(Some(view))),
            Argument::Coefficient(_) if name == buffer => (name, Argument::Coefficient(Source::Device(view))),
            _ => (name, argument),
        };
        Self(self.0.iter().map(replaced).collect())
    }

    pub(super) fn bind(
        &self,
        device: &Device,
        variant: &Variant,
        signature: &Signature,
        members: &Range<usize>,
        count: usize,
    ) -> Result<Result<Bound, Clash>> {
        let kernel = variant.shader.name;
        let mut room = [const { None }; MAX_BUFFERS];
        let views = &mut room[..signature.buffers.len()];
        for (place, slot) in views.iter_mut().zip(&signature.buffers) {
            match self.view(&slot.name) {
                Some(view) if view.device() != device => return Err(Error::MixedDevices { routine: kernel }),
                Some(view) => *place = Some(view.bind(part_of(view, members, count))?),
                None => {}
            }
        }
        let aliases = match share_bindings(signature, views) {
            Ok(aliases) => aliases,
            Err(clash) => return Ok(Err(clash)),
        };
        let params = self.params(variant, signature, views, members.len())?;
        let mut bindings = Vec::with_capacity(views.len());
        for (slot, view) in views.iter_mut().enumerate().filter(|&(slot, _)| aliases.has_own_binding(slot)) {
            let placeholder = || device.placeholder(slot, signature.buffers[slot].writable);
            bindings.push(view.take().map_or_else(placeholder, |view| view.binding));
        }
        Ok(Ok(Bound { bindings, params, aliases }))
    }

    fn params(
        &self,
        variant: &Variant,
        signature: &Signature,
        views: &[Option<Placed>],
        count: usize,
    ) -> Result<Vec<u8>> {
        let kernel = variant.shader.name;
        let mut params =
            Params { bytes: vec![0; signature.params_bytes as usize], double: variant.element.is_double() };
        let declares_count = signature.params.iter().any(|slot| slot.name == "count");
        let implied = declares_count.then_some(("count", Argument::Uint(count)));
        let (mut given, mut given_buffers) = (0u64, 0u64);

        for (name, argument) in implied.into_iter().chain(self.0.iter().copied()) {
            let mut layout = [0; 4];
            if let Argument::View(_) | Argument::Coefficient(_) = argument {
                let index = signature.buffers.iter().position(|slot| slot.name == name);
                let index = index.ok_or_else(|| Error::kernel(kernel, format!("it has no buffer `{name}`")))?;
                given_buffers |= 1 << index;
                layout = views[index].as_ref().map_or(layout, |view| view.layout);
            }
            let index = signature.params.iter().position(|slot| slot.name == name);
            let index = index.ok_or_else(|| Error::kernel(kernel, format!("it has no parameter `{name}`")))?;
            given |= 1 << index;
            let slot = &signature.params[index];
            match (slot.kind, argument) {
                (ParamKind::Uint, Argument::Uint(value)) => params.words(slot.offset, &[to_u32(name, value)?]),
                (ParamKind::Uint, Argument::View(_)) => params.words(slot.offset, &layout[..1]),
                (ParamKind::View, Argument::View(_)) => params.words(slot.offset, &layout),
                (ParamKind::Real, Argument::Number(value)) => params.reals(slot.offset, &[value.re]),
                (ParamKind::Complex, Argument::Number(value)) => params.reals(slot.offset, &[value.re, value.im]),
                (ParamKind::Coefficient, Argument::Coefficient(Source::Host(value))) => {
                    params.reals(slot.offset, &[value.re, value.im]);
                }
                (ParamKind::Coefficient, Argument::Coefficient(Source::Device(_))) => {
                    params.words(slot.offset + 16, &[layout[0], layout[3], 1]);
                }
                (kind, _) => return Err(Error::kernel(kernel, format!("parameter `{name}` takes a {kind:?}"))),
            }
        }

        let missing = |name| Error::kernel(kernel, format!("`{name}` was not given"));
        if let Some(slot) = signature.params.get(given.trailing_ones() as usize) {
            return Err(missing(&slot.name));
        }
        match signature.buffers.get(given_buffers.trailing_ones() as usize) {
            Some(slot) => Err(missing(&slot.name)),
            None => Ok(params.bytes),
        }
    }
}

/// The members of `view` that a launch for some of `count` members takes, unless that is all of them.
pub(super) fn part_of(view: &dyn Bindable, members: &Range<usize>, count: usize) -> Option<Range<usize>> {
    (view.count() == count && members.len() < count).then(|| members.clone())
}

fn to_u32(name: &str, value: usize) -> Result<u32> {
    let too_large = |_| Error::TooLarge {
        what: format!("the size `{name}` of the input"),
        asked: value as u64,
        allowed: u32::MAX.into(),
        unit: "indices",
        remedy: "work on it in parts",
    };
    value.try_into().map_err(too_large)
}

struct Params {
    bytes: Vec<u8>,
    double: bool,
}

impl Params {
    fn words(&mut self, offset: usize, words: &[u32]) {
        self.put(offset, bytemuck::cast_slice(words));
    }

    fn reals(&mut self, offset: usize, values: &[f64]) {
        for (index, &value) in values.iter().enumerate() {
            if self.double {
                self.put(offset + 8 * index, &value.to_ne_bytes());
            } else {
                self.put(offset + 4 * index, &(value as f32).to_ne_bytes());
            }
        }
    }

    fn put(&mut self, offset: usize, bytes: &[u8]) {
        self.bytes[offset..offset + bytes.len()].copy_from_slice(bytes);
    }
}
