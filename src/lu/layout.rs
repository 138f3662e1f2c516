//! How `shaders/lu/eliminate.wgsl` deals a matrix out to the registers of a team of threads.

use crate::array::RawView;
use crate::blas::factored::is_worth_staging;
use crate::kernel::{Kernel, Shader, bucket};

/// The names are those of the kernels' constants.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    threads: usize,
    /// The sets of threads that have different columns of one member.
    groups: usize,
    /// The threads that share a column.
    split: usize,
    /// The shape of one thread's share of A, and its columns of B.
    rows: usize,
    cols: usize,
    extra: usize,
}

impl Layout {
    /// The smallest team that holds a member of `a` and this many right-hand sides, if any does.
    pub(super) fn fused(a: &RawView, sides: usize) -> Option<Self> {
        let (tuning, capabilities) = (&a.device().tuning().direct, a.device().capabilities());
        if a.is_empty() {
            return None;
        }
        let layout = |split: usize, groups: usize| {
            let team = split.saturating_mul(groups);
            // Teams that share a subgroup are done so soon that starting their workgroups would take longer.
            let fewest_threads = tuning.group_threads << usize::from((2..capabilities.lanes).contains(&team));
            let threads = team.max(fewest_threads).max(capabilities.lanes);
            let (rows, cols, extra) = (a.rows.div_ceil(split), bucket(a.cols.div_ceil(groups)), sides.div_ceil(groups));
            Self { threads, groups, split, rows, cols, extra }
        };
        // A small team reads short runs of a column, so it takes only small matrices.
        let is_small = a.rows.max(a.cols) <= 2 * tuning.solitary_tile;
        let most_tile = if is_small { tuning.solitary_tile.min(tuning.most_tile) } else { tuning.most_tile };
        let square = (1..=most_tile).rev().map(|tile| {
            let [split, groups] = [a.rows, a.cols].map(|len| len.div_ceil(tile).next_power_of_two());
            layout(split, groups)
        });
        // Choosing a pivot costs each thread something for each of its rows, so few and long ones are best.
        let split = a.rows.next_power_of_two().min(capabilities.lanes);
        let shuffled = (0..=tuning.lu_threads.ilog2()).map(|power| layout(split, 1 << power)).filter(|layout| {
            let is_solitary = a.rows.max(a.cols) <= tuning.solitary_tile;
            let entries = layout.rows * (layout.cols + layout.extra);
            !is_solitary
                && capabilities.lanes > 1
                && layout.rows <= tuning.most_tile
                && layout.cols * layout.cols * a.element.bytes() / 4 <= tuning.lu_longest_row.pow(2)
                && (layout.groups == 1 || layout.cols <= tuning.lu_longest_row / 2)
                && entries <= tuning.most_tile * tuning.most_tile * if sides > 0 { 2 } else { 1 }
        });
        shuffled.chain(square).find(|layout| {
            layout.groups.saturating_mul(layout.split) <= tuning.lu_threads
                && layout.extra <= tuning.most_tile
                && layout.rows * (layout.cols + layout.extra) * a.element.bytes() <= 4 * tuning.most_words
                && layout.workgroup_bytes(a) <= capabilities.workgroup_bytes
        })
    }

    /// Whether the results go through `shaders/blas/factored/stage.wgsl`.
    pub(super) fn stages(&self, a: &RawView) -> bool {
        let cols = if self.extra > 0 { self.extra } else { self.cols };
        self.split * self.groups == 1 && is_worth_staging(a, 1, self.threads * (self.rows + 1) * (cols + 1))
    }

    /// The most rows of a member.
    fn height(&self) -> usize {
        self.rows * self.split
    }

    pub(super) fn members_a_workgroup(&self) -> usize {
        self.threads / (self.groups * self.split)
    }

    /// For each team a column and a row in whole packs, with a word beside each of their entries, and a row of B.
    fn workgroup_bytes(&self, a: &RawView) -> usize {
        let (bytes, width) = (a.element.bytes(), (self.cols + self.extra).next_multiple_of(a.element.per_pack()));
        let of_a_group = width * (bytes + 4) + (self.extra + 1) * bytes;
        self.members_a_workgroup() * (self.height() * (bytes + 4) + self.groups * of_a_group + bytes + 20) + 64
    }

    pub(super) fn kernel<'a>(&self, shader: &'static Shader, a: &'a RawView) -> Kernel<'a> {
        Kernel::new(shader, a.device(), a.element)
            .constant("THREADS", self.threads)
            .constant("GROUPS", self.groups)
            .constant("SPLIT", self.split)
            .constant("ROWS", self.rows)
            .constant("COLS", self.cols)
            .constant("EXTRA", self.extra)
            .constant("POSITIONS", self.height().next_power_of_two())
            .uint("cols", a.cols)
            .multiply_adds([a.rows, a.cols + self.extra * self.groups, a.rows.min(a.cols)])
    }
}
