//! Applying a few reflectors to a matrix so small that launches take most of the time: one or two of them, where
//! products would take four.

use super::BlockReflector;
use crate::Result;
use crate::array::RawView;
use crate::kernel::{Kernel, Shader, shader, shader_constant};

static UPDATE: Shader = shader!("householder/update");

/// The most reflectors.
const SIZE: usize = shader_constant!("householder/update", "SIZE");
const TEAMS: usize = shader_constant!("householder/update", "TEAMS");

/// Every workgroup adds up the runs of Vᴴ·C for its columns, so more would cost more than they gain.
const ENOUGH_RUNS: usize = 64;

pub(super) fn suits(block: &BlockReflector, c: &RawView) -> bool {
    let entries = (c.count * c.rows).saturating_mul(c.cols.max(SIZE));
    entries <= c.device().tuning().householder.small_entries
        && block.v.cols <= SIZE
        && [block.v.row_stride, c.row_stride] == [1; 2]
        && c.device().capabilities().lanes >= TEAMS
}

/// C ← Q·C or Qᴴ·C.
pub(super) fn apply(block: &BlockReflector, adjoint: bool, c: &RawView) -> Result<()> {
    let (t, tuning) = (if adjoint { block.t.transposed() } else { block.t.clone() }, c.device().tuning());
    let strip_cols = (2 * c.element.per_pack()).max(4);
    let strips = c.cols.div_ceil(strip_cols);
    let launch = |kernel: Kernel, piece_rows: usize| {
        kernel
            .constant("COLS", strip_cols)
            .view("v", &block.v)
            .view("t", &t)
            .view("c", c)
            .uint("size", t.rows)
            .uint("rows", c.rows)
            .uint("cols", c.cols)
            .uint("piece_rows", piece_rows)
            .uint("conjugate", adjoint.into())
            .multiply_adds([2, c.rows, c.cols, SIZE])
            .launch_flat(strips * c.rows.div_ceil(piece_rows), c.count)
    };
    let kernel = Kernel::new(&UPDATE, c.device(), c.element);
    if c.rows <= tuning.householder.short_rows {
        return launch(kernel.flag("PROJECTS", true), c.rows);
    }
    let partials = block.projection(c).run_unsummed(&c.workspace(t.rows, c.cols)?, ENOUGH_RUNS)?;
    let pieces = (tuning.blas.processors / (strips * c.count)).max(1);
    let kernel = kernel.flag("PROJECTS", false).view("partials", &partials).uint("runs", partials.cols / c.cols);
    launch(kernel, c.rows.div_ceil(pieces).next_multiple_of(SIZE * TEAMS))
}
