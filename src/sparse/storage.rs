//! The last step of a conversion: slices on the device, in parts that each fit their bindings.

use std::ops::Range;

use bytemuck::Pod;
use rayon::prelude::*;

use super::index::split_by_lengths;
use super::plan::Plan;
use super::slice::{PADDING, Slice};
use super::{Coo, IndexBase};
use crate::array::RawView;
use crate::host_memory::{collect, host_zeros, with_capacity};
use crate::kernel::{Kernel, Shader, shader};
use crate::scalar::Element;
use crate::{Device, Order, Pending, Result, Scalar};

static SET_VALUES: Shader = shader!("sparse/set_values");

const THREADS: usize = 256;
const HEADER_WORDS: usize = 4;
/// The host fills and uploads about this many elements at a time, in memory that it reuses.
const STAGING_LEN: usize = 1 << 24;
/// Slices that one task fills.
const TASK_SLICES: usize = 64;

/// Consecutive slices that one launch multiplies.
pub(super) struct Part {
    pub(super) slices: Range<usize>,
    pub(super) has_teams: bool,
    /// Those of its slices, and then the popular columns.
    pub(super) headers: RawView,
    pub(super) words: RawView,
    pub(super) values: RawView,
    /// For each slot, the number of its entry. Only new values need it, so it is made for the first.
    origins: Option<RawView>,
}

/// A part that has been downloaded.
pub(super) struct HostPart<T> {
    slices: Range<usize>,
    words: Vec<u32>,
    values: Vec<T>,
}

/// Puts each entry at its place in the input, taking one part at a time.
pub(super) fn to_coo<T: Scalar>(
    plan: &Plan,
    [rows, cols, entries]: [usize; 3],
    parts: impl IntoIterator<Item = Result<HostPart<T>>>,
) -> Result<Coo<T>> {
    let (mut row_of, mut column_of, mut values) = (host_zeros(entries)?, host_zeros(entries)?, host_zeros(entries)?);
    for part in parts {
        let part = part?;
        for (slice, first_slot, first_word) in placed(&plan.slices[part.slices.clone()]) {
            slice.for_each_entry(plan.source(), |row, slot, position| {
                let (entry, stored) = (plan.rows.origin(position), slice.read_column(&part.words[first_word..], slot));
                (row_of[entry], column_of[entry]) = (row, plan.popular.unmarked(stored));
                values[entry] = part.values[first_slot + slot];
            });
        }
    }
    Coo::new(rows, cols, row_of, column_of, values, IndexBase::Zero)
}

/// Allocates all parts before any is filled, so that a matrix that does not fit is refused at once.
pub(super) fn allocate(device: &Device, element: Element, plan: &Plan) -> Result<Vec<Part>> {
    let (slices, list_words) = (&plan.slices, plan.popular.columns.len());
    let limit =
        device.tuning().sparse.part_bytes.min(device.capabilities().max_binding_bytes) as usize - 4 * list_words;
    let (mut parts, mut first) = (Vec::new(), 0);
    while first < slices.len() {
        // The largest of a slice's three shares, so that one sum bounds all three arrays.
        let cost = |slice: &Slice| (slice.slots() * element.bytes()).max(4 * slice.words()).max(4 * HEADER_WORDS);
        let own = &slices[first..][..leading(&slices[first..], limit, cost)];
        let vector = |element, len| RawView::vector(device, element, len);
        parts.push(Part {
            slices: first..first + own.len(),
            has_teams: own.iter().any(|slice| slice.team > 1),
            headers: vector(Element::U32, HEADER_WORDS * own.len() + list_words)?,
            words: vector(Element::U32, own.iter().map(Slice::words).sum())?,
            values: vector(element, own.iter().map(Slice::slots).sum())?,
            origins: None,
        });
        first += own.len();
    }
    Ok(parts)
}

/// How many of `slices` stay within `limit` together; at least one.
fn leading(slices: &[Slice], limit: usize, size: impl Fn(&Slice) -> usize) -> usize {
    let mut total = 0;
    let fits = |slice: &&Slice| {
        total += size(slice);
        total <= limit
    };
    slices.iter().take_while(fits).count().max(1)
}

impl Part {
    /// `columns` are by position, and `values` in the order of the input.
    pub(super) fn upload(&self, plan: &Plan, columns: &[u32], values: &[u8]) -> Result<()> {
        let (slices, source) = (&plan.slices[self.slices.clone()], plan.source());
        let mut headers = with_capacity::<u32>(self.headers.len())?;
        headers.extend(placed(slices).flat_map(|(slice, slot, word)| slice.header(slot, word, &plan.order)));
        headers.extend(&plan.popular.columns);
        self.headers.upload(Order::ColumnMajor, bytemuck::cast_slice(&headers))?;
        upload_by_slices(&self.words, slices, Slice::words, &|slice, words| {
            slice.write_words(source, columns, &plan.popular, words)
        })?;
        match self.values.element.bytes() {
            4 => self.upload_values::<[u32; 1]>(plan, values),
            8 => self.upload_values::<[u32; 2]>(plan, values),
            _ => self.upload_values::<[u32; 4]>(plan, values),
        }
    }

    fn upload_values<V: Pod + Send + Sync>(&self, plan: &Plan, values: &[u8]) -> Result<()> {
        let values: &[V] = bytemuck::cast_slice(values);
        upload_by_slices(&self.values, &plan.slices[self.slices.clone()], Slice::slots, &|slice, slots: &mut [V]| {
            slots.fill(V::zeroed());
            slice.for_each_entry(plan.source(), |_, slot, position| slots[slot] = values[plan.rows.origin(position)]);
        })
    }

    pub(super) fn popular_columns(&self) -> RawView {
        self.headers.row_range(HEADER_WORDS * self.slices.len()..self.headers.len())
    }

    pub(super) fn download<T: Pod>(&self) -> Result<HostPart<T>> {
        let (words, values) = (self.words.download(Order::ColumnMajor)?, self.values.download(Order::ColumnMajor)?);
        Ok(HostPart { slices: self.slices.clone(), words, values })
    }

    pub(super) fn start_download<T: Pod>(&self) -> Result<Pending<HostPart<T>>> {
        let (words, slices) = (self.words.start_download(Order::ColumnMajor)?, self.slices.clone());
        let both = words.and(self.values.start_download(Order::ColumnMajor)?);
        Ok(both.and_then(|(words, values)| Ok(HostPart { slices, words, values })))
    }

    /// `source` holds the values of the entries from `first` on.
    pub(super) fn set_values(&mut self, plan: &Plan, first: usize, source: &RawView, conjugate: bool) -> Result<()> {
        if self.origins.is_none() {
            self.origins = Some(self.values.device().unrecorded(|| self.upload_origins(plan))?);
        }
        Kernel::new(&SET_VALUES, self.values.device(), self.values.element)
            .constant("THREADS", THREADS)
            .view("source", source)
            .optional_view("origins", self.origins.as_ref())
            .view("values", &self.values)
            .uint("slots", self.values.len())
            .uint("first", first)
            .uint("len", source.len())
            .uint("conjugate", conjugate.into())
            .launch_flat(self.values.len().div_ceil(THREADS), 1)
    }

    fn upload_origins(&self, plan: &Plan) -> Result<RawView> {
        let view = RawView::vector(self.values.device(), Element::U32, self.values.len())?;
        upload_by_slices(&view, &plan.slices[self.slices.clone()], Slice::slots, &|slice, slots: &mut [u32]| {
            slots.fill(PADDING);
            slice.for_each_entry(plan.source(), |_, slot, position| slots[slot] = plan.rows.origin(position) as u32);
        })?;
        Ok(view)
    }

    pub(super) fn bytes(&self) -> u64 {
        let views = [&self.headers, &self.words, &self.values].into_iter().chain(&self.origins);
        views.map(|view| view.len() as u64 * view.element.bytes() as u64).sum()
    }
}

/// Each slice of a part with its first slot and its first word.
fn placed(slices: &[Slice]) -> impl Iterator<Item = (&Slice, usize, usize)> {
    slices.iter().scan((0, 0), |next, slice| {
        let (slot, word) = *next;
        *next = (slot + slice.slots(), word + slice.words());
        Some((slice, slot, word))
    })
}

/// Uploads an array that has `len` elements for each slice, which `fill` writes on all cores.
fn upload_by_slices<V: Pod + Send>(
    view: &RawView,
    mut slices: &[Slice],
    len: fn(&Slice) -> usize,
    fill: &(dyn Fn(&Slice, &mut [V]) + Sync),
) -> Result<()> {
    let (mut staging, mut uploaded) = (Vec::new(), 0);
    while !slices.is_empty() {
        let own;
        (own, slices) = slices.split_at(leading(slices, STAGING_LEN, len));
        let task_lens: Vec<usize> = collect(own.chunks(TASK_SLICES).map(|task| task.iter().map(len).sum()))?;
        let total = task_lens.iter().sum();
        if staging.len() < total {
            staging = host_zeros(total.max(view.len().min(STAGING_LEN)))?;
        }
        own.par_chunks(TASK_SLICES).zip(split_by_lengths(&mut staging, &task_lens)?).for_each(|(task, mut room)| {
            task.iter().for_each(|slice| fill(slice, room.split_off_mut(..len(slice)).unwrap_or_default()));
        });
        view.row_range(uploaded..uploaded + total)
            .upload(Order::ColumnMajor, bytemuck::cast_slice(&staging[..total]))?;
        uploaded += total;
    }
    Ok(())
}
