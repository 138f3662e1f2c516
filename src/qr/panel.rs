//! The QR of a panel of at most 32 columns and any height, in LAPACK's packed form.
//!
//! A panel that fits the registers of one workgroup is one launch. A taller one goes by a tree, as in TSQR: its leaves are
//! factored side by side, and their triangles are stacked and factored in turn.
//!
//! The top square of the panel is in no leaf, and heads the stack as it is. The leaves' Q then keep all inner products of
//! columns and touch no row that holds a pivot. So the stack has the R, τ and T of the panel, and each leaf's Q turns its
//! share of the stack's reflectors into those that plain Householder QR would have made.

use crate::Result;
use crate::array::{RawView, Scaling};
use crate::kernel::{Kernel, Shader, Span, shader, shader_constant};

static PANEL: Shader = shader!("qr/panel");
static DESCEND: Shader = shader!("qr/descend");

/// The threads that share a column.
const TEAM: usize = shader_constant!("qr/square", "TEAM");
const TEAMS: usize = shader_constant!("qr/square", "TEAMS");

/// A node has a head of `TEAM` rows, and a body of a power of two. A shorter body than this gains nothing.
const SHORTEST_BODY: usize = 4 * TEAM;

/// The columns of a panel of `a`, which its kernels are compiled for.
pub(super) fn panel_width(a: &RawView) -> usize {
    let room = a.device().capabilities().workgroup_bytes / a.element.bytes();
    // On the way down, two squares and some rows must fit workgroup memory.
    let fits = |&width: &usize| 2 * width * (width + 4) <= room && rows_that_fit(a, width) >= SHORTEST_BODY;
    let widest = [TEAM, TEAM / 2].into_iter().find(fits).unwrap_or(TEAM / 4);
    a.rows.min(a.cols).next_power_of_two().clamp(8, a.device().tuning().qr.panel.min(widest))
}

/// The tallest body for whose two pivot columns `qr/panel` has workgroup memory.
fn rows_that_fit(a: &RawView, width: usize) -> usize {
    let capabilities = a.device().capabilities();
    // A team that spans several subgroups also passes its sums and rows through there.
    let exchanged = if capabilities.lanes < TEAM {
        (width + width.min(TEAMS * capabilities.lanes)) * TEAM / capabilities.lanes + 2 * width
    } else {
        0
    };
    let taken = width * (width + 5) + 2 * TEAM + exchanged;
    let room = (capabilities.workgroup_bytes / a.element.bytes()).saturating_sub(taken);
    1 << (room / 2).max(1).ilog2()
}

/// One panel and where its results go.
pub(super) struct Panel<'a> {
    pub(super) width: usize,
    /// With contiguous columns, and at least as many rows as columns.
    pub(super) a: &'a RawView,
    pub(super) tau: &'a RawView,
    /// Receives the T of the reflectors, if they are to update further columns.
    pub(super) t: Option<&'a RawView>,
    /// Receives the reflectors with their ones and zeros. Its columns are contiguous.
    pub(super) v: Option<&'a RawView>,
    /// Where the panel is read from and how it is scaled down, if `a` does not hold it yet. Its columns are contiguous.
    pub(super) source: Option<(&'a RawView, &'a Scaling)>,
}

impl Panel<'_> {
    pub(super) fn factor(&self) -> Result<()> {
        let (a, cols, body_rows) = (self.a, self.a.cols, self.body_rows());
        let node_rows = TEAM + body_rows;
        if a.rows <= node_rows {
            return self.factor_nodes(body_rows, 1, self.t, None);
        }
        let nodes = (a.rows - cols).div_ceil(node_rows);
        // The last node may have fewer rows than columns, and then so has its triangle.
        let stack = a.workspace(nodes * cols + cols.min(a.rows - cols - (nodes - 1) * node_rows), cols)?;
        let mixers = a.workspace(cols, nodes * cols)?;
        self.factor_nodes(body_rows, nodes, Some(&mixers), Some(&stack))?;
        Panel { a: &stack, v: None, source: None, ..*self }.factor()?;

        // While processors are idle, several share a node.
        let idle = a.device().tuning().blas.processors / (nodes * a.count);
        let piece_rows = node_rows.div_ceil(idle.max(1)).next_power_of_two().max(2 * TEAM);
        let pieces = node_rows.div_ceil(piece_rows);
        self.kernel(&DESCEND)
            .view("mixers", &mixers)
            .view("above", &stack)
            .optional_view("v", self.v)
            .uint("writes_v", self.v.is_some().into())
            .uint("node_rows", node_rows)
            .uint("pieces", pieces)
            .uint("piece_rows", piece_rows)
            .multiply_adds([a.rows, self.width, cols])
            .launch_flat(nodes * pieces, a.count)
    }

    fn body_rows(&self) -> usize {
        let (a, tuning) = (self.a, &self.a.device().tuning().qr);
        let tallest = (tuning.leaf_bytes / a.element.bytes()).min(rows_that_fit(a, self.width)).max(SHORTEST_BODY);
        // Where two levels are enough, they are done soonest at about equal heights.
        let is_enough = |&body: &usize| {
            if a.rows <= TEAM + tallest {
                return a.rows <= TEAM + body;
            }
            (a.rows - a.cols).div_ceil(TEAM + body) * a.cols <= tallest.min(2 * body)
        };
        (SHORTEST_BODY.ilog2()..tallest.ilog2()).map(|power| 1 << power).find(is_enough).unwrap_or(tallest)
    }

    /// Without a stack the one node is the root.
    fn factor_nodes(
        &self,
        body_rows: usize,
        nodes: usize,
        small: Option<&RawView>,
        stack: Option<&RawView>,
    ) -> Result<()> {
        let v = self.v.filter(|_| stack.is_none());
        self.kernel(&PANEL)
            .constant("BODY_ROWS", body_rows / TEAM)
            .view("source", self.source.map_or(self.a, |(source, _)| source))
            .optional_view("magnitudes", self.source.map(|(_, scaling)| &scaling.magnitudes))
            .uint("scales", self.source.is_some().into())
            .optional_view("small", small)
            .uint("writes_small", small.is_some().into())
            .view("tau", self.tau)
            .optional_view("stack", stack)
            .uint("is_root", stack.is_none().into())
            .optional_view("v", v)
            .uint("writes_v", v.is_some().into())
            .multiply_adds([2, nodes * (TEAM + body_rows), self.width, self.a.cols])
            .launch_flat(nodes, self.a.count)
    }

    fn kernel(&self, shader: &'static Shader) -> Kernel<'_> {
        Kernel::new(shader, self.a.device(), self.a.element)
            .span(Span::Deep)
            .constant("WIDTH", self.width)
            .view("a", self.a)
            .uint("rows", self.a.rows)
            .uint("cols", self.a.cols)
    }
}
