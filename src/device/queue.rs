//! Launches that are recorded but not yet submitted.
//!
//! A device has one queue for all threads, and every transfer submits it first. So memory may be reused as soon as its
//! array is dropped: whatever touches it next is ordered after the launches that still name it.

use std::cell::RefCell;

use parking_lot::Mutex;

use crate::Result;
use crate::backend::{Backend, Launch};

/// A long chain goes out in lists that double from the first length, which starts the device early, to the last,
/// which spreads the cost of a submission while recording still overlaps execution.
const FIRST_LIST: usize = 16;
const LONGEST_LIST: usize = 128;

thread_local! {
    /// The queues on which this thread is inside a scope.
    static SCOPES: RefCell<Vec<*const LaunchQueue>> = const { RefCell::new(Vec::new()) };
}

#[derive(Default)]
pub(super) struct LaunchQueue(Mutex<Pending>);

#[derive(Default)]
struct Pending {
    launches: Vec<Launch>,
    submitted_in_chain: usize,
    /// The multiplications that have been announced for `launches`.
    work: usize,
}

/// Leaves the scope when dropped, also by a panic.
pub(super) struct ScopeGuard(());

impl Drop for ScopeGuard {
    fn drop(&mut self) {
        SCOPES.with_borrow_mut(Vec::pop);
    }
}

impl LaunchQueue {
    pub(super) fn enter_scope(&self) -> ScopeGuard {
        SCOPES.with_borrow_mut(|scopes| scopes.push(self));
        ScopeGuard(())
    }

    pub(super) fn push(&self, backend: &dyn Backend, launch: Launch) -> Result<()> {
        let mut pending = self.0.lock();
        pending.launches.push(launch);
        if pending.launches.len() >= pending.submitted_in_chain.clamp(FIRST_LIST, LONGEST_LIST) {
            pending.submit(backend)?;
        }
        drop(pending);
        self.submit_unless_in_scope(backend)
    }

    pub(super) fn make_room(&self, backend: &dyn Backend, work: usize, most_work: usize) -> Result<()> {
        let mut pending = self.0.lock();
        if pending.work.saturating_add(work) > most_work {
            pending.submit(backend)?;
        }
        pending.work = pending.work.saturating_add(work);
        Ok(())
    }

    pub(super) fn submit_unless_in_scope(&self, backend: &dyn Backend) -> Result<()> {
        if SCOPES.with_borrow(|scopes| scopes.contains(&std::ptr::from_ref(self))) {
            return Ok(());
        }
        self.submit(backend)
    }

    pub(super) fn submit(&self, backend: &dyn Backend) -> Result<()> {
        let mut pending = self.0.lock();
        let result = pending.submit(backend);
        pending.submitted_in_chain = 0;
        result
    }
}

impl Pending {
    fn submit(&mut self, backend: &dyn Backend) -> Result<()> {
        self.work = 0;
        if self.launches.is_empty() {
            return Ok(());
        }
        self.submitted_in_chain += self.launches.len();
        let result = backend.run(&self.launches);
        self.launches.clear();
        result
    }
}
