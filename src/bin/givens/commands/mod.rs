//! One module for each subcommand.

mod convert;

use crate::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Convert between Matrix Market and .npy, keeping every digit; needs no device
    Convert(convert::Convert),
}

impl Command {
    pub(crate) fn run(self) -> Result<()> {
        match self {
            Self::Convert(command) => command.run(),
        }
    }
}
