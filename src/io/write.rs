//! Writing a file so that it appears whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::{Contents, Error, Result, market, npy};

/// Writes a file in the format that its name ends in: `.npy` or `.mtx`, with `.gz` after either to compress it.
///
/// Every digit is kept. `.npy` is always dense; in `.mtx` a sparse matrix stays sparse, and a vector becomes one
/// column. A file of that name is replaced only once the new one is complete.
pub fn write(path: impl AsRef<Path>, contents: &Contents) -> Result<()> {
    let path = path.as_ref();
    write_by_name(path, contents).map_err(|error| match error.path() {
        Some(_) => error,
        None => error.in_file(Some(path)),
    })
}

fn write_by_name(path: &Path, contents: &Contents) -> Result<()> {
    let name = path.to_string_lossy().to_ascii_lowercase();
    let plain_name = name.strip_suffix(".gz").unwrap_or(&name);
    let encode = match plain_name.rsplit_once('.') {
        Some((_, "npy")) => npy::write,
        Some((_, "mtx")) => market::write,
        _ => return Err(Error::unsupported("the name must end in .npy, .mtx or .mtx.gz, which choose the format")),
    };
    replace(path, &|file| {
        let mut buffered = BufWriter::new(file);
        if plain_name.len() < name.len() {
            let mut compressed = GzEncoder::new(&mut buffered, Compression::default());
            encode(&mut compressed, contents)?;
            compressed.finish().map_err(Error::io)?;
        } else {
            encode(&mut buffered, contents)?;
        }
        buffered.flush().map_err(Error::io)
    })
}

/// Fills a temporary file beside `path` and renames it. A link is followed, and the old file's permissions are kept.
fn replace(path: &Path, fill: &dyn Fn(&File) -> Result<()>) -> Result<()> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // `make_in` gives the file the permissions of any new one, where `tempfile_in` would make it private.
    let file = tempfile::Builder::new()
        .prefix(".givens-")
        .make_in(folder, |name| File::create_new(name))
        .map_err(Error::io)?;
    fill(file.as_file())?;
    if let Ok(old) = fs::metadata(&path) {
        file.as_file()
            .set_permissions(old.permissions())
            .and_then(|()| file.as_file().sync_data())
            .map_err(Error::io)?;
    }
    file.persist(path).map(drop).map_err(|failure| Error::io(failure.error))
}
