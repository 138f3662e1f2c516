//! Blocked bidiagonalization (xLABRD). The steps of a panel only read the trailing matrix, once each, and gather their
//! updates as A − `left`·`right`. One `gemm` then applies those.

use super::reduce::Reduction;
use crate::Result;
use crate::array::RawView;
use crate::blas::Product;
use crate::kernel::{Shader, shader};
use crate::reduction::{Form, LastSteps, Pass, ROW_TILE, products_for};

static ROWS: Shader = shader!("svd/bidiagonal/panel_rows");
static COLUMNS: Shader = shader!("svd/bidiagonal/panel_columns");

const ROWS_THREADS: usize = 256;

/// Takes steps until the trailing matrix would stay in the cache and its columns in registers, and returns their number.
pub(super) fn reduce_while_large(reduction: &Reduction) -> Result<usize> {
    let matrix = &reduction.matrix;
    let (work, rows, cols) = (matrix.entries(), matrix.rows(), matrix.cols());
    let spared = LastSteps::new(Form::Bidiagonal, &work).size();
    let is_large = |done: &usize| {
        let bytes = work.count * (rows - done) * (cols - done) * work.element.bytes();
        (bytes > work.device().tuning().svd.cached_bytes || !Pass::new(matrix, *done).fits)
            && cols - done > 2 * ROW_TILE
            && rows - done > spared
    };
    let steps = (0..cols).step_by(ROW_TILE).take_while(is_large).count() * ROW_TILE;
    // Each step adds two terms of rank one to the pending update.
    let Some(panel_terms) = most_terms(&work).filter(|_| steps > 0) else { return Ok(0) };

    let (left, right) = (work.packed_workspace(rows, panel_terms)?, work.workspace(panel_terms, cols)?);
    let products = products_for(matrix)?;
    let (left_sums, right_sums) =
        (work.workspace(panel_terms, rows.div_ceil(ROW_TILE))?, work.workspace(panel_terms, products.cols)?);
    let start = |shader, step, terms| {
        reduction
            .kernel(shader, step)
            .constant("PANEL_TERMS", panel_terms)
            .view("left", &left)
            .view("right", &right)
            .uint("terms", terms)
    };
    let row_groups = |step: usize| rows.div_ceil(ROW_TILE) - step / ROW_TILE;
    let by_rows = |step, terms, parts| {
        start(&ROWS, step, terms)
            .constant("THREADS", ROWS_THREADS)
            .constant("PRODUCT_LOADS", work.device().tuning().svd.product_loads)
            .view("products", &products)
            .view("incoming", &right_sums)
            .view("outgoing", &left_sums)
            .uint("incoming_parts", parts)
            .launch([row_groups(step), 1], work.count)
    };

    by_rows(0, 0, 0)?;
    for step in 0..steps {
        let (pass, terms) = (Pass::bounded(matrix, step), 2 * (step % (panel_terms / 2)));
        let groups = pass.groups(pass.most_groups);
        let kernel = start(&COLUMNS, step, terms).view("incoming", &left_sums).view("outgoing", &right_sums);
        let kernel = kernel.flag("IS_SEGMENTED", pass.segments() > 1).uint("segments", pass.segments());
        pass.launch(kernel.uint("incoming_parts", row_groups(step)), &products, groups)?;
        let next = step + 1;
        by_rows(next, terms + 2, groups)?;
        if next % (panel_terms / 2) == 0 {
            // The next column is up to date already.
            let trailing = work.block(next..rows, next + 1..cols);
            Product::new(&left.row_range(next..rows), &right.col_range(next + 1..cols)).subtract_from(&trailing)?;
        }
    }
    Ok(steps)
}

/// The terms of a panel. Complex double in 16 KiB has no room for the tile, the slices and the shares of `panel_rows`.
fn most_terms(work: &RawView) -> Option<usize> {
    let (capabilities, element) = (work.device().capabilities(), work.element);
    let fits = |&terms: &usize| {
        let shares = |rows: usize| rows * ROWS_THREADS / (rows / element.per_pack()).max(capabilities.lanes);
        let entries = terms * (ROW_TILE + 1) + 2 * ROWS_THREADS + shares(terms) + shares(ROW_TILE);
        entries * element.bytes() <= capabilities.workgroup_bytes
    };
    let is_long = 2 * ROW_TILE * element.bytes() <= work.device().tuning().svd.panel_bytes;
    [ROW_TILE << usize::from(is_long), ROW_TILE].into_iter().find(fits)
}
