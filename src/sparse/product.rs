//! A sparse matrix of any scalar on the device, and the launches that multiply by it.

use std::sync::Arc;

use super::Layout;
use super::ell::{AVOID_PADDING, too_padded};
use super::plan::Plan;
use super::rows::{Grouped, Rows};
use super::slice::LANES;
use super::storage::{Part, allocate};
use crate::array::{RawCoefficient, RawView, binding_limit};
use crate::kernel::{Kernel, Shader, shader};
use crate::ranges::chunks;
use crate::scalar::Element;
use crate::{Device, Error, Order, Result};

static PRODUCT: Shader = shader!("sparse/product");
static POPULAR: Shader = shader!("sparse/popular");
static COPY_POPULAR: Shader = shader!("sparse/copy_popular");
static LONG_ROWS: Shader = shader!("sparse/long_rows");

/// The most vectors that one pass over the matrix multiplies.
const MAX_VECTORS: usize = 16;
/// The lanes that a thread takes where there is one vector.
const OWN_LANES: usize = 4;
const LONG_ROW_THREADS: usize = 128;
const COPY_THREADS: usize = 256;
/// The turns of a workgroup of `sparse/popular`. One thread may take them all, and must stay within lavapipe's loop budget.
const MOST_TURNS: usize = 1024;

pub(super) struct RawSparse {
    pub(super) cols: usize,
    pub(super) layout: Layout,
    pub(super) plan: Arc<Plan>,
    pub(super) parts: Vec<Part>,
    /// Also stands for the device, when there are no parts.
    long_rows: RawView,
    element: Element,
}

/// y ← α·(what a product or the diagonal gives) + β·y.
pub(super) struct Output<'a> {
    pub(super) alpha: &'a RawCoefficient,
    pub(super) beta: &'a RawCoefficient,
    pub(super) y: &'a RawView,
}

/// What one pass over the matrix works out.
#[derive(Clone, Copy)]
enum Task<'a> {
    Product(&'a RawView),
    /// Also the partial sums of xᴴ·A·x, into the second view.
    ProductAndDots(&'a RawView, &'a RawView),
    /// Some columns of the blocks on the diagonal, from this one on.
    Diagonal {
        block: usize,
        first_col: usize,
    },
}

/// Refuses, before any work on the host, a matrix whose vectors the device could not hold.
pub(super) fn require_vectors_fit(device: &Device, element: Element, rows: usize, cols: usize) -> Result<()> {
    device.require_support(element)?;
    let (asked, allowed) = (rows.max(cols) as u64 * element.bytes() as u64, binding_limit(device, element));
    if asked > allowed {
        let what = format!("a vector for a {rows} x {cols} sparse matrix");
        return Err(Error::TooLarge { what, asked, allowed, unit: "bytes", remedy: "split the matrix into blocks" });
    }
    Ok(())
}

impl RawSparse {
    /// `values` are in the order of the input.
    pub(super) fn new(
        device: &Device,
        element: Element,
        cols: usize,
        grouped: Grouped,
        values: &[u8],
        layout: Layout,
    ) -> Result<Self> {
        let (rows, columns) = grouped;
        let layout = if layout == Layout::Auto { Layout::SlicedEll } else { layout };
        if layout.is_padded() {
            require_padding_fits(device, element, &rows)?;
        }
        let plan = Plan::new(rows, &columns, layout, element, &device.tuning().sparse)?;
        let parts =
            allocate(device, element, &plan).map_err(|error| blame_padding(error, element, layout, &plan.rows))?;
        parts.iter().try_for_each(|part| part.upload(&plan, &columns, values))?;
        let (shape, words) = ([1, 3 * plan.long_rows.len(), 1], bytemuck::cast_slice(&plan.long_rows));
        let long_rows = RawView::uploaded(device, Element::U32, shape, Order::ColumnMajor, words)?;
        Ok(Self { cols, layout, plan: Arc::new(plan), parts, long_rows, element })
    }

    pub(super) fn device(&self) -> &Device {
        self.long_rows.device()
    }

    pub(super) fn rows(&self) -> usize {
        self.plan.rows.count()
    }

    pub(super) fn bytes(&self) -> u64 {
        self.parts.iter().map(Part::bytes).sum::<u64>() + 4 * self.long_rows.len() as u64
    }

    pub(super) fn require_same_device(&self, routine: &'static str, views: &[&RawView]) -> Result<()> {
        self.long_rows.require_same_device(routine, views)
    }

    pub(super) fn multiply(&self, routine: &'static str, x: &RawView, output: Output) -> Result<()> {
        self.require_same_device(routine, &[x, output.y])?;
        x.require_shape(routine, "x", [1, self.cols, x.cols])?;
        output.y.require_shape(routine, "y", [1, self.rows(), x.cols])?;
        // Unless their entries lie side by side, vectors gain more from the marks than from one pass for all.
        let reads_copies = self.has_marks() && x.order() == Order::ColumnMajor;
        self.device().call(|| {
            chunks(0..x.cols, if reads_copies { 1 } else { MAX_VECTORS }).try_for_each(|cols| {
                let [x, y] = &[x, output.y].map(|view| view.col_range(cols.clone()));
                let output = &Output { y, ..output };
                if reads_copies { self.pass_with_marks(x, output) } else { self.pass(Task::Product(x), output) }
            })
        })
    }

    pub(super) fn diagonal(&self) -> Result<RawView> {
        let y = RawView::vector(self.device(), self.element, self.rows().min(self.cols))?;
        self.device().call(|| self.pass(Task::Diagonal { block: 1, first_col: 0 }, &Output::overwriting(&y)))?;
        Ok(y)
    }

    pub(super) fn diagonal_blocks(&self, block: usize) -> Result<RawView> {
        let count = self.rows().div_ceil(block);
        let stacked = RawView::new(self.device(), self.element, [1, count * block, block], Order::RowMajor)
            .map_err(|error| error.about("the stack of the diagonal blocks", "choose smaller blocks"))?;
        let blocks = stacked.reshaped([count, block, block], Order::RowMajor);
        self.device().call(|| {
            blocks.members(count.saturating_sub(1)..count).fill_with_diagonal(0.0, 1.0)?;
            chunks(0..block, MAX_VECTORS).try_for_each(|cols| {
                let task = Task::Diagonal { block, first_col: cols.start };
                self.pass(task, &Output::overwriting(&stacked.block(0..self.rows(), cols)))
            })
        })?;
        Ok(blocks)
    }

    /// The partial sums that [`multiply_with_dots`](Self::multiply_with_dots) leaves, if the matrix has a form for it.
    pub(super) fn dot_terms(&self) -> Option<usize> {
        let ([part], threads) = (&self.parts[..], self.device().tuning().sparse.threads) else { return None };
        let fits = self.rows() == self.cols && !part.has_teams && threads.is_power_of_two() && !self.has_marks();
        fits.then(|| part.slices.len().div_ceil(threads * self.lanes_and_burst(1).0 / LANES))
    }

    /// y ← A·x for one vector, with the partial sums of xᴴ·y.
    pub(super) fn multiply_with_dots(&self, x: &RawView, y: &RawView, terms: &RawView) -> Result<()> {
        debug_assert!(self.dot_terms() == Some(terms.rows) && x.shape() == [1, self.cols, 1] && y.shape() == x.shape());
        self.pass(Task::ProductAndDots(x, terms), &Output::overwriting(y))
    }

    fn has_marks(&self) -> bool {
        !self.plan.popular.columns.is_empty()
    }

    /// The lanes of a thread, and the steps that it loads at once.
    fn lanes_and_burst(&self, vectors: usize) -> (usize, usize) {
        let tuning = &self.device().tuning().sparse;
        let burst = (tuning.burst_bytes / self.element.bytes()).max(1);
        match vectors {
            1 if self.plan.slices.len() < tuning.fewest_shared_slices => (1, (OWN_LANES * burst).min(8)),
            1 => (OWN_LANES, burst),
            // Several vectors need the registers that one spends on four lanes a thread and on loads in flight.
            _ => (1, 2),
        }
    }

    /// Reads the matrix once.
    fn pass(&self, task: Task, output: &Output) -> Result<()> {
        let (x, dots) = match task {
            Task::Product(x) => (Some(x), None),
            Task::ProductAndDots(x, dots) => (Some(x), Some(dots)),
            Task::Diagonal { .. } => (None, None),
        };
        let (tuning, vectors) = (&self.device().tuning().sparse, output.y.cols);
        let bucket = vectors.next_power_of_two();
        let partials = (self.plan.pieces() > 0).then(|| output.y.workspace(self.plan.pieces(), vectors)).transpose()?;
        let (own_lanes, burst) = self.lanes_and_burst(bucket);
        for part in &self.parts {
            let mut kernel = output.kernel(&PRODUCT, partials.as_ref().or(dots)).optional_view("x", x);
            if let Task::Diagonal { block, first_col } = task {
                kernel = kernel.uint("block", block).uint("first_col", first_col);
            }
            let is_plain = bucket * self.element.bytes() <= 64 && !part.has_teams && !self.element.is_complex();
            reading(kernel, part, bucket)
                .constant("THREADS", tuning.threads)
                .constant("OWN_LANES", own_lanes)
                .constant("RESIDENT_GROUPS", tuning.resident_groups + usize::from(is_plain))
                .constant("BURST", burst)
                .flag("TEAMS", part.has_teams)
                .flag("DIAGONAL", x.is_none())
                .flag("DOTS", dots.is_some())
                .flag("MARKS", self.has_marks())
                .flag("READS_COPIES", false)
                .launch_flat(part.slices.len().div_ceil(tuning.threads * own_lanes / LANES), 1)?;
        }
        partials.map_or(Ok(()), |partials| self.add_pieces(&partials, output))
    }

    /// A pass for one vector, which reads its popular entries from copies.
    fn pass_with_marks(&self, x: &RawView, output: &Output) -> Result<()> {
        let (device, places) = (self.device(), self.plan.popular.columns.len());
        let (tuning, first_copy) = (&device.tuning().sparse, self.plan.pieces().next_multiple_of(LANES));
        // A binding of their own for the copies would be one more than WebGPU promises.
        let partials = output.y.workspace(first_copy + places, 1)?;
        Kernel::new(&COPY_POPULAR, device, self.element)
            .constant("THREADS", COPY_THREADS)
            .view("x", x)
            .view("columns", &self.parts[0].popular_columns())
            .view("copies", &partials.row_range(first_copy..first_copy + places))
            .uint("places", places)
            .launch_flat(places.div_ceil(COPY_THREADS), 1)?;
        for part in &self.parts {
            let turns = part.slices.len().div_ceil(device.capabilities().lanes * OWN_LANES / LANES);
            let groups = turns.div_ceil(MOST_TURNS).next_multiple_of(device.info().hardware.processors);
            reading(output.kernel(&POPULAR, Some(&partials)).view("x", x), part, 1)
                .constant("THREADS", tuning.popular_threads)
                .constant("OWN_LANES", OWN_LANES)
                .constant("BURST", (tuning.popular_burst_bytes / self.element.bytes()).max(1))
                .constant("HELD", tuning.held_places(self.element))
                .flag("DIAGONAL", false)
                .flag("MARKS", true)
                .flag("READS_COPIES", true)
                .uint("first_copy", first_copy)
                .uint("groups", groups)
                .launch_row(groups, 1)?;
        }
        self.add_pieces(&partials, output)
    }

    fn add_pieces(&self, partials: &RawView, output: &Output) -> Result<()> {
        output
            .kernel(&LONG_ROWS, Some(partials))
            .constant("THREADS", LONG_ROW_THREADS)
            .view("long_rows", &self.long_rows)
            .uint("long_row_count", self.plan.long_rows.len())
            .launch_flat(self.plan.long_rows.len() * output.y.cols, 1)
    }
}

/// Adds what `sparse/sums` needs to multiply `part` by this many vectors.
fn reading<'a>(kernel: Kernel<'a>, part: &'a Part, vectors: usize) -> Kernel<'a> {
    kernel
        .constant("VECTORS", vectors)
        .view("headers", &part.headers)
        .view("words", &part.words)
        .view("values", &part.values)
        .uint("slices", part.slices.len())
        .multiply_adds([part.values.len(), vectors])
        .traffic([part.values.len(), 1 + vectors])
}

impl<'y> Output<'y> {
    fn overwriting(y: &'y RawView) -> Self {
        Self { alpha: &RawCoefficient::ONE, beta: &RawCoefficient::ZERO, y }
    }

    fn kernel<'a>(&'a self, shader: &'static Shader, partials: Option<&'a RawView>) -> Kernel<'a> {
        Kernel::new(shader, self.y.device(), self.y.element)
            .view("y", self.y)
            .coefficient("alpha", self.alpha)
            .coefficient("beta", self.beta)
            .optional_view("partials", partials)
            .uint("rows", self.y.rows)
            .uint("vectors", self.y.cols)
    }
}

/// No backend tells how much memory is free, so padding is held to the largest single allocation.
fn require_padding_fits(device: &Device, element: Element, rows: &Rows) -> Result<()> {
    let width = rows.longest();
    let padding = rows.count() as u64 * width as u64 - rows.entries() as u64;
    let (asked, allowed) = (padding.saturating_mul(element.bytes() as u64 + 4), device.capabilities().max_buffer_bytes);
    if asked > allowed {
        return Err(Error::TooLarge {
            what: too_padded(rows.count(), width),
            asked,
            allowed,
            unit: "bytes of padding",
            remedy: AVOID_PADDING,
        });
    }
    Ok(())
}

/// Adds the figures and the way out to an error that padding may have caused.
fn blame_padding(error: Error, element: Element, layout: Layout, rows: &Rows) -> Error {
    match error {
        Error::OutOfMemory { bytes, .. } if layout.is_padded() => {
            let total = rows.count() as u64 * rows.longest() as u64 * (element.bytes() as u64 + 4);
            let detail = format!("{} takes {total} bytes; {AVOID_PADDING}", too_padded(rows.count(), rows.longest()));
            Error::OutOfMemory { bytes, detail: Some(detail) }
        }
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::catalog::{Collector, webgpu_floor};

    #[test]
    fn a_vector_has_at_most_2_to_the_31_entries_however_large_a_binding_is() {
        let mut info = webgpu_floor();
        info.capabilities.max_binding_bytes = 1 << 40;
        let (backend, _lists) = Collector::new(info);
        let device = Device::from_backend(Box::new(backend)).unwrap();
        assert_eq!(require_vectors_fit(&device, Element::F32, 1, 1 << 31), Ok(()));
        let error = require_vectors_fit(&device, Element::F32, 1, (1 << 31) + 1).unwrap_err();
        assert!(matches!(error, Error::TooLarge { allowed, .. } if allowed == 4 << 31), "{error}");
    }

    #[test]
    fn padding_that_fills_the_device_is_out_of_memory_and_names_another_layout() {
        let (rows, _) = Rows::from_starts(vec![0, 3, 3], &[0, 1, 2]).unwrap();
        let blamed = |layout| blame_padding(Error::out_of_memory(24), Element::F32, layout, &rows);
        assert_eq!(blamed(Layout::SlicedEll), Error::out_of_memory(24));
        let error = blamed(Layout::Ell);
        assert!(matches!(error, Error::OutOfMemory { bytes: 24, .. }), "{error:?}");
        assert!(["2 rows", "48 bytes", "sliced-ell"].iter().all(|words| error.to_string().contains(words)), "{error}");
    }
}
