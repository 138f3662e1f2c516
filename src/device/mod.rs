//! The handle to a GPU: its backend, memory pool, kernel cache and launch queue.

mod builder;
mod deferral;
mod hold;
mod kernels;
mod origin;
mod overlap;
mod pending;
mod pool;
mod queue;
mod recording;
#[cfg(test)]
mod spoil;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

pub use builder::DeviceBuilder;
pub(crate) use overlap::branch_for;
#[cfg(test)]
pub(crate) use overlap::tests::branches_keep_their_order_and_their_workspaces;
pub use pending::Pending;
pub(crate) use pool::Buffer;
pub use pool::MemoryUsage;
#[cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
pub(crate) use recording::Recorded;

use parking_lot::Mutex;

use self::kernels::{Compilation, KernelCache};
use self::pool::Pool;
use self::queue::LaunchQueue;
use crate::backend::{ALIGNMENT, Alarm, Backend, Binding, CAN_BLOCK, Launch, MAX_BUFFERS, Memory, block_on};
use crate::hardware::{Capabilities, DeviceInfo};
use crate::scalar::Element;
use crate::tuning::Tuning;
use crate::workers::Workers;
use crate::{Error, Result};

/// A GPU, or a software adapter in its place. Clones are cheap and refer to the same device.
///
/// Calls submit their work and return. Reads, [`wait`](Self::wait),
/// [`release_pooled_memory`](Self::release_pooled_memory) and the few calls that say so wait for it, and have an
/// `_async` form that gives a [`Pending`] result. Any call may block to compile kernels or to bound the work in flight.
/// In a browser a call that would wait gives [`Error::Unsupported`]. Work runs in the order of the calls, also across threads.
///
/// If the driver refuses a submission, each call or [`scope`](Self::scope) that had work in it fails. If one of them
/// has returned already, the device counts as lost.
#[derive(Clone)]
pub struct Device {
    shared: Arc<Shared>,
    tuning: Arc<Tuning>,
}

// The backend comes last so that it is dropped after everything that it made.
struct Shared {
    /// The threads that wake the tasks which await a [`Pending`].
    sleepers: Workers,
    /// What an application did wrong when it submitted its encoders, until a transfer or a wait reports it.
    misuse: Mutex<Option<Error>>,
    queue: LaunchQueue,
    pool: Pool,
    kernels: KernelCache,
    /// Fill the read-only and the writable bindings that a launch does not use.
    placeholders: [Memory; 2],
    backend: Arc<dyn Backend>,
}

impl Device {
    /// Opens the best GPU, or a software adapter where there is none.
    ///
    /// The environment variables `GIVENS_BACKEND` (`auto`, `wgpu` or `cuda`) and `GIVENS_DEVICE` (a
    /// [name or an index](DeviceBuilder::name_or_index)) override the choice.
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// Starts choosing a device.
    pub fn builder() -> DeviceBuilder {
        DeviceBuilder::default()
    }

    /// Every device that could be opened, the most preferred first. A card is listed once for each API that drives it.
    /// In a browser it is empty, and [`list_async`](Self::list_async) is needed.
    pub fn list() -> Vec<DeviceInfo> {
        block_on(Self::list_async()).inspect_err(|error| log::error!("Device::list: {error}")).unwrap_or_default()
    }

    /// Like [`list`](Self::list), as a future.
    pub async fn list_async() -> Vec<DeviceInfo> {
        builder::list().await
    }

    /// The device's name, backend and limits.
    pub fn info(&self) -> &DeviceInfo {
        self.shared.backend.info()
    }

    /// Waits until all work submitted so far is done.
    pub fn wait(&self) -> Result<()> {
        self.wait_async()?.wait()
    }

    /// Starts a [`wait`](Self::wait) for the work submitted so far, and returns at once.
    pub fn wait_async(&self) -> Result<Pending<()>> {
        Ok(Pending::of(self, self.submitted()?.start_wait()?, |download| download.finish(&mut [])))
    }

    /// Gathers the calls that `calls` makes on this thread into few submissions, which is faster for many tiny ones.
    /// Reads inside the scope still see everything before them. A submission that fails is an error of the whole
    /// scope, and then the outputs of all its calls are unspecified.
    pub fn scope<R>(&self, calls: impl FnOnce() -> Result<R>) -> Result<R> {
        let scope = self.shared.queue.enter_scope();
        let result = calls();
        drop(scope);
        self.shared.queue.end_call_unless_in_scope()?;
        result
    }

    /// How much device memory this device's arrays and workspaces take.
    pub fn memory(&self) -> MemoryUsage {
        self.shared.pool.usage()
    }

    /// Restarts [`MemoryUsage::peak_bytes`] from what is in use now.
    pub fn reset_peak_memory(&self) {
        self.shared.pool.reset_peak();
    }

    /// Returns the memory that is kept for reuse to the driver, and waits for the device, except in a browser.
    pub fn release_pooled_memory(&self) -> Result<()> {
        self.shared.pool.release_idle();
        self.queue_deferred()?;
        self.shared.queue.submit()?;
        if CAN_BLOCK { self.backend().start_wait()?.finish(&mut []) } else { Ok(()) }
    }

    pub(crate) fn from_backend(backend: Box<dyn Backend>) -> Result<Self> {
        let placeholder = || backend.allocate(MAX_BUFFERS as u64 * ALIGNMENT);
        let placeholders = [placeholder()?, placeholder()?];
        let tuning = Arc::new(Tuning::new(backend.info()));
        let backend: Arc<dyn Backend> = backend.into();
        let queue = LaunchQueue::new(Arc::clone(&backend), backend.submission_gap());
        let (pool, kernels) = (Pool::default(), KernelCache::new(Arc::clone(&backend)));
        let (sleepers, misuse) = (Alarm::sleepers(), Mutex::default());
        Ok(Self { shared: Arc::new(Shared { sleepers, misuse, queue, pool, kernels, placeholders, backend }), tuning })
    }

    pub(crate) fn capabilities(&self) -> &Capabilities {
        &self.info().capabilities
    }

    pub(crate) fn tuning(&self) -> &Tuning {
        &self.tuning
    }

    /// The same device, whose new arrays take other paths.
    #[cfg(test)]
    pub(crate) fn tuned(&self, change: impl FnOnce(&mut Tuning)) -> Self {
        let mut tuned = self.clone();
        change(Arc::make_mut(&mut tuned.tuning));
        tuned
    }

    pub(crate) fn require_support(&self, element: Element) -> Result<()> {
        if element.is_double() && !self.capabilities().f64 {
            return Err(Error::Unsupported {
                device: self.info().name.clone(),
                feature: "f64 (double precision)".into(),
            });
        }
        Ok(())
    }

    pub(crate) fn kernels(&self) -> &KernelCache {
        &self.shared.kernels
    }

    /// Each buffer of a kernel has a range of its own, since writable bindings must not overlap.
    pub(crate) fn placeholder(&self, slot: usize, writable: bool) -> Binding {
        let memory = self.shared.placeholders[usize::from(writable)].clone();
        Binding { memory, offset: slot as u64 * ALIGNMENT, bytes: ALIGNMENT }
    }

    /// The backend, for calls that need no order with the launches.
    pub(crate) fn backend(&self) -> &dyn Backend {
        &*self.shared.backend
    }

    /// How many items one launch should take, if the multiply-adds of each are about the product of `sizes`.
    pub(crate) fn items_a_launch<const N: usize>(&self, element: Element, sizes: [usize; N]) -> usize {
        (self.tuning.launch_work / self.work_of(element, &sizes).max(1)).clamp(1, 1 << 30) as usize
    }

    /// In f32 multiply-adds of the same time.
    pub(crate) fn work_of(&self, element: Element, sizes: &[usize]) -> u64 {
        let cost = self.info().hardware.cost_of(element) as u64;
        sizes.iter().fold(cost, |work, &size| work.saturating_mul(size as u64))
    }

    /// The backend, once it has been handed every launch recorded so far.
    pub(crate) fn submitted(&self) -> Result<&dyn Backend> {
        if self.is_recording() {
            let routine = if self.is_preparing() { "prepare" } else { "record" };
            return Err(Error::invalid(routine, "nothing can be read or waited for inside it, since no work has run"));
        }
        self.queue_deferred()?;
        self.shared.queue.submit()?;
        self.shared.misuse.lock().take().map_or(Ok(self.backend()), Err)
    }

    pub(crate) fn write(&self, memory: &Memory, offset: u64, data: &[u8]) -> Result<()> {
        if self.is_recording() {
            recording::add_write(memory, offset, data);
            return Ok(());
        }
        self.submitted()?.write(memory, offset, data)
    }

    pub(crate) fn enqueue(&self, launch: Launch<Compilation>) -> Result<()> {
        if self.is_recording() {
            recording::add_launch(launch);
            return Ok(());
        }
        self.queue_or_defer(launch)
    }
}

/// Clones are equal, and only their arrays may meet in one call. Opening a GPU again gives another device.
impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
    }
}

impl Eq for Device {}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({})", self.info())
    }
}
