//! Calls that are recorded for an application to submit, in place of being submitted.
//!
//! Such work runs at a time that only the application knows. Until it is done, the pool must not give its memory to
//! anything else, which would be overwritten.

use std::cell::RefCell;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Device, Shared};
use crate::backend::{Launch, Memory, Step};
use crate::{Error, Result};

/// The memory that a recording uses, by address. Dropping it lets the pool reuse that memory.
#[derive(Default)]
pub(crate) struct Hold(Mutex<FxHashMap<usize, Memory>>);

impl Hold {
    fn add(&self, memory: &Memory) {
        self.0.lock().entry(Arc::as_ptr(memory).addr()).or_insert_with(|| Arc::clone(memory));
    }

    /// Whether this thread must leave `memory` alone. Within one recording, order makes reuse safe.
    pub(super) fn reserves(self: &Arc<Self>, memory: &Memory) -> bool {
        let is_ours = RECORDING.with_borrow(|ours| ours.as_ref().is_some_and(|ours| Arc::ptr_eq(&ours.hold, self)));
        !is_ours && self.0.lock().contains_key(&Arc::as_ptr(memory).addr())
    }
}

pub(super) struct Recording {
    device: *const Shared,
    steps: Vec<Step>,
    hold: Arc<Hold>,
}

thread_local! {
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

/// Ends the recording when dropped, also by a panic.
struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        RECORDING.take();
    }
}

impl Device {
    /// What `calls` returns, what it would have submitted, and the hold on that work's memory.
    pub(crate) fn record<R>(&self, calls: impl FnOnce() -> Result<R>) -> Result<(R, Vec<Step>, Arc<Hold>)> {
        if RECORDING.with_borrow(Option::is_some) {
            return Err(Error::invalid("record", "this thread is recording already"));
        }
        let hold = Arc::default();
        self.shared.pool.respect(&hold);
        RECORDING.set(Some(Recording {
            device: Arc::as_ptr(&self.shared),
            steps: Vec::new(),
            hold: Arc::clone(&hold),
        }));
        let guard = Guard;
        let result = calls()?;
        let steps = RECORDING.take().map(|recording| recording.steps).unwrap_or_default();
        drop(guard);
        // Launches that wait in the queue may use memory that the recording has since taken from the pool.
        self.submitted()?;
        Ok((result, steps, hold))
    }

    pub(super) fn is_recording(&self) -> bool {
        RECORDING.with_borrow(|recording| {
            recording.as_ref().is_some_and(|recording| recording.device == Arc::as_ptr(&self.shared))
        })
    }
}

fn with_recording(change: impl FnOnce(&mut Recording)) {
    RECORDING.with_borrow_mut(|recording| recording.as_mut().map(change));
}

pub(super) fn add_launch(launch: Launch) {
    with_recording(|Recording { steps, hold, .. }| {
        launch.bindings.iter().for_each(|binding| hold.add(&binding.memory));
        match steps.last_mut() {
            Some(Step::Run(launches)) => launches.push(launch),
            _ => steps.push(Step::Run(vec![launch])),
        }
    });
}

pub(super) fn add_write(memory: &Memory, offset: u64, data: &[u8]) {
    with_recording(|Recording { steps, hold, .. }| {
        hold.add(memory);
        steps.push(Step::Write { memory: Arc::clone(memory), offset, data: data.to_vec() });
    });
}
