//! Our submissions to wgpu's queue: their command buffers, what they keep alive, and the semaphore that counts them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;
use parking_lot::Mutex;

use super::{Context, error_of};
use crate::Result;
use crate::backend::wgpu::WgpuBackend;
use crate::backend::{Fence, Memory};

/// Bounds the memory that submitted work holds on to.
const MAX_IN_FLIGHT: u64 = 96;

pub(super) struct Timeline {
    queue: vk::Queue,
    /// Its value is the number of submissions that are done.
    semaphore: vk::Semaphore,
    /// The lock also gives one thread at a time the pool and its command buffers.
    state: Mutex<State>,
    context: Arc<Context>,
}

#[derive(Default)]
struct State {
    pool: vk::CommandPool,
    idle: Vec<vk::CommandBuffer>,
    /// Each with the buffers and kernels that it uses.
    in_flight: VecDeque<(vk::CommandBuffer, Vec<Memory>)>,
    submitted: u64,
}

impl Timeline {
    pub(super) fn new(context: &Arc<Context>, queue: vk::Queue, family: u32) -> Result<Self> {
        let (semaphore, state) = Default::default();
        let mut timeline = Self { queue, semaphore, state, context: Arc::clone(context) };
        let mut counting = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let semaphore = vk::SemaphoreCreateInfo::default().push_next(&mut counting);
        let flags = vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER | vk::CommandPoolCreateFlags::TRANSIENT;
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(family).flags(flags);
        // SAFETY: the device has timeline semaphores, and a queue of this family.
        unsafe {
            timeline.semaphore = context.device.create_semaphore(&semaphore, None).map_err(error_of)?;
            timeline.state.get_mut().pool = context.device.create_command_pool(&pool, None).map_err(error_of)?;
        }
        Ok(timeline)
    }

    /// Submits what `record` records, and keeps what it returns until that is done.
    pub(super) fn submit(
        &self,
        plain: &WgpuBackend,
        record: impl FnOnce(vk::CommandBuffer) -> Result<Vec<Memory>>,
    ) -> Result<()> {
        self.release_finished()?;
        let (device, state) = (&self.context.device, &mut *self.state.lock());
        if state.in_flight.len() as u64 >= MAX_IN_FLIGHT {
            self.wait(state.submitted + 1 - MAX_IN_FLIGHT)?;
        }
        if state.idle.is_empty() {
            let one = vk::CommandBufferAllocateInfo::default().command_pool(state.pool).command_buffer_count(1);
            // SAFETY: this thread has the pool.
            state.idle = unsafe { device.allocate_command_buffers(&one) }.map_err(error_of)?;
        }
        let commands = [state.idle[state.idle.len() - 1]];
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: this thread has the pool, and an idle command buffer is neither pending nor being recorded.
        unsafe { device.begin_command_buffer(commands[0], &once) }.map_err(error_of)?;
        let used = record(commands[0]);
        // SAFETY: it is being recorded.
        let used = unsafe { device.end_command_buffer(commands[0]) }.map_err(error_of).and(used)?;
        let (semaphores, values) = ([self.semaphore], [state.submitted + 1]);
        let mut values = vk::TimelineSemaphoreSubmitInfo::default().signal_semaphore_values(&values);
        let work = vk::SubmitInfo::default().command_buffers(&commands).signal_semaphores(&semaphores);
        let work = [work.push_next(&mut values)];
        // SAFETY: wgpu leaves the queue alone meanwhile, and all that the commands name is kept until they are done.
        let submit = || unsafe { device.queue_submit(self.queue, &work, vk::Fence::null()) };
        plain.with_queue(submit).map_err(error_of)?;
        state.idle.pop();
        state.in_flight.push_back((commands[0], used));
        state.submitted += 1;
        Ok(())
    }

    pub(super) fn release_finished(&self) -> Result<()> {
        let state = &mut *self.state.lock();
        let unfinished = (state.submitted - self.finished()?) as usize;
        let finished = state.in_flight.drain(..state.in_flight.len() - unfinished);
        state.idle.extend(finished.map(|(commands, _)| commands));
        Ok(())
    }

    /// The place after our submissions so far, and after `transfers`.
    pub(super) fn fence(self: &Arc<Self>, transfers: Option<Arc<dyn Fence>>) -> Arc<dyn Fence> {
        Arc::new(Place { timeline: Arc::clone(self), submissions: self.state.lock().submitted, transfers })
    }

    fn finished(&self) -> Result<u64> {
        // SAFETY: the semaphore is alive.
        unsafe { self.context.device.get_semaphore_counter_value(self.semaphore) }.map_err(error_of)
    }

    fn wait(&self, submissions: u64) -> Result<()> {
        let (semaphores, values) = ([self.semaphore], [submissions]);
        let until = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the semaphore is alive.
        unsafe { self.context.device.wait_semaphores(&until, u64::MAX) }.map_err(error_of)
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        let State { pool, submitted, .. } = *self.state.get_mut();
        // A lost device cannot wait, and runs nothing either.
        let _ = (submitted > 0).then(|| self.wait(submitted));
        // SAFETY: this is the only owner, and the work has ended.
        unsafe {
            self.context.device.destroy_command_pool(pool, None);
            self.context.device.destroy_semaphore(self.semaphore, None);
        }
    }
}

struct Place {
    timeline: Arc<Timeline>,
    submissions: u64,
    transfers: Option<Arc<dyn Fence>>,
}

impl Fence for Place {
    fn is_reached(&self) -> Result<bool> {
        Ok(self.timeline.finished()? >= self.submissions
            && self.transfers.as_ref().map_or(Ok(true), |transfers| transfers.is_reached())?)
    }

    fn wait(&self, polling: Duration) -> Result<()> {
        let start = Instant::now();
        while self.timeline.finished()? < self.submissions {
            if start.elapsed() >= polling {
                self.timeline.wait(self.submissions)?;
            }
        }
        self.timeline.release_finished()?;
        self.transfers.as_ref().map_or(Ok(()), |transfers| transfers.wait(polling))
    }
}
