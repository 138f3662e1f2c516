//! The shape of the launch in which one workgroup takes all the last steps of a reduction, in its registers.

use super::Form;
use crate::array::RawView;
use crate::kernel::Kernel;

/// From the smallest up: the side of the square of threads, and the rows of blocks of that side.
const SHAPES: [(usize, usize); 8] = [(8, 4), (8, 6), (8, 8), (16, 6), (16, 8), (16, 10), (16, 12), (16, 16)];

#[derive(Clone, Copy)]
pub(crate) struct LastSteps {
    side: usize,
    blocks: usize,
}

impl LastSteps {
    /// The smallest that holds all of `a`, or else the largest that the device allows.
    pub(crate) fn new(form: Form, a: &RawView) -> Self {
        let all = SHAPES.map(|(side, blocks)| Self { side, blocks });
        let mut shapes = all.into_iter().filter(|shape| shape.fits(form, a));
        shapes.clone().find(|shape| shape.size() >= a.rows).or_else(|| shapes.next_back()).unwrap_or(all[0])
    }

    /// The most rows and columns that it holds.
    pub(crate) fn size(self) -> usize {
        self.side * self.blocks
    }

    pub(crate) fn shaped(self, kernel: Kernel<'_>) -> Kernel<'_> {
        let size = self.size();
        kernel.constant("SIDE", self.side).constant("BLOCKS", self.blocks).multiply_adds([3, size, size, size])
    }

    fn fits(self, form: Form, a: &RawView) -> bool {
        let (Self { side, blocks }, device) = (self, a.device());
        // A thread holds its entries and its share of a few vectors. The workgroup holds the shares of the products.
        let (held, shares) = match form {
            Form::Bidiagonal => (blocks * (blocks + 3), side),
            Form::Tridiagonal => (blocks * (blocks + 9) / 2, 2 * side),
        };
        let shared = (shares + 5) * (self.size() + side) + 2 * side * side / device.capabilities().lanes;
        held * a.element.bytes() / 4 <= device.tuning().reduction.last_steps_words
            && shared * a.element.bytes() <= device.capabilities().workgroup_bytes
    }
}
