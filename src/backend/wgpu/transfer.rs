//! Copies between host and device, through reused staging buffers that several threads fill and drain.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use wgpu::{BufferUsages, MapMode};

use super::Queue;
use crate::backend::Download;
use crate::{Error, Result};

const CHUNK_BYTES: usize = 32 << 20;

/// Chunks in flight: the host copies one while the device copies another.
const RING: usize = 3;

/// What one thread copies at a time.
const PIECE_BYTES: usize = 2 << 20;

/// Up to here, wgpu's own staging is as fast and does not wait for the device.
const SMALL_UPLOAD_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(super) struct Staging {
    uploads: [Option<Mapping>; RING],
    downloads: [Option<wgpu::Buffer>; RING],
}

impl Staging {
    pub(super) fn fill_gaps_from(&mut self, other: Self) {
        fn merge<T>(ring: &mut [Option<T>; RING], other: [Option<T>; RING]) {
            ring.iter_mut().zip(other).for_each(|(slot, other)| *slot = slot.take().or(other));
        }
        merge(&mut self.uploads, other.uploads);
        merge(&mut self.downloads, other.downloads);
    }

    pub(super) fn upload(&mut self, queue: &Queue, target: &wgpu::Buffer, offset: u64, data: &[u8]) -> Result<()> {
        if data.len() <= SMALL_UPLOAD_BYTES {
            return queue.submit(|_| queue.queue.write_buffer(target, offset, data)).map(drop);
        }
        for (index, chunk) in data.chunks(CHUNK_BYTES).enumerate() {
            let (slot, bytes) = (&mut self.uploads[index % RING], chunk.len() as u64);
            let mapping = match slot.take().filter(|mapping| mapping.buffer.size() >= bytes) {
                Some(mapping) => mapping,
                None => {
                    let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
                    let buffer = queue.create_buffer(bytes.next_power_of_two(), usage)?;
                    Mapping::request(queue, buffer, MapMode::Write, queue.submit(|_| ())?)?
                }
            };
            let staging = mapping.wait(queue)?;
            fill(&staging, chunk)?;
            let at = offset + (index * CHUNK_BYTES) as u64;
            let copied = queue.submit(|encoder| encoder.copy_buffer_to_buffer(&staging, 0, target, at, bytes))?;
            *slot = Some(Mapping::request(queue, staging, MapMode::Write, copied)?);
        }
        Ok(())
    }

    pub(super) fn download(
        &mut self,
        queue: &Queue,
        source: &wgpu::Buffer,
        offset: u64,
        into: &mut [u8],
    ) -> Result<()> {
        let mut in_flight = std::collections::VecDeque::new();
        let mut chunks = into.chunks_mut(CHUNK_BYTES).enumerate();
        loop {
            for (index, chunk) in chunks.by_ref().take(RING - in_flight.len()) {
                let bytes = chunk.len() as u64;
                let staging = match self.downloads[index % RING].take().filter(|buffer| buffer.size() >= bytes) {
                    Some(buffer) => buffer,
                    None => readable_buffer(queue, bytes.next_power_of_two())?,
                };
                let at = offset + (index * CHUNK_BYTES) as u64;
                in_flight.push_back((index, chunk, copy_back(queue, source, at, bytes, staging)?));
            }
            let Some((index, chunk, mapping)) = in_flight.pop_front() else { return Ok(()) };
            let staging = mapping.wait(queue)?;
            drain(&staging, chunk)?;
            self.downloads[index % RING] = Some(staging);
        }
    }
}

pub(super) fn start_download(
    queue: &Arc<Queue>,
    source: &wgpu::Buffer,
    offset: u64,
    bytes: u64,
) -> Result<Box<dyn Download>> {
    let mapping = copy_back(queue, source, offset, bytes, readable_buffer(queue, bytes)?)?;
    Ok(Box::new(PendingDownload { queue: Arc::clone(queue), mapping }))
}

struct PendingDownload {
    queue: Arc<Queue>,
    mapping: Mapping,
}

impl Download for PendingDownload {
    fn is_ready(&mut self) -> Result<bool> {
        self.queue.poll(wgpu::PollType::Poll)?;
        Ok(self.mapping.outcome.get().is_some())
    }

    fn finish(self: Box<Self>, into: &mut [u8]) -> Result<()> {
        drain(&self.mapping.wait(&self.queue)?, into)
    }
}

/// A buffer that is mapped as soon as a submission is done.
struct Mapping {
    buffer: wgpu::Buffer,
    after: wgpu::SubmissionIndex,
    outcome: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
}

impl Mapping {
    fn request(queue: &Queue, buffer: wgpu::Buffer, mode: MapMode, after: wgpu::SubmissionIndex) -> Result<Self> {
        let outcome = Arc::new(OnceLock::new());
        let report = Arc::clone(&outcome);
        queue.checked(0, || buffer.map_async(mode, .., move |result| drop(report.set(result))))?;
        Ok(Self { buffer, after, outcome })
    }

    fn wait(self, queue: &Queue) -> Result<wgpu::Buffer> {
        // Another thread's poll may be the one that runs the callback, a moment after ours returns.
        while self.outcome.get().is_none() {
            queue.wait(Some(self.after.clone()))?;
        }
        self.outcome.wait().clone().map_err(lost)?;
        Ok(self.buffer)
    }
}

fn readable_buffer(queue: &Queue, bytes: u64) -> Result<wgpu::Buffer> {
    queue.create_buffer(bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
}

fn copy_back(queue: &Queue, source: &wgpu::Buffer, offset: u64, bytes: u64, staging: wgpu::Buffer) -> Result<Mapping> {
    let copied = queue.submit(|encoder| encoder.copy_buffer_to_buffer(source, offset, &staging, 0, bytes))?;
    Mapping::request(queue, staging, MapMode::Read, copied)
}

/// Copies into a mapped buffer and unmaps it.
fn fill(staging: &wgpu::Buffer, data: &[u8]) -> Result<()> {
    data.par_chunks(PIECE_BYTES)
        .enumerate()
        .try_for_each(|(index, piece)| {
            let start = (index * PIECE_BYTES) as u64;
            staging.get_mapped_range_mut(start..start + piece.len() as u64).map(|mut view| view.copy_from_slice(piece))
        })
        .map_err(lost)?;
    staging.unmap();
    Ok(())
}

/// Copies out of a mapped buffer and unmaps it.
fn drain(staging: &wgpu::Buffer, into: &mut [u8]) -> Result<()> {
    let mapped = staging.get_mapped_range(..into.len() as u64).map_err(lost)?;
    if into.len() <= PIECE_BYTES {
        into.copy_from_slice(&mapped);
    } else {
        into.par_chunks_mut(PIECE_BYTES)
            .zip(mapped.par_chunks(PIECE_BYTES))
            .for_each(|(to, from)| to.copy_from_slice(from));
    }
    drop(mapped);
    staging.unmap();
    Ok(())
}

fn lost(error: impl ToString) -> Error {
    Error::DeviceLost { reason: error.to_string() }
}
