//! The launches of a call whose kernels are still being compiled.
//!
//! From the first such launch on, the calling thread keeps them and goes on, so that the later kernels compile
//! meanwhile. They enter the queue when the call ends or transfers data. Until then no other thread is held up by
//! them, nor failed by a kernel that does not compile.

use std::cell::RefCell;
use std::sync::Arc;

use super::hold::Hold;
use super::kernels::{Compilation, compiled};
use super::{Device, Shared};
use crate::Result;
use crate::backend::Launch;

/// Bounds the host memory that a long call takes.
const MAX_DEFERRED: usize = 1 << 17;

enum Deferred {
    Launch(Launch<Compilation>),
    /// The argument of [`Device::expect_work`].
    Work(u64),
}

/// The outermost call that a thread is inside.
struct Call {
    device: *const Shared,
    deferred: Vec<Deferred>,
    /// Keeps other threads from reusing the call's workspaces before its launches are in the queue.
    hold: Option<Arc<Hold>>,
}

thread_local! {
    static CALL: RefCell<Option<Call>> = const { RefCell::new(None) };
}

/// Leaves the call when dropped, also by a panic.
struct Leave;

impl Drop for Leave {
    fn drop(&mut self) {
        CALL.take();
    }
}

pub(super) fn is_own_hold(hold: &Arc<Hold>) -> bool {
    CALL.with_borrow(|call| call.as_ref().and_then(|call| call.hold.as_ref()).is_some_and(|own| Arc::ptr_eq(own, hold)))
}

impl Device {
    /// Runs the launches of one routine: they share submissions, and their kernels compile side by side.
    pub(crate) fn call<R>(&self, routine: impl FnOnce() -> Result<R>) -> Result<R> {
        self.scope(|| {
            if CALL.with_borrow(Option::is_some) {
                return routine();
            }
            CALL.set(Some(Call { device: Arc::as_ptr(&self.shared), deferred: Vec::new(), hold: None }));
            let _leave = Leave;
            let result = routine();
            self.queue_deferred().and(result)
        })
    }

    pub(super) fn queue_or_defer(&self, launch: Launch<Compilation>) -> Result<()> {
        let deferred = self.with_call(|call| call.deferred.len());
        if deferred.is_none_or(|count| count == 0 && launch.pipeline.is_finished()) {
            return self.shared.queue.push(compiled(launch)?);
        }
        self.with_call(|call| {
            let hold = call.hold.get_or_insert_with(|| self.shared.pool.new_hold());
            launch.bindings.iter().for_each(|binding| hold.add(&binding.memory));
            call.deferred.push(Deferred::Launch(launch));
        });
        if deferred >= Some(MAX_DEFERRED) { self.queue_deferred() } else { Ok(()) }
    }

    /// Announces a launch that takes as long as `work` multiply-adds in f32. Watchdogs time whole submissions, so it
    /// starts a new one if the current one would grow too long.
    pub(crate) fn expect_work(&self, work: u64) -> Result<()> {
        if self.with_call(|call| call.deferred.is_empty()) == Some(false) {
            self.with_call(|call| call.deferred.push(Deferred::Work(work)));
            return Ok(());
        }
        self.shared.queue.make_room(work, self.tuning.launch_work)
    }

    /// Waits for the kernels of this thread's deferred launches, and queues these.
    pub(super) fn queue_deferred(&self) -> Result<()> {
        let Some((deferred, _hold)) = self.with_call(|call| (std::mem::take(&mut call.deferred), call.hold.take()))
        else {
            return Ok(());
        };
        deferred.into_iter().try_for_each(|step| match step {
            Deferred::Launch(launch) => self.shared.queue.push(compiled(launch)?),
            Deferred::Work(work) => self.expect_work(work),
        })
    }

    /// None unless this thread is inside a call on this device.
    fn with_call<R>(&self, visit: impl FnOnce(&mut Call) -> R) -> Option<R> {
        CALL.with_borrow_mut(|call| call.as_mut().filter(|call| call.device == Arc::as_ptr(&self.shared)).map(visit))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;
    use crate::backend::Binding;
    use crate::device::Buffer;
    use crate::testing::catalog::{Collector, webgpu_floor};

    fn launch_of(compilation: &Compilation, bindings: Vec<Binding>) -> Launch<Compilation> {
        Launch { pipeline: compilation.clone(), bindings, params: Vec::new(), groups: [1; 3], branch: None }
    }

    #[test]
    fn a_call_goes_on_while_its_kernel_compiles_and_neither_holds_up_nor_fails_another_thread() {
        let broken = Error::kernel("broken", "on purpose");
        for (outcome, submitted) in [(Ok(()), &[16, 16, 32, 6][..]), (Err(broken), &[])] {
            let (backend, lists) = Collector::new(webgpu_floor());
            let (gpu, [slow, ready]) = (Device::from_backend(Box::new(backend)).unwrap(), Default::default());
            Compilation::finish(&ready, Ok(Arc::new(())));
            let result = gpu.call(|| {
                let workspace = Buffer::new(&gpu, 256)?.memory()?.clone();
                let bound = || vec![Binding { memory: workspace.clone(), offset: 0, bytes: 256 }];
                (0..70).try_for_each(|_| gpu.enqueue(launch_of(&slow, bound())))?;
                let is_reused = || Ok::<_, Error>(Arc::ptr_eq(Buffer::new(&gpu, 256)?.memory()?, &workspace));
                let bystander = || {
                    gpu.call(|| gpu.enqueue(launch_of(&ready, Vec::new())))?;
                    gpu.wait().and_then(|()| is_reused())
                };
                assert_eq!(std::thread::scope(|threads| threads.spawn(bystander).join().unwrap()), Ok(false));
                assert_eq!((is_reused(), lists.try_iter().collect()), (Ok(true), vec![1]));
                slow.finish(outcome.clone().map(|()| Arc::new(()) as _));
                Ok(())
            });
            assert_eq!((result, &lists.try_iter().collect::<Vec<_>>()[..]), (outcome, submitted));
        }
    }
}
