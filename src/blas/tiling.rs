//! Choosing the tile of a product, and into how many runs its inner dimension is split.

use crate::DeviceKind;
use crate::array::RawView;
use crate::backend::DeviceInfo;
use crate::device::knob;
use crate::scalar::Element;

#[derive(Debug, Clone)]
pub(crate) struct BlasTuning {
    /// The tiles to choose from. Each costs a compilation when it is first used.
    pub(crate) tiles: Vec<Tile>,
    /// Where there are any, these take the place of `tiles` in double precision.
    pub(crate) tensor_tiles: Vec<Tile>,
    /// Whether threads run along the contiguous axis of each operand, which takes four variants of each tile.
    pub(crate) coalesces: bool,
    /// How many processors share the workgroups of a launch.
    pub(crate) processors: usize,
    /// The most terms that one accumulator sums, which bounds its rounding error.
    pub(crate) longest_run: usize,
    /// The most bytes that the partial sums of a split product take.
    pub(crate) partial_bytes: usize,
    /// The most multiplications in one launch or submission, which keeps it clear of watchdogs.
    pub(crate) launch_work: usize,
    /// The largest triangle that a solve does not split.
    pub(crate) substitution: usize,
}

impl BlasTuning {
    pub(crate) fn new(info: &DeviceInfo) -> Self {
        let software = info.kind == DeviceKind::Software;
        let mut tiles = if software { vec![Tile::new([32, 32], [4, 4], 4)] } else { TILES.to_vec() };
        if let Some(&forced) = TILES.get(knob("blas.tile", usize::MAX)) {
            tiles = vec![forced];
        }
        let tensor_tiles = match TENSOR_TILES.get(knob("blas.tensor_tile", usize::MAX)) {
            _ if !info.capabilities.f64_tensor_cores => Vec::new(),
            Some(&forced) => vec![forced],
            None => TENSOR_TILES.to_vec(),
        };
        Self {
            tiles,
            tensor_tiles,
            coalesces: !software,
            processors: match info.kind {
                DeviceKind::Discrete => 132,
                DeviceKind::Software => 4,
                _ => 16,
            },
            longest_run: 8192,
            partial_bytes: 32 << 20,
            launch_work: if info.kind == DeviceKind::Discrete { 1 << 36 } else { 1 << 34 },
            substitution: if software { 32 } else { 128 },
        }
    }
}

pub(super) const TILES: [Tile; 8] = [
    Tile::new([128, 128], [8, 16], 8),
    Tile::new([128, 128], [8, 8], 16),
    Tile::new([64, 64], [8, 4], 16),
    Tile::new([32, 32], [4, 4], 16),
    Tile::new([128, 32], [8, 4], 16),
    Tile::new([32, 128], [4, 8], 16),
    Tile::new([128, 8], [4, 4], 16),
    Tile::new([8, 128], [4, 4], 16),
];

pub(super) const TENSOR_TILES: [Tile; 6] = [
    Tile::tensor([128, 64], [8, 8], 16),
    Tile::tensor([32, 32], [2, 4], 16),
    Tile::tensor([128, 32], [4, 8], 16),
    Tile::tensor([32, 128], [4, 8], 16),
    // Products with a few vectors only wait for memory.
    Tile::new([128, 8], [4, 4], 16),
    Tile::new([8, 128], [4, 4], 16),
];

/// The part of the result that a workgroup makes, the part that one of its threads makes, and the depth of a step.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tile {
    pub(super) rows: usize,
    pub(super) cols: usize,
    pub(super) thread_rows: usize,
    pub(super) thread_cols: usize,
    pub(super) depth: usize,
    pub(super) tensor: bool,
}

impl Tile {
    const fn new([rows, cols]: [usize; 2], [thread_rows, thread_cols]: [usize; 2], depth: usize) -> Self {
        Self { rows, cols, thread_rows, thread_cols, depth, tensor: false }
    }

    /// Threads come in blocks of 8 × 4, and the depth in steps of 8.
    pub(super) const fn tensor(size: [usize; 2], thread_size: [usize; 2], depth: usize) -> Self {
        Self { tensor: true, ..Self::new(size, thread_size, depth) }
    }

    /// Cut down to what registers and workgroup memory hold of this element.
    fn fitted(mut self, element: Element, workgroup_bytes: usize) -> Self {
        if self.tensor {
            let parts = element.bytes() / 8;
            return Self { rows: self.rows / parts, thread_rows: self.thread_rows / parts, ..self };
        }
        // Only devices with this much workgroup memory have the registers for 128 sums.
        if element.bytes() > 4 || workgroup_bytes < 48 << 10 {
            self.thread_cols = self.thread_cols.min(8);
        }
        if element == Element::C64 {
            (self.rows, self.cols) = (self.rows * 4 / self.thread_rows, self.cols * 4 / self.thread_cols);
            (self.thread_rows, self.thread_cols) = (4, 4);
        }
        while 2 * self.depth * ((self.rows + self.cols) * element.bytes() + 32) > workgroup_bytes.min(40 << 10) {
            self.depth /= 2;
        }
        self
    }

    pub(super) fn count_in(self, c: &RawView) -> usize {
        c.rows.div_ceil(self.rows) * c.cols.div_ceil(self.cols)
    }

    /// A rough time in nanoseconds for a processor that runs `groups` of these, each over `run` terms.
    fn time(self, element: Element, groups: usize, run: usize) -> f64 {
        const LATENCY: f64 = 450.0;
        const MULTIPLICATIONS: f64 = 220.0;
        const BYTES: f64 = 30.0;
        let sums = self.thread_rows * self.thread_cols;
        let cost = f64::from(
            if element.is_complex() { 4 } else { 1 } * if element.is_double() && !self.tensor { 2 } else { 1 },
        );
        // A workgroup that is alone on its processor leaves it idle at every barrier.
        let efficiency = sums as f64 / (sums + 32) as f64 * if groups > 1 { 1.0 } else { 0.75 };
        let arithmetic = (self.rows * self.cols * self.depth) as f64 * cost / (MULTIPLICATIONS * efficiency);
        let traffic = ((self.rows + self.cols) * self.depth * element.bytes()) as f64 / BYTES;
        let step = (groups as f64 * arithmetic.max(traffic) + LATENCY / 4.0).max(LATENCY);
        let result = (groups * self.rows * self.cols * element.bytes()) as f64 / BYTES;
        run.div_ceil(self.depth) as f64 * step + result
    }
}

#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub(super) tile: Tile,
    /// The terms of each run but the last.
    pub(super) run: usize,
}

/// The most runs whose partial sums fit the workspace.
pub(super) fn most_runs(c: &RawView) -> usize {
    (c.device().tuning().blas.partial_bytes / (c.len() * c.element.bytes())).max(1)
}

impl Plan {
    pub(super) fn fastest(c: &RawView, depth: usize, longest_run: usize) -> Self {
        const SECOND_LAUNCH: f64 = 3000.0;
        const SUMMED_BYTES: f64 = 2000.0;
        let (tuning, element) = (&c.device().tuning().blas, c.element);
        let fewest = depth.div_ceil(longest_run);
        let most = most_runs(c).min(depth / 32).max(fewest);
        let mut best = (f64::INFINITY, Self { tile: tuning.tiles[0], run: depth });
        let on_tensor_cores = element.is_double() && !tuning.tensor_tiles.is_empty();
        let tiles = if on_tensor_cores { &tuning.tensor_tiles } else { &tuning.tiles };
        for tile in tiles.iter().map(|tile| tile.fitted(element, c.device().capabilities().workgroup_bytes)) {
            let tiles = tile.count_in(c) * c.count;
            for waves in [0, 1, 2, 4, 8] {
                let run = depth
                    .div_ceil((waves * tuning.processors / tiles).clamp(fewest, most))
                    .next_multiple_of(tile.depth);
                let runs = depth.div_ceil(run);
                let mut time = tile.time(element, (tiles * runs).div_ceil(tuning.processors), run);
                if runs > 1 {
                    time += SECOND_LAUNCH + (runs * c.len() * element.bytes()) as f64 / SUMMED_BYTES;
                }
                if time < best.0 {
                    best = (time, Self { tile, run });
                }
            }
        }
        best.1
    }
}
