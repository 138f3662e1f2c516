//! Writing a file so that it appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::NamedTempFile;

use super::{Contents, Error, Result, market, npy};

/// More than any system follows.
const MAX_LINKS: usize = 64;

/// Writes a file in the format that its name ends in: `.npy` or `.mtx`, with `.gz` after either to compress it.
///
/// Every digit is kept. `.npy` is always dense; in `.mtx` a sparse matrix stays sparse, and a vector becomes one
/// column. A file of that name is replaced only once the new one is complete, and its permissions are kept. A symbolic
/// link is followed, even to a file that does not exist yet. A pipe or a device is written directly.
pub fn write(path: impl AsRef<Path>, contents: &Contents) -> Result<()> {
    StagedFile::new(path, contents)?.commit()
}

/// [`write()`] in steps, so that several files can be complete before any of them replaces an old one.
///
/// Dropping it removes its temporary file.
#[derive(Debug)]
#[must_use]
pub struct StagedFile<'a> {
    path: PathBuf,
    contents: &'a Contents,
    encode: fn(&mut dyn Write, &Contents) -> Result<()>,
    is_compressed: bool,
    /// `None` for a pipe or a device, which must not be replaced.
    replacement: Option<Replacement>,
    is_written: bool,
}

impl<'a> StagedFile<'a> {
    /// Makes an empty temporary file beside the one that `path` leads to.
    pub fn new(path: impl AsRef<Path>, contents: &'a Contents) -> Result<Self> {
        let path = path.as_ref();
        let name = path.to_string_lossy().to_ascii_lowercase();
        let plain_name = name.strip_suffix(".gz").unwrap_or(&name);
        let encode = match plain_name.rsplit_once('.') {
            Some((_, "npy")) => npy::write,
            Some((_, "mtx")) => market::write,
            _ => {
                let cause = "the name must end in .npy, .mtx or .mtx.gz, which choose the format";
                return Err(Error::unsupported(cause).in_file(Some(path)));
            }
        };
        let replacement = Replacement::new(path).map_err(|error| Error::io(error).in_file(Some(path)))?;
        let is_compressed = plain_name.len() < name.len();
        Ok(Self { path: path.to_owned(), contents, encode, is_compressed, replacement, is_written: false })
    }

    /// The file to remove if the process ends without dropping this, as on a signal. A pipe or a device has none.
    pub fn temporary_path(&self) -> Option<&Path> {
        self.replacement.as_ref().map(|replacement| replacement.file.path())
    }

    /// Writes the contents, unless that is done. An old file stays as it is.
    pub fn write(self) -> Result<Self> {
        if !self.is_written {
            // An error that has a name already is the fault of the file that the contents came from.
            self.fill()
                .map_err(|error| if error.path().is_some() { error } else { error.in_file(Some(&self.path)) })?;
        }
        Ok(Self { is_written: true, ..self })
    }

    /// Writes the contents, unless that is done, and puts the file in its place.
    pub fn commit(self) -> Result<()> {
        let Self { path, replacement, .. } = self.write()?;
        let Some(Replacement { file, target, .. }) = replacement else { return Ok(()) };
        file.persist(target).map(drop).map_err(|failure| Error::io(failure.error).in_file(Some(&path)))
    }

    fn fill(&self) -> Result<()> {
        let Some(Replacement { file, target_exists, .. }) = &self.replacement else {
            return self.encode_into(&File::options().write(true).open(&self.path).map_err(Error::io)?);
        };
        self.encode_into(file.as_file())?;
        // Or a crash could leave neither the old data nor the new.
        if *target_exists { file.as_file().sync_data().map_err(Error::io) } else { Ok(()) }
    }

    fn encode_into(&self, file: &File) -> Result<()> {
        let mut buffered = BufWriter::new(file);
        if self.is_compressed {
            let mut compressed = GzEncoder::new(&mut buffered, Compression::default());
            (self.encode)(&mut compressed, self.contents)?;
            compressed.finish().map_err(Error::io)?;
        } else {
            (self.encode)(&mut buffered, self.contents)?;
        }
        buffered.flush().map_err(Error::io)
    }
}

/// A temporary file, and the name beside it that it will take.
#[derive(Debug)]
struct Replacement {
    file: NamedTempFile,
    target: PathBuf,
    target_exists: bool,
}

impl Replacement {
    fn new(path: &Path) -> io::Result<Option<Self>> {
        let old = match fs::metadata(path) {
            Ok(old) if old.is_file() => Some(old),
            Ok(_) => return Ok(None),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        // `canonicalize` fails on a link whose file does not exist yet.
        let mut target = std::path::absolute(path)?;
        for _ in 0..MAX_LINKS {
            let Ok(link) = target.read_link() else { break };
            target.pop();
            target.push(link);
        }
        let folder = target.parent().unwrap_or(&target);
        // `make_in` gives the file the permissions of any new one, where `tempfile_in` would make it private.
        let file = tempfile::Builder::new().prefix(".givens-").make_in(folder, |name| File::create_new(name))?;
        if let Some(old) = &old {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Some(Self { file, target, target_exists: old.is_some() }))
    }
}
