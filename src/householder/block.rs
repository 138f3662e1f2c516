//! A product of reflectors in Schreiber and Van Loan's compact WY form, H₁·H₂·…·Hₖ = I − V·T·Vᴴ (xLARFT and xLARFB).
//!
//! T is upper triangular. Its inverse has the entries of VᴴV above the diagonal and 1/τ on it, so one product and one
//! triangular inversion give T, where xLARFT takes a step for each reflector.

use super::small;
use crate::Result;
use crate::array::{RawCoefficient, RawView};
use crate::blas::{Product, Triangle, Triangular};
use crate::ranges::chunks;

/// A wide C is updated a few columns at a time, so that Vᴴ·C takes at most this many bytes, or a quarter of C's.
const INTERMEDIATE_BYTES: usize = 16 << 20;

/// The accuracy ratios divide by min(m, n) + √max(m, n). For each unit of that, a block may make this many roundings
/// that all go one way.
const ALLOWED_ROUNDINGS: usize = 32;
/// The fewest terms in a partial sum, below which a product would be slow.
const SHORTEST_RUN: usize = 32;

/// V is stored with its unit diagonal and the zeros above it, and T with the zeros below, so both are plain matrices.
pub(crate) struct BlockReflector {
    pub(crate) v: RawView,
    pub(crate) t: RawView,
    /// The number of reflectors in the whole factorization, which sets the error that is allowed.
    pub(crate) total: usize,
}

impl BlockReflector {
    /// Forms T, for at most `LARGEST_SUBSTITUTION` reflectors.
    pub(crate) fn new(v: RawView, tau: &RawView, total: usize) -> Result<Self> {
        let (gram, t) = (v.workspace(v.cols, v.cols)?, v.workspace(v.cols, v.cols)?);
        let block = Self { v, t, total };
        if block.v.cols > 1 {
            block.projection(&block.v).run(&gram)?;
        }
        Triangular::new(&gram, Triangle::Upper).invert_with(tau, &block.t)?;
        Ok(block)
    }

    /// Vᴴ·C, where C may have fewer rows than V, and the others count as 0.
    ///
    /// Where the reflectors are nearly constant, as for a triangle of ones, every addition rounds the same way. Q then
    /// loses up to ε/4 of its orthogonality for each term of a sum and each reflector of the block. So the inner products
    /// are split into partial sums, which are the shorter the wider the block is.
    pub(super) fn projection(&self, c: &RawView) -> Product {
        let run = (ALLOWED_ROUNDINGS * (self.total + self.v.rows.isqrt()) / self.v.cols).max(SHORTEST_RUN);
        Product::new(&self.v.row_range(0..c.rows), c).adjoint_left().in_runs_of(run)
    }

    /// op(T)·(Vᴴ·C). Subtracting V times these applies the block.
    pub(crate) fn weights(&self, adjoint: bool, c: &RawView) -> Result<RawView> {
        let (projected, weights) = (c.workspace(self.v.cols, c.cols)?, c.workspace(self.v.cols, c.cols)?);
        self.projection(c).run(&projected)?;
        let mixing = Product::new(&self.t, &projected);
        if adjoint { mixing.adjoint_left() } else { mixing }.run(&weights).map(|()| weights)
    }

    /// C ← Q·C or Qᴴ·C.
    pub(crate) fn apply(&self, adjoint: bool, c: &RawView) -> Result<()> {
        self.apply_to_top(adjoint, c, c.rows)
    }

    /// Like [`apply`](Self::apply), for a C whose rows from `filled` on count as 0. Those are written, but not read.
    pub(super) fn apply_to_top(&self, adjoint: bool, c: &RawView, filled: usize) -> Result<()> {
        if c.is_empty() {
            return Ok(());
        }
        if filled == c.rows && small::suits(self, c) {
            return small::apply(self, adjoint, c);
        }
        let entries = (INTERMEDIATE_BYTES / c.element.bytes()).max(c.len() / 4);
        let step = c.cols.div_ceil((c.count * self.v.cols * c.cols).div_ceil(entries));
        let (v_top, v_rest) = (self.v.row_range(0..filled), self.v.row_range(filled..c.rows));
        chunks(0..c.cols, step).try_for_each(|cols| {
            let c = c.col_range(cols);
            let weights = self.weights(adjoint, &c.row_range(0..filled))?;
            Product::new(&v_top, &weights).subtract_from(&c.row_range(0..filled))?;
            Product::new(&v_rest, &weights).alpha(RawCoefficient::MINUS_ONE).run(&c.row_range(filled..c.rows))
        })
    }
}
