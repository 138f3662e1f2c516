//! A wgpu device and its queue, with wgpu's panics and callbacks turned into errors.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::wgpu;
use crate::backend::download::POLLING;
use crate::tuning::knob;
use crate::{Error, Result};

/// Bounds the memory that submitted work holds on to.
const MAX_SUBMISSIONS_IN_FLIGHT: usize = 96;

/// wgpu holds a lock while it sleeps, for which a thread that frees a buffer must wait.
const LONGEST_SLEEP: Duration = Duration::from_millis(10);

/// NVIDIA's Vulkan idles about 50 µs between two submissions, which is longer than many calls take.
const SUBMISSION_GAP_MICROSECONDS: usize = 200;

/// Metal's limit is a soft one. A buffer this small is granted beyond it, so that a full device can be waited for.
const SPARE_BYTES: u64 = 128;

pub(super) struct Queue {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    /// Zero on a queue that the application shares, where a call must be in order with its own submissions.
    pub(super) submission_gap: Duration,
    pub(super) free_bytes: fn(&wgpu::Device) -> Option<u64>,
    /// A software adapter needs the core itself.
    may_poll: bool,
    lost: Arc<OnceLock<String>>,
    in_flight: Mutex<VecDeque<Submission>>,
    submissions: AtomicU64,
    /// None on a queue that the application shares.
    order: Option<Mutex<()>>,
    /// wgpu may queue a write to the padding of a new buffer, and cannot free that buffer before the next submission.
    has_new_buffers: AtomicBool,
}

/// wgpu's index cannot be compared, so it comes with a number of ours.
#[derive(Clone)]
pub(super) struct Submission {
    number: u64,
    index: wgpu::SubmissionIndex,
}

impl Queue {
    pub(super) fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self {
            may_poll: device.adapter_info().device_type != wgpu::DeviceType::Cpu,
            device,
            queue,
            submission_gap: Duration::ZERO,
            free_bytes: super::metal::free_bytes,
            lost: Arc::default(),
            in_flight: Mutex::default(),
            submissions: AtomicU64::new(0),
            order: None,
            has_new_buffers: AtomicBool::new(false),
        }
    }

    /// For a device that nobody else uses, so that its handlers are ours to set.
    pub(super) fn owning(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let submission_gap = Duration::from_micros(knob("wgpu.gap", SUBMISSION_GAP_MICROSECONDS) as u64);
        let owned = Self { submission_gap, order: Some(Mutex::default()), ..Self::new(device, queue) };
        let reason = Arc::clone(&owned.lost);
        owned.device.set_device_lost_callback(move |kind, message| {
            reason.get_or_init(|| format!("{kind:?} {message}"));
        });
        owned.device.on_uncaptured_error(Arc::new(|error| log::error!("wgpu: {error}")));
        owned
    }

    fn require_alive(&self) -> Result<()> {
        self.lost.get().map_or(Ok(()), |reason| Err(Error::DeviceLost { reason: reason.clone() }))
    }

    /// Runs wgpu calls that allocate about `bytes`, and returns the first error that they raise.
    pub(super) fn checked<R>(&self, bytes: u64, calls: impl FnOnce() -> R) -> Result<R> {
        self.require_alive()?;
        let filters = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = calls();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        self.require_alive()?;
        match errors.first() {
            None => Ok(result),
            Some(wgpu::Error::OutOfMemory { .. }) => Err(Error::out_of_memory(bytes)),
            Some(error) => Err(Error::Driver { reason: error.to_string() }),
        }
    }

    /// One that the host can write starts out mapped, since mapping it later would wait for all the work before.
    pub(super) fn create_buffer(&self, size: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
        if (self.free_bytes)(&self.device).is_some_and(|free| size > free.max(SPARE_BYTES)) {
            return Err(Error::out_of_memory(size));
        }
        let mapped_at_creation = usage.contains(wgpu::BufferUsages::MAP_WRITE);
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation };
        let buffer = self.checked(size, || self.device.create_buffer(&descriptor));
        self.has_new_buffers.store(true, Ordering::Relaxed);
        buffer
    }

    pub(super) fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<Submission> {
        self.has_new_buffers.store(false, Ordering::Relaxed);
        let submitted = self.checked(0, || {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            record(&mut encoder);
            // wgpu runs an application's callbacks in here, which may call us. Only on our own device can a lock keep
            // the list in the order of the queue, and only there does `latest` rely on that.
            let (commands, _in_order) = (encoder.finish(), self.order.as_ref().map(Mutex::lock));
            let index = super::release::submit(&self.device, &self.queue, commands)?;
            let mut in_flight = self.in_flight.lock();
            let submission = Submission { number: self.submissions.fetch_add(1, Ordering::Relaxed), index };
            in_flight.push_back(submission.clone());
            Some((submission, in_flight.iter().nth_back(MAX_SUBMISSIONS_IN_FLIGHT).cloned()))
        })?;
        let (submission, overdue) =
            submitted.ok_or_else(|| Error::DeviceLost { reason: "a submission was dropped".into() })?;
        overdue.map_or(Ok(()), |overdue| self.wait(&overdue, POLLING))?;
        Ok(submission)
    }

    /// On our own device, no other thread submits meanwhile.
    pub(super) fn exclusively<R>(&self, submit: impl FnOnce() -> R) -> R {
        let _in_order = self.order.as_ref().map(Mutex::lock);
        submit()
    }

    #[cfg(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd"))]
    pub(super) fn is_idle(&self) -> bool {
        self.in_flight.lock().is_empty() && !self.has_new_buffers.load(Ordering::Relaxed)
    }

    /// A submission that comes after all the work so far, the application's included.
    pub(super) fn latest(&self) -> Result<Submission> {
        let needs_another = self.order.is_none() || self.has_new_buffers.load(Ordering::Relaxed);
        let latest = self.in_flight.lock().back().filter(|_| !needs_another).cloned();
        latest.map_or_else(|| self.submit(|_| ()), Ok)
    }

    /// Polling also recycles finished submissions while later ones still run.
    pub(super) fn wait(&self, submission: &Submission, polling: Duration) -> Result<()> {
        let start = Instant::now();
        let timeout = || if self.may_poll && start.elapsed() < polling { Duration::ZERO } else { LONGEST_SLEEP };
        while !self.is_done(submission, timeout())? {}
        Ok(())
    }

    pub(super) fn is_done(&self, submission: &Submission, timeout: Duration) -> Result<bool> {
        let how = wgpu::PollType::Wait { submission_index: Some(submission.index.clone()), timeout: Some(timeout) };
        let is_done = self.poll(how)?;
        if is_done {
            self.in_flight.lock().retain(|other| other.number > submission.number);
        }
        Ok(is_done)
    }

    /// Returns false if a wait timed out.
    fn poll(&self, how: wgpu::PollType) -> Result<bool> {
        self.require_alive()?;
        // wgpu panics if this is the call that finds the device lost.
        let reason = match catch_unwind(AssertUnwindSafe(|| self.device.poll(how))) {
            Ok(Ok(_)) => return self.require_alive().map(|()| true),
            Ok(Err(wgpu::PollError::Timeout)) => return self.require_alive().map(|()| false),
            Ok(Err(error)) => error.to_string(),
            Err(_) => "the driver failed while work was awaited".into(),
        };
        Err(Error::DeviceLost { reason: self.lost.get_or_init(|| reason).clone() })
    }
}
