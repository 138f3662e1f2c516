//! The four number types, as Rust types for the public API and as values for the code under it.

use std::fmt::Debug;

use num_complex::Complex;

/// `f32`, `f64`, or a [`Complex`] of either. No other type can implement it.
///
/// Each is plain data in the sense of bytemuck 1, so generic code can cast slices of it.
#[expect(private_bounds, reason = "it seals the trait, and keeps generic code from reaching the crate's own items")]
pub trait Scalar: Sealed + bytemuck::Pod + Debug + Default + PartialEq + Send + Sync {
    /// The type of this scalar's magnitude, and of its real and imaginary parts.
    type Real: RealScalar;
}

/// `f32` or `f64`.
pub trait RealScalar: Scalar<Real = Self> + PartialOrd + Into<f64> {}

/// What a device array holds. Algorithms take this as a value, so that they are compiled once and not four times.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Element {
    F32,
    F64,
    C32,
    C64,
    /// Indices, flags and statuses.
    U32,
}

/// ```compile_fail,E0624
/// fn widened<T: givens::Scalar>(value: T) -> givens::Complex<f64> { value.widen() }
/// ```
pub(crate) trait Sealed {
    const ELEMENT: Element;

    fn widen(self) -> Complex<f64>;

    /// Rounds to this type; a real type drops the imaginary part.
    fn narrow(value: Complex<f64>) -> Self;
}

impl Element {
    pub(crate) const fn bytes(self) -> usize {
        match self {
            Self::F32 | Self::U32 => 4,
            Self::F64 | Self::C32 => 8,
            Self::C64 => 16,
        }
    }

    pub(crate) const fn is_complex(self) -> bool {
        matches!(self, Self::C32 | Self::C64)
    }

    pub(crate) const fn is_double(self) -> bool {
        matches!(self, Self::F64 | Self::C64)
    }

    pub(crate) const fn real(self) -> Self {
        match self {
            Self::C32 => Self::F32,
            Self::C64 => Self::F64,
            real => real,
        }
    }

    /// The distance from 1 to the next larger number.
    pub(crate) const fn epsilon(self) -> f64 {
        if self.is_double() { f64::EPSILON } else { f32::EPSILON as f64 }
    }

    /// How many elements one 16-byte load moves.
    pub(crate) const fn per_pack(self) -> usize {
        16 / self.bytes()
    }
}

macro_rules! implement_scalars {
    ($real:ty, $real_element:ident, $complex_element:ident) => {
        impl RealScalar for $real {}

        impl Scalar for $real {
            type Real = $real;
        }

        impl Sealed for $real {
            const ELEMENT: Element = Element::$real_element;

            fn widen(self) -> Complex<f64> {
                Complex::new(self.into(), 0.0)
            }

            fn narrow(value: Complex<f64>) -> Self {
                value.re as $real
            }
        }

        impl Scalar for Complex<$real> {
            type Real = $real;
        }

        impl Sealed for Complex<$real> {
            const ELEMENT: Element = Element::$complex_element;

            fn widen(self) -> Complex<f64> {
                Complex::new(self.re.into(), self.im.into())
            }

            fn narrow(value: Complex<f64>) -> Self {
                Complex::new(value.re as $real, value.im as $real)
            }
        }
    };
}

implement_scalars!(f32, F32, C32);
implement_scalars!(f64, F64, C64);
