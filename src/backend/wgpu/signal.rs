//! Learning that a submission is done, and that a buffer is mapped after it.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::queue::{Queue, Submission};
use super::wgpu;
use crate::backend::Fence;
use crate::{Error, Result};

pub(super) struct Signal {
    queue: Arc<Queue>,
    after: Submission,
    /// What wgpu reports of the mapping, if there is one.
    mapped: Option<Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>>,
}

impl Signal {
    pub(super) fn after(queue: &Arc<Queue>, after: Submission) -> Self {
        Self { queue: Arc::clone(queue), after, mapped: None }
    }

    /// Maps `slice` as soon as the submission is done.
    pub(super) fn mapping(self, slice: wgpu::BufferSlice<'_>, mode: wgpu::MapMode) -> Result<Self> {
        let mapped = Arc::new(OnceLock::new());
        let report = Arc::clone(&mapped);
        // wgpu submits here if it has writes to the buffer pending.
        let map = || slice.map_async(mode, move |result| drop(report.set(result)));
        self.queue.checked(0, || self.queue.exclusively(map))?;
        Ok(Self { mapped: Some(mapped), ..self })
    }

    fn is_mapped(&self) -> Result<bool> {
        match self.mapped.as_ref().map(|mapped| mapped.get()) {
            Some(None) => Ok(false),
            Some(Some(Err(error))) => Err(Error::DeviceLost { reason: error.to_string() }),
            None | Some(Some(Ok(()))) => Ok(true),
        }
    }
}

impl Fence for Signal {
    fn is_reached(&self) -> Result<bool> {
        Ok(self.queue.is_done(&self.after, Duration::ZERO)? && self.is_mapped()?)
    }

    fn wait(&self, polling: Duration) -> Result<()> {
        if self.mapped.is_none() {
            return self.queue.wait(&self.after, polling);
        }
        // Another thread's poll may be the one that runs the callback, a moment after ours returns.
        while !self.is_mapped()? {
            self.queue.wait(&self.after, polling)?;
        }
        Ok(())
    }
}
