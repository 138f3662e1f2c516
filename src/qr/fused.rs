//! Householder QR of small matrices, one reflector at a time with all their entries in registers.
//!
//! Factoring a batch is one launch, and so is applying or forming its Q.

use super::Factors;
use crate::array::{RawView, Scaling};
use crate::kernel::{Kernel, Shader, bucket, shader};
use crate::{Error, Result};

static FACTOR: Shader = shader!("qr/fused");
static APPLY: Shader = shader!("qr/fused_apply");

/// Whether [`factor`] takes matrices of this shape. If so, [`apply`] and [`form`] take their reflectors.
pub(crate) fn fits(a: &RawView) -> bool {
    !a.is_empty() && Layout::for_factoring(a).is_some()
}

/// Writes LAPACK's packed form of `a`, scaled down as the result says, or of zeros if it is not finite.
/// `packed` may be `a`.
pub(crate) fn factor(a: &RawView, packed: &RawView, tau: &RawView) -> Result<Scaling> {
    let layout = Layout::for_factoring(a).ok_or_else(|| too_large(&FACTOR, a))?;
    let (scaling, words) = Scaling::unwritten(a)?;
    factoring(layout, a, packed, &words)
        .flag("REDUCES", false)
        .view("tau", tau)
        .launch_packed(layout.members_a_workgroup(), a.count)?;
    Ok(scaling)
}

/// What QR leaves of the least-squares problems of a batch.
pub(crate) struct Reduced {
    /// Those of R, whose Q needs no reflectors.
    pub(crate) factors: Factors,
    /// Qᴴ·b, scaled down.
    pub(crate) side: RawView,
    /// Its statuses are those of A and b together.
    pub(crate) side_scaling: Scaling,
}

/// Reads A and b once, and stores no reflector. `None` unless each A is not wide, and fits the registers with its one b.
pub(crate) fn reduce(a: &RawView, b: &RawView) -> Result<Option<Reduced>> {
    let most_bytes = 4 * a.device().tuning().fused_qr.most_words;
    let has_room = |layout: &Layout| layout.rows * (layout.cols + 1) * a.element.bytes() <= most_bytes;
    let suits = !a.is_empty() && a.rows >= a.cols && [b.count, b.cols] == [a.count, 1];
    let Some(layout) = suits.then(|| Layout::for_factoring(a)).flatten().filter(has_room) else { return Ok(None) };
    // The kernel may store whole packs.
    let padded = a.workspace(a.cols.next_multiple_of(a.element.per_pack()).min(a.rows), a.cols)?;
    let ((scaling, words), (side_scaling, side_words)) = (Scaling::unwritten(a)?, Scaling::unwritten(b)?);
    let side = b.workspace(b.rows, 1)?;
    factoring(layout, a, &padded, &words)
        .flag("REDUCES", true)
        .view("b", b)
        .view("side", &side)
        .view("side_words", &side_words)
        .launch_packed(layout.members_a_workgroup(), a.count)?;
    let factors = Factors { packed: padded.row_range(0..a.cols), tau: a.workspace(0, 1)?, scaling };
    Ok(Some(Reduced { factors, side, side_scaling }))
}

fn factoring<'a>(layout: Layout, a: &'a RawView, packed: &'a RawView, words: &'a RawView) -> Kernel<'a> {
    let per_pack = a.element.per_pack();
    let is_whole_packs = a.rows.is_multiple_of(per_pack) && layout.rows.is_multiple_of(per_pack);
    let run = if is_whole_packs && has_packed_columns(packed) { per_pack } else { 1 };
    layout
        .kernel(&FACTOR, a)
        .constant("RUN", run)
        .flag("LOADS_PACKS", run > 1 && has_packed_columns(a))
        .flag("SHARES", layout.groups * layout.split > a.device().capabilities().lanes)
        .constant("GROUPS", layout.groups)
        .view("a", a)
        .view("packed", packed)
        .view("words", words)
        .multiply_adds([a.rows, a.cols, a.rows.min(a.cols)])
}

/// Whether each column is contiguous and starts at a whole pack.
fn has_packed_columns(view: &RawView) -> bool {
    let aligned = |elements: usize| elements.is_multiple_of(view.element.per_pack());
    view.row_stride == 1
        && aligned(view.offset)
        && (view.cols <= 1 || aligned(view.col_stride))
        && (view.count <= 1 || aligned(view.batch_stride))
}

/// c ← Q·c or Qᴴ·c, for any number of columns. Q is the product of one reflector for each row of `tau`.
pub(crate) fn apply(packed: &RawView, tau: &RawView, c: &RawView, adjoint: bool) -> Result<()> {
    reflect(packed, tau, c, adjoint, false)
}

/// Writes the first columns of Q.
pub(crate) fn form(packed: &RawView, tau: &RawView, q: &RawView) -> Result<()> {
    reflect(packed, tau, q, false, true)
}

fn reflect(packed: &RawView, tau: &RawView, c: &RawView, adjoint: bool, from_identity: bool) -> Result<()> {
    if c.is_empty() {
        return Ok(());
    }
    let layout = Layout::candidates(c).next().ok_or_else(|| too_large(&APPLY, c))?;
    let (groups, threads) = (c.cols.div_ceil(layout.cols), layout.threads.min(256));
    let layout = Layout { groups, threads, ..layout };
    let kernel = layout
        .kernel(&APPLY, c)
        .flag("ADJOINT", adjoint)
        .view("packed", packed)
        .view("tau", tau)
        .view("c", c)
        .uint("reflectors", tau.rows)
        .uint("groups", groups)
        .uint("members_a_workgroup", layout.members_a_workgroup())
        .uint("from_identity", from_identity.into())
        .multiply_adds([2, c.rows, c.cols, tau.rows]);
    match layout.members_a_workgroup() {
        0 => kernel.launch_flat((groups * layout.split).div_ceil(threads), c.count),
        members => kernel.launch_packed(members, c.count),
    }
}

fn too_large(shader: &Shader, matrices: &RawView) -> Error {
    Error::kernel(shader.name, format!("the registers do not hold {matrices}"))
}

/// How matrices are dealt out to threads. The names are those of the kernels' constants.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) threads: usize,
    /// The sets of threads that have different columns of one member.
    pub(super) groups: usize,
    /// The threads that share a column.
    pub(super) split: usize,
    /// The shape of one thread's share.
    pub(super) rows: usize,
    pub(super) cols: usize,
}

impl Layout {
    /// Those that a thread has the registers for, from the best.
    fn candidates(a: &RawView) -> impl Iterator<Item = Self> {
        let (tuning, lanes) = (&a.device().tuning().fused_qr, a.device().capabilities().lanes);
        let fewest_groups = a.cols.div_ceil(tuning.most_cols).next_power_of_two();
        let best_split = a.rows.div_ceil((tuning.slenderness * a.rows).isqrt().max(1)).next_power_of_two().min(lanes);
        let doublings = |first: usize, last| (first.ilog2()..=usize::ilog2(last)).map(|power| 1usize << power);
        let layouts = doublings(fewest_groups, a.cols.next_power_of_two()).flat_map(move |groups| {
            doublings(best_split, lanes).map(move |split| Self {
                threads: (groups * split).max(tuning.group_threads).max(lanes),
                groups,
                split,
                rows: bucket(a.rows.div_ceil(split)),
                cols: a.cols.div_ceil(groups),
            })
        });
        layouts.filter(|layout| layout.rows * layout.cols * a.element.bytes() <= 4 * tuning.most_words)
    }

    pub(super) fn for_factoring(a: &RawView) -> Option<Self> {
        let capabilities = a.device().capabilities();
        let most_threads = capabilities.max_threads.min(a.device().tuning().fused_qr.team_threads);
        Self::candidates(a).find(|layout| {
            let vector_bytes = layout.split * (layout.rows * a.element.bytes()).next_multiple_of(16);
            let team_bytes = if layout.groups > 1 { 2 * (vector_bytes + a.element.bytes()) } else { 0 } + 4;
            let bytes = layout.members_a_workgroup() * team_bytes + 32;
            layout.threads <= most_threads && bytes <= capabilities.workgroup_bytes
        })
    }

    pub(super) fn members_a_workgroup(&self) -> usize {
        self.threads / (self.groups * self.split)
    }

    pub(super) fn kernel<'a>(&self, shader: &'static Shader, matrices: &'a RawView) -> Kernel<'a> {
        Kernel::new(shader, matrices.device(), matrices.element)
            .constant("THREADS", self.threads)
            .constant("SPLIT", self.split)
            .constant("ROWS", self.rows)
            .constant("COLS", self.cols)
            .uint("rows", matrices.rows)
            .uint("cols", matrices.cols)
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::array::StridedCopy;
    use crate::testing::inputs::{hard, normal};
    use crate::testing::ratios::{assert_close, assert_orthonormal, scale_of};
    use crate::testing::{Guarded, HostMatrix, for_each_scalar};
    use crate::{Device, Order, Scalar, Status};

    pub(crate) fn exercise<T: Scalar>(gpu: &Device) -> Result<()> {
        for shape in [[99, 3, 3], [99, 32, 8], [99, 128, 128]] {
            let a = RawView::new(gpu, T::ELEMENT, shape, Order::ColumnMajor)?;
            if fits(&a) {
                let tau = a.workspace(a.cols, 1)?;
                factor(&a, &a, &tau)?;
                apply(&a, &tau, &a.workspace(a.rows, 2)?, true)?;
                reduce(&a, &a.workspace(a.rows, 1)?)?;
            }
        }
        Ok(())
    }

    fn hard_batches_factor<T: Scalar>(gpu: &Device) {
        for (m, n) in [(2, 2), (5, 9), (11, 6)] {
            let (names, mut members): (Vec<_>, Vec<_>) = hard::<T>(1, m, n).into_iter().unzip();
            members.push(HostMatrix::from_fn(m, n, |i, j| if i + j == 1 { f64::NAN } else { 1.0 }));
            let packed = Guarded::<T>::new(gpu, 1, &members);
            let a = packed.view::<3>().raw.clone();
            let (tau, q, r) =
                (a.workspace(m.min(n), 1).unwrap(), a.workspace(m, m).unwrap(), a.workspace(m, n).unwrap());
            let scaling = factor(&a, &a, &tau).unwrap();
            StridedCopy::new(&a, &r).upper().scaled_up(&scaling).run().unwrap();
            form(&a, &tau, &q).unwrap();
            // More columns than one workgroup takes.
            let wide = normal::<T>(2, m, 600);
            let c = Guarded::<T>::new(gpu, 2, &vec![wide.clone(); members.len()]);
            apply(&a, &tau, &c.view::<3>().raw, true).unwrap();

            let (q, r, c) = (HostMatrix::read_raw::<T>(&q), HostMatrix::read_raw::<T>(&r), c.finish());
            let statuses = scaling.statuses.read().unwrap();
            for (index, name) in names.iter().enumerate() {
                let (q, r, scale) = (&q[index], &r[index], scale_of(&members[index]));
                assert!(statuses[index] == Status::Ok && (0..m.min(n)).all(|j| r[(j, j)].im == 0.0), "{name}");
                assert_orthonormal::<T>(name, q);
                assert_close::<T>(name, &q.times(&r.map(|x| x / scale)), &members[index].map(|x| x / scale));
                assert_close::<T>(name, &c[index], &q.adjoint().times(&wide));
            }
            assert_eq!((statuses[names.len()], packed.finish()[names.len()].norm1()), (Status::NotFinite, 0.0));
        }
    }

    /// Contiguous columns of whole packs are moved as such, and large teams exchange through workgroup memory.
    fn contiguous_batches_factor<T: Scalar>(gpu: &Device) {
        for (m, n) in [(4, 2), (16, 15)] {
            let members: Vec<_> = (0..3).map(|seed| normal::<T>(seed, m, n)).collect();
            let qr = HostMatrix::to_batch::<T>(&members, gpu).qr().unwrap();
            let (q, r) = (HostMatrix::read_all(&qr.q().unwrap()), HostMatrix::read_all(&qr.r().unwrap()));
            for ((a, q), r) in members.iter().zip(&q).zip(&r) {
                assert_orthonormal::<T>("Q", q);
                assert_close::<T>("Q·R", &q.times(r), a);
            }
        }
    }

    for_each_scalar!(hard_batches_factor, contiguous_batches_factor);
}
