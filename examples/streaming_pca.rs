//! Principal components of more rows than the device holds, through the streaming QR.
//!
//! `cargo run --release --example streaming_pca -- [ROWS]` makes up readings of 16 sensors that are driven by three
//! hidden sources, and finds the sources again.
//!
//! With a first column of ones, the trailing block of R is the R of the centred data, so one pass is enough. The SVD of
//! that small block has the data's singular values and right vectors, without the loss of digits of a covariance matrix.

use givens::qr::Accumulator;
use givens::svd::{SvdOptions, Vectors};
use givens::{Device, Matrix};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;

const SENSORS: usize = 16;
const SOURCE_DEVIATIONS: [f32; 3] = [5.0, 2.0, 1.0];
const NOISE: f32 = 0.1;
const OFFSET: f32 = 20.0;
const BLOCK_ROWS: usize = 1 << 16;

/// How much a source moves a sensor. The three patterns are orthonormal.
fn pattern(source: usize, sensor: usize) -> f32 {
    if sensor >> source & 1 == 0 { 0.25 } else { -0.25 }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rows: usize = std::env::args().nth(1).map_or(Ok(5_000_000), |rows| rows.parse())?;
    let gpu = Device::new()?;
    let mut random = StdRng::seed_from_u64(1);
    let mut normal = move || random.sample::<f32, _>(StandardNormal);

    let mut accumulator = Accumulator::<f32>::new(&gpu, 1 + SENSORS, 0)?;
    let mut block = Vec::new();
    for first in (0..rows).step_by(BLOCK_ROWS) {
        let count = BLOCK_ROWS.min(rows - first);
        block.clear();
        for _ in 0..count {
            let sources = SOURCE_DEVIATIONS.map(|deviation| deviation * normal());
            let signal = |sensor| (0..3).map(|source| sources[source] * pattern(source, sensor)).sum::<f32>();
            block.push(1.0);
            block.extend((0..SENSORS).map(|sensor| OFFSET + signal(sensor) + NOISE * normal()));
        }
        accumulator.push(&Matrix::from_row_major(&gpu, count, 1 + SENSORS, &block)?)?;
    }

    let svd = accumulator.r()?.block(1.., 1..)?.svd_with(SvdOptions::new().u(Vectors::None))?;
    let deviations: Vec<f32> = svd.s().read()?.iter().map(|value| value / (rows as f32 - 1.0).sqrt()).collect();
    let components = svd.vt().expect("V was asked for").read_row_major()?;
    println!("{rows} rows on {}, in {} MiB of its memory", gpu.info(), gpu.memory().peak_bytes() >> 20);

    for (source, component) in components.chunks(SENSORS).take(3).enumerate() {
        let agreement =
            component.iter().enumerate().map(|(sensor, weight)| weight * pattern(source, sensor)).sum::<f32>().abs();
        let (found, truth) = (deviations[source], SOURCE_DEVIATIONS[source]);
        println!("component {source}: deviation {found:.3} (made with {truth}), cosine {agreement:.5} to its source");
        assert!((found / truth - 1.0).abs() < 0.05 && agreement > 0.99, "too few rows to find this source");
    }
    println!("the rest: deviation at most {:.3} (noise of {NOISE})", deviations[3]);
    Ok(())
}
