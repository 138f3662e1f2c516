//! The sparse patterns: stencils, shuffled stencils and power-law graphs.

use std::sync::{Arc, Mutex};

use rand::Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::Result;
use crate::random::generator;

const SHUFFLE_WINDOW: usize = 4096;
const RMAT_EDGES_PER_ROW: usize = 16;
/// Rows that one task makes.
const BLOCK: usize = 4096;

/// A square pattern as compressed rows, each with rising columns.
pub struct Pattern {
    pub row_starts: Vec<u32>,
    pub columns: Vec<u32>,
}

impl Pattern {
    /// `27pt-N` or `7pt-N` on an N³ grid, `shuffled-N`, or `rmat-S` with 2^S rows. The last one made is kept.
    pub fn named(name: &str) -> Result<Arc<Self>> {
        static LAST: Mutex<Option<(String, Arc<Pattern>)>> = Mutex::new(None);
        let mut last = LAST.lock().map_err(|_| "making an earlier pattern failed")?;
        if let Some((_, pattern)) = last.as_ref().filter(|(last, _)| last == name) {
            return Ok(pattern.clone());
        }
        let pattern = Arc::new(match name.split_once('-').map(|(kind, size)| (kind, size.parse::<usize>())) {
            Some(("27pt", Ok(side @ 1..=400))) => Self::from_rows(side.pow(3), &|row, out| stencil(side, 3, row, out)),
            Some(("7pt", Ok(side @ 1..=640))) => Self::from_rows(side.pow(3), &|row, out| stencil(side, 1, row, out)),
            Some(("shuffled", Ok(side @ 1..=400))) => shuffled(side),
            Some(("rmat", Ok(scale @ 1..=26))) => rmat(scale),
            _ => return Err(format!("{name:?} is none of 27pt-1..400, 7pt-1..640, shuffled-1..400, rmat-1..26").into()),
        });
        *last = Some((name.to_owned(), pattern.clone()));
        Ok(pattern)
    }

    pub fn rows(&self) -> usize {
        self.row_starts.len() - 1
    }

    pub fn row(&self, row: usize) -> std::ops::Range<usize> {
        self.row_starts[row] as usize..self.row_starts[row + 1] as usize
    }

    /// Each entry's row.
    pub fn row_indices(&self) -> Vec<u32> {
        let mut indices = vec![0; self.columns.len()];
        let blocks = (0..self.rows()).step_by(BLOCK).map(|first| first..(first + BLOCK).min(self.rows()));
        let mut rest = &mut indices[..];
        let parts: Vec<_> = blocks
            .filter_map(|rows| {
                let entries = self.row_starts[rows.end] - self.row_starts[rows.start];
                Some((rows, rest.split_off_mut(..entries as usize)?))
            })
            .collect();
        parts.into_par_iter().for_each(|(rows, part)| {
            let start = self.row(rows.start).start;
            rows.for_each(|row| part[self.row(row).start - start..][..self.row(row).len()].fill(row as u32));
        });
        indices
    }

    /// `push_row` appends the columns of one row.
    fn from_rows(rows: usize, push_row: &(dyn Fn(usize, &mut Vec<u32>) + Sync)) -> Self {
        let mut row_starts = vec![0; rows + 1];
        let make_block = |(block, lengths): (usize, &mut [u32])| {
            let mut columns = Vec::new();
            for (row, length) in (block * BLOCK..).zip(lengths) {
                let start = columns.len();
                push_row(row, &mut columns);
                *length = (columns.len() - start) as u32;
            }
            columns
        };
        let blocks: Vec<Vec<u32>> = row_starts[1..].par_chunks_mut(BLOCK).enumerate().map(make_block).collect();
        (0..rows).for_each(|row| row_starts[row + 1] += row_starts[row]);
        let mut columns = vec![0; row_starts[rows] as usize];
        let mut rest = &mut columns[..];
        let parts: Vec<_> = blocks.iter().filter_map(|block| rest.split_off_mut(..block.len())).collect();
        parts.into_par_iter().zip(blocks).for_each(|(part, block)| part.copy_from_slice(&block));
        Self { row_starts, columns }
    }
}

/// The neighbours of a grid point that differ from it by one step along at most `axes` axes.
fn stencil(side: usize, axes: usize, row: usize, out: &mut Vec<u32>) {
    let near = |at: usize| at.saturating_sub(1)..(at + 2).min(side);
    let (x, y, z) = (row % side, row / side % side, row / side / side);
    for k in near(z) {
        for j in near(y) {
            for i in near(x) {
                if i.abs_diff(x) + j.abs_diff(y) + k.abs_diff(z) <= axes {
                    out.push((i + side * (j + side * k)) as u32);
                }
            }
        }
    }
}

/// The 27-point stencil with its points renumbered at random within windows.
fn shuffled(side: usize) -> Pattern {
    let mut old: Vec<u32> = (0..side.pow(3) as u32).collect();
    old.chunks_mut(SHUFFLE_WINDOW).enumerate().for_each(|(part, window)| window.shuffle(&mut generator(1, part)));
    let mut new = vec![0; old.len()];
    (0..).zip(&old).for_each(|(index, &old)| new[old as usize] = index);
    Pattern::from_rows(old.len(), &|row, out| {
        let start = out.len();
        stencil(side, 3, old[row] as usize, out);
        out[start..].iter_mut().for_each(|column| *column = new[*column as usize]);
        out[start..].sort_unstable();
    })
}

/// R-MAT with the quadrant probabilities (0.57, 0.19, 0.19, 0.05), less its duplicates.
fn rmat(scale: usize) -> Pattern {
    let [a, b, c] = [0.57, 0.76, 0.95].map(|cumulative| (cumulative * f64::from(u32::MAX)) as u32);
    let mut edges = vec![0_u64; RMAT_EDGES_PER_ROW << scale];
    edges.par_chunks_mut(1 << 16).enumerate().for_each(|(part, edges)| {
        let mut rng = generator(2, part);
        for edge in edges {
            for _ in 0..scale {
                let draw: u32 = rng.random();
                let (lower, right) = (draw >= b, (draw >= a) ^ (draw >= b) ^ (draw >= c));
                *edge = *edge << 1 | u64::from(lower) << 32 | u64::from(right);
            }
        }
    });
    edges.par_sort_unstable();
    edges.dedup();
    Pattern::from_rows(1 << scale, &|row, out| {
        let start = edges.partition_point(|&edge| edge >> 32 < row as u64);
        out.extend(edges[start..].iter().take_while(|&&edge| edge >> 32 == row as u64).map(|&edge| edge as u32));
    })
}
