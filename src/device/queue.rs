//! Launches that are recorded but not yet submitted.
//!
//! A device has one queue for all threads, and every transfer submits it first. So memory may be reused as soon as its
//! array is dropped: whatever touches it next is ordered after the launches that still name it.
//!
//! Where each submission idles the device, calls that follow each other within the backend's `submission_gap` share
//! one. A thread of the queue's own submits them when the gap has passed, if nothing else has by then.
//!
//! A submission that fails drops the launches of every thread. Each call that is still running gets the error, and the
//! device goes on. A call that has returned cannot be told, and its arrays may be anywhere, so then the device is lost.

use std::cell::RefCell;
use std::sync::Arc;
use std::thread::{JoinHandle, ThreadId};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use web_time::Instant;

use crate::backend::{Backend, Launch};
use crate::{Error, Result};

/// A long chain goes out in lists that double from the first length, which starts the device early, to the last,
/// which spreads the cost of a submission while recording still overlaps execution.
const FIRST_LIST: usize = 16;
const LONGEST_LIST: usize = 128;

thread_local! {
    /// The queues on which this thread is inside a scope.
    static SCOPES: RefCell<Vec<*const LaunchQueue>> = const { RefCell::new(Vec::new()) };
    static THREAD: ThreadId = std::thread::current().id();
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
    /// The threads that `launches` came from.
    callers: Vec<ThreadId>,
    submitted_in_chain: usize,
    /// The f32 multiply-adds that have been announced for `launches`.
    work: u64,
    /// The end of the gap after the last call that was submitted.
    gap_ends: Option<Instant>,
    /// Whether a finished call is among `launches`.
    is_held_back: bool,
    /// The threads whose launches were dropped, each until its call or outermost scope ends.
    failures: Vec<(ThreadId, Error)>,
    lost: Option<Error>,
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
        let (mut pending, thread) = (self.state.pending.lock(), THREAD.with(|&id| id));
        // What follows a dropped launch would index by memory that was never written.
        self.outcome(&mut pending)?;
        // Branches overlap only within one list, so a list that is due waits for the end of its fork.
        let fork_of = |launch: &Launch| launch.branch.map(|branch| branch.fork);
        if pending.is_due() && pending.launches.last().and_then(fork_of) != fork_of(&launch) {
            self.state.submit(&mut pending);
            self.outcome(&mut pending)?;
        }
        let is_in_fork = launch.branch.is_some();
        pending.launches.push(launch);
        if !pending.callers.contains(&thread) {
            pending.callers.push(thread);
        }
        if pending.is_due() && !is_in_fork {
            self.state.submit(&mut pending);
            self.outcome(&mut pending)?;
        }
        drop(pending);
        self.end_call_unless_in_scope()
    }

    pub(super) fn make_room(&self, work: u64, most_work: u64) -> Result<()> {
        let mut pending = self.state.pending.lock();
        if pending.work.saturating_add(work) > most_work {
            self.state.submit(&mut pending);
        }
        pending.work = pending.work.saturating_add(work);
        self.outcome(&mut pending)
    }

    pub(super) fn end_call_unless_in_scope(&self) -> Result<()> {
        if self.is_in_scope() {
            return Ok(());
        }
        let (mut pending, now) = (self.state.pending.lock(), self.pacer.as_ref().map(|_| Instant::now()));
        if pending.gap_ends.zip(now).is_none_or(|(end, now)| end <= now) {
            let gap_ends = now.filter(|_| !pending.launches.is_empty()).map(|now| now + self.gap);
            self.state.end_chain(&mut pending, gap_ends);
        } else if !pending.launches.is_empty() && !std::mem::replace(&mut pending.is_held_back, true) {
            self.state.changed.notify_one();
        }
        self.outcome(&mut pending)
    }

    /// Submits at once, for a transfer or a wait.
    pub(super) fn submit(&self) -> Result<()> {
        let mut pending = self.state.pending.lock();
        self.state.end_chain(&mut pending, None);
        self.outcome(&mut pending)
    }

    fn is_in_scope(&self) -> bool {
        SCOPES.with_borrow(|scopes| scopes.contains(&std::ptr::from_ref(self)))
    }

    /// Fails if work that this thread may rely on was dropped.
    fn outcome(&self, pending: &mut Pending) -> Result<()> {
        pending.lost.clone().map_or(Ok(()), Err)?;
        match pending.failures.iter().position(|(thread, _)| THREAD.with(|own| own == thread)) {
            None => Ok(()),
            Some(index) if self.is_in_scope() => Err(pending.failures[index].1.clone()),
            Some(index) => Err(pending.failures.swap_remove(index).1),
        }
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
                Some(end) if Instant::now() < end => drop(self.changed.wait_for(&mut pending, end - Instant::now())),
                Some(_) => self.end_chain(&mut pending, None),
            }
        }
    }

    fn end_chain(&self, pending: &mut Pending, gap_ends: Option<Instant>) {
        pending.gap_ends = gap_ends;
        self.submit(pending);
        pending.submitted_in_chain = 0;
    }

    fn submit(&self, pending: &mut Pending) {
        pending.submitted_in_chain += pending.launches.len();
        if !pending.launches.is_empty()
            && let Err(error) = self.backend.run(&pending.launches)
        {
            pending.fail(error);
        }
        (pending.work, pending.is_held_back) = (0, false);
        pending.launches.clear();
        pending.callers.clear();
    }
}

impl Pending {
    fn is_due(&self) -> bool {
        self.launches.len() >= self.submitted_in_chain.clamp(FIRST_LIST, LONGEST_LIST)
    }

    fn fail(&mut self, error: Error) {
        // The next call may well fail too, and must not have returned by then.
        self.gap_ends = None;
        match error {
            Error::DeviceLost { .. } => self.lost = Some(error),
            _ if self.is_held_back => {
                self.lost =
                    Some(Error::DeviceLost { reason: format!("the work of earlier calls was dropped: {error}") });
            }
            _ => self.failures.extend(self.callers.iter().map(|&thread| (thread, error.clone()))),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::any::Any;
    use std::sync::atomic::Ordering;
    use std::sync::mpsc::Receiver;

    use super::*;
    use crate::testing::catalog::{Collector, webgpu_floor};

    /// A queue after three calls of one launch, and the lengths of the lists that its backend is handed.
    fn after_three_calls(gap: Duration) -> (LaunchQueue, Receiver<usize>) {
        let (backend, lengths) = Collector::new(webgpu_floor());
        let queue = LaunchQueue::new(Arc::new(backend), gap);
        (0..3).for_each(|_| queue.push(launch()).unwrap());
        (queue, lengths)
    }

    fn launch() -> Launch {
        Launch { pipeline: Arc::new(()), bindings: Vec::new(), params: Vec::new(), groups: [1; 3], branch: None }
    }

    fn refuse_next_list(queue: &LaunchQueue) {
        let backend: &dyn Any = &*queue.state.backend;
        backend.downcast_ref::<Collector>().unwrap().refuses_next_list.store(true, Ordering::Relaxed);
    }

    fn on_another_thread(call: impl FnOnce() -> Result<()> + Send) -> Result<()> {
        std::thread::scope(|scope| scope.spawn(call).join().unwrap())
    }

    #[test]
    fn a_failed_submission_fails_each_call_in_it_and_no_later_one() {
        let ((queue, lengths), refusal) = (after_three_calls(Duration::ZERO), Err(Error::out_of_memory(0)));
        let scope = queue.enter_scope();
        queue.push(launch()).unwrap();
        refuse_next_list(&queue);
        assert_eq!(on_another_thread(|| queue.push(launch())), refusal);
        assert_eq!(on_another_thread(|| queue.push(launch())), Ok(()));
        assert_eq!([queue.submit(), queue.push(launch())], [refusal.clone(), refusal.clone()]);
        drop(scope);
        assert_eq!(queue.end_call_unless_in_scope(), refusal);
        assert_eq!(queue.push(launch()).and(queue.submit()), Ok(()));
        assert_eq!(lengths.try_iter().collect::<Vec<_>>(), [1; 5]);
    }

    #[test]
    fn dropping_the_work_of_a_call_that_has_returned_loses_the_device() {
        let (queue, _lengths) = after_three_calls(Duration::from_secs(3600));
        refuse_next_list(&queue);
        for outcome in [on_another_thread(|| queue.submit()), queue.submit(), queue.push(launch()), queue.submit()] {
            assert!(matches!(outcome, Err(Error::DeviceLost { .. })), "{outcome:?}");
        }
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
