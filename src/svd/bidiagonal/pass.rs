//! How one pass over the trailing matrix is shared out. A workgroup holds whole columns.

use super::reduce::Reduction;
use crate::Result;
use crate::array::RawView;
use crate::kernel::{Kernel, bucket};

/// Columns, and the rows that threads take, start at multiples of this, so that loads fill whole cache lines.
pub(super) const TOP_ROWS: usize = 32;

pub(super) struct Pass {
    threads: usize,
    /// Of each column, a thread.
    rows: usize,
    /// A turn.
    cols: usize,
    chunks: usize,
    pub(super) most_groups: usize,
    /// Of the rows that the threads cover.
    pub(super) column_bytes: usize,
}

impl Pass {
    pub(super) fn new(reduction: &Reduction, step: usize) -> Self {
        let (device, element) = (reduction.work.device(), reduction.work.element);
        let bytes = element.bytes();
        let (tuning, capabilities) = (&device.tuning().svd, device.capabilities());
        let height = reduction.rows() - step / TOP_ROWS * TOP_ROWS;
        let packs = height.div_ceil(element.per_pack());
        // Two workgroups on a multiprocessor hide each other's barriers, as long as the registers hold both.
        let is_wide = packs > 4 * tuning.pass_threads && capabilities.max_threads >= 2 * tuning.pass_threads;
        let most_threads = capabilities.max_threads.min(tuning.pass_threads << usize::from(is_wide));
        let threads = packs.div_ceil(tuning.pass_packs).next_power_of_two().clamp(2 * TOP_ROWS, most_threads);
        let rows = bucket(packs.div_ceil(threads)) * element.per_pack();
        let most_groups = (most_groups(reduction) >> usize::from(is_wide)).max(1);

        let warps = threads / capabilities.lanes;
        let fit_registers = tuning.pass_chunk_bytes / (rows * bytes);
        let fit_shared = (capabilities.workgroup_bytes - threads * bytes) / (2 * (warps + TOP_ROWS) * bytes);
        // The second round of a sum over many warps takes 16 threads a column.
        let fit_threads = if warps > 16 { threads / 16 } else { threads };
        let cols = 1 << fit_registers.min(fit_shared).min(fit_threads).clamp(1, 8).ilog2();
        Self {
            threads,
            rows,
            cols,
            chunks: (reduction.cols() - step - 1).div_ceil(cols),
            most_groups,
            column_bytes: height * bytes,
        }
    }

    /// The fewest workgroups that are done in as few turns as `most_groups` would be.
    pub(super) fn groups(&self, most_groups: usize) -> usize {
        self.chunks.div_ceil(self.turns(most_groups).max(1)).max(1)
    }

    pub(super) fn turns(&self, groups: usize) -> usize {
        self.chunks.div_ceil(groups)
    }

    /// Launches a shader that is built on `columns.wgsl`. Each workgroup writes one column of `products`.
    pub(super) fn launch(&self, kernel: Kernel<'_>, products: &RawView, groups: usize) -> Result<()> {
        kernel
            .constant("THREADS", self.threads)
            .constant("ROWS", self.rows)
            .constant("COLS", self.cols)
            .view("products", products)
            .uint("groups", groups)
            .uint("turns", self.turns(groups))
            .launch([groups, 1], products.count)
    }
}

/// Room for the products of as many workgroups as may share a pass.
pub(super) fn products_for(reduction: &Reduction) -> Result<RawView> {
    let work = &reduction.work;
    Ok(work.workspace(work.rows.next_multiple_of(TOP_ROWS), most_groups(reduction))?.row_range(0..work.rows))
}

fn most_groups(reduction: &Reduction) -> usize {
    (reduction.work.device().tuning().svd.pass_groups / reduction.work.count).clamp(1, reduction.cols())
}
