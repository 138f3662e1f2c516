//! How one pass over the trailing matrix is shared out. A workgroup holds whole columns.

use super::{ROW_TILE, WorkMatrix};
use crate::Result;
use crate::array::RawView;
use crate::kernel::{Kernel, Shader, bucket, shader};

static GATHER: Shader = shader!("reduction/gather");

const GATHER_ROWS: usize = 16;
const GATHER_SLICES: usize = 16;

/// A thread has its rows of the reflector, of the product, of a column and of the next.
const HELD_COLUMNS: usize = 4;
const SEGMENT_PACKS: usize = 2;

/// The shape of the launch that reads the columns to the right of a step's own.
pub(crate) struct Pass {
    threads: usize,
    /// The rows of each column that one thread holds.
    rows: usize,
    /// The columns that a workgroup takes in one iteration, which are a chunk.
    cols: usize,
    chunks: usize,
    height: usize,
    pub(crate) most_groups: usize,
    /// The partial products that a thread has room to load at a time.
    pub(crate) part_loads: usize,
    /// The size of one partial product.
    pub(crate) column_bytes: usize,
    /// Whether what a thread holds of the columns fits its registers.
    pub(crate) fits: bool,
}

impl Pass {
    /// With whole columns, however tall.
    pub(crate) fn new(matrix: &WorkMatrix, step: usize) -> Self {
        let (device, element) = (matrix.with_spare.device(), matrix.with_spare.element);
        let (tuning, capabilities) = (&device.tuning().svd, device.capabilities());
        let height = matrix.rows() - step / ROW_TILE * ROW_TILE;
        let packs = height.div_ceil(element.per_pack());
        // Two workgroups on a multiprocessor hide each other's barriers, as long as the registers hold both.
        let is_wide = packs > 4 * tuning.pass_threads && capabilities.max_threads >= 2 * tuning.pass_threads;
        let most_threads = capabilities.max_threads.min(tuning.pass_threads << usize::from(is_wide));
        let threads = packs.div_ceil(tuning.pass_packs).next_power_of_two().clamp(2 * ROW_TILE, most_threads);
        let rows = bucket(packs.div_ceil(threads)) * element.per_pack();
        let most_groups = (most_groups(matrix) >> usize::from(is_wide)).max(1);
        Self::with(matrix, step, [threads, rows, most_groups], tuning.pass_chunk_bytes)
    }

    /// With so few workgroups that each can read the partial products of all, and with larger chunks to make up for that.
    pub(crate) fn for_few_groups(matrix: &WorkMatrix, step: usize) -> Self {
        let (whole, tuning) = (Self::new(matrix, step), &matrix.with_spare.device().tuning().svd);
        let shape = [whole.threads, whole.rows, whole.most_groups.min(tuning.few_groups)];
        let packs = whole.rows / matrix.with_spare.element.per_pack();
        let part_loads =
            1 << (tuning.few_groups_packs / packs / whole.threads.div_ceil(tuning.pass_threads)).max(1).ilog2();
        let own_bytes = (whole.threads * whole.rows).div_ceil(shape[2]).next_power_of_two() * packs * 16;
        Self { part_loads, ..Self::with(matrix, step, shape, tuning.few_groups_chunk_bytes.min(own_bytes)) }
    }

    /// For a kernel that can take columns in [`segments`](Self::segments), if whole ones would not [`fit`](Self::fits).
    pub(crate) fn bounded(matrix: &WorkMatrix, step: usize) -> Self {
        let (whole, tuning) = (Self::new(matrix, step), &matrix.with_spare.device().tuning().svd);
        if whole.fits {
            return whole;
        }
        // Such a kernel holds three chunks, and as much again in vectors and addresses.
        let rows = SEGMENT_PACKS * matrix.with_spare.element.per_pack();
        let chunk_bytes = (4 * tuning.pass_words / 6).min(2 * tuning.pass_chunk_bytes);
        Self::with(matrix, step, [tuning.pass_threads.max(2 * ROW_TILE), rows, most_groups(matrix)], chunk_bytes)
    }

    fn with(matrix: &WorkMatrix, step: usize, [threads, rows, most_groups]: [usize; 3], chunk_bytes: usize) -> Self {
        let (device, bytes) = (matrix.with_spare.device(), matrix.with_spare.element.bytes());
        let (tuning, capabilities) = (&device.tuning().svd, device.capabilities());
        let height = matrix.rows() - step / ROW_TILE * ROW_TILE;
        let subgroups = threads / capabilities.lanes;
        let fit_registers = chunk_bytes / (rows * bytes);
        let fit_shared = (capabilities.workgroup_bytes - 16 * threads)
            / (2 * (subgroups + 2 * ROW_TILE / capabilities.lanes) * bytes);
        // The second round of a sum over many subgroups takes 16 threads a column.
        let fit_threads = if subgroups > 16 { threads / 16 } else { threads };
        let cols = 1 << fit_registers.min(fit_shared).min(fit_threads).clamp(1, 16).ilog2();
        Self {
            threads,
            rows,
            cols,
            chunks: (matrix.cols() - step - 1).div_ceil(cols),
            height,
            most_groups,
            part_loads: cols,
            column_bytes: height * bytes,
            fits: HELD_COLUMNS * rows * bytes / 4 * threads.div_ceil(tuning.pass_threads) <= tuning.pass_words,
        }
    }

    pub(crate) fn segments(&self) -> usize {
        self.height.div_ceil(self.threads * self.rows)
    }

    /// The fewest workgroups that are done in as few iterations as `most_groups` would be.
    pub(crate) fn groups(&self, most_groups: usize) -> usize {
        self.chunks.div_ceil(self.iterations(most_groups)).max(1)
    }

    /// Kernels load their first chunk ahead of the loop, so even a step with no columns left has one iteration.
    fn iterations(&self, groups: usize) -> usize {
        self.chunks.div_ceil(groups).max(1)
    }

    /// Launches a shader that includes `reduction/pass`. Each workgroup writes its partial product to a
    /// column of `products`.
    pub(crate) fn launch(&self, kernel: Kernel<'_>, products: &RawView, groups: usize) -> Result<()> {
        kernel
            .constant("THREADS", self.threads)
            .constant("ROWS", self.rows)
            .constant("COLS", self.cols)
            .view("products", products)
            .uint("groups", groups)
            .uint("iterations", self.iterations(groups))
            .multiply_adds([4, self.height, self.cols, self.chunks])
            .traffic([2, self.height, self.cols, self.chunks])
            .launch([groups, 1], products.count)
    }
}

/// Room for the products of as many workgroups as may share a pass.
pub(crate) fn products_for(matrix: &WorkMatrix) -> Result<RawView> {
    let work = &matrix.with_spare;
    Ok(work.workspace(work.rows.next_multiple_of(ROW_TILE), most_groups(matrix))?.row_range(0..work.rows))
}

/// Writes the sum of the columns of `parts`, from `first_row` down.
pub(crate) fn gather(parts: &RawView, sum: &RawView, first_row: usize) -> Result<()> {
    Kernel::new(&GATHER, parts.device(), parts.element)
        .constant("ROWS", GATHER_ROWS)
        .constant("SLICES", GATHER_SLICES)
        .view("parts", parts)
        .view("sum", sum)
        .uint("first_row", first_row)
        .uint("rows", parts.rows)
        .uint("part_count", parts.cols)
        .launch([parts.rows.div_ceil(GATHER_ROWS) - first_row / GATHER_ROWS, 1], parts.count)
}

fn most_groups(matrix: &WorkMatrix) -> usize {
    (matrix.with_spare.device().tuning().svd.pass_groups / matrix.with_spare.count).clamp(1, matrix.cols())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Order;
    use crate::scalar::Element;

    #[test]
    fn the_last_step_has_an_iteration_for_its_first_load() {
        let a = RawView::new(&crate::testing::devices()[0], Element::F32, [1, 300, 20], Order::ColumnMajor).unwrap();
        let pass = Pass::for_few_groups(&WorkMatrix::like(&a).unwrap(), 19);
        assert_eq!([pass.chunks, pass.groups(8), pass.iterations(8)], [0, 1, 1]);
    }
}
