//! Launches that are recorded but not yet submitted.
//!
//! A device has one queue for all threads, and every transfer submits it first. So memory may be reused as soon as its
//! array is dropped: whatever touches it next is ordered after the launches that still name it.
//!
//! Where each submission idles the device, calls that follow each other within the backend's `submission_gap` share
//! one. A thread of the queue's own submits them when the gap has passed, if nothing else has by then.

use std::cell::RefCell;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use crate::backend::{Backend, Launch};
use crate::{Error, Result};

/// A long chain goes out in lists that double from the first length, which starts the device early, to the last,
/// which spreads the cost of a submission while recording still overlaps execution.
const FIRST_LIST: usize = 16;
const LONGEST_LIST: usize = 128;

thread_local! {
    /// The queues on which this thread is inside a scope.
    static SCOPES: RefCell<Vec<*const LaunchQueue>> = const { RefCell::new(Vec::new()) };
}

pub(super) struct LaunchQueue {
    state: Arc<State>,
    gap: Duration,
    /// None if there is no gap, or no thread to be had.
    pacer: Option<JoinHandle<()>>,
}

struct State {
    pending: Mutex<Pending>,
    changed: Condvar,
    backend: Arc<dyn Backend>,
}

#[derive(Default)]
struct Pending {
    launches: Vec<Launch>,
    submitted_in_chain: usize,
    /// The multiplications that have been announced for `launches`.
    work: usize,
    /// The end of the gap after the last call that was submitted.
    gap_ends: Option<Instant>,
    /// Whether a finished call is among `launches`.
    is_held_back: bool,
    /// Of a submission by the pacer, for the next caller.
    failure: Option<Error>,
    is_closed: bool,
}

/// Leaves the scope when dropped, also by a panic.
pub(super) struct ScopeGuard(());

impl Drop for ScopeGuard {
    fn drop(&mut self) {
        SCOPES.with_borrow_mut(Vec::pop);
    }
}

impl LaunchQueue {
    pub(super) fn new(backend: Arc<dyn Backend>, gap: Duration) -> Self {
        let state = Arc::new(State { pending: Mutex::default(), changed: Condvar::new(), backend });
        let paced = Arc::clone(&state);
        let spawn = || std::thread::Builder::new().name("givens pacer".into()).spawn(move || paced.pace()).ok();
        Self { state, gap, pacer: (!gap.is_zero()).then(spawn).flatten() }
    }

    pub(super) fn enter_scope(&self) -> ScopeGuard {
        SCOPES.with_borrow_mut(|scopes| scopes.push(self));
        ScopeGuard(())
    }

    pub(super) fn push(&self, launch: Launch) -> Result<()> {
        let mut pending = self.state.pending.lock();
        pending.launches.push(launch);
        if pending.launches.len() >= pending.submitted_in_chain.clamp(FIRST_LIST, LONGEST_LIST) {
            self.state.submit(&mut pending)?;
        }
        drop(pending);
        self.end_call_unless_in_scope()
    }

    pub(super) fn make_room(&self, work: usize, most_work: usize) -> Result<()> {
        let mut pending = self.state.pending.lock();
        if pending.work.saturating_add(work) > most_work {
            self.state.submit(&mut pending)?;
        }
        pending.work = pending.work.saturating_add(work);
        Ok(())
    }

    pub(super) fn end_call_unless_in_scope(&self) -> Result<()> {
        if SCOPES.with_borrow(|scopes| scopes.contains(&std::ptr::from_ref(self))) {
            return Ok(());
        }
        let (mut pending, now) = (self.state.pending.lock(), Instant::now());
        if self.pacer.is_some() && pending.gap_ends.is_some_and(|end| now < end) {
            if !pending.launches.is_empty() && !std::mem::replace(&mut pending.is_held_back, true) {
                self.state.changed.notify_one();
            }
            return Ok(());
        }
        let gap_ends = (!pending.launches.is_empty()).then(|| now + self.gap);
        self.state.end_chain(&mut pending, gap_ends)
    }

    /// Submits at once, for a transfer or a wait.
    pub(super) fn submit(&self) -> Result<()> {
        self.state.end_chain(&mut self.state.pending.lock(), None)
    }
}

impl Drop for LaunchQueue {
    fn drop(&mut self) {
        self.state.pending.lock().is_closed = true;
        self.state.changed.notify_one();
        self.pacer.take().map(JoinHandle::join);
    }
}

impl State {
    fn pace(&self) {
        let mut pending = self.pending.lock();
        while !pending.is_closed {
            match pending.gap_ends.filter(|_| pending.is_held_back) {
                None => self.changed.wait(&mut pending),
                Some(end) if Instant::now() < end => drop(self.changed.wait_until(&mut pending, end)),
                Some(_) => pending.failure = self.end_chain(&mut pending, None).err(),
            }
        }
    }

    fn end_chain(&self, pending: &mut Pending, gap_ends: Option<Instant>) -> Result<()> {
        let result = self.submit(pending);
        (pending.submitted_in_chain, pending.gap_ends) = (0, gap_ends);
        result
    }

    fn submit(&self, pending: &mut Pending) -> Result<()> {
        (pending.work, pending.is_held_back) = (0, false);
        pending.submitted_in_chain += pending.launches.len();
        let result = if pending.launches.is_empty() { Ok(()) } else { self.backend.run(&pending.launches) };
        pending.launches.clear();
        pending.failure.take().map_or(result, Err)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::Receiver;

    use super::*;
    use crate::backend::Capabilities;
    use crate::testing::catalog::Collector;

    /// A queue after three calls of one launch, and the lengths of the lists that its backend is handed.
    fn after_three_calls(gap: Duration) -> (LaunchQueue, Receiver<usize>) {
        let (backend, lengths) = Collector::new(Capabilities::FLOOR);
        let queue = LaunchQueue::new(Arc::new(backend), gap);
        for _ in 0..3 {
            queue
                .push(Launch { pipeline: Arc::new(()), bindings: Vec::new(), params: Vec::new(), groups: [1; 3] })
                .unwrap();
        }
        (queue, lengths)
    }

    #[test]
    fn calls_within_the_gap_share_a_submission() {
        for (gap, want) in [(Duration::ZERO, &[1, 1, 1][..]), (Duration::from_secs(3600), &[1, 2])] {
            let (queue, lengths) = after_three_calls(gap);
            queue.submit().unwrap();
            assert_eq!(lengths.try_iter().collect::<Vec<_>>(), want);
        }
    }

    #[test]
    fn held_calls_go_out_with_no_further_call() {
        let (_queue, lengths) = after_three_calls(Duration::from_millis(50));
        let mut launches = 0;
        while launches < 3 {
            launches += lengths.recv_timeout(Duration::from_secs(300)).unwrap();
        }
        assert_eq!(launches, 3);
    }
}
