//! Seeded input, made on all cores. The values do not depend on the number of cores.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;

use crate::number::{Dtype, Number};

const RUN: usize = 1 << 16;

/// The generator of one independent part of an input.
pub fn generator(seed: u64, part: usize) -> SmallRng {
    SmallRng::seed_from_u64(seed << 40 | part as u64)
}

/// Standard normal values; complex ones have standard normal parts.
pub fn normal<T: Number>(len: usize, seed: u64) -> Vec<T> {
    let mut values = bytemuck::zeroed_vec(len);
    fill_normal(bytemuck::cast_slice_mut(&mut values), T::DTYPE.real(), seed);
    values
}

fn fill_normal(bytes: &mut [u8], real: Dtype, seed: u64) {
    bytes.par_chunks_mut(RUN).enumerate().for_each(|(part, run)| {
        let mut rng = generator(seed, part);
        let draws = std::iter::repeat_with(|| normal_pair(&mut rng)).flatten();
        match real {
            Dtype::F32 => bytemuck::cast_slice_mut(run).iter_mut().zip(draws).for_each(|(x, draw)| *x = draw as f32),
            _ => bytemuck::cast_slice_mut(run).iter_mut().zip(draws).for_each(|(x, draw): (&mut f64, _)| *x = draw),
        }
    });
}

/// Marsaglia's polar method.
fn normal_pair(rng: &mut SmallRng) -> [f64; 2] {
    loop {
        let [u, v] = [(); 2].map(|()| 2.0 * rng.random::<f64>() - 1.0);
        let square = u * u + v * v;
        if square > 0.0 && square < 1.0 {
            let scale = (-2.0 * square.ln() / square).sqrt();
            return [u * scale, v * scale];
        }
    }
}
