//! The four scalars, as types and as values.

use givens::{Complex, Scalar};

pub type Wide = Complex<f64>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Dtype {
    F32,
    F64,
    /// Pairs of f32.
    C32,
    /// Pairs of f64.
    C64,
}

impl Dtype {
    pub fn name(self) -> &'static str {
        ["f32", "f64", "c32", "c64"][self as usize]
    }

    pub fn bytes(self) -> usize {
        [4, 8, 8, 16][self as usize]
    }

    pub fn real(self) -> Self {
        [Self::F32, Self::F64][self as usize % 2]
    }

    pub fn is_complex(self) -> bool {
        self != self.real()
    }

    pub fn epsilon(self) -> f64 {
        if self.real() == Self::F32 { f32::EPSILON.into() } else { f64::EPSILON }
    }
}

pub trait Number: Scalar + crate::cpu::Field {
    const DTYPE: Dtype;

    fn wide(self) -> Wide;

    /// A real type drops the imaginary part.
    fn rounded(value: Wide) -> Self;

    fn of(value: f64) -> Self {
        Self::rounded(value.into())
    }
}

macro_rules! implement_numbers {
    ($real:ty, $real_dtype:ident, $complex_dtype:ident) => {
        impl Number for $real {
            const DTYPE: Dtype = Dtype::$real_dtype;

            fn wide(self) -> Wide {
                f64::from(self).into()
            }

            fn rounded(value: Wide) -> Self {
                value.re as $real
            }
        }

        impl Number for Complex<$real> {
            const DTYPE: Dtype = Dtype::$complex_dtype;

            fn wide(self) -> Wide {
                Complex::new(self.re.into(), self.im.into())
            }

            fn rounded(value: Wide) -> Self {
                Complex::new(value.re as $real, value.im as $real)
            }
        }
    };
}

implement_numbers!(f32, F32, C32);
implement_numbers!(f64, F64, C64);
