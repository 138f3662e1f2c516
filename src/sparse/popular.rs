//! The few columns that hold much of a matrix, as the hubs of a power-law graph do.
//!
//! A product with scattered columns is bound by its reads of x. So a wide slice stores a popular column as a mark: its
//! place in a list. The product copies those entries of x side by side, where caches hold many more of them, and keeps
//! the first in workgroup memory.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::slice::{Encoding, LANES, Slice, Source};
use crate::Result;
use crate::host_memory::{push, with_capacity};
use crate::kernel::shader_constant;
use crate::scalar::Element;
use crate::tuning::SparseTuning;

const MARK: u32 = shader_constant!("sparse/slice", "MARK") as u32;
/// The sample has about this many entries for each place in the list.
const SAMPLES_PER_PLACE: usize = 64;
/// Workgroup memory must serve one in this many of the wide slices' entries.
const SMALLEST_SHARE: usize = 5;
/// Its columns must be this many times as frequent as the average. Among equals, marks would only part neighbours.
const SMALLEST_LEAD: usize = 4;

/// The default has no columns, and marks none.
#[derive(Default)]
pub(super) struct Popular {
    /// By falling frequency. Their number is a multiple of 4, since they are stored among the headers.
    pub(super) columns: Vec<u32>,
    marks: FxHashMap<u32, u32>,
}

impl Popular {
    /// The most frequent columns in a sample of the wide slices, if they are worth a list.
    pub(super) fn find(
        slices: &[Slice],
        source: Source,
        columns: &[u32],
        element: Element,
        tuning: &SparseTuning,
    ) -> Result<Self> {
        let wide = slices.iter().filter(|slice| slice.encoding == Encoding::Wide);
        let (slots, held) = (wide.clone().map(Slice::slots).sum::<usize>(), tuning.held_places(element));
        if held == 0 || slots < tuning.fewest_popular_slots.max(columns.len() / 2) {
            return Ok(Self::default());
        }
        let places = held + tuning.cached_places;
        // An odd stride keeps clear of patterns that repeat with powers of two.
        let sampled = wide.step_by((slots / (places * SAMPLES_PER_PLACE)) | 1);
        let mut sample = with_capacity(sampled.clone().map(|slice| usize::from(slice.steps) * LANES).sum())?;
        sampled.for_each(|slice| slice.for_each_entry(source, |_, _, position| sample.push(columns[position])));
        sample.par_sort_unstable();
        let mut counts = Vec::new();
        sample.chunk_by(u32::eq).try_for_each(|run| push(&mut counts, (Reverse(run.len()), run[0])))?;
        counts.par_sort_unstable();

        let served: usize = counts.iter().take(held).map(|(count, _)| count.0).sum();
        let leads = served / held > SMALLEST_LEAD * sample.len() / counts.len().max(1);
        if !leads || served * SMALLEST_SHARE < sample.len() {
            return Ok(Self::default());
        }
        let columns: Vec<u32> = counts[..places.min(counts.len()) / 4 * 4].iter().map(|&(_, column)| column).collect();
        Ok(Self { marks: columns.iter().copied().zip(MARK..).collect(), columns })
    }

    /// What a wide slice stores for `column`.
    #[inline]
    pub(super) fn marked(&self, column: u32) -> u32 {
        self.marks.get(&column).copied().unwrap_or(column)
    }

    /// The column that a slice stores as `stored`.
    pub(super) fn unmarked(&self, stored: u32) -> u32 {
        stored.checked_sub(MARK).map_or(stored, |place| self.columns[place as usize])
    }
}
