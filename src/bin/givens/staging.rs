//! Writing files so that an interrupted command leaves the old ones, and nothing else.

use std::path::PathBuf;

use givens::io::{Contents, StagedFile};
use parking_lot::Mutex;

use crate::Result;

/// The temporary files. It is held while one is made and while they are renamed, so a signal cannot split either.
static TEMPORARY: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Writes all the files, and only then puts them in their places.
pub(crate) fn write(files: &[(PathBuf, &Contents)]) -> Result<()> {
    #[cfg(unix)]
    clean_up_on_signal()?;
    let mut written = Vec::new();
    for (path, contents) in files {
        let mut temporary = TEMPORARY.lock();
        let file = StagedFile::new(path, contents)?;
        temporary.extend(file.temporary_path().map(PathBuf::from));
        drop(temporary);
        written.push(file.write()?);
    }
    let _together = TEMPORARY.lock();
    Ok(written.into_iter().try_for_each(StagedFile::commit)?)
}

#[cfg(unix)]
fn clean_up_on_signal() -> std::io::Result<()> {
    let wanted = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = signal_hook::iterator::Signals::new(wanted)?;
    let watch = move || {
        for signal in &mut signals {
            let temporary = TEMPORARY.lock();
            for path in temporary.iter() {
                std::fs::remove_file(path).ok();
            }
            // A shell stops its loop only if the command died of the signal.
            signal_hook::low_level::emulate_default_handler(signal).ok();
        }
    };
    std::thread::Builder::new().spawn(watch).map(drop)
}

/// As under `nohup`, which a handler would undo.
#[cfg(unix)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills in the current one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
