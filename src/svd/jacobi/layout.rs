//! The shape of a launch of fused Jacobi.

use super::is_few;
use crate::Result;
use crate::array::RawView;
use crate::kernel::{Kernel, Shader};

/// The registers that a thread needs beside its columns.
const SPARE_WORDS: usize = 32;

/// A multiprocessor's four schedulers each hold whole subgroups of 32.
const SCHEDULED_THREADS: usize = 128;

/// Ten sweeps take about this many multiplications for each column and each entry of W and V.
const WORK_FACTOR: usize = 30;

/// How matrices are dealt out to threads. The names are those of the kernel's constants.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    threads: usize,
    /// The members in a workgroup.
    teams: usize,
    /// The threads that share a pair of columns.
    split: usize,
    /// The rows of the matrix, and of the product of the rotations, that one thread holds.
    rows: usize,
    right_rows: usize,
    /// The registers that a thread spends on those.
    pub(crate) words: usize,
    /// 0 if no column leaves its subgroup; 2 if there is room to send one while the last is still being read.
    mail_rounds: usize,
}

impl Layout {
    /// For a batch like `a`, of matrices of `rows` × `cols` on top of `right_rows` rows of V, if they fit.
    pub(crate) fn new(a: &RawView, rows: usize, cols: usize, right_rows: usize) -> Option<Self> {
        let exact = Self::choose(a, rows, cols, right_rows)?;
        Some(exact.shared(a, rows, cols, right_rows).unwrap_or(exact))
    }

    /// A launch of a shader that includes `svd/jacobi/ring`, with the arguments that they all take.
    pub(crate) fn kernel<'a>(self, shader: &'static Shader, a: &'a RawView) -> Kernel<'a> {
        Kernel::new(shader, a.device(), a.element)
            .constant("THREADS", self.threads)
            .constant("TEAMS", self.teams.next_power_of_two())
            .constant("SPLIT", self.split)
            .constant("ROWS", self.rows)
            .constant("RIGHT_ROWS", self.right_rows)
            .constant("MAIL_ROUNDS", self.mail_rounds)
            .uint("cols", a.cols)
            .uint("teams", self.teams)
            .uint("most_sweeps", a.device().tuning().jacobi.most_sweeps)
    }

    pub(crate) fn launch(self, kernel: Kernel<'_>, a: &RawView, right_rows: usize) -> Result<()> {
        kernel.multiply_adds([WORK_FACTOR, a.cols, a.cols, a.rows + right_rows]).launch_packed(self.teams, a.count)
    }

    /// The one with the fewest threads that neither crowds their registers nor leaves the device idle.
    fn choose(a: &RawView, rows: usize, cols: usize, right_rows: usize) -> Option<Self> {
        let tuning = &a.device().tuning().jacobi;
        if (rows + right_rows).saturating_mul(cols) > tuning.processor_words * 4 / a.element.bytes() {
            return None;
        }
        let is_enough = |layout: &Self| {
            let team = cols.div_ceil(2) * layout.split;
            let is_short = layout.rows <= if team > 128 { 8 } else { 4 };
            let is_busy = a.count.saturating_mul(team) >= tuning.busy_threads || is_short;
            layout.words <= tuning.preferred_words && is_busy
        };
        let splits = (0..=a.device().capabilities().lanes.ilog2()).map(|power| 1 << power);
        let mut layouts = splits.filter_map(|split| Self::with_split(a, rows, cols, right_rows, split));
        let chosen = layouts.clone().find(is_enough).or_else(|| layouts.next_back());
        chosen.filter(|layout| layout.words <= tuning.most_words)
    }

    /// A few matrices leave processors idle, and take far less time than a compilation. So they get the layout of a
    /// larger size that many shapes share, unless that would be much slower than this exact one.
    fn shared(self, a: &RawView, rows: usize, cols: usize, right_rows: usize) -> Option<Self> {
        if !is_few(a) {
            return None;
        }
        let padded =
            |size: usize| if size <= 64 { size.next_power_of_two().max(16) } else { size.next_multiple_of(32) };
        let cols = if rows <= 2 * padded(cols) { padded(rows) } else { padded(cols) };
        let layout = Self::choose(&a.members(0..1), padded(rows), cols, if right_rows > 0 { cols } else { 0 })?;
        // With one matrix in a workgroup, its threads lie as they would for the padded size, and the rest are idle.
        let threads = (cols / 2 * layout.split).next_multiple_of(a.device().capabilities().lanes);
        let is_near = layout.words <= 2 * self.words + 8;
        is_near.then_some(Self { threads, teams: 1, ..layout })
    }

    fn with_split(a: &RawView, rows: usize, cols: usize, right_rows: usize, split: usize) -> Option<Self> {
        let (capabilities, tuning) = (a.device().capabilities(), &a.device().tuning().jacobi);
        let (lanes, team) = (capabilities.lanes, cols.div_ceil(2) * split);
        // Not in buckets: every spare row would take part in every rotation.
        let [rows, right_rows] = [rows, right_rows].map(|rows| rows.div_ceil(split));
        let words = (rows + right_rows) * a.element.bytes() / 2;
        let threads = workgroup_size(a, team, words);
        // Where registers must spill, fewer threads leave more of them to the columns.
        let spills = threads > 256
            && threads.next_multiple_of(SCHEDULED_THREADS) * (words + SPARE_WORDS) > tuning.processor_words;
        if spills || threads > capabilities.max_threads.min(tuning.team_threads) {
            return None;
        }
        let teams = threads / team;

        let boxes = threads / lanes + if teams > 1 && split < lanes { teams.next_power_of_two() } else { 0 };
        let mail_bytes = boxes * split * ((rows + right_rows) * a.element.bytes()).next_multiple_of(16);
        let other_bytes = 2 * threads / split * a.element.real().bytes() + 12 * teams.next_power_of_two() + 128;
        let room = capabilities.workgroup_bytes.saturating_sub(other_bytes);
        let mail_rounds = if lanes.is_multiple_of(team) || threads <= lanes {
            0
        } else {
            (1..=2).rev().find(|rounds| rounds * mail_bytes <= room)?
        };
        Some(Self { threads, teams, split, rows, right_rows, words, mail_rounds })
    }
}

/// The smallest that lets a multiprocessor hold nearly as many teams as any would, if each thread has `words` of columns.
fn workgroup_size(a: &RawView, team: usize, words: usize) -> usize {
    let lanes = a.device().capabilities().lanes;
    let fewest = team.max(a.device().tuning().jacobi.group_threads).next_multiple_of(lanes.max(32));
    // A single subgroup needs no mail, which is worth some idle threads.
    if fewest <= lanes && fewest % team * 3 <= fewest {
        return fewest;
    }
    // Compilers take about this many registers.
    let fitting_threads = a.device().tuning().jacobi.processor_words / (words * 3 / 2 + 24);
    let resident_threads = (fitting_threads - fitting_threads % SCHEDULED_THREADS).max(256);
    let resident_teams = |threads: usize| resident_threads / threads * (threads / team);
    let mut sizes = (fewest..=256).step_by(lanes.max(32)).filter(|&size| size == fewest || size / team <= a.count);
    let most = sizes.clone().map(resident_teams).max().unwrap_or(0);
    sizes.find(|&size| resident_teams(size) * 11 >= most * 10).unwrap_or(fewest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scalar::Element;
    use crate::testing::catalog::{Collector, described};
    use crate::{Device, Order};

    #[test]
    fn workgroups_fill_a_multiprocessor() {
        let gpu = Device::from_backend(Box::new(Collector::new(described("h100")).0)).unwrap();
        for (n, threads) in [(3, 32), (32, 32), (33, 128), (48, 96), (52, 64), (70, 224)] {
            let a = RawView::new(&gpu, Element::F32, [10_000, n, n], Order::ColumnMajor).unwrap();
            assert_eq!(Layout::choose(&a, n, n, n).unwrap().threads, threads, "{n} columns");
        }
    }
}
