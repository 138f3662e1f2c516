//! Launch lists that come again, replayed as CUDA graphs.
//!
//! Building a graph costs about twice as much as launching its kernels, and replaying it a quarter. So a list becomes
//! a graph the second time it is seen. A graph holds only addresses, and so keeps no memory alive.

use std::hash::BuildHasher;
use std::ptr::null_mut;
use std::sync::Arc;

use cudarc::driver::sys;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::discovery::driver;
use super::driver::{Context, Raw, Stream, call};
use super::kernel::LaunchList;
use super::side::SideStream;
use crate::Result;

/// Shorter lists are launched as fast one by one.
const SHORTEST_GRAPH: usize = 4;

/// Room for the launches of a few large factorizations.
const MAX_CACHED_LAUNCHES: usize = 48 << 10;
const MAX_CACHED_GRAPHS: usize = 512;

/// How many lists are remembered as seen once.
const MAX_SEEN: usize = 4096;

/// `CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY`, which keeps urgent launches urgent, and the first version with it.
const USE_NODE_PRIORITY: (u64, i32) = (8, 11_070);

#[derive(Default)]
pub(super) struct Graphs {
    /// By the hash of their lists.
    graphs: FxHashMap<u64, Graph>,
    seen: FxHashSet<u64>,
    cached_launches: usize,
    clock: u64,
    /// Made for the first fork.
    side: Option<SideStream>,
}

struct Graph {
    raw: Raw<sys::CUgraphExec_st>,
    context: Arc<Context>,
    list: Vec<u8>,
    launches: usize,
    last_used: u64,
}

impl Graphs {
    /// Needs the context to be current.
    pub(super) fn run(&mut self, stream: &Stream, list: &LaunchList<'_>) -> Result<()> {
        if list.launches().len() < SHORTEST_GRAPH {
            return list.launch_all(stream, &mut self.side);
        }
        let hash = FxBuildHasher.hash_one(&list.bytes);
        if !self.graphs.contains_key(&hash) && self.is_second_sight(hash) {
            match Graph::capture(&stream.context, list, &mut self.side) {
                Ok(graph) => self.insert(hash, graph),
                Err(error) => log::debug!("launching without a graph: {error}"),
            }
        }
        let Some(graph) = self.graphs.get_mut(&hash).filter(|graph| graph.list == list.bytes) else {
            return list.launch_all(stream, &mut self.side);
        };
        self.clock += 1;
        graph.last_used = self.clock;
        // SAFETY: the graph does exactly what `list` does, whose kernels and memory are alive.
        call!(cuGraphLaunch(graph.raw.0, stream.raw.0))
    }

    fn is_second_sight(&mut self, hash: u64) -> bool {
        if self.seen.remove(&hash) {
            return true;
        }
        if self.seen.len() == MAX_SEEN {
            self.seen.clear();
        }
        self.seen.insert(hash);
        false
    }

    fn insert(&mut self, hash: u64, graph: Graph) {
        self.cached_launches += graph.launches;
        while self.cached_launches > MAX_CACHED_LAUNCHES || self.graphs.len() >= MAX_CACHED_GRAPHS {
            let Some((&oldest, _)) = self.graphs.iter().min_by_key(|(_, graph)| graph.last_used) else { break };
            self.cached_launches -= self.graphs.remove(&oldest).map_or(0, |graph| graph.launches);
        }
        self.graphs.insert(hash, graph);
    }
}

impl Graph {
    fn capture(context: &Arc<Context>, list: &LaunchList<'_>, side: &mut Option<SideStream>) -> Result<Self> {
        // On a stream of its own the capture takes in no other thread's transfers.
        let stream = Stream::new(Arc::clone(context))?;
        let (mut template, mut raw) = (null_mut(), null_mut());
        // SAFETY: the stream is alive.
        call!(cuStreamBeginCapture_v2(stream.raw.0, sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED))?;
        let captured = list.launch_all(&stream, side);
        // SAFETY: the stream is capturing, and the driver writes one handle.
        call!(cuStreamEndCapture(stream.raw.0, &mut template))?;
        let flags =
            if driver().is_ok_and(|driver| driver.version >= USE_NODE_PRIORITY.1) { USE_NODE_PRIORITY.0 } else { 0 };
        // SAFETY: the template is alive, and the driver writes one handle.
        let built = captured.and_then(|()| call!(cuGraphInstantiateWithFlags(&mut raw, template, flags)));
        // SAFETY: this is the template's only owner, and the instance does not need it.
        context.release(|| unsafe { sys::cuGraphDestroy(template) });
        built?;
        let launches = list.launches().len();
        Ok(Self { raw: Raw(raw), context: Arc::clone(context), list: list.bytes.clone(), launches, last_used: 0 })
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: this is the only owner. The driver lets a running graph finish.
        self.context.release(|| unsafe { sys::cuGraphExecDestroy(self.raw.0) });
    }
}
