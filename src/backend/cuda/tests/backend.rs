//! Memory, transfers and graphs, on an NVIDIA GPU.

use approx::abs_diff_eq;
use rayon::prelude::*;

use super::constructs::kernel;
use super::nvidia_backend;
use crate::backend::{Backend, Binding, Launch};
use crate::{BackendKind, Device, Error, RealScalar, Vector};

#[test]
fn asking_for_cuda_gives_it_or_says_what_is_missing() {
    match (Device::builder().backend(BackendKind::Cuda).build(), super::super::devices()) {
        (Ok(device), Ok(_)) => assert_eq!(device.info().backend(), BackendKind::Cuda),
        (Err(error), Err(_)) => assert!(error.to_string().contains("NVIDIA"), "{error}"),
        (device, devices) => panic!("{device:?} disagrees with {devices:?}"),
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn transfers_of_every_size_arrive_whole() {
    let cuda = nvidia_backend();
    for words in [0, 1, 16_384, 16_385, 524_289, 13_000_001] {
        let data: Vec<u32> = (0..words).map(|i: u32| i.wrapping_mul(2_654_435_761) ^ words).collect();
        let memory = cuda.allocate(4 * u64::from(words) + 256).unwrap();
        cuda.write(&memory, 12, bytemuck::cast_slice(&data)).unwrap();
        let pending = cuda.start_read(&memory, 12, 4 * u64::from(words)).unwrap();
        let [mut read, mut read_later] = [(); 2].map(|()| vec![0_u32; data.len()]);
        cuda.read(&memory, 12, bytemuck::cast_slice_mut(&mut read)).unwrap();
        cuda.write(&memory, 12, &[0; 4]).unwrap();
        pending.finish(bytemuck::cast_slice_mut(&mut read_later)).unwrap();
        assert!(read == data && read_later == data, "{words} words");
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn running_out_of_memory_leaves_the_device_usable() {
    let cuda = nvidia_backend();
    let bytes = 2 * cuda.info.max_batch_bytes();
    assert_eq!(cuda.allocate(bytes).err(), Some(Error::out_of_memory(bytes)));
    cuda.write(&cuda.allocate(256).unwrap(), 0, &[1; 4]).unwrap();
    cuda.start_wait().unwrap().finish(&mut []).unwrap();
}

/// Each launch reads, through a read-only binding, what other workgroups wrote in the launch before.
#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_chain_gives_the_same_words_launched_and_replayed() {
    const GROUPS: usize = 200;
    const WORDS: usize = 64 * GROUPS;
    let cuda = nvidia_backend();
    let check = "fn check(ids: Ids, a: u32, b: u32) {
        let i = ids.group.x * THREADS + ids.thread;
        output[i] = 3u * input[(i + 4099u) % (ids.groups.x * THREADS)] + params.zero;
    }";
    let pipeline = cuda.compile(&kernel("chain", check)).unwrap();
    let bytes = 8 * WORDS as u64;
    let buffers = [(); 2].map(|()| Binding { memory: cuda.allocate(bytes).unwrap(), offset: 0, bytes });
    let mut expected: Vec<u32> = (0..WORDS as u32).collect();
    cuda.write(&buffers[0].memory, 0, bytemuck::cast_slice(&expected)).unwrap();
    for first_addend in [0, 0, 0, 1, 0, 1, 1] {
        let addends = first_addend..first_addend + 100_u32;
        let launch = |(step, addend): (usize, u32)| Launch {
            branch: None,
            pipeline: pipeline.clone(),
            bindings: vec![buffers[step % 2].clone(), buffers[1 - step % 2].clone()],
            params: addend.to_le_bytes().into(),
            groups: [GROUPS as u32, 1, 1],
        };
        cuda.run(&addends.clone().enumerate().map(launch).collect::<Vec<_>>()).unwrap();
        for addend in addends {
            expected = (0..WORDS).map(|i| expected[(i + 4099) % WORDS].wrapping_mul(3).wrapping_add(addend)).collect();
        }
    }
    let mut words = vec![0_u32; WORDS];
    cuda.read(&buffers[0].memory, 0, bytemuck::cast_slice_mut(&mut words)).unwrap();
    assert!(words == expected);
}

/// Byte offsets pass 2³¹ here, and in double precision 2³².
#[test]
#[ignore = "takes 9 GiB of an NVIDIA GPU and of the host"]
fn a_reflector_of_gibibytes_is_right() {
    fn check<T: RealScalar>(gpu: &Device, len: usize) {
        let pattern = |i: usize| (i % 1021) as f64 - 500.0;
        let mut data: Vec<T> = (0..len).into_par_iter().map(|i| T::narrow(pattern(i).into())).collect();
        let norm = (0..len).into_par_iter().map(|i| pattern(i).powi(2)).sum::<f64>().sqrt().hypot(3.0);
        let mut x = Vector::from_slice(gpu, &data).unwrap();
        let [mut alpha, mut tau] =
            [3.0, 0.0].map(|value: f64| Vector::from_slice(gpu, &[T::narrow(value.into())]).unwrap());
        crate::householder::larfg(&mut alpha, &mut x, &mut tau).unwrap();
        x.read_into(&mut data).unwrap();
        let is_close =
            |got: T, want: f64| abs_diff_eq!(want, got.into(), epsilon = 30.0 * T::ELEMENT.epsilon() * want.abs());
        assert!(is_close(alpha.read().unwrap()[0], -norm) && is_close(tau.read().unwrap()[0], 1.0 + 3.0 / norm));
        assert!(data.par_iter().enumerate().all(|(i, &v)| is_close(v, pattern(i) / (3.0 + norm))));
    }
    let gpu = Device::builder().backend(BackendKind::Cuda).build().unwrap();
    check::<f32>(&gpu, 3 << 28);
    check::<f64>(&gpu, (3 << 28) + 1);
    let error = Vector::<f32>::zeros(&gpu, (1 << 31) + 1).unwrap_err();
    assert!(matches!(error, Error::TooLarge { allowed, .. } if allowed <= 4 << 31), "{error}");
}
