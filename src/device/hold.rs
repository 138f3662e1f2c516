//! Memory that launches outside the queue will use, and that the pool must not give to anything else until then.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{deferral, overlap, recording};
use crate::backend::Memory;

/// The memory by its address. Dropping the hold lets the pool reuse it.
#[derive(Default)]
pub(crate) struct Hold(Mutex<FxHashMap<usize, Memory>>);

impl Hold {
    pub(super) fn add(&self, memory: &Memory) {
        self.0.lock().entry(Arc::as_ptr(memory).addr()).or_insert_with(|| Arc::clone(memory));
    }

    /// Whether this thread must leave `memory` alone. For the thread that is adding the launches, order makes reuse safe.
    pub(super) fn reserves(self: &Arc<Self>, memory: &Memory) -> bool {
        let is_ours = recording::is_own_hold(self) || deferral::is_own_hold(self) || overlap::is_own_hold(self);
        !is_ours && self.0.lock().contains_key(&Arc::as_ptr(memory).addr())
    }
}
