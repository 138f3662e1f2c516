//! Unblocked bidiagonalization (xGEBD2), with each step's two products and two updates fused into one launch, which reads
//! and writes the trailing matrix once.
//!
//! A second launch is added only where so many workgroups share a step that their products need adding up first.
//! One workgroup takes all the last steps, once the trailing matrix fits its registers.

use super::reduce::Reduction;
use crate::Result;
use crate::kernel::{Shader, shader};
use crate::reduction::{Form, LastSteps, Pass, gather, products_for};

static STEP: Shader = shader!("svd/bidiagonal/unblocked");
static LAST_STEPS: Shader = shader!("svd/bidiagonal/last");

pub(super) fn reduce(reduction: &Reduction) -> Result<()> {
    let matrix = &reduction.matrix;
    let tuning = &matrix.with_spare.device().tuning().svd;
    let (mut previous, mut products) = (products_for(matrix)?, products_for(matrix)?);
    let mut previous_parts = 0;
    let last = LastSteps::new(Form::Bidiagonal, &matrix.with_spare);
    let steps = matrix.rows().saturating_sub(last.size()).min(matrix.cols());
    for step in 0..steps {
        let pass = Pass::new(matrix, step);
        let few_groups = (tuning.ungathered_bytes / pass.column_bytes).clamp(1, pass.most_groups);
        let gathers = few_groups < pass.most_groups && pass.iterations(few_groups) > tuning.ungathered_iterations;
        let groups = pass.groups(if gathers { pass.most_groups } else { few_groups });
        let kernel = reduction.kernel(&STEP, step);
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
        last.shaped(reduction.kernel(&LAST_STEPS, steps)).launch([1, 1], matrix.with_spare.count)?;
    }
    Ok(())
}
