//! Orthogonalises a candle tensor on CUDA, as the Muon optimiser does with a gradient. No entry passes through the host.
//!
//! `cargo run --features candle --bin candle`

use std::error::Error;

use candle_core::cuda_backend::cudarc::driver::DevicePtr;
use candle_core::{DType, Device, Storage, Tensor};
use givens::interop::cuda as interop;
use givens::svd::{PolarOptions, polar_into};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The memory that holds a tensor, and the offset and strides of its entries there.
///
/// # Safety
///
/// The tensor must live on the stream of `gpu`, and until the work on the result has been queued.
unsafe fn entries_of(gpu: &givens::Device, tensor: &Tensor) -> Result<(givens::Vector<f32>, usize, [usize; 2])> {
    let (storage, layout) = tensor.storage_and_layout();
    let Storage::Cuda(storage) = &*storage else { return Err("the tensor is not on a CUDA device".into()) };
    let memory = storage.as_cuda_slice::<f32>()?;
    let (address, _in_use) = memory.device_ptr(memory.stream());
    // SAFETY: candle frees the memory in order on the same stream, and so after our work.
    let memory = unsafe { interop::import(gpu, address, memory.len()) }?;
    Ok((memory, layout.start_offset(), layout.stride().try_into()?))
}

/// The matrix with orthonormal columns or rows that is nearest to `a`, which must be on the stream of `gpu`.
fn orthogonalise(gpu: &givens::Device, a: &Tensor) -> Result<Tensor> {
    let shape: [usize; 2] = a.dims().try_into()?;
    let q = Tensor::zeros(&shape, DType::F32, a.device())?;
    // SAFETY: both tensors outlive the call, and nobody else has `q` yet.
    let ((input, from, strides), (mut output, to, q_strides)) = unsafe { (entries_of(gpu, a)?, entries_of(gpu, &q)?) };
    let (input, mut output) = (input.strided(from, shape, strides)?, output.strided_mut(to, shape, q_strides)?);
    // A matrix that fails becomes NaN, which a training loop notices without waiting here.
    let _statuses = polar_into(&input, &mut output, None, PolarOptions::new())?;
    Ok(q)
}

/// In the Frobenius norm.
fn distance(a: &Tensor, b: &[Vec<f32>]) -> Result<f32> {
    let a = a.to_vec2::<f32>()?;
    Ok(a.iter().flatten().zip(b.iter().flatten()).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt())
}

fn main() -> Result<()> {
    // `new_cuda` would give each thread a stream of its own.
    let device = Device::new_cuda_with_stream(0)?;
    let stream = device.as_cuda_device()?.cuda_stream();
    // SAFETY: `stream` is dropped after `gpu` and its arrays.
    let gpu = unsafe { interop::device(stream.cu_stream().cast()) }?;
    device.set_seed(1)?;

    // The transpose is a view, so its strides reach givens as they are.
    let gradient = Tensor::randn(0f32, 1.0, (24, 100), &device)?.t()?;
    let q = orthogonalise(&gpu, &gradient)?;

    // Q is the polar factor of G if its columns are orthonormal, and P = Qᵀ·G is symmetric and gives G back.
    let p = q.t()?.matmul(&gradient)?;
    let error = distance(&q.t()?.matmul(&q)?, &Tensor::eye(24, DType::F32, &Device::Cpu)?.to_vec2()?)?
        + distance(&p, &p.t()?.to_vec2()?)?
        + distance(&q.matmul(&p)?, &gradient.to_vec2()?)?;
    println!("orthogonalised a 100 x 24 tensor on {}; by candle's products it is off by {error:.1e}", gpu.info());
    if error < 1e-3 { Ok(()) } else { Err("the result is wrong".into()) }
}
