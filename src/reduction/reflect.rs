//! The back-transformation, which applies the reflectors of a reduction to the vectors of its bands.

use crate::Result;
use crate::array::{RawView, StridedCopy};
use crate::householder::apply_reflectors;
use crate::kernel::{Kernel, Shader, shader};

static REFLECT: Shader = shader!("reduction/reflect");

const FEWEST_THREADS: usize = 32;
const MOST_COLS: usize = 4;

/// C ← Q·C, where reflector k lies in column k of `vectors`, below row `first_row` + k. If those columns are contiguous,
/// they must start at whole packs.
///
/// Short columns stay in registers while one launch applies all the reflectors, which saves forming blocks of them.
pub(crate) fn transform_back(vectors: &RawView, taus: &RawView, first_row: usize, c: &RawView) -> Result<()> {
    let Some(layout) = Layout::new(c).filter(|_| !c.is_empty() && !taus.is_empty()) else {
        let [vectors, c] = [vectors, c].map(|view| view.row_range(first_row..view.rows));
        return apply_reflectors(&vectors, taus, false, &c);
    };
    let is_contiguous = vectors.strides()[1] == 1;
    let packed = if is_contiguous { vectors.clone() } else { vectors.packed_workspace(vectors.rows, vectors.cols)? };
    if !is_contiguous {
        StridedCopy::new(vectors, &packed).run()?;
    }
    let (tuning, needed) = (&c.device().tuning().reduction, layout.threads_for(c));
    let threads =
        needed.next_power_of_two().clamp(FEWEST_THREADS.max(c.device().capabilities().lanes), tuning.reflect_threads);
    let stage = (tuning.reflect_loads * threads / (layout.team * layout.packs))
        .min(layout.most_staged(c))
        .clamp(1, FEWEST_THREADS);
    Kernel::new(&REFLECT, c.device(), c.element)
        .constant("THREADS", threads)
        .constant("TEAM", layout.team)
        .constant("PACKS", layout.packs)
        .constant("COLS", layout.cols)
        .constant("STAGE", stage)
        .view("vectors", &packed)
        .view("taus", taus)
        .view("c", c)
        .uint("first_row", first_row)
        .uint("rows", c.rows)
        .uint("cols", c.cols)
        .uint("reflectors", taus.rows)
        .multiply_adds([3, c.rows, c.cols, taus.rows])
        .launch_row(needed.div_ceil(threads), c.count)
}

/// `team` lanes share `cols` columns, and each holds `packs` packs of each.
#[derive(Clone, Copy)]
struct Layout {
    team: usize,
    packs: usize,
    cols: usize,
}

impl Layout {
    /// The one with the fewest threads, and so the fewest shuffles and loads, that keeps the device busy.
    fn new(c: &RawView) -> Option<Self> {
        let (tuning, lanes) = (&c.device().tuning().reduction, c.device().capabilities().lanes);
        let packs_of = |team: usize| {
            let packs = c.rows.div_ceil(team * c.element.per_pack());
            packs.next_multiple_of((packs.next_power_of_two() / 4).max(1))
        };
        let teams = (0..=lanes.ilog2()).map(|power| 1 << power);
        let widest = teams.clone().find(|&team| packs_of(team) == 1).unwrap_or(lanes);
        let wide = teams.take_while(|&team| team <= widest).map(|team| (team, MOST_COLS));
        let shapes = wide.chain([(widest, 2), (widest, 1)]);
        let layouts = shapes.map(|(team, cols)| Self { team, packs: packs_of(team), cols });
        // The reflector takes as many registers as a column. With room for few columns, blocks of reflectors are faster.
        let fitting = layouts.filter(|layout| 4 * layout.packs * (MOST_COLS + 1) <= tuning.reflect_words);
        let is_busy = |layout: &Self| {
            layout.threads_for(c) >= FEWEST_THREADS && c.count * layout.threads_for(c) >= tuning.reflect_busy_threads
        };
        let chosen = fitting.clone().find(is_busy).or_else(|| fitting.last());
        chosen.filter(|layout| layout.most_staged(c) > 0)
    }

    /// The reflectors that workgroup memory holds, each with a pack's room for its τ.
    fn most_staged(&self, c: &RawView) -> usize {
        c.device().capabilities().workgroup_bytes / (16 * (self.team * self.packs + 1))
    }

    fn threads_for(&self, c: &RawView) -> usize {
        c.cols.div_ceil(self.cols) * self.team
    }
}
