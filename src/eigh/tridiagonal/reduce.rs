//! The reduction A = Q·T·Qᴴ of a Hermitian matrix to a real tridiagonal T, by Householder reflectors (xHETRD).
//!
//! It is bound by memory while the trailing matrix is large, and by the gaps between launches after that. So it starts
//! with [`panels`], which move the fewest bytes, goes on with one launch for each step, and takes all the last steps in one.

use super::panels;
use crate::Result;
use crate::array::RawView;
use crate::hermitian::launch_tiles;
use crate::kernel::{Kernel, Shader, shader, shader_constant};
use crate::reduction::{BANDS, Form, LastSteps, Pass, WorkMatrix, transform_back};

static STEP: Shader = shader!("eigh/tridiagonal/unblocked");
static MIRROR: Shader = shader!("eigh/tridiagonal/mirror");
static LAST_STEPS: Shader = shader!("eigh/tridiagonal/last");

const PENDING_COLUMNS: usize = shader_constant!("eigh/tridiagonal/results", "PENDING_COLUMNS");

/// A matrix on its way to tridiagonal form, or the trailing part of one.
pub(super) struct Reduction {
    pub(super) matrix: WorkMatrix,
    /// The diagonal and the subdiagonal of T.
    pub(super) bands: RawView,
    pub(super) taus: RawView,
}

impl Reduction {
    /// Reduces the matrices that `write` puts, scaled down and with both triangles, into a view of the shape of `a`.
    pub(super) fn of(a: &RawView, write: impl FnOnce(&RawView) -> Result<()>) -> Result<Self> {
        let (matrix, order) = (WorkMatrix::like(a)?, a.rows);
        write(&matrix.entries())?;
        let whole =
            Self { matrix, bands: a.workspace_of(a.element.real(), order, BANDS)?, taus: a.workspace(order, 1)? };
        let last = LastSteps::new(Form::Tridiagonal, a);
        let done = panels::reduce_while_large(&whole, last.size())?;
        if done + last.size() >= order {
            whole.take_last_steps(last, done, None)?;
            return Ok(whole);
        }
        let (bands, taus) = (whole.bands.row_range(done..order), whole.taus.row_range(done..order));
        let rest = Self { matrix: whole.matrix.trailing(done), bands, taus };
        if done > 0 {
            let entries = rest.matrix.entries();
            launch_tiles(Kernel::new(&MIRROR, a.device(), a.element).view("a", &entries), &entries)?;
        }
        rest.reduce_unblocked(last)?;
        Ok(whole)
    }

    /// C ← Q·C.
    pub(super) fn apply_q(&self, c: &RawView) -> Result<()> {
        let order = self.matrix.rows();
        let vectors = self.matrix.with_spare.col_range(0..order - 1);
        transform_back(&vectors, &self.taus.row_range(0..order - 1), 1, c)
    }

    /// A launch of a shader that includes `results.wgsl`, with the arguments that those which find reflectors take.
    pub(super) fn kernel(&self, shader: &'static Shader, step: usize) -> Kernel<'_> {
        self.matrix.kernel(shader, step).view("bands", &self.bands).view("taus", &self.taus)
    }

    fn reduce_unblocked(&self, last: LastSteps) -> Result<()> {
        let (work, order) = (self.matrix.entries(), self.matrix.rows());
        let (mut previous, mut next) =
            (work.workspace(order, PENDING_COLUMNS)?, work.workspace(order, PENDING_COLUMNS)?);
        let steps = order - last.size();
        for step in 0..steps {
            let pass = Pass::new(&self.matrix, step);
            pass.launch(self.kernel(&STEP, step).view("previous", &previous), &next, pass.groups(pass.most_groups))?;
            std::mem::swap(&mut previous, &mut next);
        }
        self.take_last_steps(last, steps, Some(&previous))
    }

    /// `pending` is what an unblocked step has left, if one came before.
    fn take_last_steps(&self, last: LastSteps, step: usize, pending: Option<&RawView>) -> Result<()> {
        last.shaped(self.kernel(&LAST_STEPS, step))
            .optional_view("previous", pending)
            .uint("is_pending", pending.is_some().into())
            .launch([1, 1], self.taus.count)
    }
}
