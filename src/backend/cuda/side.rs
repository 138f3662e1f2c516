//! A second stream, for the branch of a fork that is not urgent.

use std::sync::Arc;

use cudarc::driver::sys::CUevent_flags::CU_EVENT_DISABLE_TIMING;

use super::driver::{Context, Event, Stream};
use crate::Result;

pub(super) struct SideStream {
    stream: Stream,
    start: Event,
    end: Event,
}

impl SideStream {
    pub(super) fn new(context: &Arc<Context>) -> Result<Self> {
        let (_current, event) = (context.enter()?, || Event::new(context, CU_EVENT_DISABLE_TIMING as u32));
        Ok(Self { stream: Stream::new(Arc::clone(context))?, start: event()?, end: event()? })
    }

    /// Lets `both` queue work on `main` and on this stream. Both parts follow what `main` holds, and precede what it
    /// gets later. Needs the context to be current.
    pub(super) fn beside(&mut self, main: &Stream, both: impl FnOnce(&Stream) -> Result<()>) -> Result<()> {
        self.start.record(main)?;
        self.start.hold_up(&self.stream)?;
        // What was launched before a failure must be joined too, since memory is freed after waiting for `main` alone.
        let launched = both(&self.stream);
        self.end.record(&self.stream)?;
        self.end.hold_up(main).and(launched)
    }
}
