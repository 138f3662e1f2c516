//! One slice, and how it is stored. `shaders/sparse/slice.wgsl` reads what this module writes.
//!
//! A slice is 32 running sums, its lanes. A team of 1, 2, 4, … or 32 lanes takes each of its rows, and entry i of
//! a row goes to the team's lane `i % team` in step `i / team`. Each step has a slot for every lane, in the order
//! 0, 8, 16, 24, 1, 9, …, so that a thread gets four lanes with one load while its neighbour has the next four rows.
//!
//! Its words are its rows, if they are not consecutive, and then its columns in the shortest [`Encoding`] that fits.
//! Padding has all bits set.

use std::ops::Range;

use super::popular::Popular;
use super::rows::Rows;
use crate::kernel::shader_constant;

pub(super) const LANES: usize = shader_constant!("sparse/slice", "SLICE_LANES");
pub(super) const PADDING: u32 = shader_constant!("sparse/slice", "PADDING") as u32;
const NARROW_PADDING: u16 = shader_constant!("sparse/slice", "NARROW_PADDING") as u16;
/// Lists of words are padded to whole 32-byte memory sectors.
const SECTOR_WORDS: usize = shader_constant!("sparse/slice", "SECTOR_WORDS");

#[derive(Debug, Clone, Copy)]
pub(super) struct Slice {
    /// The place of its first row in the order of the rows.
    pub(super) first: u32,
    pub(super) rows: u8,
    pub(super) team: u8,
    pub(super) steps: u16,
    /// At least `steps`. Plain ELL keeps room for the longest row in every slice.
    pub(super) stored_steps: u16,
    pub(super) lists_rows: bool,
    pub(super) encoding: Encoding,
    pub(super) piece: Option<Piece>,
}

/// How a slice stores its columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    /// A column for each slot, or the mark of a [popular](super::popular) one.
    Wide = shader_constant!("sparse/slice", "WIDE") as isize,
    /// A base for each step, and then a 16-bit offset from it for each slot.
    Narrow = shader_constant!("sparse/slice", "NARROW") as isize,
    /// Only the bases: each row is the one before it, moved one column to the right.
    Banded = shader_constant!("sparse/slice", "BANDED") as isize,
}

/// Marks a slice that holds only part of one long row.
#[derive(Debug, Clone, Copy)]
pub(super) struct Piece {
    /// The row's entries that come before this piece.
    pub(super) skipped: u32,
    /// Where its sum waits for the second pass.
    pub(super) partial: u32,
}

/// The grouped entries, and the order in which slices take the rows.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) rows: &'a Rows,
    pub(super) order: &'a [u32],
}

impl Slice {
    pub(super) fn slots(&self) -> usize {
        usize::from(self.stored_steps) * LANES
    }

    pub(super) fn words(&self) -> usize {
        let indices = match self.encoding {
            Encoding::Wide => self.slots(),
            Encoding::Narrow => self.slots() / 2,
            Encoding::Banded => 0,
        };
        self.row_words() + self.base_words() + indices
    }

    pub(super) fn header(&self, first_slot: usize, first_word: usize, order: &[u32]) -> [u32; 4] {
        let target = self.piece.map_or(order[self.first as usize], |piece| piece.partial);
        let packed = u32::from(self.steps)
            | self.team.ilog2() << shader_constant!("sparse/slice", "TEAM_BIT")
            | u32::from(self.rows) << shader_constant!("sparse/slice", "ROWS_BIT")
            | (self.encoding as u32) << shader_constant!("sparse/slice", "ENCODING_BIT")
            | u32::from(self.lists_rows) << shader_constant!("sparse/slice", "LISTS_ROWS_BIT")
            | u32::from(self.piece.is_some()) << shader_constant!("sparse/slice", "PIECE_BIT");
        [first_slot as u32, first_word as u32, target, packed]
    }

    /// Calls `visit` with the row, slot and position of each entry.
    #[inline]
    pub(super) fn for_each_entry(&self, source: Source, mut visit: impl FnMut(u32, usize, usize)) {
        let (team, shift) = (usize::from(self.team), self.team.ilog2());
        for (index, &row) in self.own_rows(source).iter().enumerate() {
            let Range { start, end } = self.positions(source, row);
            for entry in 0..end - start {
                let lane = index * team + (entry & (team - 1));
                visit(row, (entry >> shift) * LANES + lane % 8 * 4 + lane / 8, start + entry);
            }
        }
    }

    /// That of the entry halfway through its first row, which is not empty.
    pub(super) fn middle_column(&self, source: Source, columns: &[u32]) -> u32 {
        let Range { start, end } = self.positions(source, self.own_rows(source)[0]);
        columns[start.midpoint(end)]
    }

    /// `bounds` is scratch space.
    pub(super) fn shortest_encoding(&self, source: Source, columns: &[u32], bounds: &mut Vec<[u32; 2]>) -> Encoding {
        if self.is_banded(source, columns) {
            Encoding::Banded
        } else if self.is_narrow(source, columns, bounds) {
            Encoding::Narrow
        } else {
            Encoding::Wide
        }
    }

    fn is_banded(&self, source: Source, columns: &[u32]) -> bool {
        let row = |nth: usize| &columns[self.positions(source, self.own_rows(source)[nth])];
        let follows = |nth| row(nth).iter().copied().eq(row(0).iter().map(|column| column + nth as u32));
        usize::from(self.rows) == LANES && (1..LANES).all(follows)
    }

    fn is_narrow(&self, source: Source, columns: &[u32], bounds: &mut Vec<[u32; 2]>) -> bool {
        let fits = |&[least, greatest]: &[u32; 2]| greatest.saturating_sub(least) < NARROW_PADDING.into();
        let rows = self.own_rows(source).iter().map(|&row| &columns[self.positions(source, row)]);
        let ends = rows.filter_map(|row| Some([*row.first()?, *row.last()?]));
        if ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).as_ref().is_none_or(fits) {
            return true;
        }
        bounds.clear();
        bounds.resize(self.steps.into(), [u32::MAX, 0]);
        self.for_each_entry(source, |_, slot, position| {
            let [least, greatest] = &mut bounds[slot / LANES];
            (*least, *greatest) = (columns[position].min(*least), columns[position].max(*greatest));
        });
        bounds.iter().all(fits)
    }

    pub(super) fn write_words(&self, source: Source, columns: &[u32], popular: &Popular, words: &mut [u32]) {
        words.fill(PADDING);
        let (listed, words) = words.split_at_mut(self.row_words());
        listed.iter_mut().zip(self.own_rows(source)).for_each(|(word, &row)| *word = row);
        let (bases, indices) = words.split_at_mut(self.base_words());
        match self.encoding {
            Encoding::Wide => self.for_each_entry(source, |_, slot, at| indices[slot] = popular.marked(columns[at])),
            Encoding::Narrow => {
                let offsets: &mut [u16] = bytemuck::cast_slice_mut(indices);
                self.for_each_entry(source, |_, slot, at| bases[slot / LANES] = bases[slot / LANES].min(columns[at]));
                self.for_each_entry(source, |_, slot, at| offsets[slot] = (columns[at] - bases[slot / LANES]) as u16);
            }
            Encoding::Banded => {
                bases[..self.steps.into()].copy_from_slice(&columns[self.positions(source, self.own_rows(source)[0])]);
            }
        }
    }

    /// The column or mark in a slot that is not padding.
    pub(super) fn read_column(&self, words: &[u32], slot: usize) -> u32 {
        let (bases, indices) = words[self.row_words()..].split_at(self.base_words());
        match self.encoding {
            Encoding::Wide => indices[slot],
            Encoding::Narrow => bases[slot / LANES] + (indices[slot / 2] >> (slot % 2 * 16) & 0xffff),
            Encoding::Banded => bases[slot / LANES] + (slot % 4 * 8 + slot % LANES / 4) as u32,
        }
    }

    #[inline]
    fn own_rows<'a>(&self, source: Source<'a>) -> &'a [u32] {
        &source.order[self.first as usize..][..self.rows.into()]
    }

    #[inline]
    fn positions(&self, source: Source, row: u32) -> Range<usize> {
        let Range { start, end } = source.rows.positions(row);
        let start = start + self.piece.map_or(0, |piece| piece.skipped as usize);
        start..end.min(start + usize::from(self.steps) * usize::from(self.team))
    }

    fn row_words(&self) -> usize {
        if self.lists_rows { usize::from(self.rows).next_multiple_of(SECTOR_WORDS) } else { 0 }
    }

    fn base_words(&self) -> usize {
        if self.encoding == Encoding::Wide { 0 } else { usize::from(self.steps).next_multiple_of(SECTOR_WORDS) }
    }
}
