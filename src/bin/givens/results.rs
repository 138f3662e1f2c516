//! The output folder, whose files change only once all the new ones are written.

use std::fs;
use std::path::Path;

use givens::io::Contents;

use crate::{Result, console, staging};

/// Refuses, before any work is done, a folder that cannot be made because a file is in its way.
pub(crate) fn check_folder(folder: &Path) -> Result<()> {
    match folder.ancestors().find(|path| path.exists()) {
        Some(path) if !path.is_dir() => {
            Err(format!("{}: this is a file, and -o needs a folder", path.display()).into())
        }
        _ => Ok(()),
    }
}

/// Writes NAME.npy for each result. `related` are all the names that the command can write.
pub(crate) fn write(folder: &Path, results: &[(&str, Contents)], related: &[&str]) -> Result<()> {
    let file = |name: &str| folder.join(name).with_extension("npy");
    if let Some(path) = results.iter().map(|(name, _)| file(name)).find(|path| path.is_dir()) {
        return Err(format!("{}: a folder is in the way of this result", path.display()).into());
    }
    fs::create_dir_all(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    staging::write(&results.iter().map(|(name, contents)| (file(name), contents)).collect::<Vec<_>>())?;
    for &name in related {
        if results.iter().all(|result| result.0 != name) && file(name).exists() {
            console::note(format_args!("{} is from an earlier job, and was left alone", file(name).display()));
        }
    }
    Ok(())
}
