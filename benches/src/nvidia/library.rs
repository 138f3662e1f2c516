//! Shared libraries, loaded at run time and called by name, so that any CUDA release will do and none is needed.

use std::ffi::c_void;

use crate::Result;

/// An opaque object of a library.
pub type Handle = *mut c_void;

pub struct Library(libloading::Library);

impl Library {
    /// The newest release of `lib{stem}.so` that the loader finds.
    pub fn load(stem: &str) -> Result<Self> {
        let versions = [".13", ".12", ".11", ".1", ""].map(|version| format!("lib{stem}.so{version}"));
        // SAFETY: NVIDIA's libraries have no conditions on being loaded.
        let found = versions.iter().find_map(|file| unsafe { libloading::Library::new(file.as_str()) }.ok());
        Ok(Self(found.ok_or_else(|| format!("lib{stem}.so was not found"))?))
    }

    /// # Safety
    ///
    /// `F` is the type of the function.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller vouches for the type.
        Ok(*unsafe { self.0.get::<F>(name) }.map_err(|error| format!("{name}: {error}"))?)
    }
}

/// Calls a C function that returns a status, as a `Result`. Its signature is taken from the types of the arguments,
/// which therefore must be exactly those of the header, and so the call needs `unsafe`.
macro_rules! call {
    ($library:expr, $name:literal $(, $argument:expr)* $(,)?) => {{
        let name = format!($name);
        let function = $library.function::<unsafe extern "C" fn($(call!(@any $argument)),*) -> i32>(&name);
        function.and_then(|function| match function($($argument),*) {
            0 => Ok(()),
            status => Err(format!("{name} returned the status {status}").into()),
        })
    }};
    (@any $argument:expr) => { _ };
}

pub(super) use call;
