//! Processes that name one file in `GIVENS_BENCH_TURNS` compile and check side by side, and all pause while one times.

use std::fs::File;
use std::sync::OnceLock;

use crate::Result;

struct Locks {
    /// Shared by those that work, or held by the one that times.
    machine: File,
    /// Shared by those that time or wait to.
    queue: File,
}

static LOCKS: OnceLock<Locks> = OnceLock::new();

/// Waits until no process is timing, or waiting to.
pub fn join() -> Result<()> {
    let Some(mut path) = std::env::var_os("GIVENS_BENCH_TURNS") else { return Ok(()) };
    let machine = File::create(&path)?;
    path.push(".queue");
    let queue = File::create(path)?;
    LOCKS.get_or_init(|| Locks { machine, queue }).resume()
}

pub fn alone<R>(time: impl FnOnce() -> Result<R>) -> Result<R> {
    let Some(locks) = LOCKS.get() else { return time() };
    locks.queue.lock_shared()?;
    locks.machine.unlock()?;
    locks.machine.lock()?;
    let result = time();
    locks.machine.unlock()?;
    locks.queue.unlock()?;
    locks.resume().and(result)
}

impl Locks {
    /// Lets the queue empty first, so that all resume together.
    fn resume(&self) -> Result<()> {
        self.queue.lock()?;
        self.machine.lock_shared()?;
        Ok(self.queue.unlock()?)
    }
}
