//! Blocked tridiagonalization (xLATRD). The steps of a panel only read the lower triangle of the trailing matrix, once
//! each, and gather their updates as A − U·Wᴴ − W·Uᴴ. One `gemm` then applies those.
//!
//! A step is finished by the launch of the next, so the terms of two panels are alive at a time.

use std::ops::Range;

use super::reduce::Reduction;
use crate::Result;
use crate::array::RawView;
use crate::blas::{Product, Triangle};
use crate::kernel::{Shader, shader, shader_constant};
use crate::reduction::{Pass, ROW_TILE};

static STEP: Shader = shader!("eigh/tridiagonal/panel/step");

const THREADS: usize = shader_constant!("eigh/tridiagonal/panel/step", "THREADS");
const MOST_TERMS: usize = shader_constant!("eigh/tridiagonal/panel/step", "MOST_TERMS");
const SLOTS: usize = MOST_TERMS + 1;

/// Takes steps until the trailing matrix would stay in the cache, but leaves `spared`. Returns their number, which is a
/// multiple of [`ROW_TILE`] unless it leaves no more. Only the lower triangle is up to date after that.
pub(super) fn reduce_while_large(reduction: &Reduction, spared: usize) -> Result<usize> {
    let (work, order) = (reduction.matrix.entries(), reduction.matrix.rows());
    let is_large = |&done: &usize| {
        trailing_bytes(&work, done) > work.device().tuning().eigh.cached_bytes
            || !Pass::new(&reduction.matrix, done).fits
    };
    let large_steps = (0..order).step_by(ROW_TILE).take_while(is_large).count() * ROW_TILE;
    let steps = large_steps.min(order.saturating_sub(spared));
    if steps == 0 {
        return Ok(0);
    }

    let most_blocks = (0..=steps).step_by(ROW_TILE).map(|step| Tiling::new(&work, step).blocks).max().unwrap_or(0);
    // The last panel may have one step more than the others.
    let most_terms = 2 * panel_steps(&work, 0) + 2;
    let panel = work.packed_workspace(order, 3 * most_terms)?;
    let parts = || work.workspace(order.next_multiple_of(ROW_TILE), most_blocks + 2);
    let sums = || work.workspace(most_blocks * SLOTS + tiles_of(most_blocks), 1);
    let [mut previous, mut next] = [(parts()?, sums()?), (parts()?, sums()?)];

    // The columns of `panel` that the last launch has seen, and those of the panel that is being filled.
    let (mut seen, mut filling, mut previous_blocks) = (0..0, 0..0, 0);
    for step in 0..=steps {
        let tiling = Tiling::new(&work, step);
        filling.end += if step > 0 { 2 } else { 0 };
        reduction
            .kernel(&STEP, step)
            .constant("TILE", tiling.tile.next_power_of_two().max(smallest_tile(&work)))
            .view("panel", &panel)
            .view("previous", &previous.0)
            .view("incoming", &previous.1)
            .view("next", &next.0)
            .view("outgoing", &next.1)
            .uint("tile", tiling.tile)
            .uint("blocks", tiling.blocks)
            .uint("previous_blocks", previous_blocks)
            .uint("first_term", seen.start)
            .uint("terms", seen.len())
            .uint("first_new_term", filling.start)
            .uint("new_terms", filling.len())
            .uint("first_swapped", 2 * most_terms)
            .multiply_adds([2, order - step, order - step])
            .traffic([order - step, order - step])
            // The last launch only finishes the step before, which needs no tiles.
            .launch_row(tiling.blocks + if step < steps { tiles_of(tiling.blocks) } else { 0 }, work.count)?;
        std::mem::swap(&mut previous, &mut next);
        (seen, previous_blocks) = (filling.clone(), tiling.blocks);

        // The next launch still corrects its column by this panel, so the product starts one column later.
        let first = if step < steps { step + 2 } else { step };
        if step == steps || (step > 0 && first <= steps && first.is_multiple_of(panel_steps(&work, step))) {
            let swapped = 2 * most_terms..2 * most_terms + filling.len();
            apply_panel(
                &work.block(first..order, first..order),
                &panel.row_range(first..order),
                [filling.clone(), swapped],
            )?;
            filling = most_terms - filling.start..most_terms - filling.start;
        }
    }
    Ok(steps)
}

fn apply_panel(trailing: &RawView, panel: &RawView, terms: [Range<usize>; 2]) -> Result<()> {
    let [left, right] = terms.map(|terms| panel.col_range(terms));
    Product::new(&left, &right).adjoint_right().hermitian(Triangle::Lower).subtract_from(trailing)
}

fn trailing_bytes(work: &RawView, step: usize) -> usize {
    work.count * (work.rows - step).pow(2) * work.element.bytes()
}

/// A power of two that never grows. Long panels save passes over the matrix, but every tile reads their terms.
fn panel_steps(work: &RawView, step: usize) -> usize {
    let tuning = &work.device().tuning().eigh;
    let is_long =
        trailing_bytes(work, step) / work.count >= tuning.long_panel_bytes && smallest_tile(work) >= MOST_TERMS;
    if is_long { MOST_TERMS / 2 } else { MOST_TERMS / 4 }
}

fn tiles_of(blocks: usize) -> usize {
    blocks * (blocks + 1) / 2
}

/// How a step cuts the triangle into square tiles.
struct Tiling {
    tile: usize,
    /// The rows of tiles.
    blocks: usize,
}

impl Tiling {
    /// The smallest tiles of which the device runs all at once, or else the largest. Smaller ones read more of the
    /// terms and the parts for each entry of the matrix.
    fn new(work: &RawView, step: usize) -> Self {
        let (tuning, height) = (&work.device().tuning().eigh, work.rows - step / ROW_TILE * ROW_TILE);
        let most_blocks = ((8 * (tuning.most_tiles / work.count) + 1).isqrt() - 1) / 2;
        let widest = (0..).map(|power| smallest_tile(work) << power).take_while(|&tile| fits(work, tile)).last();
        let blocks = most_blocks.max(tuning.fewest_blocks).max(height.div_ceil(widest.unwrap_or(smallest_tile(work))));
        let tile = height.div_ceil(blocks).next_multiple_of(ROW_TILE).max(smallest_tile(work));
        Self { tile, blocks: height.div_ceil(tile) }
    }
}

/// Whether the variant for tiles up to this size has the threads, the registers and the workgroup memory that it needs.
fn fits(work: &RawView, tile: usize) -> bool {
    let (device, packs) = (work.device(), tile / work.element.per_pack());
    let (lanes, places) = (device.capabilities().lanes, (packs / 4).max(16));
    let scratch = (2 * THREADS).max(THREADS / places * packs).max(places.div_ceil(lanes) * (packs + 1));
    let scalars = 2 * (THREADS + MOST_TERMS) / lanes + 2 * MOST_TERMS + 8;
    // A thread holds its packs of four columns, of x and of z.
    2 * packs <= THREADS
        && 6 * 4 * packs / places <= device.tuning().eigh.tile_words
        && 16 * (scratch + 2 * packs) + scalars * work.element.bytes() <= device.capabilities().workgroup_bytes
}

fn smallest_tile(work: &RawView) -> usize {
    if work.element.per_pack() == 1 { 32 } else { 64 }
}
