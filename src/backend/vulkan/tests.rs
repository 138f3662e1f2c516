//! A software adapter is not given this backend unasked, so these tests ask.

use super::open::open_if_able;
use crate::{Device, Matrix, Vector};

fn direct_device() -> Option<Device> {
    let (adapter, info) = pollster::block_on(crate::backend::wgpu::adapters()).remove(0);
    let backend = pollster::block_on(open_if_able(&adapter, &info)).unwrap();
    assert!(backend.is_some() || !info.name.starts_with("llvmpipe"), "lavapipe has all that it needs");
    backend.map(|backend| Device::from_backend(Box::new(backend)).unwrap())
}

#[test]
fn forks_overlap_soundly() {
    direct_device().inspect(crate::device::branches_keep_their_order_and_their_workspaces::<f32>);
}

#[test]
fn launches_and_copies_keep_their_order_and_their_memory() {
    let Some(gpu) = direct_device() else { return };
    let mut sum = Vector::<f32>::zeros(&gpu, 1000).unwrap();
    for step in 1..=300 {
        // Its memory is freed while the launch may still run.
        let term = Vector::from_slice(&gpu, &[step as f32; 1000]).unwrap();
        crate::blas::axpy(1.0, &term, &mut sum).unwrap();
        drop(term);
        if step % 100 == 0 {
            gpu.release_pooled_memory().unwrap();
            assert_eq!(sum.read().unwrap(), [(step * (step + 1) / 2) as f32; 1000]);
        }
    }
}

/// With room for few immediates, some kernels of a factorization go through wgpu.
#[test]
fn a_factorization_may_mix_both_ways() {
    let Some(gpu) = direct_device() else { return };
    let entries: Vec<f32> = (0..150 * 150).map(|index| ((index * index) % 1009) as f32 - 504.0).collect();
    let a = Matrix::from_row_major(&gpu, 150, 150, &entries).unwrap();
    let qr = a.qr().unwrap();
    let product = qr.q().unwrap().matmul(&qr.r().unwrap()).unwrap().read_row_major().unwrap();
    assert!(product.iter().zip(&entries).all(|(got, want)| (got - want).abs() < 0.01));
}

/// Its updates are dealt out in ranges of workgroups, beside the panels of the next block.
#[test]
fn a_factorization_that_looks_ahead_solves() {
    let Some(gpu) = direct_device() else { return };
    let order = 600;
    let entry = |index: usize| ((index * index) % 1009) as f32 / 504.0 - 1.0;
    // The large entries lie on the other diagonal, so that every step interchanges rows.
    let large = |index: usize| if index / order + index % order == order - 1 { 100.0 } else { 0.0 };
    let entries: Vec<f32> = (0..order * order).map(|index| entry(index) + large(index)).collect();
    let sums: Vec<f32> = entries.chunks(order).map(|row| row.iter().sum()).collect();
    let a = Matrix::from_row_major(&gpu, order, order, &entries).unwrap();
    let x = a.solve(&Vector::from_slice(&gpu, &sums).unwrap()).unwrap().read().unwrap();
    assert!(x.iter().all(|x| (x - 1.0).abs() < 1e-3), "{x:?}");
}
