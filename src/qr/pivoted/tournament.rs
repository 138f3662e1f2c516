//! Choosing a panel's pivots among more columns than a workgroup holds, by the tournament of Demmel, Grigori, Gu and
//! Xiang, and bringing them to the front.

use crate::Result;
use crate::array::RawView;
use crate::kernel::{Kernel, Shader, Span, shader};
use crate::qr::fused::Layout;
use crate::scalar::Element;

static SELECT: Shader = shader!("qr/pivoted/select");
static SWAP: Shader = shader!("qr/pivoted/swap");

const SWAP_THREADS: usize = 64;

/// Its kernels are compiled for panels of `width` columns and sketches of `height` rows, and take smaller ones too.
pub(super) struct Tournament {
    pub(super) width: usize,
    pub(super) height: usize,
}

impl Tournament {
    /// The indices of `picks` columns of `sketch`, in the order in which they are chosen.
    pub(super) fn select(&self, sketch: &RawView, picks: usize) -> Result<RawView> {
        let layout = self.layout(sketch);
        let (node_cols, mut entrants) = (layout.groups * layout.cols, None::<RawView>);
        loop {
            let cols = entrants.as_ref().map_or(sketch.cols, |entrants| entrants.rows);
            let nodes = cols.div_ceil(node_cols);
            let of_last_node = picks.min(cols - (nodes - 1) * node_cols);
            let winners = sketch.workspace_of(Element::U32, (nodes - 1) * picks + of_last_node, 1)?;
            let round = sketch.col_range(0..cols);
            layout
                .kernel(&SELECT, &round)
                .span(Span::Deep)
                .constant("GROUPS", layout.groups)
                .view("sketch", sketch)
                .optional_view("entrants", entrants.as_ref())
                .view("winners", &winners)
                .uint("picks", picks)
                .uint("is_first_round", entrants.is_none().into())
                .multiply_adds([4, self.height, nodes * node_cols, picks])
                .launch_flat(nodes, sketch.count)?;
            if nodes == 1 {
                return Ok(winners);
            }
            entrants = Some(winners);
        }
    }

    /// Moves the columns `pivots` to the front of `a` and of `sketch`, and their entries to the top of `order`.
    pub(super) fn swap(&self, pivots: &RawView, a: &RawView, sketch: Option<&RawView>, order: &RawView) -> Result<()> {
        let sketch_rows = sketch.map_or(0, |sketch| sketch.rows);
        Kernel::new(&SWAP, a.device(), a.element)
            .constant("THREADS", SWAP_THREADS)
            .constant("WIDTH", self.width)
            .view("a", a)
            .optional_view("sketch", sketch)
            .view("order", order)
            .view("pivots", pivots)
            .uint("rows", a.rows)
            .uint("sketch_rows", sketch_rows)
            .uint("picks", pivots.rows)
            .launch_flat((a.rows + sketch_rows).div_ceil(SWAP_THREADS), a.count)
    }

    /// Wider scalars share a column among more threads, so that a thread needs as many registers for each.
    fn layout(&self, sketch: &RawView) -> Layout {
        let (tuning, lanes) = (&sketch.device().tuning().qr.pivoting, sketch.device().capabilities().lanes);
        let (threads, split) = (tuning.node_threads.max(lanes), (sketch.element.bytes() / 4).min(lanes));
        let (groups, rows) = (threads / split, self.height.div_ceil(split));
        // Each round must at least halve the columns.
        let cols = (4 * tuning.node_words / (rows * sketch.element.bytes())).max((2 * self.width).div_ceil(groups));
        Layout { threads, groups, split, rows, cols }
    }
}
