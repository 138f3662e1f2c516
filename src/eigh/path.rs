//! The choice of an algorithm by size.

use super::{Outputs, small, tridiagonal};
use crate::Result;
use crate::array::{RawView, Scaling, Statuses};
use crate::blas::Triangle;
use crate::hermitian::Hermitian;
use crate::svd::jacobi::Layout;

/// Finds the pairs of any batch, and leaves it as it is. Without a `triangle`, it is checked to be Hermitian.
pub(crate) fn decompose(a: &RawView, triangle: Option<Triangle>, outputs: &Outputs) -> Result<Statuses> {
    let (input, tuning) = (Hermitian::new("eigh", "A", a, triangle)?, &a.device().tuning().eigh);
    if a.is_empty() {
        return Ok(Scaling::measure_final(a)?.statuses);
    }
    if outputs.w.is_empty() {
        return Ok(input.measure()?.statuses);
    }
    if a.rows <= tuning.largest_tiny_order.max(1) {
        return small::one_to_a_thread(&input, outputs);
    }
    // The Rayleigh quotients take registers that the SVD's layouts do not allow for.
    let has_room = |layout: &Layout| 4 * layout.words <= 3 * a.device().tuning().jacobi.most_words;
    match Layout::new(a, a.rows, a.rows, 0).filter(|layout| a.rows <= tuning.largest_fused_order && has_room(layout)) {
        Some(layout) => small::fused(&input, layout, outputs),
        None => tridiagonal::decompose(&input, outputs),
    }
}
