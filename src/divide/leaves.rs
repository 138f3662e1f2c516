//! The small blocks at the foot of the tree, which one launch solves.

use super::{Padded, narrowed};
use crate::Result;
use crate::array::{RawView, Statuses};
use crate::kernel::{Kernel, Shader, shader};
use crate::reduction::Form;

static LEAVES: Shader = shader!("divide/leaves");

/// The multiply-adds for each pair of indices of a block, over all its levels.
const PAIR_WORK: usize = 400;

/// Writes the padded bands, and the values and vectors of the blocks at `padded.leaf_depth`. The vectors take the start of
/// their buffers.
pub(crate) fn solve_leaves(
    form: Form,
    padded: &Padded,
    values: &RawView,
    u: Option<&RawView>,
    v: &RawView,
    statuses: &Statuses,
) -> Result<()> {
    let width = padded.leaf_width();
    let (u, v) = (u.map(|u| narrowed(u, width)), narrowed(v, width));
    Kernel::new(&LEAVES, values.device(), values.element)
        .constant("WIDTH", padded.widest_leaf)
        .constant("SIDES", 1 + usize::from(u.is_some()))
        .flag("IS_TRIDIAGONAL", form == Form::Tridiagonal)
        .view("given_bands", &padded.given_bands)
        .view("bands", &padded.bands)
        .view("values", values)
        .optional_view("u", u.as_ref())
        .view("v", &v)
        .view("statuses", statuses.raw())
        .number("padding", form.norm_bound() + f64::from(form == Form::Bidiagonal))
        .uint("given", padded.given_bands.rows)
        .uint("padded", padded.order())
        .uint("order", width)
        .uint("levels", width.next_power_of_two().ilog2().max(1) as usize)
        .multiply_adds([PAIR_WORK, padded.order(), width])
        .launch_row(1 << padded.leaf_depth, values.count)
}
