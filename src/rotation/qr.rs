//! A = Q·R by rotations of adjacent rows, column by column and from the bottom up.
//!
//! The rotation of rows i − 1 and i for column j waits only for the one below it and for one of column j − 1, so the
//! sweeps of neighbouring columns can follow each other up the matrix, two rows apart (Sameh and Kuck). One workgroup
//! runs that wavefront for a block: a panel of columns over a run of rows. Then others repeat its rotations on the
//! remaining columns. The blocks of neighbouring panels follow each other up the matrix in the same way, in waves.
//!
//! The rotations are kept, so Q is formed on request, by undoing them on the identity.

use std::fmt;
use std::marker::PhantomData;

use crate::array::{RawView, Scaling, StridedCopy};
use crate::kernel::{Kernel, Shader, shader};
use crate::tuning::RotationTuning;
use crate::{Array, ArrayRef, Axes, MatrixAxes, Order, Result, Scalar, Statuses};

static PANEL: Shader = shader!("rotation/panel");
static SWEEP: Shader = shader!("rotation/sweep");
static COMPENSATED_SWEEP: Shader = shader!("rotation/compensated_sweep");

/// The columns of a panel. A workgroup has the square of this many threads, and up to six scalars of memory for each.
fn panel_cols(a: &RawView) -> usize {
    if 6 * 16 * 16 * a.element.bytes() <= a.device().capabilities().workgroup_bytes { 16 } else { 8 }
}

/// A = Q·R for an m × n matrix, or for each member of a batch, from [`givens_qr`](ArrayRef::givens_qr).
/// Below, k = min(m, n).
pub struct GivensQr<T, const AXES: usize = 2> {
    factors: Factors,
    scalar: PhantomData<T>,
}

impl<T: Scalar, const AXES: usize> ArrayRef<T, AXES>
where
    Axes<AXES>: MatrixAxes,
{
    /// The QR factorization by Givens rotations.
    ///
    /// R is what rotating one pair at a time would give: column by column, from the bottom up, on adjacent rows, with
    /// the signs of [`lartg`](crate::rotation::lartg), and skipping a pair whose lower entry is 0. Where that does not
    /// matter, Householder QR is faster.
    pub fn givens_qr(&self) -> Result<GivensQr<T, AXES>> {
        Ok(GivensQr { factors: Factors::new(&self.raw)?, scalar: PhantomData })
    }
}

impl<T: Scalar, const AXES: usize> GivensQr<T, AXES> {
    /// The k × n upper triangle R.
    pub fn r(&self) -> Result<Array<T, AXES>> {
        self.checked(self.factors.copy_r(self.factors.shorter_side()))
    }

    /// R with zeros below it, m × n, to go with [`full_q`](Self::full_q).
    pub fn full_r(&self) -> Result<Array<T, AXES>> {
        self.checked(self.factors.copy_r(self.factors.rows()))
    }

    /// Forms the first k columns of Q.
    pub fn q(&self) -> Result<Array<T, AXES>> {
        self.checked(self.factors.form_q(self.factors.shorter_side()))
    }

    /// Forms all of Q, m × m.
    pub fn full_q(&self) -> Result<Array<T, AXES>> {
        self.checked(self.factors.form_q(self.factors.rows()))
    }

    /// Whether each matrix was finite.
    pub fn statuses(&self) -> &Statuses {
        &self.factors.scaling.statuses
    }

    fn checked(&self, factor: Result<RawView>) -> Result<Array<T, AXES>> {
        Ok(Array::from_raw(factor?, Some(self.statuses().clone())))
    }
}

impl<T, const AXES: usize> fmt::Debug for GivensQr<T, AXES> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GivensQr of {}", self.factors.rotated)
    }
}

struct Factors {
    /// The scaled matrix, with R in its upper triangle. It is row-major, since whole rows flow through the kernels.
    rotated: RawView,
    /// Entry (u, j) of these two belongs to step u of column j's panel, as `shaders/rotation/panel.wgsl` numbers them.
    cosines: RawView,
    sines: RawView,
    /// Likewise the phase of each rotation's r, where the rotations are compensated.
    phases: Option<RawView>,
    scaling: Scaling,
}

/// Whether plain rotations could break the accuracy bound of 30·ε·(min(m, n) + √max(m, n)).
///
/// An entry may pass through a rotation for every row, and each may add up to about 5·ε, all with one sign.
/// `shaders/rotation/chain.wgsl` prevents that, at some cost in time.
fn needs_compensation(rows: usize, cols: usize) -> bool {
    rows > 4 * (cols + rows.isqrt())
}

/// Blocks that rotate different rows, and so share their launches. `shaders/rotation/block.wgsl` says what a block is.
struct Wave {
    first_panel: usize,
    first_run: usize,
    blocks: usize,
}

impl Factors {
    fn new(a: &RawView) -> Result<Self> {
        let (device, [count, rows, cols]) = (a.device(), a.shape());
        let by_rows = |element, cols| a.workspace_shaped(element, [count, rows, cols], Order::RowMajor);
        let cleared = cols.min(rows.next_multiple_of(panel_cols(a)));
        let (cosines, sines) = (by_rows(a.element.real(), cleared)?, by_rows(a.element, cleared)?);
        let phases = needs_compensation(rows, cols).then(|| by_rows(a.element, cleared)).transpose()?;
        let rotated = by_rows(a.element, cols)?;
        device.call(|| {
            let factors = Self { rotated, cosines, sines, phases, scaling: Scaling::measure_final(a)? };
            StridedCopy::new(a, &factors.rotated).scaled_down(&factors.scaling).run()?;
            for wave in factors.waves() {
                factors.find(&wave)?;
                factors.sweep(&wave, &factors.rotated, false)?;
            }
            Ok(factors)
        })
    }

    fn rows(&self) -> usize {
        self.rotated.rows
    }

    fn shorter_side(&self) -> usize {
        self.rotated.rows.min(self.rotated.cols)
    }

    fn copy_r(&self, rows: usize) -> Result<RawView> {
        let (source, r) = (self.rotated.row_range(0..rows), self.rotated.workspace(rows, self.rotated.cols)?);
        StridedCopy::new(&source, &r).upper().scaled_up(&self.scaling).poisoned(&self.scaling.statuses).run()?;
        Ok(r)
    }

    /// Shorter runs make more blocks at once, but each has to fill the pipeline anew. Compensation ends with its block,
    /// and so needs long ones.
    fn run_steps(&self) -> usize {
        let tuning = &self.sines.device().tuning().rotation;
        if self.phases.is_some() {
            return tuning.most_steps;
        }
        let steps = (self.rotated.len() / tuning.entries_per_step).next_power_of_two();
        steps.max(tuning.fewest_steps).min(tuning.most_steps)
    }

    /// In the order in which they are found. A block waits for the one below it and for the one to its left.
    fn waves(&self) -> impl DoubleEndedIterator<Item = Wave> {
        let (width, steps, last_row) = (panel_cols(&self.sines), self.run_steps(), self.rows().saturating_sub(1));
        let panels = self.sines.cols.min(last_row).div_ceil(width);
        let runs = if panels > 0 { last_row.div_ceil(steps) } else { 0 };
        let starts = (1..runs).rev().map(|run| (0, run)).chain((0..panels).map(|panel| (panel, 0)));
        starts.map(move |(first_panel, first_run)| {
            let fitting = (last_row - first_panel * width - first_run * steps).div_ceil(width + steps);
            Wave { first_panel, first_run, blocks: fitting.min(panels - first_panel) }
        })
    }

    fn find(&self, wave: &Wave) -> Result<()> {
        self.kernel(&PANEL, wave, &self.rotated, panel_cols(&self.sines)).launch_row(wave.blocks, self.sines.count)
    }

    /// Applies the rotations right of their panels; or undoes them, from their panels on.
    fn sweep(&self, wave: &Wave, matrix: &RawView, adjoint: bool) -> Result<()> {
        let width = panel_cols(matrix);
        let cols = matrix.cols.saturating_sub((wave.first_panel + usize::from(!adjoint)) * width);
        let RotationTuning { column_threads: threads, steps_ahead, .. } = matrix.device().tuning().rotation;
        let (kernel, group_cols) = if self.phases.is_some() {
            (self.kernel(&COMPENSATED_SWEEP, wave, matrix, cols.next_multiple_of(width)), width)
        } else {
            (
                self.kernel(&SWEEP, wave, matrix, cols).constant("THREADS", threads).constant("AHEAD", steps_ahead),
                threads,
            )
        };
        kernel.flag("ADJOINT", adjoint).launch_flat(wave.blocks * cols.div_ceil(group_cols), matrix.count)
    }

    /// A launch in which each block works on up to `cols` columns of `matrix`.
    fn kernel<'a>(&'a self, shader: &'static Shader, wave: &Wave, matrix: &'a RawView, cols: usize) -> Kernel<'a> {
        let (width, steps) = (panel_cols(matrix), self.run_steps());
        let wave_steps = (wave.blocks * steps).min(self.rows() - wave.first_panel * width - wave.first_run * steps);
        let kernel = Kernel::new(shader, matrix.device(), matrix.element)
            .constant("PANEL", width)
            .flag("COMPENSATED", self.phases.is_some())
            .view("matrix", matrix)
            .view("cosines", &self.cosines)
            .view("sines", &self.sines)
            .uint("rows", matrix.rows)
            .uint("cols", matrix.cols)
            .uint("cleared_cols", self.sines.cols)
            .uint("first_panel", wave.first_panel)
            .uint("first_run", wave.first_run)
            .uint("blocks", wave.blocks)
            .uint("run_steps", steps)
            .multiply_adds([if self.phases.is_some() { 12 } else { 4 }, wave_steps, width, cols]);
        match &self.phases {
            Some(phases) => kernel.view("phases", phases),
            None => kernel,
        }
    }

    fn form_q(&self, cols: usize) -> Result<RawView> {
        let device = self.sines.device();
        let q = RawView::new(device, self.sines.element, [self.sines.count, self.rows(), cols], Order::RowMajor)
            .map_err(|error| error.about("Q", "ask for the thin factors"))?;
        device.call(|| {
            q.fill_with_diagonal(0.0, 1.0)?;
            self.waves().rev().try_for_each(|wave| self.sweep(&wave, &q, true))?;
            q.poison(&self.scaling.statuses)
        })?;
        Ok(q)
    }
}
