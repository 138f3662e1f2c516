//! Hermitian input: A = Aᴴ, of which only the lower triangle is used.
//!
//! Unless the caller names the triangle that holds A, all of it is read, and must equal its adjoint to √ε of its largest
//! entry. With a triangle named, the other one and the imaginary part of the diagonal play no part.

#[cfg(test)]
pub(crate) mod tests;

use crate::array::{RawView, Scaling};
use crate::blas::Triangle;
use crate::kernel::{Kernel, Shader, shader, shader_constant};
use crate::scalar::Element;
use crate::{Error, Result};

static MEASURE: Shader = shader!("hermitian/measure");
static JUDGE: Shader = shader!("hermitian/judge");
static COPY: Shader = shader!("hermitian/copy");

const LARGEST_TILE_SHIFT: usize = shader_constant!("hermitian/tiles", "LARGEST_TILE_SHIFT");

/// A batch of Hermitian matrices in the caller's memory.
#[derive(Clone)]
pub(crate) struct Hermitian {
    /// Its lower triangle holds that of A, or its conjugate.
    stored: RawView,
    conjugate: bool,
    checks: bool,
}

impl Hermitian {
    /// Refuses a view that is not square. `name` is that of the argument.
    pub(crate) fn new(routine: &'static str, name: &str, a: &RawView, triangle: Option<Triangle>) -> Result<Self> {
        a.require_square(routine, name)?;
        let is_upper = triangle == Some(Triangle::Upper);
        let stored = if is_upper { a.transposed() } else { a.clone() };
        Ok(Self { stored, conjugate: is_upper, checks: triangle.is_none() })
    }

    /// A view with the shape, type and device of A. Its entries may be those of Aᵀ.
    pub(crate) fn view(&self) -> &RawView {
        &self.stored
    }

    /// Sets what `shaders/hermitian/input.wgsl` needs.
    pub(crate) fn arguments<'a>(&'a self, kernel: Kernel<'a>) -> Kernel<'a> {
        kernel.view("a", &self.stored).uint("conjugate", self.conjugate.into()).uint("checks", self.checks.into())
    }

    /// The same options for another view, such as the transpose of this one.
    pub(crate) fn stored_in(&self, stored: RawView) -> Self {
        Self { stored, ..*self }
    }

    /// Like [`Scaling::measure`], with the status `NotHermitian` too.
    pub(crate) fn measure(&self) -> Result<Scaling> {
        const THREADS: usize = 64;
        let a = &self.stored;
        if a.is_empty() {
            return Scaling::measure(a);
        }
        let findings = a.workspace_of(Element::U32, 2, 1)?;
        findings.fill(0.0)?;
        launch_tiles(self.arguments(Kernel::new(&MEASURE, a.device(), a.element)).view("findings", &findings), a)?;
        let (scaling, words) = Scaling::unwritten(a)?;
        Kernel::new(&JUDGE, a.device(), a.element.real())
            .constant("THREADS", THREADS)
            .view("findings", &findings)
            .view("words", &words)
            .launch_packed(THREADS, a.count)?;
        Ok(scaling)
    }

    /// Writes both triangles of A, with its largest entry in [1, 4). A member whose status in `scaling` is not `Ok`
    /// becomes zeros. `destination` must not overlap A.
    pub(crate) fn copy_full(&self, scaling: &Scaling, destination: &RawView) -> Result<()> {
        let kernel = self
            .arguments(Kernel::new(&COPY, destination.device(), destination.element))
            .view("destination", destination)
            .view("magnitudes", &scaling.magnitudes)
            .view("statuses", scaling.statuses.raw());
        launch_tiles(kernel, destination)
    }
}

impl RawView {
    /// Refuses this view, the argument `name`, unless its members are square.
    pub(crate) fn require_square(&self, routine: &'static str, name: &str) -> Result<()> {
        if self.rows == self.cols {
            return Ok(());
        }
        Err(Error::shape(routine, format!("{name} is {self}, but must be square")))
    }
}

/// Launches a kernel that is built on `hermitian/tiles.wgsl` over the entries of the square `view`.
pub(crate) fn launch_tiles(kernel: Kernel<'_>, view: &RawView) -> Result<()> {
    if view.is_empty() {
        return Ok(());
    }
    let shift = (view.rows.next_power_of_two().ilog2() as usize).min(LARGEST_TILE_SHIFT);
    let kernel = kernel.uint("order", view.rows).uint("tile_shift", shift);
    match LARGEST_TILE_SHIFT - shift {
        0 => kernel.launch_flat(view.rows.div_ceil(1 << shift).pow(2), view.count),
        spare => kernel.launch_packed(1 << (2 * spare), view.count),
    }
}
