//! `givens convert`.

use std::path::PathBuf;
use std::time::Instant;

use serde_json::json;

use crate::input::Reader;
use crate::{Result, console, staging};

#[derive(clap::Args)]
pub(crate) struct Convert {
    /// The file to read
    #[arg(value_name = "IN")]
    input: PathBuf,

    /// The file to write: .npy (dense), .mtx or .mtx.gz
    #[arg(value_name = "OUT")]
    output: PathBuf,

    /// Print the shape and the times as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    reader: Reader,
}

impl Convert {
    pub(super) fn run(self) -> Result<()> {
        let start = Instant::now();
        let contents = self.reader.read(&self.input)?.contents;
        let read = start.elapsed().as_secs_f64();
        let spinner = console::progress(format!("writing {}", self.output.display()), None);
        staging::write(&[(self.output, &contents)])?;
        drop(spinner);
        let total = start.elapsed().as_secs_f64();
        let summary =
            json!({ "shape": contents.shape(), "seconds": { "read": read, "write": total - read, "total": total } });
        if self.json { console::print(summary) } else { Ok(()) }
    }
}
