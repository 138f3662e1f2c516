//! Unblocked bidiagonalization (xGEBD2), with each step's two products and two updates fused into one launch, which reads
//! and writes the trailing matrix once.
//!
//! A second launch is added only where so many workgroups share a step that their products need adding up first.
//! One workgroup takes all the last steps, once the trailing matrix fits its registers.

use super::reduce::Reduction;
use crate::Result;
use crate::kernel::{Shader, shader, shader_constant};
use crate::reduction::{Form, LastSteps, Pass, gather, products_for};

static STEP: Shader = shader!("svd/bidiagonal/unblocked");
static LAST_STEPS: Shader = shader!("svd/bidiagonal/last");

const LONGEST_PART_RUN: usize = shader_constant!("svd/bidiagonal/unblocked", "LONGEST_PART_RUN");

pub(super) fn reduce(reduction: &Reduction) -> Result<()> {
    let matrix = &reduction.matrix;
    let (work, tuning) = (&matrix.with_spare, &matrix.with_spare.device().tuning().svd);
    let (mut previous, mut products) = (products_for(matrix)?, products_for(matrix)?);
    let mut previous_parts = 0;
    let last = LastSteps::new(Form::Bidiagonal, work);
    let steps = matrix.rows().saturating_sub(last.size()).min(matrix.cols());
    for step in 0..steps {
        let bytes = work.count * (matrix.rows() - step) * (matrix.cols() - step) * work.element.bytes();
        let is_small = bytes <= tuning.few_groups_bytes;
        let pass = if is_small { Pass::for_few_groups(matrix, step) } else { Pass::new(matrix, step) };
        let run = if is_small { pass.part_loads.min(LONGEST_PART_RUN) } else { 1 };
        let groups = pass.groups(pass.most_groups).next_multiple_of(run).min(pass.most_groups);
        let gathers = !is_small && groups > 1 && groups * pass.column_bytes > tuning.ungathered_bytes;
        let kernel = reduction.kernel(&STEP, step).constant("PART_LOADS", pass.part_loads);
        pass.launch(kernel.view("previous", &previous).uint("previous_parts", previous_parts), &products, groups)?;
        if gathers {
            gather(&products.col_range(0..groups), &previous, step)?;
            previous_parts = 1;
        } else {
            std::mem::swap(&mut previous, &mut products);
            previous_parts = groups;
        }
    }
    if steps < matrix.cols() {
        last.shaped(reduction.kernel(&LAST_STEPS, steps)).launch([1, 1], work.count)?;
    }
    Ok(())
}
