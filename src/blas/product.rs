//! The matrix product under `gemm`, `gemv` and every blocked factorization.

use super::Triangle;
use super::tiling::{Plan, most_runs, runs_on_tensor_cores};
use crate::Result;
use crate::array::{Order, RawCoefficient, RawView, launch_elementwise};
use crate::kernel::{Kernel, Shader, Span, shader};
use crate::ranges::chunks;

static TILED: Shader = shader!("blas/gemm");
static TENSOR: Shader = shader!("blas/gemm_tensor");
static SMALL: Shader = shader!("blas/gemm_small");
static SUM_RUNS: Shader = shader!("blas/sum_runs");

/// C ← α·A·B + β·C on views of any strides, with α = 1 and β = 0 unless they are set. An operand with one member
/// serves every member of C. C must not overlap the operands.
#[must_use]
#[derive(Clone)]
pub(crate) struct Product {
    left: Operand,
    right: Operand,
    alpha: RawCoefficient,
    beta: RawCoefficient,
    longest_run: usize,
    /// The only triangle of C that is computed, if C is Hermitian.
    triangle: Option<Triangle>,
    /// The row in which the diagonal meets the first column, which is not 0 once C is cut along its columns.
    first_col: usize,
}

/// A factor with the inner dimension along its columns: A, or the transpose of B.
#[derive(Clone)]
struct Operand {
    view: RawView,
    conjugate: bool,
}

impl Operand {
    fn adjoint(self) -> Self {
        Self { view: self.view.transposed(), conjugate: !self.conjugate }
    }

    fn runs_along_depth(&self) -> bool {
        self.view.order() == Order::RowMajor && self.view.device().tuning().blas.coalesces
    }
}

impl Product {
    pub(crate) fn new(a: &RawView, b: &RawView) -> Self {
        let operand = |view| Operand { view, conjugate: false };
        Self {
            left: operand(a.clone()),
            right: operand(b.transposed()),
            alpha: RawCoefficient::ONE,
            beta: RawCoefficient::ZERO,
            longest_run: a.device().tuning().blas.longest_run,
            triangle: None,
            first_col: 0,
        }
    }

    /// Aᴴ in place of A.
    pub(crate) fn adjoint_left(self) -> Self {
        Self { left: self.left.adjoint(), ..self }
    }

    /// Bᴴ in place of B.
    pub(crate) fn adjoint_right(self) -> Self {
        Self { right: self.right.adjoint(), ..self }
    }

    /// Conjugates the entries of A and of B, each if asked, and leaves their shapes.
    pub(crate) fn conjugated(mut self, left: bool, right: bool) -> Self {
        self.left.conjugate ^= left;
        self.right.conjugate ^= right;
        self
    }

    pub(crate) fn alpha(self, alpha: RawCoefficient) -> Self {
        Self { alpha, ..self }
    }

    pub(crate) fn beta(self, beta: RawCoefficient) -> Self {
        Self { beta, ..self }
    }

    /// Sums about this many terms at most in one accumulator, which is slower and more accurate.
    pub(crate) fn in_runs_of(self, terms: usize) -> Self {
        Self { longest_run: self.longest_run.min(terms), ..self }
    }

    /// For a Hermitian result: computes and writes only this triangle, with a real diagonal, in half the time. β must
    /// be real. C need not be square: its diagonal starts at its first entry.
    pub(crate) fn hermitian(self, triangle: Triangle) -> Self {
        Self { triangle: Some(triangle), ..self }
    }

    /// C ← C − A·B.
    pub(crate) fn subtract_from(self, c: &RawView) -> Result<()> {
        self.alpha(RawCoefficient::MINUS_ONE).beta(RawCoefficient::ONE).run(c)
    }

    pub(crate) fn run(mut self, c: &RawView) -> Result<()> {
        let depth = self.left.view.cols;
        debug_assert_eq!([self.left.view.rows, self.right.view.rows, self.right.view.cols], [c.rows, c.cols, depth]);
        if c.is_empty() {
            return Ok(());
        }
        if c.order() == Order::RowMajor {
            std::mem::swap(&mut self.left, &mut self.right);
            self.triangle = self.triangle.map(Triangle::transposed);
        }
        let c = c.column_major_if(c.order());
        let is_small = depth <= self.longest_run && is_small(&c, depth);
        if runs_on_tensor_cores(&c) && !c.element.is_double() {
            // The sums are in double precision, and lose nothing that single precision would show.
            self.longest_run = self.longest_run.max(depth);
        }
        c.device().call(|| if is_small { self.run_small(&c) } else { self.run_in_parts(&c) })
    }

    /// For a caller that adds up the runs of A·B itself: returns them side by side, and no more than `enough` unless
    /// accuracy needs more. `c` is column-major, and takes the product if that is not split.
    pub(crate) fn run_unsummed(self, c: &RawView, enough: usize) -> Result<RawView> {
        let depth = self.left.view.cols;
        if is_small(c, depth) || depth.div_ceil(self.longest_run) > most_runs(c) {
            return self.run(c).map(|()| c.clone());
        }
        let Plan { tile, run } = Plan::fastest(c, depth, self.longest_run, false, runs_on_tensor_cores(c));
        let run = run.max(depth.div_ceil(enough).min(self.longest_run).next_multiple_of(tile.depth));
        let partials = c.workspace(c.rows, c.cols * depth.div_ceil(run))?;
        self.launch_tiles(Plan { tile, run }, c, &partials, [&RawCoefficient::ONE, &RawCoefficient::ZERO])?;
        Ok(partials)
    }

    /// Cuts a product that one launch cannot take: along the depth for accuracy, and along the columns for time.
    fn run_in_parts(&self, c: &RawView) -> Result<()> {
        let depth = self.left.view.cols;
        let on_tensor_cores = runs_on_tensor_cores(c);
        let deepest = depth.min(most_runs(c).saturating_mul(self.longest_run));
        let widest = c.device().items_a_launch(c.element, [c.count, c.rows, deepest]).next_multiple_of(128);
        if deepest == depth && widest >= c.cols {
            return self.run_tiled(c, on_tensor_cores);
        }
        for cols in chunks(0..c.cols, widest) {
            for terms in chunks(0..depth, deepest) {
                let mut part = if terms.start > 0 { self.clone().beta(RawCoefficient::ONE) } else { self.clone() };
                part.left.view = self.left.view.col_range(terms.clone());
                part.right.view = self.right.view.block(cols.clone(), terms);
                part.first_col = cols.start;
                part.run_tiled(&c.col_range(cols.clone()), on_tensor_cores)?;
            }
        }
        Ok(())
    }

    fn run_tiled(&self, c: &RawView, on_tensor_cores: bool) -> Result<()> {
        const SUM_THREADS: usize = 256;
        let plan = Plan::fastest(c, self.left.view.cols, self.longest_run, self.triangle.is_some(), on_tensor_cores);
        let runs = self.left.view.cols.div_ceil(plan.run);
        if runs == 1 {
            return self.launch_tiles(plan, c, c, [&self.alpha, &self.beta]);
        }
        let partials = c.workspace(c.rows, c.cols * runs)?;
        self.launch_tiles(plan, c, &partials, [&RawCoefficient::ONE, &RawCoefficient::ZERO])?;
        let teams = (runs / 4).next_power_of_two().min(32);
        self.updating(&SUM_RUNS, c, [&self.alpha, &self.beta])
            .constant("THREADS", SUM_THREADS)
            .view("partials", &partials)
            .uint("rows", c.rows)
            .uint("cols", c.cols)
            .uint("runs", runs)
            .uint("teams", teams)
            .launch_flat((c.rows * c.cols).div_ceil(SUM_THREADS / teams), c.count)
    }

    /// Writes the runs of the product for `c` side by side into `output`.
    fn launch_tiles(
        &self,
        Plan { tile, run }: Plan,
        c: &RawView,
        output: &RawView,
        weights: [&RawCoefficient; 2],
    ) -> Result<()> {
        self.kernel(if tile.tensor { &TENSOR } else { &TILED }, output, weights)
            .span(Span::Wide)
            .constant("STAGES", tile.stages)
            .constant("TILE_ROWS", tile.rows)
            .constant("TILE_COLS", tile.cols)
            .constant("THREAD_ROWS", tile.thread_rows)
            .constant("THREAD_COLS", tile.thread_cols)
            .constant("DEPTH", tile.depth)
            .flag("LEFT_ALONG_DEPTH", self.left.runs_along_depth())
            .flag("RIGHT_ALONG_DEPTH", self.right.runs_along_depth())
            .uint("rows", c.rows)
            .uint("cols", c.cols)
            .uint("run", run)
            .multiply_adds([c.rows, c.cols, self.left.view.cols])
            .launch_flat(tile.count_in(c) * self.left.view.cols.div_ceil(run), c.count)
    }

    fn run_small(&self, c: &RawView) -> Result<()> {
        let kernel = self.kernel(&SMALL, c, [&self.alpha, &self.beta]);
        launch_elementwise(kernel.multiply_adds([c.rows, c.cols, self.left.view.cols]), c)
    }

    fn kernel<'a>(&'a self, shader: &'static Shader, c: &'a RawView, weights: [&'a RawCoefficient; 2]) -> Kernel<'a> {
        self.updating(shader, c, weights)
            .view("left", &self.left.view)
            .view("right", &self.right.view)
            .uint("depth", self.left.view.cols)
            .uint("conjugate_left", self.left.conjugate.into())
            .uint("conjugate_right", self.right.conjugate.into())
    }

    /// A kernel with the arguments of `blas/update.wgsl`.
    fn updating<'a>(
        &self,
        shader: &'static Shader,
        c: &'a RawView,
        [alpha, beta]: [&'a RawCoefficient; 2],
    ) -> Kernel<'a> {
        let kernel = Kernel::new(shader, c.device(), c.element)
            .flag("HERMITIAN", self.triangle.is_some())
            .view("c", c)
            .coefficient("alpha", alpha)
            .coefficient("beta", beta);
        let Some(triangle) = self.triangle else { return kernel };
        kernel.uint("upper", (triangle == Triangle::Upper).into()).uint("first_col", self.first_col)
    }
}

/// Whether a thread for each entry beats tiles that would be mostly empty.
fn is_small(c: &RawView, depth: usize) -> bool {
    let many = c.count >= 8 * c.device().tuning().blas.processors;
    depth == 0 || (c.rows * c.cols <= 128 && depth <= if many { 256 } else { 8 })
}
