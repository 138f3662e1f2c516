//! Work that the driver drops, and a device that it loses.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{Queue, Staging, Watch, WgpuBackend};
use crate::array::RawView;
use crate::kernel::{Kernel, Shader};
use crate::scalar::Element;
use crate::{Device, Error, Order, Result, Vector};

fn own_device() -> Device {
    Device::from_backend(Box::new(own_backend())).unwrap()
}

fn backend(gpu: &Device) -> &WgpuBackend {
    (gpu.backend().underlying().unwrap_or(gpu.backend()) as &dyn Any).downcast_ref().unwrap()
}

fn step(x: u32) -> u32 {
    x.wrapping_mul(x | 5) ^ 12_345
}

fn iterate(gpu: &Device, steps: usize) -> Result<Vec<u32>> {
    static ITERATE: Shader = Shader {
        name: "iterate",
        source: "struct Params { result: u32, steps: u32 }
            @group(0) @binding(0) var<storage, read_write> result: array<u32>;
            @compute @workgroup_size(1) fn main() {
                var x = 1u;
                for (var i = 0u; i < params.steps; i++) { x = (x * (x | 5u)) ^ 12345u; }
                result[params.result] = x;
                if x != 0u { return; }
            }",
    };
    let result = RawView::vector(gpu, Element::U32, 1)?;
    Kernel::new(&ITERATE, gpu, Element::U32).view("result", &result).uint("steps", steps).launch([1, 1], 1)?;
    result.download(Order::ColumnMajor)
}

#[test]
fn a_long_loop_is_right_or_an_error_that_names_the_kernel() {
    let gpu = own_device();
    let expected = |steps| vec![(0..steps).fold(1, |x, _| step(x))];
    assert_eq!(iterate(&gpu, 60_000), Ok(expected(60_000)));
    match iterate(&gpu, 200_000) {
        Ok(result) => assert_eq!(result, expected(200_000)),
        Err(error) => assert!(error.to_string().contains("loops of kernel iterate"), "{error}"),
    }
}

fn own_backend() -> WgpuBackend {
    let (adapter, info) = pollster::block_on(super::adapters()).remove(0);
    pollster::block_on(super::open(&adapter, info)).unwrap()
}

/// Most drivers report their own failures, and would get no watch.
fn watched_device() -> (Device, Arc<Watch>) {
    let mut backend = own_backend();
    let watch = Watch::new(&backend.queue, false).unwrap();
    (backend.watch, backend.staging) = (Some(watch.clone()), Staging::new(&backend.queue, Some(watch.clone())));
    (Device::from_backend(Box::new(backend)).unwrap(), watch)
}

fn assert_lost<T>(outcome: Result<T>) {
    let outcome = outcome.map(drop);
    assert!(matches!(outcome, Err(Error::DeviceLost { .. })), "{outcome:?}");
}

#[test]
fn a_submission_that_never_ends_fails_every_read() {
    let (gpu, watch) = watched_device();
    let vector = Vector::<f32>::zeros(&gpu, 3).unwrap();
    assert_eq!(vector.read().unwrap(), [0.0; 3]);
    watch.submit(&backend(&gpu).queue, false, |_| ()).unwrap();
    assert_lost(vector.read());
    assert_lost(vector.read_async().unwrap().wait());
    assert_lost(gpu.wait());
}

#[test]
fn a_dropped_copy_is_an_error_and_never_stale_bytes() {
    // The queue writes the short vector, and the long one is staged.
    for len in [3, 100_000] {
        let (gpu, watch) = watched_device();
        let drop_next = || watch.drops_next_transfer.store(true, Ordering::Relaxed);
        let [mut ones, twos] = [1.0f32, 2.0].map(|entry| Vector::from_slice(&gpu, &vec![entry; len]).unwrap());
        drop_next();
        assert_lost(ones.read());
        assert_eq!(ones.read(), Ok(vec![1.0; len]));
        drop_next();
        assert_lost(twos.read());
        assert_eq!(twos.read(), Ok(vec![2.0; len]));
        drop_next();
        assert_lost(ones.read_async().unwrap().wait());

        drop_next();
        ones.write(&vec![3.0; len]).unwrap();
        assert_lost(ones.read());
        assert_lost(gpu.wait());
    }
}

#[test]
fn an_array_beyond_the_free_memory_is_refused_and_the_device_goes_on() {
    let mut backend = own_backend();
    let mut queue = Queue::new(backend.queue.device.clone(), backend.queue.queue.clone());
    queue.free_bytes = |_| Some(1 << 20);
    backend.queue = Arc::new(queue);
    let gpu = Device::from_backend(Box::new(backend)).unwrap();
    assert!(matches!(Vector::<f32>::zeros(&gpu, 1 << 20), Err(Error::OutOfMemory { .. })));
    assert_eq!(iterate(&gpu, 1), Ok(vec![step(1)]));
}

#[test]
fn every_call_on_a_lost_device_is_an_error() {
    let gpu = own_device();
    let mut vector = Vector::<f32>::zeros(&gpu, 100_000).unwrap();
    backend(&gpu).queue.device.destroy();
    let outcomes = [
        vector.read().map(drop),
        vector.read_async().and_then(|pending| pending.wait()).map(drop),
        vector.write(&vec![1.0; 100_000]),
        Vector::<f32>::zeros(&gpu, 7).map(drop),
        iterate(&gpu, 1).map(drop),
        gpu.wait(),
    ];
    assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::DeviceLost { .. }))), "{outcomes:?}");
    assert_eq!(iterate(&own_device(), 1), Ok(vec![step(1)]));
}

#[test]
fn subgroups_that_are_smaller_than_the_driver_says_are_not_used() {
    let (adapter, mut info) = pollster::block_on(super::adapters()).remove(0);
    let reported = info.capabilities.lanes;
    assert_eq!(pollster::block_on(super::open(&adapter, info.clone())).unwrap().info.capabilities.lanes, reported);
    info.capabilities.lanes = if reported > 1 { 256 } else { 1 };
    assert_eq!(pollster::block_on(super::open(&adapter, info)).unwrap().info.capabilities.lanes, 1);
}
