//! The backend for NVIDIA's driver, which is loaded at run time. It runs the same kernels, written as [`ptx`].

mod discovery;
mod driver;
mod graphs;
mod kernel;
mod module;
mod profile;
mod ptx;
mod side;
#[cfg(test)]
mod tests;
mod transfer;

use std::sync::Arc;

use cudarc::driver::sys;
pub(crate) use discovery::{devices, open, open_on_stream};
use parking_lot::Mutex;

use self::driver::{Event, Stream, call};
use self::graphs::Graphs;
use self::kernel::{Kernel, LaunchList};
use self::profile::Profile;
use self::ptx::Target;
use self::transfer::Staging;
use super::{Backend, DeviceInfo, Download, KernelModule, Launch, Memory, Pipeline};
use crate::{Error, Result};

pub(crate) struct CudaBackend {
    info: DeviceInfo,
    target: Target,
    stream: Arc<Stream>,
    graphs: Mutex<Graphs>,
    staging: Arc<Staging>,
    profile: Option<Mutex<Profile>>,
}

impl CudaBackend {
    fn new(info: DeviceInfo, target: Target, stream: Stream) -> Self {
        let stream = Arc::new(stream);
        Self {
            info,
            target,
            graphs: Mutex::default(),
            staging: Arc::new(Staging::new(Arc::clone(&stream))),
            profile: debug_variable("GIVENS_PROFILE").map(|_| Mutex::default()),
            stream,
        }
    }

    pub(crate) fn raw_stream(&self) -> sys::CUstream {
        self.stream.raw.0
    }

    /// Memory that the application owns.
    pub(crate) fn foreign_memory(address: sys::CUdeviceptr) -> Memory {
        Arc::new(Allocation { address, owner: None })
    }

    pub(crate) fn require_accessible(&self, address: sys::CUdeviceptr) -> Result<()> {
        let _current = self.stream.context.enter()?;
        let (mut seen_as, attribute) = (0_u64, sys::CUpointer_attribute::CU_POINTER_ATTRIBUTE_DEVICE_POINTER);
        // SAFETY: this attribute is one address, and the driver does not read the memory that it is asked about.
        match call!(cuPointerGetAttribute((&raw mut seen_as).cast(), attribute, address)) {
            Err(Error::Driver { .. }) => {
                Err(Error::invalid("import", format!("the device has no memory at {address:#x}")))
            }
            other => other,
        }
    }
}

/// A switch for work on the kernels, which release builds ignore.
fn debug_variable(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| cfg!(debug_assertions) && !value.is_empty())
}

struct Allocation {
    address: sys::CUdeviceptr,
    /// The stream that allocated it, unless the application did.
    owner: Option<Arc<Stream>>,
}

pub(crate) fn address_of(memory: &Memory, offset: u64) -> Result<sys::CUdeviceptr> {
    let allocation: &Allocation = memory.downcast_ref().ok_or(Error::MixedDevices { routine: "cuda" })?;
    Ok(allocation.address + offset)
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let Some(stream) = &self.owner else { return };
        // A lost device cannot wait, and runs nothing either.
        let _ = stream.wait();
        // SAFETY: this is the address's only owner, and the work that used it has ended.
        stream.context.release(|| unsafe { sys::cuMemFree_v2(self.address) });
    }
}

impl Backend for CudaBackend {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn allocate(&self, bytes: u64) -> Result<Memory> {
        let _current = self.stream.context.enter()?;
        let mut address = 0;
        // SAFETY: the driver writes one address.
        call!(cuMemAlloc_v2(&mut address, bytes.max(1) as usize)).map_err(|error| driver::needing(bytes, error))?;
        Ok(Arc::new(Allocation { address, owner: Some(Arc::clone(&self.stream)) }))
    }

    fn write(&self, memory: &Memory, offset: u64, data: &[u8]) -> Result<()> {
        self.staging.upload(address_of(memory, offset)?, data)
    }

    fn read(&self, memory: &Memory, offset: u64, into: &mut [u8]) -> Result<()> {
        self.staging.download(address_of(memory, offset)?, into)
    }

    fn start_read(&self, memory: &Memory, offset: u64, bytes: u64) -> Result<Download> {
        self.staging.start_download(address_of(memory, offset)?, bytes as usize)
    }

    fn start_wait(&self) -> Result<Download> {
        Ok(Download::new(Arc::new(Event::fence(&self.stream)?), |_| Ok(())))
    }

    fn compile(&self, kernel: &KernelModule) -> Result<Pipeline> {
        Ok(Arc::new(Kernel::compile(&self.stream, kernel, self.target)?))
    }

    fn run(&self, launches: &[Launch]) -> Result<()> {
        let list = LaunchList::new(launches)?;
        let _current = self.stream.context.enter()?;
        match &self.profile {
            Some(profile) => profile.lock().run(&self.stream, &list),
            None => self.graphs.lock().run(&self.stream, &list),
        }
    }
}
