//! The compact WY form: H₁·H₂·…·Hₖ = I − V·T·Vᴴ, where T is upper triangular and T⁻¹ has the entries of VᴴV above its
//! diagonal and 1/τ on it.

use crate::Result;
use crate::array::{RawCoefficient, RawView};
use crate::blas::{Product, Triangle, Triangular};
use crate::ranges::chunks;

/// A wide C is taken in parts, whose intermediate products have this size or a quarter of C's.
const INTERMEDIATE_BYTES: usize = 16 << 20;

/// For each unit of the size by which the accuracy ratios divide.
const ALLOWED_ROUNDINGS: usize = 32;
const SHORTEST_RUN: usize = 32;

/// V holds its ones and zeros, and T its zeros.
pub(crate) struct BlockReflector {
    pub(crate) v: RawView,
    pub(crate) t: RawView,
    /// The reflectors of the whole factorization, whose size sets the error that is allowed.
    pub(crate) total: usize,
}

impl BlockReflector {
    /// For at most `LARGEST_SUBSTITUTION` reflectors.
    pub(crate) fn new(v: RawView, tau: &RawView, total: usize) -> Result<Self> {
        let (gram, t) = (v.workspace(v.cols, v.cols)?, v.workspace(v.cols, v.cols)?);
        let block = Self { v, t, total };
        if block.v.cols > 1 {
            block.project(&block.v, &gram)?;
        }
        Triangular::new(&gram, Triangle::Upper).invert_with(tau, &block.t)?;
        Ok(block)
    }

    /// Writes Vᴴ·C, for a C that may lack its last rows.
    ///
    /// Where the reflectors are nearly constant, as for a triangle of ones, every addition rounds the same way. Q then
    /// loses up to a quarter of ε for each term of a run and each reflector of the block, so wide blocks take short runs.
    fn project(&self, c: &RawView, projected: &RawView) -> Result<()> {
        let run = (ALLOWED_ROUNDINGS * (self.total + self.v.rows.isqrt()) / self.v.cols).max(SHORTEST_RUN);
        Product::new(&self.v.row_range(0..c.rows), c).adjoint_left().in_runs_of(run).run(projected)
    }

    /// C ← Q·C or Qᴴ·C.
    pub(crate) fn apply(&self, adjoint: bool, c: &RawView) -> Result<()> {
        self.apply_to_top(adjoint, c, c.rows)
    }

    /// Like [`apply`](Self::apply), for a C that counts as 0 from row `filled` on, where it is only written.
    pub(super) fn apply_to_top(&self, adjoint: bool, c: &RawView, filled: usize) -> Result<()> {
        if c.is_empty() {
            return Ok(());
        }
        let entries = (INTERMEDIATE_BYTES / c.element.bytes()).max(c.len() / 4);
        let step = c.cols.div_ceil((c.count * self.v.cols * c.cols).div_ceil(entries));
        let (v_top, v_rest) = (self.v.row_range(0..filled), self.v.row_range(filled..c.rows));
        chunks(0..c.cols, step).try_for_each(|cols| {
            let c = c.col_range(cols);
            let (projected, mixed) = (c.workspace(self.v.cols, c.cols)?, c.workspace(self.v.cols, c.cols)?);
            self.project(&c.row_range(0..filled), &projected)?;
            let mixing = Product::new(&self.t, &projected);
            if adjoint { mixing.adjoint_left() } else { mixing }.run(&mixed)?;
            Product::new(&v_top, &mixed).subtract_from(&c.row_range(0..filled))?;
            Product::new(&v_rest, &mixed).alpha(RawCoefficient::MINUS_ONE).run(&c.row_range(filled..c.rows))
        })
    }
}
