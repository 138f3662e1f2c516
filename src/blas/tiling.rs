//! Choosing the tile of a product, and into how many runs its inner dimension is split.

use crate::array::RawView;
use crate::hardware::{DeviceInfo, Hardware};
use crate::scalar::Element;
use crate::tuning::Tile;

/// The most real multiply-adds of a thread between two barriers. They are unrolled, and set the time of a compilation.
const LONGEST_STEP: usize = 1024;

impl Tile {
    /// Cut down to what registers and workgroup memory hold of this element.
    fn fitted(mut self, element: Element, info: &DeviceInfo) -> Self {
        let hardware = &info.hardware;
        if self.tensor {
            return self.for_tensor_cores(element);
        }
        // The sums may take half of a thread's registers.
        let is_crowded = |tile: &Self| {
            tile.thread_rows * tile.thread_cols * element.bytes() / 4 > hardware.thread_registers.div_ceil(2)
        };
        if is_crowded(&self) {
            self.thread_cols = self.thread_cols.min(8);
        }
        if element == Element::C64 || is_crowded(&self) {
            (self.rows, self.cols) = (self.rows * 4 / self.thread_rows, self.cols * 4 / self.thread_cols);
            (self.thread_rows, self.thread_cols) = (4, 4);
        }
        // Complex sums make for shallow steps, which twice the threads can deepen, if a processor has 128 registers for each.
        let most_threads = info.capabilities.max_threads.min(hardware.processor_registers / 128);
        let is_largest = (self.rows, self.cols, self.thread_cols) == (128, 128, 8);
        if element == Element::C32 && is_largest && most_threads >= 512 {
            self.thread_cols = 4;
        }
        let multiplications = self.thread_rows * self.thread_cols * if element.is_complex() { 4 } else { 1 };
        self.depth = self.depth.min(LONGEST_STEP / multiplications);
        while self.slab_bytes(element.bytes()) > hardware.workgroup_bytes.min(40 << 10) {
            self.depth /= 2;
        }
        self
    }

    pub(super) fn count_in(self, c: &RawView) -> usize {
        c.rows.div_ceil(self.rows) * c.cols.div_ceil(self.cols)
    }

    /// About how many lie wholly on one side of the diagonal, within the leading square of `c`.
    fn count_off_diagonal(self, c: &RawView) -> usize {
        let [down, across] = [self.rows, self.cols].map(|size| c.rows.min(c.cols).div_ceil(size));
        (down * across - down.max(across)) / 2
    }

    /// A rough time in nanoseconds for a processor that runs `groups` of these, each over `run` terms.
    fn time(self, element: Element, hardware: &Hardware, groups: usize, run: usize) -> f64 {
        const LATENCY: f64 = 450.0;
        let area = (self.rows * self.cols) as f64;
        // A tile that `fitted` has spread over more threads is no slower for it.
        let sums = ((self.thread_rows * self.thread_cols) as f64).max(area / 256.0);
        let parts = if element.is_complex() { 2.0 } else { 1.0 };
        // A thread with this many sums in f64 leaves no room for a second workgroup to work while it writes them.
        let fills_processor = self.tensor && sums * parts >= 64.0;
        let (cost, efficiency, [slab_rate, result_rate]) = if self.tensor {
            let cost = hardware.f64_matrix_cost().unwrap_or(1) as f64 * parts * parts;
            (cost, area / (area + 256.0), [45.0, if fills_processor { 11.0 } else { 30.0 }])
        } else {
            (hardware.cost_of(element) as f64, sums / (sums + 32.0), [30.0; 2])
        };
        // A workgroup that is alone on its processor leaves it idle at every barrier.
        let efficiency = efficiency * if groups > 1 || fills_processor { 1.0 } else { 0.75 };
        let arithmetic = area * self.depth as f64 * cost / (hardware.f32_rate as f64 * efficiency);
        let traffic = ((self.rows + self.cols) * self.depth * element.bytes()) as f64 / slab_rate;
        // Several slabs are on their way at once.
        let latency = LATENCY / (self.stages - 1) as f64;
        let step = (groups as f64 * arithmetic.max(traffic) + latency / 4.0).max(latency);
        let result = (groups * element.bytes()) as f64 * area / result_rate;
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

/// Products with a few vectors only wait for memory, and have plain tiles of their own.
pub(super) fn runs_on_tensor_cores(c: &RawView) -> bool {
    let tuning = &c.device().tuning().blas;
    !tuning.tensor_tiles.is_empty() && (c.element.is_double() || tuning.widens) && c.rows.min(c.cols) > 8
}

impl Plan {
    pub(super) fn fastest(
        c: &RawView,
        depth: usize,
        longest_run: usize,
        is_hermitian: bool,
        on_tensor_cores: bool,
    ) -> Self {
        const SECOND_LAUNCH: f64 = 3000.0;
        const SUMMED_BYTES: f64 = 15.15;
        let hardware = &c.device().info().hardware;
        let (tuning, element) = (&c.device().tuning().blas, c.element);
        let fewest = depth.div_ceil(longest_run);
        let most = most_runs(c).min(depth / 32).max(fewest);
        let mut best = (f64::INFINITY, Self { tile: tuning.tiles[0], run: depth });
        let tiles = if on_tensor_cores { &tuning.tensor_tiles } else { &tuning.tiles };
        // The largest tiles take three times as long to compile, and gain only microseconds on a small product.
        let is_large = (c.len() as u64).saturating_mul(depth as u64) > tuning.large_product;
        // A tile of one subgroup gains only on members that fit in it.
        let is_worth_compiling = |tile: &&Tile| {
            let area = tile.rows * tile.cols;
            tiles.len() == 1 || ((is_large || area < 128 * 128) && (area > 16 * 16 || tile.count_in(c) == 1))
        };
        for tile in tiles.iter().filter(is_worth_compiling).map(|tile| tile.fitted(element, c.device().info())) {
            let skipped = if is_hermitian { tile.count_off_diagonal(c) } else { 0 };
            let tiles = (tile.count_in(c) - skipped) * c.count;
            for waves in [0, 1, 2, 4, 8] {
                let run = depth
                    .div_ceil((waves * tuning.processors / tiles).clamp(fewest, most))
                    .next_multiple_of(tile.depth);
                let runs = depth.div_ceil(run);
                let mut time = tile.time(element, hardware, (tiles * runs).div_ceil(tuning.processors), run);
                if runs > 1 {
                    time += SECOND_LAUNCH
                        + (runs * c.len() * element.bytes()) as f64 / (SUMMED_BYTES * tuning.processors as f64);
                }
                if time < best.0 {
                    best = (time, Self { tile, run });
                }
            }
        }
        best.1
    }
}
