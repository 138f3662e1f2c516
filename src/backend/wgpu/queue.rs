//! A wgpu device and its queue, with wgpu's panics and callbacks turned into errors.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::{Error, Result};

/// Bounds the memory that submitted work holds on to.
const MAX_SUBMISSIONS_IN_FLIGHT: usize = 96;

pub(super) struct Queue {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    lost: Arc<OnceLock<String>>,
    in_flight: Mutex<VecDeque<wgpu::SubmissionIndex>>,
}

impl Queue {
    pub(super) fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self { device, queue, lost: Arc::default(), in_flight: Mutex::default() }
    }

    /// For a device that nobody else uses, so that its handlers are ours to set.
    pub(super) fn owning(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let owned = Self::new(device, queue);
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
            Some(wgpu::Error::OutOfMemory { .. }) => Err(Error::OutOfMemory { bytes }),
            Some(error) => Err(Error::Driver { reason: error.to_string() }),
        }
    }

    pub(super) fn create_buffer(&self, size: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.checked(size, || self.device.create_buffer(&descriptor))
    }

    pub(super) fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<wgpu::SubmissionIndex> {
        let submission = self.checked(0, || {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            record(&mut encoder);
            self.queue.submit([encoder.finish()])
        })?;
        let submission = submission.ok_or_else(|| Error::DeviceLost { reason: "a submission was dropped".into() })?;
        let overdue = {
            let mut in_flight = self.in_flight.lock();
            in_flight.push_back(submission.clone());
            if in_flight.len() > MAX_SUBMISSIONS_IN_FLIGHT { in_flight.pop_front() } else { None }
        };
        if overdue.is_some() {
            self.wait(overdue)?;
        }
        Ok(submission)
    }

    /// Waits for one submission, or for all.
    pub(super) fn wait(&self, submission: Option<wgpu::SubmissionIndex>) -> Result<()> {
        if submission.is_none() {
            self.in_flight.lock().clear();
        }
        self.poll(wgpu::PollType::Wait { submission_index: submission, timeout: None })
    }

    pub(super) fn poll(&self, how: wgpu::PollType) -> Result<()> {
        self.require_alive()?;
        // wgpu panics if this is the call that finds the device lost.
        let polled = catch_unwind(AssertUnwindSafe(|| self.device.poll(how).map_err(|error| error.to_string())));
        if let Err(reason) = polled.unwrap_or_else(|_| Err("the driver failed while work was awaited".into())) {
            self.lost.get_or_init(|| reason);
        }
        self.require_alive()
    }
}
