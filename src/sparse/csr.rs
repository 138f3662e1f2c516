//! Compressed rows on the host.

use super::index::{IndexBase, check_counts, rebase};
use crate::{Error, Result, Scalar};

/// A sparse matrix on the host as compressed rows. A row's columns may come in any order, and duplicates add up.
///
/// The indices are checked once, here, and are kept counting from 0.
#[derive(Debug, Clone, PartialEq)]
pub struct Csr<T> {
    cols: usize,
    row_starts: Vec<usize>,
    column_indices: Vec<u32>,
    values: Vec<T>,
}

impl<T: Scalar> Csr<T> {
    /// Row i holds the entries `row_starts[i]..row_starts[i + 1]`. Starts and indices count from `base`.
    ///
    /// # Errors
    ///
    /// If the lengths do not fit, the starts fall, or an index is out of range. The message numbers rows and entries
    /// from `base` too.
    pub fn new(
        rows: usize,
        cols: usize,
        mut row_starts: Vec<usize>,
        mut column_indices: Vec<u32>,
        values: Vec<T>,
        base: IndexBase,
    ) -> Result<Self> {
        check_counts(rows, cols, values.len())?;
        if column_indices.len() != values.len() {
            let problem = format!("there are {} column indices and {} values", column_indices.len(), values.len());
            return Err(Error::shape("Csr", problem));
        }
        rebase_starts(&mut row_starts, rows, values.len(), base.first() as usize)?;
        rebase("Csr", "column", &mut column_indices, cols, base)?;
        Ok(Self { cols, row_starts, column_indices, values })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.row_starts.len() - 1
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The number of stored values, duplicates and zeros included.
    pub fn entries(&self) -> usize {
        self.values.len()
    }

    /// Each row's first entry, counting from 0, and then the number of entries.
    pub fn row_starts(&self) -> &[usize] {
        &self.row_starts
    }

    /// Each entry's column, counting from 0.
    pub fn column_indices(&self) -> &[u32] {
        &self.column_indices
    }

    /// Each entry's value.
    pub fn values(&self) -> &[T] {
        &self.values
    }
}

fn rebase_starts(starts: &mut [usize], rows: usize, entries: usize, first: usize) -> Result<()> {
    if starts.len() != rows + 1 {
        return Err(Error::shape("Csr", format!("{rows} rows need {} row starts, not {}", rows + 1, starts.len())));
    }
    if (starts[0], starts[rows]) != (first, first + entries) {
        let (from, to, end) = (starts[0], starts[rows], first + entries);
        let problem = format!("the row starts run from {from} to {to}, but {entries} entries need {first} to {end}");
        return Err(Error::invalid("Csr", problem));
    }
    if let Some(row) = starts.windows(2).position(|pair| pair[1] < pair[0]) {
        let problem =
            format!("row {} starts at {} and ends before that, at {}", row + first, starts[row], starts[row + 1]);
        return Err(Error::invalid("Csr", problem));
    }
    starts.iter_mut().for_each(|start| *start -= first);
    Ok(())
}
