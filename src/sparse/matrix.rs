//! The sparse matrix on the device.

use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use super::product::{Output, RawSparse, require_vectors_fit};
use super::rows::{Grouped, Rows};
use super::storage::{Part, to_coo};
use super::{Coo, Csr, Ell, Layout, SortedEll, SparseOptions};
use crate::array::RawView;
use crate::backend::CAN_BLOCK;
use crate::host_memory::{collect, host_zeros};
use crate::{ArrayRef, Batch, Coefficient, Device, Error, Pending, Result, Scalar, Vector};

/// A sparse matrix on a device. Its pattern is fixed, and its values can be replaced.
///
/// It may be larger than one binding; each vector that it multiplies must fit one.
pub struct SparseMatrix<T> {
    raw: RawSparse,
    /// Whether this is the adjoint of the matrix whose values `set_values` takes.
    conjugates: bool,
    /// What adjoint products multiply by, once it has been made.
    kept_adjoint: OnceLock<RawSparse>,
    scalar: PhantomData<T>,
}

impl<T: Scalar> SparseMatrix<T> {
    /// Converts `coo` on all cores, and uploads it in the layout that suits it.
    pub fn from_coo(device: &Device, coo: &Coo<T>) -> Result<Self> {
        Self::from_coo_with(device, coo, Layout::Auto)
    }

    /// Like [`from_coo`](Self::from_coo), with [`SparseOptions`] or just a [`Layout`].
    ///
    /// # Errors
    ///
    /// Also if the padding of [`Layout::Ell`] or [`Layout::SortedEll`] does not fit the device.
    pub fn from_coo_with(device: &Device, coo: &Coo<T>, options: impl Into<SparseOptions>) -> Result<Self> {
        require_vectors_fit(device, T::ELEMENT, coo.rows(), coo.cols())?;
        let grouped = Rows::from_triplets(coo.rows(), coo.row_indices(), coo.column_indices())?;
        let options = options.into();
        let matrix = Self::uploaded(device, coo.cols(), grouped, coo.values(), options.layout)?;
        if options.with_adjoint {
            matrix.keep_adjoint(coo.row_indices(), coo.column_indices(), coo.values())?;
        }
        Ok(matrix)
    }

    /// Converts `csr` on all cores, and uploads it in the layout that suits it.
    pub fn from_csr(device: &Device, csr: &Csr<T>) -> Result<Self> {
        Self::from_csr_with(device, csr, Layout::Auto)
    }

    /// Like [`from_csr`](Self::from_csr), with [`SparseOptions`] or just a [`Layout`].
    pub fn from_csr_with(device: &Device, csr: &Csr<T>, options: impl Into<SparseOptions>) -> Result<Self> {
        require_vectors_fit(device, T::ELEMENT, csr.rows(), csr.cols())?;
        let starts = collect(csr.row_starts().iter().map(|&start| start as u32))?;
        let grouped = Rows::from_starts(starts, csr.column_indices())?;
        let options = options.into();
        let matrix = Self::uploaded(device, csr.cols(), grouped, csr.values(), options.layout)?;
        if options.with_adjoint {
            let mut row_indices = host_zeros(csr.entries())?;
            (0..).zip(csr.row_starts().windows(2)).for_each(|(row, ends)| row_indices[ends[0]..ends[1]].fill(row));
            matrix.keep_adjoint(&row_indices, csr.column_indices(), csr.values())?;
        }
        Ok(matrix)
    }

    /// Uploads `ell` in [`Layout::Ell`]. Its entries are numbered row by row.
    pub fn from_ell(device: &Device, ell: &Ell<T>) -> Result<Self> {
        Self::from_csr_with(device, &ell.compressed(0..ell.rows())?, Layout::Ell)
    }

    /// Uploads `sorted` in [`Layout::SortedEll`]. Rows and entries are numbered as in the ELL that it was made from.
    pub fn from_sorted_ell(device: &Device, sorted: &SortedEll<T>) -> Result<Self> {
        Self::from_csr_with(device, &sorted.compressed()?, Layout::SortedEll)
    }

    fn uploaded(device: &Device, cols: usize, grouped: Grouped, values: &[T], layout: Layout) -> Result<Self> {
        let values = bytemuck::cast_slice(values);
        let raw = device.unrecorded(|| RawSparse::new(device, T::ELEMENT, cols, grouped, values, layout))?;
        Ok(Self { raw, conjugates: false, kept_adjoint: OnceLock::new(), scalar: PhantomData })
    }

    /// Uploads Aᴴ from this matrix's own triplets. Its rows may be far more uneven, so it takes the layout that suits it.
    fn keep_adjoint(&self, row_indices: &[u32], column_indices: &[u32], values: &[T]) -> Result<&RawSparse> {
        let grouped = Rows::from_triplets(self.cols(), column_indices, row_indices)?;
        let conjugate = |value: &T| T::narrow(value.widen().conj());
        let conjugates = T::ELEMENT.is_complex().then(|| collect(values.iter().map(conjugate))).transpose()?;
        let values = conjugates.as_deref().unwrap_or(values);
        let adjoint = Self::uploaded(self.device(), self.rows(), grouped, values, Layout::Auto)?;
        Ok(self.kept_adjoint.get_or_init(|| adjoint.raw))
    }

    fn kept_adjoint(&self) -> Result<&RawSparse> {
        if let Some(adjoint) = self.kept_adjoint.get() {
            return Ok(adjoint);
        }
        // A recording may hold new values that a download would not see.
        if !CAN_BLOCK || (self.device().is_recording() && !self.device().is_preparing()) {
            let problem = "in a browser and inside `record`, make the matrix with `SparseOptions::with_adjoint`";
            return Err(Error::invalid("apply_adjoint", problem));
        }
        let coo = self.device().unrecorded(|| self.to_coo())?;
        self.keep_adjoint(coo.row_indices(), coo.column_indices(), coo.values())
    }

    /// y ← α·A·x + β·y. With β = 0, y is not read, and with α = 0, NaN in A or x is ignored. An entry of x counts
    /// only in the rows that have its column.
    pub fn spmv<'a>(
        &self,
        alpha: impl Into<Coefficient<'a, T>>,
        x: &ArrayRef<T, 1>,
        beta: impl Into<Coefficient<'a, T>>,
        y: &mut ArrayRef<T, 1>,
    ) -> Result<()> {
        multiply(&self.raw, "spmv", alpha.into(), x, beta.into(), y)
    }

    /// Y ← α·A·X + β·Y: [`spmv`](Self::spmv) for each column, as a rule reading A once for every 16 of them.
    pub fn spmm<'a>(
        &self,
        alpha: impl Into<Coefficient<'a, T>>,
        x: &ArrayRef<T, 2>,
        beta: impl Into<Coefficient<'a, T>>,
        y: &mut ArrayRef<T, 2>,
    ) -> Result<()> {
        multiply(&self.raw, "spmm", alpha.into(), x, beta.into(), y)
    }

    /// Y ← Aᴴ·X.
    pub(crate) fn multiply_adjoint(&self, x: &ArrayRef<T, 2>, y: &ArrayRef<T, 2>) -> Result<()> {
        let [one, zero] = [1.0, 0.0].map(|value| Coefficient::from(T::narrow(value.into())));
        multiply(self.kept_adjoint()?, "apply_adjoint", one, x, zero, y)
    }

    /// The min(rows, cols) entries of the diagonal, with duplicates added up.
    pub fn diagonal(&self) -> Result<Vector<T>> {
        Ok(Vector::from_raw(self.raw.diagonal()?, None))
    }

    /// The blocks of `size` × `size` on the diagonal of a square matrix. Where the last one reaches past the last row, it
    /// continues like the identity.
    pub fn diagonal_blocks(&self, size: usize) -> Result<Batch<T>> {
        let (rows, cols) = (self.rows(), self.cols());
        if rows != cols {
            return Err(Error::shape("diagonal_blocks", format!("the matrix is {rows} x {cols}, but must be square")));
        }
        if size == 0 {
            return Err(Error::invalid("diagonal_blocks", "the size of a block is 0, but must be at least 1"));
        }
        Ok(Batch::from_raw(self.raw.diagonal_blocks(size)?, None))
    }

    pub(crate) fn dot_terms(&self) -> Option<usize> {
        self.raw.dot_terms()
    }

    pub(crate) fn multiply_with_dots(&self, x: &RawView, y: &RawView, terms: &RawView) -> Result<()> {
        self.raw.multiply_with_dots(x, y, terms)
    }

    /// Aᵀ, as a matrix of its own with the same layout, for transposed products as fast and repeatable as plain ones.
    ///
    /// This waits for the device and converts on the host, so keep the result. Given the same vector of new values,
    /// it stays the transpose. If the triplets are still at hand, [`Coo::transpose`] saves the download.
    pub fn transpose(&self) -> Result<Self> {
        let transpose = Self::from_coo_with(self.device(), &self.to_coo()?.transpose(), self.layout())?;
        Ok(Self { conjugates: self.conjugates, ..transpose })
    }

    /// Aᴴ, as [`transpose`](Self::transpose) gives Aᵀ. Given the same vector of new values, it stays the adjoint.
    pub fn adjoint(&self) -> Result<Self> {
        let adjoint = Self::from_coo_with(self.device(), &self.to_coo()?.adjoint(), self.layout())?;
        Ok(Self { conjugates: !self.conjugates, ..adjoint })
    }

    /// Replaces all values, from the device. They are in the order of the entries that the matrix was made from.
    ///
    /// The first call also uploads each slot's place in that order, which takes 4 more bytes a slot.
    pub fn set_values(&mut self, values: &ArrayRef<T, 1>) -> Result<()> {
        values.raw.require_shape("set_values", "the vector of values", [1, self.entries(), 1])?;
        self.set_values_at(0, values)
    }

    /// Like [`set_values`](Self::set_values), for the entries from `first` on. It serves matrices whose values do not
    /// fit one vector.
    pub fn set_values_at(&mut self, first: usize, values: &ArrayRef<T, 1>) -> Result<()> {
        self.raw.require_same_device("set_values", &[&values.raw])?;
        let (len, entries) = (values.len(), self.entries());
        if first.saturating_add(len) > entries {
            return Err(Error::shape(
                "set_values",
                format!("{len} values from entry {first} pass the {entries} entries"),
            ));
        }
        let set = |RawSparse { plan, parts, .. }: &mut RawSparse, conjugates| {
            parts.iter_mut().try_for_each(|part| part.set_values(plan, first, &values.raw, conjugates))
        };
        self.kept_adjoint.get_mut().map_or(Ok(()), |adjoint| set(adjoint, !self.conjugates))?;
        set(&mut self.raw, self.conjugates)
    }

    /// Waits for the device and downloads the entries, in the order that the matrix was made from.
    pub fn to_coo(&self) -> Result<Coo<T>> {
        to_coo(&self.raw.plan, [self.rows(), self.cols(), self.entries()], self.raw.parts.iter().map(Part::download))
    }

    /// Starts a [`to_coo`](Self::to_coo), which can be awaited, and returns at once.
    pub fn to_coo_async(&self) -> Result<Pending<Coo<T>>> {
        let mut parts = Pending::ready(self.device(), || Ok(Vec::new()));
        for part in &self.raw.parts {
            parts = parts.and(part.start_download()?).and_then(|(mut parts, next)| {
                parts.push(Ok(next));
                Ok(parts)
            });
        }
        let (plan, sizes) = (Arc::clone(&self.raw.plan), [self.rows(), self.cols(), self.entries()]);
        Ok(parts.and_then(move |parts| to_coo(&plan, sizes, parts)))
    }

    /// The device that holds the matrix.
    pub fn device(&self) -> &Device {
        self.raw.device()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.raw.rows()
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.raw.cols
    }

    /// The number of entries that it was made from, duplicates and zeros included.
    pub fn entries(&self) -> usize {
        self.raw.plan.rows.entries()
    }

    /// The layout in use, which is never [`Layout::Auto`].
    pub fn layout(&self) -> Layout {
        self.raw.layout
    }

    /// The slots stored for each entry: 1 if there is no padding.
    pub fn padding(&self) -> f64 {
        let slots: usize = self.raw.parts.iter().map(|part| part.values.len()).sum();
        slots.max(1) as f64 / self.entries().max(1) as f64
    }

    /// The bytes that it holds on the device, with those of the adjoint if it keeps one.
    pub fn bytes(&self) -> u64 {
        self.raw.bytes() + self.kept_adjoint.get().map_or(0, RawSparse::bytes)
    }
}

fn multiply<T: Scalar, const AXES: usize>(
    matrix: &RawSparse,
    routine: &'static str,
    alpha: Coefficient<T>,
    x: &ArrayRef<T, AXES>,
    beta: Coefficient<T>,
    y: &ArrayRef<T, AXES>,
) -> Result<()> {
    let (alpha, beta) = (&alpha.for_batch(routine, &y.raw)?, &beta.for_batch(routine, &y.raw)?);
    matrix.multiply(routine, &x.raw, Output { alpha, beta, y: &y.raw })
}

impl<T: Scalar> fmt::Debug for SparseMatrix<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rows, cols, entries, scalar) = (self.rows(), self.cols(), self.entries(), std::any::type_name::<T>());
        write!(
            f,
            "[{rows}, {cols}] with {entries} entries of {scalar} as {} on {}",
            self.layout(),
            self.device().info()
        )
    }
}
