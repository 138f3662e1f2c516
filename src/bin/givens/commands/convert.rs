//! `givens convert`.

use std::path::PathBuf;

use crate::input::Reader;
use crate::{Result, console};

#[derive(clap::Args)]
pub(crate) struct Convert {
    /// The file to read
    #[arg(value_name = "IN")]
    input: PathBuf,

    /// The file to write: .npy (dense), .mtx or .mtx.gz
    #[arg(value_name = "OUT")]
    output: PathBuf,

    #[command(flatten)]
    reader: Reader,
}

impl Convert {
    pub(super) fn run(self) -> Result<()> {
        let contents = self.reader.read(&self.input)?.contents;
        let _spinner = console::progress(format!("writing {}", self.output.display()), None);
        Ok(givens::io::write(&self.output, &contents)?)
    }
}
