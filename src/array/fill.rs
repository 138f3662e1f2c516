//! Setting every element of a view.

use num_complex::Complex;

use super::RawView;
use super::transfer::launch_elementwise;
use crate::Result;
use crate::kernel::{Kernel, Shader, shader};

static FILL: Shader = shader!("array/fill", "array/elementwise");

impl RawView {
    /// A u32 view can be filled only with 0.
    pub(crate) fn fill(&self, value: impl Into<Complex<f64>> + Copy) -> Result<()> {
        self.fill_with_diagonal(value, value)
    }

    pub(crate) fn fill_with_diagonal(
        &self,
        elsewhere: impl Into<Complex<f64>>,
        diagonal: impl Into<Complex<f64>>,
    ) -> Result<()> {
        let destination = self.column_major_if(self.order());
        let kernel = Kernel::new(&FILL, self.device(), self.element)
            .view("destination", &destination)
            .number("elsewhere", elsewhere)
            .number("diagonal", diagonal);
        launch_elementwise(kernel, &destination)
    }
}
