//! The second step of a conversion: ordering the rows and cutting them into slices.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::Layout;
use super::index::by_falling_length;
use super::popular::Popular;
use super::rows::Rows;
use super::slice::{Encoding, LANES, Piece, Slice, Source};
use crate::Result;
use crate::host_memory::{collect, par_collect, push, with_capacity};
use crate::scalar::Element;
use crate::tuning::SparseTuning;

/// The slots that a slice's header is taken to cost when comparing two orders.
const HEADER_SLOTS: usize = 4;

/// Where every entry is stored. It holds no values, and no columns but the popular ones.
pub(super) struct Plan {
    pub(super) rows: Rows,
    pub(super) order: Vec<u32>,
    pub(super) slices: Vec<Slice>,
    /// For each row that is cut into pieces: the row, its first partial sum, and their number.
    pub(super) long_rows: Vec<[u32; 3]>,
    pub(super) popular: Popular,
}

impl Plan {
    pub(super) fn new(
        rows: Rows,
        columns: &[u32],
        layout: Layout,
        element: Element,
        tuning: &SparseTuning,
    ) -> Result<Self> {
        let ell_width = layout.is_padded().then(|| rows.longest());
        let mut order = match ell_width {
            Some(width) if layout == Layout::SortedEll => {
                by_falling_length(rows.count(), width, |row| rows.length(row))
            }
            _ => par_collect((0..rows.count() as u32).into_par_iter()),
        }?;
        let plan_window = |(index, order): (usize, &mut [u32])| -> Result<Vec<Slice>> {
            let mut slices = match ell_width {
                Some(width) => ell_slices(&lengths(&rows, order), width, layout == Layout::SortedEll, tuning.ell_steps),
                None => tight_slices(&rows, order, tuning.steps),
            }?;
            let (source, mut bounds) = (Source { rows: &rows, order }, Vec::new());
            for slice in &mut slices {
                if ell_width.is_none() {
                    slice.encoding = slice.shortest_encoding(source, columns, &mut bounds);
                }
                slice.first += (index * tuning.window) as u32;
            }
            Ok(slices)
        };
        let windows = par_collect(order.par_chunks_mut(tuning.window).enumerate().map(plan_window))?;
        let mut slices = with_capacity(windows.iter().flatten().map(Vec::len).sum())?;
        for window in windows {
            slices.extend(window?);
        }
        let long_rows = number_pieces(&mut slices, &order)?;
        if !long_rows.is_empty() {
            slices = pieces_by_column(&slices, Source { rows: &rows, order: &order }, columns)?;
        }
        let popular = match ell_width {
            Some(_) => Popular::default(),
            None => Popular::find(&slices, Source { rows: &rows, order: &order }, columns, element, tuning)?,
        };
        Ok(Self { rows, order, slices, long_rows, popular })
    }

    pub(super) fn source(&self) -> Source<'_> {
        Source { rows: &self.rows, order: &self.order }
    }

    pub(super) fn pieces(&self) -> usize {
        self.long_rows.last().map_or(0, |&[_, first, count]| (first + count) as usize)
    }
}

fn lengths(rows: &Rows, order: &[u32]) -> Vec<usize> {
    order.iter().map(|&row| rows.length(row)).collect()
}

fn longest(lengths: &[usize]) -> usize {
    lengths.iter().copied().max().unwrap_or(0)
}

/// The smallest team that gets through a row in `max_steps`, or else a whole slice.
fn team_for(length: usize, max_steps: usize) -> usize {
    length.div_ceil(max_steps).next_power_of_two().min(LANES)
}

/// Slices that all keep room for rows of `width` entries.
fn ell_slices(lengths: &[usize], width: usize, lists_rows: bool, max_steps: usize) -> Result<Vec<Slice>> {
    let team = team_for(width, max_steps);
    let stored_steps = width.div_ceil(team).min(max_steps) as u16;
    let mut slices = cut(lengths, max_steps, lists_rows, |_| team)?;
    slices.iter_mut().for_each(|slice| slice.stored_steps = stored_steps);
    Ok(slices)
}

/// Slices with little padding. The window's rows are sorted only if their own order would waste more than an eighth.
fn tight_slices(rows: &Rows, order: &mut [u32], max_steps: usize) -> Result<Vec<Slice>> {
    let unsorted = lengths(rows, order);
    let team = team_for(longest(&unsorted), max_steps);
    let slices = cut(&unsorted, max_steps, false, |_| team)?;
    let cost: usize = slices.iter().map(|slice| slice.slots() + HEADER_SLOTS).sum();
    if cost <= unsorted.iter().sum::<usize>() * 9 / 8 + HEADER_SLOTS * order.len().div_ceil(LANES) {
        return Ok(slices);
    }
    order.sort_by_key(|&row| Reverse(rows.length(row)));
    cut(&lengths(rows, order), max_steps, true, |next| filling_team(next, max_steps))
}

/// Given the next rows by falling length, the smallest team that fills four fifths of its slots, or else the most.
/// A larger team means fewer rows in the slice, which keeps short rows from being padded to the length of long ones.
fn filling_team(next: &[usize], max_steps: usize) -> usize {
    let (mut team, mut best) = (team_for(next[0], max_steps), (0.0, 1));
    while team <= LANES && best.0 < 0.8 && next[0] > 0 {
        let entries: usize = next.iter().take(LANES / team).sum();
        let fill = entries as f64 / (next[0].div_ceil(team) * LANES) as f64;
        if fill > best.0 {
            best = (fill, team);
        }
        team *= 2;
    }
    best.1
}

/// Cuts rows into slices in the order given. `team` chooses from the lengths of the rows that are left.
fn cut(lengths: &[usize], max_steps: usize, lists_rows: bool, team: impl Fn(&[usize]) -> usize) -> Result<Vec<Slice>> {
    let (mut slices, mut first) = (Vec::new(), 0);
    while first < lengths.len() {
        let team = team(&lengths[first..]);
        let taken = &lengths[first..lengths.len().min(first + LANES / team)];
        let (length, capacity) = (longest(taken), team * max_steps);
        for skipped in (0..length.max(1)).step_by(capacity) {
            let steps = (length - skipped).min(capacity).div_ceil(team) as u16;
            let piece = (length > capacity).then_some(Piece { skipped: skipped as u32, partial: 0 });
            let slice = Slice {
                first: first as u32,
                rows: taken.len() as u8,
                team: team as u8,
                steps,
                stored_steps: steps,
                lists_rows: lists_rows || piece.is_some(),
                encoding: Encoding::Wide,
                piece,
            };
            push(&mut slices, slice)?;
        }
        first += taken.len();
    }
    Ok(slices)
}

fn number_pieces(slices: &mut [Slice], order: &[u32]) -> Result<Vec<[u32; 3]>> {
    let mut long_rows: Vec<[u32; 3]> = Vec::new();
    let pieces = slices.iter_mut().filter_map(|slice| Some((order[slice.first as usize], slice.piece.as_mut()?)));
    for (partial, (row, piece)) in (0..).zip(pieces) {
        piece.partial = partial;
        match long_rows.last_mut() {
            Some([_, _, count]) if piece.skipped > 0 => *count += 1,
            _ => push(&mut long_rows, [row, partial, 1])?,
        }
    }
    Ok(long_rows)
}

/// The pieces of long rows by their columns, and then the other slices. A workgroup then reads one stretch of x for
/// many rows, and finds more of it in its own cache.
fn pieces_by_column(slices: &[Slice], source: Source, columns: &[u32]) -> Result<Vec<Slice>> {
    let column = |slice: &Slice| slice.piece.map_or(u32::MAX, |_| slice.middle_column(source, columns));
    let mut keys = par_collect(slices.par_iter().map(column).zip(0..slices.len()))?;
    keys.par_sort_unstable();
    collect(keys.iter().map(|&(_, index)| slices[index]))
}
