//! Triangular solves: substitution on small triangles, joined by products. No triangle is inverted, so the result is
//! backward stable.

use super::condition::launch_teams;
use super::vector::{clear_where_zero, scale};
use super::{Diagonal, Op, Product, Side, Triangle};
use crate::array::RawView;
use crate::kernel::{Kernel, Shader, shader, shader_constant};
use crate::tuning::LARGEST_SUBSTITUTION;
use crate::{ArrayRef, Axes, Coefficient, MatrixAxes, Result, Scalar};

static SUBSTITUTE: Shader = shader!("blas/substitute");
static MULTIPLY: Shader = shader!("blas/factored/multiply");

const SMALLEST_TEAM: usize = 4;

/// Solves op(A)·X = α·B or X·op(A) = α·B for a triangular A, and overwrites B with X.
///
/// Only `triangle` of A is read. A zero on its diagonal gives infinity or NaN. With α = 0, X is 0 whatever A and B hold.
pub fn trsm<'a, T: Scalar, const AXES: usize>(
    side: Side,
    triangle: Triangle,
    op: Op,
    diagonal: Diagonal,
    alpha: impl Into<Coefficient<'a, T>>,
    a: &ArrayRef<T, AXES>,
    b: &mut ArrayRef<T, AXES>,
) -> Result<()>
where
    Axes<AXES>: MatrixAxes,
{
    let b = side.as_left(&b.raw);
    b.require_same_device("trsm", &[&a.raw])?;
    a.raw.require_input_for("trsm", "A", [b.count, b.rows, b.rows])?;
    let alpha = alpha.into().for_batch("trsm", &b)?;
    let mut a = Triangular { conjugate: op.conjugates(), diagonal, ..Triangular::new(&a.raw, triangle) };
    if side.transposes(op) {
        a = a.transposed();
    }
    b.device().call(|| {
        scale(&alpha, &b)?;
        a.solve(&b)?;
        clear_where_zero(&alpha, &b)
    })
}

/// One triangle of a square view. With one member it serves a whole batch.
#[derive(Clone)]
pub(crate) struct Triangular {
    a: RawView,
    upper: bool,
    conjugate: bool,
    diagonal: Diagonal,
}

impl Triangular {
    pub(crate) fn new(a: &RawView, triangle: Triangle) -> Self {
        Self { a: a.clone(), upper: triangle == Triangle::Upper, conjugate: false, diagonal: Diagonal::Stored }
    }

    /// The triangle below the diagonal, with ones on it.
    pub(crate) fn unit_lower(a: &RawView) -> Self {
        Self { diagonal: Diagonal::Unit, ..Self::new(a, Triangle::Lower) }
    }

    /// op(A).
    pub(crate) fn with(&self, op: Op) -> Self {
        let shaped = if op == Op::None { self.clone() } else { self.transposed() };
        Self { conjugate: self.conjugate != op.conjugates(), ..shaped }
    }

    pub(crate) fn adjoint(self) -> Self {
        Self { conjugate: !self.conjugate, ..self.transposed() }
    }

    fn transposed(&self) -> Self {
        Self { a: self.a.transposed(), upper: !self.upper, ..*self }
    }

    /// B ← A⁻¹·B.
    pub(crate) fn solve(&self, b: &RawView) -> Result<()> {
        let (size, leaf) = (b.rows, b.device().tuning().blas.substitution);
        if size <= leaf {
            return self.substitute(None, b);
        }
        let middle = (size / 2).next_multiple_of(leaf);
        let (first, second) = if self.upper { (middle..size, 0..middle) } else { (0..middle, middle..size) };
        let (known, rest) = (b.row_range(first.clone()), b.row_range(second.clone()));
        Self { a: self.a.block(first.clone(), first.clone()), ..*self }.solve(&known)?;
        Product::new(&self.a.block(second.clone(), first), &known)
            .conjugated(self.conjugate, false)
            .subtract_from(&rest)?;
        Self { a: self.a.block(second.clone(), second), ..*self }.solve(&rest)
    }

    /// Y ← A·X, for a few columns: their number is a constant of the kernel.
    pub(super) fn multiply(&self, x: &RawView, y: &RawView) -> Result<()> {
        let kernel = Kernel::new(&MULTIPLY, x.device(), x.element)
            .constant("COLUMNS", x.cols)
            .view("a", &self.a)
            .view("x", x)
            .view("y", y)
            .uint("upper", self.upper.into())
            .uint("conjugate", self.conjugate.into())
            .uint("unit", (self.diagonal == Diagonal::Unit).into());
        launch_teams(kernel, [x.count, x.rows, x.rows])
    }

    /// Writes the inverse of this triangle with 1 / `reciprocals` on its diagonal. They may be 0.
    /// The size is at most [`LARGEST_SUBSTITUTION`].
    pub(crate) fn invert_with(&self, reciprocals: &RawView, inverse: &RawView) -> Result<()> {
        self.substitute(Some(reciprocals), inverse)
    }

    fn substitute(&self, reciprocals: Option<&RawView>, b: &RawView) -> Result<()> {
        if b.is_empty() {
            return Ok(());
        }
        let teams = Substitution::new([b.count, b.rows, b.cols], b);
        let diagonal = match self.diagonal {
            _ if reciprocals.is_some() => shader_constant!("blas/substitute", "DIAGONAL_RECIPROCALS"),
            Diagonal::Stored => shader_constant!("blas/substitute", "DIAGONAL_STORED"),
            Diagonal::Unit => shader_constant!("blas/substitute", "DIAGONAL_UNIT"),
        };
        let members_a_group = teams.cols_a_group() / b.cols.next_multiple_of(teams.columns);
        let kernel = teams
            .kernel(&SUBSTITUTE, b)
            .constant("DIAGONAL", diagonal)
            .view("a", &self.a)
            .view("b", b)
            .optional_view("reciprocals", reciprocals)
            .multiply_adds([b.rows, b.rows, b.cols])
            .uint("cols", b.cols)
            .uint("members_a_group", members_a_group)
            .uint("upper", self.upper.into())
            .uint("conjugate", self.conjugate.into());
        match members_a_group {
            0 => kernel.launch_flat(b.cols.div_ceil(teams.cols_a_group()), b.count),
            members => kernel.launch_packed(members, b.count),
        }
    }
}

/// How `shaders/blas/substitution.wgsl` deals right-hand sides out to teams of threads.
pub(crate) struct Substitution {
    size: usize,
    team: usize,
    /// The right-hand sides of one team.
    columns: usize,
}

impl Substitution {
    /// For right-hand sides of this shape, with the type and device of `like`.
    pub(crate) fn new([count, size, cols]: [usize; 3], like: &RawView) -> Self {
        let team = size.next_power_of_two().max(SMALLEST_TEAM);
        // Few columns are done soonest one to a team; many, with fewer reads of the triangle.
        let is_busy = (count * cols).saturating_mul(team) > like.device().tuning().direct.substitution_threads;
        let most = 32 / like.element.bytes();
        Self { size, team, columns: if is_busy && 2 * cols > most { most } else { 1 } }
    }

    pub(crate) fn cols_a_group(&self) -> usize {
        LARGEST_SUBSTITUTION / self.team * self.columns
    }

    pub(crate) fn kernel<'a>(&self, shader: &'static Shader, like: &'a RawView) -> Kernel<'a> {
        let is_roomy = like.device().capabilities().lanes >= 16 && like.element.bytes() <= 8;
        Kernel::new(shader, like.device(), like.element)
            .constant("THREADS", LARGEST_SUBSTITUTION)
            .constant("COLUMNS", self.columns)
            .constant("AHEAD", self.team.min(if is_roomy { 16 } else { 8 }))
            .uint("size", self.size)
            .uint("team", self.team)
    }
}
