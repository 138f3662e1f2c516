//! Factoring a panel. One that a workgroup holds gets partial pivoting, and a taller one the tournament pivoting of
//! Grigori, Demmel and Xiang, unless its multipliers turn out large.

use crate::Result;
use crate::array::RawView;
use crate::kernel::{Kernel, Shader, Span, shader};
use crate::scalar::Element;

static SELECT: Shader = shader!("lu/select");
static PANEL: Shader = shader!("lu/panel");
static REPAIR: Shader = shader!("lu/repair");

/// How `shaders/lu/rows.wgsl` deals the rows of a matrix's panels out to threads.
pub(super) struct Panels {
    pub(super) width: usize,
    threads: usize,
    /// The most rows of a thread that may become pivots: a power of two.
    most_rows: usize,
}

/// What the rounds of a tournament before the last one leave.
struct Finalists {
    rows: RawView,
    copy: RawView,
    needs_repair: RawView,
}

impl Panels {
    pub(super) fn of(a: &RawView) -> Self {
        let tuning = &a.device().tuning().direct;
        let entries = 4 * tuning.most_words / a.element.bytes();
        let width = tuning.lu_panel.min(1 << (entries / 2).max(4).ilog2());
        let threads = tuning.lu_panel_threads.max(a.device().capabilities().lanes);
        Self { width, threads, most_rows: 1 << (entries / width).clamp(1, 4).ilog2() }
    }

    /// Overwrites `panel`, which starts in `first_row` of its matrix, with its factors. Returns the moves of its rows.
    pub(super) fn factor(&self, panel: &RawView, pivots: &RawView, first_row: usize) -> Result<RawView> {
        const REPAIR_THREADS: usize = 256;
        let moves = panel.workspace_of(Element::U32, panel.cols, 2)?;
        let is_tall = panel.rows > self.most_rows * self.threads;
        let finalists = if is_tall { Some(self.tournament(panel)?) } else { None };
        let contenders = finalists.as_ref().map_or(panel.rows, |finalists| finalists.rows.rows);
        self.kernel(&PANEL, panel, self.rows_for(contenders))
            .constant("RIDERS", is_tall.into())
            .view("source", finalists.as_ref().map_or(panel, |finalists| &finalists.copy))
            .optional_view("candidates", finalists.as_ref().map(|finalists| &finalists.rows))
            .optional_view("needs_repair", finalists.as_ref().map(|finalists| &finalists.needs_repair))
            .view("pivots", pivots)
            .view("moves", &moves)
            .uint("rows", panel.rows)
            .uint("candidate_count", contenders)
            .uint("first_row", first_row)
            .launch_flat(if is_tall { panel.rows.div_ceil(self.threads) } else { 1 }, panel.count)?;
        let Some(finalists) = finalists else { return Ok(moves) };
        Kernel::new(&REPAIR, panel.device(), panel.element)
            .constant("THREADS", REPAIR_THREADS)
            .constant("PANEL", self.width)
            .view("panel", panel)
            .view("pivots", pivots)
            .view("moves", &moves)
            .view("copy", &finalists.copy)
            .view("needs_repair", &finalists.needs_repair)
            .uint("rows", panel.rows)
            .uint("cols", panel.cols)
            .uint("first_row", first_row)
            .launch([1, 1], panel.count)?;
        Ok(moves)
    }

    /// Plays rounds until one workgroup holds the rows that are left.
    fn tournament(&self, panel: &RawView) -> Result<Finalists> {
        debug_assert!(self.threads >= 2 * self.width, "a round would not halve the candidates");
        let (copy, needs_repair) = (panel.workspace(panel.rows, panel.cols)?, panel.workspace_of(Element::U32, 1, 1)?);
        // More would make a round slower than a further one.
        let most_rows = self.most_rows.min(2);
        let mut candidates: Option<RawView> = None;
        loop {
            let rows = candidates.as_ref().map_or(panel.rows, |listed| listed.rows);
            // Fewer rows a thread make a round shorter, as long as its winners need only one each.
            let held = self.rows_for(rows.div_ceil(self.threads / self.width)).min(most_rows);
            let groups = rows.div_ceil(held * self.threads);
            let winners = panel.workspace_of(Element::U32, groups * panel.cols, 1)?;
            self.kernel(&SELECT, panel, held)
                .view("copy", &copy)
                .optional_view("candidates", candidates.as_ref())
                .view("winners", &winners)
                .view("needs_repair", &needs_repair)
                .uint("rows", rows)
                .uint("is_listed", candidates.is_some().into())
                .uint("groups", groups)
                .uint("share", rows / groups)
                .uint("longer", rows % groups)
                .launch_flat(groups, panel.count)?;
            if winners.rows <= most_rows * self.threads {
                return Ok(Finalists { rows: winners, copy, needs_repair });
            }
            candidates = Some(winners);
        }
    }

    /// How many of so many rows a thread takes.
    fn rows_for(&self, rows: usize) -> usize {
        rows.div_ceil(self.threads).next_power_of_two()
    }

    fn kernel<'a>(&self, shader: &'static Shader, panel: &'a RawView, rows: usize) -> Kernel<'a> {
        Kernel::new(shader, panel.device(), panel.element)
            .span(Span::Deep)
            .constant("THREADS", self.threads)
            .constant("PANEL", self.width)
            .constant("ROWS", rows)
            .view("panel", panel)
            .uint("cols", panel.cols)
            .multiply_adds([panel.rows, self.width, self.width])
    }
}
