//! Bands of an order that halves evenly.

use crate::Result;
use crate::array::RawView;
use crate::reduction::BANDS;

/// The levels above the leaves are batched products, so their blocks must be of one size, and the large ones of whole packs.
/// The bands are padded to that with diagonal entries above their norm, which mix with nothing and come out as the largest
/// values.
pub(crate) struct Padded {
    pub(super) given_bands: RawView,
    /// The kernel that solves the leaves writes them.
    pub(crate) bands: RawView,
    /// Down to this depth, blocks have whole packs.
    pub(crate) packed_depth: u32,
    pub(crate) leaf_depth: u32,
    /// A power of two that no leaf exceeds.
    pub(super) widest_leaf: usize,
}

impl Padded {
    pub(crate) fn new(given_bands: &RawView) -> Result<Self> {
        let (given, device) = (given_bands.rows, given_bands.device());
        // A leaf keeps its table, and the left and right vectors of two levels, in workgroup memory.
        let fits = |width: &usize| {
            width * (width * 3 / 2 + 28) * given_bands.element.bytes() <= device.capabilities().workgroup_bytes
        };
        let widths = std::iter::successors(Some(device.tuning().reduction.widest_leaf), |width| Some(width / 2));
        let widest_leaf = widths.take_while(|&width| width > 16).find(fits).unwrap_or(16);
        let depth_for = |width: usize| given.div_ceil(width).next_power_of_two().ilog2();
        let packed_depth = depth_for(device.tuning().svd.largest_uneven_block);
        let leaf_depth = depth_for(widest_leaf).max(packed_depth);
        let packs = if packed_depth == 0 { 1 } else { 4 << packed_depth };
        let bands = given_bands.workspace(given.next_multiple_of(packs.max(1 << leaf_depth)), BANDS)?;
        Ok(Self { given_bands: given_bands.clone(), bands, packed_depth, leaf_depth, widest_leaf })
    }

    pub(crate) fn order(&self) -> usize {
        self.bands.rows
    }

    pub(crate) fn leaf_width(&self) -> usize {
        self.order() >> self.leaf_depth
    }
}
