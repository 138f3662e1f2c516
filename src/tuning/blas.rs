//! The tiles of matrix products, and the sizes at which products and triangular solves are split.

use super::knob;
use crate::hardware::Hardware;
use crate::scalar::Element;

/// The largest triangle that one workgroup solves with.
pub(crate) const LARGEST_SUBSTITUTION: usize = 256;

#[derive(Debug, Clone)]
pub(crate) struct BlasTuning {
    /// The tiles to choose from. Each costs a compilation when it is first used.
    pub(crate) tiles: Vec<Tile>,
    /// Where there are any, these take the place of `tiles` in double precision, except for a few vectors.
    pub(crate) tensor_tiles: Vec<Tile>,
    /// Whether they do so in single precision too, which is then summed in double.
    pub(crate) widens: bool,
    /// Whether threads run along the contiguous axis of each operand, which takes four variants of each tile.
    pub(crate) coalesces: bool,
    /// How many processors share the workgroups of a launch.
    pub(crate) processors: usize,
    /// The multiply-adds from which a product may take the largest tiles.
    pub(crate) large_product: u64,
    /// The most terms that one accumulator sums, which bounds its rounding error.
    pub(crate) longest_run: usize,
    /// The most bytes that the partial sums of a split product take.
    pub(crate) partial_bytes: usize,
    /// The largest triangle that a solve does not split.
    pub(crate) substitution: usize,
}

impl BlasTuning {
    pub(super) fn new(hardware: &Hardware) -> Self {
        let in_registers = hardware.keeps_workgroups_in_registers();
        let chosen = |name, all: &[Tile]| all.get(knob(name, usize::MAX)).map_or(all.to_vec(), |&forced| vec![forced]);
        let tiles = if in_registers { chosen("blas.tile", &TILES) } else { vec![Tile::new([32, 32], [4, 4], 4)] };
        let mut tensor_tiles = chosen("blas.tensor_tile", &TENSOR_TILES);
        tensor_tiles.retain(|tile| hardware.f64_matrix_cost().is_some() && tile.fits(hardware));
        Self {
            tiles,
            tensor_tiles,
            widens: knob("blas.widens", (hardware.f64_matrix_cost() == Some(1)).into()) != 0,
            coalesces: in_registers,
            processors: hardware.processors,
            large_product: (knob("blas.large_product", 1 << 16) as u64) * super::busy_threads(hardware) as u64,
            longest_run: 8192,
            partial_bytes: 32 << 20,
            substitution: if in_registers { 128 } else { 32 },
        }
    }
}

pub(crate) const TILES: [Tile; 8] = [
    Tile::new([128, 128], [8, 16], 8),
    Tile::new([128, 128], [8, 8], 16),
    Tile::new([64, 64], [8, 4], 16),
    Tile::new([32, 32], [4, 4], 16),
    Tile::new([128, 32], [8, 4], 16),
    Tile::new([32, 128], [4, 8], 16),
    Tile::new([128, 8], [4, 4], 16),
    Tile::new([8, 128], [4, 4], 16),
];

pub(crate) const TENSOR_TILES: [Tile; 6] = [
    Tile::tensor([128, 128], [8, 8], 32),
    Tile::tensor([64, 64], [4, 8], 32),
    Tile::tensor([32, 32], [2, 4], 16),
    Tile::tensor([128, 32], [4, 8], 32),
    Tile::tensor([32, 128], [4, 8], 32),
    Tile::tensor([16, 16], [2, 4], 16),
];

/// The part of the result that a workgroup makes, the part that one of its threads makes, and the depth of a step.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tile {
    pub(crate) rows: usize,
    pub(crate) cols: usize,
    pub(crate) thread_rows: usize,
    pub(crate) thread_cols: usize,
    pub(crate) depth: usize,
    pub(crate) tensor: bool,
    /// How many slabs of each operand workgroup memory holds.
    pub(crate) stages: usize,
}

impl Tile {
    const fn new([rows, cols]: [usize; 2], [thread_rows, thread_cols]: [usize; 2], depth: usize) -> Self {
        Self { rows, cols, thread_rows, thread_cols, depth, tensor: false, stages: 2 }
    }

    /// Threads come in blocks of 8 × 4, and the depth in steps of 8.
    pub(crate) const fn tensor(size: [usize; 2], thread_size: [usize; 2], depth: usize) -> Self {
        Self { tensor: true, stages: 3, ..Self::new(size, thread_size, depth) }
    }

    /// The workgroup memory for the slabs of both operands, with the most padding that they may have.
    pub(crate) fn slab_bytes(self, element_bytes: usize) -> usize {
        let outer_bytes = (self.rows + self.cols) * element_bytes;
        self.stages * if self.tensor { (self.depth + 4) * outer_bytes } else { self.depth * (outer_bytes + 32) }
    }

    /// Cut down for this element to a depth of one cache line, and to the registers that real sums take.
    pub(crate) fn for_tensor_cores(self, element: Element) -> Self {
        let tile = Self { depth: self.depth.min(128 / element.bytes()), ..self };
        if !element.is_complex() || self.thread_rows == 2 {
            tile
        } else if self.cols > self.rows {
            Self { cols: self.cols / 2, thread_cols: self.thread_cols / 2, ..tile }
        } else {
            Self { rows: self.rows / 2, thread_rows: self.thread_rows / 2, ..tile }
        }
    }

    /// Plain tiles are made shallower until they fit, but not these. Where the instruction is emulated, each thread
    /// also takes 32 bytes.
    fn fits(self, hardware: &Hardware) -> bool {
        let threads = self.rows / self.thread_rows * self.cols / self.thread_cols;
        let bytes_of = |element| self.for_tensor_cores(element).slab_bytes(Element::bytes(element));
        bytes_of(Element::F64).max(bytes_of(Element::C64)) + 32 * threads <= hardware.workgroup_bytes
    }
}
