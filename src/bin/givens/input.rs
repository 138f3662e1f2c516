//! Reading the files that a command is given.

use std::path::{Path, PathBuf};

use givens::io::{Contents, ReadOptions};

use crate::{Result, console};

pub(crate) struct Input {
    pub(crate) path: PathBuf,
    pub(crate) contents: Contents,
}

#[derive(clap::Args)]
pub(crate) struct Reader {
    /// Refuse an input that would take more than this much host memory, in GiB
    #[arg(long, value_name = "GIB", default_value_t = 16, display_order = 90)]
    memory_limit: u32,
}

impl Reader {
    pub(crate) fn read(&self, path: &Path) -> Result<Input> {
        let bytes = path.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
        let bar = console::progress(format!("reading {}", path.display()), bytes);
        let options = ReadOptions::new().memory_limit(u64::from(self.memory_limit) << 30);
        Ok(Input {
            path: path.to_owned(),
            contents: options.progress(move |bytes| bar.set_position(bytes)).read(path)?,
        })
    }
}
