//! The grid of the kernels that take each element once.

use super::RawView;
use crate::Result;
use crate::kernel::Kernel;

const THREADS: usize = 256;
const ELEMENTS_A_THREAD: usize = 8;

/// Launches a kernel that is built on `array/elementwise.wgsl` over the elements of `view`.
pub(crate) fn launch_elementwise(kernel: Kernel<'_>, view: &RawView) -> Result<()> {
    if view.is_empty() {
        return Ok(());
    }
    let (size, per_group) = (view.rows * view.cols, THREADS * ELEMENTS_A_THREAD);
    let members_a_group = if view.count > 1 { per_group / size } else { 0 };
    let kernel = kernel
        .constant("THREADS", THREADS)
        .constant("ELEMENTS", ELEMENTS_A_THREAD)
        .uint("rows", view.rows)
        .uint("cols", view.cols)
        .uint("members_a_group", members_a_group);
    match members_a_group {
        0 => kernel.launch_flat(size.div_ceil(per_group), view.count),
        _ => kernel.launch_packed(members_a_group, view.count),
    }
}
