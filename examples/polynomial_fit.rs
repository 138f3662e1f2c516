//! A polynomial fit by least squares.
//!
//! `cargo run --release --example polynomial_fit -- [POINTS]` samples a cubic with noise, fits polynomials of rising
//! degree, and shows that the error stops falling at degree 3.

use givens::{Device, Matrix, Vector};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;

/// From the constant term up.
const CUBIC: [f32; 4] = [1.0, -2.0, 0.5, 3.0];
const NOISE: f32 = 0.05;
const MAX_DEGREE: usize = 5;

fn evaluate(coefficients: &[f32], x: f32) -> f32 {
    coefficients.iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let points: usize = std::env::args().nth(1).map_or(Ok(1_000_000), |points| points.parse())?;
    let mut random = StdRng::seed_from_u64(1);
    // On [-1, 1] the powers of x stay far enough from parallel for single precision.
    let xs: Vec<f32> = (0..points).map(|_| random.random_range(-1.0..1.0)).collect();
    let ys: Vec<f32> =
        xs.iter().map(|&x| evaluate(&CUBIC, x) + NOISE * random.sample::<f32, _>(StandardNormal)).collect();

    let gpu = Device::new()?;
    let powers: Vec<f32> = (0..=MAX_DEGREE as i32).flat_map(|power| xs.iter().map(move |x| x.powi(power))).collect();
    let vandermonde = Matrix::from_column_major(&gpu, points, MAX_DEGREE + 1, &powers)?;
    let samples = Vector::from_slice(&gpu, &ys)?;
    println!("{points} points on {}; made with {CUBIC:?} and noise of {NOISE}", gpu.info());

    for degree in 1..=MAX_DEGREE {
        // A view of the first columns: nothing is uploaded again.
        let fit = vandermonde.block(.., ..=degree)?.lstsq(&samples)?;
        let coefficients = fit.x().read()?;
        let error = fit.residual_norms().read()?[0] / (points as f32).sqrt();
        println!("degree {degree}: error {error:.4}, coefficients {coefficients:.3?}");
        assert_eq!(error < 1.1 * NOISE, degree >= 3, "from degree 3 up, only the noise should be left");
    }
    Ok(())
}
